#pragma once

#include <memory>
#include <string>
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
  bool keeps_original_names = false;  ///< for the page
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
  /// Passes that matched a member, and whose kernel then seems to have failed to build. Sorted.
  std::vector<std::string_view> tried_by;
  /// Of the members.
  std::vector<std::string_view> names;
  std::vector<std::string_view> types;
  const KnownPass* known_pass = nullptr;
};

struct Advice {
  Request request;
  std::unique_ptr<const model::Model> model;  ///< which most of the rest refers to
  ModelFacts facts;
  bool uses_builtin = true;
  Timings timings;
  std::vector<AnalysedGraph> graphs;
  std::vector<Recommendation> recommendations;  ///< by rank
  std::vector<std::string> warnings;

  std::vector<std::string_view> names(std::size_t graph, const Positions& operators) const;
};

/// Throws an Error for input that cannot be used.
Advice advise(const Request& request, Job& job);

}  // namespace ascendtool::fusion
