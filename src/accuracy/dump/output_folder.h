#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/audience.h"

namespace ascendtool {

/// Manages a folder of results that are named after operators. If a name is too long for a file, the file is
/// named by digits, and the folder's list gets a line `short,long`. Every failure throws a FileError.
class OutputFolder {
 public:
  /// Reads the list if an earlier run left one.
  OutputFolder(std::string path, std::string list_name);

  const std::string& path() const { return path_; }

  /// Returns `name` if it is short enough, and otherwise its replacement. Any thread may call this.
  std::string fitting_name(const std::string& name);

  /// Removes the files whose full name `is_stale` accepts.
  void remove_files(const std::function<bool(std::string_view name)>& is_stale);

  /// Returns the path of the list, or nothing if no name had to be shortened.
  std::optional<std::string> write_list(const Audience& audience = {}) const;

 private:
  std::string path_;
  std::string list_name_;
  std::mutex mutex_;
  std::map<std::string, std::string> long_names_;
  bool shortened_ = false;
};

}  // namespace ascendtool
