#include <algorithm>
#include <map>

#include "profile/advice/cluster_rules.h"
#include "profile/analysis/stages.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

constexpr std::int64_t kMinComputePercent = 5;
constexpr std::int64_t kMinHostPercent = 15;

/// Holds the times of one rank, or of a set of ranks, in one step. Doubles hold these nanoseconds exactly,
/// and cannot overflow.
struct Load {
  double computing_ns = 0;
  double idle_ns = 0;
  double communication_ns = 0;
  double most_idle_ns = 0;  ///< with the preparing time in which the device may have been idle
  bool knows_exchange = true;
  bool has_exchange = false;
};

/// The key is a rank, or the index of a set of ranks.
using Loads = std::map<std::int64_t, Load>;

/// Returns the load of a healthy peer, which works little and waits long for the others.
Load reference_of(const Loads& loads) {
  const auto quartile = [&](double Load::* member, auto order) {
    std::vector<double> values;
    for (const auto& [owner, load] : loads) values.push_back(load.*member);
    std::ranges::sort(values, order);
    return values[quartile_index(values.size())];
  };
  return {quartile(&Load::computing_ns, std::less()), quartile(&Load::idle_ns, std::less()),
          quartile(&Load::communication_ns, std::greater()), quartile(&Load::most_idle_ns, std::less())};
}

/// A profiler that started late makes a rank look idle, but no other rank waits for that one. A rank that
/// computes slowly has a long preparing time too, because its host runs ahead. So time that may not have been
/// idle counts only for the waiting that the computing does not explain.
double host_delay_ns(const Load& load, const Load& healthy) {
  const double waited_ns = healthy.communication_ns - load.communication_ns;
  const double unexplained_ns = waited_ns - std::max(load.computing_ns - healthy.computing_ns, 0.0);
  return std::max(std::min(load.idle_ns - healthy.idle_ns, waited_ns),
                  std::min(load.most_idle_ns - healthy.most_idle_ns, unexplained_ns));
}

/// Where experts exchange tokens, a rank without kernels has its waiting among its computing.
void drop_ranks_that_hide_waiting(Loads& peers) {
  if (std::ranges::any_of(peers, [](const auto& peer) { return peer.second.has_exchange; }))
    std::erase_if(peers, [](const auto& peer) { return !peer.second.knows_exchange; });
}

class DelayFinder {
 public:
  void add_step(const std::optional<std::string>& step, const Loads& peers) {
    const Load healthy = reference_of(peers);
    const double work_ns = healthy.computing_ns + healthy.idle_ns;
    if (work_ns <= 0) return;
    const auto if_at_least = [&](double excess_ns, double percent) {
      return 100 * excess_ns >= percent * work_ns ? excess_ns : 0;
    };
    for (const auto& [owner, load] : peers) {
      const double host_bound_ns = host_delay_ns(load, healthy);
      const double compute_ns = if_at_least(load.computing_ns - healthy.computing_ns, kMinComputePercent);
      const double host_ns = if_at_least(host_bound_ns, kMinHostPercent);
      Excess& excess = excesses_[owner];
      ++excess.judged_steps;
      if (compute_ns + host_ns == 0) continue;
      excess.compute_ns += compute_ns;
      excess.host_ns += host_ns;
      excess.work_ns += work_ns;
      excess.steps.push_back(step);
    }
  }

  template <class RanksOf>
  std::vector<Delay> delays(const RanksOf& ranks_of) const {
    std::vector<Delay> found;
    for (const auto& [owner, excess] : excesses_) {
      if (excess.steps.empty()) continue;
      const double delay_ns = excess.compute_ns + excess.host_ns;
      found.push_back({ranks_of(owner), static_cast<std::int64_t>(std::min<double>(delay_ns, kLargestNs)),
                       rounded_ratio(excess.work_ns + delay_ns, excess.work_ns),
                       excess.compute_ns >= excess.host_ns, in_step_order(excess.steps),
                       excess.judged_steps});
    }
    std::ranges::sort(found, [](const Delay& a, const Delay& b) {
      return std::tie(b.delay_ns, a.ranks) < std::tie(a.delay_ns, b.ranks);
    });
    return found;
  }

 private:
  struct Excess {
    double compute_ns = 0;
    double host_ns = 0;
    double work_ns = 0;
    StepNames steps;
    std::size_t judged_steps = 0;
  };

  std::map<std::int64_t, Excess> excesses_;
};

std::map<std::optional<std::string>, Loads> loads_by_step(const Cluster& cluster) {
  std::map<std::optional<std::string>, Loads> by_step;
  for (const auto& [rank, step, index] : cluster.rank_steps) {
    Load& load = by_step[bare_step(step.name)][rank];
    const StepParts parts = step.parts();
    const std::optional<std::int64_t> exchange_ns = step.measures.exchange_ns;
    load.computing_ns += static_cast<double>(parts.computing_ns);
    load.idle_ns += static_cast<double>(parts.free_ns + parts.preparing_ns);
    load.most_idle_ns +=
        static_cast<double>(parts.free_ns + parts.preparing_ns + step.measures.unknown_preparing_ns);
    load.communication_ns += static_cast<double>(step.ns(Step::kCommunication) + exchange_ns.value_or(0));
    load.knows_exchange = load.knows_exchange && exchange_ns;
    load.has_exchange = load.has_exchange || exchange_ns > 0;
  }
  return by_step;
}

}  // namespace

void find_slow_ranks(Cluster& cluster) {
  const std::vector<Ranks> sets = peer_sets_of(cluster);
  DelayFinder rank_delays;
  DelayFinder set_delays;
  for (const auto& [step, loads] : loads_by_step(cluster)) {
    Loads set_loads;
    for (std::int64_t set = 0; set < std::ssize(sets); ++set) {
      Loads peers;
      for (const Rank rank : sets[set]) {
        if (const auto load = loads.find(rank); load != loads.end()) peers.insert(*load);
      }
      drop_ranks_that_hide_waiting(peers);
      if (peers.empty()) continue;
      rank_delays.add_step(step, peers);
      // A set counts with its healthy ranks, so that one slow rank does not make its stage slow.
      set_loads[set] = reference_of(peers);
    }
    if (!set_loads.empty()) set_delays.add_step(step, set_loads);
  }
  cluster.slow_ranks = rank_delays.delays([](Rank rank) { return Ranks{rank}; });
  cluster.slow_stages = set_delays.delays([&](std::int64_t set) { return sets[set]; });
}

}  // namespace ascendtool::profile
