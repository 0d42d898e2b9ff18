#include "accuracy/compare/modules/coverage.h"

#include <set>

#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using mapping::NodeKind;
using mapping::Partners;

constexpr std::size_t kUnmatchedNamesShown = 3;

/// Outer modules first, as a mapping starts with those.
std::string unmatched_names(const ModuleTree& tree, const Partners& partners) {
  std::vector<std::string> modules;
  std::vector<std::string> others;
  for (const NodeId id : tree.depth_first()) {
    std::vector<std::string>& names = tree[id].kind == NodeKind::kModule ? modules : others;
    if (partners[id] == kNoNode && names.size() < kUnmatchedNamesShown) names.push_back(tree[id].name);
  }
  return list_first(modules.empty() ? others : modules, kUnmatchedNamesShown);
}

std::string too_few_matches(const Result& result, const Partners& golden_partners, const Request& request) {
  const Summary& summary = result.summary;
  return fmt::format(
      "{}: only {} of {} are matched. Unmatched in the target: {}; in the golden: {}. {}",
      summary.target_path, summary.compared, count_of(summary.compared + summary.not_compared, "node"),
      unmatched_names(result.target, result.partners), unmatched_names(result.golden, golden_partners),
      request.suggests_mapping ? "Edit what --suggest-mapping wrote, and pass it with -lm"
                               : "--suggest-mapping FILE infers which layers are the same");
}

/// With the key and the class that a rule for it would have. A module may be called by one that does not hold
/// it.
std::string as_in_mapping(const Node& module, const ModuleTree& tree) {
  const std::string_view path = module.parts.path;
  const dump::NodeName outer = module.parent == kNoNode ? dump::NodeName() : tree[module.parent].parts;
  if (outer.path.empty() || outer.path == path || !dump::starts_with_fields(path, outer.path))
    return fmt::format("{} in {}", path, mapping::kTopLayer);
  return fmt::format("{} in {}", path.substr(outer.path.size() + 1), outer.class_name);
}

/// Only the outermost, as their contents often match once they do.
std::string unmatched_layers(const ModuleTree& tree, const Partners& partners) {
  std::vector<std::string> layers;
  std::set<std::string> seen;
  for (const NodeId id : tree.depth_first()) {
    const Node& node = tree[id];
    if (partners[id] != kNoNode || node.kind != NodeKind::kModule || node.parts.pass != dump::Pass::kForward)
      continue;
    if (node.parent != kNoNode && partners[node.parent] == kNoNode) continue;
    if (const auto [layer, is_new] = seen.insert(as_in_mapping(node, tree)); is_new) layers.push_back(*layer);
  }
  return layers.empty() ? "" : list_first(layers, kUnmatchedNamesShown);
}

}  // namespace

void describe_coverage(Result& result, const Request& request) {
  Summary& summary = result.summary;
  const Partners golden_partners = mapping::reversed(result.partners, result.target, result.golden);
  summary.target_only = unmatched_layers(result.target, result.partners);
  summary.golden_only = unmatched_layers(result.golden, golden_partners);
  if (summary.has_too_few_matches())
    result.warnings.push_back(too_few_matches(result, golden_partners, request));
}

}  // namespace ascendtool::compare::modules
