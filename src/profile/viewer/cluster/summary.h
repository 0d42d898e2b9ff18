#pragma once

#include <string>
#include <vector>

#include "profile/viewer/listing.h"

namespace ascendtool::profile::view {

/// The steps, stages and findings of a cluster as the import stored them, without its communication.
Cluster read_summary(const std::string& store_path, const ListedCluster& listed);

/// Of all files of the store.
std::uintmax_t store_bytes(const std::string& store_path);

}  // namespace ascendtool::profile::view
