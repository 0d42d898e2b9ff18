// These routes serve single slices, and what comparing the slices of several ranks shows.

#include "profile/viewer/cluster/call_rows.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/timeline/clocks.h"
#include "profile/viewer/timeline/self_time.h"
#include "profile/viewer/timeline/slice_lookup.h"

namespace ascendtool::profile::viewer {
namespace {

Json slice_json(const OpenRank& open, const std::optional<PlacedSlice>& slice) {
  if (!slice) return nullptr;
  return {{"card", open.rank.id},         {"lane", slice->row.series},
          {"depth", slice->row.depth},    {"start_ns", slice->item.start_ns - open.origin_ns},
          {"dur_ns", slice->item.dur_ns}, {"name", open.timeline->name_of(slice->item)}};
}

OpenRank open_requested(const RequestContext& context) {
  return context.open(context.rank(context.request["card"]));
}

RowKey row_in(const Field& request) { return {request["lane"].integer(), request["depth"].integer()}; }

PlacedSlice slice_in(const Field& request, const OpenRank& open) {
  // One stray timestamp can put the origin so far back that the page's doubles are no longer exact.
  constexpr int kExactBits = 52;
  const std::int64_t start_ns = moment_in(request["start_ns"], open.origin_ns);
  const auto slice = starting_near(*open.timeline, row_in(request), start_ns,
                                   std::abs(start_ns - open.origin_ns) >> kExactBits);
  if (!slice) throw NotFound("there is no such slice");
  return *slice;
}

Json facts_json(const Facts& facts) {
  return list_of(facts, [](const auto& fact) { return Json::array({fact.first, fact.second}); });
}

Json kernel_json(const RequestContext& context, const OpenRank& open, const PlacedSlice& slice) {
  if (open.timeline->outline().process_of(slice.row.series).role != Role::kStream) return nullptr;
  const auto index = context.state.kernels.get(open.rank.file, [&] { return KernelIndex(open.rank); });
  const std::optional<KernelFacts> facts = index->facts_of(*open.timeline, slice);
  if (!facts) return nullptr;
  Json json{{"blocks", value_or_null(facts->blocks)}, {"metrics", facts_json(facts->metrics)}};
  for (const auto& [name, text] : facts->texts) json[name] = text_or_null(text);
  return json;
}

Json flows_json(const OpenRank& open, const PlacedSlice& slice) {
  const auto end_json = [&](const FlowEnd& end) {
    Json json = slice_json(open, open.timeline->slice_at(end));
    json["ts_ns"] = end.ts_ns - open.origin_ns;
    return json;
  };
  return list_of(flows_of(open.rank, *open.timeline, slice), [&](const SliceFlow& flow) {
    return Json{{"type", flow.type},
                {"from", end_json(flow.item.from)},
                {"to", end_json(flow.item.to)},
                {"is_of_batch", flow.is_of_batch}};
  });
}

Json collective_json(const RequestContext& context, const OpenRank& open, const PlacedSlice& slice) {
  const std::optional<Rank> rank = open.rank.capture.rank;
  if (!rank || !open.timeline->outline().lane(slice.row.series).group) return nullptr;
  for (const ListedCluster& cluster : context.listing->clusters) {
    if (cluster.entry_id_of(*rank) != open.rank.id) continue;
    const auto traffic = context.state.store.traffic(*context.listing, cluster);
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

Answer detail_route(const RequestContext& context) {
  const OpenRank open = open_requested(context);
  const Timeline& timeline = *open.timeline;
  const PlacedSlice slice = slice_in(context.request, open);
  return answer_with({{"slice", slice_json(open, slice)},
                      {"raw_start_ns", raw_json(slice.item.start_ns)},
                      {"self_ns", self_time_of(timeline, slice)},
                      {"category", timeline.blocks().text(slice.item.category)},
                      {"process", timeline.outline().process_of(slice.row.series).name},
                      {"thread", timeline.outline().lane(slice.row.series).name},
                      {"args", facts_json(arguments_of(timeline, slice.item))},
                      {"kernel", kernel_json(context, open, slice)},
                      {"flows", flows_json(open, slice)},
                      {"collective", collective_json(context, open, slice)}});
}

Answer pick_route(const RequestContext& context) {
  const OpenRank open = open_requested(context);
  const Field& request = context.request;
  return answer_with(
      slice_json(open, pick(*open.timeline, row_in(request), moment_in(request["ts_ns"], open.origin_ns),
                            request["reach_ns"].time_ns(true))));
}

Answer step_route(const RequestContext& context) {
  const OpenRank open = open_requested(context);
  const std::int64_t step = context.request["step"].integer();
  if (step != 1 && step != -1) context.request["step"].reject("1 or -1");
  return answer_with(
      slice_json(open, neighbour_of(*open.timeline, slice_in(context.request, open), step > 0)));
}

Answer locate_route(const RequestContext& context) {
  const Field& request = context.request;
  Place place{request["raw_ns"].raw_ns(),
              {},
              request["lane"].integer_if_any(),
              request["depth"].integer_if_any(),
              request["name"].text_if_any()};
  if (request["dur_ns"]) place.dur_ns = std::max<std::int64_t>(request["dur_ns"].time_ns(), 0);
  if (!context.rank(request["card"]).capture.timeline) return answer_with(nullptr);
  const OpenRank open = open_requested(context);
  return answer_with(slice_json(open, locate(*open.timeline, place)));
}

Answer counterparts_route(const RequestContext& context) {
  const OpenRank own = open_requested(context);
  const Counterpart counterpart(*own.timeline, slice_in(context.request, own));
  Json slices = Json::array();
  for (const auto& rank : context.listing->ranks) {
    if (rank->id == own.rank.id || !rank->capture.timeline) continue;
    const OpenRank other = context.open(*rank);
    if (const auto slice = counterpart.on(*other.timeline)) slices.push_back(slice_json(other, slice));
  }
  return answer_with(slices);
}

Answer search_route(const RequestContext& context) {
  const Search search = search_in(context.request["search"]);
  return answer_with(list_of(context.ranks(context.request["cards"]), [&](const ListedRank* rank) {
    return rank->capture.timeline ? count_hits(*context.open(*rank).timeline, search) : 0;
  }));
}

Answer clocks_route(const RequestContext& context) {
  ClockEstimator estimator;
  for (const auto& rank : context.listing->ranks) {
    if (rank->capture.timeline) estimator.add_rank(*context.listing, *rank, *context.open(*rank).timeline);
  }
  return answer_with(list_of(estimator.estimates(), [](const ClockEstimate& estimate) {
    return Json{{"card", estimate.entry_id},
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

}  // namespace ascendtool::profile::viewer
