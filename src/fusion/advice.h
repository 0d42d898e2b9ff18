#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/job.h"
#include "fusion/facts.h"
#include "fusion/findings.h"
#include "fusion/gain.h"
#include "fusion/grouping.h"
#include "fusion/known_passes.h"

namespace ascendtool::fusion {

struct Request {
  std::string model_path;
  std::string profile_path;           ///< may be empty
  std::string patterns_path;          ///< may be empty
  bool keeps_original_names = false;  ///< Only the HTML page needs them.
};

struct AnalysedGraph {
  Dataflow flow;
  std::vector<BlockedEdge> blocked;
  std::vector<Finding> findings;
};

struct Recommendation {
  std::size_t graph = 0;
  Group group;
  Gain gain;
  /// These passes matched a member, but their fused kernel seems to have failed to build. They are sorted.
  std::vector<std::string_view> tried_by;
  /// These are the names and types of the group's members.
  std::vector<std::string_view> names;
  std::vector<std::string_view> types;
  const KnownPass* known_pass = nullptr;
};

struct Advice {
  Request request;
  std::unique_ptr<const model::Model> model;  ///< Most of the other fields point into it.
  ModelFacts facts;
  bool uses_builtin = true;
  Timings timings;
  std::vector<AnalysedGraph> graphs;
  std::vector<Recommendation> recommendations;  ///< sorted with the largest gain first
  std::vector<std::string> warnings;

  std::vector<std::string_view> names(std::size_t graph, const Positions& operators) const;
};

/// Throws an Error for input that cannot be used.
Advice advise(const Request& request, Job& job);

/// Sums up the recommendations that have the same sequence of operator types.
struct Total {
  std::vector<std::string_view> types;
  std::vector<std::size_t> ranks;  ///< ascending indices into `Advice::recommendations`
  Gain gain;                       ///< Each figure is summed over the recommendations that have it.
  std::size_t with_bytes = 0;
  std::size_t with_time = 0;
  std::size_t tried = 0;  ///< the number of recommendations with a `tried_by`
  std::set<std::string_view> tried_by;
  std::set<std::string_view> user_patterns;
  /// Counts the recommendations that each pass fits, in the order of the table of passes. There can be
  /// several passes, because fused operators of the same type can contain different operators.
  std::map<const KnownPass*, std::size_t> known_passes;
};

/// Returns the totals with the largest gain first. They point into `advice`.
std::vector<Total> totals_of(const Advice& advice);

}  // namespace ascendtool::fusion
