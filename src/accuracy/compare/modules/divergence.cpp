#include "accuracy/compare/modules/divergence.h"

#include <algorithm>

#include "accuracy/compare/jump_rule.h"
#include "accuracy/compare/modules/statistics.h"
#include "accuracy/compare/modules/tensor_files.h"
#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::DumpMode;
using dump::Item;
using dump::Statistic;

constexpr double kEightBitFloor = 0x1p-2;
/// Statistics are noisier than whole tensors, so their error must rise further.
constexpr double kStatisticsJumpFactor = 3;
/// A gradient this far below its node's largest, such as a key bias's, is nothing but noise.
constexpr double kNegligibleGradient = 0x1p-10;

double ratio(double numerator, double denominator) { return numerator == 0 ? 0 : numerator / denominator; }

std::optional<double> finite(const Item& item, Statistic statistic) {
  return item.is_non_finite(statistic) ? std::nullopt : item[statistic];
}

double error_from_statistics(const ItemPair& pair) {
  const Item& target = *pair.target;
  const Item& golden = *pair.golden;
  if (target.has_non_finite_extreme() != golden.has_non_finite_extreme()) return kInfinity;
  const std::optional<double> max = finite(target, Statistic::kMax);
  const std::optional<double> min = finite(target, Statistic::kMin);
  const double limit = saturation_of(target);
  const auto clamped = [&](Statistic statistic) {
    const std::optional<double> value = finite(golden, statistic);
    return value ? std::optional(std::clamp(*value, -limit, limit)) : std::nullopt;
  };
  const std::optional<double> golden_max = clamped(Statistic::kMax);
  const std::optional<double> golden_min = clamped(Statistic::kMin);
  const bool was_clamped =
      golden_max != finite(golden, Statistic::kMax) || golden_min != finite(golden, Statistic::kMin);
  const bool has_norms = finite(target, Statistic::kNorm) && finite(golden, Statistic::kNorm);
  const double norms = has_norms && !was_clamped ? norm_error(pair) : 0;
  if (!max || !min || !golden_max || !golden_min) return norms;
  if ((*max == 0 && *min == 0) != (*golden_max == 0 && *golden_min == 0)) return kInfinity;
  return std::max(norms, ratio(std::max(std::fabs(*max - *golden_max), std::fabs(*min - *golden_min)),
                               std::max(std::fabs(*golden_max), std::fabs(*golden_min))));
}

/// `largest_norm` is 0 outside gradient nodes.
double pair_error(const ItemPair& pair, DumpMode mode, double largest_norm) {
  if (mode == DumpMode::kChecksum) return pair.target->text == pair.golden->text ? 0 : kInfinity;
  const std::optional<double> norm = finite(*pair.target, Statistic::kNorm);
  const std::optional<double> golden_norm = finite(*pair.golden, Statistic::kNorm);
  if (norm && golden_norm && *golden_norm < kNegligibleGradient * largest_norm)
    return ratio(std::fabs(*norm - *golden_norm), largest_norm);
  if (pair.tensors && !pair.tensors->shapes_differ)
    return pair.tensors->closeness.value_or(metrics::Closeness{}).error;
  return error_from_statistics(pair);
}

bool counts_for_divergence(const ItemPair& pair) {
  return pair.is_of_tensors() && pair.target->form->is_result() && !pair.target->is_partial_sum &&
         !pair.golden->is_partial_sum;
}

struct NodeErrors {
  double of_floats = 0;
  double of_others = 0;
  double largest_finite = 0;  ///< of floats
};

std::optional<NodeErrors> errors_of(const Node& node, const std::vector<ItemPair>& pairs, DumpMode mode) {
  if (std::ranges::none_of(pairs, counts_for_divergence) || always_passes(node)) return std::nullopt;
  double largest_norm = 0;
  for (const ItemPair& pair : pairs) {
    if (!node.parts.is_gradient() || !counts_for_divergence(pair) || !finite(*pair.target, Statistic::kNorm))
      continue;
    largest_norm = std::max(largest_norm, finite(*pair.golden, Statistic::kNorm).value_or(0));
  }
  NodeErrors errors;
  for (const ItemPair& pair : pairs) {
    if (!counts_for_divergence(pair)) continue;
    const double error = pair_error(pair, mode, largest_norm);
    double& largest = pair.is_of_floats() ? errors.of_floats : errors.of_others;
    largest = std::max(largest, error);
    if (pair.is_of_floats() && std::isfinite(error))
      errors.largest_finite = std::max(errors.largest_finite, error);
  }
  return errors;
}

