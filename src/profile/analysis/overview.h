#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/model/kernel_order.h"

namespace ascendtool::profile {

/// Summarises one step over all ranks.
struct StepOverview {
  std::optional<std::string> name;
  std::size_t ranks = 0;
  /// This is the sum of the four parts below, for the rank that took longest.
  double longest_ns = 0;
  /// This adds the preparing time that cannot be judged, and the tail of the last step.
  double at_most_ns = 0;
  // The four parts are means over the ranks.
  double computing_ns = 0;
  double exposed_ns = 0;
  double free_ns = 0;
  double preparing_ns = 0;  ///< the idle time before the device's first task, such as for loading data

  static constexpr std::array kTimes{&StepOverview::longest_ns,   &StepOverview::at_most_ns,
                                     &StepOverview::computing_ns, &StepOverview::exposed_ns,
                                     &StepOverview::free_ns,      &StepOverview::preparing_ns};
};

/// Holds what profile-diff needs of one capture.
struct CaptureOverview {
  std::string path;  ///< empty for a rank that is known only from an output of msprof-analyze
  CaptureKind kind = CaptureKind::kFile;
  Source source = Source::kText;
  std::optional<Rank> rank;
  std::string host;
  std::optional<std::int64_t> device;
  std::vector<Step> steps;
  bool has_imported_steps = false;
  std::vector<KernelTotal> kernels;
  bool has_kernel_types = false;
  bool has_kernels_from_timeline = false;
  bool has_steps_from_timeline = false;
  std::shared_ptr<const KernelOrder> kernel_order;  ///< only for a capture of at most one step; may be null
  bool has_chosen_steps = false;  ///< If so, the steps and kernels are only those that the user chose.
  /// If the capture's last step is among the chosen ones, this has all its steps.
  std::shared_ptr<const CaptureOverview> whole;
  std::int64_t device_tasks = 0;  ///< the slices of the timeline that ran on the device
  MemorySummary memory;
  std::vector<Warning> warnings;
};

/// Says where the time and the memory of a whole profile went.
struct Overview {
  std::vector<CaptureOverview> captures;  ///< The captures of a rank are in the order of their numbers.
  std::string profiler_level;             ///< empty if it is unknown
  std::vector<StepOverview> steps;        ///< in step order
  std::vector<KernelTotal> kernels;       ///< summed over all captures, longest first
  std::size_t kernel_captures = 0;        ///< the captures that have kernels
  std::optional<std::int64_t> peak_allocated_bytes;
  std::optional<std::int64_t> peak_reserved_bytes;
  std::optional<Rank> peak_memory_rank;  ///< the rank that reserved the most memory
};

/// Summarises the steps of captures that ran at the same time. The result is in step order.
std::vector<StepOverview> steps_of_run(const std::vector<const CaptureOverview*>& captures);

/// `imported_steps` are used for the ranks whose captures have no steps, unless the other captures or the
/// profile's `warnings` show that they are from another run.
Overview overview_of(const std::vector<const RankCapture*>& captures,
                     std::span<const RankStep> imported_steps, std::span<const Warning> warnings = {});

Overview overview_of(std::span<const RankCapture> captures, std::span<const RankStep> imported_steps,
                     std::span<const Warning> warnings = {});
Overview overview_of(const Profile& profile);

}  // namespace ascendtool::profile
