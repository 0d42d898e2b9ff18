#include "accuracy/compare/modules/item_pairs.h"

#include <algorithm>
#include <map>

#include "accuracy/mapping/modules/item_finder.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;

/// Recomputation shifts the numbers of backward calls, but not their order.
template <class StemOf, class Visit>
void for_each_join_key(const ModuleTree& tree, const StemOf& stem_of, const Visit& visit) {
  std::unordered_map<std::string_view, std::size_t> backward_calls;
  for (const NodeId id : tree.dump_order) {
    const Node& node = tree[id];
    if (node.items.empty()) continue;
    const bool is_backward = node.parts.pass == dump::Pass::kBackward;
    const std::string call =
        is_backward ? std::to_string(backward_calls[node.parts.stem]++) : std::string(node.parts.call);
    visit(fmt::format("{} {} {}", stem_of(node), static_cast<int>(node.parts.pass), call), id);
  }
}

void pair_by_position(const Node& target, const Node& golden, NodeId golden_id,
                      std::vector<ItemPair>& pairs) {
  auto next = golden.items.begin();
  for (const Item& item : target.items) {
    while (next != golden.items.end() && next->form->group < item.form->group) ++next;
    const bool has_partner = next != golden.items.end() && next->form->group == item.form->group;
    pairs.push_back({&item, has_partner ? &*next++ : nullptr, has_partner ? golden_id : kNoNode});
  }
}

/// A finder for each golden node that the items of one target node are looked for in.
class GoldenItems {
 public:
  explicit GoldenItems(const ModuleTree& golden) : golden_(golden) {}

  ItemPair pair(const Item& item, NodeId id, std::string_view suffix, std::size_t hint = 0) {
    const Item* const found =
        id == kNoNode ? nullptr : finders_.try_emplace(id, golden_[id]).first->second.find(suffix, hint);
    return {&item, found, found == nullptr ? kNoNode : id};
  }

  ItemPair pair_with_named(const Item& item, std::string_view full_name) {
    for (std::string_view name = full_name; !name.empty(); name = dump::without_last_fields(name, 1)) {
      ItemPair found = pair(item, golden_.find(name), full_name.substr(name.size()));
      if (found.golden != nullptr) return found;
    }
    return {&item};
  }

 private:
  const ModuleTree& golden_;
  std::map<NodeId, mapping::ItemFinder> finders_;
};

ItemPair pair_by_suffix(const Node& node, std::size_t position, NodeId partner,
                        const mapping::NameMapping& names, GoldenItems& goldens) {
  const Item& item = node.items[position];
  if (const std::string* named = names.golden_item(node, item)) return goldens.pair_with_named(item, *named);
  const mapping::ApiRule* const rule = names.api_rule(node);
  if (rule == nullptr) return goldens.pair(item, partner, item.form->suffix, position);
  const std::optional<std::string> suffix = rule->golden_suffix(*item.form);
  return suffix ? goldens.pair(item, partner, *suffix, position) : ItemPair{&item};
}

void pair_rows(Result& result, NodeId id, const mapping::NameMapping& names) {
  std::vector<ItemPair>& pairs = result[id].pairs;
  GoldenItems goldens(result.golden);
  for (std::size_t i = 0; i < result.target[id].items.size(); ++i) {
    ItemPair& pair =
        pairs.emplace_back(pair_by_suffix(result.target[id], i, result.partners[id], names, goldens));
    if (pair.golden == nullptr) pair.status = Status::kUnmatched;
  }
  const auto matched =
      std::ranges::find_if(pairs, [](const ItemPair& pair) { return pair.golden != nullptr; });
  if (!pairs.empty()) result.partners[id] = matched == pairs.end() ? kNoNode : matched->golden_node;
}

}  // namespace

mapping::Partners join_by_name(const ModuleTree& target, const ModuleTree& golden,
                               const mapping::NameMapping& names) {
  std::unordered_map<std::string, NodeId> golden_by_key;
  std::unordered_set<std::string_view> golden_stems;
  for_each_join_key(
      golden, [](const Node& node) { return node.parts.stem; },
      [&](std::string key, NodeId id) {
        golden_by_key.emplace(std::move(key), id);
        golden_stems.insert(golden[id].parts.stem);
      });
  // Nodes without items have no rows; they are matched only for the page.
  mapping::Partners partners = mapping::match_by_name(target, golden);
  for_each_join_key(
      target, [&](const Node& node) { return names.golden_stem(node, golden_stems); },
      [&](const std::string& key, NodeId id) {
        const auto found = golden_by_key.find(key);
        partners[id] = found == golden_by_key.end() ? kNoNode : found->second;
      });
  return partners;
}

void pair_items(Result& result, const mapping::NameMapping& names) {
  result.nodes.resize(static_cast<std::size_t>(result.target.size()));
  for (const NodeId id : result.target.dump_order) {
    const NodeId partner = result.partners[id];
    result[id].pairs.reserve(result.target[id].items.size());
    if (result.view == View::kTable) {
      pair_rows(result, id, names);
    } else if (partner != kNoNode) {
      pair_by_position(result.target[id], result.golden[partner], partner, result[id].pairs);
    }
  }
}

}  // namespace ascendtool::compare::modules
