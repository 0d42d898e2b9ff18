// These routes serve the store as a whole: its ranks, their parsing, its markers and its differences.

#include <cctype>

#include "base/text/text.h"
#include "profile/report/outputs.h"
#include "profile/store/catalogue_tables.h"
#include "profile/viewer/server/routes/routes.h"
#include "profile/viewer/tables/card_tables.h"

namespace ascendtool::server {
namespace {

using profile::RankCapture;

Json tabs_json(const view::Listing& listing) {
  const auto some_card = [&](const auto& has_it) {
    return std::ranges::any_of(listing.cards, [&](const auto& card) {
      return has_it(card->entry) || (!card->is_parsed() && card->entry.kind < profile::EntryKind::kMsmonitor);
    });
  };
  const bool has_unparsed = !std::ranges::all_of(listing.cards, &view::Card::is_parsed);
  Json tabs = Json::array();
  if (std::ranges::any_of(listing.clusters, &view::ListedCluster::has_steps)) tabs.push_back("summary");
  if (has_unparsed || listing.origin_ns()) tabs.push_back("timeline");
  if (some_card([](const RankCapture& entry) { return !entry.kernels.empty(); }) ||
      std::ranges::any_of(listing.cards, [](const auto& card) { return has_operator_tables(*card); }))
    tabs.push_back("operator");
  if (some_card([](const RankCapture& entry) { return entry.memory.has_value(); })) tabs.push_back("memory");
  if (std::ranges::any_of(listing.clusters, &view::ListedCluster::has_communication))
    tabs.push_back("communication");
  tabs.push_back("sql");
  return tabs;
}

Json card_json(const view::Card& card) {
  const RankCapture& entry = card.entry;
  std::vector<std::int64_t> devices = entry.devices;
  for (const auto& [rank, device] : entry.rank_devices) {
    if (devices.empty() && device >= 0) devices.push_back(device);
  }
  std::int64_t kernels = 0;
  for (const profile::KernelTotal& total : entry.kernels) kernels += total.count;
  Json json{{"card", card.id},
            {"rank", value_or_null(entry.rank)},
            {"capture", entry.capture},
            {"kind", word_for(entry.kind)},
            {"source", word_for(entry.source)},
            {"path", entry.path},
            {"host", nullptr},
            {"devices", devices},
            {"is_parsed", card.is_parsed()},
            {"timeline", nullptr},
            {"kernels", kernels},
            {"memory", nullptr}};
  if (entry.host) json["host"] = {{"name", entry.host->name}, {"uid", entry.host->uid}};
  if (const auto& timeline = entry.timeline) {
    json["timeline"] = {{"origin_ns", raw_json(timeline->first_ns)},
                        {"last_ns", timeline->last_ns - timeline->first_ns},
                        {"slices", timeline->slices},
                        {"flows", timeline->flows_by_category}};
  }
  if (entry.memory) {
    json["memory"] = {{"peak_allocated_bytes", value_or_null(entry.memory->peak_allocated_bytes)},
                      {"peak_reserved_bytes", value_or_null(entry.memory->peak_reserved_bytes)}};
  }
  return json;
}

Json problems_json(const view::Listing& listing) {
  Json problems = Json::array();
  const auto add = [&](std::string_view code, const std::string& path, std::string_view message,
                       bool is_loss) {
    problems.push_back(
        {{"code", code}, {"path", text_or_null(path)}, {"message", message}, {"is_loss", is_loss}});
  };
  if (!listing.is_complete)
    add("incomplete", "", "the import is running or was cut off, so cards and the cluster may be missing",
        true);
  for (const profile::Warning& warning : listing.warnings)
    add(word_for(warning.code), warning.path, warning.message, warning.is_loss());
  for (const auto& card : listing.cards) {
    const std::int64_t loose = card->entry.timeline ? card->entry.timeline->loose_flow_ends : 0;
    if (loose > 0)
      add("unmatched_flows", card->entry.path,
          fmt::format("has {} without a start or a slice, which cannot be drawn", count_of(loose, "flow")),
          false);
  }
  return problems;
}

std::string label_of(const view::ListedCluster& cluster, const view::Listing& listing) {
  if (!cluster.imported_from.empty() || cluster.cards.empty()) return cluster.imported_from;
  const RankCapture& first = listing.card(cluster.cards.begin()->second).entry;
  return fmt::format("{} capture {}", word_for(first.kind), first.capture);
}

Answer profile_route(const Asking& asking) {
  ViewerState& state = asking.state;
  state.store.refresh();
  const std::shared_ptr<const view::Listing> listing = state.store.listing();
  const auto cluster_json = [&](const view::ListedCluster& cluster) {
    return Json{
        {"cluster", cluster.id}, {"label", label_of(cluster, *listing)}, {"ranks", cluster.ranks.size()}};
  };
  return answer_with({{"name", state.options.name},
                      {"version", ASCENDTOOL_VERSION},
                      {"revision", listing->revision},
                      {"tabs", tabs_json(*listing)},
                      {"origin_ns", raw_json(listing->origin_ns())},
                      {"cards", list_of(listing->cards, [](const auto& card) { return card_json(*card); })},
                      {"clusters", list_of(listing->clusters, cluster_json)},
                      {"problems", problems_json(*listing)},
                      {"saves_markers", state.markers.are_saved()},
                      {"baseline", state.options.baseline ? Json(state.options.baseline->name) : Json()}});
}

/// The parser's state is read first, so a rank that is no longer in it is parsed in the returned revision.
Answer status_route(const Asking& asking) {
  const view::ParsingState parsing = asking.state.parser.state();
  asking.state.store.refresh();
  return answer_with(
      {{"revision", asking.state.store.listing()->revision},
       {"parsing", list_of(parsing.shares_done,
                           [](const auto& one) { return Json{{"card", one.first}, {"done", one.second}}; })},
       {"failed", list_of(parsing.failures, [](const auto& one) {
          return Json{{"card", one.first}, {"message", one.second}};
        })}});
}

Answer parse_route(const Asking& asking) {
  std::vector<std::int64_t> ids;
  for (const view::Card* const card : asking.cards(asking.request["cards"])) {
    if (!card->is_parsed()) ids.push_back(card->id);
  }
  asking.state.parser.want(ids);
  return status_route(asking);
}

Answer markers_route(const Asking& asking) {
  return answer_with(list_of(asking.state.markers.all(), [](const view::Marker& marker) {
    return Json{{"marker", value_or_null(marker.id)},
                {"name", marker.name},
                {"colour", marker.colour},
                {"start_ns", raw_json(marker.start_ns)},
                {"end_ns", raw_json(marker.end_ns)}};
  }));
}

bool is_colour(std::string_view text) {
  return text.size() == 7 && text.starts_with('#') &&
         std::ranges::all_of(text.substr(1), [](unsigned char c) { return std::isxdigit(c) != 0; });
}

Answer save_marker_route(const Asking& asking) {
  constexpr std::int64_t kHighestId = std::int64_t{1} << 40;
  const Field& request = asking.request;
  view::Marker marker{{}, request["name"].text(), request["colour"].text(), request["start_ns"].raw_ns()};
  if (request["marker"]) marker.id = request["marker"].integer(1, kHighestId);
  if (request["end_ns"]) marker.end_ns = request["end_ns"].raw_ns();
  if (!is_colour(marker.colour)) request["colour"].reject("like #1f66d1");
  if (marker.end_ns && marker.end_ns < marker.start_ns) request["end_ns"].reject("at least start_ns");
  asking.state.markers.save(marker);
  ++asking.state.marker_changes;
  return markers_route(asking);
}

Answer delete_markers_route(const Asking& asking) {
  std::vector<std::int64_t> ids;
  for (const Field& id : asking.request["markers"].items(kLongestList)) ids.push_back(id.integer());
  asking.state.markers.remove(ids);
  ++asking.state.marker_changes;
  return markers_route(asking);
}

profile::Diff diff_from_baseline(const Asking& asking) {
  const std::optional<Baseline>& baseline = asking.state.options.baseline;
  if (!baseline)
    throw BadRequest("there is no baseline: start profile-view with --baseline, or name two cards");
  std::vector<const RankCapture*> entries;
  entries.reserve(asking.listing->cards.size());
  for (const auto& card : asking.listing->cards) entries.push_back(&card->entry);
  profile::Store store(asking.state.store.path());
  profile::Diff diff =
      diff_of(baseline->overview, overview_of(entries, profile::select_rank_steps(store.catalogue())));
  diff.warnings = baseline->warnings;
  const auto deferred = std::ranges::count(asking.listing->cards, false, &view::Card::is_parsed);
  add_warnings_of(asking.state.options.name, asking.listing->warnings, deferred, diff.warnings);
  return diff;
}

Answer diff_route(const Asking& asking) {
  const auto overview_at = [&](const char* key) {
    return profile::overview_of(std::vector{&asking.card(asking.request[key]).entry}, {});
  };
  const bool has_cards = asking.request["card"] || asking.request["against"];
  const profile::Diff diff =
      has_cards ? diff_of(overview_at("against"), overview_at("card")) : diff_from_baseline(asking);
  return {.body = profile::report::diff_json(diff, std::nullopt)};
}

constexpr auto kProfileRoutes = std::to_array<Route>({
    {"profile", profile_route},
    {"status", status_route},
    {"parse", parse_route, true},
    {"markers", markers_route},
    {"markers/save", save_marker_route, true},
    {"markers/delete", delete_markers_route, true},
    {"diff", diff_route},
});

}  // namespace

std::span<const Route> profile_routes() { return kProfileRoutes; }

}  // namespace ascendtool::server
