#include "accuracy/compare/modules/evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/missing_calls.h"
#include "accuracy/compare/modules/replay_plan.h"
#include "accuracy/diagnosis/ties.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Choice;
using diagnosis::Comparison;
using diagnosis::kNoStep;
using diagnosis::Pair;
using diagnosis::Role;
using diagnosis::Step;
using diagnosis::StepIndex;
using dump::Item;
using dump::ItemForm;
using mapping::NodeKind;

/// Weights may differ by this many roundings of the coarser type, and by as much as one of bfloat16 may give.
constexpr double kWeightRoundings = 4;
constexpr double kLeastWeightLimit = 0.004;
/// Methods such as GPTQ round further than to the nearest step, on purpose.
constexpr double kQuantisedRoundings = 2;
/// Two quantisations of one weight differ by a step here and there.
constexpr double kIntegerWeightLimit = 0.02;

NodeId node_at(const Step& step) { return static_cast<NodeId>(step.id); }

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
  return pair.tensors ? !pair.tensors->shapes_differ : pair.target->form->shape == pair.golden->form->shape;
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
  pair.has_other_size = items.target->form->count != items.golden->form->count;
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
                    Pair& pair) {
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
  const double limit = std::max(kWeightRoundings * type_rounding(items), kLeastWeightLimit);
  pair.weight_limit =
      static_cast<float>(pair.is_discrete ? kIntegerWeightLimit : limit * bias_allowance(items, of_node));
}

/// Fills in the pairs of one step after another.
class PairReader {
 public:
  PairReader(const Result& result, Comparison& comparison) : result_(result), comparison_(comparison) {}

  void read(StepIndex index) {
    const Step& step = comparison_.steps[index];
    const NodeId id = node_at(step);
    const Node& node = result_.target[id];
    const std::vector<ItemPair>& items = result_[id].pairs;
    const double largest_norm = step.is_gradient ? largest_golden_norm(items) : 0;
    has_sampled_ =
        has_sampled_ || node.parts.class_name == "argmax" || node.parts.class_name == "multinomial";
    bool has_float_input = false;
    for (std::size_t i = 0; i < step.pair_count; ++i) {
      Pair& pair = comparison_.pairs[step.first_pair + i];
      if (!items.empty() && items[i].is_ignored) continue;
      if (node.items[i].form->is_result()) pair.counts_for = index;
      pair.replay = result_.replay_of(node.items[i]);
      // A result without values says nothing about the precision, until a later call takes it as its input.
      if (items.empty() || !items[i].is_of_tensors() || lacks_values(items[i], result_.mode())) continue;
      note_types(items[i]);
      if (!is_whole(items[i])) continue;
      if (pair.counts_for != kNoStep) {
        measure_pair(items[i], result_.mode(), largest_norm, pair);
      } else if (has_values(items[i], result_.mode())) {
        read_given(id, items[i], std::exchange(has_float_input, has_float_input || items[i].is_of_floats()),
                   pair);
      }
    }
  }

 private:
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
    if (pair.role == Role::kParameter) return measure_weight(items, result_[id].pairs, result_.mode(), pair);
    if (!has_one_shape(items) || items.target->form->is_float != items.golden->form->is_float) return;
    mark_model_input(node, items, pair);
    // What else a module with calls inside is given shows at the call that uses it, if it matters.
    const bool is_main = pair.is_model_input || pair.is_sampled_token || node.children.empty() ||
                         (items.is_of_floats() && !follows_float_input);
    const bool was_overwritten =
        !node.parts.is_api && computes(node) && node.children.empty() && returns_its_input(node);
    if (is_main && !was_overwritten) measure_pair(items, result_.mode(), 0, pair);
  }

  /// The model is the first call with inputs that no module encloses. Its later calls get other micro
  /// batches, or in generation the tokens that were sampled since.
  void mark_model_input(const Node& node, const ItemPair& items, Pair& pair) {
    const bool is_outermost = node.parent == kNoNode || !result_.target[node.parent].has_entry;
    if (is_outermost && has_sampled_ && node.parts.class_name == "embedding")
      pair.is_sampled_token = !items.is_of_floats();
    if (!is_outermost || node.parts.is_gradient() ||
        (node.parts.is_api && model_ != nullptr && model_ != &node))
      return;
    if (model_ == nullptr || (model_->parts.is_api && !node.parts.is_api && !node.children.empty()))
      model_ = &node;
    if (node.parts.stem != model_->parts.stem) return;
    const Item* const first = mapping::ItemFinder(*model_).find(items.target->form->suffix);
    const std::string& shape = items.target->form->shape;
    pair.is_sampled_token = &node != model_ && !items.is_of_floats() &&
                            (first == nullptr || first->form->shape != shape || shape.ends_with(" 1]"));
    pair.is_model_input = !pair.is_sampled_token && (&node == model_ || !items.is_of_floats());
  }

  const Result& result_;
  Comparison& comparison_;
  const Node* model_ = nullptr;
  bool has_sampled_ = false;  // whether a call so far could have chosen a token
};

