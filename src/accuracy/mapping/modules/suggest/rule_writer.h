#pragma once

#include <map>
#include <string>

#include "accuracy/mapping/modules/layer_mapping.h"

namespace ascendtool::mapping {

/// What a target module's path should translate to.
struct Wish {
  std::string image;  ///< empty if it has no partner, and must not get one by the accident of its name
  std::string doubt;
  std::size_t order = 0;  ///< in the model
};

/// Few rules that fulfil all the wishes, which are by target path. A rule is written for a class where it
/// suits most of its instances; the others get a longer key under an ancestor.
LayerMapping write_rules(std::map<std::string, Wish> wishes, const Scopes& target, const Scopes& golden);

}  // namespace ascendtool::mapping
