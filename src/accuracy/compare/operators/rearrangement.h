#pragma once

#include <cstdint>
#include <vector>

#include "accuracy/mapping/operators/pairing.h"

namespace ascendtool::compare::operators {

/// Says how a tensor holds the golden's values in other places.
struct Rearrangement {
  enum class Kind : std::uint8_t {
    kNone,
    kTransposed,
    kReshaped,         ///< only the shape differs
    kColumnsPermuted,  ///< the positions along the last axis changed places
    kPadded,           ///< one side is the start of the other, along each axis
  };

  Kind kind = Kind::kNone;
  std::vector<std::size_t> axes;  ///< for kTransposed: axis i of the target is axis `axes[i]` of the golden
};

/// Judges by samples of the two tensors, whose shapes may differ. Throws a FileError if a file is cut short.
Rearrangement find_rearrangement(const mapping::ViewPair& views);

}  // namespace ascendtool::compare::operators
