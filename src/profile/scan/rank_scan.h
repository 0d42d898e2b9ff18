#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/cost/rates.h"
#include "profile/model/step.h"
#include "profile/scan/chain_finder.h"
#include "profile/scan/idle_time.h"

namespace ascendtool::profile {

/// Holds what one group of kernels adds to the steps.
struct GroupUse {
  std::int64_t calls = 0;
  std::int64_t kernels = 0;  ///< with the helpers
  double ns = 0;
  double own_ns = 0;  ///< the time in which no earlier kernel ran
  Interval longest;
  TaskOrigin origin;  ///< of the longest call
};

struct ExposedCall {
  Interval time;
  std::int64_t exposed_ns = 0;
};

/// Splits the steps of one device by cause, so that each nanosecond is counted once. All figures are sums
/// over the steps.
struct RankScan {
  double steps = 1;                    ///< The sums are divided by this.
  double step_ns = 0;                  ///< the mean
  std::optional<std::int64_t> device;  ///< set if the capture has several
  bool has_steps = false;              ///< Otherwise the whole capture stands for a step.
  bool has_starts = true;
  bool has_host = false;
  bool has_framework = false;
  bool has_sources = false;

  std::vector<KernelGroup> groups;
  std::vector<GroupUse> uses;  ///< by group
  RunRates rates;
  std::vector<Chain> chains;
  IdleTimes idle;
  std::vector<ExposedCall> calls;      ///< in the order of their starts
  double exchange_ns = 0;              ///< the time in which only the exchange between experts ran
  std::map<double, double> ns_by_mhz;  ///< the kernels' time at each clock that the profile recorded
  std::int64_t sync_batch_norms = 0;
  std::vector<std::string> texts;  ///< TaskOrigin has places in this list.

  bool has_kernels() const { return !groups.empty(); }
};

/// `steps` are those of the capture. If it has several devices, the one that computes most is scanned. Memory
/// does not grow with the number of kernels. Throws an Error if the file is damaged.
RankScan scan_rank(const std::string& rank_file, std::span<const Step> steps);

}  // namespace ascendtool::profile
