#include <algorithm>
#include <cmath>

#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/report/advice.h"
#include "profile/report/outputs.h"

namespace ascendtool::profile::report {
namespace {

constexpr std::size_t kTopKernels = 5;

Json tabs_json(const Profile& profile) {
  Json tabs = Json::array();
  const auto add_if_any = [&](std::string_view tab, const auto& items, const auto& has_it) {
    if (std::ranges::any_of(items, has_it)) tabs.push_back(tab);
  };
  add_if_any("timeline", profile.captures,
             [](const RankCapture& capture) { return capture.timeline.has_value(); });
  add_if_any("memory", profile.captures,
             [](const RankCapture& capture) { return capture.memory.has_value(); });
  add_if_any("operator", profile.captures,
             [](const RankCapture& capture) { return !capture.kernels.empty(); });
  add_if_any("summary", profile.clusters, &Cluster::has_steps);
  add_if_any("communication", profile.clusters, &Cluster::has_communication);
  return tabs;
}

Json timeline_json(const TimelineSummary& timeline) {
  return {{"first_ns", timeline.first_ns},
          {"last_ns", timeline.last_ns},
          {"lanes", timeline.lanes},
          {"slices", timeline.slices},
          {"slice_ns", timeline.slice_ns},
          {"processes", timeline.slices_by_process},
          {"flows", timeline.flows_by_category},
          {"loose_flow_ends", timeline.loose_flow_ends},
          {"counters", timeline.counters},
          {"counter_samples", timeline.counter_samples}};
}

Json kernels_json(std::span<const KernelTotal> totals) {
  KernelTotal all;
  for (const KernelTotal& total : totals)
    all = {"", all.count + total.count, add_clamped(all.total_ns, total.total_ns)};
  const auto total_json = [](const KernelTotal& total) {
    return Json{{"type", total.type}, {"count", total.count}, {"total_ns", total.total_ns}};
  };
  return {{"count", all.count},
          {"total_ns", all.total_ns},
          {"top", list_of(totals.first(std::min(totals.size(), kTopKernels)), total_json)}};
}

Json memory_json(const MemorySummary& memory) {
  return {{"peak_allocated_bytes", value_or_null(memory.peak_allocated_bytes)},
          {"peak_reserved_bytes", value_or_null(memory.peak_reserved_bytes)},
          {"allocations", value_or_null(memory.allocations)},
          {"static_ops", value_or_null(memory.static_operators)}};
}

Json step_json(const Step& step) {
  return {{"step", value_or_null(step.name)},
          {"device", value_or_null(step.device)},
          {"computing_ns", step.ns(Step::kComputing)},
          {"communication_ns", step.ns(Step::kCommunication)},
          {"overlapped_ns", step.ns(Step::kOverlapped)},
          {"free_ns", step.ns(Step::kFree)},
          {"dur_ns", step.measures.dur_ns},
          {"idle_preparing_ns", step.measures.idle_preparing_ns},
          {"unknown_preparing_ns", step.measures.unknown_preparing_ns},
          {"tail_ns", step.measures.tail_ns},
          {"bubble_ns", step.measures.bubble_ns},
          {"exchange_ns", value_or_null(step.measures.exchange_ns)}};
}

Json communication_json(const CommunicationSummary& summary) {
  return {{"ops", summary.calls},
          {"elapsed_ns", summary.elapsed_ns},
          {"transit_ns", summary.transit_ns},
          {"wait_ns", summary.wait_ns},
          {"bytes", summary.bytes}};
}

Json capture_json(const RankCapture& capture) {
  return {{"path", capture.path},
          {"kind", word_for(capture.kind)},
          {"source", word_for(capture.source)},
          {"rank", value_or_null(capture.rank)},
          {"capture", capture.capture_number},
          {"host", capture.host ? Json(capture.host->name) : Json()},
          {"devices", capture.devices},
          {"timeline", capture.timeline ? timeline_json(*capture.timeline) : Json()},
          {"kernels", capture.kernels.empty() ? Json() : kernels_json(capture.kernels)},
          {"memory", capture.memory ? memory_json(*capture.memory) : Json()},
          {"steps", list_of(capture.steps, step_json)},
          {"iterations_ns", capture.iterations_ns},
          {"communication", capture.communication ? communication_json(*capture.communication) : Json()}};
}

Json steps_json(const StepNames& steps) { return list_of(steps, value_or_null<std::string>); }

Json delay_json(const Delay& delay, const char* key, const Json& ranks) {
  return {{key, ranks},
          {"delay_ns", delay.delay_ns},
          {"ratio", delay.ratio},
          {"cause", delay.cause()},
          {"steps", steps_json(delay.steps)}};
}

Json slow_link_json(const SlowLink& link) {
  return {{"src", link.source},
          {"dst", link.target},
          {"transport", link.transport},
          {"gb_per_s", link.gb_per_s},
          {"typical_gb_per_s", link.typical_gb_per_s},
          {"steps", steps_json(link.steps)}};
}

Json cluster_json(const Cluster& cluster) {
  std::vector<Ranks> groups;
  for (const CommunicationGroup& group : cluster.groups) {
    if (!group.members.empty()) groups.push_back(group.members);
  }
  return {
      {"origin", cluster.origin()},
      {"ranks", cluster.ranks},
      {"stages", cluster.stages},
      {"groups", sorted_distinct(std::move(groups))},
      {"slow_ranks",
       list_of(cluster.slow_ranks,
               [](const Delay& delay) { return delay_json(delay, "rank", delay.ranks.front()); })},
      {"slow_stages", list_of(cluster.slow_stages,
                              [](const Delay& delay) { return delay_json(delay, "ranks", delay.ranks); })},
      {"slow_links", list_of(cluster.slow_links, slow_link_json)}};
}

}  // namespace

Json whole_or_null(std::optional<double> number) {
  return number ? Json(std::llround(std::clamp<double>(*number, -kLargestNs, kLargestNs))) : Json();
}

Json warnings_json(std::span<const Warning> warnings) {
  return list_of(warnings, [](const Warning& warning) {
    return Json{
        {"code", word_for(warning.code)}, {"path", text_or_null(warning.path)}, {"message", warning.message}};
  });
}

std::string profile_json(const Profile& profile, const StepAdvice& advice,
                         std::span<const std::string> files) {
  return json_document({{"tabs", tabs_json(profile)},
                        {"ranks", list_of(profile.captures, capture_json)},
                        {"clusters", list_of(profile.clusters, cluster_json)},
                        {"advice", top_advice_json(advice)},
                        {"warnings", warnings_json(profile.warnings)},
                        {"files", std::vector(files.begin(), files.end())}});
}

}  // namespace ascendtool::profile::report
