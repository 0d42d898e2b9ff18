#include "profile/viewer/server/api/routes.h"

#include "profile/model/ranks.h"
#include "profile/store/catalogue_tables.h"

namespace ascendtool::profile::viewer {
namespace {

/// Reads the steps, stages and findings of a cluster, but not its communication.
Cluster read_summary(const std::string& store_path, const ListedCluster& listed) {
  Store store(store_path);
  sql::Database& catalogue = store.catalogue();
  const sql::Snapshot one_state(catalogue);
  Cluster cluster{.imported_from = listed.imported_from,
                  .ranks = listed.ranks,
                  .rank_steps = select_rank_steps(catalogue, listed.id)};
  select_findings(catalogue, listed.id, cluster);
  cluster.stages = select_stages(catalogue, listed.id);
  return cluster;
}

}  // namespace

std::vector<const ListedRank*> RequestContext::ranks(const Field& ids) const {
  std::vector<const ListedRank*> found;
  for (const Field& id : ids.items(std::max(listing->ranks.size(), kMaxRows))) found.push_back(&rank(id));
  return found;
}

OpenRank RequestContext::open(const ListedRank& rank) const {
  return {rank, state.store.timeline(rank, request["hide_python"].flag()), state.store.origin_ns(rank)};
}

std::shared_ptr<const Hits> RequestContext::hits(const OpenRank& opened, const Field& search) const {
  const Search wanted = search_in(search);
  const std::string key = fmt::format("{} {} {} {}", request["hide_python"].flag(), wanted.matches_case,
                                      wanted.is_whole_word, wanted.text);
  return state.searches.get(key, [] { return ViewerState::HitsByRank(); })->ranks.get(opened.rank.file, [&] {
    return Hits(*opened.timeline, wanted);
  });
}

std::shared_ptr<const Cluster> RequestContext::summary(const Field& object) const {
  const ListedCluster& listed = cluster(object);
  return state.summaries.get(fmt::format("{} {}", listing->imports, listed.id),
                             [&] { return read_summary(state.store.path(), listed); });
}

std::int64_t moment_in(const Field& field, std::int64_t origin_ns, bool rounds_up) {
  return std::clamp(add_clamped(origin_ns, field.time_ns(rounds_up)), -kLargestNs, kLargestNs);
}

Range span_in(const Field& object, std::int64_t origin_ns, Range otherwise) {
  const Field from = object["from_ns"];
  const Field to = object["to_ns"];
  const Range span{from ? moment_in(from, origin_ns) : otherwise.first,
                   to ? moment_in(to, origin_ns, true) : otherwise.last};
  if (span.first > span.last) to.reject("at least from_ns");
  return span;
}

Window window_in(const Field& object, std::int64_t origin_ns, std::int64_t width) {
  for (const char* const key : {"from_ns", "to_ns"}) {
    if (!object[key]) object[key].reject("a number");
  }
  return {span_in(object, origin_ns), width};
}

std::int64_t width_in(const Field& object) {
  constexpr std::int64_t kWidest = 16'384;
  return object["width"].integer(1, kWidest);
}

Search search_in(const Field& search) {
  return {search["text"].text(), search["match_case"].flag(), search["whole_word"].flag()};
}

TrafficChoice choice_in(const Field& object) {
  return {object["group"].text_if_any(), object["step"].text_if_any()};
}

std::vector<std::int64_t> lanes_in(const Field& object, const Timeline& timeline) {
  if (!object["lanes"]) return timeline.outline().lane_ids();
  std::vector<std::int64_t> lanes;
  for (const Field& id : object["lanes"].items(kLongestList))
    lanes.push_back(timeline.outline().lane(id.integer()).id);
  return sorted_distinct(std::move(lanes));
}

Json span_json(const std::optional<Range>& span, std::int64_t origin_ns) {
  return span ? Json{{"from_ns", span->first - origin_ns}, {"to_ns", span->last - origin_ns}} : Json();
}

Answer answer_with(const Json& json) {
  return {.body = json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace ascendtool::profile::viewer
