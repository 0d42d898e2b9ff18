#include "profile/viewer/store_access/markers.h"

#include <fmt/ranges.h>

namespace ascendtool::profile::viewer {

Markers::Markers(const std::string& store_path) : store_(store_path), are_saved_(store_.is_writable()) {
  // A temporary table of the same name hides the store's table from this connection.
  if (!are_saved_) {
    store_.catalogue().execute(
        "PRAGMA temp_store = MEMORY;"
        "CREATE TEMP TABLE marker (marker INTEGER PRIMARY KEY, name, colour, start_ns, end_ns);"
        "INSERT INTO temp.marker SELECT marker, name, colour, start_ns, end_ns FROM main.marker");
  }
}

std::vector<Marker> Markers::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<Marker> markers;
  for (sql::Statement row = store_.catalogue().prepare(
           "SELECT marker, name, colour, start_ns, end_ns FROM marker ORDER BY start_ns, marker");
       row.next();) {
    markers.push_back({row.integer(0), std::string(row.text(1)), std::string(row.text(2)),
                       row.integer(3).value_or(0), row.integer(4)});
  }
  return markers;
}

void Markers::save(const Marker& marker) {
  const std::scoped_lock lock(mutex_);
  store_.catalogue()
      .prepare(
          "INSERT OR REPLACE INTO marker (marker, name, colour, start_ns, end_ns) VALUES (?, ?, ?, ?, ?)")
      .run(marker.id, marker.name, marker.colour, marker.start_ns, marker.end_ns);
}

void Markers::remove(const std::vector<std::int64_t>& ids) {
  const std::scoped_lock lock(mutex_);
  store_.catalogue().execute(fmt::format("DELETE FROM marker WHERE marker IN ({})", fmt::join(ids, ",")));
}

}  // namespace ascendtool::profile::viewer
