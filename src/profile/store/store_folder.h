#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/io/audience.h"
#include "base/io/file.h"

namespace ascendtool::profile {

/// This is thrown if another import holds the store, or a viewer that is parsing ranks does.
class StoreIsBusy : public FileError {
 public:
  using FileError::FileError;
};

/// Holds the folder of a store for one import. Every failure is a FileError.
class StoreFolder {
 public:
  /// Makes an empty store if the path does not exist or is an empty folder. Refuses anything else that is not
  /// a store, and a store that another import holds.
  explicit StoreFolder(std::string path, const Audience& of_new_store = {});
  StoreFolder(const StoreFolder&) = delete;
  StoreFolder& operator=(const StoreFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string rank_folder() const;

  /// Closes the store to everybody outside the audience.
  void narrow(const Audience& audience) const;

  /// Removes all rank files except these, and the temporary files of interrupted imports. While a query runs,
  /// rank files are left for a later import to remove.
  void remove_all_but(const std::set<std::string>& rank_files) const;
  /// Removes the store and its folders if the constructor made them.
  void remove_if_new() const;

 private:
  void lock();
  void create_catalogue(const Audience& audience);

  std::string path_;
  std::vector<std::string> made_folders_;  // innermost first
  bool is_new_ = false;
  Descriptor lock_;
};

/// No import removes a rank file of the store while the result is open.
Descriptor keep_rank_files(const std::string& store);

/// A new rank file is as open as the catalogue, which every import has narrowed to its input. Any process can
/// call this.
Audience audience_of_rank_files(const std::string& rank_folder);

/// Returns a hint for a path that exists but is not a store. There is one if the path is a damaged store, is
/// part of a store, or has stores up to two levels below it.
std::optional<std::string> store_path_hint(const std::string& path);

}  // namespace ascendtool::profile
