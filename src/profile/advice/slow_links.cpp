#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/stable_sort.h"
#include "profile/advice/cluster_rules.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

constexpr double kMinSizeMb = 1;
constexpr double kSlowShare = 0.7;

/// Sums what one kind of call moved over one link in one step.
struct Traffic {
  const Link* link = nullptr;  ///< any one of the summed links
  double size_mb = 0;
  double time_ms = 0;
  double typical_gb_per_s = 0;

  double gb_per_s() const { return size_mb / time_ms; }
};

std::string_view collective_kind(std::string_view name) {
  constexpr std::string_view kTotal = "-total";
  return name.substr(0, name.ends_with(kTotal) ? name.size() - kTotal.size() : name.find("__"));
}

/// Tracks the upper quartile of a sliding window of values. It serves as the healthy bandwidth.
class SlidingQuartile {
 public:
  void add(double value) {
    (upper_.empty() || value >= *upper_.begin() ? upper_ : lower_).insert(value);
    balance();
  }
  void remove(double value) {
    std::multiset<double>& part = value >= *upper_.begin() ? upper_ : lower_;
    part.erase(part.find(value));
    balance();
  }
  double value() const { return *upper_.begin(); }

 private:
  void balance() {
    const std::size_t count = upper_.size() + lower_.size();
    const std::size_t wanted = count == 0 ? 0 : quartile_index(count) + 1;
    while (upper_.size() > wanted) lower_.insert(upper_.extract(upper_.begin()));
    while (upper_.size() < wanted) upper_.insert(lower_.extract(std::prev(lower_.end())));
  }

  std::multiset<double> upper_;
  std::multiset<double> lower_;
};

/// Small messages are always slower, so a link is compared only with links that moved half to twice as much.
void find_typical_bandwidths(std::vector<Traffic>& similar) {
  sort_stably(similar, {}, &Traffic::size_mb);
  SlidingQuartile peers;
  auto first = similar.begin();
  auto end = similar.begin();
  for (Traffic& traffic : similar) {
    for (; end != similar.end() && end->size_mb <= 2 * traffic.size_mb; ++end) peers.add(end->gb_per_s());
    for (; first->size_mb < traffic.size_mb / 2; ++first) peers.remove(first->gb_per_s());
    traffic.typical_gb_per_s = peers.value();
  }
}

/// Returns the traffic, grouped by transport and kind of call.
std::map<std::pair<std::string_view, std::string_view>, std::vector<Traffic>> traffic_of(
    const std::vector<Link>& links) {
  using Text = std::string_view;
  std::map<std::tuple<Rank, Rank, Text, Text, Text, Text>, Traffic> sums;
  for (const Link& link : links) {
    if (link.source == link.target || link.transport == "LOCAL" || link.key.is_total() || link.is_sample())
      continue;
    Traffic& sum = sums[{link.source, link.target, link.transport, collective_kind(link.key.name),
                         link.key.step, link.key.group}];
    sum = {&link, sum.size_mb + link.size_mb, sum.time_ms + link.time_ms};
  }
  std::map<std::pair<Text, Text>, std::vector<Traffic>> similar;
  for (const auto& [key, sum] : sums) {
    if (sum.size_mb >= kMinSizeMb && sum.time_ms > 0 && std::isfinite(sum.gb_per_s()))
      similar[{sum.link->transport, collective_kind(sum.link->key.name)}].push_back(sum);
  }
  return similar;
}

std::optional<SlowLink> judge_link(const std::vector<const Traffic*>& transfers) {
  const auto share = [](const Traffic* traffic) { return traffic->gb_per_s() / traffic->typical_gb_per_s; };
  StepNames slow;
  StepNames all;
  for (const Traffic* const traffic : transfers) {
    all.push_back(bare_step(traffic->link->key.step));
    if (traffic->gb_per_s() < kSlowShare * traffic->typical_gb_per_s) slow.push_back(all.back());
  }
  if (slow.empty()) return std::nullopt;
  const Traffic& worst = *std::ranges::min(transfers, {}, share);
  return SlowLink{worst.link->source,
                  worst.link->target,
                  worst.link->transport,
                  rounded_ratio(worst.size_mb, worst.time_ms),
                  rounded_ratio(worst.typical_gb_per_s, 1),
                  in_step_order(slow),
                  in_step_order(all).size()};
}

}  // namespace

void find_slow_links(Cluster& cluster) {
  auto by_kind = traffic_of(cluster.links);
  std::map<std::tuple<Rank, Rank, std::string_view>, std::vector<const Traffic*>> by_link;
  for (auto& [kind, similar] : by_kind) {
    find_typical_bandwidths(similar);
    for (const Traffic& traffic : similar)
      by_link[{traffic.link->source, traffic.link->target, traffic.link->transport}].push_back(&traffic);
  }
  for (const auto& [link, transfers] : by_link) {
    if (std::optional<SlowLink> slow = judge_link(transfers)) cluster.slow_links.push_back(std::move(*slow));
  }
}

}  // namespace ascendtool::profile
