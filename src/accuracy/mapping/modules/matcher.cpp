#include "accuracy/mapping/modules/matcher.h"

#include <algorithm>
#include <map>

#include "accuracy/mapping/modules/api_alignment.h"
#include "accuracy/mapping/modules/port/joined_layers.h"
#include "accuracy/mapping/modules/port/residuals.h"
#include "accuracy/mapping/modules/suggest/suggest.h"
#include "accuracy/mapping/modules/tree/tree.h"
#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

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
                      std::vector<ItemMatch>& pairs) {
  auto next = golden.items.begin();
  for (const dump::Item& item : target.items) {
    while (next != golden.items.end() && next->form->group < item.form->group) ++next;
    const bool has_partner = next != golden.items.end() && next->form->group == item.form->group;
    pairs.push_back({&item, has_partner ? &*next++ : nullptr, has_partner ? golden_id : kNoNode});
  }
}

/// Finds golden items for one target node. It keeps an ItemFinder for each golden node that it has searched.
class GoldenItems {
 public:
  explicit GoldenItems(const ModuleTree& golden) : golden_(golden) {}

  ItemMatch pair(const dump::Item& item, NodeId id, std::string_view suffix, std::size_t hint = 0) {
    const dump::Item* const found =
        id == kNoNode ? nullptr : finders_.try_emplace(id, golden_[id]).first->second.find(suffix, hint);
    return {&item, found, found == nullptr ? kNoNode : id};
  }

  ItemMatch pair_with_named(const dump::Item& item, std::string_view full_name) {
    for (std::string_view name = full_name; !name.empty(); name = dump::without_last_fields(name, 1)) {
      ItemMatch found = pair(item, golden_.find(name), full_name.substr(name.size()));
      if (found.golden != nullptr) return found;
    }
    return {&item};
  }

 private:
  const ModuleTree& golden_;
  std::map<NodeId, ItemFinder> finders_;
};

ItemMatch pair_item(const Node& node, std::size_t position, NodeId partner, const NameMapping& names,
                    GoldenItems& goldens) {
  const dump::Item& item = node.items[position];
  if (const std::string* named = names.golden_item(node, item)) return goldens.pair_with_named(item, *named);
  const ApiRule* const rule = names.api_rule(node);
  if (rule == nullptr) return goldens.pair(item, partner, item.form->suffix, position);
  const std::optional<std::string> suffix = rule->golden_suffix(*item.form);
  return suffix ? goldens.pair(item, partner, *suffix, position) : ItemMatch{&item};
}

void pair_by_suffix(const TreePair& trees, NodeId id, const NameMapping& names,
                    std::vector<ItemMatch>& pairs) {
  GoldenItems goldens(trees.golden);
  for (std::size_t i = 0; i < trees.target[id].items.size(); ++i)
    pairs.push_back(pair_item(trees.target[id], i, trees.partners[id], names, goldens));
}

/// In the table, this is a node's partner, since a mapping may have put its items elsewhere.
NodeId node_of_first_match(const std::vector<ItemMatch>& pairs) {
  const auto matched =
      std::ranges::find_if(pairs, [](const ItemMatch& pair) { return pair.golden != nullptr; });
  return matched == pairs.end() ? kNoNode : matched->golden_node;
}

/// Matches nodes as the table does: by name, as `names` rewrites it, with backward calls counted as they
/// appear.
Partners join_by_name(const ModuleTree& target, const ModuleTree& golden, const NameMapping& names) {
  std::unordered_map<std::string, NodeId> golden_by_key;
  std::unordered_set<std::string_view> golden_stems;
  for_each_join_key(
      golden, [](const Node& node) { return node.parts.stem; },
      [&](std::string key, NodeId id) {
        golden_by_key.emplace(std::move(key), id);
        golden_stems.insert(golden[id].parts.stem);
      });
  // Nodes without items have no rows, so they are matched only for the page.
  Partners partners = match_by_name(target, golden);
  for_each_join_key(
      target, [&](const Node& node) { return names.golden_stem(node, golden_stems); },
      [&](const std::string& key, NodeId id) {
        const auto found = golden_by_key.find(key);
        partners[id] = found == golden_by_key.end() ? kNoNode : found->second;
      });
  return partners;
}

void warn_of_blank_file(const std::string& path, Job& job) { job.warn(path + ": holds no rules"); }

/// This is for the table's own mappings: -dm, -cm and -am.
void warn_of_unused_keys(const std::optional<std::string>& path, const std::set<std::string>& all,
                         const std::set<std::string>& unseen, std::string_view noun, Job& job) {
  constexpr std::size_t kKeysShown = 3;
  if (!path || path->empty()) return;
  if (all.empty()) warn_of_blank_file(*path, job);
  if (unseen.empty()) return;
  job.warn(fmt::format("{}: the target has no {} {}", *path, noun,
                       list_first(std::vector(unseen.begin(), unseen.end()), kKeysShown)));
}

}  // namespace

Matcher::Matcher(const MatchRequest& request)
    : request_(request),
      names_(request.data_mapping, request.cell_mapping, request.api_mapping),
      unseen_keys_(names_.keys()) {
  if (!request.layer_mapping) return;
  if (!request.layer_mapping->empty()) layer_file_ = read_layer_mapping(*request.layer_mapping);
  layers_ = layer_file_ ? layer_file_->mapping : LayerMapping();
}

