// These routes serve what is drawn: lanes, flows, the overview and memory curves.

#include <future>

#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/timeline/groups.h"
#include "profile/viewer/timeline/pictures.h"

namespace ascendtool::profile::viewer {
namespace {

Json lane_json(const RequestContext& context, const OpenRank& open, const Lane& lane) {
  Json json{{"lane", lane.id},
            {"name", lane.name},
            {"depths", lane.facts.depths},
            {"slices", lane.facts.all.count},
            {"first_ns", lane.facts.first_ns - open.origin_ns},
            {"last_ns", lane.facts.last_ns - open.origin_ns},
            {"group", nullptr}};
  if (lane.group) {
    const LaneGroup group = group_of(*context.listing, open.rank, *open.timeline, lane);
    json["group"] = {{"name", *lane.group},
                     {"key", group.key},
                     {"cards", entry_ids_of(*context.listing, open.rank, group.ranks)}};
  }
  return json;
}

Json role_json(Role role) {
  const auto* const known = std::ranges::find(kApiRoles, role, &ApiRole::role);
  return known == kApiRoles.end() ? Json() : Json(known->word);
}

Json outline_json(const RequestContext& context, const ListedRank& rank) {
  if (!rank.capture.timeline)
    return {{"card", rank.id}, {"processes", Json::array()}, {"has_python_stacks", false}};
  const OpenRank open = context.open(rank);
  const Outline& outline = open.timeline->outline();
  const auto counter_json = [](const Counter& counter) {
    return Json{
        {"series", counter.series}, {"name", counter.name}, {"min", counter.min}, {"max", counter.max}};
  };
  const auto process_json = [&](const Process& process) {
    return Json{
        {"pid", process.pid},
        {"name", process.name},
        {"label", process.label},
        {"device", value_or_null(process.device)},
        {"role", role_json(process.role)},
        {"lanes",
         list_of(process.lanes, [&](std::int64_t id) { return lane_json(context, open, outline.lane(id)); })},
        {"counters", list_of(process.counters, counter_json)}};
  };
  return {{"card", rank.id},
          {"processes", list_of(outline.processes, process_json)},
          {"has_python_stacks", open.timeline->has_python_stacks()}};
}

Answer outlines_route(const RequestContext& context) {
  return answer_with(list_of(context.ranks(context.request["cards"]),
                             [&](const ListedRank* rank) { return outline_json(context, *rank); }));
}

Answer flows_route(const RequestContext& context) {
  constexpr std::size_t kMaxPairs = 100'000;  // pairs of a rank and a flow type
  const std::vector<Field> ranks = context.request["cards"].items(kMaxRows);
  Json all = Json::array();
  for (const Field& wanted : ranks) {
    const OpenRank open = context.open(context.rank(wanted["card"]));
    const Window window = window_in(wanted, open.origin_ns, width_in(context.request));
    for (const Field& type : context.request["types"].items(std::min(kMaxRows, kMaxPairs / ranks.size()))) {
      std::vector<std::int64_t> ends;
      for (const auto& [from, to] : flows_in(*open.timeline, type.text(), window))
        ends.insert(ends.end(), {from.lane, from.depth, from.ts_ns - open.origin_ns, to.lane, to.depth,
                                 to.ts_ns - open.origin_ns});
      all.push_back({{"card", open.rank.id}, {"type", type.text()}, {"ends", ends}});
    }
  }
  return answer_with(all);
}

Answer overview_route(const RequestContext& context) {
  const OpenRank open = context.open(context.rank(context.request["card"]));
  const Activity activity = activity_of(*open.timeline, {open.origin_ns, open.rank.capture.timeline->last_ns},
                                        width_in(context.request));
  const auto step_json = [&](const SliceItem& step) {
    return Json{{"name", open.timeline->name_of(step)},
                {"start_ns", step.start_ns - open.origin_ns},
                {"dur_ns", step.dur_ns}};
  };
  const auto rounded = [](double share) { return rounded_ratio(share, 1); };
  return answer_with({{"steps", list_of(activity.steps, step_json)},
                      {"computing", list_of(activity.computing, rounded)},
                      {"communication", list_of(activity.communication, rounded)}});
}

std::shared_ptr<const MemoryRecords> memory_for(const RequestContext& context, const ListedRank& rank) {
  const Field by = context.request["by"];
  auto memory = context.state.store.memory(
      rank, by ? std::optional(static_cast<MemoryGrouping>(by.choice(kMemoryGroupings))) : std::nullopt);
  return memory->groupings.empty() || std::ranges::count(memory->groupings, memory->by) > 0
             ? memory
             : context.state.store.memory(rank, memory->groupings.front());
}

/// Writes four numbers for each column: its time, and the least, greatest and last value.
Json columns_json(const std::vector<PixelColumn>& columns, std::int64_t origin_ns) {
  Json numbers = Json::array();
  for (const auto& [ts_ns, least, greatest, last] : columns) {
    numbers.push_back(ts_ns - origin_ns);
    for (const double value : {least, greatest, last}) numbers.push_back(value);
  }
  return numbers;
}

Answer memory_route(const RequestContext& context) {
  const ListedRank& rank = context.rank(context.request["card"]);
  // Without a timeline, finding the origin takes a second pass over all records.
  auto origin = std::async(rank.capture.timeline ? std::launch::deferred : std::launch::async,
                           [&] { return context.state.store.origin_ns(rank); });
  const std::shared_ptr<const MemoryRecords> memory = memory_for(context, rank);
  const std::int64_t origin_ns = memory->by == MemoryGrouping::kStatic ? 0 : origin.get();
  const std::optional<Range> extent = memory->extent();
  const Window window(span_in(context.request, origin_ns, extent.value_or(Range{0, 0})),
                      width_in(context.request));
  Json curves = Json::array();
  for (const MemorySeries& series : memory->series) {
    for (std::size_t measure = 0; measure < series.peaks.size(); ++measure) {
      const std::optional<MemoryRecord>& peak = series.peaks[measure];
      if (!peak) continue;
      curves.push_back({{"component", series.component},
                        {"stream", raw_json(series.stream)},
                        {"device", value_or_null(series.device)},
                        {"measure", kMemoryMeasures[measure]},
                        {"peak_bytes", peak->bytes[measure]},
                        {"peak_ns", peak->ts_ns - origin_ns},
                        {"samples", columns_json(curve_of(series, measure, window), origin_ns)}});
    }
  }
  return answer_with(
      {{"groupings", list_of(memory->groupings, [](MemoryGrouping by) { return word_for(by); })},
       {"by", word_for(memory->by)},
       {"extent", span_json(extent, origin_ns)},
       {"curves", curves}});
}

constexpr auto kPictureRoutes = std::to_array<Route>({
    {"outlines", outlines_route},
    {"viewport", viewport_route},
    {"flows", flows_route},
    {"overview", overview_route},
    {"memory", memory_route},
});

}  // namespace

std::span<const Route> picture_routes() { return kPictureRoutes; }

}  // namespace ascendtool::profile::viewer
