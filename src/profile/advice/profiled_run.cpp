#include "profile/advice/profiled_run.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "profile/model/ranks.h"
#include "profile/store/catalogue_tables.h"

namespace ascendtool::profile {
namespace {

bool has_rank(const Ranks& ranks, std::optional<Rank> rank) {
  return rank && std::ranges::binary_search(ranks, *rank);
}

/// Returns the captures of the newest run. A loose file or a timeline of msmonitor only illustrates a run.
std::vector<StoredCapture> captures_of_run(Store& store, const AdviceRequest& request, std::size_t& others) {
  std::map<std::int64_t, std::string> kinds;
  for (sql::Statement row = store.catalogue().prepare("SELECT entry, kind FROM entry"); row.next();)
    kinds[row.integer(0).value_or(0)] = row.text(1);
  const auto run_of = [&](const StoredCapture& one) {
    const std::string& kind = kinds[one.id];
    const bool illustrates = kind == word_for(CaptureKind::kFile) ||
                             kind == word_for(CaptureKind::kMsmonitor) || is_from_filter_db(one.path);
    return std::tuple(illustrates, -one.capture_number, std::string_view(kind));
  };
  std::vector<StoredCapture> captures = store.stored_captures();
  const StoredCapture* chosen = nullptr;
  for (const StoredCapture& one : captures) {
    const bool fits = one.id == request.entry.value_or(one.id) &&
                      (!request.rank || one.rank == request.rank) &&
                      one.capture_number == request.capture_number.value_or(one.capture_number);
    if (fits && (chosen == nullptr || run_of(one) < run_of(*chosen))) chosen = &one;
  }
  if (chosen == nullptr && request.capture_number)
    fail("the profile has no capture {}{}; they are numbered from 0", *request.capture_number,
         request.rank ? fmt::format(" of rank {}", *request.rank) : "");
  if (chosen == nullptr) return {};
  const auto run = run_of(*chosen);
  others = std::erase_if(captures, [&](const StoredCapture& one) { return run_of(one) != run; });
  return captures;
}

/// An output of msprof-analyze that lies beside no capture is taken if there is nothing better.
std::optional<std::int64_t> cluster_of(Store& store, const std::vector<StoredCapture>& captures) {
  std::set<std::int64_t> entries;
  for (const StoredCapture& one : captures) entries.insert(one.id);
  for (sql::Statement row =
           store.catalogue().prepare("SELECT cluster, entry FROM cluster_rank ORDER BY cluster");
       row.next();) {
    if (captures.empty() || entries.contains(row.integer(1).value_or(-1))) return row.integer(0);
  }
  return std::nullopt;
}

/// The steps of a cluster are read from its table, because decoding thousands of captures takes far longer.
void add_ranks(Store& store, std::vector<StoredCapture> captures, ProfiledRun& run) {
  std::map<std::optional<Rank>, std::vector<Step>> steps;
  if (run.cluster_id) {
    for (RankStep& row : select_rank_steps(store.catalogue(), run.cluster_id))
      steps[row.rank].push_back(std::move(row.step));
    select_findings(store.catalogue(), *run.cluster_id, run.cluster);
    for (Ranks& stage : select_stages(store.catalogue(), *run.cluster_id))
      run.cluster.stages.push_back(sorted_distinct(std::move(stage)));
  }
  for (StoredCapture& one : captures) {
    auto own = steps.extract(one.rank);
    run.ranks.push_back({one.rank, {}, own ? std::move(own.mapped()) : store.load_capture(one).steps});
    run.ranks.back().stored = std::move(one);
  }
  for (auto& [rank, own] : steps) run.ranks.push_back({rank, std::nullopt, std::move(own)});
}

bool is_in_any(const std::vector<Delay>& delays, std::optional<Rank> rank) {
  return std::ranges::any_of(delays, [&](const Delay& delay) { return has_rank(delay.ranks, rank); });
}

/// Only a change on the rank that the others wait for makes the job faster.
std::size_t subject_of(const ProfiledRun& run, const AdviceRequest& request) {
  const Cluster& cluster = run.cluster;
  const auto priority = [&](const RunRank& one) {
    const bool is_named = request.entry ? one.stored && one.stored->id == request.entry
                                        : request.rank && one.rank == request.rank;
    const bool is_slowest =
        !cluster.slow_ranks.empty() && has_rank(cluster.slow_ranks.front().ranks, one.rank);
    return std::tuple(is_named, is_slowest, one.has_details(), is_in_any(cluster.slow_stages, one.rank),
                      one.load_ns());
  };
  const auto subject = std::ranges::max_element(run.ranks, {}, priority);
  if ((request.rank || request.entry) && !std::get<0>(priority(*subject))) {
    Ranks known;
    for (const RunRank& one : run.ranks) {
      if (one.rank) known.push_back(*one.rank);
    }
    fail("the profile lacks that rank; it has {}",
         known.empty() ? "no rank numbers" : ranks_text(sorted_distinct(known)));
  }
  return subject - run.ranks.begin();
}

/// Returns a rank of typical load: in the subject's stage if the subject is slow, and outside it if the stage
/// is.
std::optional<std::size_t> peer_of(const ProfiledRun& run) {
  const bool is_slow = run.delay_among(run.cluster.slow_ranks) != nullptr;
  if (!is_slow && run.delay_among(run.cluster.slow_stages) == nullptr) return std::nullopt;
  const Ranks* const stage = run.stage_of(run.ranks[run.subject].rank);
  std::vector<std::tuple<bool, double, std::size_t>> candidates;
  for (std::size_t i = 0; i < run.ranks.size(); ++i) {
    const RunRank& one = run.ranks[i];
    const bool fits =
        is_slow ? run.stage_of(one.rank) == stage : !is_in_any(run.cluster.slow_stages, one.rank);
    if (fits && !one.steps.empty() && !is_in_any(run.cluster.slow_ranks, one.rank))
      candidates.emplace_back(!one.has_details(), one.load_ns(), i);
  }
  if (candidates.empty()) return std::nullopt;
  std::ranges::sort(candidates);
  const bool lacks_details = std::get<0>(candidates.front());
  std::erase_if(candidates, [&](const auto& one) { return std::get<0>(one) != lacks_details; });
  return std::get<2>(candidates[(candidates.size() - 1) / 2]);
}

}  // namespace

bool RunRank::has_details() const {
  return stored && (!stored->file.empty() || is_deferred(stored->fingerprint));
}

double RunRank::mean_ns(std::int64_t (*time_of)(const Step&)) const {
  double sum_ns = 0;
  for (const Step& step : steps) sum_ns += static_cast<double>(time_of(step));
  return steps.empty() ? 0 : sum_ns / static_cast<double>(steps.size());
}

double RunRank::load_ns() const {
  return mean_ns([](const Step& step) { return step.measures.dur_ns - step.parts().exposed_ns; });
}

const Delay* ProfiledRun::delay_among(const std::vector<Delay>& delays) const {
  const auto delay = std::ranges::find_if(
      delays, [&](const Delay& one) { return has_rank(one.ranks, ranks[subject].rank); });
  return delay == delays.end() ? nullptr : &*delay;
}

const Ranks* ProfiledRun::stage_of(std::optional<Rank> rank) const {
  const auto stage =
      std::ranges::find_if(cluster.stages, [&](const Ranks& one) { return has_rank(one, rank); });
  if (stage != cluster.stages.end()) return &*stage;
  // Without named groups, the store has only the stages that were found to be slow.
  const auto slow =
      std::ranges::find_if(cluster.slow_stages, [&](const Delay& one) { return has_rank(one.ranks, rank); });
  return slow == cluster.slow_stages.end() ? nullptr : &slow->ranks;
}

ProfiledRun choose_run(Store& store, const AdviceRequest& request) {
  ProfiledRun run;
  std::vector<StoredCapture> captures = captures_of_run(store, request, run.other_captures);
  if (captures.empty() && request.rank) captures = captures_of_run(store, {}, run.other_captures);
  run.cluster_id = cluster_of(store, captures);
  add_ranks(store, std::move(captures), run);
  if (run.ranks.empty()) run.ranks.emplace_back();
  run.subject = subject_of(run, request);
  run.peer = peer_of(run);
  return run;
}

}  // namespace ascendtool::profile
