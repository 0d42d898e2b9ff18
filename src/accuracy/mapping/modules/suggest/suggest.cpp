#include "accuracy/mapping/modules/suggest/suggest.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "accuracy/mapping/modules/suggest/alignment.h"
#include "accuracy/mapping/modules/suggest/fused_layers.h"
#include "accuracy/mapping/modules/suggest/vocabulary.h"
#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

using dump::field_count;
using dump::join_fields;
using dump::last_field;
using dump::starts_with_fields;
using dump::without_last_fields;

/// Says what the path of a target module should translate to.
struct WantedMapping {
  /// This is empty if the module has no partner. It must then not match only because of its name.
  std::string golden_path;
  std::string doubt;
  std::size_t order = 0;  ///< the module's position in the model
};

/// The key is the path in the target.
using WantedMappings = std::map<std::string, WantedMapping>;

/// Returns the fields of `path` after `prefix`. The result is empty unless `path` is strictly inside
/// `prefix`.
std::string_view below(std::string_view path, std::string_view prefix) {
  if (path.size() <= prefix.size() || !starts_with_fields(path, prefix)) return {};
  return path.substr(prefix.empty() ? 0 : prefix.size() + 1);
}

/// Writes few rules that produce all wanted mappings. A class gets a rule that suits most of its instances,
/// and the other instances get a longer key under an ancestor.
class RuleWriter {
 public:
  RuleWriter(WantedMappings mappings, const Scopes& target, const Scopes& golden)
      : wanted_(std::move(mappings)), target_(target), golden_(golden) {}

  LayerMapping write() && {
    add_containers();
    std::vector<const Entry*> order;
    for (const Entry& entry : wanted_) {
      order.push_back(&entry);
      if (!entry.second.golden_path.empty()) instances_[class_at(entry.first, target_)].push_back(&entry);
    }
    std::ranges::sort(order, {}, [](const Entry* entry) {
      return std::pair(field_count(entry->first), entry->second.order);
    });
    // A rule for most instances of a class can break the others, which the next round repairs.
    for (std::size_t written = SIZE_MAX; written != mapping_.rules().size();) {
      written = mapping_.rules().size();
      for (const Entry* entry : order) add_rule_for(entry->first, entry->second);
    }
    return in_model_order();
  }

 private:
  using Entry = std::pair<const std::string, WantedMapping>;

  bool is_golden_module(const std::string& path) const { return golden_.classes().contains(path); }

  /// If most layers keep their number or name, the single rule `layers: blocks` replaces a rule for each
  /// layer.
  void add_containers() {
    // The keys are the container and its golden path.
    std::map<std::string, std::map<std::string, std::vector<const WantedMapping*>>> votes;
    for (const auto& [path, wanted] : wanted_) {
      if (wanted.golden_path.empty() || last_field(wanted.golden_path) != last_field(path)) continue;
      votes[std::string(without_last_fields(path, 1))]
           [std::string(without_last_fields(wanted.golden_path, 1))]
               .push_back(&wanted);
    }
    for (const auto& [container, golden_paths] : votes) {
      const auto& [golden_path, voters] =
          *std::ranges::max_element(golden_paths, {}, [](const auto& vote) { return vote.second.size(); });
      const bool is_free =
          !target_.classes().contains(container) && !container.empty() && !golden_path.empty();
      if (is_free && voters.size() > 1 && !below(golden_path, enclosing_golden_path(container)).empty())
        wanted_[container] = {golden_path, "", voters.front()->order};
    }
  }

  /// Returns the golden path of the nearest enclosing module that has one.
  std::string enclosing_golden_path(std::string_view path) const {
    for (path = without_last_fields(path, 1); !path.empty(); path = without_last_fields(path, 1)) {
      const auto wanted = wanted_.find(std::string(path));
      if (wanted != wanted_.end() && !wanted->second.golden_path.empty()) return wanted->second.golden_path;
    }
    return "";
  }