double floor_of(const ItemPair& pair) {
  const auto is_eight_bit = [](const dump::ItemForm& form, const dump::ItemForm& other) {
    return contains(form.plain_dtype, "float8") ||
           (form.element_type == ElementType::kInt8 && other.is_float);
  };
  const dump::ItemForm& target = *pair.target->form;
  const dump::ItemForm& golden = *pair.golden->form;
  if (is_eight_bit(target, golden) || is_eight_bit(golden, target)) return kEightBitFloor;
  return target.element_type == ElementType::kBFloat16 || golden.element_type == ElementType::kBFloat16
             ? kBFloat16Floor
             : kUsualFloor;
}

double usual_floor(const Result& result) {
  double floor = kUsualFloor;
  for (const NodeId id : result.target.dump_order) {
    if (always_passes(result.target[id])) continue;
    for (const ItemPair& pair : result[id].pairs) {
      if (pair.is_of_tensors()) floor = std::max(floor, floor_of(pair));
    }
  }
  return floor;
}

/// A Jump without its names, which few nodes need.
struct Step {
  NodeId node;
  double error;
  double earlier;
};

std::string module_around(const Node& node, const ModuleTree& tree) {
  const bool is_inside = node.kind == mapping::NodeKind::kApi && node.parent != kNoNode &&
                         tree[node.parent].kind == mapping::NodeKind::kModule;
  return is_inside ? tree[node.parent].name : "";
}

/// Only matched nodes have an error.
Jump named(const Step& step, const Result& result) {
  const Node& node = result.target[step.node];
  const Node& partner = result.golden[result.partners[step.node]];
  return {step.node,
          node.name,
          step.error,
          step.earlier,
          module_around(node, result.target),
          partner.name,
          module_around(partner, result.golden)};
}

}  // namespace

void find_divergence(Result& result, std::optional<double> tolerance) {
  Summary& summary = result.summary;
  summary.floor = tolerance ? *tolerance : usual_floor(result);
  const double factor = result.mode() == DumpMode::kStatistics ? kStatisticsJumpFactor : kJumpFactor;
  std::vector<Step> steps;
  std::optional<std::size_t> last_forward;
  double earlier_forward = 0;
  double earlier_any = 0;
  for (const NodeId id : result.target.completion_order) {
    const bool is_gradient = result.target[id].parts.is_gradient();
    const std::optional<NodeErrors> errors = errors_of(result.target[id], result[id].pairs, result.mode());
    if (!errors) continue;
    // Gradients are several times noisier, and would hide a fault in the forward pass of a later micro step.
    const double earlier = is_gradient ? earlier_any : earlier_forward;
    // After any rounding, an index or a mask may fall either way.
    const double error = std::max(errors->of_floats, earlier == 0 ? errors->of_others : 0);
    result[id].error = error;
    result[id].jumps = error > summary.floor && error > factor * earlier;
    summary.largest_error = std::max(summary.largest_error, error);
    earlier_any = std::max(earlier_any, errors->largest_finite);
    if (!is_gradient) {
      earlier_forward = std::max(earlier_forward, errors->largest_finite);
      last_forward = steps.size();
    }
    steps.push_back({id, error, earlier});
  }
  const auto first = std::ranges::find_if(steps, [&](const Step& step) { return result[step.node].jumps; });
  if (first != steps.end()) summary.first_divergence = named(*first, result);
  summary.has_values = !steps.empty();
  if (last_forward) summary.last_forward = named(steps[*last_forward], result);
  for (const std::size_t suspect : find_suspects(steps, summary.floor))
    summary.suspects.push_back(named(steps[suspect], result));
  const bool drifts = summary.last_forward && summary.last_forward->error > kAccumulatedLimit;
  summary.verdict = summary.first_divergence ? Verdict::kDivergence
                    : drifts                 ? Verdict::kAccumulates
                                             : Verdict::kNone;
}

}  // namespace ascendtool::compare::modules
