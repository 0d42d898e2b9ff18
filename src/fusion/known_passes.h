#pragma once

#include <string_view>

#include "fusion/dataflow.h"

namespace ascendtool::fusion {

/// A fusion that some versions of the compiler make on some chips.
struct KnownPass {
  std::string_view name;
  /// This is a sequence pattern, whose steps list types or name one class.
  std::string_view shape;
  std::string_view limits;   ///< the limits that the vendor states, if any
  bool needs_chain = false;  ///< Each member may read only the member before it.
};

/// Returns the most specific pass for the members' types and classes in this order, or null if there is none.
const KnownPass* known_pass_for(const Dataflow& flow, const Positions& members);

/// Returns the empty string for a pass that is unknown.
std::string_view limits_of_pass(std::string_view name);

}  // namespace ascendtool::fusion
