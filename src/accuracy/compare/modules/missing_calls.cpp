#include "accuracy/compare/modules/missing_calls.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <set>
#include <unordered_set>

#include "accuracy/compare/modules/ignored_items.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Omission;
using diagnosis::OmissionCause;
using dump::Item;
using dump::Statistic;
using mapping::NodeKind;
using mapping::Partners;

constexpr OmissionCause kGoldenFinalAlone{GapKind::kMissing,
                                          "the golden's final output, of {}, has no partner"};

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
    }
    for (const NodeId id : std::views::reverse(order)) {
      const NodeId parent = tree[id].parent;
      if (parent != kNoNode && (is_matched(id) || is_wrapper(id))) standings_[parent].contains_match = true;
    }
    mark_recomputed();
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
    return !standings_[id].is_recomputed &&
           (tree.source.mode == dump::DumpMode::kStructure || computes(tree[id]));
  }

  std::vector<NodeId> computing_apis(bool are_matched) const {
    std::vector<NodeId> apis = tree.completion_order;
    std::erase_if(apis, [&](NodeId id) {
      return tree[id].kind != NodeKind::kApi || is_matched(id) != are_matched || !matters(id);
    });
    return apis;
  }

  const ModuleTree& tree;
  const Partners& partners;
  bool has_modules = false;
  bool has_apis = false;

  std::vector<NodeId> unmatched_modules;  ///< only those that matter, each before its contents

 private:
  struct Standing {
    NodeId place = kNoNode;
    bool is_recomputed = false;
    bool contains_match = false;
  };

  /// A forward call between two backward calls is recomputed, or it belongs to a later micro step. Then its
  /// own backward calls show whether it is missing.
  void mark_recomputed() {
    const auto is_forward = [&](NodeId id) { return !tree[id].parts.is_gradient(); };
    for (const NodeId id : tree.completion_order | std::views::drop_while(is_forward) | std::views::reverse |
                               std::views::drop_while(is_forward))
      standings_[id].is_recomputed = is_forward(id);
  }

  NodeValues<Standing> standings_;
};

/// Finds what one side has and the other side lacks.
class LackFinder {
 public:
  LackFinder(const MatchedSide& own, const MatchedSide& other, bool are_alike)
      : own_(own), other_(other), are_alike_(are_alike) {}

  void add(const OmissionCause& lacking, const OmissionCause& alone, std::vector<Omission>& omissions) const {
    const std::vector<NodeId> missing = missing_calls();
    for (const NodeId id : missing) omissions.push_back({lacking, own_.tree[id].name});
    const std::optional<NodeId> final_call = final_call_alone();
    if (final_call && std::ranges::count(missing, *final_call) == 0)
      omissions.push_back({alone, own_.tree[*final_call].name});
  }

 private:
  /// Returns the nodes in the order of the tree.
  std::vector<NodeId> missing_calls() const {
    std::set<NodeId> missing = calls_after_the_end();
    if (!own_.unmatched_modules.empty() && other_.has_modules) add_missing_modules(missing);
    if (!own_.has_modules || !other_.has_modules) add_missing_apis(missing);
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

  /// If only this side goes on after the last match, the other died. If both do, they may just end
  /// differently, unless this side has more of the backward pass left.
  std::set<NodeId> calls_after_the_end() const {
    std::set<NodeId> tail = tail_of(own_, other_);
    if (tail.empty()) return tail;
    const std::set<NodeId> other_tail = tail_of(other_, own_);
    const auto gradients = [](const std::set<NodeId>& calls, const ModuleTree& tree) {
      return std::ranges::count_if(calls, [&](NodeId id) { return tree[id].parts.is_gradient(); });
    };
    if (!other_tail.empty() && gradients(tail, own_.tree) <= gradients(other_tail, other_.tree)) tail.clear();
    return tail;
  }

  /// Without modules, no compared call stands around an API. Two implementations differ in many APIs, but if
  /// only one side has unmatched ones, they may be only a few.
  void add_missing_apis(std::set<NodeId>& missing) const {
    constexpr std::size_t kMatchedForEachExtra = 10;
    const std::vector<NodeId> unmatched = own_.computing_apis(false);
    if (unmatched.empty()) return;
    const std::size_t weight = other_.computing_apis(false).empty() ? kMatchedForEachExtra : 1;
    if (weight * (unmatched.size() - 1) > own_.computing_apis(true).size())
      missing.insert(unmatched.begin(), unmatched.end());
  }

  void add_missing_modules(std::set<NodeId>& missing) const {
    std::set<dump::Pass> matched_passes;
    std::unordered_set<std::string> matched_layers;
    std::size_t matched = 0;
    for (NodeId id = 0; id < own_.tree.size(); ++id) {
      if (own_.tree[id].kind != NodeKind::kModule || !own_.is_matched(id)) continue;
      matched_layers.insert(layer_key(own_.tree[id]));
      matched_passes.insert(own_.tree[id].parts.pass);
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
      if (!may_differ || !matched_passes.contains(own_.tree[id].parts.pass) ||
          matched_layers.contains(layer_key(own_.tree[id])))
        missing.insert(id);
    }
  }

  const MatchedSide& own_;
  const MatchedSide& other_;
  bool are_alike_;
};

}  // namespace

bool computes(const Node& node) {
  return std::ranges::any_of(node.items, is_result_tensor) && !always_passes(node) &&
         std::ranges::count(kPassingOn, node.parts.class_name) == 0;
}

void add_missing_calls(const Result& result, std::vector<Omission>& omissions) {
  const Partners golden_partners = mapping::reversed(result.partners, result.target, result.golden);
  const MatchedSide target(result.target, result.partners);
  const MatchedSide golden(result.golden, golden_partners);
  LackFinder(golden, target, result.are_alike).add(diagnosis::kNotInTarget, kGoldenFinalAlone, omissions);
  LackFinder(target, golden, result.are_alike)
      .add(diagnosis::kNotInGolden, diagnosis::kFinalOutputAlone, omissions);
}

}  // namespace ascendtool::compare::modules
