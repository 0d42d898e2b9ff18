#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/folder.h"

// docs/profile-store.md describes the format. Users keep their stores, so a change to the format needs a new
// version here, and a migration.

namespace ascendtool::profile {

/// Every file of a store has "AscP" as its SQLite `application_id`.
inline constexpr std::int64_t kApplicationId = 0x41736350;
/// Every file of a store has this as its `user_version`.
inline constexpr std::int64_t kStoreVersion = 2;

inline constexpr std::string_view kCatalogueName = "catalogue.db";
inline std::string rank_folder_of(std::string_view store) { return join_path(store, "ranks"); }

}  // namespace ascendtool::profile
