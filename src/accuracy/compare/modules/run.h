#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/outcome.h"
#include "accuracy/compare/modules/result.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// What remains of a comparison when all of its results have been handed over.
struct Run {
  dump::DumpMode mode = dump::DumpMode::kStatistics;
  std::vector<Summary> results;                        ///< by step, then rank
  std::optional<mapping::LayerMapping> layer_mapping;  ///< if nodes were matched by scope
  std::optional<GateOutcome> gate;
  std::vector<FileError> unreadable;  ///< each file once

  /// The first that diverges; else the first of which anything can be said against it; else the first.
  const Summary& leading() const;
};

/// A run can have thousands of dumps, so each result is handed over in its turn, and then dropped.
using ResultSink = std::function<void(const Result& result)>;

/// Writes nothing itself. Throws an Error, which may be after some results were handed over.
Run run_comparison(const Request& request, Job& job, const ResultSink& sink);

/// The part of the other processes of a job that has peers: they compare tensor files, and read no dump.json.
void help_comparison(Job& job);

}  // namespace ascendtool::compare::modules
