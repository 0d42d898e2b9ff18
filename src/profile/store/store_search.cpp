#include "profile/store/store_search.h"

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/text/text.h"
#include "profile/store/format.h"
#include "profile/store/store.h"

namespace ascendtool::profile {
namespace {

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
