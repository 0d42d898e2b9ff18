#include "accuracy/compare/modules/ignored_items.h"

#include <algorithm>

#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

/// The first argument of such an API is about to be overwritten, so it may hold anything.
struct BufferArgument {
  std::string_view api;
  std::string_view keyword;  ///< its suffix when it is passed by name
};

constexpr auto kBufferArguments = std::to_array<BufferArgument>({
    {"Tensor.masked_fill_", ""},
    {"Distributed.recv", ".input.tensor"},
    {"Distributed.irecv", ".input.tensor"},
    {"Distributed.scatter", ".input.tensor"},
    {"Distributed.all_to_all", ".input.output_tensor_list"},
    {"Distributed.all_to_all_single", ".input.output"},
    {"Distributed._all_gather_base", ".input.output_tensor"},
    {"Distributed.all_gather", ".input.tensor_list"},
    {"Distributed.all_gather_into_tensor", ".input.output_tensor"},
    {"Distributed.reduce_scatter", ".input.output"},
    {"Distributed.reduce_scatter_tensor", ".input.output"},
    {"Distributed._reduce_scatter_base", ""},
});

/// A norm that adds the residual also returns the residual's gradient, which the other side adds after its
/// norm.
bool includes_residual_gradient(const Result& result, NodeId id) {
  const auto adds_terms = [](const ModuleTree& tree, NodeId backward) {
    const NodeId forward = tree.twin_of(backward);
    return forward != kNoNode && !tree.has_modules_inside(tree[forward]) &&
           std::ranges::any_of(tree[forward].items, &dump::Item::is_term);
  };
  return result.conventions.is_port && result.target[id].parts.pass == dump::Pass::kBackward &&
         (adds_terms(result.target, id) || adds_terms(result.golden, result.partners[id]));
}

void mark_in_copy(std::vector<ItemPair>& pairs, dump::DumpMode mode) {
  const ItemPair& first = pairs.front();
  const bool has_source = first.target->form->group == dump::ItemGroup::kInput;
  const bool copies_anything =
      has_source && first.is_of_tensors() && error_of(first, mode, 0) > kMaxCopiedError;
  for (ItemPair& pair : pairs) {
    const dump::ItemForm& form = *pair.target->form;
    pair.is_ignored = form.is_result() ? copies_anything : &pair == &first || !form.is_tensor();
  }
}

}  // namespace

bool is_api_among(const Node& node, std::span<const std::string_view> names) {
  return node.parts.is_api &&
         std::ranges::count(names, mapping::without_rank_mark(node.parts.class_name)) > 0;
}

bool is_receiving_buffer(const Node& node, const dump::Item& item) {
  if (!node.name.starts_with("Distributed") && !node.name.starts_with("Tensor.masked_fill_")) return false;
  const auto* const buffer =
      std::ranges::find(kBufferArguments, mapping::without_rank_mark(node.parts.stem), &BufferArgument::api);
  const std::string& suffix = item.form->suffix;
  return buffer != kBufferArguments.end() &&
         (dump::starts_with_fields(suffix, ".input.0") ||
          (!buffer->keyword.empty() && dump::starts_with_fields(suffix, buffer->keyword)));
}

void mark_ignored_items(Result& result) {
  for (const NodeId id : result.target.dump_order) {
    const Node& node = result.target[id];
    std::vector<ItemPair>& pairs = result[id].pairs;
    for (ItemPair& pair : pairs) {
      if (!pair.target->is_term && node.joined_into == kNoNode &&
          !(pair.target->form->is_result() && includes_residual_gradient(result, id)))
        continue;
      pair.is_ignored = true;
      pair.status = Status::kPass;
      pair.note(Reason::kComparedTogether);
    }
    if (!node.parts.is_api || pairs.empty()) continue;
    if (is_api_among(node, kCopyingApis)) {
      mark_in_copy(pairs, result.mode());
    } else if (always_passes(node)) {
      for (ItemPair& pair : pairs) pair.is_ignored = true;
    } else if (is_api_among(node, kBufferApis)) {
      for (ItemPair& pair : pairs) pair.is_ignored = pair.target->form->group != dump::ItemGroup::kOutput;
    }
  }
}

}  // namespace ascendtool::compare::modules
