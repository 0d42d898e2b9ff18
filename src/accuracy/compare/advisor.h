#pragma once

#include <optional>
#include <string>

#include "accuracy/compare/run.h"

namespace ascendtool::compare {

/// msaccucmp's reading of a result, by its fixed thresholds. Scripts look for its words.
struct Advice {
  std::string detection;
  std::optional<std::size_t> index;
  std::string text;
};

/// In a batch, for the first result that gives cause for any.
Advice advise(const Run& run);

}  // namespace ascendtool::compare
