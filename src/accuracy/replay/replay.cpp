#include "accuracy/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "accuracy/replay/formulas/quantisation.h"
#include "accuracy/replay/operator_table.h"
#include "base/non_finite.h"

namespace ascendtool::replay {
namespace {

/// A search among guesses ends at a residual of this many roundings, or after this many tries.
constexpr double kCloseRoundings = 2;
constexpr int kMaxGuesses = 64;

const Formula& formula_for(const Call& call, const Operator& row) {
  return call.gradient_path.empty() ? row.forward : row.backward;
}

/// Narrows a range of positive numbers down to where `cost` is least. A cost that is flat at one end, as that
/// of an epsilon is, would mislead a bisection, so each round tries a grid.
template <class Cost>
double find_minimum(double least, double most, const Cost& cost) {
  constexpr int kRounds = 6;
  constexpr int kSteps = 8;
  double best = least;
  for (int round = 0; round < kRounds; ++round) {
    const double factor = std::pow(most / least, 1.0 / kSteps);
    double lowest = kInfinity;
    for (int step = 0; step <= kSteps; ++step) {
      const double value = least * std::pow(factor, step);
      if (const double own = cost(value); own < lowest) std::tie(best, lowest) = std::pair(value, own);
    }
    std::tie(least, most) = std::pair(std::max(least, best / factor), std::min(most, best * factor));
  }
  return best;
}

/// Runs one formula on one side's call.
class Replayer {
 public:
  Replayer(const Call& call, const Operator& row, Workers& workers)
      : formula_(formula_for(call, row)), inputs_(call, row.signature, workers) {}

  const Inputs& inputs() const { return inputs_; }

  /// Tries the formula's guesses on the first part of the output, and keeps the best. The right settings show
  /// with any method, so they are found first.
  void guess(bool keeps_settings) {
    inputs_.is_trial = true;
    trial_ = run();
    if (!keeps_settings) search(&Guesses::settings);
    search(&Guesses::methods);
    inputs_.is_trial = false;
  }

  void take_settings(const Replayer& golden) {
    inputs_.guesses = {golden.inputs_.guesses.settings, golden.inputs_.guesses.fitted};
  }

  /// Checks the whole output with the guesses that were kept.
  std::optional<Residual> check() {
    if (!trial_ || !inputs_.was_cut_short) return trial_;
    const double expected = std::max(kUsualRoundings * inputs_.rounding(), 2 * trial_->value());
    trial_ = run();
    // The first part may fit any method, as a head with small scores does.
    if (trial_ && trial_->value() > expected) search(&Guesses::methods);
    return trial_;
  }

  /// Returns the value of the formula's dial that fits best, if the call is right with it and its residual is
  /// at most `most`. The value that was guessed stays unless another is clearly better.
  std::optional<double> fit_dial(double most) {
    const Dial guessed = inputs_.guesses.dial;
    if (guessed.name.empty()) return std::nullopt;
    inputs_.is_trial = true;
    const double best =
        find_minimum(guessed.least, guessed.most, [&](double value) { return residual_with(value); });
    const double value = residual_with(best) < residual_with(guessed.value) / 2 ? best : guessed.value;
    inputs_.guesses.turned_to = value;
    inputs_.guesses.methods = {};
    guess(true);
    const std::optional<Residual> residual = check();
    return residual &&
                   residual->value() <= std::min(kUsualRoundings * inputs_.rounding() * residual->slack, most)
               ? std::optional(value)
               : std::nullopt;
  }

 private:
  double residual_with(double dial) {
    inputs_.guesses.turned_to = dial;
    const std::optional<Residual> residual = run();
    return residual ? residual->value() : kInfinity;
  }

  bool is_close() const { return trial_ && trial_->value() <= kCloseRoundings * inputs_.rounding(); }

  void search(Choices Guesses::* choices) {
    Guesses best = inputs_.guesses;
    for (int tries = 0; tries < kMaxGuesses && !is_close() && (inputs_.guesses.*choices).advance(); ++tries) {
      std::optional<Residual> residual = run();
      if (!residual || (trial_ && residual->value() >= trial_->value())) continue;
      trial_ = std::move(residual);
      best = inputs_.guesses;
    }
    inputs_.guesses = std::move(best);
  }

  std::optional<Residual> run() {
    inputs_.guesses.settings.rewind();
    inputs_.guesses.methods.rewind();
    try {
      Residual residual = formula_(inputs_);
      return residual.is_empty() ? std::nullopt : std::optional(std::move(residual));
    } catch (const Misfit&) {
      return std::nullopt;
    }
  }

