#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/formats/device_dump.h"
#include "base/error.h"

// The files that `convert`, `overflow` and `inspect` work on, one by one: none is left out for a later one,
// and shards are not joined.

namespace ascendtool::convert {

struct Source {
  std::string path;
  /// The file's name, or the one that its folder's `mapping.csv` has for it.
  std::string real_name;

  /// Refers to `real_name`.
  std::optional<dump::DeviceName> device_name() const { return dump::parse_device_name(real_name); }
  bool is_renamed() const;
  std::string folder() const;
};

/// A file that the user named. Throws a FileError if it needs a `mapping.csv` that is unreadable.
Source named_source(const std::string& path);

/// The files directly in the folder, but no hidden ones: device dumps by timestamp, then the rest by name.
/// Throws a FileError.
std::vector<Source> sources_in(const std::string& folder);

/// The same for the folder and all below it, in numeric order and then through links. A folder below that
/// cannot be listed is added to `unreadable`.
std::vector<Source> sources_below(const std::string& folder, std::vector<FileError>& unreadable);

/// Tells the dumps of a folder, damaged or not, from the files beside them: by name, or else by reading.
bool is_meant_as_dump(const Source& source, dump::DumpVersion version);

/// Throws a FileError.
dump::DumpFile read_source(const Source& source, dump::DumpVersion version);

}  // namespace ascendtool::convert
