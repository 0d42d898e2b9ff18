#pragma once

#include <string>
#include <vector>

#include "accuracy/dump/framework/run_folder.h"
#include "accuracy/mapping/modules/matching.h"
#include "accuracy/mapping/modules/port/conventions.h"
#include "accuracy/mapping/modules/request.h"
#include "accuracy/mapping/modules/rules/rule_usage.h"
#include "base/parallel/job.h"
#include "base/report/completeness.h"

namespace ascendtool::mapping {

/// The dumps that make one tree. That is a single dump, or the tensor-parallel shards of each pipeline stage.
struct PlannedSide {
  std::vector<std::vector<dump::DumpLocation>> stages;
  std::optional<Parallelism> parallelism;  ///< set if they are to be merged

  const dump::DumpLocation& first() const { return stages.front().front(); }
};

struct DumpPair {
  PlannedSide target;
  PlannedSide golden;  ///< has no stages if there is no golden
};

struct DumpPlan {
  std::vector<DumpPair> pairs;  ///< in the order of steps, and then of ranks
  std::vector<Gap> gaps;  ///< the dumps that one side lacks, and those that were asked for and do not exist
};

/// Leaves out the steps that are empty on both sides, unless all are. Throws an Error if nothing pairs up.
DumpPlan plan_dump_pairs(const MatchRequest& request, Job& job);

/// The trees of a DumpPair, and how their nodes go together.
struct TreePair {
  ModuleTree target;
  ModuleTree golden;  ///< empty if there is no golden
  Partners partners;
  bool are_alike = true;  ///< false if the way of matching says that the two models are built differently
  Conventions conventions;
  RuleUsage rule_usage;  ///< filled if the user wrote a layer mapping
  std::vector<std::string> warnings;

  dump::DumpMode mode() const { return target.source.mode; }
};

/// Reads both sides, and merges ranks where that is planned. Nothing is matched yet. Throws an Error.
TreePair load_trees(const DumpPair& planned, const MatchRequest& request, Workers& workers);

}  // namespace ascendtool::mapping
