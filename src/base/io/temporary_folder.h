#pragma once

#include <string>

namespace ascendtool {

/// A new folder in $TMPDIR that only the user can enter. It is removed with all that it holds.
class TemporaryFolder {
 public:
  /// Throws a FileError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Removes the temporary folders that exist now. It is safe to call from a signal handler.
void remove_temporary_folders();

}  // namespace ascendtool
