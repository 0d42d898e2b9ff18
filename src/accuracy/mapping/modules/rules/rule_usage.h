#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/rules/layer_mapping.h"

namespace ascendtool::mapping {

/// Records the effect of each rule of a user's mapping, so that we can warn about rules that do nothing. A
/// pipeline stage has only some of the layers, so this is known only after all dumps are added.
class RuleUsage {
 public:
  RuleUsage() = default;
  /// Records the effects on one pair of dumps.
  RuleUsage(const LayerMapping& mapping, const Scopes& target, const Scopes& golden);

  void add(const RuleUsage& other);

  /// Returns a sentence for each class and each rule of the file that matches nothing.
  std::vector<std::string> warnings_for(const MappingFile& file) const;

 private:
  /// If a rule has several effects, the last in this list counts.
  enum class Effect : std::uint8_t {
    kNone,
    kBlocked,  ///< The golden lacks the enclosing module, so the rule cannot be checked.
    kMisses,
    kHits,
  };

  std::string fault_of(const Rule& rule, Effect effect) const;

  std::vector<Effect> effects_;  // by rule
  std::set<std::string> target_classes_;
  std::set<std::string> target_fields_;
  std::set<std::string> golden_fields_;
};

}  // namespace ascendtool::mapping
