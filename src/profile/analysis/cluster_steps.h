#pragma once

#include <span>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Measures the steps of an output of msprof-analyze, which was made from step tables of this source. A rank
/// takes the measures of its capture, if that is among `captures`.
void measure_imported_steps(Cluster& cluster, Source source, std::span<const RankCapture> captures);

/// Gives each step of a stage the largest measures of its ranks.
void measure_stage_steps(Cluster& cluster);

}  // namespace ascendtool::profile
