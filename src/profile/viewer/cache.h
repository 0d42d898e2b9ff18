#pragma once

#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/capture.h"

namespace ascendtool::profile::view {

/// Above this, cards are listed at once and parsed on request.
inline constexpr std::size_t kMostCardsParsedAtOnce = 16;

/// Throws an Error if the environment names none.
std::string user_cache_folder();

/// Returns the store of these profiles in the cache, brought up to date. Progress is in bytes. Throws an
/// Error.
std::string import_into_cache(const std::vector<std::string>& paths, const std::string& cache_folder,
                              Source preferred, Job& job);

}  // namespace ascendtool::profile::view
