#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/dump/dump_folder.h"
#include "base/error.h"

// `convert`, `overflow` and `inspect` work on each file separately. Unlike `compare`, they do not prefer the
// latest dump of an operator, and they do not join shards.

namespace ascendtool::convert {

struct Source {
  std::string path;
  /// This is the file's name, or the long name that its folder's `mapping.csv` lists for it.
  std::string real_name;

  /// The result holds views into `real_name`.
  std::optional<dump::DeviceName> device_name() const { return dump::parse_device_name(real_name); }
  bool is_renamed() const;
  std::string folder() const;
};

/// Describes a file that the user named. Throws a FileError if it needs a `mapping.csv` that is unreadable.
Source named_source(const std::string& path);

/// Returns the files directly in the folder, except hidden ones. Device dumps come first, by timestamp, and
/// then the rest by name. Throws a FileError.
std::vector<Source> sources_in(const std::string& folder);

/// Works like `sources_in`, but also visits all subfolders in numeric order, and then the linked ones. A
/// subfolder that cannot be listed is added to `unreadable`.
std::vector<Source> sources_below(const std::string& folder, std::vector<FileError>& unreadable);

/// Returns whether the file's name is that of a device dump, even a damaged one, or else whether it can be
/// read as one.
bool looks_like_dump(const Source& source, const dump::ReadOptions& options);

/// Returns whether the file is named as a container of tensors, such as .safetensors, and may be one.
bool is_container(const Source& source);

/// Throws a FileError.
dump::DumpFile read_source(const Source& source, const dump::ReadOptions& options);

}  // namespace ascendtool::convert
