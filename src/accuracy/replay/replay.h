#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/metrics/error_pattern.h"
#include "accuracy/replay/core/call.h"
#include "base/error.h"
#include "base/parallel/workers.h"

// A replay computes a dumped call again from its own dumped inputs, in float32 and float64. What remains, the
// residual, holds no inherited error, and needs no golden. docs/diagnosis.md states the method.

namespace ascendtool::replay {

/// This is the name of the call that stands for what an attention module computes between its projections.
/// Its arguments are `query`, `key` and `value`, or `qkv`, and perhaps `cos`, `sin` and `mask`.
inline constexpr std::string_view kAttentionCore = "attention-core";

/// Says what it takes before a large residual is blamed on the kernel and not on the formula.
enum class Trust : std::uint8_t {
  kCertain,
  kIfOthersFit,   ///< the formula fits the golden, or most other calls of its kind
  kIfGoldenFits,  ///< the formula fits the golden

};

struct Replay {
  /// It is empty if the formula does not describe the call, as when it fails on the golden too.
  std::optional<double> residual;
  double rounding = 0;  ///< the residual that one rounding leaves
  double slack = 1;     ///< how much further off than usual a right kernel may be
  Trust trust = Trust::kCertain;
  /// A small residual does not clear the call: it was only sampled, or the golden made another kind of call.
  bool is_partial = false;
  bool has_guessed_settings = false;
  /// The name alone suggested the formula. If that fits none of the calls, they are simply something else.
  bool has_guessed_formula = false;
  metrics::ErrorPattern pattern;
  /// If another value of a setting that no dump has explains the residual, this gives the values of both
  /// sides.
  std::string other_setting;
  std::vector<FileError> unreadable;
};

/// Only the call's family and name are used, and whether it has a gradient.
bool has_formula(const Call& call);

/// Returns whether two calls have one row of the table of operators.
bool are_one_operator(const Call& first, const Call& second);

/// Returns whether the table knows this argument of an API as a weight or a bias.
bool is_weight(const Call& call, std::string_view key);

/// `golden` is the same call in the golden, if there is one. It is safe on any thread.
Replay replay_call(const Call& call, const std::optional<Call>& golden, Workers& workers);

/// How far an int8 weight is from a golden of floats, once its scale is applied.
struct QuantisedWeightError {
  double error = 0;     ///< the relative Euclidean distance
  double rounding = 0;  ///< the distance that rounding to its steps gives
};

/// `layer` has the arguments `weight`, `weight_scale` and perhaps `weight_offset`, and the golden weight as
/// its output. Returns nothing if they do not fit together. Throws a FileError.
std::optional<QuantisedWeightError> compare_quantised_weight(const Call& layer, Workers& workers);

}  // namespace ascendtool::replay
