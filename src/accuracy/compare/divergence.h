#pragma once

#include <optional>
#include <span>
#include <vector>

#include "accuracy/compare/jump_rule.h"
#include "accuracy/compare/pairing/pairing.h"
#include "ascendtool/compare.h"

// Where the error starts. docs/metrics.md states the rule and its limits.

namespace ascendtool::compare {

struct OperatorError {
  std::size_t op = 0;   ///< a position among the subject's operators
  double error = 0;     ///< the largest of its rows
  std::size_t row = 0;  ///< the one with that error
  double earlier = 0;   ///< the largest finite error of the operators before it
  /// The largest error of what it was given, if any of that could be compared.
  std::optional<double> inherited;
  /// How far the error of its outputs exceeds that.
  double introduced = 0;

  bool is_jump() const { return error > kJumpFactor * earlier; }
};

struct Judgement {
  Verdict verdict = Verdict::kNone;
  double floor = 0;
  bool quantised = false;
  std::vector<OperatorError> errors;  ///< in execution order, of the operators that have one
  // Positions in `errors`.
  std::optional<std::size_t> first_divergence;
  std::vector<std::size_t> suspects;
  std::optional<std::size_t> last_output_row;
};

/// Sets `counts_for` of every row.
void attribute_rows(const Subject& subject, std::span<Row> rows);

/// The rows must have been attributed.
Judgement judge(const Subject& subject, std::span<const Row> rows, std::optional<double> tolerance);

}  // namespace ascendtool::compare
