#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "accuracy/compare/operators/rearrangement.h"
#include "accuracy/diagnosis/error_details.h"
#include "accuracy/mapping/operators/pairing.h"

namespace ascendtool::compare::operators {

using mapping::Cause;
using mapping::OperatorInfo;
using mapping::PairedBy;
using mapping::Row;
using mapping::Subject;

/// The rows that lack metrics for one reason.
struct CauseCount {
  std::string_view cause;  ///< in words for people
  std::size_t count = 0;
  std::size_t first_row = 0;
};

/// A tensor of a container that is further from its golden than rounding explains, or has another shape.
struct Difference {
  std::size_t row = 0;
  double error = 0;  ///< infinite if the shapes differ
  /// These are set only if the shapes differ.
  std::optional<Shape> target_shape;
  Shape golden_shape;
  /// The coordinates of the first wrong element, if the error of the whole tensor is no more than rounding.
  std::optional<Shape> stray_element;
  Rearrangement rearrangement;
  metrics::ErrorPattern pattern;  ///< looked for if there is no rearrangement
};

/// One target against its golden, which is what one result file holds.
struct Result {
  Subject subject;
  std::vector<Row> rows;
  std::size_t compared = 0;        ///< the number of rows with metrics
  std::vector<CauseCount> causes;  ///< of the other rows, the most frequent first

  /// It is empty for a single tensor and for -map. Its steps are the operators, and its pairs are the rows.
  std::optional<diagnosis::Diagnosis> diagnosis;
  std::vector<diagnosis::PairDetail> details;
  std::vector<Difference> differences;  ///< for containers and checkpoints, the largest first
  bool has_tolerance = false;           ///< the user has allowed more than rounding

  /// It is 0 for -map, which tries to compare nothing.
  std::size_t not_compared() const {
    std::size_t count = 0;
    for (const CauseCount& cause : causes) count += cause.count;
    return count;
  }

  /// Returns null if there is none.
  const diagnosis::Finding* first_divergence() const {
    return diagnosis && diagnosis->first_divergence ? &*diagnosis->first_divergence : nullptr;
  }
};

}  // namespace ascendtool::compare::operators
