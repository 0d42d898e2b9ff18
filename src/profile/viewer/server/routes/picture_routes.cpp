// These routes serve what is drawn: lanes, flows, the overview and memory curves.

#include <future>

#include "profile/viewer/server/routes/routes.h"
#include "profile/viewer/timeline/groups.h"
#include "profile/viewer/timeline/pictures.h"

namespace ascendtool::server {
namespace {

using profile::SliceItem;

Json lane_json(const Asking& asking, const OpenCard& open, const view::Lane& lane) {
  Json json{{"lane", lane.id},
            {"name", lane.name},
            {"depths", lane.facts.depths},
            {"slices", lane.facts.all.count},
            {"first_ns", lane.facts.first_ns - open.origin_ns},
            {"last_ns", lane.facts.last_ns - open.origin_ns},
            {"group", nullptr}};
  if (lane.group) {
    const view::LaneGroup group = group_of(*asking.listing, open.card, *open.timeline, lane);
    json["group"] = {{"name", *lane.group},
                     {"key", group.key},
                     {"cards", cards_of(*asking.listing, open.card, group.ranks)}};
  }
  return json;
}

Json outline_json(const Asking& asking, const view::Card& card) {
  if (!card.entry.timeline)
    return {{"card", card.id}, {"processes", Json::array()}, {"has_python_stacks", false}};
  const OpenCard open = asking.open(card);
  const view::Outline& outline = open.timeline->outline();
  const auto counter_json = [](const view::Counter& counter) {
    return Json{
        {"series", counter.series}, {"name", counter.name}, {"min", counter.min}, {"max", counter.max}};
  };
  const auto process_json = [&](const view::Process& process) {
    return Json{
        {"pid", process.pid},
        {"name", process.name},
        {"label", process.label},
        {"device", value_or_null(process.device)},
        {"role", text_or_null(std::string(view::kRoleWords.at(static_cast<std::size_t>(process.role))))},
        {"lanes",
         list_of(process.lanes, [&](std::int64_t id) { return lane_json(asking, open, outline.lane(id)); })},
        {"counters", list_of(process.counters, counter_json)}};
  };
  return {{"card", card.id},
          {"processes", list_of(outline.processes, process_json)},
          {"has_python_stacks", open.timeline->has_python_stacks()}};
}

Answer outlines_route(const Asking& asking) {
  return answer_with(list_of(asking.cards(asking.request["cards"]),
                             [&](const view::Card* card) { return outline_json(asking, *card); }));
}

Answer flows_route(const Asking& asking) {
  constexpr std::size_t kMostPairs = 100'000;  // pairs of a rank and a flow type
  const std::vector<Field> cards = asking.request["cards"].items(kMostRows);
  Json all = Json::array();
  for (const Field& wanted : cards) {
    const OpenCard open = asking.open(asking.card(wanted["card"]));
    const view::Window window = window_in(wanted, open.origin_ns, width_in(asking.request));
    for (const Field& type : asking.request["types"].items(std::min(kMostRows, kMostPairs / cards.size()))) {
      std::vector<std::int64_t> ends;
      for (const auto& [from, to] : flows_in(*open.timeline, type.text(), window))
        ends.insert(ends.end(), {from.lane, from.depth, from.ts_ns - open.origin_ns, to.lane, to.depth,
                                 to.ts_ns - open.origin_ns});
      all.push_back({{"card", open.card.id}, {"type", type.text()}, {"ends", ends}});
    }
  }
  return answer_with(all);
}

Answer overview_route(const Asking& asking) {
  const OpenCard open = asking.open(asking.card(asking.request["card"]));
  const view::Activity activity = activity_of(
      *open.timeline, {open.origin_ns, open.card.entry.timeline->last_ns}, width_in(asking.request));
  const auto step_json = [&](const SliceItem& step) {
    return Json{{"name", open.timeline->name_of(step)},
                {"start_ns", step.start_ns - open.origin_ns},
                {"dur_ns", step.dur_ns}};
  };
  const auto rounded = [](double share) { return profile::rounded_ratio(share, 1); };
  return answer_with({{"steps", list_of(activity.steps, step_json)},
                      {"computing", list_of(activity.computing, rounded)},
                      {"communication", list_of(activity.communication, rounded)}});
}

std::shared_ptr<const view::MemoryRecords> memory_for(const Asking& asking, const view::Card& card) {
  const Field by = asking.request["by"];
  auto memory = asking.state.store.memory(
      card, by ? std::optional(static_cast<view::MemoryGrouping>(by.choice(view::kMemoryGroupings)))
               : std::nullopt);
  return memory->groupings.empty() || std::ranges::count(memory->groupings, memory->by) > 0
             ? memory
             : asking.state.store.memory(card, memory->groupings.front());
}

/// Writes four numbers for each column: its time, and the least, greatest and last value.
Json columns_json(const std::vector<view::Column>& columns, std::int64_t origin_ns) {
  Json numbers = Json::array();
  for (const auto& [ts_ns, least, greatest, last] : columns) {
    numbers.push_back(ts_ns - origin_ns);
    for (const double value : {least, greatest, last}) numbers.push_back(value);
  }
  return numbers;
}

Answer memory_route(const Asking& asking) {
  const view::Card& card = asking.card(asking.request["card"]);
  // Without a timeline, finding the origin takes a second pass over all records.
  auto origin = std::async(card.entry.timeline ? std::launch::deferred : std::launch::async,
                           [&] { return asking.state.store.origin_ns(card); });
  const std::shared_ptr<const view::MemoryRecords> memory = memory_for(asking, card);
  const std::int64_t origin_ns = memory->by == view::MemoryGrouping::kStatic ? 0 : origin.get();
  const std::optional<Range> extent = memory->extent();
  const view::Window window(span_in(asking.request, origin_ns, extent.value_or(Range{0, 0})),
                            width_in(asking.request));
  Json curves = Json::array();
  for (const view::MemorySeries& series : memory->series) {
    for (std::size_t measure = 0; measure < series.peaks.size(); ++measure) {
      const std::optional<view::MemoryRecord>& peak = series.peaks[measure];
      if (!peak) continue;
      curves.push_back({{"component", series.component},
                        {"stream", raw_json(series.stream)},
                        {"device", value_or_null(series.device)},
                        {"measure", view::kMemoryMeasures[measure]},
                        {"peak_bytes", peak->bytes[measure]},
                        {"peak_ns", peak->ts_ns - origin_ns},
                        {"samples", columns_json(curve_of(series, measure, window), origin_ns)}});
    }
  }
  return answer_with(
      {{"groupings", list_of(memory->groupings, [](view::MemoryGrouping by) { return word_for(by); })},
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

}  // namespace ascendtool::server
