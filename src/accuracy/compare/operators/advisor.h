#pragma once

#include <optional>
#include <string>

#include "accuracy/compare/operators/run.h"

namespace ascendtool::compare::operators {

/// Holds what msaccucmp's advisor would say about a result. Its thresholds and words are fixed, because
/// scripts look for them.
struct Advice {
  std::string detection;
  std::optional<std::size_t> index;
  std::string text;
};

/// In a batch, the advice is about the first result that has a problem.
Advice advise(const Run& run);

}  // namespace ascendtool::compare::operators
