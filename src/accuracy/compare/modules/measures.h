#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// A cell of a numeric column.
struct MeasureCell {
  std::optional<double> number;
  std::string_view word;  ///< in place of a number: "unsupported", "shape unmatched", "N/A"
  /// A gate judges this. It is NaN if the word means a fault, and empty if there is nothing to judge.
  std::optional<double> judged;
};

/// A numeric column of the table, which gates can refer to.
struct Measure {
  std::string_view name;
  MeasureCell (*of)(const ItemPair& pair);
  bool is_percentage = false;
};

/// Returns the differences and then the statistics of each side, in the order of the table. Checksums have
/// none.
std::span<const Measure> measures_of(dump::DumpMode mode);

/// Returns the measure that a condition names, or null. Besides the table's, tensor dumps have the relative
/// Euclidean distance.
const Measure* find_measure(dump::DumpMode mode, std::string_view name);

/// This many measures of a tensor dump are computed from its files. They come first.
inline constexpr std::size_t kTensorMeasures = 6;

/// Returns whether both tensors of a pair have what the mode compares: checksums, statistics or files.
bool has_values(const ItemPair& pair, dump::DumpMode mode);

/// Returns whether the pair is a result that has elements, but nothing by which to compare them. The dumper
/// computes no statistics for 8-bit floats, for example.
bool lacks_values(const ItemPair& pair, dump::DumpMode mode);

/// Returns the error that the locator goes by. Without tensor files it is estimated from the statistics.
/// `largest_norm` is the largest among a gradient node's goldens, and 0 for other nodes.
double error_of(const ItemPair& pair, dump::DumpMode mode, double largest_norm);

/// Returns the relative error of the norms, or 0 if that is no number.
double norm_error(const ItemPair& pair);

std::optional<double> finite_statistic(const dump::Item& item, dump::Statistic statistic);

/// Returns the largest finite value of the item's type if that is a narrow float, and infinity otherwise.
double saturation_of(const dump::ItemForm& form);

}  // namespace ascendtool::compare::modules
