#pragma once

#include <array>
#include <optional>
#include <vector>

#include "accuracy/compare/operators/columns.h"
#include "accuracy/compare/operators/element_listing.h"
#include "accuracy/compare/operators/result.h"
#include "accuracy/diagnosis/gate/outcome.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::operators {

/// These are the words of --fail-on for operator dumps.
inline constexpr std::array kEvents{diagnosis::Event::kDivergence, diagnosis::Event::kOverflow,
                                    diagnosis::Event::kUnmatched};

/// Holds all that a comparison found. Every output format is a writer of this value.
struct Run {
  Columns columns;
  bool detects_overflow = false;
  std::vector<Result> results;             ///< one, or for a batch several, sorted by name
  std::size_t leading = 0;                 ///< the result whose verdict is the run's
  std::optional<ElementListing> elements;  ///< for -op
  std::optional<diagnosis::GateOutcome> gate;
  std::vector<FileError> unreadable;  ///< each file once

  const Result& leading_result() const { return results[leading]; }
  std::vector<std::string> result_names() const;
  std::size_t compared() const;
  std::size_t row_count() const;
};

/// This writes no files. It throws an Error if the request or its input is unusable, or if nothing could be
/// compared.
Run run_comparison(const Request& request, Job& job);

/// Does the part of a worker process under --mpi.
void serve_comparison(const Request& request, Job& job);

}  // namespace ascendtool::compare::operators
