#include "profile/viewer/server/routes/asking.h"

#include "profile/model/ranks.h"
#include "profile/viewer/cluster/summary.h"

namespace ascendtool::server {

std::vector<const view::Card*> Asking::cards(const Field& ids) const {
  std::vector<const view::Card*> found;
  for (const Field& id : ids.items(std::max(listing->cards.size(), kMostRows))) found.push_back(&card(id));
  return found;
}

OpenCard Asking::open(const view::Card& card) const {
  return {card, state.store.timeline(card, request["hide_python"].flag()), state.store.origin_ns(card)};
}

std::shared_ptr<const view::Hits> Asking::hits(const OpenCard& card, const Field& search) const {
  const view::Search wanted = search_in(search);
  const std::string key = fmt::format("{} {} {} {}", request["hide_python"].flag(), wanted.matches_case,
                                      wanted.is_whole_word, wanted.text);
  return state.searches.get(key, [] { return ViewerState::HitsByCard(); })->cards.get(card.card.file, [&] {
    return view::Hits(*card.timeline, wanted);
  });
}

std::shared_ptr<const profile::Cluster> Asking::summary(const Field& holder) const {
  const view::ListedCluster& listed = cluster(holder);
  return state.summaries.get(fmt::format("{} {}", listing->imports, listed.id),
                             [&] { return view::read_summary(state.store.path(), listed); });
}

std::int64_t moment_in(const Field& field, std::int64_t origin_ns, bool rounds_up) {
  return std::clamp(profile::add_clamped(origin_ns, field.time_ns(rounds_up)), -profile::kLargestNs,
                    profile::kLargestNs);
}

Range span_in(const Field& holder, std::int64_t origin_ns, Range otherwise) {
  const Field from = holder["from_ns"];
  const Field to = holder["to_ns"];
  const Range span{from ? moment_in(from, origin_ns) : otherwise.first,
                   to ? moment_in(to, origin_ns, true) : otherwise.last};
  if (span.first > span.last) to.reject("at least from_ns");
  return span;
}

view::Window window_in(const Field& holder, std::int64_t origin_ns, std::int64_t width) {
  for (const char* const key : {"from_ns", "to_ns"}) {
    if (!holder[key]) holder[key].reject("a number");
  }
  return {span_in(holder, origin_ns), width};
}

std::int64_t width_in(const Field& holder) {
  constexpr std::int64_t kWidest = 16'384;
  return holder["width"].integer(1, kWidest);
}

view::Search search_in(const Field& search) {
  return {search["text"].text(), search["match_case"].flag(), search["whole_word"].flag()};
}

view::TrafficChoice choice_in(const Field& holder) {
  return {holder["group"].text_if_any(), holder["step"].text_if_any()};
}

std::vector<std::int64_t> lanes_in(const Field& holder, const view::Timeline& timeline) {
  if (!holder["lanes"]) return timeline.outline().lane_ids();
  std::vector<std::int64_t> lanes;
  for (const Field& id : holder["lanes"].items(kLongestList))
    lanes.push_back(timeline.outline().lane(id.integer()).id);
  return profile::sorted_distinct(std::move(lanes));
}

Json span_json(const std::optional<Range>& span, std::int64_t origin_ns) {
  return span ? Json{{"from_ns", span->first - origin_ns}, {"to_ns", span->last - origin_ns}} : Json();
}

Answer answer_with(const Json& json) {
  return {.body = json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace ascendtool::server
