#pragma once

#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/capture.h"

namespace ascendtool::profile::viewer {

/// A profile with more ranks than this is only listed at first. Each rank is then parsed on request.
inline constexpr std::size_t kMaxRanksParsedAtOnce = 16;

/// Throws an Error if neither XDG_CACHE_HOME nor HOME is set.
std::string user_cache_folder();

/// Creates or updates the cached store of these profiles, and returns its path. Progress is counted in bytes.
/// Throws an Error.
std::string import_into_cache(const std::vector<std::string>& paths, const std::string& cache_folder,
                              Source preferred, Job& job);

}  // namespace ascendtool::profile::viewer
