#include "accuracy/diagnosis/locator.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/stable_sort.h"

namespace ascendtool::diagnosis {
namespace {

/// An error is a jump if it is above the floor, and this many times the largest error before it.
constexpr double kJumpFactor = 2;
/// Statistics are noisier than whole tensors, so their error must rise further.
constexpr double kStatisticsJumpFactor = 3;
/// Without a jump, a final error above this has accumulated.
constexpr double kAccumulatedLimit = 0.05;

double floor_of(Precision precision) {
  switch (precision) {
    case Precision::kQuantised: return 0x1p-1;
    case Precision::kEightBit: return 0x1p-2;
    case Precision::kBFloat16: return 0x1p-4;
    case Precision::kUsual: break;
  }
  return 0x1p-7;
}

/// The first pair with the largest error.
struct WorstPair {
  double error = -1;
  std::size_t pair = 0;

  bool exists() const { return error >= 0; }
  void offer(double its_error, std::size_t its_pair) {
    if (its_error > error) *this = {its_error, its_pair};
  }
};

/// What the pairs that count for one step say about it.
struct Evidence {
  WorstPair continuous;
  WorstPair discrete;
  double largest_finite = 0;  ///< among the continuous pairs
};

std::vector<Evidence> gather_evidence(const Comparison& comparison) {
  std::vector<Evidence> evidence(comparison.steps.size());
  for (std::size_t i = 0; i < comparison.pairs.size(); ++i) {
    const Pair& pair = comparison.pairs[i];
    if (!pair.is_evidence()) continue;
    const double error = pair.error.value_or(0);
    Evidence& step = evidence[pair.counts_for];
    (pair.is_discrete ? step.discrete : step.continuous).offer(error, i);
    if (!pair.is_discrete && std::isfinite(error)) step.largest_finite = std::max(step.largest_finite, error);
  }
  return evidence;
}

/// After any rounding an index or a mask may fall either way, so it counts only while the run is exact.
WorstPair worst_of(const Evidence& evidence, double earlier) {
  if (earlier == 0 && evidence.discrete.error > evidence.continuous.error) return evidence.discrete;
  return evidence.continuous.exists() ? evidence.continuous : WorstPair{0, evidence.discrete.pair};
}

void find_jumps(const Comparison& comparison, Diagnosis& diagnosis) {
  const std::vector<Evidence> evidence = gather_evidence(comparison);
  double earlier_forward = 0;
  double earlier_any = 0;
  diagnosis.jump_limits.reserve(evidence.size());
  for (StepIndex step = 0; step < evidence.size(); ++step) {
    // Gradients are several times noisier, and would hide a fault in the forward pass of a later micro step.
    const bool is_gradient = comparison.steps[step].is_gradient;
    const double earlier = is_gradient ? earlier_any : earlier_forward;
    const double limit = std::max(diagnosis.floor, diagnosis.jump_factor * earlier);
    diagnosis.jump_limits.push_back(limit);
    if (!evidence[step].continuous.exists() && !evidence[step].discrete.exists()) continue;

    const auto [error, pair] = worst_of(evidence[step], earlier);
    diagnosis.errors.push_back({step, pair, error, earlier, std::nullopt, 0, error > limit});
    diagnosis.largest_error = std::max(diagnosis.largest_error.value_or(0), error);
    if (error > limit) diagnosis.largest_jump = std::max(diagnosis.largest_jump, error);
    earlier_any = std::max(earlier_any, evidence[step].largest_finite);
    if (!is_gradient) earlier_forward = std::max(earlier_forward, evidence[step].largest_finite);
  }
}

/// The largest errors of what a step was given and of what it gave, where those could be compared.
struct Flow {
  std::optional<double> in;
  std::optional<double> out;