Choice choice_of(const ModuleTree& tree, const Node& node, bool has_modules) {
  if (node.parts.pass != dump::Pass::kForward) return Choice::kNone;
  const std::string_view name = node.parts.class_name;
  if (!node.parts.is_api)
    return diagnosis::is_router_name(node.parts.path) ? Choice::kRouting : Choice::kNone;
  const bool picks_best = name == "topk" || contains(name, "moe_gating_top_k");
  const bool ranks = picks_best || name == "sort" || name == "argsort" || name == "argmax";
  if (node.parent != kNoNode && tree[node.parent].kind == NodeKind::kModule)
    return ranks ? Choice::kRouting : Choice::kNone;
  // Outside the model's modules, the code that samples a token ranks the scores.
  if (has_modules) return ranks ? Choice::kSampling : Choice::kNone;
  return picks_best ? Choice::kRouting : Choice::kNone;
}

/// What a choice decides lies in the rest of the module around it, or around its router.
void mark_choices(const Result& result, Comparison& comparison) {
  std::vector<Step>& steps = comparison.steps;
  std::vector<StepIndex> last_call(steps.size());
  const bool has_modules = std::ranges::any_of(
      result.target.roots, [&](NodeId id) { return result.target[id].kind == NodeKind::kModule; });
  for (StepIndex index = 0; index < steps.size(); ++index) {
    steps[index].choice = choice_of(result.target, result.target[node_at(steps[index])], has_modules);
    if (steps[index].parent != kNoStep) last_call[steps[index].parent] = index;
  }
  for (Step& step : steps) {
    if (step.choice == Choice::kNone) continue;
    StepIndex scope = step.parent;
    while (scope != kNoStep && steps[scope].choice != Choice::kNone) scope = steps[scope].parent;
    step.choice_end = scope == kNoStep ? static_cast<StepIndex>(steps.size()) : last_call[scope] + 1;
  }
}

/// Returns for each API how many calls of the same function its parent made before it.
NodeValues<int> ordinals_of(const ModuleTree& tree) {
  NodeValues<int> ordinals(tree);
  std::map<std::string_view, int> counts;
  for (NodeId id = 0; id < tree.size(); ++id) {
    counts.clear();
    for (const NodeId child : tree[id].children) {
      if (tree[child].parts.is_api) ordinals[child] = counts[tree[child].parts.class_name]++;
    }
  }
  return ordinals;
}

/// APIs are numbered through the whole run. One more call on one side gives each later name to another call.
void mark_shifted_calls(const Result& result, Comparison& comparison) {
  const ModuleTree& target = result.target;
  const ModuleTree& golden = result.golden;
  const auto is_in_step = [&](const Step& step) { return result.partners[node_at(step)] == node_at(step); };
  if (!result.are_alike || std::ranges::all_of(comparison.steps, is_in_step)) return;
  const NodeValues<int> own = ordinals_of(target);
  const NodeValues<int> other = ordinals_of(golden);
  for (Step& step : comparison.steps) {
    const NodeId id = node_at(step);
    const NodeId partner = result.partners[id];
    const Node* const module = partner == kNoNode ? nullptr : module_around(target, id);
    const Node* const golden_module = module == nullptr ? nullptr : module_around(golden, partner);
    if (golden_module == nullptr || result.partners[target[id].parent] == kNoNode) continue;
    step.is_shifted =
        result.partners[target[id].parent] != golden[partner].parent || own[id] != other[partner];
  }
}

