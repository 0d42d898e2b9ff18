#pragma once

#include <span>
#include <string>
#include <string_view>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// Describes one column of the result. Its position in the table is its number for `-alg`.
struct Metric {
  std::string_view name;
  /// This is null for StandardDeviation, which consists of four numbers.
  double Metrics::* value;

  bool is_relative() const { return name.find("Relative") != std::string_view::npos; }
  bool is_cosine() const { return value == &Metrics::cosine_similarity; }
  bool is_kullback_leibler() const { return value == &Metrics::kullback_leibler_divergence; }
};

std::span<const Metric> metric_table();

/// Finds a metric by its number, or by its name in any letter case. Returns null if there is none.
const Metric* find_metric(std::string_view name_or_number);

/// Returns the text of the cell as msaccucmp prints it.
std::string metric_text(const Metric& metric, const Measurement& measurement);

/// Returns why the cosine is meaningless in this case, or an empty text if it is meaningful.
std::string_view cosine_note(CosineCase cosine_case);

}  // namespace ascendtool::metrics
