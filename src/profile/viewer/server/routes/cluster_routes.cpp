// These routes serve the Summary and Communication tabs.

#include "base/stable_sort.h"
#include "profile/viewer/cluster/call_rows.h"
#include "profile/viewer/cluster/lateness.h"
#include "profile/viewer/cluster/matrix.h"
#include "profile/viewer/cluster/summary.h"
#include "profile/viewer/server/routes/routes.h"

namespace ascendtool::server {
namespace {

using profile::Rank;

Json steps_json(const profile::StepNames& steps) {
  return list_of(steps, [](const std::optional<std::string>& step) { return step.value_or(""); });
}

Json findings_json(const profile::Cluster& cluster) {
  Json findings = Json::array();
  const auto add_delays = [&](std::string_view kind, const std::vector<profile::Delay>& delays) {
    for (const profile::Delay& delay : delays) {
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
  std::vector<profile::SlowLink> links = cluster.slow_links;
  sort_stably(links, {}, &profile::SlowLink::share_of_typical);
  for (const profile::SlowLink& link : links) {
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

Answer cluster_route(const Asking& asking) {
  const view::ListedCluster& listed = asking.cluster(asking.request);
  const std::shared_ptr<const profile::Cluster> cluster = asking.summary(asking.request);
  Json steps = Json::array();
  double duration_ns = 0;
  for (const profile::StepOverview& step :
       overview_of(std::span<const profile::RankCapture>(), cluster->rank_steps).steps) {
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
       {"cards", list_of(listed.ranks, [&](Rank rank) { return value_or_null(listed.card_of(rank)); })},
       {"stages", cluster->stages},
       {"steps", steps},
       {"duration_ns", duration_ns},
       {"data_bytes", view::store_bytes(asking.state.store.path())},
       {"findings", findings_json(*cluster)}});
}

Answer groups_route(const Asking& asking) {
  const auto traffic = asking.traffic(asking.request);
  const auto group_json = [](const view::TrafficGroup& group) {
    return Json{{"group", group.hash},        {"id", group.id},         {"name", group.name},
                {"ranks", group.ranks},       {"is_p2p", group.is_p2p}, {"calls", group.calls.size()},
                {"links", group.links.size()}};
  };
  return answer_with({{"steps", traffic->steps()}, {"groups", list_of(traffic->groups(), group_json)}});
}

Answer matrix_route(const Asking& asking) {
  using Link = view::GroupLink;
  const auto traffic = asking.traffic(asking.request);
  const view::Matrix matrix =
      matrix_of(*traffic, choice_in(asking.request),
                asking.request["name"].text_if_any().value_or(std::string(profile::kTotalName)));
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

view::TrafficChoice choice_of_one_group(const Field& request) {
  return {request["group"].text(), request["step"].text_if_any()};
}

const view::GroupCall* call_in(const Field& field, const view::TrafficGroup& group) {
  return field ? find_call(group, field["step"].text(), field["name"].text()) : nullptr;
}

Answer rows_route(const Asking& asking) {
  constexpr std::size_t kMostRanks = 512;
  const Field& request = asking.request;
  const auto traffic = asking.traffic(request);
  const view::TrafficChoice choice = choice_of_one_group(request);
  const view::TrafficGroup& group = traffic->groups(choice).front();
  const view::CallRows rows(group, choice, call_in(request["align_on"], group));
  const std::optional<Range> extent = rows.extent();
  const view::Window window(span_in(request, 0, extent.value_or(Range{0, 0})), width_in(request));
  Json calls = Json::array();
  std::map<std::int64_t, std::int64_t> places;  // from an index in the group to one in `calls`
  const auto row_json = [&](const Field& wanted) {
    const Rank rank = wanted.integer();
    std::vector<std::int64_t> numbers;
    for (const profile::SliceItem& item : rows.calls_of(rank, window)) {
      const auto [place, is_new] = places.try_emplace(item.name, std::ssize(places));
      if (is_new)
        calls.push_back({{"name", group.calls[item.name].name}, {"step", group.calls[item.name].step}});
      numbers.insert(numbers.end(), {item.start_ns, item.dur_ns, place->second, item.count});
    }
    return Json{{"rank", rank},
                {"card", value_or_null(asking.cluster(request).card_of(rank))},
                {"origin_ns", raw_json(rows.origin_ns(rank))},
                {"calls", numbers}};
  };
  const Json rows_json = list_of(request["ranks"].items(kMostRanks), row_json);
  const view::GroupCall* const call = call_in(request["call"], group);
  return answer_with({{"extent", span_json(extent)},
                      {"call_span", call == nullptr ? Json() : span_json(rows.extent(call))},
                      {"calls", calls},
                      {"rows", rows_json}});
}

Answer slowest_route(const Asking& asking) {
  const auto traffic = asking.traffic(asking.request);
  const auto cards = slowest_cards(*traffic, choice_of_one_group(asking.request));
  const auto call_json = [](const view::LateCall& late) {
    return Json{{"name", late.call->name},
                {"step", late.call->step},
                {"raw_ns", raw_json(late.part->start_ns)},
                {"elapsed_ns", late.part->elapsed_ns},
                {"late_ns", late.late_ns()}};
  };
  const auto card_json = [&](const view::SlowCard& card) {
    return Json{{"rank", card.rank},
                {"card", value_or_null(asking.cluster(asking.request).card_of(card.rank))},
                {"elapsed_ns", card.elapsed_ns},
                {"late_ns", card.late_ns},
                {"calls", list_of(card.worst_calls, call_json)}};
  };
  return answer_with(
      {{"is_judged", cards.has_value()}, {"cards", cards ? list_of(*cards, card_json) : Json::array()}});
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

}  // namespace ascendtool::server
