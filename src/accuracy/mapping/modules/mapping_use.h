#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/layer_mapping.h"

namespace ascendtool::mapping {

/// What came of a mapping that a person wrote, to point out the rules that do nothing. A pipeline stage has
/// only some of the layers, so that is known only after all dumps.
class MappingUse {
 public:
  MappingUse() = default;
  /// For one pair of dumps.
  MappingUse(const LayerMapping& mapping, const Scopes& target, const Scopes& golden);

  void add(const MappingUse& other);

  /// A sentence for each class and rule of the file that names nothing.
  std::vector<std::string> faults_of(const MappingFile& file) const;

 private:
  /// Of several, the last counts.
  enum class Effect : std::uint8_t {
    kNone,
    kBlocked,  ///< the golden lacks the module around it, so nothing can be said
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
