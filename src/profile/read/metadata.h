#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profile/model/capture.h"

namespace ascendtool::profile {

/// `profiler_metadata.json`. Throws a FileError.
Metadata read_metadata(const std::string& path);

/// For one member of that, or a row of a database's META_DATA. It replaces what there is, unless it is
/// damaged.
void set_metadata(std::string_view key, std::string_view json, Metadata& metadata);

/// The `rank_id` of msprof's `info.json.N`. Throws a FileError.
std::optional<Rank> read_device_rank(const std::string& path);

ParallelSizes parallel_sizes_of(const std::string& distributed_args);

}  // namespace ascendtool::profile
