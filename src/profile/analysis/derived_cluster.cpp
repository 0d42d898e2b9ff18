#include "profile/analysis/derived_cluster.h"

#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "base/text/text.h"
#include "profile/analysis/cluster_steps.h"
#include "profile/analysis/stages.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

class ClusterBuilder {
 public:
  ClusterBuilder(std::span<const RankCapture> captures, std::vector<std::size_t> members) {
    for (const std::size_t member : members) captures_.push_back(&captures[member]);
    cluster_.members = std::move(members);
  }

  Cluster build(std::vector<Warning>& warnings) && {
    for (const RankCapture* const capture : captures_) add_rank(*capture);
    add_groups();
    add_links();
    cluster_.stages = stages_of(cluster_.groups);
    for (const Ranks& stage : cluster_.stages) add_stage_steps(stage);
    measure_stage_steps(cluster_);
    note_missing_ranks(warnings);
    return std::move(cluster_);
  }

 private:
  void add_rank(const RankCapture& capture) {
    const Rank rank = *capture.rank;
    cluster_.ranks.push_back(rank);
    if (cluster_.distributed_args.empty()) cluster_.distributed_args = capture.metadata.distributed_args;
    for (const ProcessGroup& group : capture.metadata.groups)
      declared_.try_emplace(group_hash(group.id), &group);
    for (const Step& step : capture.steps) cluster_.rank_steps.push_back({rank, step});
    const auto observe = [&](const CallKey& key) {
      Ranks& ranks = observed_[{key.is_p2p, key.group}];
      if (ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
    };
    for (const Call& total : capture.call_totals) observe(total.key);
    for (Call& total : totals_of(capture.call_totals, false))
      cluster_.call_totals.push_back({rank, std::move(total)});
    for (const Link& link : capture.links) {
      observe(link.key);
      if (link.source == link.target) own_positions_.try_emplace({link.key.group, link.source}, rank);
    }
  }

  void add_groups() {
    for (const auto& [key, observed] : observed_) {
      CommunicationGroup& group = cluster_.groups.emplace_back(
          CommunicationGroup{key.first, std::string(key.second), "", "", observed, observed});
      const auto declared = declared_.find(group.hash);
      if (declared == declared_.end()) continue;
      group.id = declared->second->id;
      group.name = declared->second->name;
      if (!declared->second->ranks.empty()) group.members = declared->second->ranks;
    }
  }

  /// Without metadata, a rank's link to itself shows its position in the group.
  std::optional<Rank> rank_at(const std::string& group, std::int64_t position) const {
    const auto declared = declared_.find(group);
    if (declared != declared_.end() && position >= 0 && position < std::ssize(declared->second->ranks))
      return declared->second->ranks[position];
    const auto own = own_positions_.find({group, position});
    return own == own_positions_.end() ? std::nullopt : std::optional(own->second);
  }

  void add_links() {
    using Text = std::string_view;
    std::map<std::tuple<Rank, Rank, Text, Text, Text>, std::size_t> indices;
    const auto add = [&](const Link& link, Text name, Rank source, Rank target) {
      const auto& key = link.key;
      const auto [index, is_new] =
          indices.try_emplace({source, target, name, key.step, key.group}, cluster_.links.size());
      if (is_new)
        cluster_.links.push_back(
            {{key.step, std::string(name), key.group, key.is_p2p}, source, target, link.transport});
      Link& sum = cluster_.links[index->second];
      if (name != kTotalName && sum.call_name.empty()) sum.call_name = link.call_name;
      sum.size_mb += link.size_mb;
      sum.time_ms += link.time_ms;
      sum.gb_per_s = rounded_ratio(sum.size_mb, sum.time_ms);
    };
    for (const RankCapture* const capture : captures_) {
      for (const Link& link : capture->links) {
        const std::optional<Rank> source = rank_at(link.key.group, link.source);
        const std::optional<Rank> target = rank_at(link.key.group, link.target);
        has_dropped_links_ = has_dropped_links_ || !source || !target;
        if (!source || !target) continue;
        add(link, link.key.name, *source, *target);
        if (!link.is_sample()) add(link, kTotalName, *source, *target);
      }
    }
  }

  void add_stage_steps(const Ranks& stage) {
    std::map<std::optional<std::string>, Step> by_name;
    for (const Rank rank : stage) {
      for (const RankStep& row : std::ranges::equal_range(cluster_.rank_steps, rank, {}, &RankStep::rank)) {
        Step& maximum = by_name.try_emplace(row.step.name, Step{row.step.name}).first->second;
        for (std::size_t i = 0; i < maximum.times_us.size(); ++i)
          maximum.times_us[i] = std::max(maximum.times_us[i], row.step.times_us[i]);
      }
    }
    for (auto& [name, step] : by_name) cluster_.stage_steps.push_back({stage, std::move(step)});
  }

  void note_missing_ranks(std::vector<Warning>& warnings) const {
    Ranks missing;
    for (const CommunicationGroup& group : cluster_.groups)
      std::ranges::copy_if(group.members, std::back_inserter(missing),
                           [&](Rank rank) { return !std::ranges::binary_search(cluster_.ranks, rank); });
    if (missing.empty() && !has_dropped_links_) return;
    missing = sorted_distinct(std::move(missing));
    warn_once(warnings,
              {WarningCode::kPartialCluster, "",
               missing.empty()
                   ? "the cluster is not whole: links to ranks that are not among the input were left out"
                   : fmt::format("the cluster is not whole: its groups also have {} ({})",
                                 count_of(missing.size(), "other rank"), ranks_text(missing))});
  }

  std::vector<const RankCapture*> captures_;
  Cluster cluster_;
  std::unordered_map<std::string, const ProcessGroup*> declared_;  // by the group's hash
  std::map<std::pair<bool, std::string_view>, Ranks> observed_;
  std::map<std::pair<std::string_view, std::int64_t>, Rank> own_positions_;
  bool has_dropped_links_ = false;
};

}  // namespace

Cluster derive_cluster(std::span<const RankCapture> captures, std::vector<std::size_t> members,
                       std::vector<Warning>& warnings) {
  return ClusterBuilder(captures, std::move(members)).build(warnings);
}

void add_parallel_indices(const ParallelSizes& sizes, Cluster& cluster) {
  const auto& [tensor, data, pipeline, world] = sizes;
  if (world != tensor * data * pipeline || world <= cluster.ranks.back()) return;
  for (RankStep& row : cluster.rank_steps)
    row.index = {row.rank / tensor % data, row.rank / (tensor * data), row.rank % tensor};
}

}  // namespace ascendtool::profile