  const Formula& formula_;
  Inputs inputs_;
  std::optional<Residual> trial_;
};

bool has_row(const Call& call, const Operator& row) {
  const std::optional<KnownOperator> known = find_operator(call);
  return known && known->row == &row;
}

/// Returns the golden's call with its guesses made. A damaged golden is the comparison's to report.
std::optional<Replayer> open_golden(const std::optional<Call>& golden, const Operator& row,
                                    Workers& workers) {
  if (!golden || !has_row(*golden, row)) return std::nullopt;
  try {
    std::optional<Replayer> replayer(std::in_place, *golden, row, workers);
    replayer->guess(false);
    return replayer;
  } catch (const Misfit&) {
    return std::nullopt;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

enum class GoldenFit : std::uint8_t { kUnknown, kFits, kFailsToo };

GoldenFit fit_of(std::optional<Replayer>& golden, const Inputs& target, double target_residual) {
  const std::optional<Residual> residual = golden ? golden->check() : std::nullopt;
  if (!residual) return GoldenFit::kUnknown;
  const Inputs& inputs = golden->inputs();
  if (residual->value() > std::max(kUsualRoundings * inputs.rounding(), std::min(target_residual, 1.0) / 3))
    return GoldenFit::kFailsToo;
  // A layer that is split across ranks, or quantised, on one side only may do more than the golden's does.
  const TensorView* const weight = target.find_tensor("weight");
  const TensorView* const golden_weight = inputs.find_tensor("weight");
  const bool is_alike =
      weight == nullptr || (golden_weight != nullptr && weight->shape == golden_weight->shape &&
                            has_integer_weight(target) == has_integer_weight(inputs));
  return is_alike ? GoldenFit::kFits : GoldenFit::kUnknown;
}

std::string describe_other_setting(Replayer& target, Replayer& golden, double residual) {
  const std::optional<double> own = target.fit_dial(residual / 3);
  const std::optional<double> other = own ? golden.fit_dial(residual / 3) : std::nullopt;
  constexpr double kLeastDifference = 0.1;
  if (!own || !other || std::fabs(*own - *other) < kLeastDifference * *other) return "";
  return fmt::format(
      "its {} is about {:.2g} in the target and {:.2g} in the golden, as fitted to their outputs",
      target.inputs().guesses.dial.name, *own, *other);
}

Replay replay_known(const Call& call, const KnownOperator& known, const std::optional<Call>& golden_call,
                    Workers& workers) {
  Replayer target(call, *known.row, workers);
  const Inputs& inputs = target.inputs();
  const bool fits_settings = call.hides_settings() ? known.row->has_settings : call.name == kAttentionCore;
  std::optional<Replayer> golden =
      open_golden(fits_settings ? golden_call : std::nullopt, *known.row, workers);
  if (golden) target.take_settings(*golden);
  target.guess(golden.has_value());
  const std::optional<Residual> residual = target.check();
  if (!residual) return {};

  Replay replay{residual->value(),
                inputs.rounding(),
                residual->slack,
                has_integer_weight(inputs) ? Trust::kIfOthersFit : known.trust,
                residual->is_sampled || (golden_call && !has_row(*golden_call, *known.row)),
                fits_settings,
                known.is_guess};
  if (residual->value() <= kUsualRoundings * inputs.rounding()) return replay;
  std::optional<Replayer> witness =
      fits_settings ? std::move(golden) : open_golden(golden_call, *known.row, workers);
  const GoldenFit fit = fit_of(witness, inputs, residual->value());
  if (fit == GoldenFit::kFailsToo) return {};
  if (fit == GoldenFit::kFits) replay.trust = Trust::kCertain;
  replay.pattern = residual->pattern(inputs.output.shape);
  // A setting that the formula did not try would change all of the output, and not just some places in it.
  const bool is_local = replay.pattern.kind != metrics::PatternKind::kNone &&
                        replay.pattern.kind != metrics::PatternKind::kGain;
  if (fits_settings && !witness && !is_local) replay.trust = std::max(replay.trust, Trust::kIfGoldenFits);
  // No setting turns finite inputs into a NaN.
  if (std::isinf(residual->value()) && !has_integer_weight(inputs) && known.trust != Trust::kIfGoldenFits)
    replay.trust = Trust::kCertain;
  if (fits_settings && witness && fit == GoldenFit::kFits)
    replay.other_setting = describe_other_setting(target, *witness, residual->value());
  return replay;
}

}  // namespace

bool has_formula(const Call& call) {
  const std::optional<KnownOperator> known = find_operator(call);
  return known && formula_for(call, *known->row);
}

bool are_one_operator(const Call& first, const Call& second) {
  const std::optional<KnownOperator> known = find_operator(first);
  return known && has_row(second, *known->row);
}

bool is_weight(const Call& call, std::string_view key) {
  const std::optional<KnownOperator> known = find_operator(call);
  const std::string name = known ? argument_name(key, known->row->signature) : "";
  return name == "weight" || name == "bias";
}

Replay replay_call(const Call& call, const std::optional<Call>& golden, Workers& workers) {
  const std::optional<KnownOperator> known = find_operator(call);
  if (!known || !formula_for(call, *known->row)) return {};
  try {
    return replay_known(call, *known, golden, workers);
  } catch (const Misfit&) {
    return {};
  } catch (const FileError& error) {
    return {.unreadable = {error}};
  }
}

std::optional<QuantisedWeightError> compare_quantised_weight(const Call& layer, Workers& workers) {
  try {
    const Inputs inputs(layer, "weight weight_scale weight_offset", workers);
    const TensorView& golden = inputs.output;
    TensorView weight = inputs.tensor("weight");
    if (weight.shape != golden.shape) weight = swap_last_axes(weight);
    require_fit(weight.shape == golden.shape);
    const std::int64_t rows = extent_of(golden, 0);
    const auto by_row = [&](std::string_view name) {
      return broadcast(with_shape(inputs.operand(name, 0), {-1}), {rows});
    };
    const Residual residual = check_rows(
        inputs, golden, rows, {weight, by_row("weight_scale"), by_row("weight_offset")},
        [](const Block& block) -> Expected {
          const auto steps = block[0].reshaped(block[0].size() / block.rows, block.rows);
          return Values(
              ((steps.rowwise() - block[2].transpose()).rowwise() * block[1].transpose()).reshaped());
        });
    require_fit(!residual.is_empty());
    // The error of rounding is spread evenly over one step, so its variance is a twelfth of the step's
    // square.
    const double rounding_squares = read_all(by_row("weight_scale")).cast<double>().square().mean() / 12 *
                                    static_cast<double>(golden.count());
    return QuantisedWeightError{std::sqrt(residual.error_squares / residual.size_squares),
                                std::sqrt(rounding_squares / residual.size_squares)};
  } catch (const Misfit&) {
    return std::nullopt;
  }
}

}  // namespace ascendtool::replay
