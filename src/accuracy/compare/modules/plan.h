#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/modules/request.h"
#include "accuracy/dump/framework/run_folder.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// The dumps that make one tree: a single one, or for each pipeline stage its tensor-parallel shards.
struct PlannedSide {
  std::vector<std::vector<dump::DumpLocation>> stages;
  std::optional<mapping::Parallelism> parallelism;  ///< set if they are to be merged

  const dump::DumpLocation& first() const { return stages.front().front(); }
};

struct PlannedResult {
  PlannedSide target;
  PlannedSide golden;  ///< without stages if there is none
};

/// By step, then rank. Throws an Error if nothing pairs up.
std::vector<PlannedResult> plan_results(const Request& request, Job& job);

}  // namespace ascendtool::compare::modules
