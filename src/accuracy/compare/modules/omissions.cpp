#include "accuracy/compare/modules/omissions.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>
#include <unordered_set>

#include <array>
#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Omission;
using diagnosis::OmissionCause;
using dump::Item;
using dump::Statistic;
using mapping::NodeKind;
using mapping::Partners;

constexpr OmissionCause kNoOutputInGolden{GapKind::kMissing, "the golden holds no output of {}"};
constexpr OmissionCause kNeverReturned{GapKind::kMissing, "the dump holds no output of {}"};
constexpr OmissionCause kNoValuesAtAll{GapKind::kUnjudged, "{} holds no values"};
constexpr OmissionCause kWithoutValues{GapKind::kUncompared, "the dump has no values for {}"};

bool is_result_tensor(const Item& item) { return item.form->is_tensor() && item.form->is_result(); }

bool has_result_item(const Node& node) {
  return std::ranges::any_of(node.items, [](const Item& item) { return item.form->is_result(); });
}

/// A cast to a wider type changes the other statistics by rounding, but keeps these.
bool has_same_extremes(const Item& a, const Item& b) {
  return a.form->is_tensor() && b.form->is_tensor() && a[Statistic::kMax] &&
         a[Statistic::kMax] == b[Statistic::kMax] && a[Statistic::kMin] == b[Statistic::kMin];
}

/// These calls only pass a tensor on, so one side may well have some that the other side lacks.
constexpr auto kPassingOn = std::to_array<std::string_view>(
    {"to",        "cpu",     "npu",     "cuda",       "float",    "half",      "bfloat16", "type",
     "type_as",   "clone",   "detach",  "contiguous", "view",     "reshape",   "squeeze",  "unsqueeze",
     "transpose", "permute", "dropout", "Dropout",    "Identity", "IdentityOp"});

bool computes(const Node& node) {
  return std::ranges::any_of(node.items, is_result_tensor) && !always_passes(node) &&
         std::ranges::count(kPassingOn, node.parts.class_name) == 0;
}