void Matcher::suggest(const TreePair& first, Job& job) {
  for (const ModuleTree* side : {&first.target, &first.golden}) {
    if (!side->has_modules())
      job.warn(side->source.path + ": has no modules to infer a mapping from; dump with the level L0 or mix");
  }
  Suggestion suggestion = suggest_mapping(first.target, first.golden);
  std::size_t doubtful = 0;
  for (const Rule& rule : suggestion.mapping.rules()) doubtful += rule.doubt.empty() ? 0 : 1;
  job.inform(fmt::format("inferred {} ({} with a comment to check), which pair {} of the target's {}",
                         count_of(suggestion.mapping.rules().size(), "rule"), doubtful, suggestion.paired,
                         count_of(suggestion.modules, "module")));
  layers_ = std::move(suggestion.mapping);
}

void Matcher::prepare(const TreePair& first, Job& job) {
  if (request_.suggests_mapping) suggest(first, job);
  const bool frameworks_differ =
      request_.has_golden() && first.target.source.framework != first.golden.source.framework;
  if (frameworks_differ && !layers_ && !request_.has_name_mapping()) {
    job.inform(fmt::format("{} against {}: matching by scope, as with -lm", first.target.source.framework,
                           first.golden.source.framework));
    layers_.emplace();
  }
}

void Matcher::match_with_rules(TreePair& trees, Workers& workers) const {
  const auto read_scopes = [&] {
    return workers.map(2, [&](std::size_t side) {
      return std::make_unique<Scopes>(side == 0 ? trees.target : trees.golden);
    });
  };
  auto scopes = read_scopes();
  const LayerMapping& rules = layers_.value();
  if (add_joined_layers(rules, trees.target, *scopes[0], trees.golden, *scopes[1])) scopes = read_scopes();
  trees.partners = match_by_scope(trees.target, *scopes[0], trees.golden, *scopes[1], rules);
  if (layer_file_) trees.rule_usage = RuleUsage(rules, *scopes[0], *scopes[1]);
}

void Matcher::match_nodes(TreePair& trees, Workers& workers) const {
  const ModuleTree& target = trees.target;
  const ModuleTree& golden = trees.golden;
  trees.are_alike = !layers_ && !request_.has_name_mapping() && !target.source.is_merged;
  if (layers_) {
    match_with_rules(trees, workers);
  } else if (request_.fuzzy || target.source.is_merged) {
    trees.partners = match_fuzzily(target, golden);
  } else {
    trees.partners =
        request_.view == View::kTable ? join_by_name(target, golden, names_) : match_by_name(target, golden);
  }
  // With old stacks, the scope of an API also has the function that called it, which tells more than its
  // order.
  const bool has_finer_scopes = layers_ && (target.source.has_old_stacks || golden.source.has_old_stacks);
  if (!request_.fuzzy && !request_.has_name_mapping() && !target.source.is_merged && !has_finer_scopes)
    align_apis(target, golden, layers_.has_value(), trees.partners);
  trees.conventions = find_conventions(target, golden, trees.partners, !trees.are_alike);
  if (trees.conventions.is_port && !request_.has_name_mapping())
    add_residual_sums(trees.target, trees.golden, trees.partners);
}

void Matcher::pair_items(TreePair& trees, NodeId id, std::vector<ItemMatch>& pairs) const {
  const Node& node = trees.target[id];
  const NodeId partner = trees.partners[id];
  if (node.joined_into != kNoNode) {
    for (const dump::Item& item : node.items) pairs.push_back({&item});
    return;
  }
  if (request_.view == View::kTable) {
    pair_by_suffix(trees, id, names_, pairs);
  } else if (partner != kNoNode) {
    pair_by_position(node, trees.golden[partner], partner, pairs);
  }
  if (trees.conventions.is_port && partner != kNoNode && !request_.has_name_mapping()) {
    if (node.kind == NodeKind::kModule) {
      pair_by_role(node, trees.golden[partner], partner, trees.conventions, pairs);
      pair_renamed_weights(trees.golden[partner], partner, pairs);
    } else {
      pair_operands(node, pairs);
    }
  }
  for (ItemMatch& pair : pairs) {
    if (pair.golden != nullptr && pair.target->form->is_tensor() && pair.golden->form->is_tensor())
      pair.shapes = trees.conventions.relate(node, trees.golden[pair.golden_node], *pair.target->form,
                                             *pair.golden->form);
  }
  if (request_.view == View::kTable && !pairs.empty()) trees.partners[id] = node_of_first_match(pairs);
}

void Matcher::match_items(TreePair& trees, const ItemSink& sink) const {
  std::vector<ItemMatch> items;
  for (const NodeId id : trees.target.dump_order) {
    items.clear();
    pair_items(trees, id, items);
    sink(id, items);
  }
}

void Matcher::record_use(const TreePair& trees) {
  layer_usage_.add(trees.rule_usage);
  unseen_keys_.drop_found(trees.target);
}

void Matcher::warn_of_unused_rules(Job& job) const {
  const MappingKeys keys = names_.keys();
  warn_of_unused_keys(request_.data_mapping, keys.items, unseen_keys_.items, "item", job);
  warn_of_unused_keys(request_.cell_mapping, keys.cells, unseen_keys_.cells, "cell", job);
  warn_of_unused_keys(request_.api_mapping, keys.apis, unseen_keys_.apis, "API", job);
  if (!layer_file_) return;
  const std::string path = request_.layer_mapping.value_or("");
  if (layer_file_->is_blank) warn_of_blank_file(path, job);
  for (const std::string& warning : layer_usage_.warnings_for(*layer_file_))
    job.warn(fmt::format("{}: {}", path, warning));
}

}  // namespace ascendtool::mapping
