#include "accuracy/mapping/modules/rules/rule_usage.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using ScopePaths = std::unordered_set<std::string_view>;

/// Returns the scopes, and the enclosing levels that have no node.
ScopePaths paths_of(const Scopes& scopes) {
  ScopePaths paths{""};
  for (std::string_view path : scopes.all()) {
    while (paths.insert(path).second) path = dump::without_last_fields(path, 1);
  }
  return paths;
}

std::set<std::string> fields_of(const ScopePaths& paths) {
  std::set<std::string> fields;
  for (const std::string_view path : paths) fields.insert(std::string(dump::last_field(path)));
  return fields;
}

/// Suggests a replacement for the first field of the path that the model lacks.
std::string suggest_field(std::string_view path, const std::set<std::string>& fields) {
  for (const std::string_view field : split(path, '.')) {
    if (!fields.contains(std::string(field)))
      return suggest_nearest(field, std::vector(fields.begin(), fields.end()));
  }
  return "";
}

}  // namespace

RuleUsage::RuleUsage(const LayerMapping& mapping, const Scopes& target, const Scopes& golden)
    : effects_(mapping.rules().size()), target_classes_{std::string(kTopLayer)} {
  const ScopePaths target_paths = paths_of(target);
  const ScopePaths golden_paths = paths_of(golden);
  target_fields_ = fields_of(target_paths);
  golden_fields_ = fields_of(golden_paths);
  for (const std::string_view path : target_paths) target_classes_.insert(class_at(path, target));

  const auto effect_of = [&](const Rule& rule, std::string_view enclosing) {
    if (golden_paths.size() == 1 || !golden_paths.contains(enclosing)) return Effect::kBlocked;
    return golden_paths.contains(dump::join_fields(enclosing, rule.value)) ? Effect::kHits : Effect::kMisses;
  };
  std::size_t hits = 0;
  std::vector<LayerMapping::Step> steps;
  for (const std::string& scope : target.all()) {
    if (hits == effects_.size()) break;
    steps.clear();
    const std::string translated = mapping.translate(scope, target, &steps);
    for (const LayerMapping::Step& step : steps) {
      if (step.rule == nullptr) continue;
      const std::string_view enclosing = std::string_view(translated).substr(0, step.written);
      Effect& best = effects_[static_cast<std::size_t>(step.rule - mapping.rules().data())];
      if (best != Effect::kHits) {
        best = std::max(best, effect_of(*step.rule, enclosing));
        hits += static_cast<std::size_t>(best == Effect::kHits);
      }
    }
  }
}

void RuleUsage::add(const RuleUsage& other) {
  effects_.resize(std::max(effects_.size(), other.effects_.size()));
  for (std::size_t i = 0; i < other.effects_.size(); ++i)
    effects_[i] = std::max(effects_[i], other.effects_[i]);
  target_classes_.insert(other.target_classes_.begin(), other.target_classes_.end());
  target_fields_.insert(other.target_fields_.begin(), other.target_fields_.end());
  golden_fields_.insert(other.golden_fields_.begin(), other.golden_fields_.end());
}

std::vector<std::string> RuleUsage::warnings_for(const MappingFile& file) const {
  constexpr std::size_t kMaxRulesShown = 5;
  std::vector<std::string> faults;
  const std::vector<std::string> classes(target_classes_.begin(), target_classes_.end());
  for (const std::string& name : file.class_names) {
    if (!target_classes_.contains(name))
      faults.push_back(fmt::format("the target has no class {}{}", name, suggest_nearest(name, classes)));
  }
  std::size_t unused = 0;
  for (std::size_t i = 0; i < effects_.size(); ++i) {
    const Rule& rule = file.mapping.rules()[i];
    const bool is_unused = effects_[i] == Effect::kNone ||
                           (effects_[i] == Effect::kMisses && !rule.value.starts_with(kNoPartner));
    if (is_unused && target_classes_.contains(rule.class_name) && ++unused <= kMaxRulesShown)
      faults.push_back(fault_of(rule, effects_[i]));
  }
  if (unused > kMaxRulesShown)
    faults.push_back(fmt::format("the same holds for {}", count_of(unused - kMaxRulesShown, "more rule")));
  return faults;
}

std::string RuleUsage::fault_of(const Rule& rule, Effect effect) const {
  const std::string start = fmt::format("`{}: {}` under {}", rule.key, rule.value, rule.class_name);
  if (effect == Effect::kMisses)
    return start + " leads to nothing in the golden" + suggest_field(rule.value, golden_fields_);
  const bool is_reversed = golden_fields_.contains(std::string(dump::last_field(rule.key))) &&
                           !target_fields_.contains(std::string(dump::last_field(rule.key))) &&
                           target_fields_.contains(std::string(dump::last_field(rule.value)));
  return start + " applies to nothing in the target" +
         (is_reversed ? "; the target's name comes first" : suggest_field(rule.key, target_fields_));
}

}  // namespace ascendtool::mapping
