#include <algorithm>
#include <cmath>
#include <utility>

#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/missing_calls.h"
#include "accuracy/compare/modules/replay_plan.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Comparison;
using diagnosis::kNoStep;
using diagnosis::Pair;
using diagnosis::Role;
using diagnosis::Step;
using diagnosis::StepIndex;
using dump::Item;
using dump::ItemForm;

/// Weights may differ by this many roundings of the coarser type, and by as much as one of bfloat16 may give.
constexpr double kWeightRoundings = 4;
constexpr double kLeastWeightLimit = 0.004;
/// An optimiser turns the noise of the gradients into differences of the weights.
constexpr double kTrainedWeightLimit = 0.01;
constexpr double kEqualGradients = 1e-5;
constexpr double kLimitAfterEqualGradients = 0.001;
/// Those differences do not shrink with the weight, so one that started at zero counts as having this size.
constexpr double kUsualWeight = 0.02;
/// Methods such as GPTQ round further than to the nearest step, on purpose.
constexpr double kQuantisedRoundings = 2;
/// Two quantisations of one weight differ by a step here and there.
constexpr double kIntegerWeightLimit = 0.02;

double type_rounding(const ItemPair& pair) {
  const auto of = [](const Item* item) {
    return item->form->element_type ? rounding_of(*item->form->element_type) : 0;
  };
  return std::max(of(pair.target), of(pair.golden));
}

bool is_eight_bit(const ItemForm& form, const ItemForm& other) {
  return contains(form.plain_dtype, "float8") || (form.element_type == ElementType::kInt8 && other.is_float);
}

bool is_whole(const ItemPair& pair) {
  return pair.is_of_tensors() && !pair.target->is_partial_sum && !pair.golden->is_partial_sum;
}

bool has_one_shape(const ItemPair& pair) {
  return pair.tensors ? !pair.tensors->shapes_differ : pair.shapes != mapping::ShapeRelation::kDifferent;
}

double largest_golden_norm(const std::vector<ItemPair>& pairs) {
  double largest = 0;
  for (const ItemPair& pair : pairs) {
    if (is_whole(pair) && pair.target->form->is_result() &&
        finite_statistic(*pair.target, dump::Statistic::kNorm))
      largest = std::max(largest, finite_statistic(*pair.golden, dump::Statistic::kNorm).value_or(0));
  }
  return largest;
}

double extremes_drift(const ItemPair& pair) {
  const auto value = [](const Item* item, dump::Statistic statistic) {
    return finite_statistic(*item, statistic).value_or(0);
  };
  using enum dump::Statistic;
  const double gain = value(pair.target, kNorm) / value(pair.golden, kNorm);
  const auto drift = [&](dump::Statistic extreme) {
    return std::fabs(value(pair.target, extreme) - gain * value(pair.golden, extreme));
  };
  return std::max(drift(kMax), drift(kMin)) /
         std::max(std::fabs(value(pair.golden, kMax)), std::fabs(value(pair.golden, kMin)));
}

void measure_pair(const ItemPair& items, dump::DumpMode mode, double largest_norm, Pair& pair) {
  pair.error = error_of(items, mode, largest_norm);
  pair.is_discrete = !items.is_of_floats();
  pair.has_stray_nan = items.target->is_non_finite(dump::Statistic::kMax) &&
                       !items.golden->has_non_finite_extreme() &&
                       !((*items.target)[dump::Statistic::kMax] < 0);
  pair.has_other_size = items.shapes != mapping::ShapeRelation::kPadded &&
                        items.target->form->count != items.golden->form->count;
  const metrics::Closeness* const closeness =
      items.tensors && items.tensors->closeness ? &*items.tensors->closeness : nullptr;
  pair.is_estimate = closeness == nullptr;
  if (closeness != nullptr && closeness->error == pair.error) {
    pair.shape = diagnosis::shape_of(closeness->traits);
  } else {
    pair.shape = {.elements = static_cast<float>(items.target->form->count),
                  .norm_change = static_cast<float>(std::min(norm_error(items), *pair.error)),
                  .extremes_drift = static_cast<float>(extremes_drift(items))};
  }
}

/// Returns the root mean square of a golden tensor, or 0 if the dump does not tell it.
double usual_size(const ItemPair& pair) {
  return finite_statistic(*pair.golden, dump::Statistic::kNorm).value_or(0) /
         std::sqrt(std::max(pair.golden->form->count, 1.0));
}

/// A bias that starts at zero may be far off after one step of training, and still change nothing.
double bias_allowance(const ItemPair& weight, const std::vector<ItemPair>& pairs) {
  const auto output = std::ranges::find_if(pairs, &ItemPair::is_tensor_result);
  if (contains(weight.golden->form->shape, ",") || output == pairs.end() || usual_size(weight) == 0) return 1;
  const bool is_near_zero = weight.golden->operator[](dump::Statistic::kMin) < 0;
  return is_near_zero ? std::max(1.0, usual_size(*output) / usual_size(weight)) : 1;
}