  void add_rule_for(const std::string& path, const WantedMapping& wanted) {
    std::vector<LayerMapping::Step> steps;
    const std::string now = mapping_.translate(path, target_, &steps);
    if (wanted.golden_path.empty() ? !is_golden_module(now) : now == wanted.golden_path) return;
    for (const LayerMapping::Step& step : std::views::reverse(steps)) {
      const std::string key(below(path, std::string_view(path).substr(0, step.consumed)));
      const std::string value =
          wanted.golden_path.empty()
              ? std::string(kNoPartner).append(last_field(path))
              : std::string(below(wanted.golden_path, std::string_view(now).substr(0, step.written)));
      if (value.empty() || mapping_.has_rule(step.class_name, key)) continue;
      if (step.consumed > 0 &&
          !suits_most_instances(step.class_name, key, wanted.golden_path.empty() ? "" : value))
        continue;
      mapping_.add({step.class_name, key, value,
                    wanted.golden_path.empty()
                        ? "has no partner, although the golden has a layer of this name"
                        : wanted.doubt});
      orders_.push_back(wanted.order);
      return;
    }
  }

  /// An empty `value` means that the module stays unmatched.
  bool suits_most_instances(const std::string& class_name, const std::string& key,
                            const std::string& value) const {
    const auto instances = instances_.find(class_name);
    if (instances == instances_.end()) return true;
    std::map<std::string_view, std::size_t> votes;  // by the value that an instance needs
    std::size_t broken = 0;
    for (const Entry* instance : instances->second) {
      const auto inner = wanted_.find(join_fields(instance->first, key));
      if (inner == wanted_.end()) continue;
      const std::string& golden_path = inner->second.golden_path;
      const std::string_view needed = below(golden_path, instance->second.golden_path);
      if (!golden_path.empty() && needed.empty())
        continue;  // Its partner is elsewhere, which no rule of this class can express.
      if (!golden_path.empty() || value.empty()) ++votes[needed];
      const bool is_right_as_it_is = needed == key && needed != value;
      broken += is_right_as_it_is || (golden_path.empty() && !value.empty() &&
                                      is_golden_module(join_fields(instance->second.golden_path, value)))
                    ? 1
                    : 0;
    }
    const std::size_t covered = votes[value];
    return std::ranges::all_of(votes, [&](const auto& vote) { return vote.second <= covered; }) &&
           (broken == 0 || covered > broken);
  }

  LayerMapping in_model_order() const {
    std::map<std::string_view, std::size_t> class_order;  // Outer classes are seen first, so they come first.
    std::vector<std::size_t> positions;
    for (const Rule& rule : mapping_.rules()) {
      class_order.try_emplace(rule.class_name, rule.class_name == kTopLayer ? 0 : class_order.size() + 1);
      positions.push_back(positions.size());
    }
    sort_stably(positions, {}, [&](std::size_t i) {
      return std::pair(class_order[mapping_.rules()[i].class_name], orders_[i]);
    });
    LayerMapping sorted;
    for (const std::size_t i : positions) sorted.add(mapping_.rules()[i]);
    return sorted;
  }

  WantedMappings wanted_;
  const Scopes& target_;
  const Scopes& golden_;
  std::map<std::string, std::vector<const Entry*>> instances_;  // by class; only those with a golden path
  LayerMapping mapping_;
  std::vector<std::size_t> orders_;  // by rule
};

/// Returns the path of the nearest enclosing module, which is empty at the top level.
std::string outer_of(std::string_view path, const WantedMappings& mappings) {
  std::string outer(without_last_fields(path, 1));
  while (!outer.empty() && !mappings.contains(outer)) outer.resize(without_last_fields(outer, 1).size());
  return outer;
}

/// Returns the golden path that the module would have if it kept its name. It is empty if the enclosing
/// module has no partner.
std::string same_name_path(const std::string& path, const std::string& outer,
                           const WantedMappings& mappings) {
  if (outer.empty()) return path;
  const std::string& outer_golden_path = mappings.at(outer).golden_path;
  return outer_golden_path.empty() ? "" : outer_golden_path + path.substr(outer.size());
}

