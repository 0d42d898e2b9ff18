#include "profile/viewer/server/api/viewer.h"

#include "base/text/text.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/tables/query_table.h"

namespace ascendtool::profile::viewer {
namespace {

const Route* find_route(std::string_view name) {
  for (const auto routes :
       {profile_routes(), picture_routes(), slice_routes(), table_routes(), cluster_routes()}) {
    const auto found = std::ranges::find(routes, name, &Route::name);
    if (found != routes.end()) return &*found;
  }
  return nullptr;
}

/// With thousands of ranks this takes seconds, so it runs while the user opens the page. If it fails, the
/// first request that needs the traffic tries again and reports the error.
void read_traffic_ahead(ViewedStore& store) {
  const std::shared_ptr<const Listing> listing = store.listing();
  if (!listing->clusters.empty()) store.traffic(*listing, listing->clusters.front());
}

/// The page shows all this too, but the user who started the server is still looking at the terminal.
void report_missing_data(ViewerState& state, Job& job) {
  const std::shared_ptr<const Listing> listing = state.store.listing();
  const std::string& path = state.store.path();
  if (!listing->is_complete)
    job.warn(path + ": its import is running or was cut off, so ranks and the cluster may be missing");
  if (!state.markers.are_saved())
    job.warn(path + ": is read-only, so new markers last only until the server stops");
  const auto& warnings = listing->warnings;
  if (const auto losses = std::ranges::count_if(warnings, &Warning::is_loss); losses > 0) {
    const std::string first = std::ranges::find_if(warnings, &Warning::is_loss)->text();
    job.warn(losses == 1 ? first
                         : fmt::format("{} (and {} more, under Problems on the page)", first, losses - 1));
  }
  if (const auto unparsed = std::ranges::count(listing->ranks, false, &ListedRank::is_parsed); unparsed > 0)
    job.inform(fmt::format("{} will be parsed when the page asks", count_of(unparsed, "rank")));
}

/// An import may have removed the files that the listing names.
Answer answer_from_latest(const Route& route, RequestContext context) {
  ViewedStore& store = context.state.store;
  try {
    return route.answer(context);
  } catch (const FileError&) {
    if (route.changes_something) throw;
    store.refresh();
    if (store.listing() == context.listing) throw;
  }
  context.listing = store.listing();
  return route.answer(context);
}

}  // namespace

Answer error_answer(int status, std::string_view message) {
  return {status, answer_with({{"error", message}}).body};
}

Viewer::Viewer(ViewerOptions options, Job& job)
    : state_(std::make_unique<ViewerState>(std::move(options), job)),
      reading_ahead_(std::async(std::launch::async, read_traffic_ahead, std::ref(state_->store))) {
  report_missing_data(*state_, job);
}

Viewer::~Viewer() = default;

Answer Viewer::answer(std::string_view route_name, std::string_view request, bool may_change,
                      const std::function<bool()>& should_stop) {
  const Route* const route = find_route(route_name);
  if (route == nullptr) return error_answer(404, "there is no such route");
  if (route->changes_something && !may_change) return error_answer(405, "this route takes POST");
  try {
    const Json json = parse_request(request);
    return answer_from_latest(*route, {*state_, state_->store.listing(), Field(json), should_stop});
  } catch (const BadRequest& error) {
    return error_answer(400, error.what());
  } catch (const NotFound& error) {
    return error_answer(400, error.what());
  } catch (const QueryError& error) {
    return error_answer(400, error.what());
  } catch (const std::bad_alloc&) {
    return error_answer(500, "out of memory");
  } catch (const std::exception& error) {
    return error_answer(500, error.what());
  }
}

void Viewer::cancel_queries() { state_->queries.close(); }

}  // namespace ascendtool::profile::viewer
