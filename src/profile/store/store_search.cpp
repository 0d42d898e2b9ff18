#include "profile/store/store_search.h"

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/model/paths.h"
#include "profile/store/format.h"
#include "profile/store/store.h"

namespace ascendtool::profile {
namespace {

constexpr int kLevelsSearched = 2;
constexpr std::size_t kMostNamed = 3;

/// What cannot be read is no help, and must not hide the error that is being explained.
bool is_readable_store(const std::string& folder) {
  try {
    return is_store(folder);
  } catch (const FileError&) {
    return false;
  }
}

std::optional<std::string> store_around(const std::string& path) {
  const std::string parent = parent_of(path);
  for (const std::string& store : {parent, parent_of(parent)}) {
    const bool is_part = is_same_file(path, join_path(store, kCatalogueName)) ||
                         is_same_file(path, rank_folder_of(store)) ||
                         is_same_file(parent, rank_folder_of(store));
    if (is_part && is_readable_store(store)) return store;
  }
  return std::nullopt;
}

void add_stores_below(const std::string& folder, int levels, std::vector<std::string>& stores) {
  for (const std::string& inner : folders_in(folder)) {
    if (is_readable_store(inner)) {
      stores.push_back(inner);
    } else if (levels > 1) {
      add_stores_below(inner, levels - 1, stores);
    }
  }
}

}  // namespace

std::optional<std::string> advice_on_store(const std::string& path) {
  if (path_exists(join_path(path, kCatalogueName)) && is_folder(rank_folder_of(path)) &&
      !is_readable_store(path))
    return "it is a store whose catalogue is damaged: import the profile again into a new one";
  if (const std::optional<std::string> store = store_around(path))
    return fmt::format("it is part of a store: pass {}", *store);
  std::vector<std::string> stores;
  add_stores_below(path, kLevelsSearched, stores);
  if (stores.empty()) return std::nullopt;
  return fmt::format("it holds {}: pass {}{}", count_of(stores.size(), "store"),
                     stores.size() == 1 ? "" : "one of ", list_first(stores, kMostNamed));
}

}  // namespace ascendtool::profile
