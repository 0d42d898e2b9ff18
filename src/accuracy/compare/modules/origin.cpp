#include "accuracy/compare/modules/origin.h"

#include <algorithm>
#include <tuple>

#include "accuracy/compare/modules/evidence.h"

namespace ascendtool::compare::modules {
namespace {

/// Ranks that run the same code have the same call at the same position. The stages of a pipeline do not, but
/// there a later stage shows that it received the error.
const Summary* find_earliest(std::span<const Summary> results, std::optional<Onset> Summary::* which) {
  const Summary* earliest = nullptr;
  const auto order_of = [&](const Summary& summary) {
    const Onset onset = (summary.*which).value_or(Onset{});
    return std::tuple(summary.step, onset.is_received, onset.position, !onset.has_own_cause);
  };
  for (const Summary& summary : results) {
    if (summary.*which && (earliest == nullptr || order_of(summary) < order_of(*earliest)))
      earliest = &summary;
  }
  return earliest;
}

/// An optimiser's own calls do not count.
std::optional<double> largest_gradient_error(const Result& result) {
  std::optional<double> largest;
  for (const NodeId id : result.target.dump_order) {
    if (result.target[id].parts.is_gradient()) largest = std::max(largest, result[id].error);
  }
  return largest;
}

}  // namespace

std::optional<Onset> find_error_onset(const Result& result, const diagnosis::Comparison& comparison) {
  using diagnosis::Cause;
  const diagnosis::Diagnosis& diagnosis = result.summary.diagnosis;
  const std::optional<diagnosis::Finding>& first =
      diagnosis.first_divergence ? diagnosis.first_divergence : diagnosis.first_trace;
  if (!first) return std::nullopt;
  const diagnosis::Pair& pair = comparison.pairs[first->pair];
  const Node& node = result.target[node_id(comparison.steps[pair.step])];
  const Cause cause = diagnosis.explanation.cause;
  // The floats that a later stage of a pipeline is fed come from the stage before, as do its first gradients.
  const bool is_fed =
      pair.role == diagnosis::Role::kInput && pair.step == first->step && !pair.is_discrete &&
      (cause == Cause::kInputs || diagnosis.explanation.is_before_call || !diagnosis.first_divergence);
  const bool is_delivered = is_communication(node) &&
                            (pair.role == diagnosis::Role::kOutput || node.parts.class_name == "broadcast");
  // Statistics may show only later what the rank was fed.
  const bool was_fed_error =
      !diagnosis.first_divergence && std::ranges::any_of(comparison.pairs, [&](const diagnosis::Pair& input) {
        return input.is_model_input && !input.is_discrete && input.error > diagnosis.floor;
      });
  return Onset{first->name, std::min(pair.step, first->step), is_fed || was_fed_error || is_delivered,
               hides_calls(result.target, static_cast<NodeId>(first->id)),
               cause == Cause::kWeights || cause == Cause::kArguments};
}

std::optional<EarlierStep> describe_for_next_step(const Result& result,
                                                  const diagnosis::Comparison& comparison) {
  const Summary& summary = result.summary;
  if (!summary.step || !summary.has_golden || summary.error_onset || summary.has_too_few_matches())
    return std::nullopt;
  const diagnosis::Generation& generation = comparison.generation;
  EarlierStep step{*summary.step,
                   std::max(summary.diagnosis.largest_error.value_or(0), generation.largest_error),
                   largest_gradient_error(result)};
  const auto tokens = std::ranges::find_if(
      comparison.pairs, [](const diagnosis::Pair& pair) { return pair.is_fed() && pair.is_discrete; });
  if (step.gradient_error || tokens == comparison.pairs.end()) return step;
  const diagnosis::Step& call = comparison.steps[tokens->step];
  const auto position = static_cast<std::size_t>(tokens - comparison.pairs.begin()) - call.first_pair;
  step.prompt_length = tokens->is_sampled_token && result.earlier_step
                           ? result.earlier_step->prompt_length
                           : result.target[node_id(call)].items[position].form->width();
  step.decode_steps = generation.decode_steps + comparison.decode_starts.size();
  step.have_tokens_parted = summary.diagnosis.have_tokens_parted;
  return step;
}

const Summary* find_origin(std::span<const Summary> results) {
  return find_earliest(results, &Summary::error_onset);
}

const Summary* find_overflow_origin(std::span<const Summary> results) {
  return find_earliest(results, &Summary::overflow_onset);
}

}  // namespace ascendtool::compare::modules
