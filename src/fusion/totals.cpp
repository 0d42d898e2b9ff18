#include "fusion/totals.h"

#include "base/stable_sort.h"

namespace ascendtool::fusion {
namespace {

void add(const Advice& advice, std::size_t rank, Total& total) {
  const Recommendation& one = advice.recommendations[rank];
  total.ranks.push_back(rank);
  total.gain += one.gain;
  total.with_bytes += one.gain.saved_bytes ? 1 : 0;
  total.with_time += one.gain.saved_us ? 1 : 0;
  total.tried += one.tried_by.empty() ? 0 : 1;
  total.tried_by.insert(one.tried_by.begin(), one.tried_by.end());
  if (one.group.is_users) total.users_patterns.insert(one.group.pattern);
  if (one.known_pass != nullptr) ++total.known_passes[one.known_pass];
}

}  // namespace

std::vector<Total> totals_of(const Advice& advice) {
  std::vector<Total> totals;
  std::map<std::vector<std::string_view>, std::size_t> by_types;
  for (std::size_t rank = 0; rank < advice.recommendations.size(); ++rank) {
    const auto [known, is_new] = by_types.try_emplace(advice.recommendations[rank].types, totals.size());
    if (is_new) totals.push_back({.types = known->first});
    add(advice, rank, totals[known->second]);
  }
  sort_stably(totals, is_greater, &Total::gain);
  return totals;
}

}  // namespace ascendtool::fusion
