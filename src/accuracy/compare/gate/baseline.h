#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ascendtool::compare {

inline constexpr std::string_view kBaselineMetric = "RelativeEuclideanDistance";

struct BaselineRow {
  std::string tensor;
  std::optional<double> distance;  ///< none if the row had no metrics
};

/// An earlier result CSV, ours or msaccucmp's, without its bare rows.
struct Baseline {
  std::string name;  ///< "device_model_step" in a batch, else empty
  std::vector<BaselineRow> rows;
};

/// `path` is a result, or a folder of them. Of a folder's files for one name, the latest are taken: as many
/// as `names` has of that name, or one. Throws a FileError.
std::vector<Baseline> read_baselines(const std::string& path, const std::vector<std::string>& names);

}  // namespace ascendtool::compare
