#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/stable_sort.h"
#include "base/text/number_text.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/report/outputs.h"

namespace ascendtool::profile::report {
namespace {

constexpr std::size_t kMaxRows = 8;
constexpr std::size_t kMaxSteps = 12;

std::string share_text(double part, double whole) {
  return whole > 0 ? fmt::format("{:.0f}%", 100 * part / whole) : "-";
}

std::string steps_text(const StepNames& steps, std::size_t judged) {
  const std::string count = fmt::format("{} of {}", steps.size(), count_of(judged, "step"));
  std::vector<std::string> names;
  for (const std::optional<std::string>& step : steps) names.push_back(step.value_or("unnamed"));
  return steps.size() == judged ? count : fmt::format("{}: {}", count, list_first(names, kMaxRows));
}

void show_rest(std::size_t count, std::size_t shown, std::string_view noun, std::string_view table,
               Screen& screen) {
  if (count > shown)
    screen.line(fmt::format("  and {}, in the store's table {}", count_of(count - shown, noun), table),
                Tone::kFaint);
}

template <class Item, class Describe>
void show_findings(const std::vector<Item>& items, std::string_view table, Tone tone,
                   const Describe& describe, Screen& screen) {
  for (const Item& item : std::span(items).first(std::min(items.size(), kMaxRows)))
    screen.line("  " + describe(item), tone);
  show_rest(items.size(), kMaxRows, "other", table, screen);
}

std::string slow_rank_text(const Delay& delay) {
  return fmt::format("slow rank {}: works {:.2f} times as long as its peers, which wait {} for it ({}; {})",
                     delay.ranks.front(), delay.ratio, duration_text(static_cast<double>(delay.delay_ns)),
                     delay.is_compute ? "compute" : "host: the device is left idle",
                     steps_text(delay.steps, delay.judged_steps));
}

/// The first and last stages do more work by design, so this is not reported as a fault.
std::string slow_stage_text(const Delay& delay) {
  return fmt::format(
      "imbalance: the stage of rank{} {} works {:.2f} times as long as the lighter stages, which wait for it "
      "({}; {})",
      delay.ranks.size() == 1 ? "" : "s", ranks_text(delay.ranks), delay.ratio, delay.cause(),
      steps_text(delay.steps, delay.judged_steps));
}

std::string slow_link_text(const SlowLink& link) {
  return fmt::format("slow link {} -> {}: {} at {} GB/s, where such links have {} ({})", link.source,
                     link.target, link.transport, brief(link.gb_per_s), brief(link.typical_gb_per_s),
                     steps_text(link.steps, link.judged_steps));
}

/// Returns null if no capture belongs to this rank of the cluster.
const RankCapture* capture_of(Rank rank, const Cluster& cluster, const Profile& profile) {
  if (cluster.capture_of_rank.contains(rank)) return &profile.captures[cluster.capture_of_rank.at(rank)];
  const auto member =
      std::ranges::find(cluster.members, rank, [&](std::size_t i) { return profile.captures[i].rank; });
  return member == cluster.members.end() ? nullptr : &profile.captures[*member];
}

/// The user will inspect the slow rank next, and its number does not say which host and device it ran on.
void show_locations_of_slow_ranks(const Cluster& cluster, const Profile& profile, Screen& screen) {
  for (const Delay& delay :
       std::span(cluster.slow_ranks).first(std::min(cluster.slow_ranks.size(), kMaxRows))) {
    const RankCapture* const capture = capture_of(delay.ranks.front(), cluster, profile);
    if (capture == nullptr) continue;
    screen.line(
        fmt::format("  rank {}: {}{}{}", *capture->rank,
                    capture->host ? "host " + capture->host->name + ", " : "",
                    capture->devices.size() == 1 ? fmt::format("device {}, ", capture->devices.front()) : "",
                    capture->path),
        Tone::kFaint);
  }
}

void show_cluster(const Cluster& cluster, const Profile& profile, Screen& screen) {
  std::string title = "Cluster of " + count_of(cluster.ranks.size(), "rank");
  if (cluster.stages.size() > 1) title += fmt::format(" in {} stages", cluster.stages.size());
  if (cluster.is_imported()) {
    title += ", from " + cluster.imported_from;
  } else if (const RankCapture& first = profile.captures[cluster.members.front()];
             profile.clusters.size() > 1) {
    title += fmt::format(", {} capture {}", word_for(first.kind), first.capture_number);
  }
  screen.gap();
  screen.line(title, Tone::kStrong);
  if (cluster.is_stale)
    screen.line("  It does not describe all of the newest run in its folder.", Tone::kCaution);
  std::vector<SlowLink> links = cluster.slow_links;
  sort_stably(links, {}, &SlowLink::share_of_typical);
  show_findings(cluster.slow_ranks, "slow_rank", Tone::kBad, slow_rank_text, screen);
  show_findings(links, "slow_link", Tone::kBad, slow_link_text, screen);
  show_findings(cluster.slow_stages, "slow_stage", Tone::kCaution, slow_stage_text, screen);
  // Nobody must take the health of an old run for that of the new one.
  if (cluster.slow_ranks.empty() && !cluster.is_stale)
    screen.line(cluster.rank_steps.empty() ? "  It has no step times to judge its ranks by."
                                           : "  No rank is slower than its peers.");
  if (links.empty() && !cluster.links.empty() && !cluster.is_stale)
    screen.line("  No link is slower than its peers.");
  show_locations_of_slow_ranks(cluster, profile, screen);
}

void show_uncounted_time(const std::vector<StepOverview>& steps, Screen& screen) {
  constexpr double kNegligibleShare = 0.05;
  const auto uncounted_ns = [](const StepOverview& step) { return step.at_most_ns - step.longest_ns; };
  const StepOverview worst = std::ranges::max(steps, {}, uncounted_ns);
  if (uncounted_ns(worst) <= kNegligibleShare * worst.longest_ns) return;
  screen.paragraph(
      fmt::format(
          "Step {} may be up to {} longer: see unknown_preparing_ns and tail_ns in the store's table step.",
          worst.name.value_or("all"), duration_text(uncounted_ns(worst))),
      Tone::kCaution, 2);
}

void show_steps(const std::vector<StepOverview>& steps, const std::string& title, Screen& screen) {
  if (steps.empty()) return;
  std::vector<TableRow> rows;
  for (const StepOverview& step : std::span(steps).first(std::min(steps.size(), kMaxSteps))) {
    const double sum_ns = step.computing_ns + step.exposed_ns + step.free_ns + step.preparing_ns;
    TableRow& row = rows.emplace_back(TableRow{step.name.value_or("all"), duration_text(sum_ns)});
    for (const double ns : {step.computing_ns, step.exposed_ns, step.free_ns, step.preparing_ns})
      row.push_back(fmt::format("{} {:>4}", duration_text(ns), share_text(ns, sum_ns)));
  }
  screen.gap();
  screen.line(std::ranges::max(steps, {}, &StepOverview::ranks).ranks > 1
                  ? title + ", as means over the ranks"
                  : title,
              Tone::kStrong);
  screen.table({"step", "time", "computing", "exposed communication", "free", "preparing"}, rows, "lrrrrr");
  show_rest(steps.size(), kMaxSteps, "more step", "step", screen);
  show_uncounted_time(steps, screen);
}

/// Steps of different runs have the same names but are unrelated, so each run gets its own table.
void show_steps_of_runs(const Profile& profile, const Overview& all, Screen& screen) {
  std::map<std::pair<std::string_view, std::int64_t>, std::vector<const RankCapture*>> runs;
  for (const RankCapture& capture : profile.captures) {
    if (!capture.steps.empty()) runs[{word_for(capture.kind), capture.capture_number}].push_back(&capture);
  }
  if (runs.size() <= 1) return show_steps(all.steps, "Steps", screen);
  for (const auto& [run, captures] : runs)
    show_steps(overview_of(captures, {}).steps, fmt::format("Steps of {} capture {}", run.first, run.second),
               screen);
}

void show_kernels(const Overview& overview, Screen& screen) {
  if (overview.kernels.empty()) return;
  double all_ns = 0;
  for (const KernelTotal& total : overview.kernels) all_ns += static_cast<double>(total.total_ns);
  std::vector<TableRow> rows;
  for (const KernelTotal& total :
       std::span(overview.kernels).first(std::min(overview.kernels.size(), kMaxRows))) {
    const auto ns = static_cast<double>(total.total_ns);
    rows.push_back({total.type, std::to_string(total.count), duration_text(ns), share_text(ns, all_ns)});
  }
  const std::size_t captures = overview.kernel_captures;
  screen.gap();
  screen.line(
      captures > 1 ? fmt::format("Top operators, summed over {} profiles", captures) : "Top operators",
      Tone::kStrong);
  const bool has_types = std::ranges::any_of(overview.captures, &CaptureOverview::has_kernel_types);
  screen.table({has_types ? "type" : "name", "calls", "time", "share"}, rows, "lrrr");
  if (!has_types)
    screen.line("  The profiler records operator types from Level1 on, so these are the kernels' names.",
                Tone::kFaint);
}

void show_iterations(const Profile& profile, Screen& screen) {
  std::vector<std::string> times;
  double sum_ns = 0;
  for (const RankCapture& capture : profile.captures) {
    for (const std::int64_t ns : capture.iterations_ns) {
      times.push_back(duration_text(static_cast<double>(ns)));
      sum_ns += static_cast<double>(ns);
    }
  }
  if (times.empty()) return;
  screen.gap();
  screen.line(fmt::format("{} of the model, {} on average", count_of(times.size(), "iteration"),
                          duration_text(sum_ns / static_cast<double>(times.size()))),
              Tone::kStrong);
  screen.paragraph(list_first(times, kMaxRows), Tone::kPlain, 2);
}

void show_memory(const Overview& overview, const Profile& profile, Screen& screen) {
  std::vector<std::string> peaks;
  if (overview.peak_allocated_bytes >= 0)
    peaks.push_back(byte_size(*overview.peak_allocated_bytes) + " allocated");
  if (overview.peak_reserved_bytes >= 0)
    peaks.push_back(byte_size(*overview.peak_reserved_bytes) + " reserved");
  if (peaks.empty()) return;
  const bool names_rank = overview.peak_memory_rank && profile.captures.size() > 1;
  screen.gap();
  screen.line(fmt::format("Peak memory: {}{}", join(peaks, ", "),
                          names_rank ? fmt::format(" (most on rank {})", *overview.peak_memory_rank) : ""),
              Tone::kStrong);
}

bool has_only_host(const RankCapture& capture) {
  return capture.timeline && capture.timeline->stream_slices == 0;
}

void show_contents(const Profile& profile, Screen& screen) {
  std::map<std::string, std::pair<std::size_t, Ranks>> by_kind;
  TimelineSummary timeline;
  std::int64_t flows = 0;
  for (const RankCapture& capture : profile.captures) {
    auto& [count, ranks] = by_kind[fmt::format("{}, {}", word_for(capture.kind), word_for(capture.source))];
    ++count;
    if (capture.rank) ranks.push_back(*capture.rank);
    if (!capture.timeline) continue;
    timeline.slices += capture.timeline->slices;
    timeline.counter_samples += capture.timeline->counter_samples;
    for (const auto& [category, some] : capture.timeline->flows_by_category) flows += some;
  }
  for (const auto& [kind, found] : by_kind) {
    const Ranks ranks = sorted_distinct(found.second);
    screen.paragraph(fmt::format("{} ({}){}", count_of(found.first, "profile"), kind,
                                 ranks.empty() ? ""
                                               : fmt::format(" of rank{} {}", ranks.size() == 1 ? "" : "s",
                                                             ranks_text(ranks))),
                     Tone::kFaint);
  }
  if (timeline.slices + timeline.counter_samples > 0) {
    screen.line(fmt::format("{}, {}, {}", count_of(timeline.slices, "slice"), count_of(flows, "flow"),
                            count_of(timeline.counter_samples, "counter sample")),
                Tone::kFaint);
  }
}

}  // namespace

void show_profile(const Profile& profile, Screen& screen) {
  const Overview overview = overview_of(profile);
  show_contents(profile, screen);
  for (const Cluster& cluster : profile.clusters) show_cluster(cluster, profile, screen);
  show_steps_of_runs(profile, overview, screen);
  if (overview.steps.empty() && overview.kernels.empty() &&
      std::ranges::any_of(profile.captures, has_only_host))
    screen.line("The profile has no work of an NPU or a GPU, so there are no steps and no operators.",
                Tone::kCaution);
  show_iterations(profile, screen);
  show_kernels(overview, screen);
  show_memory(overview, profile, screen);
}

}  // namespace ascendtool::profile::report
