#include "accuracy/compare/modules/coverage.h"

#include <set>

#include "accuracy/compare/modules/evidence.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using mapping::NodeKind;
using mapping::Partners;

constexpr std::size_t kUnmatchedNamesShown = 3;

/// Outer modules come first, because a mapping starts with those.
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
  return fmt::format("{}: {}. Unmatched in the target: {}; in the golden: {}. {}", summary.target_path,
                     summary.diagnosis.coverage.shortfall(), unmatched_names(result.target, result.partners),
                     unmatched_names(result.golden, golden_partners),
                     request.suggests_mapping ? "Edit what --suggest-mapping wrote, and pass it with -lm"
                                              : "--suggest-mapping FILE infers which layers are the same");
}

/// Names a module by the key and the class that a mapping rule for it would have. Its caller need not be the
/// module that holds it.
std::string as_in_mapping(const Node& module, const ModuleTree& tree) {
  const std::string_view path = module.parts.path;
  const dump::NodeName outer = module.parent == kNoNode ? dump::NodeName() : tree[module.parent].parts;
  if (outer.path.empty() || outer.path == path || !dump::starts_with_fields(path, outer.path))
    return fmt::format("{} in {}", path, mapping::kTopLayer);
  return fmt::format("{} in {}", path.substr(outer.path.size() + 1), outer.class_name);
}

/// Names only the outermost layers, because their contents often match once they do.
std::string unmatched_layers(const ModuleTree& tree, const Partners& partners) {
  std::vector<std::string> layers;
  std::set<std::string> seen;
  for (const NodeId id : tree.depth_first()) {
    const Node& node = tree[id];
    if (partners[id] != kNoNode || !node.is_forward_module()) continue;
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

void count_shapes(const diagnosis::Comparison& comparison, Result& result) {
  ShapeCounts& counts = result.summary.shapes;
  counts.paddings = result.conventions.paddings;
  if (result.mode() != dump::DumpMode::kTensor) return;
  for (const diagnosis::Step& step : comparison.steps) {
    const std::vector<ItemPair>& items = result[node_id(step)].pairs;
    for (std::size_t i = 0; i < items.size() && !step.is_shifted; ++i) {
      const diagnosis::Pair& pair = comparison.pairs[step.first_pair + i];
      counts.other_layout +=
          items[i].shapes == mapping::ShapeRelation::kOtherLayout && items[i].tensors ? 1 : 0;
      if (pair.is_evidence() && pair.is_estimate && items[i].target->form->count > 0 &&
          counts.estimated++ == 0)
        counts.first_estimated = comparison.place_of(step.first_pair + i).name;
    }
  }
}

}  // namespace ascendtool::compare::modules
