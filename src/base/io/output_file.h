#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "base/io/file.h"

namespace ascendtool {

/// A result that appears whole or not at all: it is written under a temporary name, which is removed unless
/// the file is published. Every failure is a FileError.
class OutputFile {
 public:
  /// Creates `folder` if it is missing.
  explicit OutputFile(std::string folder);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// For a library that writes by path.
  const std::string& temporary_path() const { return temporary_; }

  /// Names the file, replacing any regular file of that name. Returns its path.
  std::string publish(std::string_view name);

  /// Names the file `prefix`, the local time as YYYYMMDDhhmmss, `suffix`. Replaces nothing: if the name is
  /// taken, the next free second is used. Returns its path.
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
std::string write_file(const std::string& path, std::string_view content);

/// Removes the temporary files that are open now. Safe in a signal handler, which is its purpose.
void remove_unpublished_files();

}  // namespace ascendtool
