#include "accuracy/compare/modules/replay_plan.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "accuracy/compare/modules/missing_calls.h"
#include "accuracy/compare/modules/tensor_sources.h"
#include "accuracy/mapping/modules/port/residuals.h"
#include "accuracy/replay/replay.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::ItemGroup;

using replay::Call;

const Item* item_named(const Node& node, std::string_view suffix) {
  const Item* const found = mapping::ItemFinder(node).find(suffix);
  return found != nullptr && found->form->is_tensor() ? found : nullptr;
}

/// Turns ".input.3.0" into "3.0".
std::string_view key_of(const Item& item) {
  const std::string_view suffix = item.form->suffix;
  return suffix.substr(std::min(suffix.find('.', 1), suffix.size() - 1) + 1);
}

Call bare_call(const Node& node) {
  return {node.name.substr(0, node.name.find('.')), std::string(node.parts.class_name)};
}

/// The formulas compute in float32, so they cannot judge wider floats or large integers.
bool is_judged_result(const Item& item) {
  return is_result_tensor(item) && item.form->is_float && item.form->count > 0 &&
         item.form->element_type != ElementType::kFloat64;
}

/// A norm depends a little on the order of its terms, which a transposed view changes.
bool look_equal(const Item* first, const Item* second) {
  using enum dump::Statistic;
  constexpr double kNormRounding = 0x1p-7;
  if (first == nullptr || second == nullptr || !(*first)[kMax]) return false;
  const double norm = (*first)[kNorm].value_or(0);
  return (*first)[kMax] == (*second)[kMax] && (*first)[kMin] == (*second)[kMin] &&
         std::fabs((*second)[kNorm].value_or(0) - norm) <= kNormRounding * norm;
}

bool is_in_place_api(const Node& node) {
  const std::string_view name = node.parts.class_name;
  return node.parts.is_api && ((name.ends_with('_') && !name.ends_with("__")) || name.starts_with("__i") ||
                               std::ranges::any_of(node.items, [](const Item& item) {
                                 return item.form->suffix == ".input.inplace" && item.text == "true";
                               }));
}

bool may_have_lost_input(const Node& node) {
  return (!node.parts.is_api || is_in_place_api(node)) && returns_its_input(node);
}

Call call_of(const ModuleTree& tree, const Node& forward, const Item& output) {
  Call call = bare_call(forward);
  call.output_path = tensor_path(tree, output);
  const Item* const residual = forward.parts.is_api ? nullptr : mapping::added_residual(forward);
  for (const Item& item : forward.items) {
    if (item.form->is_result() || item.form->kind == dump::ItemKind::kNull ||
        item.form->derivation != dump::Derivation::kNone)
      continue;
    // A module's one input has whatever name its author gave it.
    const bool is_module_input = !forward.parts.is_api && &item == forward.first_tensor(ItemGroup::kInput);
    const std::string_view key = is_module_input ? "input" : &item == residual ? "residual" : key_of(item);
    call.arguments.push_back({std::string(key), item.form->is_tensor(),
                              item.form->is_tensor() ? tensor_path(tree, item) : item.text});
  }
  return call;
}

/// Returns the call that made `output`, a result of the node. For a backward node, it has the arguments of
/// the forward one.
Call call_for(const ModuleTree& tree, const Node& node, const Item& output) {
  if (node.parts.pass != dump::Pass::kBackward) return call_of(tree, node, output);
  const Item* const gradient = node.first_tensor(ItemGroup::kInput);
  const bool has_inputs = node.twin != kNoNode && gradient != nullptr && gradient->has_file() &&
                          !is_in_place_api(tree[node.twin]) && !may_have_lost_input(tree[node.twin]);
  if (!has_inputs) return {};
  Call call = call_of(tree, tree[node.twin], output);
  call.gradient_path = tensor_path(tree, *gradient);
  return call;
}

const Node* child_named(const ModuleTree& tree, const Node& module,
                        std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const NodeId child : module.children) {
      if (dump::last_field(tree[child].parts.path) == name) return &tree[child];
    }
  }
  return nullptr;
}

/// Returns the tensor that an attention module gives to its output projection, or returns if it has none.
const Item* attended_tensor(const ModuleTree& tree, const Node& module) {
  const Node* const projection =
      child_named(tree, module, {"o_proj", "out_proj", "c_proj", "dense", "proj", "wo", "linear_proj"});
  return projection == nullptr ? module.first_tensor(ItemGroup::kOutput)
                               : projection->first_tensor(ItemGroup::kInput);
}

/// A dump of modules has no call for the attention itself, but has what goes in and what comes out.
std::optional<Call> attention_core_of(const ModuleTree& tree, const Node& module) {
  const Item* const attended = attended_tensor(tree, module);
  if (attended == nullptr || !attended->form->is_float) return std::nullopt;
  Call call{"", std::string(replay::kAttentionCore), {}, tensor_path(tree, *attended)};
  const auto add = [&](const char* key, const Item* item) {
    if (item != nullptr) call.arguments.push_back({key, true, tensor_path(tree, *item)});
    return item != nullptr;
  };
  const auto add_output = [&](const char* key, std::initializer_list<std::string_view> names) {
    const Node* const child = child_named(tree, module, names);
    return child != nullptr && add(key, child->first_tensor(ItemGroup::kOutput));
  };
  const bool has_projections =
      add_output("qkv", {"qkv", "qkv_proj", "c_attn", "query_key_value", "linear_qkv", "W_pack"}) ||
      (add_output("query", {"q_norm", "q_proj", "query", "wq"}) &&
       add_output("key", {"k_norm", "k_proj", "key", "wk"}) &&
       add_output("value", {"v_proj", "value", "wv"}));
  if (!has_projections) return std::nullopt;
  add("cos", item_named(module, ".input.position_embeddings.0"));
  add("sin", item_named(module, ".input.position_embeddings.1"));
  add("mask", item_named(module, ".input.attention_mask"));
  return call;
}

