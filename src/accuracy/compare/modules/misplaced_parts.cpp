#include "accuracy/compare/modules/misplaced_parts.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "accuracy/compare/modules/part_layouts.h"
#include "accuracy/compare/modules/tensor_sources.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::ItemGroup;
using Items = std::vector<const Item*>;
/// It says whether the parts are misplaced, and is empty if the evidence is not in the dump.
using Clue = std::optional<bool>;

/// Returns the fused layer, and the calls that its module made between it and the node `id`.
std::vector<NodeId> calls_since_fused_layer(const Result& result, NodeId id, bool is_result) {
  const ModuleTree& tree = result.target;
  const bool ends_module = is_result && tree.has_modules_inside(tree[id]);
  while (!ends_module && tree[id].parts.is_api && tree[id].parent != kNoNode &&
         !tree.has_modules_inside(tree[tree[id].parent]))
    id = tree[id].parent;
  const std::vector<NodeId>& siblings = tree.children_of(ends_module ? id : tree[id].parent);
  const auto end = std::ranges::find(siblings, id);
  for (auto call = end; call != siblings.begin();) {
    const Node& node = tree[*--call];
    if (node.is_forward_module() && joined_side(result, *call) != nullptr) return {call, end};
    // The fused layer's result has passed through a layer that was compared, and was right there.
    const Item* const weight = node.first_tensor(ItemGroup::kParameter);
    if (result.partners[*call] != kNoNode && node.joined_into == kNoNode && weight != nullptr &&
        weight->form->extents.size() > 1)
      break;
  }
  return {};
}

bool have_near_norms(const Item& own, const Item& other) {
  constexpr double kNear = 0.02;
  const double norm = other[dump::Statistic::kNorm].value_or(NAN);
  return own.form->count == other.form->count &&
         std::fabs(own[dump::Statistic::kNorm].value_or(NAN) - norm) <= kNear * norm;
}

Items outputs_of_members(const ModuleTree& tree, const Node& joined) {
  Items outputs;
  for (const NodeId member : joined.members) {
    if (const Item* output = tree[member].first_tensor(ItemGroup::kOutput)) outputs.push_back(output);
  }
  return outputs;
}

/// The golden hands one of the parts on unchanged, as to the norm of the queries, and the target does not.
Clue is_other_part_handed_on(const ItemPair& shown, const Items& parts) {
  const auto is_part = [&](const Item* part) {
    return have_near_norms(*part, *shown.golden) &&
           (*part)[dump::Statistic::kMax] == (*shown.golden)[dump::Statistic::kMax] &&
           (*part)[dump::Statistic::kMin] == (*shown.golden)[dump::Statistic::kMin];
  };
  return shown.golden != nullptr && !shown.target->form->is_result() && std::ranges::any_of(parts, is_part)
             ? Clue(true)
             : std::nullopt;
}

/// The core of an attention takes the parts one by one. A rotary embedding keeps their norms, right or wrong.
Clue does_core_get_other_parts(const Node& call, const Items& parts) {
  Items inputs;
  for (const Item& item : call.items) {
    if (item.form->group == ItemGroup::kInput && item.form->is_float && inputs.size() < parts.size())
      inputs.push_back(&item);
  }
  const auto count_of_item = [](const Item* item) { return item->form->count; };
  if (parts.size() < 3 || !std::ranges::equal(inputs, parts, {}, count_of_item, count_of_item))
    return std::nullopt;
  // Queries and keys may have been normalised or scaled, but never the values.
  if (!have_near_norms(*inputs.back(), *parts.back())) return true;
  if (have_near_norms(*inputs[0], *parts[0]) && have_near_norms(*inputs[1], *parts[1])) return false;
  return have_near_norms(*inputs[0], *parts[1]) && have_near_norms(*inputs[1], *parts[0]) ? Clue(true)
                                                                                          : std::nullopt;
}

bool contains_run(const std::vector<double>& line, const std::vector<double>& start) {
  constexpr std::size_t kLength = 8;
  const auto is_near = [](double a, double b) {
    return std::fabs(a - b) <= 0.05 * (std::fabs(a) + std::fabs(b)) + 1e-3;
  };
  return start.size() >= kLength &&
         !std::ranges::search(line, start | std::views::take(kLength), is_near).empty();
}

