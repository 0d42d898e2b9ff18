#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/gate/outcome.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// This is what remains of a comparison when all of its results have been handed over.
struct Run {
  dump::DumpMode mode = dump::DumpMode::kStatistics;
  std::vector<Summary> results;                        ///< in the order of steps, then of ranks
  std::optional<mapping::LayerMapping> layer_mapping;  ///< if nodes were matched by scope
  std::optional<diagnosis::GateOutcome> gate;
  std::vector<Gap> gaps;              ///< whole dumps that were not compared
  std::vector<FileError> unreadable;  ///< each file once

  /// Returns the result in which the error began, or else a NaN. Failing that, it is the first with any other
  /// problem, or just the first.
  const Summary& leading() const;
};

/// A run can have thousands of dumps, so each result is handed over in its turn, and then dropped.
using ResultSink = std::function<void(const Result& result)>;

/// This writes no files itself. It throws an Error, possibly after some results were handed over.
Run run_comparison(const Request& request, Job& job, const ResultSink& sink);

/// Does the part of a worker process under --mpi, which compares tensor files and reads no dump.json.
void serve_comparison(Job& job);

}  // namespace ascendtool::compare::modules
