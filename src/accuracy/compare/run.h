#pragma once

#include <optional>
#include <vector>

#include "accuracy/compare/columns.h"
#include "accuracy/compare/element_listing.h"
#include "accuracy/compare/gate/outcome.h"
#include "accuracy/compare/result.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

/// All that a comparison found. Every output format is a writer of this value.
struct Run {
  Columns columns;
  bool detects_overflow = false;
  std::vector<Result> results;             ///< one, or those of a batch by name
  std::size_t leading = 0;                 ///< the result whose verdict is the run's
  std::optional<ElementListing> elements;  ///< for -op
  std::optional<GateOutcome> gate;
  std::vector<FileError> unreadable;  ///< each file once

  const Result& leading_result() const { return results[leading]; }
  std::vector<std::string> result_names() const;
  std::size_t compared() const;
  std::size_t row_count() const;
};

/// Writes nothing. Throws an Error if the request or its input is unusable, or if nothing could be compared.
Run run_comparison(const Request& request, Job& job);

/// The part of the other processes of a job that has peers.
void help_comparison(const Request& request, Job& job);

}  // namespace ascendtool::compare
