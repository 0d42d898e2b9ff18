#include "accuracy/mapping/modules/suggest/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

/// Holds the scores for evidence that agrees and for evidence that does not. A different size counts most,
/// because it is never chance. An equal size counts less, because half of a transformer's tensors have the
/// same shape.
struct Scores {
  double same;
  double different;

  double operator()(bool agrees) const { return agrees ? same : different; }
};

constexpr Scores kParameterCount{4, -7};
// This allows for an extra bias, a fused norm or a padded vocabulary.
constexpr Scores kNearParameterCount{2, -7};
constexpr double kNearRatio = 0.9;
constexpr double kParametersOnOneSide = -4;  // A tied weight is passed in, not owned.
constexpr Scores kWeightShape{1, -1.5};
constexpr Scores kOutputSize{2, -6};
constexpr Scores kInputSize{1, -2};
constexpr Scores kCallCount{0.25, -1};
constexpr Scores kDataFlow{0.25, -1.25};
constexpr Scores kPassesThrough{0, -2.5};
constexpr Scores kOperandCount{0, -1};
// These two break ties if one model has fewer layers.
constexpr Scores kLayerNumber{0.5, 0};
constexpr Scores kLeafDepth{0.25, 0};
constexpr double kFunctionsWeight = 1.5;
constexpr double kNestingWeight = 1;
constexpr double kNameWeight = 1;

/// Values at this distance score 0.
constexpr double kNeutralDistance = 0.06;
constexpr double kMinDistance = 1e-3;

/// A mean counts as noise if it is less than `mean_floor` times the typical magnitude.
double distance(const ValueStatistics& a, const ValueStatistics& b, double mean_floor) {
  const auto relative = [](double x, double y, double scale) {
    return x == y ? 0 : std::fabs(x - y) / scale;
  };
  const double extreme = std::max({std::fabs(a.max), std::fabs(a.min), std::fabs(b.max), std::fabs(b.min)});
  const double norm = std::max(a.norm, b.norm);
  const double mean =
      std::max(std::fabs(a.mean), std::fabs(b.mean)) + mean_floor * norm / std::sqrt(std::max(a.count, 1.0));
  return std::max({relative(a.max, b.max, extreme), relative(a.min, b.min, extreme),
                   relative(a.norm, b.norm, norm), relative(a.mean, b.mean, mean)});
}

std::optional<double> nearest(const std::vector<TensorFacts>& targets,
                              const std::vector<TensorFacts>& goldens) {
  constexpr double kActivationMeanFloor = 0.3;
  std::optional<double> smallest;
  if (targets.empty()) return smallest;
  const TensorFacts& a = targets.front();
  for (const TensorFacts& b : goldens) {
    if (!a.statistics || !b.statistics || a.count != b.count) continue;
    const double difference = distance(*a.statistics, *b.statistics, kActivationMeanFloor);
    smallest = std::min(smallest.value_or(difference), difference);
  }
  return smallest;
}

double closeness(std::optional<double> difference, double worst) {
  return difference ? std::max(worst, std::log(kNeutralDistance / std::max(*difference, kMinDistance))) : 0;
}

double overlap(const WordSet& a, const WordSet& b) {
  return static_cast<double>((a & b).count()) /
         static_cast<double>(std::max<std::size_t>((a | b).count(), 1));
}

double score_sizes(const std::vector<TensorFacts>& targets, const std::vector<TensorFacts>& goldens,
                   Scores score, bool rows_agree) {
  if (targets.empty() || goldens.empty()) return 0;
  const auto same_size = [&](const TensorFacts& a, const TensorFacts& b) {
    return rows_agree ? a.count == b.count : a.last_extent == b.last_extent;
  };
  if (same_size(targets.front(), goldens.front())) return score.same;
  // Arguments may be in another order, and one side may return more.
  return std::ranges::find_first_of(targets, goldens, same_size) != targets.end() ? 0 : score.different;
}

double score_parameter_shapes(const Module& a, const Module& b) {
  const auto [fewer, more] = std::minmax(a.parameter_count, b.parameter_count);
  if (fewer == 0) return more == 0 ? 0 : kParametersOnOneSide;
  const bool same_weight = a.largest_parameter.extents == b.largest_parameter.extents;
  if (a.is_leaf() && b.is_leaf()) {
    // A norm with a bias has twice the parameters of one without.
    return (fewer == more ? kParameterCount.same
                          : kNearParameterCount(same_weight || fewer > kNearRatio * more)) +
           kWeightShape(same_weight);
  }
  return fewer == more ? kParameterCount.same + kWeightShape.same
                       : kNearParameterCount(fewer > kNearRatio * more);
}

double score_flag(std::optional<bool> a, std::optional<bool> b, Scores score) {
  return a && b ? score(*a == *b) : 0;
}

double score_data_flow(const Module& a, const Module& b, const Parents& parents) {
  return score_flag(shares_tensor(a.inputs, parents.target.inputs),
                    shares_tensor(b.inputs, parents.golden.inputs), kDataFlow) +
         score_flag(shares_tensor(a.outputs, parents.target.outputs),
                    shares_tensor(b.outputs, parents.golden.outputs), kDataFlow) +
         score_flag(shares_tensor(a.outputs, a.inputs), shares_tensor(b.outputs, b.inputs), kPassesThrough) +
         score_flag(a.ends_with_leaf, b.ends_with_leaf, kDataFlow);
}

/// Arguments of another size, such as masks, vary too much between implementations to count.
std::ptrdiff_t operand_count(const Module& module) {
  return module.inputs.empty()
             ? 0
             : std::ranges::count(module.inputs, module.inputs.front().count, &TensorFacts::count);
}