std::vector<PlannedReplay> plan_attention_core(const Result& result, NodeId id) {
  const Node& module = result.target[id];
  if (module.parts.pass != dump::Pass::kForward || !is_attention(module)) return {};
  std::optional<Call> call = attention_core_of(result.target, module);
  if (!call) return {};
  PlannedReplay planned{attended_tensor(result.target, module), std::string(module.parts.class_name),
                        std::move(*call)};
  if (const NodeId partner = result.partners[id]; partner != kNoNode) {
    const std::optional<Call> golden = attention_core_of(result.golden, result.golden[partner]);
    // If a port has another layout or keeps its rotary tables to itself, the golden cannot vouch for the
    // formula.
    const auto is_alike = [&] {
      return golden &&
             std::ranges::equal(golden->arguments, planned.call.arguments, {}, &replay::Argument::key,
                                &replay::Argument::key) &&
             attended_tensor(result.golden, result.golden[partner])->form->shape ==
                 planned.checked->form->shape;
    };
    if (result.conventions.is_port && !is_alike()) return {{planned.checked, planned.kind}};
    planned.golden = golden.value_or(Call{});
  }
  return {std::move(planned)};
}

/// Returns whether the replay of an API makes that of the module around it needless. A small module may
/// compute in a kernel that the dumper does not see, so its other APIs say nothing about it.
bool replays_for(const Node& api, const Node& module, bool is_leaf) {
  if (!api.parts.is_api || !replay::has_formula(bare_call(api))) return false;
  const Item* const weight = item_named(module, ".parameters.weight");
  const bool has_matrix = weight != nullptr && contains(weight->form->shape, ",");
  return !is_leaf || has_matrix || replay::are_one_operator(bare_call(api), bare_call(module));
}

PlannedReplay plan_result(const Result& result, NodeId id, std::size_t position) {
  const Node& node = result.target[id];
  const Item& output = node.items[position];
  PlannedReplay planned{&output, std::string(node.parts.class_name), call_for(result.target, node, output)};
  if (node.parts.pass == dump::Pass::kBackward) planned.kind += " backward";
  if (!replay::has_formula(planned.call)) planned.call = {};
  const std::vector<ItemPair>& pairs = result[id].pairs;
  if (!planned.call.name.empty() && !pairs.empty() && pairs[position].is_of_tensors() &&
      !result.golden[pairs[position].golden_node].is_joined())
    planned.golden =
        call_for(result.golden, result.golden[pairs[position].golden_node], *pairs[position].golden);
  return planned;
}

}  // namespace

bool is_attention(const Node& module) {
  const std::string name = lower_case(module.parts.class_name);
  return contains(name, "attention") || contains(name, "attn");
}

bool returns_its_input(const Node& node) {
  return look_equal(node.first_tensor(ItemGroup::kInput), node.first_tensor(ItemGroup::kOutput));
}

std::vector<PlannedReplay> plan_replays(const Result& result, NodeId id) {
  const ModuleTree& tree = result.target;
  const Node& node = tree[id];
  if (node.is_joined()) return {};
  const auto has_child = [&](auto is_wanted) {
    return std::ranges::any_of(node.children, [&](NodeId child) { return is_wanted(tree[child]); });
  };
  const bool is_leaf = !tree.has_modules_inside(node);
  if (has_child([&](const Node& child) { return replays_for(child, node, is_leaf); })) return {};
  if (!is_leaf) return plan_attention_core(result, id);
  const bool is_backward = node.parts.pass == dump::Pass::kBackward;
  if (!is_backward && (node.parts.pass != dump::Pass::kForward || may_have_lost_input(node))) return {};
  if (!replay::has_formula(bare_call(node)) &&
      (!computes(node) || has_child([](const Node& child) { return child.parts.is_api; })))
    return {};

  // Only a forward call's first result is checked. The dumper often hooks a view's backward and not the
  // call's.
  std::vector<PlannedReplay> planned;
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    const Item& item = node.items[i];
    const bool is_wanted = is_backward ? !look_equal(node.first_tensor(ItemGroup::kInput), &item)
                                       : &item == node.first_tensor(ItemGroup::kOutput);
    if (is_judged_result(item) && is_wanted) planned.push_back(plan_result(result, id, i));
  }
  return planned;
}

std::optional<Call> plan_dequantising(const Result& result, NodeId id, const ItemPair& pair) {
  if (pair.target->form->suffix != ".parameters.weight" || pair.target->form->is_float ||
      !pair.golden->form->is_float || pair.golden->form->derivation != dump::Derivation::kNone ||
      result.target[id].is_joined())
    return std::nullopt;
  Call call{.output_path = tensor_path(result.golden, *pair.golden)};
  for (const std::string key : {"weight", "weight_scale", "weight_offset"}) {
    if (const Item* item = item_named(result.target[id], ".parameters." + key))
      call.arguments.push_back({key, true, tensor_path(result.target, *item)});
  }
  return call.arguments.size() > 1 ? std::optional(call) : std::nullopt;
}

bool is_weight_argument(const ModuleTree& tree, NodeId id, const Item& item) {
  const Node* const module = module_around(tree, id);
  if (module == nullptr || !module->has_entry) return replay::is_weight(bare_call(tree[id]), key_of(item));
  return std::ranges::any_of(module->items, [&](const Item& parameter) {
    return parameter.form->group == ItemGroup::kParameter && parameter.form->count == item.form->count &&
           parameter.has_same_statistics(item);
  });
}

}  // namespace ascendtool::compare::modules
