#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ascendtool::diagnosis {

inline constexpr std::string_view kBaselineMetric = "RelativeEuclideanDistance";

struct BaselineRow {
  std::string tensor;
  std::optional<double> distance;  ///< empty if the row had no metrics
};

/// The tensors' rows of an earlier result CSV, which may be ours or msaccucmp's.
struct Baseline {
  std::string name;  ///< "device_model_step" in a batch, else empty
  std::vector<BaselineRow> rows;
  std::string warning;  ///< counts the rows that were left out; empty if there are none
};

/// `path` is a result file, or a folder of them. If a folder has several files for one name, the latest are
/// taken: as many as `names` has of that name, and at least one. Throws a FileError.
std::vector<Baseline> read_baselines(const std::string& path, const std::vector<std::string>& names);

}  // namespace ascendtool::diagnosis
