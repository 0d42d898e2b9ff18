// These routes serve single slices, and what comparing the slices of several ranks shows.

#include "profile/viewer/cluster/call_rows.h"
#include "profile/viewer/server/routes/routes.h"
#include "profile/viewer/timeline/clocks.h"
#include "profile/viewer/timeline/finding.h"
#include "profile/viewer/timeline/self_time.h"

namespace ascendtool::server {
namespace {

using view::PlacedSlice;

Json slice_json(const OpenCard& open, const std::optional<PlacedSlice>& slice) {
  if (!slice) return nullptr;
  return {{"card", open.card.id},         {"lane", slice->row.series},
          {"depth", slice->row.depth},    {"start_ns", slice->item.start_ns - open.origin_ns},
          {"dur_ns", slice->item.dur_ns}, {"name", open.timeline->name_of(slice->item)}};
}

OpenCard card_of(const Asking& asking) { return asking.open(asking.card(asking.request["card"])); }

profile::RowKey row_in(const Field& request) {
  return {request["lane"].integer(), request["depth"].integer()};
}

PlacedSlice slice_in(const Field& request, const OpenCard& open) {
  // One stray timestamp can put the origin so far back that the page's doubles are no longer exact.
  constexpr int kExactBits = 52;
  const std::int64_t start_ns = moment_in(request["start_ns"], open.origin_ns);
  const auto slice = starting_near(*open.timeline, row_in(request), start_ns,
                                   std::abs(start_ns - open.origin_ns) >> kExactBits);
  if (!slice) throw view::NoSuchThing("there is no such slice");
  return *slice;
}

Json facts_json(const view::Facts& facts) {
  return list_of(facts, [](const auto& fact) { return Json::array({fact.first, fact.second}); });
}

Json kernel_json(const Asking& asking, const OpenCard& open, const PlacedSlice& slice) {
  if (open.timeline->outline().process_of(slice.row.series).role != view::Role::kHardware) return nullptr;
  const auto index = asking.state.kernels.get(open.card.file, [&] { return view::KernelIndex(open.card); });
  const std::optional<view::KernelFacts> facts = index->facts_of(*open.timeline, slice);
  if (!facts) return nullptr;
  Json json{{"blocks", value_or_null(facts->blocks)}, {"metrics", facts_json(facts->metrics)}};
  for (const auto& [name, text] : facts->texts) json[name] = text_or_null(text);
  return json;
}

Json flows_json(const OpenCard& open, const PlacedSlice& slice) {
  const auto end_json = [&](const profile::FlowEnd& end) {
    Json json = slice_json(open, open.timeline->slice_at(end));
    json["ts_ns"] = end.ts_ns - open.origin_ns;
    return json;
  };
  return list_of(flows_of(open.card, *open.timeline, slice), [&](const view::SliceFlow& flow) {
    return Json{{"type", flow.type},
                {"from", end_json(flow.item.from)},
                {"to", end_json(flow.item.to)},
                {"is_of_batch", flow.is_of_batch}};
  });
}

Json collective_json(const Asking& asking, const OpenCard& open, const PlacedSlice& slice) {
  const std::optional<profile::Rank> rank = open.card.entry.rank;
  if (!rank || !open.timeline->outline().lane(slice.row.series).group) return nullptr;
  for (const view::ListedCluster& cluster : asking.listing->clusters) {
    if (cluster.card_of(*rank) != open.card.id) continue;
    const auto traffic = asking.state.store.traffic(*asking.listing, cluster);
    if (const auto found =
            call_near(*traffic, *rank, open.timeline->name_of(slice.item), slice.item.start_ns))
      return {{"cluster", cluster.id},
              {"group", found->group->hash},
              {"step", found->call->step},
              {"name", found->call->name},
              {"rank", *rank}};
  }
  return nullptr;
}

Answer detail_route(const Asking& asking) {
  const OpenCard open = card_of(asking);
  const view::Timeline& timeline = *open.timeline;
  const PlacedSlice slice = slice_in(asking.request, open);
  return answer_with({{"slice", slice_json(open, slice)},
                      {"raw_start_ns", raw_json(slice.item.start_ns)},
                      {"self_ns", self_time_of(timeline, slice)},
                      {"category", timeline.blocks().text(slice.item.category)},
                      {"process", timeline.outline().process_of(slice.row.series).name},
                      {"thread", timeline.outline().lane(slice.row.series).name},
                      {"args", facts_json(arguments_of(timeline, slice.item))},
                      {"kernel", kernel_json(asking, open, slice)},
                      {"flows", flows_json(open, slice)},
                      {"collective", collective_json(asking, open, slice)}});
}

Answer pick_route(const Asking& asking) {
  const OpenCard open = card_of(asking);
  const Field& request = asking.request;
  return answer_with(
      slice_json(open, pick(*open.timeline, row_in(request), moment_in(request["ts_ns"], open.origin_ns),
                            request["reach_ns"].time_ns(true))));
}

Answer step_route(const Asking& asking) {
  const OpenCard open = card_of(asking);
  const std::int64_t step = asking.request["step"].integer();
  if (step != 1 && step != -1) asking.request["step"].reject("1 or -1");
  return answer_with(
      slice_json(open, neighbour_of(*open.timeline, slice_in(asking.request, open), step > 0)));
}

Answer locate_route(const Asking& asking) {
  const Field& request = asking.request;
  view::Place place{request["raw_ns"].raw_ns(),
                    {},
                    request["lane"].integer_if_any(),
                    request["depth"].integer_if_any(),
                    request["name"].text_if_any()};
  if (request["dur_ns"]) place.dur_ns = std::max<std::int64_t>(request["dur_ns"].time_ns(), 0);
  if (!asking.card(request["card"]).entry.timeline) return answer_with(nullptr);
  const OpenCard open = card_of(asking);
  return answer_with(slice_json(open, locate(*open.timeline, place)));
}

Answer counterparts_route(const Asking& asking) {
  const OpenCard own = card_of(asking);
  const view::Counterpart counterpart(*own.timeline, slice_in(asking.request, own));
  Json slices = Json::array();
  for (const auto& card : asking.listing->cards) {
    if (card->id == own.card.id || !card->entry.timeline) continue;
    const OpenCard other = asking.open(*card);
    if (const auto slice = counterpart.on(*other.timeline)) slices.push_back(slice_json(other, slice));
  }
  return answer_with(slices);
}

Answer search_route(const Asking& asking) {
  const view::Search search = search_in(asking.request["search"]);
  return answer_with(list_of(asking.cards(asking.request["cards"]), [&](const view::Card* card) {
    return card->entry.timeline ? count_hits(*asking.open(*card).timeline, search) : 0;
  }));
}

Answer clocks_route(const Asking& asking) {
  view::ClockEstimator estimator;
  for (const auto& card : asking.listing->cards) {
    if (card->entry.timeline) estimator.add_card(*asking.listing, *card, *asking.open(*card).timeline);
  }
  return answer_with(list_of(estimator.estimates(), [](const view::ClockEstimate& estimate) {
    return Json{{"card", estimate.card},
                {"reference", estimate.reference},
                {"lead_ns", raw_json(estimate.lead_ns)},
                {"collectives", estimate.collectives}};
  }));
}

constexpr auto kSliceRoutes = std::to_array<Route>({
    {"slice", detail_route},
    {"slice/pick", pick_route},
    {"slice/step", step_route},
    {"slice/locate", locate_route},
    {"slice/counterparts", counterparts_route},
    {"search", search_route},
    {"clocks", clocks_route},
});

}  // namespace

std::span<const Route> slice_routes() { return kSliceRoutes; }

}  // namespace ascendtool::server