void mark_checked_calls(const Result& result, Comparison& comparison) {
  std::vector<Step>& steps = comparison.steps;
  for (Step& step : steps) {
    step.is_call = result.target[node_at(step)].kind != NodeKind::kCollection;
    step.has_checked_calls = !result.target[node_at(step)].children.empty();
  }
  for (const Step& step : steps) {
    const bool is_checked =
        !step.is_shifted && std::ranges::any_of(comparison.pairs_of(step), &Pair::is_evidence);
    if (step.parent != kNoStep && !is_checked && computes(result.target[node_at(step)]))
      steps[step.parent].has_checked_calls = false;
  }
}

std::string describe_item(const Item* item) {
  if (item == nullptr || item->form->kind == dump::ItemKind::kNull) return "None";
  return item->form->is_tensor() ? "a tensor of shape " + item->form->shape : item->text;
}

bool is_given(const Item* item) {
  return item != nullptr && !item->form->is_result() &&
         (item->form->is_tensor() || item->form->kind == dump::ItemKind::kScalar);
}

/// Types and devices differ on purpose, and so do the scales that only a quantised layer has.
bool differs_as_argument(const Item* target, const Item* golden) {
  if (!is_given(target) || !is_given(golden)) {
    const Item* const given = is_given(target) ? target : golden;
    return is_given(given) && given->form->is_tensor() &&
           (given->form->group == dump::ItemGroup::kInput || given->form->suffix.ends_with(".bias"));
  }
  if (target->form->is_tensor() || golden->form->is_tensor())
    return target->form->kind != golden->form->kind || target->form->count != golden->form->count;
  if (target->form->type.ends_with(".dtype") || target->form->type.ends_with(".device")) return false;
  return (*target)[dump::Statistic::kMax] ? !target->has_same_statistics(*golden)
                                          : target->text != golden->text;
}

}  // namespace

void add_pair_evidence(const Result& result, Comparison& comparison) {
  PairReader reader(result, comparison);
  for (StepIndex step = 0; step < comparison.steps.size(); ++step) reader.read(step);
}

void add_step_evidence(const Result& result, Comparison& comparison) {
  mark_choices(result, comparison);
  if (result.summary.has_golden) mark_shifted_calls(result, comparison);
  mark_checked_calls(result, comparison);
}

std::string describe_differing_argument(const Result& result, NodeId id) {
  const auto described = [](const Item* target, const Item* golden) {
    return fmt::format("{} is {} in the target and {} in the golden",
                       (target != nullptr ? target : golden)->form->suffix.substr(1), describe_item(target),
                       describe_item(golden));
  };
  const std::vector<ItemPair>& pairs = result[id].pairs;
  for (const ItemPair& pair : pairs) {
    if (pair.is_ignored || pair.target->form->is_result()) continue;
    if (differs_as_argument(pair.target, pair.golden)) return described(pair.target, pair.golden);
    const bool is_discrete =
        pair.is_of_tensors() && !pair.target->form->is_float && !pair.golden->form->is_float;
    if (is_discrete && has_values(pair, result.mode()) && error_of(pair, result.mode(), 0) > 0)
      return fmt::format("{} holds other values than the golden's", pair.target->form->suffix.substr(1));
  }
  if (result.partners[id] == kNoNode) return "";
  for (const Item& item : result.golden[result.partners[id]].items) {
    if (differs_as_argument(nullptr, &item) && std::ranges::count(pairs, &item, &ItemPair::golden) == 0)
      return described(nullptr, &item);
  }
  return "";
}

}  // namespace ascendtool::compare::modules
