#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/folder.h"

// docs/profile-store.md describes the format. Users keep stores, so a change to it needs a new version here,
// and a migration.

namespace ascendtool::profile {

/// "AscP", as SQLite's `application_id` of every file of a store.
inline constexpr std::int64_t kStoreMark = 0x41736350;
/// Its `user_version`.
inline constexpr std::int64_t kStoreVersion = 1;

inline constexpr std::string_view kCatalogueName = "catalogue.db";
inline std::string rank_folder_of(std::string_view store) { return join_path(store, "ranks"); }

}  // namespace ascendtool::profile