/// The first token attends only to itself, so the attention returns whatever it took for that token's values.
Clue are_values_taken_elsewhere(const Result& result, NodeId id, const ItemPair& shown) {
  const bool is_target_fused = !result.target[id].is_joined();
  const ModuleTree& side = is_target_fused ? result.target : result.golden;
  const Item* const fused = side[is_target_fused ? id : result.partners[id]].first_tensor(ItemGroup::kOutput);
  if (!shown.tensors || fused == nullptr) return std::nullopt;
  const auto first_row = [](const ModuleTree& tree, const Item& item) {
    return read_line(tensor_path(tree, item), item.form->extents.size() - 1);
  };
  try {
    const std::vector<double> attended = first_row(result.target, *shown.target);
    if (!contains_run(first_row(side, *fused), attended)) return std::nullopt;
    return !contains_run(first_row(result.golden, *shown.golden), attended);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

/// Returns whether the same layer of an earlier block, which was right, has another layout.
Clue differs_from_earlier_blocks(const Result& result, NodeId fused, const PartLayout& layout) {
  const std::string_view field = dump::last_field(joined_side(result, fused)->parts.path);
  for (const NodeId id : result.target.completion_order) {
    if (id == fused) break;
    const PartLayout* const earlier = layout_of(result, id);
    if (earlier != nullptr && dump::last_field(joined_side(result, id)->parts.path) == field)
      return earlier->order != layout.order || earlier->groups != layout.groups;
  }
  return std::nullopt;
}

Clue find_clue(const Result& result, const std::vector<NodeId>& calls, const ItemPair& shown) {
  const NodeId fused = calls.front();
  const PartLayout* const layout = layout_of(result, fused);
  Clue clue = layout == nullptr ? std::nullopt : differs_from_earlier_blocks(result, fused, *layout);
  if (!clue && !result.target[fused].is_joined()) {
    const Items parts = outputs_of_members(result.golden, *joined_side(result, fused));
    clue = is_other_part_handed_on(shown, parts);
    for (const NodeId call : calls | std::views::drop(1)) {
      if (!clue) clue = does_core_get_other_parts(result.target[call], parts);
    }
  }
  if (clue || layout == nullptr) return clue;
  // Right values do not show that queries and keys have not changed places.
  if (!std::ranges::is_sorted(layout->order)) return true;
  return layout->order.size() < 3 ? false : are_values_taken_elsewhere(result, fused, shown);
}

std::string describe_layout(const Node& joined, const PartLayout* layout) {
  const std::vector<std::string_view> written =
      split(dump::last_field(joined.parts.path), mapping::kJoiningSign);
  std::vector<std::string> names;
  names.reserve(written.size());
  for (std::size_t i = 0; i < written.size(); ++i)
    names.emplace_back(written[layout == nullptr ? i : layout->order[i]]);
  if (layout == nullptr) return join(names, ", ");
  return layout->groups == 1 ? join(names, ", then ")
                             : fmt::format("{}, interleaved in {} groups", join(names, ", "), layout->groups);
}

}  // namespace

std::optional<FusedSuspect> find_fused_suspect(const Result& result, NodeId id, const ItemPair& shown) {
  const std::vector<NodeId> calls = calls_since_fused_layer(result, id, shown.target->form->is_result());
  if (calls.empty()) return std::nullopt;
  const NodeId fused = calls.front();
  const std::string parts = describe_layout(*joined_side(result, fused), layout_of(result, fused));
  const Clue is_misplaced = find_clue(result, calls, shown);
  if (!is_misplaced) {
    const char* const remedy = result.mode() == dump::DumpMode::kTensor
                                   ? "Check that the code after it expects that order."
                                   : "A dump with the task `tensor` shows that order.";
    return FusedSuspect{
        fused, false,
        fmt::format("The cause may also be the order in which the weights are fused: {}. {}", parts, remedy)};
  }
  if (!*is_misplaced) return std::nullopt;
  if (result.target[fused].is_joined())
    return FusedSuspect{fused, true,
                        fmt::format("the golden's fused weight was split wrongly, as it matches {}", parts)};
  const char* const expectation = layout_of(result, fused) == nullptr
                                      ? "not in the order that the code after it expects"
                                      : "the code after it expects another order";
  return FusedSuspect{fused, true, fmt::format("it holds the golden's {}, but {}", parts, expectation)};
}

std::optional<NodeId> find_guilty_member(const Result& result, NodeId joined) {
  const std::vector<NodeId>& members = result.target[joined].members;
  for (const NodeId member : members) {
    const replay::Judgement* const judged = result.replay_inside(member);
    if (judged != nullptr && judged->outcome == replay::Outcome::kFails) return member;
  }
  const PartLayout* const layout = layout_of(result, joined);
  if (layout == nullptr) return std::nullopt;
  const auto moved = std::ranges::mismatch(layout->order, std::views::iota(std::size_t{0})).in1;
  const std::optional<std::size_t> part = moved != layout->order.end() ? *moved : layout->worst_part;
  return part ? std::optional(members[*part]) : std::nullopt;
}

}  // namespace ascendtool::compare::modules
