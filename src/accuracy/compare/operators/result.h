#pragma once

#include <optional>
#include <string_view>
#include <vector>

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

/// One target against its golden, which is what one result file holds.
struct Result {
  Subject subject;
  std::vector<Row> rows;
  std::size_t compared = 0;        ///< the number of rows with metrics
  std::vector<CauseCount> causes;  ///< of the other rows, the most frequent first

  /// It is empty for a single tensor and for -map. Its steps are the operators, and its pairs are the rows.
  std::optional<diagnosis::Diagnosis> diagnosis;
  std::vector<diagnosis::PairDetail> details;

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
