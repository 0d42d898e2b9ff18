#pragma once

#include "base/record.h"
#include "metrics/closeness.h"
#include "metrics/measurement.h"
#include "metrics/value_counts.h"

// What is measured, as it is sent to another process.

namespace ascendtool {

ASCENDTOOL_ALL_FIELDS(Metrics, cosine, max_absolute, accumulated, distance, divergence, my_mean, my_deviation,
                      golden_mean, golden_deviation, mean_absolute, root_mean_square, max_relative,
                      mean_relative)

namespace metrics {

ASCENDTOOL_ALL_FIELDS(Measurement, values, cosine_case, error, finite_values)
ASCENDTOOL_ALL_FIELDS(Closeness, non_finite_differ, cosine, distance, max_absolute, max_relative, within_one,
                      within_five, error)
ASCENDTOOL_ALL_FIELDS(AbnormalCounts, nan, infinite, saturated)

}  // namespace metrics
}  // namespace ascendtool
