#include "accuracy/mapping/modules/suggest/fused_layers.h"

#include <algorithm>
#include <map>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using Positions = std::vector<std::size_t>;

/// Real models fuse up to four layers, and each subset of the candidates is tried.
constexpr std::size_t kMaxParts = 6;

bool is_projection(const Module& module) {
  return module.is_leaf() && !module.inputs.empty() && !module.outputs.empty();
}

/// Lists the unpaired leaves by the innermost paired module around them, in the order of their calls.
std::map<std::size_t, Positions> unpaired_leaves(const Outline& outline, const std::vector<bool>& is_paired) {
  std::map<std::size_t, Positions> leaves;
  Positions around{outline.size() - 1};
  for (std::size_t i = outline.size() - 1; i-- > 0;) {
    while (i + outline[around.back()].size <= around.back()) around.pop_back();
    if (is_paired[i]) {
      around.push_back(i);
    } else if (is_projection(outline[i])) {
      leaves[around.back()].push_back(i);
    }
  }
  for (auto& [parent, positions] : leaves) std::ranges::reverse(positions);
  return leaves;
}

bool are_parallel(const Module& a, const Module& b) {
  return dump::without_last_fields(a.path, 1) == dump::without_last_fields(b.path, 1) &&
         a.class_name == b.class_name && a.inputs.front().count == b.inputs.front().count &&
         a.inputs.front().statistics == b.inputs.front().statistics;
}

bool add_up_to(const Module& fused, const Outline& outline, const Positions& parts) {
  double width = 0;
  double parameters = 0;
  for (const std::size_t part : parts) {
    width += static_cast<double>(outline[part].outputs.front().last_extent);
    parameters += outline[part].parameter_count;
  }
  // One side may lack a bias, or have the scales of a quantisation.
  constexpr double kLeastShare = 0.8;
  const auto [fewer, more] = std::minmax(parameters, fused.parameter_count);
  return width == static_cast<double>(fused.outputs.front().last_extent) && fewer >= kLeastShare * more &&
         fused.inputs.front().last_extent == outline[parts.front()].inputs.front().last_extent;
}

/// Returns at least two of the candidates, or none.
Positions parts_of(const Module& fused, const Outline& outline, const Positions& candidates) {
  for (auto first = candidates.begin(); first != candidates.end(); ++first) {
    Positions later;
    for (auto other = first + 1; other != candidates.end() && later.size() + 1 < kMaxParts; ++other) {
      if (are_parallel(outline[*first], outline[*other])) later.push_back(*other);
    }
    for (unsigned chosen = 1; chosen < 1U << later.size(); ++chosen) {
      Positions parts{*first};
      for (std::size_t i = 0; i < later.size(); ++i) {
        if ((chosen >> i & 1U) != 0) parts.push_back(later[i]);
      }
      if (add_up_to(fused, outline, parts)) return parts;
    }
  }
  return {};
}

/// Models call the three projections of an attention in any order, but fuse them as query, key and value.
void sort_as_fused(const Outline& outline, Positions& parts) {
  const auto place = [&](std::size_t part) {
    const std::string name = lower_case(dump::last_field(outline[part].path));
    return std::string_view("qkv").find(name[name.starts_with('w') ? 1 : 0]);
  };
  if (std::ranges::all_of(parts, [&](std::size_t part) { return place(part) != std::string_view::npos; }))
    sort_stably(parts, {}, place);
}

/// Returns the fused layers of one side as `targets`, and their parts as `goldens`.
std::vector<FusedLayer> take_fused(const Outline& own, Positions& leaves, const Outline& other,
                                   Positions& candidates) {
  // A flat model has all its leaves in one list, and the search takes the cube of its length.
  constexpr std::size_t kMaxLeaves = 200;
  std::vector<FusedLayer> found;
  if (std::max(leaves.size(), candidates.size()) > kMaxLeaves) return found;
  std::erase_if(leaves, [&](std::size_t leaf) {
    Positions parts = parts_of(own[leaf], other, candidates);
    if (parts.empty()) return false;
    std::erase_if(candidates, [&](std::size_t part) { return std::ranges::count(parts, part) > 0; });
    sort_as_fused(other, parts);
    found.push_back({{leaf}, std::move(parts)});
    return true;
  });
  return found;
}

bool holds_parts_of(const Outline& outline, std::size_t holder, const Module& fused) {
  constexpr std::size_t kMaxContents = 16;
  if (!is_projection(fused) || outline[holder].size > kMaxContents) return false;
  Positions leaves;
  for (std::size_t i = holder + 1 - outline[holder].size; i < holder; ++i) {
    if (is_projection(outline[i])) leaves.push_back(i);
  }
  const bool has_other_width =
      outline[holder].outputs.empty() ||
      outline[holder].outputs.front().last_extent != fused.outputs.front().last_extent;
  return has_other_width && !parts_of(fused, outline, leaves).empty();
}

}  // namespace

void unpair_holders_of_parts(const Outline& target, const Outline& golden, std::vector<ModulePair>& pairs) {
  std::erase_if(pairs, [&](const ModulePair& pair) {
    return holds_parts_of(golden, pair.golden, target[pair.target]) ||
           holds_parts_of(target, pair.target, golden[pair.golden]);
  });
}

std::vector<FusedLayer> find_fused_layers(const Outline& target, const Outline& golden,
                                          const std::vector<ModulePair>& pairs) {
  std::vector<bool> paired_targets(target.size());
  std::vector<bool> paired_goldens(golden.size());
  std::map<std::size_t, std::size_t> partners{{target.size() - 1, golden.size() - 1}};
  for (const ModulePair& pair : pairs) {
    paired_targets[pair.target] = paired_goldens[pair.golden] = true;
    partners[pair.target] = pair.golden;
  }
  std::map<std::size_t, Positions> golden_leaves = unpaired_leaves(golden, paired_goldens);
  std::vector<FusedLayer> found;
  for (auto& [parent, leaves] : unpaired_leaves(target, paired_targets)) {
    Positions& others = golden_leaves[partners.at(parent)];
    std::ranges::move(take_fused(target, leaves, golden, others), std::back_inserter(found));
    for (FusedLayer& layer : take_fused(golden, others, target, leaves))
      found.push_back({std::move(layer.goldens), std::move(layer.targets)});
  }
  return found;
}

}  // namespace ascendtool::mapping
