#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/cluster.h"

// An output of msprof-analyze stays in its folder when the next run is profiled into it. These functions tell
// which of the captures beside it the output was made from.

namespace ascendtool::profile {

/// Holds the indices of each run's captures, by their kind and capture number.
using Runs = std::map<std::pair<std::string_view, std::int64_t>, std::vector<std::size_t>>;

struct DescribedRun {
  std::vector<std::size_t> members;  ///< empty if no run fits the output, or if several do
  Ranks lacked_ranks;                ///< the ranks among them that have steps, and that the output lacks
  bool has_newer_run = false;        ///< whether a newer run, or one that may be newer, is not described
};

/// Returns whether two rows differ only by rounding.
bool has_same_times(const Step& a, const Step& b);

DescribedRun find_described_run(const Cluster& output, std::span<const RankCapture> captures,
                                const Runs& runs);

/// Returns whether some rank has captures whose steps differ from these rows, and none whose steps agree.
bool is_of_other_run(std::span<const RankStep> rows, const std::vector<const RankCapture*>& captures);

}  // namespace ascendtool::profile
