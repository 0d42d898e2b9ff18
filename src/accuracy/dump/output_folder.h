#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace ascendtool {

/// A folder of results that are named after operators, whose names can be longer than a file's may be. Such a
/// file gets digits for a name, and a line `short,long` in the folder's list. Every failure is a FileError.
class OutputFolder {
 public:
  /// Reads the list if an earlier run left one.
  OutputFolder(std::string path, std::string list_name);

  const std::string& path() const { return path_; }

  /// `name` itself if it fits. Safe on any thread.
  std::string fitting_name(const std::string& name);

  /// Removes the files whose full name `is_stale` accepts.
  void remove_files(const std::function<bool(std::string_view name)>& is_stale);

  /// Returns the list's path; nothing if no name had to be shortened.
  std::optional<std::string> write_list() const;

 private:
  std::string path_;
  std::string list_name_;
  std::mutex mutex_;
  std::map<std::string, std::string> long_names_;
  bool shortened_ = false;
};

}  // namespace ascendtool
