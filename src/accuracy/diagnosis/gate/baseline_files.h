#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/csv_table.h"

// A baseline is an earlier result CSV, which may be ours or the vendor's.

namespace ascendtool::diagnosis {

inline constexpr std::string_view kBaselineMetric = "RelativeEuclideanDistance";

struct BaselineRow {
  std::string tensor;
  std::optional<double> distance;  ///< empty if the row had no metrics
};

struct Baseline {
  std::string name;  ///< that of the Comparison which it is for
  std::vector<BaselineRow> rows;
  std::string warning;  ///< counts the rows that were left out; empty if there are none
};

/// Reads the results of operator dumps. `path` is a result file, or a folder of them. If a folder has several
/// files for one name, the latest are taken: as many as `names` has of that name, and at least one. Throws a
/// FileError.
std::vector<Baseline> read_baselines(const std::string& path, const std::vector<std::string>& names);

/// Marks the `results` that were written beside the baseline by which they were judged. Otherwise a result
/// that failed would be the next run's baseline, and an error could double with each run that passed.
void keep_from_baselines(const std::string& baseline_path, std::span<const std::string> results);

/// Returns the names of the files in `folder` that may serve as a baseline, sorted.
std::vector<std::string> baseline_candidates(const std::string& folder);

/// Throws a FileError if the table's current row is cut short, as it may end in a number that has lost
/// digits.
void require_whole_row(const CsvTable& table, std::size_t last_used_column, const std::string& path);

/// Returns nothing unless the cell is a number, which may have a spreadsheet's decimal comma.
std::optional<double> parse_result_number(std::string_view cell);

}  // namespace ascendtool::diagnosis
