#pragma once

#include <functional>
#include <vector>

#include "accuracy/metrics/error_pattern.h"
#include "accuracy/replay/core/inputs.h"

namespace ascendtool::replay {

/// Up to this many roundings, a residual needs no second look.
inline constexpr double kUsualRoundings = 3;

/// What a formula gives for some elements. An element that is not finite here is not judged.
struct Expected {
  /// Any array expression converts to this.
  template <class Expression>
  // NOLINTNEXTLINE(google-explicit-constructor)
  Expected(const Eigen::ArrayBase<Expression>& its_values, Values its_terms = {})
      : values(its_values), terms(std::move(its_terms)) {}

  Values values;
  /// Where terms cancel, a kernel's rounding goes by their size and not by the result's. It may be empty.
  Values terms;
};

/// Says how far a dumped output is from what a formula gives.
struct Residual {
  double error_squares = 0;
  double size_squares = 0;
  double error_dot = 0;  ///< the sum of each error times its expected value
  double worst = 0;      ///< the largest error of an element, relative to its size plus the usual size
  metrics::WorstElements worst_elements;
  bool is_sampled = false;  ///< some elements were not checked
  /// This is above 1 if the result depends on roundings inside the call that the formula can only guess.
  double slack = 1;

  /// Compares `expected` with the elements of `output`, a view of the call's output, from `first` on.
  void add(const Inputs& inputs, const TensorView& output, std::int64_t first, Values actual,
           Expected expected);
  void merge(const Residual& other);

  bool is_empty() const { return size_squares == 0; }
  /// Returns one figure for the whole and the worst element. For a right kernel it is about one rounding.
  double value() const;
  metrics::ErrorPattern pattern(const Shape& shape) const;
};

/// Returns the size below which the output's type loses precision.
float smallest_normal(const Inputs& inputs);

/// Runs `check` for each part on some worker, and merges the parts in order.
Residual check_parts(const Inputs& inputs, std::int64_t count,
                     const std::function<void(std::int64_t part, Residual& residual)>& check);

/// Some whole rows of each operand of a formula.
struct Block {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::vector<Values> operands;

  const Values& operator[](std::size_t operand) const { return operands[operand]; }
};

using BlockFormula = std::function<Expected(const Block& block)>;

/// Cuts the output and each operand into `rows` equal rows, and checks a few rows at a time.
Residual check_rows(const Inputs& inputs, const TensorView& output, std::int64_t rows,
                    const std::vector<TensorView>& operands, const BlockFormula& formula);

/// Broadcasts the operands to the output's shape, and checks each element.
Residual check_elements(const Inputs& inputs, std::vector<TensorView> operands, const BlockFormula& formula);

}  // namespace ascendtool::replay
