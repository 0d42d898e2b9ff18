#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "base/io/audience.h"
#include "base/io/file.h"

namespace ascendtool {

/// An OutputFile appears whole or not at all. It is written under a temporary name, and is removed unless it
/// is published. Every failure throws a FileError.
class OutputFile {
 public:
  /// Creates `folder` if it is missing. The file, and such a folder, are open to nobody outside `audience`.
  explicit OutputFile(std::string folder, const Audience& audience = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// A library that needs a path can write to this one.
  const std::string& temporary_path() const { return temporary_; }

  /// Gives the file its name, and replaces any regular file of that name. Returns its path.
  std::string publish(std::string_view name);

  /// Names the file with `prefix`, the local time as YYYYMMDDhhmmss, and `suffix`. It replaces nothing: if
  /// the name is taken, the next free second is used. Returns its path.
  std::string publish_timestamped(std::string_view prefix, std::string_view suffix,
                                  std::time_t time = std::time(nullptr));

 private:
  void close();
  bool rename_exclusively(const std::string& path) const;
  [[noreturn]] void fail_writing(int error) const;

  std::string folder_;
  std::string temporary_;
  Descriptor descriptor_;
};

/// Writes the whole file at `path` as an OutputFile does. Returns `path`.
std::string write_file(const std::string& path, std::string_view content, const Audience& audience = {});

/// Removes the temporary files that are open now. It is safe to call from a signal handler.
void remove_unpublished_files();

}  // namespace ascendtool
