#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profile/model/capture.h"

namespace ascendtool::profile {

/// Reads `profiler_metadata.json`. Throws a FileError.
Metadata read_metadata(const std::string& path);

/// Applies one member of that file, or one row of a database's META_DATA. A damaged value is ignored, and any
/// other replaces the earlier one.
void set_metadata(std::string_view key, std::string_view json, Metadata& metadata);

struct DeviceInfo {
  std::optional<Rank> rank;  ///< may be negative
  std::string host_uid;
  std::optional<Chip> chip;
};

/// Reads msprof's `info.json.N`. Throws a FileError.
DeviceInfo read_device_info(const std::string& path);

/// A framework's capture has msprof's folder inside it. Returns the chip of that folder's device, if it can
/// be read.
std::optional<Chip> read_chip_of_framework(const std::string& folder);

/// Returns the level in the `profiler_info*.json` of a framework's capture, such as "Level1". Returns an
/// empty string if there is no such file, or if it does not say.
std::string read_profiler_level(const std::string& folder);

ParallelSizes parallel_sizes_of(const std::string& distributed_args);

}  // namespace ascendtool::profile
