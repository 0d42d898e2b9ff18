#pragma once

#include <string>
#include <vector>

#include "base/job.h"
#include "profile/model/entry.h"

namespace ascendtool::profile::view {

/// Above this, cards are listed at once and parsed on request.
inline constexpr std::size_t kMostCardsParsedAtOnce = 16;

/// The store to view: the one that `paths` name, or else theirs in the user's cache folder, brought up to
/// date. Progress is in bytes. Throws an Error.
std::string store_for(const std::vector<std::string>& paths, Source preferred, Job& job);

}  // namespace ascendtool::profile::view
