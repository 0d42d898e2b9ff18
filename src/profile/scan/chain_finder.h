#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "profile/cost/rates.h"
#include "profile/scan/idle_time.h"
#include "profile/scan/known_chains.h"

namespace ascendtool::profile {

/// Sums all repeats of one family of chains, or of one unnamed chain.
struct Chain {
  std::string_view family;
  std::vector<std::int32_t> example;  ///< the groups of the longest repeat, in order
  std::int64_t repeats = 0;           ///< Those of the backward pass do not count.
  std::int64_t backward_repeats = 0;
  std::int64_t kernels = 0;
  std::map<std::int32_t, double> ns_by_group;  ///< the time in which no other kernel ran
  double fused_ns = 0;                         ///< what fused calls would take in place of that time
  double dispatch_ns = 0;                      ///< the idle time before the kernels that would go
  double pause_ns = 0;
  double elements = 0;  ///< of the largest tensor
  Interval longest;
  double example_ns = 0;
  std::map<TaskOrigin, double> by_origin;

  double kernel_ns() const;
};

/// Finds the chains of kernels that could be fused. No kernel is in two chains.
class ChainFinder {
 public:
  struct Kernel {
    Interval time;
    std::int64_t own_ns = 0;  ///< the time in which no earlier kernel ran
    IdleClassifier::LaunchCost launch;
    std::int32_t group = 0;
    TaskOrigin origin;
  };

  ChainFinder(std::span<const KernelGroup> groups, const RunRates& rates);

  /// The kernels of each stream must come in order.
  void add(std::int32_t stream, const Kernel& kernel);
  /// No chain lasts beyond a call of this.
  void end_step();
  std::vector<Chain> finish() &&;

 private:
  using Members = std::vector<const Kernel*>;
  /// An unnamed chain is known by its operations, because its shapes may differ from layer to layer.
  using ChainKey = std::pair<std::string_view, std::vector<Operation>>;

  const KernelCost& cost_of(const Kernel& kernel) const { return groups_[kernel.group].cost; }
  void search(std::vector<Kernel>& kernels);
  void add_known(const KnownChain& known, std::span<const Kernel> kernels);
  void add_leftovers(std::span<const Kernel> kernels);
  void add_run(std::span<const Kernel> run);
  void add_unnamed(std::span<const Kernel> kernels);
  void add_conversion(const Kernel& kernel);
  double ns_of_passes(double passes) const;
  double ns_of_products() const;
  void add_members(Chain& chain, double fused_ns, bool keeps_first_launch);
  void offer_example(Chain& chain) const;

  std::span<const KernelGroup> groups_;
  RunRates rates_;
  std::map<std::int32_t, std::vector<Kernel>> streams_;
  std::map<ChainKey, Chain> chains_;
  Members members_;  // of the repeat that is being added
};

}  // namespace ascendtool::profile
