#include "server/viewer.h"

#include "profile/view/tables/query_table.h"
#include "server/routes/routes.h"

namespace ascendtool::server {
namespace {

const Route* find_route(std::string_view name) {
  for (const auto routes :
       {profile_routes(), picture_routes(), slice_routes(), table_routes(), cluster_routes()}) {
    const auto found = std::ranges::find(routes, name, &Route::name);
    if (found != routes.end()) return &*found;
  }
  return nullptr;
}

/// At thousands of ranks this takes seconds, which pass while the user opens the page. If it fails, the first
/// request that needs it tries again, and tells why.
void read_traffic_ahead(view::ViewedStore& store) {
  const std::shared_ptr<const view::Listing> listing = store.listing();
  if (!listing->clusters.empty()) store.traffic(*listing, listing->clusters.front());
}

/// An import may have removed the files that the listing names.
Answer answer_from_latest(const Route& route, ViewerState& state, const Field& request) {
  const std::shared_ptr<const view::Listing> listing = state.store.listing();
  try {
    return route.answer({state, listing, request});
  } catch (const FileError&) {
    if (route.changes_something) throw;
    state.store.refresh();
    if (state.store.listing() == listing) throw;
  }
  return route.answer({state, state.store.listing(), request});
}

}  // namespace

Answer refusal(int status, std::string_view message) {
  return {status, answer_with({{"error", message}}).body};
}

Viewer::Viewer(ViewerOptions options, Job& job)
    : state_(std::make_unique<ViewerState>(std::move(options), job)),
      reading_ahead_(std::async(std::launch::async, read_traffic_ahead, std::ref(state_->store))) {}
Viewer::~Viewer() = default;

Answer Viewer::answer(std::string_view route_name, std::string_view request, bool may_change) {
  const Route* const route = find_route(route_name);
  if (route == nullptr) return refusal(404, "there is no such route");
  if (route->changes_something && !may_change) return refusal(405, "this route takes POST");
  try {
    const Json json = parse_request(request);
    return answer_from_latest(*route, *state_, Field(json));
  } catch (const BadRequest& error) {
    return refusal(400, error.what());
  } catch (const view::NoSuchThing& error) {
    return refusal(400, error.what());
  } catch (const view::QueryError& error) {
    return refusal(400, error.what());
  } catch (const std::bad_alloc&) {
    return refusal(500, "out of memory");
  } catch (const std::exception& error) {
    return refusal(500, error.what());
  }
}

void Viewer::cancel_queries() { state_->queries.close(); }

}  // namespace ascendtool::server
