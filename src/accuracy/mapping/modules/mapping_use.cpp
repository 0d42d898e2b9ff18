#include "accuracy/mapping/modules/mapping_use.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using Places = std::unordered_set<std::string_view>;

/// The scopes, and the levels around them that have no node.
Places places_of(const Scopes& scopes) {
  Places places{""};
  for (std::string_view path : scopes.all()) {
    while (places.insert(path).second) path = dump::without_last_fields(path, 1);
  }
  return places;
}

std::set<std::string> fields_of(const Places& places) {
  std::set<std::string> fields;
  for (const std::string_view place : places) fields.insert(std::string(dump::last_field(place)));
  return fields;
}

/// For the first field of the path that the model lacks.
std::string suggest_field(std::string_view path, const std::set<std::string>& fields) {
  for (const std::string_view field : split(path, '.')) {
    if (!fields.contains(std::string(field)))
      return suggest_nearest(field, std::vector(fields.begin(), fields.end()));
  }
  return "";
}

}  // namespace

MappingUse::MappingUse(const LayerMapping& mapping, const Scopes& target, const Scopes& golden)
    : effects_(mapping.rules().size()), target_classes_{std::string(kTopLayer)} {
  const Places target_places = places_of(target);
  const Places golden_places = places_of(golden);
  target_fields_ = fields_of(target_places);
  golden_fields_ = fields_of(golden_places);
  for (const std::string_view place : target_places) target_classes_.insert(class_at(place, target));

  const auto effect_of = [&](const Rule& rule, std::string_view around) {
    if (golden_places.size() == 1 || !golden_places.contains(around)) return Effect::kBlocked;
    return golden_places.contains(dump::join_fields(around, rule.value)) ? Effect::kHits : Effect::kMisses;
  };
  std::size_t hits = 0;
  std::vector<LayerMapping::Stop> stops;
  for (const std::string& scope : target.all()) {
    if (hits == effects_.size()) break;
    stops.clear();
    const std::string image = mapping.translate(scope, target, &stops);
    for (const LayerMapping::Stop& stop : stops) {
      if (stop.rule == nullptr) continue;
      const std::string_view around = std::string_view(image).substr(0, stop.written);
      Effect& best = effects_[static_cast<std::size_t>(stop.rule - mapping.rules().data())];
      if (best != Effect::kHits) {
        best = std::max(best, effect_of(*stop.rule, around));
        hits += static_cast<std::size_t>(best == Effect::kHits);
      }
    }
  }
}

void MappingUse::add(const MappingUse& other) {
  effects_.resize(std::max(effects_.size(), other.effects_.size()));
  for (std::size_t i = 0; i < other.effects_.size(); ++i)
    effects_[i] = std::max(effects_[i], other.effects_[i]);
  target_classes_.insert(other.target_classes_.begin(), other.target_classes_.end());
  target_fields_.insert(other.target_fields_.begin(), other.target_fields_.end());
  golden_fields_.insert(other.golden_fields_.begin(), other.golden_fields_.end());
}

std::vector<std::string> MappingUse::faults_of(const MappingFile& file) const {
  constexpr std::size_t kMostRulesShown = 5;
  std::vector<std::string> faults;
  const std::vector<std::string> classes(target_classes_.begin(), target_classes_.end());
  for (const std::string& name : file.class_names) {
    if (!target_classes_.contains(name))
      faults.push_back(fmt::format("the target has no class {}{}", name, suggest_nearest(name, classes)));
  }
  std::size_t idle = 0;
  for (std::size_t i = 0; i < effects_.size(); ++i) {
    const Rule& rule = file.mapping.rules()[i];
    const bool is_idle = effects_[i] == Effect::kNone ||
                         (effects_[i] == Effect::kMisses && !rule.value.starts_with(kNoPartner));
    if (is_idle && target_classes_.contains(rule.class_name) && ++idle <= kMostRulesShown)
      faults.push_back(fault_of(rule, effects_[i]));
  }
  if (idle > kMostRulesShown)
    faults.push_back(fmt::format("the same holds for {}", count_of(idle - kMostRulesShown, "more rule")));
  return faults;
}

std::string MappingUse::fault_of(const Rule& rule, Effect effect) const {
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
