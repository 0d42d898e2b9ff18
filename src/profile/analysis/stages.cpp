#include "profile/analysis/stages.h"

#include <map>
#include <set>
#include <unordered_map>

#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

/// Merges the sets that intersect. The result is sorted.
std::vector<Ranks> merged(const std::vector<const Ranks*>& sets) {
  std::unordered_map<Rank, Rank> parents;
  const auto root_of = [&](Rank rank) {
    parents.try_emplace(rank, rank);
    while (parents[rank] != rank) rank = parents[rank] = parents[parents[rank]];
    return rank;
  };
  for (const Ranks* const ranks : sets) {
    for (const Rank rank : *ranks) {
      const Rank root = root_of(ranks->front());
      parents[root_of(rank)] = root;
    }
  }
  std::map<Rank, Ranks> by_root;
  for (const auto& [rank, parent] : parents) by_root[root_of(rank)].push_back(rank);
  std::vector<Ranks> out;
  out.reserve(by_root.size());
  for (auto& [root, ranks] : by_root) out.push_back(sorted_distinct(std::move(ranks)));
  return sorted_distinct(std::move(out));
}

/// Returns the chains of ranks that send to each other. Each chain is one copy of the pipeline.
std::vector<Ranks> chains_of(const std::vector<CommunicationGroup>& groups, bool includes_unnamed) {
  std::vector<const Ranks*> links;
  for (const CommunicationGroup& group : groups) {
    if (group.is_p2p && (group.name.starts_with("pp") || (includes_unnamed && group.name.empty())))
      links.push_back(&group.members);
  }
  return merged(links);
}

/// A collective group that has at most one rank of each chain lies within one stage.
std::vector<Ranks> stages_across(const std::vector<Ranks>& chains,
                                 const std::vector<CommunicationGroup>& groups) {
  std::unordered_map<Rank, const Ranks*> chain_of;
  for (const Ranks& chain : chains) {
    for (const Rank rank : chain) chain_of[rank] = &chain;
  }
  std::vector<const Ranks*> within_stages;
  for (const CommunicationGroup& group : groups) {
    std::set<const Ranks*> met;
    const auto meets_chain_again = [&](Rank rank) {
      return chain_of.contains(rank) && !met.insert(chain_of[rank]).second;
    };
    if (!group.is_p2p && std::ranges::none_of(group.members, meets_chain_again))
      within_stages.push_back(&group.members);
  }
  return merged(within_stages);
}

std::vector<Ranks> by_pipeline_index(const Cluster& cluster) {
  std::map<std::int64_t, Ranks> by_index;
  for (const RankStep& row : cluster.rank_steps) {
    if (row.index) by_index[row.index->pipeline].push_back(row.rank);
  }
  std::vector<Ranks> sets;
  sets.reserve(by_index.size());
  for (auto& [index, ranks] : by_index) sets.push_back(sorted_distinct(std::move(ranks)));
  return sets;
}

Ranks ranks_outside(const std::vector<Ranks>& sets, const Ranks& ranks) {
  std::set<Rank> outside(ranks.begin(), ranks.end());
  for (const Ranks& set : sets) {
    for (const Rank rank : set) outside.erase(rank);
  }
  return {outside.begin(), outside.end()};
}

}  // namespace

std::vector<Ranks> stages_of(const std::vector<CommunicationGroup>& groups) {
  const std::vector<Ranks> chains = chains_of(groups, false);
  return chains.empty() ? chains : stages_across(chains, groups);
}

std::vector<Ranks> peer_sets_of(const Cluster& cluster) {
  if (!cluster.stages.empty()) return cluster.stages;
  if (std::vector<Ranks> sets = by_pipeline_index(cluster); sets.size() > 1) return sets;
  // If every rank sends to another, the ranks form a pipeline, even if the metadata does not say so.
  const std::vector<Ranks> chains = chains_of(cluster.groups, true);
  if (!ranks_outside(chains, cluster.ranks).empty()) return {cluster.ranks};
  std::vector<Ranks> sets = stages_across(chains, cluster.groups);
  for (const Rank rank : ranks_outside(sets, cluster.ranks)) sets.push_back({rank});
  return sets;
}

}  // namespace ascendtool::profile
