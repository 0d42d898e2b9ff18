#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/analysis/overview.h"

// These functions decide which rank of one profile is compared with which of the other, and by what.

namespace ascendtool::profile {

/// Messages call the two sides by their names in the usage line.
inline constexpr std::string_view kBefore = "BEFORE";
inline constexpr std::string_view kAfter = "AFTER";

/// Names the time that decides what "slower" means.
enum class Measure : std::uint8_t {
  kSteps,    ///< Both sides have named steps.
  kKernels,  ///< A capture without steps is idle between launches, for reasons that are not the kernels'.
  kCapture,  ///< All named steps of one side together are set against the other's whole capture.
};

/// Holds the repeated captures of one rank, oldest first. It is never empty. Captures without a rank belong
/// together if they ran on the same device of the same host.
using RankRuns = std::vector<CaptureOverview>;

/// `before[i]` is the partner of `after[i]`.
struct RankPairs {
  std::vector<RankRuns> before;
  std::vector<RankRuns> after;

  std::size_t size() const { return before.size(); }
};

struct Pairing {
  RankPairs pairs;
  std::vector<RankRuns> only_before;
  std::vector<RankRuns> only_after;
};

/// Pairs ranks by their numbers, or in order if the sides have no number in common. It leaves out the
/// captures that only illustrate a run, such as msmonitor's, and steps that took no time.
Pairing pair_ranks(const Overview& before, const Overview& after);

using CaptureTest = std::function<bool(const CaptureOverview&)>;

/// Returns the captures that pass the test, of the pairs that have such a capture on both sides.
RankPairs pairs_with(const RankPairs& pairs, const CaptureTest& test);
bool any_capture(std::span<const RankRuns> ranks, const CaptureTest& test);

inline bool has_steps(const CaptureOverview& capture) { return !capture.steps.empty(); }
inline bool has_named_steps(const CaptureOverview& capture) { return has_named_step(capture.steps); }
inline bool has_kernels(const CaptureOverview& capture) { return !capture.kernels.empty(); }
/// The profiler records no kernel types at level 0.
inline bool has_types(const CaptureOverview& capture) { return capture.has_kernel_types; }
inline bool is_of_gpu(const CaptureOverview& capture) { return capture.kind == CaptureKind::kKineto; }
/// Old profilers do not record it.
bool has_preparing_time(const CaptureOverview& capture);
/// Returns the time in which some kernel ran, over all steps and devices.
double computing_ns_of(const CaptureOverview& capture);

/// Returns a text such as "ranks 0-2", "device 4" or "a profile without a rank".
std::string name_ranks(const std::vector<const CaptureOverview*>& captures);

}  // namespace ascendtool::profile
