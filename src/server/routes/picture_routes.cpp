// What is drawn: the lanes, their rows, flows, and the memory's curves.

#include <fmt/format.h>

#include <charconv>

#include "profile/view/timeline/groups.h"
#include "profile/view/timeline/pictures.h"
#include "server/routes/routes.h"

namespace ascendtool::server {
namespace {

using profile::SliceItem;
using report::list_of;

constexpr std::size_t kMostRows = 2000;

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
        {"device", report::value_or_null(process.device)},
        {"role",
         report::text_or_null(std::string(view::kRoleWords.at(static_cast<std::size_t>(process.role))))},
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

view::Window window_in(const Field& holder, std::int64_t origin_ns, std::int64_t width) {
  for (const char* const key : {"from_ns", "to_ns"}) {
    if (!holder[key]) holder[key].reject("a number");
  }
  return {span_in(holder, origin_ns), width};
}

/// A viewport has some hundred thousand numbers, so it is put together as text.
class ViewportWriter {
 public:
  explicit ViewportWriter(const Asking& asking) : asking_(asking), width_(width_in(asking.request)) {}

  void add_row(const Field& row) {
    enum Kind : std::uint8_t { kSlices, kThumbnail, kPreview, kCounter };
    constexpr auto kKinds = std::to_array<std::string_view>({"slices", "thumbnail", "preview", "counter"});
    const std::size_t kind = row["kind"].choice(kKinds);
    const OpenCard open = asking_.open(asking_.card(row["card"]));
    const view::Timeline& timeline = *open.timeline;
    const view::Window window = window_in(row, open.origin_ns, width_);
    if (kind == kCounter) return add_counter(open, samples_in(timeline, row["series"].integer(), window));
    const std::vector<std::int64_t> lanes =
        kind == kPreview ? lanes_in(row, timeline)
                         : std::vector{timeline.outline().lane(row["lane"].integer()).id};
    const std::optional<std::int64_t> depth =
        kind == kSlices ? std::optional(row["depth"].integer(0)) : std::nullopt;
    if (kind == kSlices) {
      text_ += R"({"slices":)";
      add_slices(open, slices_in(timeline, {lanes.front(), *depth}, window));
    } else if (kind == kThumbnail) {
      text_ += R"({"bands":[)";
      for (const std::vector<SliceItem>& band : thumbnail_of(timeline, lanes.front(), window))
        add_slices(open, band);
      close("],");
    } else {
      text_ += R"({"spans":)";
      add_spans(open, preview_of(timeline, lanes, window));
    }
    if (asking_.request["search"]) add_hits(open, lanes, depth, window);
    close("},");
  }

  std::string finish() && {
    close(R"(],"names":[)");
    for (StringPool::Id id = 0; id < names_.size(); ++id) {
      report::append_json_string(names_[id], text_);
      text_ += ',';
    }
    close("]}");
    return std::move(text_);
  }

 private:
  /// Every value is followed by a comma, which this takes back.
  void close(std::string_view with) {
    if (text_.ends_with(',')) text_.pop_back();
    text_ += with;
  }

  void add_number(std::int64_t number) {
    const fmt::format_int digits(number);
    text_.append(digits.data(), digits.size()) += ',';
  }

  void add_counter(const OpenCard& open, const std::vector<view::Column>& columns) {
    text_ += R"({"samples":[)";
    for (const auto& [ts_ns, least, greatest, last] : columns) {
      add_number(ts_ns - open.origin_ns);
      for (const double value : {least, greatest, last}) {
        std::array<char, 32> digits;
        text_.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr) += ',';
      }
    }
    close("]},");
  }

  void add_slices(const OpenCard& open, const std::vector<SliceItem>& items) {
    std::vector<std::int32_t>& places = name_places_[open.card.id];
    places.resize(open.timeline->blocks().texts().size(), -1);
    text_ += '[';
    std::int64_t end_ns = open.origin_ns;
    for (const SliceItem& item : items) {
      std::int32_t& name = places.at(item.name);
      if (name < 0) name = static_cast<std::int32_t>(names_.add(open.timeline->name_of(item)));
      for (const std::int64_t number : {item.start_ns - end_ns, item.dur_ns, std::int64_t{name}, item.count})
        add_number(number);
      end_ns = item.last_ns();
    }
    close("],");
  }

  void add_spans(const OpenCard& open, const std::vector<Range>& spans) {
    text_ += '[';
    for (const Range span : spans) {
      add_number(span.first - open.origin_ns);
      add_number(span.last - open.origin_ns);
    }
    close("],");
  }

  void add_hits(const OpenCard& open, const std::vector<std::int64_t>& lanes,
                std::optional<std::int64_t> depth, const view::Window& window) {
    const std::shared_ptr<const view::Hits> hits = asking_.hits(open, asking_.request["search"]);
    view::Cover cover(window);
    for (const std::int64_t lane : lanes) hits->add_to(cover, lane, depth, window);
    text_ += R"("hits":)";
    add_spans(open, cover.spans());
  }

  const Asking& asking_;
  std::int64_t width_;
  std::string text_ = R"({"rows":[)";
  StringPool names_;
  std::map<std::int64_t, std::vector<std::int32_t>> name_places_;  // by card and text
};

Answer viewport_route(const Asking& asking) {
  ViewportWriter writer(asking);
  for (const Field& row : asking.request["rows"].items(kMostRows)) writer.add_row(row);
  return {.body = std::move(writer).finish()};
}

Answer flows_route(const Asking& asking) {
  Json all = Json::array();
  for (const Field& wanted : asking.request["cards"].items(kMostRows)) {
    const OpenCard open = asking.open(asking.card(wanted["card"]));
    const view::Window window = window_in(wanted, open.origin_ns, width_in(asking.request));
    for (const Field& type : asking.request["types"].items(kMostRows)) {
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

Answer memory_route(const Asking& asking) {
  const view::Card& card = asking.card(asking.request["card"]);
  const std::shared_ptr<const view::MemoryRecords> memory = memory_for(asking, card);
  const std::int64_t origin_ns =
      memory->by == view::MemoryGrouping::kStatic ? 0 : asking.state.store.origin_ns(card);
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
                        {"device", report::value_or_null(series.device)},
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

constexpr auto kRoutes = std::to_array<Route>({
    {"outlines", outlines_route},
    {"viewport", viewport_route},
    {"flows", flows_route},
    {"overview", overview_route},
    {"memory", memory_route},
});

}  // namespace

std::span<const Route> picture_routes() { return kRoutes; }

}  // namespace ascendtool::server
