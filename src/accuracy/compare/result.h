#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/coverage.h"
#include "accuracy/compare/divergence.h"
#include "accuracy/metrics/error_detail.h"

namespace ascendtool::compare {

struct TensorDetail {
  std::size_t row = 0;
  std::string axes;  ///< a letter for each dimension; empty if they have no names
  metrics::ErrorDetail errors;
};

/// One comparison of two sides: what one result file holds.
struct Result {
  Subject subject;
  std::vector<Row> rows;
  Coverage coverage;
  std::optional<Judgement> judgement;  ///< none for a single tensor, or a mere mapping
  std::vector<TensorDetail> details;   ///< the first divergence's tensor first

  const OperatorInfo& operator_of(const OperatorError& error) const { return subject.operators[error.op]; }
  /// Null if there is none.
  const OperatorError* first_divergence() const {
    return judgement && judgement->first_divergence ? &judgement->errors[*judgement->first_divergence]
                                                    : nullptr;
  }
};

}  // namespace ascendtool::compare
