#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "accuracy/diagnosis/gate/outcome.h"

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

/// The part of a gate that judges each comparison against the earlier result of the same name.
class BaselineGate {
 public:
  /// `is_partial_batch` says that the user chose a part of a batch, so a result may be missing on purpose.
  BaselineGate(std::vector<Baseline> baselines, double factor, bool is_partial_batch)
      : waiting_(std::move(baselines)), factor_(factor), is_partial_batch_(is_partial_batch) {}

  void judge(const Comparison& comparison, std::size_t result, FailureList& failures);

  /// Adds a failure to the last result for each baseline that no comparison came for.
  void finish(std::size_t last_result, FailureList& failures) const;

 private:
  std::vector<Baseline> waiting_;
  double factor_;
  bool is_partial_batch_;
  bool has_judged_ = false;
};

}  // namespace ascendtool::diagnosis
