#include "accuracy/compare/modules/ignored_items.h"

#include <algorithm>

#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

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

void mark_ignored_items(Result& result) {
  for (const NodeId id : result.target.dump_order) {
    const Node& node = result.target[id];
    std::vector<ItemPair>& pairs = result[id].pairs;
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
