#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/io/file.h"

namespace ascendtool::profile {

/// Another import holds the store, or a viewer that parses cards.
class StoreIsBusy : public FileError {
 public:
  using FileError::FileError;
};

/// The folder of a store, held for one import. Every failure is a FileError.
class StoreFolder {
 public:
  /// Makes an empty store if there is nothing or an empty folder. Refuses anything else that is no store, and
  /// a store that another import holds.
  explicit StoreFolder(std::string path);
  StoreFolder(const StoreFolder&) = delete;
  StoreFolder& operator=(const StoreFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string rank_folder() const;

  /// Removes the rank files but these, and what an import that was cut off left behind.
  void remove_all_but(const std::set<std::string>& rank_files) const;
  /// Takes back what the constructor made.
  void remove_if_new() const;

 private:
  void lock();
  void create_catalogue();

  std::string path_;
  std::vector<std::string> made_folders_;  // innermost first
  bool is_new_ = false;
  Descriptor lock_;
};

}  // namespace ascendtool::profile
