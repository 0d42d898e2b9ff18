#pragma once

#include "accuracy/metrics/closeness.h"
#include "accuracy/metrics/error_pattern.h"
#include "accuracy/metrics/measurement.h"
#include "accuracy/metrics/value_counts.h"
#include "base/record.h"

// These field lists let measurements be sent to another process.

namespace ascendtool {

ASCENDTOOL_ALL_FIELDS(Metrics, cosine, max_absolute, accumulated, distance, divergence, target_mean,
                      target_deviation, golden_mean, golden_deviation, mean_absolute, root_mean_square,
                      max_relative, mean_relative)

namespace metrics {

ASCENDTOOL_ALL_FIELDS(ErrorTraits, elements, norm_change, peak, peak_share)
ASCENDTOOL_ALL_FIELDS(ErrorPattern, kind, gain, places, count, is_last_row, is_whole_rows, first_column,
                      last_column)
ASCENDTOOL_ALL_FIELDS(Measurement, values, cosine_case, error, traits, finite_values, is_all_nan)
ASCENDTOOL_ALL_FIELDS(Closeness, non_finite_differ, cosine, distance, max_absolute, max_relative, within_one,
                      within_five, is_all_nan, error, traits)
ASCENDTOOL_ALL_FIELDS(AbnormalCounts, nan, infinite, saturated)

}  // namespace metrics
}  // namespace ascendtool