  std::optional<double> passed_on() const { return out ? out : in; }
};

bool has_compared_input(const Comparison& comparison, const Step& step, StepIndex producer) {
  return std::ranges::any_of(comparison.pairs_of(step), [&](const Pair& pair) {
    return pair.is_evidence() && pair.producer == producer;
  });
}

/// An input that was not dumped has the error of the nearest compared output upstream. Without a network,
/// the step before is taken to be upstream.
std::vector<Flow> trace_flows(const Comparison& comparison) {
  std::vector<Flow> flows(comparison.steps.size());
  for (const Pair& pair : comparison.pairs) {
    if (!pair.is_evidence()) continue;
    const bool is_input = pair.role == Role::kInput;
    if (is_input) flows[pair.step].in = std::max(flows[pair.step].in, pair.error);
    if (!is_input || pair.counts_for != pair.step)
      flows[pair.counts_for].out = std::max(flows[pair.counts_for].out, pair.error);
  }
  const bool has_network =
      std::ranges::any_of(comparison.steps, [](const Step& step) { return !step.producers.empty(); });
  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (!has_network && !flows[i].in && i > 0) flows[i].in = flows[i - 1].passed_on();
    for (const StepOutput& producer : comparison.steps[i].producers) {
      // A producer that runs later, as in a loop, has inherited nothing yet.
      const Flow& upstream = flows[producer.step];
      if (!has_compared_input(comparison, comparison.steps[i], producer.step))
        flows[i].in = std::max(flows[i].in, producer.step <= i ? upstream.passed_on() : upstream.out);
    }
  }
  return flows;
}

void add_inherited_errors(const Comparison& comparison, std::vector<StepError>& errors) {
  const std::vector<Flow> flows = trace_flows(comparison);
  for (StepError& error : errors) {
    const double given = flows[error.step].in.value_or(0);
    const double gave = flows[error.step].out.value_or(0);
    error.inherited = flows[error.step].in;
    error.introduced = gave > given ? gave - given : 0;
  }
}

Finding finding_at(std::size_t position, const Comparison& comparison, const Diagnosis& diagnosis) {
  const StepError& error = diagnosis.errors[position];
  const Step& step = comparison.steps[error.step];
  return {error, position, step.id, std::string(step.name), comparison.label_of(error.step)};
}

std::vector<Finding> find_suspects(const Comparison& comparison, const Diagnosis& diagnosis) {
  constexpr std::size_t kMaxSuspects = 3;
  // The least rise is above 1, so that a mere copy of the worst tensor so far is no suspect.
  constexpr double kMinRise = 1.001;
  const auto rise = [&](std::size_t i) {
    return diagnosis.errors[i].error / std::max(diagnosis.errors[i].earlier, diagnosis.floor / 8);
  };
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < diagnosis.errors.size(); ++i) {
    if (rise(i) > kMinRise) positions.push_back(i);
  }
  sort_stably(positions, std::greater(), rise);
  std::vector<Finding> suspects;
  for (const std::size_t position : std::span(positions).first(std::min(positions.size(), kMaxSuspects)))
    suspects.push_back(finding_at(position, comparison, diagnosis));
  return suspects;
}

std::optional<FinalError> find_final_error(const Comparison& comparison,
                                           const std::vector<StepError>& errors) {
  if (const std::optional<std::size_t> pair = comparison.final_output)
    return FinalError{comparison.place_of(*pair).name, comparison.pairs[*pair].error.value_or(0)};
  for (auto error = errors.rbegin(); error != errors.rend(); ++error) {
    const Step& step = comparison.steps[error->step];
    if (!step.is_gradient && comparison.pairs[error->pair].role != Role::kInput)
      return FinalError{std::string(step.name), error->error};
  }
  return std::nullopt;
}

/// Names the model's input if that is what diverges at `first`, and returns an empty text otherwise.
std::string find_differing_input(const Comparison& comparison, const Finding& first, double floor) {
  const auto input = std::ranges::find_if(comparison.pairs, [&](const Pair& pair) {
    return pair.is_model_input && pair.counts_for == first.step && pair.error > floor;
  });
  if (input == comparison.pairs.end()) return "";
  // Without a network no step stands for the model's input, so the tensor itself is named.
  const bool is_own_input = input->role == Role::kInput && input->step == first.step;
  return is_own_input ? comparison.place_of(static_cast<std::size_t>(input - comparison.pairs.begin())).name
                      : first.label.title;
}

Verdict verdict_of(const Diagnosis& diagnosis) {
  if (!diagnosis.differing_input.empty()) return Verdict::kInputsDiffer;
  if (diagnosis.first_divergence) return Verdict::kDivergence;
  const bool drifts = diagnosis.final_error && diagnosis.final_error->error > kAccumulatedLimit;
  return drifts ? Verdict::kAccumulates : Verdict::kNone;
}

}  // namespace

Diagnosis locate(const Comparison& comparison, std::optional<double> tolerance) {
  Diagnosis diagnosis{.floor = tolerance.value_or(floor_of(comparison.precision)),
                      .jump_factor = comparison.from_statistics ? kStatisticsJumpFactor : kJumpFactor,
                      .coverage = comparison.coverage,
                      .gaps = gaps_of(comparison.omissions),
                      .precision = comparison.precision,
                      .has_input_errors = comparison.has_input_errors};
  if (comparison.coverage.is_partial)
    std::erase_if(diagnosis.gaps, [](const Gap& gap) { return gap.kind == GapKind::kMissing; });
  find_jumps(comparison, diagnosis);
  if (comparison.has_input_errors) add_inherited_errors(comparison, diagnosis.errors);

  const auto first = std::ranges::find_if(diagnosis.errors, &StepError::jumps);
  if (first != diagnosis.errors.end()) {
    const Finding& finding = diagnosis.first_divergence.emplace(
        finding_at(static_cast<std::size_t>(first - diagnosis.errors.begin()), comparison, diagnosis));
    diagnosis.differing_input = find_differing_input(comparison, finding, diagnosis.floor);
  }
  diagnosis.suspects = find_suspects(comparison, diagnosis);
  diagnosis.final_error = find_final_error(comparison, diagnosis.errors);
  diagnosis.verdict = verdict_of(diagnosis);
  return diagnosis;
}

}  // namespace ascendtool::diagnosis
