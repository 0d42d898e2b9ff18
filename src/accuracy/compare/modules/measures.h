#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// A cell of a numeric column.
struct Figure {
  std::optional<double> number;
  std::string_view word;  ///< in place of a number: "unsupported", "shape unmatched", "N/A"
  /// What a gate judges: NaN where the word means a fault, and nothing where there is nothing to judge.
  std::optional<double> judged;
};

/// A numeric column of the table, which gates can refer to.
struct Measure {
  std::string_view name;
  Figure (*of)(const ItemPair& pair);
  bool is_percentage = false;
};

/// The differences, and then the statistics of each side, in the order of the table. None for checksums.
std::span<const Measure> measures_of(dump::DumpMode mode);

/// The first of a tensor dump's measures are computed from its files.
inline constexpr std::size_t kTensorMeasures = 6;

}  // namespace ascendtool::compare::modules
