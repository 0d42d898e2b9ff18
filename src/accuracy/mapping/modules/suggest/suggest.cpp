#include "accuracy/mapping/modules/suggest/suggest.h"

#include <set>
#include <span>

#include "accuracy/mapping/modules/suggest/alignment.h"
#include "accuracy/mapping/modules/suggest/rule_writer.h"

namespace ascendtool::mapping {
namespace {

using Wishes = std::map<std::string, Wish>;

/// The path of the nearest module that encloses it; empty at the top.
std::string outer_of(std::string_view path, const Wishes& wishes) {
  std::string outer(dump::without_last_fields(path, 1));
  while (!outer.empty() && !wishes.contains(outer)) outer.resize(dump::without_last_fields(outer, 1).size());
  return outer;
}

/// Where it would be in the golden if it kept its name; empty if the module around it has no partner.
std::string namesake_of(const std::string& path, const std::string& outer, const Wishes& wishes) {
  if (outer.empty()) return path;
  const std::string& outer_image = wishes.at(outer).image;
  return outer_image.empty() ? "" : outer_image + path.substr(outer.size());
}

/// A module that has its place, name and class on both sides is the same one even if its shapes differ. That
/// is a fault to be shown, not a reason to leave it out. But among renamed siblings, an equal name is chance.
void pair_namesakes(const Outline& golden, Wishes& wishes, const Scopes& target_scopes) {
  std::map<std::string, std::string> unpaired;  // classes by golden path
  for (const Module& module : std::span(golden).first(golden.size() - 1))
    unpaired[module.path] = module.class_name;
  std::set<std::string> with_renamed_children;
  for (const auto& [path, wish] : wishes) {
    unpaired.erase(wish.image);
    const std::string outer = outer_of(path, wishes);
    const std::string namesake = namesake_of(path, outer, wishes);
    if (!wish.image.empty() && !namesake.empty() && wish.image != namesake)
      with_renamed_children.insert(outer);
  }
  // In this order a module comes before its contents.
  for (auto& [path, wish] : wishes) {
    const std::string outer = outer_of(path, wishes);
    if (!wish.image.empty() || with_renamed_children.contains(outer)) continue;
    const auto namesake = unpaired.find(namesake_of(path, outer, wishes));
    if (namesake == unpaired.end() || namesake->second != class_at(path, target_scopes)) continue;
    wish.image = namesake->first;
    unpaired.erase(namesake);
  }
}

}  // namespace

Suggestion suggest_mapping(const ModuleTree& target, const ModuleTree& golden) {
  const Scopes target_scopes(target);
  const Scopes golden_scopes(golden);
  const Outline target_outline = outline_of(target, target_scopes);
  const Outline golden_outline = outline_of(golden, golden_scopes);
  Wishes wishes;
  for (std::size_t i = 0; i + 1 < target_outline.size(); ++i) wishes[target_outline[i].path].order = i;
  for (const ModulePair& pair : align_outlines(target_outline, golden_outline)) {
    wishes[target_outline[pair.target].path] = {golden_outline[pair.golden].path, pair.doubt, pair.target};
  }
  pair_namesakes(golden_outline, wishes, target_scopes);

  Suggestion suggestion{.modules = wishes.size()};
  for (const auto& [path, wish] : wishes) suggestion.paired += wish.image.empty() ? 0 : 1;
  suggestion.mapping = write_rules(std::move(wishes), target_scopes, golden_scopes);
  return suggestion;
}

}  // namespace ascendtool::mapping
