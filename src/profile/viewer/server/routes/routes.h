#pragma once

#include <span>
#include <string_view>

#include "profile/viewer/server/routes/asking.h"

namespace ascendtool::server {

struct Route {
  std::string_view name;
  Answer (*answer)(const Asking& asking);
  bool changes_something = false;
};

std::span<const Route> profile_routes();
std::span<const Route> picture_routes();
std::span<const Route> slice_routes();
std::span<const Route> table_routes();
std::span<const Route> cluster_routes();

/// This is one of the picture routes.
Answer viewport_route(const Asking& asking);

/// Builds the table that the `source` member of a request names.
view::ResultTable table_from(const Asking& asking, const Field& source);

}  // namespace ascendtool::server
