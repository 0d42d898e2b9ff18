// These routes serve the store as a whole: its ranks, their parsing, its markers, its advice and
// its differences.

#include <cctype>

#include "base/text/text.h"
#include "profile/import/opened_profile.h"
#include "profile/report/advice.h"
#include "profile/report/outputs.h"
#include "profile/store/catalogue_tables.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/tables/rank_tables.h"

namespace ascendtool::profile::viewer {
namespace {

bool has_advice(const Listing& listing) {
  return std::ranges::any_of(listing.clusters, &ListedCluster::has_steps) ||
         std::ranges::any_of(listing.ranks, [](const auto& rank) {
           return !rank->capture.steps.empty() || !rank->capture.kernels.empty();
         });
}

Json tabs_json(const Listing& listing) {
  const auto any_rank = [&](const auto& has_it) {
    return std::ranges::any_of(listing.ranks, [&](const auto& rank) {
      return has_it(rank->capture) || (!rank->is_parsed() && rank->capture.kind < CaptureKind::kMsmonitor);
    });
  };
  const bool has_unparsed = !std::ranges::all_of(listing.ranks, &ListedRank::is_parsed);
  Json tabs = Json::array();
  if (std::ranges::any_of(listing.clusters, &ListedCluster::has_steps)) tabs.push_back("summary");
  if (has_advice(listing)) tabs.push_back("advice");
  if (has_unparsed || listing.origin_ns()) tabs.push_back("timeline");
  if (any_rank([](const RankCapture& capture) { return !capture.kernels.empty(); }) ||
      std::ranges::any_of(listing.ranks, [](const auto& rank) { return has_operator_tables(*rank); }))
    tabs.push_back("operator");
  if (any_rank([](const RankCapture& capture) { return capture.memory.has_value(); }))
    tabs.push_back("memory");
  if (std::ranges::any_of(listing.clusters, &ListedCluster::has_communication))
    tabs.push_back("communication");
  tabs.push_back("sql");
  return tabs;
}

Json rank_json(const ListedRank& rank) {
  const RankCapture& capture = rank.capture;
  std::vector<std::int64_t> devices = capture.devices;
  for (const auto& [number, device] : capture.rank_devices) {
    if (devices.empty() && device >= 0) devices.push_back(device);
  }
  std::int64_t kernels = 0;
  for (const KernelTotal& total : capture.kernels) kernels += total.count;
  Json json{{"card", rank.id},
            {"rank", value_or_null(capture.rank)},
            {"capture", capture.capture_number},
            {"kind", word_for(capture.kind)},
            {"source", word_for(capture.source)},
            {"path", capture.path},
            {"host", nullptr},
            {"devices", devices},
            {"is_parsed", rank.is_parsed()},
            {"timeline", nullptr},
            {"kernels", kernels},
            {"memory", nullptr}};
  if (capture.host) json["host"] = {{"name", capture.host->name}, {"uid", capture.host->uid}};
  if (const auto& timeline = capture.timeline) {
    json["timeline"] = {{"origin_ns", raw_json(timeline->first_ns)},
                        {"last_ns", timeline->last_ns - timeline->first_ns},
                        {"slices", timeline->slices},
                        {"flows", timeline->flows_by_category}};
  }
  if (capture.memory) {
    json["memory"] = {{"peak_allocated_bytes", value_or_null(capture.memory->peak_allocated_bytes)},
                      {"peak_reserved_bytes", value_or_null(capture.memory->peak_reserved_bytes)}};
  }
  return json;
}

Json problems_json(const Listing& listing) {
  Json problems = Json::array();
  const auto add = [&](std::string_view code, const std::string& path, std::string_view message,
                       bool is_loss) {
    problems.push_back(
        {{"code", code}, {"path", text_or_null(path)}, {"message", message}, {"is_loss", is_loss}});
  };
  if (!listing.is_complete)
    add("incomplete", "", "the import is running or was cut off, so ranks and the cluster may be missing",
        true);
  for (const Warning& warning : listing.warnings)
    add(word_for(warning.code), warning.path, warning.message, warning.is_loss());
  for (const auto& rank : listing.ranks) {
    const std::int64_t loose = rank->capture.timeline ? rank->capture.timeline->loose_flow_ends : 0;
    // A healthy GPU trace has such an end on every call of CUDA that launches nothing.
    if (loose > 0 && rank->capture.kind != CaptureKind::kKineto)
      add("unmatched_flows", rank->capture.path,
          fmt::format("has {} without a start or a slice, which cannot be drawn", count_of(loose, "flow")),
          false);
  }
  return problems;
}

std::string label_of(const ListedCluster& cluster, const Listing& listing) {
  if (!cluster.imported_from.empty() || cluster.entry_ids.empty()) return cluster.imported_from;
  const RankCapture& first = listing.rank(cluster.entry_ids.begin()->second).capture;
  return fmt::format("{} capture {}", word_for(first.kind), first.capture_number);
}

Answer profile_route(const RequestContext& context) {
  ViewerState& state = context.state;
  state.store.refresh();
  const std::shared_ptr<const Listing> listing = state.store.listing();
  const auto cluster_json = [&](const ListedCluster& cluster) {
    return Json{
        {"cluster", cluster.id}, {"label", label_of(cluster, *listing)}, {"ranks", cluster.ranks.size()}};
  };
  return answer_with({{"name", state.options.name},
                      {"version", ASCENDTOOL_VERSION},
                      {"revision", listing->revision},
                      {"tabs", tabs_json(*listing)},
                      {"origin_ns", raw_json(listing->origin_ns())},
                      {"cards", list_of(listing->ranks, [](const auto& rank) { return rank_json(*rank); })},
                      {"clusters", list_of(listing->clusters, cluster_json)},
                      {"problems", problems_json(*listing)},
                      {"saves_markers", state.markers.are_saved()},
                      {"store_key", state.markers.store_key()},
                      {"baseline", state.options.baseline ? Json(state.options.baseline->name) : Json()}});
}

/// The parser's state is read first, so a rank that is no longer in it is parsed in the returned revision.
Answer status_route(const RequestContext& context) {
  const ParsingState parsing = context.state.parser.state();
  context.state.store.refresh();
  return answer_with(
      {{"revision", context.state.store.listing()->revision},
       {"parsing", list_of(parsing.shares_done,
                           [](const auto& one) { return Json{{"card", one.first}, {"done", one.second}}; })},
       {"failed", list_of(parsing.failures, [](const auto& one) {
          return Json{{"card", one.first}, {"message", one.second}};
        })}});
}

Answer parse_route(const RequestContext& context) {
  std::vector<std::int64_t> ids;
  for (const ListedRank* const rank : context.ranks(context.request["cards"])) {
    if (!rank->is_parsed()) ids.push_back(rank->id);
  }
  context.state.parser.enqueue(ids);
  return status_route(context);
}

Answer markers_route(const RequestContext& context) {
  return answer_with(list_of(context.state.markers.all(), [](const Marker& marker) {
    return Json{{"marker", value_or_null(marker.id)},
                {"name", marker.name},
                {"colour", marker.colour},
                {"start_ns", raw_json(marker.start_ns)},
                {"end_ns", raw_json(marker.end_ns)},
                {"card", value_or_null(marker.entry_id)},
                {"process", value_or_null(marker.process)}};
  }));
}

bool is_colour(std::string_view text) {
  return text.size() == 7 && text.starts_with('#') &&
         std::ranges::all_of(text.substr(1), [](unsigned char c) { return std::isxdigit(c) != 0; });
}

Answer save_marker_route(const RequestContext& context) {
  constexpr std::int64_t kHighestId = std::int64_t{1} << 40;
  const Field& request = context.request;
  Marker marker{{}, request["name"].text(), request["colour"].text(), request["start_ns"].raw_ns()};
  if (request["marker"]) marker.id = request["marker"].integer(1, kHighestId);
  if (request["end_ns"]) marker.end_ns = request["end_ns"].raw_ns();
  if (request["card"]) marker.entry_id = request["card"].integer(0, kHighestId);
  if (request["process"]) marker.process = request["process"].integer(0, kHighestId);
  if (!is_colour(marker.colour)) request["colour"].reject("like #1f66d1");
  if (marker.end_ns && marker.end_ns < marker.start_ns) request["end_ns"].reject("at least start_ns");
  context.state.markers.save(marker);
  ++context.state.marker_changes;
  return markers_route(context);
}

Answer delete_markers_route(const RequestContext& context) {
  std::vector<std::int64_t> ids;
  for (const Field& id : context.request["markers"].items(kLongestList)) ids.push_back(id.integer());
  context.state.markers.remove(ids);
  ++context.state.marker_changes;
  return markers_route(context);
}

Diff diff_from_baseline(const RequestContext& context) {
  const std::optional<Baseline>& baseline = context.state.options.baseline;
  if (!baseline)
    throw BadRequest("there is no baseline: start profile-view with --baseline, or name two ranks");
  std::vector<const RankCapture*> captures;
  captures.reserve(context.listing->ranks.size());
  for (const auto& rank : context.listing->ranks) captures.push_back(&rank->capture);
  Store store(context.state.store.path());
  Diff diff = diff_of(baseline->overview,
                      overview_of(captures, select_rank_steps(store.catalogue()), context.listing->warnings));
  diff.warnings = baseline->warnings;
  const auto deferred = std::ranges::count(context.listing->ranks, false, &ListedRank::is_parsed);
  add_warnings_of(context.state.options.name, context.listing->warnings, deferred, diff.warnings);
  return diff;
}

Answer diff_route(const RequestContext& context) {
  const auto overview_at = [&](const char* key) {
    Overview overview = overview_of(std::vector{&context.rank(context.request[key]).capture}, {});
    // The user chose the two ranks, so it is no gap that their numbers differ.
    overview.captures.front().rank.reset();
    return overview;
  };
  const bool has_ranks = context.request["card"] || context.request["against"];
  const Diff diff =
      has_ranks ? diff_of(overview_at("against"), overview_at("card")) : diff_from_baseline(context);
  return {.body = report::diff_json(diff, std::nullopt)};
}

Answer advice_route(const RequestContext& context) {
  AdviceRequest request{.store_path = context.state.store.path()};
  if (const Field card = context.request["card"]) request.entry = context.rank(card).id;
  if (const Field peak = context.request["peak_tflops"]) request.peak_tflops = peak.positive_real();
  const auto advice =
      context.state.advice.get(fmt::format("{} {} {}", context.listing->revision, request.entry.value_or(-1),
                                           request.peak_tflops.value_or(0)),
                               [&] { return advise(request, context.state.row_readers); });
  Json json = report::step_advice_json(*advice, {});
  json["unparsed"] = advice->unparsed_entries;
  return answer_with(json);
}

constexpr auto kProfileRoutes = std::to_array<Route>({
    {"profile", profile_route},
    {"status", status_route},
    {"parse", parse_route, true},
    {"markers", markers_route},
    {"markers/save", save_marker_route, true},
    {"markers/delete", delete_markers_route, true},
    {"diff", diff_route},
    {"advice", advice_route},
});

}  // namespace

std::span<const Route> profile_routes() { return kProfileRoutes; }

}  // namespace ascendtool::profile::viewer
