#include "accuracy/mapping/modules/suggest/evidence.h"

#include <algorithm>
#include <cmath>

namespace ascendtool::mapping {
namespace {

/// Points for a kind of evidence that agrees, and for one that does not. A difference in size weighs most, as
/// it is never chance; an agreement in size weighs less, as half of a transformer's tensors have one shape.
struct Points {
  double same;
  double different;

  double operator()(bool agrees) const { return agrees ? same : different; }
};

constexpr Points kParameterCount{4, -7};
constexpr Points kNearParameterCount{2, -7};  // a bias more or less, a fused norm, a padded vocabulary
constexpr double kNearShare = 0.9;
constexpr double kParametersOnOneSide = -4;  // a tied weight is passed in, not owned
constexpr Points kWeightShape{1, -1.5};
constexpr Points kOutputSize{2, -6};
constexpr Points kInputSize{1, -2};
constexpr Points kCallCount{0.25, -1};
constexpr Points kDataFlow{0.25, -1.25};
constexpr Points kPassesThrough{0, -2.5};
constexpr Points kOperandCount{0, -1};
// These two decide where one model has fewer layers.
constexpr Points kLayerNumber{0.5, 0};
constexpr Points kLeafDepth{0.25, 0};
constexpr double kFunctionsWeight = 1.5;
constexpr double kNestingWeight = 1;
constexpr double kNameWeight = 1;

/// Values at this distance speak neither for nor against.
constexpr double kEvenDistance = 0.06;
constexpr double kLeastDistance = 1e-3;

/// `mean_floor` is the share of the typical magnitude below which a mean is noise.
double distance(const Spread& a, const Spread& b, double mean_floor) {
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
  std::optional<double> least;
  if (targets.empty()) return least;
  const TensorFacts& a = targets.front();
  for (const TensorFacts& b : goldens) {
    if (!a.spread || !b.spread || a.count != b.count) continue;
    const double apart = distance(*a.spread, *b.spread, kActivationMeanFloor);
    least = std::min(least.value_or(apart), apart);
  }
  return least;
}

double closeness(std::optional<double> apart, double worst) {
  return apart ? std::max(worst, std::log(kEvenDistance / std::max(*apart, kLeastDistance))) : 0;
}

double overlap(const Sketch& a, const Sketch& b) {
  return static_cast<double>((a & b).count()) /
         static_cast<double>(std::max<std::size_t>((a | b).count(), 1));
}

double weigh_sizes(const std::vector<TensorFacts>& targets, const std::vector<TensorFacts>& goldens,
                   Points points, bool rows_agree) {
  if (targets.empty() || goldens.empty()) return 0;
  const auto same_size = [&](const TensorFacts& a, const TensorFacts& b) {
    return rows_agree ? a.count == b.count : a.last_extent == b.last_extent;
  };
  if (same_size(targets.front(), goldens.front())) return points.same;
  // Arguments may be in another order, and one side may return more.
  return std::ranges::find_first_of(targets, goldens, same_size) != targets.end() ? 0 : points.different;
}

double weigh_parameter_shapes(const Module& a, const Module& b) {
  const auto [fewer, more] = std::minmax(a.parameter_count, b.parameter_count);
  if (fewer == 0) return more == 0 ? 0 : kParametersOnOneSide;
  const bool same_weight = a.largest_parameter.extents == b.largest_parameter.extents;
  if (a.is_leaf() && b.is_leaf()) {
    // A norm with a bias has twice the parameters of one without.
    return (fewer == more ? kParameterCount.same
                          : kNearParameterCount(same_weight || fewer > kNearShare * more)) +
           kWeightShape(same_weight);
  }
  return fewer == more ? kParameterCount.same + kWeightShape.same
                       : kNearParameterCount(fewer > kNearShare * more);
}

double weigh_flag(std::optional<bool> a, std::optional<bool> b, Points points) {
  return a && b ? points(*a == *b) : 0;
}

double weigh_data_flow(const Module& a, const Module& b, const Frame& frame) {
  return weigh_flag(shares_tensor(a.inputs, frame.target.inputs),
                    shares_tensor(b.inputs, frame.golden.inputs), kDataFlow) +
         weigh_flag(shares_tensor(a.outputs, frame.target.outputs),
                    shares_tensor(b.outputs, frame.golden.outputs), kDataFlow) +
         weigh_flag(shares_tensor(a.outputs, a.inputs), shares_tensor(b.outputs, b.inputs), kPassesThrough) +
         weigh_flag(a.ends_with_leaf, b.ends_with_leaf, kDataFlow);
}

/// Arguments of another size, such as masks, vary too much between implementations to count.
std::ptrdiff_t operand_count(const Module& module) {
  return module.inputs.empty()
             ? 0
             : std::ranges::count(module.inputs, module.inputs.front().count, &TensorFacts::count);
}

double weigh_kind(const Module& a, const Module& b, const Frame& frame) {
  if (a.is_leaf() && b.is_leaf()) {
    const bool are_alike = (a.parameter_count > 0) == (b.parameter_count > 0);
    return kOperandCount(operand_count(a) == operand_count(b)) +
           kLeafDepth(are_alike && a.depth - frame.target.depth == b.depth - frame.golden.depth);
  }
  return kLayerNumber(!a.is_leaf() && !b.is_leaf() && a.number && a.number == b.number);
}

double weigh_build(const Module& a, const Module& b) {
  const auto [smaller, larger] = std::minmax(a.size, b.size);
  const double functions =
      a.functions.any() && b.functions.any() ? overlap(a.functions, b.functions) - 0.5 : 0;
  return kFunctionsWeight * functions +
         kNestingWeight * (static_cast<double>(smaller) / static_cast<double>(larger) - 0.5) +
         kCallCount(a.calls == b.calls || (a.is_routed() && b.is_routed())) +
         kNameWeight * overlap(a.name_parts, b.name_parts);
}

double weigh_values(const Module& a, const Module& b, const Frame& frame, const Comparable& comparable) {
  double points = 0;
  // A container's totals are near those of any other layer of its kind.
  if (comparable.parameter_values)
    points += (a.is_leaf() && b.is_leaf() ? 2 : 1) * closeness(parameter_distance(a, b), -2.5);
  if (!comparable.activation_values) return points;
  // Behind a fault all activations differ. But if the frame's own results agree, there is no fault inside it.
  const bool is_healthy = output_distance(frame.target, frame.golden).value_or(1) <= kRoundingDistance;
  const double outputs = closeness(output_distance(a, b), is_healthy ? -2.5 : -0.5);
  return points + (outputs < 0 && is_healthy ? 2 : 1) * outputs +
         0.5 * closeness(nearest(a.inputs, b.inputs), -1);
}

/// Either run may have left any expert out, so their order says nothing. Their numbers do, unless the
/// weights or results show that the numbering differs.
bool are_other_experts(const Module& a, const Module& b, const Comparable& comparable) {
  if (!a.is_routed() || !b.is_routed() || a.expert_number == b.expert_number) return false;
  const auto agree = [](std::optional<double> apart) { return apart && *apart <= kRoundingDistance; };
  return !(comparable.parameter_values && agree(parameter_distance(a, b))) &&
         !(comparable.activation_values && agree(output_distance(a, b)));
}

}  // namespace

Evidence weigh(const Module& target, const Module& golden, const Frame& frame, const Comparable& comparable) {
  constexpr double kHopeless = -8;
  if (!frame.target.is_routed() && are_other_experts(target, golden, comparable)) return {kHopeless};
  const bool rows_agree = comparable.tensor_sizes && !target.is_routed() && !golden.is_routed();
  const double shapes = weigh_sizes(target.outputs, golden.outputs, kOutputSize, rows_agree) +
                        weigh_sizes(target.inputs, golden.inputs, kInputSize, rows_agree) +
                        (comparable.parameter_shapes ? weigh_parameter_shapes(target, golden) : 0);
  if (shapes <= kHopeless) return {shapes};
  return {shapes + weigh_data_flow(target, golden, frame) + weigh_build(target, golden) +
              weigh_kind(target, golden, frame),
          weigh_values(target, golden, frame, comparable)};
}

std::optional<double> parameter_distance(const Module& target, const Module& golden) {
  if (!target.parameters || !golden.parameters) return std::nullopt;
  const auto [fewer, more] = std::minmax(target.parameters->count, golden.parameters->count);
  if (fewer != more) return std::nullopt;
  // Weights of one shape and initialiser differ in little but their mean, which rounding hardly moves.
  return distance(*target.parameters, *golden.parameters, 1 / std::sqrt(std::max(more, 1.0)));
}

std::optional<double> output_distance(const Module& target, const Module& golden) {
  return nearest(target.outputs, golden.outputs);
}

}  // namespace ascendtool::mapping