/// The same layer in each block of a model has the same key.
std::string layer_key(const Node& node) {
  std::string key(node.parts.stem);
  std::erase_if(key, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return key + static_cast<char>(node.parts.pass);
}

/// Knows where the nodes of one side stand among those that are matched.
class MatchedSide {
 public:
  MatchedSide(const ModuleTree& of_tree, const Partners& its_partners)
      : tree(of_tree), partners(its_partners), standings_(tree) {
    const std::vector<NodeId> order = tree.depth_first();
    for (const NodeId id : order) {
      const NodeId parent = tree[id].parent;
      has_modules = has_modules || tree[id].kind == NodeKind::kModule;
      has_apis = has_apis || tree[id].kind == NodeKind::kApi;
      if (parent == kNoNode) continue;
      standings_[id].place = is_matched(parent) ? parent : place_of(parent);
      standings_[id].is_in_backward = tree[parent].parts.is_gradient() || standings_[parent].is_in_backward;
    }
    for (const NodeId id : std::views::reverse(order)) {
      const NodeId parent = tree[id].parent;
      if (parent != kNoNode && (is_matched(id) || is_wrapper(id))) standings_[parent].contains_match = true;
    }
    std::ranges::copy_if(order, std::back_inserter(unmatched_modules), [&](NodeId id) {
      return tree[id].kind == NodeKind::kModule && !is_matched(id) && matters(id);
    });
  }

  bool is_matched(NodeId id) const {
    return partners[id] != kNoNode && tree[id].kind != NodeKind::kCollection;
  }

  /// Returns the nearest matched node around a node, or kNoNode at the top.
  NodeId place_of(NodeId id) const { return standings_[id].place; }

  /// A level that only one side has, such as a wrapper around the model, contains matched nodes.
  bool is_wrapper(NodeId id) const { return standings_[id].contains_match; }

  bool matters(NodeId id) const {
    const bool is_recomputed = standings_[id].is_in_backward && !tree[id].parts.is_gradient();
    return !is_recomputed && (tree.source.mode == dump::DumpMode::kStructure || computes(tree[id]));
  }

  const ModuleTree& tree;
  const Partners& partners;
  bool has_modules = false;
  bool has_apis = false;

  std::vector<NodeId> unmatched_modules;  ///< only those that matter, each before its contents

 private:
  struct Standing {
    NodeId place = kNoNode;
    bool is_in_backward = false;
    bool contains_match = false;
  };

  NodeValues<Standing> standings_;
};

/// Finds what one side has and the other side lacks.
class LackFinder {
 public:
  LackFinder(const MatchedSide& own, const MatchedSide& other, bool are_alike)
      : own_(own), other_(other), are_alike_(are_alike) {}

  /// Returns the nodes in the order of the tree.
  std::vector<NodeId> missing_calls() const {
    std::set<NodeId> missing = calls_after_the_end();
    if (!own_.unmatched_modules.empty() && other_.has_modules) add_missing_modules(missing);
    if (missing.empty()) return {};
    std::vector<NodeId> ordered = own_.tree.depth_first();
    std::erase_if(ordered, [&](NodeId id) { return !missing.contains(id); });
    return ordered;
  }

  /// Returns the last forward call, if its result was compared with nothing.
  std::optional<NodeId> final_call_alone() const {
    const NodeKind kind = own_.has_modules && other_.has_modules ? NodeKind::kModule : NodeKind::kApi;
    std::optional<NodeId> final_call;
    for (const NodeId id : std::views::reverse(own_.tree.completion_order)) {
      const Node& node = own_.tree[id];
      if (node.kind != kind || node.parts.is_gradient() || !own_.matters(id)) continue;
      // A wrapper returns what the last call in it returned, so that call's partner serves for both.
      if (final_call && !(own_.is_wrapper(*final_call) && returns_the_same(own_.tree[*final_call], node)))
        break;
      if (own_.is_matched(id)) return std::nullopt;
      if (!final_call) final_call = id;
    }
    return final_call;
  }

 private:
  static bool returns_the_same(const Node& outer, const Node& inner) {
    const auto result = std::ranges::find_if(outer.items, is_result_tensor);
    return std::ranges::any_of(inner.items, [&](const Item& item) {
      return is_result_tensor(item) && has_same_extremes(item, *result);
    });
  }

  /// Returns the calls that ended after the last matched one, if the other side has dumped their kind.
  static std::set<NodeId> tail_of(const MatchedSide& side, const MatchedSide& against) {
    std::set<NodeId> tail;
    for (const NodeId id : std::views::reverse(side.tree.completion_order)) {
      if (side.is_matched(id)) break;
      const bool is_dumped_kind =
          side.tree[id].kind == NodeKind::kApi ? against.has_apis : against.has_modules;
      if (is_dumped_kind && side.matters(id) && !side.is_wrapper(id)) tail.insert(id);
    }
    return tail;
  }

  /// If both sides go on after the last match, they end differently. If only this one does, the other died.
  std::set<NodeId> calls_after_the_end() const {
    std::set<NodeId> tail = tail_of(own_, other_);
    return tail.empty() || !tail_of(other_, own_).empty() ? std::set<NodeId>() : tail;
  }

  void add_missing_modules(std::set<NodeId>& missing) const {
    std::unordered_set<std::string> matched_layers;
    std::size_t matched = 0;
    for (NodeId id = 0; id < own_.tree.size(); ++id) {
      if (own_.tree[id].kind != NodeKind::kModule || !own_.is_matched(id)) continue;
      matched_layers.insert(layer_key(own_.tree[id]));
      ++matched;
    }
    // A module that is built in another way leaves unmatched modules in the same place of the other side.
    std::set<NodeId> rebuilt_places;
    for (const NodeId id : other_.unmatched_modules) {
      const NodeId place = other_.place_of(id);
      if (!other_.is_wrapper(id)) rebuilt_places.insert(place == kNoNode ? kNoNode : other_.partners[place]);
    }
    const bool is_mostly_unmatched = own_.unmatched_modules.size() > matched;
    for (const NodeId id : own_.unmatched_modules) {
      const bool may_differ = own_.is_wrapper(id) || rebuilt_places.contains(own_.place_of(id)) ||
                              (!are_alike_ && !is_mostly_unmatched);
      if (!may_differ || matched_layers.contains(layer_key(own_.tree[id]))) missing.insert(id);
    }
  }

  const MatchedSide& own_;
  const MatchedSide& other_;
  bool are_alike_;
};

void add_one_sided(const MatchedSide& own, const MatchedSide& other, bool are_alike,
                   const OmissionCause& cause, std::vector<Omission>& omissions) {
  const LackFinder finder(own, other, are_alike);
  const std::vector<NodeId> missing = finder.missing_calls();
  for (const NodeId id : missing) omissions.push_back({cause, own.tree[id].name});
  const std::optional<NodeId> final_call = finder.final_call_alone();
  if (final_call && std::ranges::count(missing, *final_call) == 0)
    omissions.push_back({diagnosis::kFinalOutputAlone, own.tree[*final_call].name});
}

/// A call that raised an exception has inputs and no output, as has every call if only inputs were dumped.
/// That also shows where both sides died at the same place.
void add_unfinished_calls(const ModuleTree& tree, std::vector<Omission>& omissions) {
  for (const NodeId id : tree.completion_order) {
    const Node& node = tree[id];
    const bool must_return = id == tree.completion_order.back() ||
                             (node.kind == NodeKind::kModule && node.parts.pass == dump::Pass::kForward);
    if (must_return && !node.items.empty() && !has_result_item(node))
      omissions.push_back({kNeverReturned, node.name});
  }
}

void add_uncompared_results(const Result& result, const diagnosis::Execution& execution,
                            std::vector<Omission>& omissions) {
  for (diagnosis::StepIndex step = 0; step < execution.steps.size(); ++step) {
    const auto id = static_cast<NodeId>(execution.steps[step].id);
    const Node& node = result.target[id];
    for (const ItemPair& pair : result[id].pairs) {
      if (!pair.is_ignored && !pair.has(Reason::kUnreadable) && lacks_values(pair, result.mode()))
        omissions.push_back({kWithoutValues, node.name + pair.target->form->suffix, step});
    }
    if (result.partners[id] == kNoNode) continue;
    const Node& partner = result.golden[result.partners[id]];
    if (!has_result_item(node) && computes(partner))
      omissions.push_back({diagnosis::kNoOutputInTarget, node.name});
    if (!has_result_item(partner) && computes(node)) omissions.push_back({kNoOutputInGolden, partner.name});
  }
}

/// Without a golden, only the search for NaN and Inf reads the values.
void add_results_without_extremes(const Result& result, const diagnosis::Execution& execution,
                                  std::vector<Omission>& omissions) {
  if (result.target.completion_order.empty() || result.mode() == dump::DumpMode::kStructure)
    omissions.push_back({kNoValuesAtAll, result.summary.target_path});
  for (diagnosis::StepIndex step = 0; step < execution.steps.size(); ++step) {
    const Node& node = result.target[static_cast<NodeId>(execution.steps[step].id)];
    for (const Item& item : node.items) {
      if (is_result_tensor(item) && item.form->is_float && item.form->count > 0 && !item[Statistic::kMax])
        omissions.push_back({kWithoutValues, node.name + item.form->suffix, step});
    }
  }
}

}  // namespace

std::vector<Omission> find_omissions(const Result& result, const diagnosis::Execution& execution) {
  std::vector<Omission> omissions;
  diagnosis::add_unreadable(result.unreadable, omissions);
  if (result.summary.has_golden) {
    const Partners golden_partners = mapping::reversed(result.partners, result.target, result.golden);
    const MatchedSide target(result.target, result.partners);
    const MatchedSide golden(result.golden, golden_partners);
    add_one_sided(golden, target, result.are_alike, diagnosis::kNotInTarget, omissions);
    add_one_sided(target, golden, result.are_alike, diagnosis::kNotInGolden, omissions);
    add_uncompared_results(result, execution, omissions);
  } else {
    add_results_without_extremes(result, execution, omissions);
  }
  if (omissions.empty()) add_unfinished_calls(result.target, omissions);
  return omissions;
}

}  // namespace ascendtool::compare::modules
