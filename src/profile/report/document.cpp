#include <algorithm>

#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/report/outputs.h"

namespace ascendtool::profile::report {
namespace {

constexpr std::size_t kTopKernels = 5;

Json tabs_json(const Profile& profile) {
  Json tabs = Json::array();
  const auto add_if_any = [&](std::string_view tab, const auto& items, const auto& has_it) {
    if (std::ranges::any_of(items, has_it)) tabs.push_back(tab);
  };
  add_if_any("timeline", profile.entries,
             [](const RankCapture& entry) { return entry.timeline.has_value(); });
  add_if_any("memory", profile.entries, [](const RankCapture& entry) { return entry.memory.has_value(); });
  add_if_any("operator", profile.entries, [](const RankCapture& entry) { return !entry.kernels.empty(); });
  add_if_any("summary", profile.clusters, &Cluster::has_steps);
  add_if_any("communication", profile.clusters, &Cluster::has_communication);
  return tabs;
}

Json timeline_json(const TimelineDigest& timeline) {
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

Json memory_json(const MemoryDigest& memory) {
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
          {"free_ns", step.ns(Step::kFree)}};
}

Json communication_json(const CommunicationDigest& digest) {
  return {{"ops", digest.calls},
          {"elapsed_ns", digest.elapsed_ns},
          {"transit_ns", digest.transit_ns},
          {"wait_ns", digest.wait_ns},
          {"bytes", digest.bytes}};
}

Json entry_json(const RankCapture& entry) {
  return {{"path", entry.path},
          {"kind", word_for(entry.kind)},
          {"source", word_for(entry.source)},
          {"rank", value_or_null(entry.rank)},
          {"capture", entry.capture},
          {"host", entry.host ? Json(entry.host->name) : Json()},
          {"devices", entry.devices},
          {"timeline", entry.timeline ? timeline_json(*entry.timeline) : Json()},
          {"kernels", entry.kernels.empty() ? Json() : kernels_json(entry.kernels)},
          {"memory", entry.memory ? memory_json(*entry.memory) : Json()},
          {"steps", list_of(entry.steps, step_json)},
          {"communication", entry.communication ? communication_json(*entry.communication) : Json()}};
}

Json steps_json(const StepNames& steps) { return list_of(steps, value_or_null<std::string>); }

Json delay_json(const Delay& delay, const char* key, const Json& who) {
  return {{key, who},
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

Json warnings_json(std::span<const Warning> warnings) {
  return list_of(warnings, [](const Warning& warning) {
    return Json{
        {"code", word_for(warning.code)}, {"path", text_or_null(warning.path)}, {"message", warning.message}};
  });
}

std::string profile_json(const Profile& profile, std::span<const std::string> files) {
  return json_document({{"tabs", tabs_json(profile)},
                        {"ranks", list_of(profile.entries, entry_json)},
                        {"clusters", list_of(profile.clusters, cluster_json)},
                        {"warnings", warnings_json(profile.warnings)},
                        {"files", std::vector(files.begin(), files.end())}});
}

}  // namespace ascendtool::profile::report
