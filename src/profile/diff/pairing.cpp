#include "profile/diff/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/text/text.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

/// Sorts ranks before the devices of captures that have no rank.
using RankKey = std::tuple<bool, std::string, std::optional<std::int64_t>>;
using RunsByRank = std::map<RankKey, RankRuns>;

RankKey rank_key_of(const CaptureOverview& capture) {
  return capture.rank ? RankKey(false, "", capture.rank) : RankKey(true, capture.host, capture.device);
}

/// Such a capture lies beside the profiles of a run, and is not expected to have their tables.
bool is_illustration(const CaptureOverview& capture) {
  if (capture.kind == CaptureKind::kFile || capture.kind == CaptureKind::kMsmonitor) return true;
  return is_from_filter_db(capture.path) && !has_steps(capture);
}

RunsByRank runs_by_rank(const Overview& overview) {
  const bool has_profiles = !std::ranges::all_of(overview.captures, is_illustration);
  RunsByRank ranks;
  for (const CaptureOverview& capture : overview.captures) {
    if (has_profiles && is_illustration(capture)) continue;
    CaptureOverview& copy = ranks[rank_key_of(capture)].emplace_back(capture);
    // A step in which nothing ran would lower the mean.
    std::erase_if(copy.steps, [](const Step& step) { return step.measures.dur_ns == 0; });
  }
  return ranks;
}

/// A job may get other devices in each run, so equally many devices are paired in order.
bool pairs_in_order(const RunsByRank& before, const RunsByRank& after) {
  const auto is_common = [&](const auto& rank) { return after.contains(rank.first); };
  const auto has_rank = [](const auto& rank) { return rank.second.front().rank.has_value(); };
  return std::ranges::none_of(before, is_common) ||
         (before.size() == after.size() && std::ranges::none_of(before, has_rank) &&
          std::ranges::none_of(after, has_rank));
}

/// Many names in an NPU's trace do not show the type that its kernel table has, so the two do not compare.
void drop_kernels_of_traces(RankRuns& runs, const RankRuns& partner) {
  const auto has_table = [](const CaptureOverview& capture) {
    return has_kernels(capture) && !capture.has_kernels_from_timeline;
  };
  if (std::ranges::none_of(partner, has_table)) return;
  for (CaptureOverview& capture : runs) {
    if (capture.has_kernels_from_timeline && !is_of_gpu(capture)) capture.kernels.clear();
  }
}

RankRuns runs_with(const RankRuns& runs, const CaptureTest& test) {
  RankRuns kept;
  std::ranges::copy_if(runs, std::back_inserter(kept), test);
  return kept;
}

}  // namespace

Pairing pair_ranks(const Overview& before, const Overview& after) {
  RunsByRank earlier = runs_by_rank(before);
  RunsByRank later = runs_by_rank(after);
  const bool is_in_order = pairs_in_order(earlier, later);
  Pairing pairing;
  for (auto& [key, runs] : earlier) {
    const auto partner = is_in_order ? later.begin() : later.find(key);
    if (partner == later.end()) {
      pairing.only_before.push_back(std::move(runs));
      continue;
    }
    drop_kernels_of_traces(runs, partner->second);
    drop_kernels_of_traces(partner->second, runs);
    pairing.pairs.before.push_back(std::move(runs));
    pairing.pairs.after.push_back(std::move(partner->second));
    later.erase(partner);
  }
  for (auto& [key, runs] : later) pairing.only_after.push_back(std::move(runs));
  return pairing;
}

RankPairs pairs_with(const RankPairs& pairs, const CaptureTest& test) {
  RankPairs kept;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    RankRuns before = runs_with(pairs.before[i], test);
    RankRuns after = runs_with(pairs.after[i], test);
    if (before.empty() || after.empty()) continue;
    kept.before.push_back(std::move(before));
    kept.after.push_back(std::move(after));
  }
  return kept;
}

bool any_capture(std::span<const RankRuns> ranks, const CaptureTest& test) {
  return std::ranges::any_of(ranks, [&](const RankRuns& runs) { return std::ranges::any_of(runs, test); });
}

bool has_preparing_time(const CaptureOverview& capture) {
  return std::ranges::any_of(capture.steps,
                             [](const Step& step) { return step.times_us[Step::kPreparing].has_value(); });
}

double computing_ns_of(const CaptureOverview& capture) {
  double sum_ns = 0;
  for (const Step& step : capture.steps) sum_ns += static_cast<double>(step.ns(Step::kComputing));
  return sum_ns;
}

std::string name_ranks(const std::vector<const CaptureOverview*>& captures) {
  Ranks ranks;
  Ranks devices;
  bool has_unknown = false;
  for (const CaptureOverview* const capture : captures) {
    if (capture->rank) {
      ranks.push_back(*capture->rank);
    } else if (capture->device) {
      devices.push_back(*capture->device);
    } else {
      has_unknown = true;
    }
  }
  std::vector<std::string> names;
  for (const auto& [noun, numbers] :
       {std::pair("rank", sorted_distinct(ranks)), std::pair("device", sorted_distinct(devices))}) {
    if (!numbers.empty())
      names.push_back(fmt::format("{}{} {}", noun, numbers.size() == 1 ? "" : "s", ranks_text(numbers)));
  }
  if (has_unknown) names.emplace_back("a profile without a rank");
  return join(names, " and ");
}

}  // namespace ascendtool::profile
