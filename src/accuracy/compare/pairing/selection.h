#pragma once

#include <optional>
#include <vector>

#include "accuracy/compare/request.h"
#include "accuracy/mapping/operators/network.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

/// For each group of the network, whether -r or -s selects one of its operators. Nothing if neither was
/// given. Throws an Error that names the option.
std::optional<std::vector<bool>> select_groups(const mapping::Network& network, const Request& request,
                                               Job& job);

}  // namespace ascendtool::compare