void measure_weight(const ItemPair& items, const std::vector<ItemPair>& of_node, dump::DumpMode mode,
                    double trained_limit, Pair& pair) {
  if (items.tensors && items.tensors->dequantised) {
    pair.error = items.tensors->dequantised->error;
    pair.weight_limit =
        static_cast<float>(kQuantisedRoundings * items.tensors->dequantised->rounding + kLeastWeightLimit);
    pair.is_dequantised = true;
    return;
  }
  const bool is_comparable = items.target->form->is_float == items.golden->form->is_float &&
                             (items.target->form->element_type == items.golden->form->element_type ||
                              type_rounding(items) < rounding_of(ElementType::kFloat8E4M3));
  if (!is_comparable || !has_one_shape(items)) return;
  measure_pair(items, mode, 0, pair);
  // The dumper rounds statistics to the weight's type. That cancels only if both sides sum the same terms.
  const bool is_rearranged = items.shapes != mapping::ShapeRelation::kSame ||
                             items.target->form->derivation != items.golden->form->derivation;
  if (pair.is_estimate && is_rearranged && pair.error <= (kWeightRoundings + 1) * type_rounding(items))
    pair.error = 0;
  const double least =
      trained_limit > 0 ? trained_limit * std::max(1.0, kUsualWeight / usual_size(items)) : kLeastWeightLimit;
  const double limit = std::max(kWeightRoundings * type_rounding(items), least);
  pair.weight_limit =
      static_cast<float>(pair.is_discrete ? kIntegerWeightLimit : limit * bias_allowance(items, of_node));
}

/// Returns how far the optimiser may have moved the weights apart, or 0 if it has not run.
double trained_limit_of(const Result& result, const Comparison& comparison) {
  const std::optional<EarlierStep>& earlier = result.earlier_step;
  if (earlier && earlier->gradient_error.value_or(1) < kEqualGradients) return kLimitAfterEqualGradients;
  return result.summary.step > 0U && std::ranges::any_of(comparison.steps, &Step::is_gradient)
             ? kTrainedWeightLimit
             : 0;
}

/// Fills in the pairs of one step after another.
class PairReader {
 public:
  PairReader(const Result& result, Comparison& comparison)
      : result_(result), comparison_(comparison), trained_limit_(trained_limit_of(result, comparison)) {}

  void read(StepIndex index) {
    const Step& step = comparison_.steps[index];
    const NodeId id = node_id(step);
    const Node& node = result_.target[id];
    const std::vector<ItemPair>& items = result_[id].pairs;
    const double largest_norm = step.is_gradient ? largest_golden_norm(items) : 0;
    bool has_float_input = false;
    for (std::size_t i = 0; i < step.pair_count; ++i) {
      Pair& pair = comparison_.pairs[step.first_pair + i];
      if (!items.empty() && items[i].is_ignored && !items[i].has(Reason::kComparedTogether)) continue;
      if (node.items[i].form->is_result()) pair.counts_for = index;
      pair.replay = node.is_joined() && pair.role == Role::kOutput ? replay_of_members(node)
                                                                   : result_.replay_of(node.items[i]);
      // A result without values says nothing about the precision, until a later call takes it as its input.
      if (items.empty() || items[i].is_ignored || !items[i].is_of_tensors() ||
          lacks_values(items[i], result_.mode()))
        continue;
      note_types(items[i]);
      if (!is_whole(items[i]) || is_receiving_buffer(node, node.items[i])) continue;
      if (pair.counts_for != kNoStep) {
        measure_pair(items[i], result_.mode(), largest_norm, pair);
      } else if (has_values(items[i], result_.mode())) {
        read_given(id, items[i], std::exchange(has_float_input, has_float_input || items[i].is_of_floats()),
                   pair);
      }
    }
    is_first_call_ = is_first_call_ && !(node.parent == kNoNode && node.is_forward_module());
  }

 private:
  /// It is null unless each member was replayed.
  const replay::Judgement* replay_of_members(const Node& joined) const {
    const replay::Judgement* worst = nullptr;
    for (const NodeId member : joined.members) {
      const replay::Judgement* const judged = result_.replay_inside(member);
      if (judged == nullptr) return nullptr;
      if (worst == nullptr || judged->outcome > worst->outcome) worst = judged;
    }
    return worst;
  }

  void note_types(const ItemPair& pair) {
    const ItemForm& target = *pair.target->form;
    const ItemForm& golden = *pair.golden->form;
    comparison_.is_quantised =
        comparison_.is_quantised || is_eight_bit(target, golden) || is_eight_bit(golden, target);
    comparison_.rounding = std::max(comparison_.rounding, type_rounding(pair));
  }

  void read_given(NodeId id, const ItemPair& items, bool follows_float_input, Pair& pair) {
    const ModuleTree& tree = result_.target;
    const Node& node = tree[id];
    if (node.parts.is_api && !node.parts.is_gradient() && is_weight_argument(tree, id, *items.target))
      pair.role = Role::kParameter;
    if (pair.role == Role::kParameter)
      return measure_weight(items, result_[id].pairs, result_.mode(), trained_limit_, pair);
    if (!has_one_shape(items) || items.target->form->is_float != items.golden->form->is_float) return;
    pair.is_attended = result_.conventions.is_port && pair.replay == nullptr && node.is_forward_module() &&
                       node.parent != kNoNode && is_attention(tree[node.parent]);
    // What else a module with calls inside is given shows at the call that uses it, if it matters.
    const bool is_outermost = node.parent == kNoNode || !tree[node.parent].has_entry;
    const bool is_main =
        (is_outermost && !node.parts.is_gradient() && (!items.is_of_floats() || is_first_call_)) ||
        node.children.empty() || (items.is_of_floats() && !follows_float_input);
    const bool was_overwritten =
        !node.parts.is_api && computes(node) && node.children.empty() && returns_its_input(node);
    if (is_main && !was_overwritten) measure_pair(items, result_.mode(), 0, pair);
  }

  const Result& result_;
  Comparison& comparison_;
  double trained_limit_;
  bool is_first_call_ = true;  // until the first module of the top level has ended
};

}  // namespace

void add_pair_evidence(const Result& result, Comparison& comparison) {
  PairReader reader(result, comparison);
  for (StepIndex step = 0; step < comparison.steps.size(); ++step) reader.read(step);
  mark_model_inputs(result, comparison);
}

}  // namespace ascendtool::compare::modules
