#pragma once

#include <string>
#include <vector>

#include "profile/viewer/listing.h"

namespace ascendtool::profile::view {

/// Reads the steps, stages and findings of a cluster, but not its communication.
Cluster read_summary(const std::string& store_path, const ListedCluster& listed);

std::uintmax_t store_bytes(const std::string& store_path);

}  // namespace ascendtool::profile::view
