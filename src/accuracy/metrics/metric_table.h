#pragma once

#include <span>
#include <string>
#include <string_view>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// One column of the result. Its position in the table is its number for `-alg`.
struct Metric {
  std::string_view name;
  /// Null for StandardDeviation, which is four numbers.
  double Metrics::* value;

  bool is_cosine() const { return value == &Metrics::cosine_similarity; }
  bool is_kullback_leibler() const { return value == &Metrics::kullback_leibler_divergence; }
};

std::span<const Metric> metric_table();

/// By name in any letter case, or by number. Null if there is none.
const Metric* find_metric(std::string_view name_or_number);

/// The cell, as msaccucmp prints it.
std::string metric_text(const Metric& metric, const Measurement& measurement);

/// Why the cosine says nothing here; empty if it does.
std::string_view cosine_note(CosineCase cosine_case);

}  // namespace ascendtool::metrics
