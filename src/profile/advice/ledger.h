#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/advice/exposed_calls.h"
#include "profile/advice/profiled_run.h"
#include "profile/scan/rank_scan.h"

namespace ascendtool::profile {

/// Holds what the rules know about a step, and the time that no rule has claimed yet. A rule takes its saving
/// from here, so that savings never overlap. The times that are left are means for one step.
struct Ledger {
  Store& store;
  const ProfiledRun& run;
  const RankCapture& capture;
  const RankScan& scan;
  const RankScan* peer_scan = nullptr;
  Peak peak;

  std::vector<double> kernels_left;  ///< by group
  std::array<double, static_cast<std::size_t>(IdleCause::kCount)> idle_left{};
  std::vector<ExposedGroup> groups_left;
  double exchange_left = 0;
  /// If the experts are unevenly loaded, this has the busiest rank and its excess over the least busy.
  std::pair<Rank, double> rank_of_busy_experts;

  const RunRank& subject() const { return run.ranks[run.subject]; }
  bool is_on_gpu() const { return capture.kind == CaptureKind::kKineto; }
  std::string for_device(std::string_view on_npu, std::string_view on_gpu) const {
    return std::string(is_on_gpu() ? on_gpu : on_npu);
  }
  double per_step(double sum) const { return sum / scan.steps; }
  /// Returns nothing if the profile did not record the variable.
  std::optional<std::string> variable(const std::string& name) const;

  double& left_of(IdleCause cause) { return idle_left[static_cast<std::size_t>(cause)]; }
  /// Returns the share of a group's time that is left.
  double share_left(std::size_t group) const;
  /// Returns the groups, other than matrix work, whose largest tensor has this size.
  std::vector<std::size_t> vector_groups_of_size(double elements) const;
  /// Takes waiting time from all groups, and returns how much there was.
  double take_waiting(double wanted_ns);

  /// Returns the places that most of the time comes from: source lines, or else modules.
  std::vector<std::string> places_of(const std::map<TaskOrigin, double>& ns_by_origin) const;
  std::vector<std::string> operators_of(const std::map<TaskOrigin, double>& ns_by_origin) const;
  /// Returns those operators with their times, as `largest_text` does.
  std::string operators_text(const std::map<TaskOrigin, double>& ns_by_origin) const;
};

/// Takes up to `wanted_ns` from `left_ns`, and returns how much it took.
double take(double& left_ns, double wanted_ns);

/// Returns a text such as "56 times" or "once".
std::string times_text(double count);
std::string rounded_count_of(double count, std::string_view noun);
std::string size_text(double bytes);
/// Returns a text such as "69.2 TFLOPS" for a rate in GFLOPS.
std::string flop_rate_text(double rate);
/// Returns the largest few, as in "a (3.00 ms), b (1.00 ms)".
std::string largest_text(const std::map<std::string, double>& ns_by_name);

}  // namespace ascendtool::profile