/// A module with the same position, name and class on both sides is the same module, even if its shapes
/// differ. That is a fault to show, not a reason to leave it out. But among renamed siblings, an equal name
/// is chance.
void pair_equal_names(const Outline& golden, const std::set<std::string>& taken, WantedMappings& mappings,
                      const Scopes& target_scopes) {
  std::map<std::string, std::string> unpaired;  // classes by golden path
  for (const Module& module : std::span(golden).first(golden.size() - 1)) {
    if (!taken.contains(module.path)) unpaired[module.path] = module.class_name;
  }
  std::set<std::string> with_renamed_children;
  for (const auto& [path, wanted] : mappings) {
    unpaired.erase(wanted.golden_path);
    const std::string outer = outer_of(path, mappings);
    const std::string same_name = same_name_path(path, outer, mappings);
    if (!wanted.golden_path.empty() && !same_name.empty() && wanted.golden_path != same_name)
      with_renamed_children.insert(outer);
  }
  // In this order a module comes before its contents.
  for (auto& [path, wanted] : mappings) {
    const std::string outer = outer_of(path, mappings);
    if (!wanted.golden_path.empty() || with_renamed_children.contains(outer)) continue;
    const auto same_name = unpaired.find(same_name_path(path, outer, mappings));
    if (same_name == unpaired.end() || same_name->second != class_at(path, target_scopes)) continue;
    wanted.golden_path = same_name->first;
    unpaired.erase(same_name);
  }
}

std::string joined_path(const Outline& outline, std::span<const std::size_t> siblings) {
  std::string path = outline[siblings.front()].path;
  for (const std::size_t sibling : siblings.subspan(1))
    path.append(1, kJoiningSign).append(last_field(outline[sibling].path));
  return path;
}

}  // namespace

Suggestion suggest_mapping(const ModuleTree& target, const ModuleTree& golden) {
  const Scopes target_scopes(target);
  const Scopes golden_scopes(golden);
  Outline target_outline = outline_of(target, target_scopes);
  Outline golden_outline = outline_of(golden, golden_scopes);
  remove_vocabulary_padding(target_outline, golden_outline);
  std::vector<ModulePair> pairs = align_outlines(target_outline, golden_outline);
  unpair_holders_of_parts(target_outline, golden_outline, pairs);
  const std::vector<FusedLayer> fused_layers = find_fused_layers(target_outline, golden_outline, pairs);
  WantedMappings mappings;
  for (std::size_t i = 0; i + 1 < target_outline.size(); ++i) mappings[target_outline[i].path].order = i;
  for (const ModulePair& pair : pairs) {
    mappings[target_outline[pair.target].path] = {golden_outline[pair.golden].path, pair.doubt, pair.target};
  }
  std::set<std::string> fused_goldens;
  for (const FusedLayer& layer : fused_layers) {
    for (const std::size_t part : layer.targets) mappings.erase(target_outline[part].path);
    for (const std::size_t part : layer.goldens) fused_goldens.insert(golden_outline[part].path);
  }
  pair_equal_names(golden_outline, fused_goldens, mappings, target_scopes);

  Suggestion suggestion{.modules = target_outline.size() - 1};
  for (const auto& [path, wanted] : mappings) suggestion.paired += wanted.golden_path.empty() ? 0 : 1;
  for (const FusedLayer& layer : fused_layers) {
    mappings[joined_path(target_outline, layer.targets)] = {joined_path(golden_outline, layer.goldens), "",
                                                            layer.targets.front()};
    suggestion.paired += layer.targets.size();
  }
  suggestion.mapping = RuleWriter(std::move(mappings), target_scopes, golden_scopes).write();
  return suggestion;
}

}  // namespace ascendtool::mapping