double score_kind(const Module& a, const Module& b, const Parents& parents) {
  if (a.is_leaf() && b.is_leaf()) {
    const bool are_alike = (a.parameter_count > 0) == (b.parameter_count > 0);
    return kOperandCount(operand_count(a) == operand_count(b)) +
           kLeafDepth(are_alike && a.depth - parents.target.depth == b.depth - parents.golden.depth);
  }
  return kLayerNumber(!a.is_leaf() && !b.is_leaf() && a.number && a.number == b.number);
}

double score_structure(const Module& a, const Module& b) {
  const auto [smaller, larger] = std::minmax(a.size, b.size);
  const double functions =
      a.functions.any() && b.functions.any() ? overlap(a.functions, b.functions) - 0.5 : 0;
  return kFunctionsWeight * functions +
         kNestingWeight * (static_cast<double>(smaller) / static_cast<double>(larger) - 0.5) +
         kCallCount(a.calls == b.calls || (a.is_routed() && b.is_routed())) +
         kNameWeight * overlap(a.name_parts, b.name_parts);
}

double score_values(const Module& a, const Module& b, const Parents& parents, const UsableEvidence& usable) {
  double score = 0;
  // The totals of a container are close to those of any other layer of its kind, so they count less.
  if (usable.parameter_values)
    score += (a.is_leaf() && b.is_leaf() ? 2 : 1) * closeness(parameter_distance(a, b), -2.5);
  if (!usable.activation_values) return score;
  // After a fault, all activations differ. But if the outputs of the parents agree, there is no fault inside
  // them.
  const bool is_healthy = output_distance(parents.target, parents.golden).value_or(1) <= kRoundingDistance;
  const double outputs = closeness(output_distance(a, b), is_healthy ? -2.5 : -0.5);
  return score + (outputs < 0 && is_healthy ? 2 : 1) * outputs +
         0.5 * closeness(nearest(a.inputs, b.inputs), -1);
}

/// Either run may have skipped any expert, so their order means nothing. We rely on their numbers, unless the
/// weights or outputs show that the numbering differs.
bool are_other_experts(const Module& a, const Module& b, const UsableEvidence& usable) {
  if (!a.is_routed() || !b.is_routed() || a.expert_number == b.expert_number) return false;
  const auto agree = [](std::optional<double> difference) {
    return difference && *difference <= kRoundingDistance;
  };
  return !(usable.parameter_values && agree(parameter_distance(a, b))) &&
         !(usable.activation_values && agree(output_distance(a, b)));
}

/// Experts that all get the same number of rows are not seen as such, but they still have a number more in
/// their paths than a layer has.
bool is_expert_against_plain_layer(const Module& expert, const Module& other) {
  const auto numbers_in = [](const Module& module) {
    return std::ranges::count_if(split(module.path, '.'), is_digits);
  };
  return expert.is_routed() && !other.is_routed() && numbers_in(other) < numbers_in(expert);
}

/// An activation that multiplies two halves of its input is not the one that gets a single half.
bool compute_other_functions(const Module& a, const Module& b) {
  const auto growth_of = [](const Module& module) {
    const bool is_plain = module.is_leaf() && module.parameter_count == 0 && module.inputs.size() == 1 &&
                          !module.outputs.empty();
    return is_plain ? std::optional(module.outputs.front().count / module.inputs.front().count)
                    : std::nullopt;
  };
  return std::ranges::is_permutation(std::array{growth_of(a), growth_of(b)},
                                     std::array{std::optional(1.0), std::optional(0.5)});
}

}  // namespace

Evidence score_pair(const Module& target, const Module& golden, const Parents& parents,
                    const UsableEvidence& usable) {
  constexpr double kImpossibleScore = -8;
  if (!parents.target.is_routed() && are_other_experts(target, golden, usable)) return {kImpossibleScore};
  // A stack of layers is not the model that holds it together with the embedding.
  if (usable.embeddings && target.has_embedding != golden.has_embedding) return {kImpossibleScore};
  if (is_expert_against_plain_layer(target, golden) || is_expert_against_plain_layer(golden, target) ||
      compute_other_functions(target, golden))
    return {kImpossibleScore};
  const bool rows_agree = usable.tensor_sizes && !target.is_routed() && !golden.is_routed();
  const double shapes = score_sizes(target.outputs, golden.outputs, kOutputSize, rows_agree) +
                        score_sizes(target.inputs, golden.inputs, kInputSize, rows_agree) +
                        (usable.parameter_shapes ? score_parameter_shapes(target, golden) : 0);
  if (shapes <= kImpossibleScore) return {shapes};
  return {shapes + score_data_flow(target, golden, parents) + score_structure(target, golden) +
              score_kind(target, golden, parents),
          score_values(target, golden, parents, usable)};
}

std::optional<double> parameter_distance(const Module& target, const Module& golden) {
  if (!target.parameters || !golden.parameters) return std::nullopt;
  const auto [fewer, more] = std::minmax(target.parameters->count, golden.parameters->count);
  if (fewer != more) return std::nullopt;
  // Weights with the same shape and initialiser differ mainly in their mean, which rounding hardly changes.
  return distance(*target.parameters, *golden.parameters, 1 / std::sqrt(std::max(more, 1.0)));
}

std::optional<double> output_distance(const Module& target, const Module& golden) {
  return nearest(target.outputs, golden.outputs);
}

}  // namespace ascendtool::mapping
