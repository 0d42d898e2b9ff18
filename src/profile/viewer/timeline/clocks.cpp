#include "profile/viewer/timeline/clocks.h"

#include <algorithm>

#include "profile/viewer/timeline/groups.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr int kRounds = 4;

/// Returns the median of each end time minus its known value in `others`. A mean would be wrong, because the
/// root of a broadcast may end long before the other ranks.
template <class Ends, class Times>
std::int64_t median_difference(const Ends& ends, const Times& others) {
  std::vector<std::int64_t> differences;
  for (const auto& [other, ns] : ends) {
    if (others[other]) differences.push_back(ns - *others[other]);
  }
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  if (differences.size() % 2 == 1) return *middle;
  const std::int64_t below = *std::max_element(differences.begin(), middle);
  return below + (*middle - below) / 2;
}

}  // namespace

void ClockEstimator::add_rank(const Listing& listing, const ListedRank& rank, const Timeline& timeline) {
  for (const auto& [id, lane] : timeline.outline().lanes) {
    if (!lane.group) continue;
    const LaneGroup group = group_of(listing, rank, timeline, lane);
    // If a group is known only by its index, that index may differ between ranks. It is then left out of the
    // key, and the names of the calls tell the groups apart.
    const std::string_view key = group.key == lane.group ? "" : std::string_view(group.key);
    std::vector<PlacedSlice> calls;
    timeline.for_each_slice(id, {}, [&](const PlacedSlice& slice) { calls.push_back(slice); });
    sort_outermost_first(calls);
    std::map<std::int64_t, int> occurrences;
    for (const auto& [row, item] : calls) {
      const std::string_view name = timeline.name_of(item);
      if (has_p2p_name(name)) continue;
      add_end(rank.id,
              fmt::format("{} {} {} {}", rank.capture.capture_number, key, occurrences[item.name]++, name),
              item.last_ns());
    }
  }
}

void ClockEstimator::add_end(std::int64_t entry_id, std::string_view collective, std::int64_t end_ns) {
  if (entry_ids_.empty() || entry_ids_.back() != entry_id) {
    entry_ids_.push_back(entry_id);
    by_rank_.emplace_back();
  }
  const std::size_t id = keys_.add(collective);
  by_collective_.resize(keys_.size());
  std::vector<End>& ends = by_collective_[id];
  if (!ends.empty() && ends.back().other + 1 == by_rank_.size()) return;  // The rank has several devices.
  ends.push_back({by_rank_.size() - 1, end_ns});
  by_rank_.back().push_back({id, end_ns});
}

/// Gives a first estimate to each rank that collectives connect with `first`, and returns those ranks.
std::vector<std::size_t> ClockEstimator::connect(std::size_t first, Times& leads, Times& moments) const {
  std::vector<std::size_t> ranks{first};
  std::vector<bool> is_reached(by_rank_.size());
  is_reached[first] = true;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const std::size_t rank = ranks[i];
    leads[rank] = rank == first ? 0 : median_difference(by_rank_[rank], moments);
    for (const auto& [collective, end_ns] : by_rank_[rank]) {
      if (moments[collective] || by_collective_[collective].size() < 2) continue;
      moments[collective] = end_ns - *leads[rank];
      for (const End& end : by_collective_[collective]) {
        if (!is_reached[end.other]) ranks.push_back(end.other);
        is_reached[end.other] = true;
      }
    }
  }
  return ranks;
}

std::vector<ClockEstimate> ClockEstimator::estimates() const {
  Times leads(by_rank_.size());
  Times moments(by_collective_.size());  // on the reference's clock; none if only one rank has it
  std::map<std::size_t, std::size_t> references;
  for (std::size_t first = 0; first < leads.size(); ++first) {
    const std::vector<std::size_t> ranks =
        leads[first] ? std::vector<std::size_t>() : connect(first, leads, moments);
    for (const std::size_t rank : ranks) {
      if (ranks.size() > 1) references[rank] = first;
    }
  }
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < moments.size(); ++i) {
      if (moments[i]) moments[i] = median_difference(by_collective_[i], leads);
    }
    for (const auto& [rank, reference] : references) leads[rank] = median_difference(by_rank_[rank], moments);
  }
  std::vector<ClockEstimate> estimates;
  for (const auto& [rank, reference] : references) {
    const auto shared =
        std::ranges::count_if(by_rank_[rank], [&](const End& end) { return moments[end.other].has_value(); });
    estimates.push_back({entry_ids_[rank], entry_ids_[reference], *leads[rank] - *leads[reference],
                         static_cast<std::size_t>(shared)});
  }
  return estimates;
}

}  // namespace ascendtool::profile::viewer
