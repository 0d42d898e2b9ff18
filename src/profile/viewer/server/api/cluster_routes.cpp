// These routes serve the Summary and Communication tabs.

#include <filesystem>

#include "base/stable_sort.h"
#include "profile/viewer/cluster/call_rows.h"
#include "profile/viewer/cluster/lateness.h"
#include "profile/viewer/cluster/matrix.h"
#include "profile/viewer/server/api/routes.h"

namespace ascendtool::profile::viewer {
namespace {

Json steps_json(const StepNames& steps) {
  return list_of(steps, [](const std::optional<std::string>& step) { return step.value_or(""); });
}

Json findings_json(const Cluster& cluster) {
  Json findings = Json::array();
  const auto add_delays = [&](std::string_view kind, const std::vector<Delay>& delays) {
    for (const Delay& delay : delays) {
      findings.push_back({{"kind", kind},
                          {"ranks", delay.ranks},
                          {"delay_ns", delay.delay_ns},
                          {"ratio", delay.ratio},
                          {"cause", delay.cause()},
                          {"steps", steps_json(delay.steps)},
                          {"judged_steps", delay.judged_steps}});
    }
  };
  add_delays("rank", cluster.slow_ranks);
  std::vector<SlowLink> links = cluster.slow_links;
  sort_stably(links, {}, &SlowLink::share_of_typical);
  for (const SlowLink& link : links) {
    findings.push_back({{"kind", "link"},
                        {"source", link.source},
                        {"target", link.target},
                        {"transport", link.transport},
                        {"gb_per_s", link.gb_per_s},
                        {"typical_gb_per_s", link.typical_gb_per_s},
                        {"steps", steps_json(link.steps)},
                        {"judged_steps", link.judged_steps}});
  }
  add_delays("stage", cluster.slow_stages);
  return findings;
}

std::uintmax_t store_bytes(const std::string& store_path) {
  namespace fs = std::filesystem;
  std::uintmax_t bytes = 0;
  std::error_code error;  // An import may remove files meanwhile.
  for (fs::recursive_directory_iterator file(store_path, error), end; !error && file != end;
       file.increment(error)) {
    std::error_code is_no_file;
    const std::uintmax_t size = file->file_size(is_no_file);
    if (!is_no_file) bytes += size;
  }
  return bytes;
}

Answer cluster_route(const RequestContext& context) {
  const ListedCluster& listed = context.cluster(context.request);
  const std::shared_ptr<const Cluster> cluster = context.summary(context.request);
  Json steps = Json::array();
  double duration_ns = 0;
  for (const StepOverview& step : overview_of(std::span<const RankCapture>(), cluster->rank_steps).steps) {
    steps.push_back({{"step", step.name.value_or("")},
                     {"longest_ns", step.longest_ns},
                     {"computing_ns", step.computing_ns},
                     {"exposed_ns", step.exposed_ns},
                     {"free_ns", step.free_ns},
                     {"preparing_ns", step.preparing_ns}});
    duration_ns += step.longest_ns;
  }
  return answer_with(
      {{"cluster", listed.id},
       {"origin", cluster->origin()},
       {"ranks", listed.ranks},
       {"cards", list_of(listed.ranks, [&](Rank rank) { return value_or_null(listed.entry_id_of(rank)); })},
       {"stages", cluster->stages},
       {"steps", steps},
       {"duration_ns", duration_ns},
       {"data_bytes", store_bytes(context.state.store.path())},
       {"findings", findings_json(*cluster)}});
}

Answer groups_route(const RequestContext& context) {
  const auto traffic = context.traffic(context.request);
  const auto group_json = [](const TrafficGroup& group) {
    return Json{{"group", group.hash},        {"id", group.id},         {"name", group.name},
                {"ranks", group.ranks},       {"is_p2p", group.is_p2p}, {"calls", group.calls.size()},
                {"links", group.links.size()}};
  };
  return answer_with({{"steps", traffic->steps()}, {"groups", list_of(traffic->groups(), group_json)}});
}

Answer matrix_route(const RequestContext& context) {
  using Link = GroupLink;
  const auto traffic = context.traffic(context.request);
  const Matrix matrix = matrix_of(*traffic, choice_in(context.request),
                                  context.request["name"].text_if_any().value_or(std::string(kTotalName)));
  StringPool transports;
  const Json places = list_of(
      matrix.links, [&](const Link& link) { return transports.add(traffic->texts()[link.transport]); });
  Json names = Json::array();
  for (StringPool::Id id = 0; id < transports.size(); ++id) names.push_back(transports[id]);
  return answer_with(
      {{"names", matrix.names},
       {"ranks", matrix.ranks},
       {"transports", names},
       {"source", list_of(matrix.links, [](const Link& link) { return link.source; })},
       {"target", list_of(matrix.links, [](const Link& link) { return link.target; })},
       {"transport", places},
       {"bytes", list_of(matrix.links, [](const Link& link) { return link.transfer.bytes; })},
       {"dur_ns", list_of(matrix.links, [](const Link& link) { return link.transfer.dur_ns; })},
       {"gb_per_s", list_of(matrix.links, [](const Link& link) { return link.gb_per_s; })}});
}

TrafficChoice choice_of_one_group(const Field& request) {
  return {request["group"].text(), request["step"].text_if_any()};
}

const GroupCall* call_in(const Field& field, const TrafficGroup& group) {
  return field ? find_call(group, field["step"].text(), field["name"].text()) : nullptr;
}

Answer rows_route(const RequestContext& context) {
  constexpr std::size_t kMaxRanks = 512;
  const Field& request = context.request;
  const auto traffic = context.traffic(request);
  const TrafficChoice choice = choice_of_one_group(request);
  const TrafficGroup& group = traffic->groups(choice).front();
  const CallRows rows(group, choice, call_in(request["align_on"], group));
  const std::optional<Range> extent = rows.extent();
  const Window window(span_in(request, 0, extent.value_or(Range{0, 0})), width_in(request));
  Json calls = Json::array();
  std::map<std::int64_t, std::int64_t> places;  // from an index in the group to one in `calls`
  const auto row_json = [&](const Field& wanted) {
    const Rank rank = wanted.integer();
    std::vector<std::int64_t> numbers;
    for (const SliceItem& item : rows.calls_of(rank, window)) {
      const auto [place, is_new] = places.try_emplace(item.name, std::ssize(places));
      if (is_new)
        calls.push_back({{"name", group.calls[item.name].name}, {"step", group.calls[item.name].step}});
      numbers.insert(numbers.end(), {item.start_ns, item.dur_ns, place->second, item.count});
    }
    return Json{{"rank", rank},
                {"card", value_or_null(context.cluster(request).entry_id_of(rank))},
                {"origin_ns", raw_json(rows.origin_ns(rank))},
                {"calls", numbers}};
  };
  const Json rows_json = list_of(request["ranks"].items(kMaxRanks), row_json);
  const GroupCall* const call = call_in(request["call"], group);
  return answer_with({{"extent", span_json(extent)},
                      {"call_span", call == nullptr ? Json() : span_json(rows.extent(call))},
                      {"calls", calls},
                      {"rows", rows_json}});
}

Answer slowest_route(const RequestContext& context) {
  const auto traffic = context.traffic(context.request);
  const auto slowest = slowest_ranks(*traffic, choice_of_one_group(context.request));
  const auto call_json = [](const LateCall& late) {
    return Json{{"name", late.call->name},
                {"step", late.call->step},
                {"raw_ns", raw_json(late.part->start_ns)},
                {"elapsed_ns", late.part->elapsed_ns},
                {"late_ns", late.late_ns()}};
  };
  const auto slow_json = [&](const SlowRank& slow) {
    return Json{{"rank", slow.rank},
                {"card", value_or_null(context.cluster(context.request).entry_id_of(slow.rank))},
                {"elapsed_ns", slow.elapsed_ns},
                {"late_ns", slow.late_ns},
                {"calls", list_of(slow.worst_calls, call_json)}};
  };
  return answer_with({{"is_judged", slowest.has_value()},
                      {"cards", slowest ? list_of(*slowest, slow_json) : Json::array()}});
}

constexpr auto kClusterRoutes = std::to_array<Route>({
    {"cluster", cluster_route},
    {"cluster/groups", groups_route},
    {"cluster/matrix", matrix_route},
    {"cluster/rows", rows_route},
    {"cluster/slowest", slowest_route},
});

}  // namespace

std::span<const Route> cluster_routes() { return kClusterRoutes; }

}  // namespace ascendtool::profile::viewer
