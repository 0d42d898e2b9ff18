// These rules find what is wrong with the machine or its settings, whatever the model is.

#include <fmt/core.h>

#include <algorithm>

#include "profile/advice/rules.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {

/// The profile may lack the variable, and a variable that was set late has no effect, so the trace decides
/// whether there is a saving.
AdviceItems blocking_launches(Ledger& ledger) {
  constexpr std::int64_t kFewestKernels = 20;
  std::int64_t kernels = 0;
  for (std::size_t group = 0; group < ledger.scan.groups.size(); ++group)
    kernels += ledger.scan.groups[group].mean_ns() >= kLongKernelNs ? ledger.scan.uses[group].calls : 0;
  const std::int64_t blocked = ledger.scan.idle.blocked_launches;
  const bool is_seen = blocked >= kFewestKernels && 2 * blocked > kernels;
  const std::optional<std::string> value = ledger.variable("ASCEND_LAUNCH_BLOCKING");
  const bool is_set = value == "1";
  // A benchmark may well wait for each kernel on purpose.
  if (!is_set && (!is_seen || value || !ledger.scan.has_framework)) return {};
  const std::string name = ledger.for_device("ASCEND_LAUNCH_BLOCKING", "CUDA_LAUNCH_BLOCKING");
  AdviceItem item{.rule = "blocking_launch",
                  .title = is_set ? name + "=1 makes the host wait for each kernel"
                                  : "The host waits for nearly every kernel, as it does with " + name + "=1",
                  .remedy = fmt::format("Unset {}. It is only for finding the kernel that fails.", name),
                  .is_always_listed = true};
  if (is_seen) {
    item.evidence = {fmt::format("The host waits for the device {} in a step.",
                                 times_text(ledger.per_step(static_cast<double>(ledger.scan.idle.syncs))))};
    item.saving_ns = std::exchange(ledger.left_of(IdleCause::kSync), 0);
  } else {
    item.evidence = {"The profile's metadata has this value. The saving does not show in the profile."};
  }
  return {item};
}

AdviceItems verbose_logs(Ledger& ledger) {
  const std::string level = ledger.variable("ASCEND_GLOBAL_LOG_LEVEL").value_or("");
  if (level != "0" && level != "1" && level != "2") return {};
  return {{.rule = "log_level",
           .title = fmt::format("ASCEND_GLOBAL_LOG_LEVEL={} makes CANN write many logs", level),
           .evidence = {"Logs slow every launch. The profile cannot show by how much."},
           .remedy = "Unset ASCEND_GLOBAL_LOG_LEVEL, or set it to 3.",
           .is_always_listed = true}};
}

/// An idle chip lowers its clock too, so only the time of kernels counts.
AdviceItems lowered_clock(Ledger& ledger) {
  constexpr double kLeastLoss = 0.05;
  const std::map<double, double>& ns_by_mhz = ledger.scan.ns_by_mhz;
  if (ns_by_mhz.empty()) return {};
  const double rated_mhz = std::max(static_cast<double>(ledger.peak.mhz), ns_by_mhz.rbegin()->first);
  double all_ns = 0;
  double lost_ns = 0;
  for (const auto& [mhz, ns] : ns_by_mhz) {
    all_ns += ns;
    lost_ns += ns * (1 - mhz / rated_mhz);
  }
  if (all_ns == 0 || lost_ns < kLeastLoss * all_ns) return {};
  const double loss = lost_ns / all_ns;
  double saving_ns = 0;
  for (double& left_ns : ledger.kernels_left) saving_ns += take(left_ns, loss * left_ns);
  return {{.rule = "lowered_clock",
           .title = fmt::format("The AI Core runs at {:.0f} MHz, and is rated for {:.0f} MHz",
                                rated_mhz * (1 - loss), rated_mhz),
           .evidence = {fmt::format("That is the mean clock during {} of kernels. The lowest is {:.0f} MHz.",
                                    duration_text(ledger.per_step(all_ns)), ns_by_mhz.begin()->first)},
           .remedy = "Check this NPU's temperature and power with `npu-smi info`, and the server's cooling.",
           .saving_ns = saving_ns,
           .is_upper_bound = true,
           .time_ns = ledger.per_step(all_ns),
           .is_always_listed = true}};
}

}  // namespace ascendtool::profile
