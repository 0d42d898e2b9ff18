#include "profile/store/store_folder.h"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/io/path_search.h"
#include "base/text/text.h"
#include "profile/store/catalogue_tables.h"
#include "profile/store/format.h"
#include "profile/store/store.h"

namespace ascendtool::profile {
namespace {

namespace fs = std::filesystem;

/// Recognises the temporary names that an OutputFile uses.
bool is_temporary(std::string_view name) {
  return name.starts_with(".ascendtool-") && name.ends_with(".tmp");
}

/// A rank file is named ID-FINGERPRINT.db.
bool is_rank_file(std::string_view name) {
  return name.ends_with(".db") && is_digits(name.substr(0, name.find('-')));
}

bool is_empty_folder(const std::string& path) {
  const FolderListing listing = list_folder(path);
  return listing.folders.empty() && listing.linked_folders.empty() &&
         std::ranges::all_of(listing.files, is_temporary);
}

void remove_quietly(const std::string& path) {
  std::error_code ignored;
  fs::remove(path, ignored);
}

/// Takes the lock if it is free.
bool is_locked_by_another(const Descriptor& folder) {
  return folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

constexpr int kLevelsToStore = 2;
constexpr std::size_t kStoresListed = 3;

/// An error during the search is ignored, so that it does not hide the error that we are explaining.
bool is_readable_store(const std::string& folder) {
  try {
    return is_store(folder);
  } catch (const FileError&) {
    return false;
  }
}

std::optional<std::string> enclosing_store(const std::string& path) {
  return folder_above(path, kLevelsToStore, [&](const std::string& store) {
    const bool is_part = is_same_file(path, join_path(store, kCatalogueName)) ||
                         is_same_file(path, rank_folder_of(store)) ||
                         is_same_file(parent_of(path), rank_folder_of(store));
    return is_part && is_readable_store(store);
  });
}

}  // namespace

StoreFolder::StoreFolder(std::string path, const Audience& of_new_store) : path_(std::move(path)) {
  if (path_exists(path_) && !is_folder(path_))
    fail_file(path_, "is a file; {}", store_path_hint(path_).value_or("-o names a folder for the store"));
  for (fs::path folder = absolute_path(path_); !path_exists(folder); folder = folder.parent_path())
    made_folders_.push_back(folder);
  of_new_store.create_folder(path_);
  lock();
  if (is_store(path_)) return;
  if (!is_empty_folder(path_)) {
    const std::optional<std::string> advice = store_path_hint(path_);
    fail_file(path_, "is no profile store, and will not be replaced; {}choose a new or empty folder for -o",
              advice ? *advice + ", or " : "");
  }
  is_new_ = true;
  try {
    create_catalogue(of_new_store);
  } catch (...) {
    remove_if_new();
    throw;
  }
}

// Some network file systems do not support this lock. There, only SQLite's own locks keep two imports apart.
void StoreFolder::lock() {
  lock_ = open_folder(path_);
  if (is_locked_by_another(lock_))
    throw StoreIsBusy(path_,
                      "is being written by another profile-import or profile-view; wait for that to end");
}

void StoreFolder::create_catalogue(const Audience& audience) {
  OutputFile file(path_, audience);
  sql::Database catalogue(file.temporary_path(), sql::Access::kScratch, path_);
  create_catalogue_tables(catalogue);
  file.publish(kCatalogueName);
}

std::string StoreFolder::rank_folder() const { return rank_folder_of(path_); }

// The folders may be another user's. That is no leak, since every file in them is closed.
void StoreFolder::narrow(const Audience& audience) const {
  if (audience.is_everybody()) return;
  audience.narrow(join_path(path_, kCatalogueName));
  audience.try_narrow(path_);
  audience.create_folder(rank_folder());
  audience.try_narrow(rank_folder());
  for (const std::string& name : list_folder(rank_folder()).files) {
    if (is_rank_file(name)) audience.narrow(join_path(rank_folder(), name));
  }
}

void StoreFolder::remove_all_but(const std::set<std::string>& rank_files) const {
  for (const std::string& name : list_folder(path_).files) {
    if (is_temporary(name)) remove_quietly(join_path(path_, name));
  }
  const Descriptor folder = open_folder(rank_folder());
  if (!folder) return;
  const bool is_queried = is_locked_by_another(folder);
  for (const std::string& name : list_folder(rank_folder()).files) {
    if (is_temporary(name) || (!is_queried && is_rank_file(name) && !rank_files.contains(name)))
      remove_quietly(join_path(rank_folder(), name));
  }
}

void StoreFolder::remove_if_new() const {
  if (!is_new_) return;
  remove_all_but({});
  remove_quietly(rank_folder());
  remove_quietly(join_path(path_, kCatalogueName));
  std::ranges::for_each(made_folders_, remove_quietly);
}

Descriptor keep_rank_files(const std::string& store) {
  Descriptor folder = open_folder(rank_folder_of(store));
  if (folder) ::flock(folder.get(), LOCK_SH);
  return folder;
}

Audience audience_of_rank_files(const std::string& rank_folder) {
  return AudienceFinder(rank_folder).of(join_path(parent_of(rank_folder), kCatalogueName));
}

std::optional<std::string> store_path_hint(const std::string& path) {
  if (path_exists(join_path(path, kCatalogueName)) && is_folder(rank_folder_of(path)) &&
      !is_readable_store(path))
    return "it is a store whose catalogue is damaged: import the profile again into a new one";
  if (const std::optional<std::string> store = enclosing_store(path))
    return fmt::format("it is part of a store: pass {}", *store);
  const std::vector<std::string> stores = folders_below(path, kLevelsToStore, is_readable_store);
  if (stores.empty()) return std::nullopt;
  return fmt::format("it holds {}: pass {}{}", count_of(stores.size(), "store"),
                     stores.size() == 1 ? "" : "one of ", list_first(stores, kStoresListed));
}

}  // namespace ascendtool::profile
