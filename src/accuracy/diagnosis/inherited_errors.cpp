#include "accuracy/diagnosis/inherited_errors.h"

#include <algorithm>

namespace ascendtool::diagnosis {
namespace {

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

}  // namespace

void add_inherited_errors(const Comparison& comparison, std::vector<StepError>& errors) {
  const std::vector<Flow> flows = trace_flows(comparison);
  for (StepError& error : errors) {
    const double given = flows[error.step].in.value_or(0);
    const double gave = flows[error.step].out.value_or(0);
    error.inherited = flows[error.step].in;
    error.introduced = gave > given ? gave - given : 0;
  }
}

}  // namespace ascendtool::diagnosis
