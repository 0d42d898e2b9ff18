#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "base/parallel/workers.h"
#include "profile/analysis/overview.h"
#include "profile/scan/time_totals.h"
#include "profile/store/store.h"

namespace ascendtool::profile {

/// Collects what a diff needs of the single kernels and events of one side. It is thread-safe.
class SideDetails {
 public:
  /// Without `steps`, only the order of the kernels is collected, and no totals.
  explicit SideDetails(std::optional<StepChoice> steps) : steps_(std::move(steps)) {}

  void add(const RankCapture& capture, std::span<const Call> calls, RankReader* file);
  /// `captures` are those of the store, in its order. One whose file is damaged gets no details.
  void add_stored(Store& store, std::span<const RankCapture> captures, Workers& workers);

  /// Gives the captures their kernels' order, and leaves only the chosen steps with their kernels. Throws an
  /// Error that names `path` if a chosen step is missing.
  void apply_to(const std::string& path, Overview& overview) const;

  CaptureTotals totals_of(const CaptureOverview& capture) const;

 private:
  struct Details {
    std::shared_ptr<const KernelOrder> order;
    std::string totals;  ///< They are compressed, because a cluster may have thousands.
  };

  bool is_chosen(const std::optional<std::string>& step) const;
  void add_call(std::string_view step, std::string_view name, double ns, TimeTotals& totals) const;
  void add_file(const RankCapture& capture, TimeTotals calls, RankReader* file);
  void keep_chosen_steps(Overview& overview) const;

  std::optional<StepChoice> steps_;
  std::mutex mutex_;
  std::map<std::string, Details> by_path_;
};

}  // namespace ascendtool::profile
