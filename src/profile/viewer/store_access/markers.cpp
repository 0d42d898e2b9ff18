#include "profile/viewer/store_access/markers.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/read/fingerprint.h"

namespace ascendtool::profile::viewer {
namespace {

// The table `marker` is as the first release made it. What we know beyond that is in the table `property`.
constexpr std::string_view kEntryOfMarker = "entry of marker ";
constexpr std::string_view kProcessOfMarker = "process of marker ";

/// Returns the highest id, and records it for the time after that marker's deletion.
std::int64_t note_last_marker(sql::Database& catalogue) {
  const std::int64_t last = last_marker_id(catalogue);
  catalogue.prepare("INSERT OR REPLACE INTO property VALUES ('last marker', ?)").run(last);
  return last;
}

void write_marker(sql::Database& catalogue, const Marker& marker) {
  const std::int64_t id = marker.id ? *marker.id : note_last_marker(catalogue) + 1;
  catalogue
      .prepare(
          "INSERT OR REPLACE INTO marker (marker, name, colour, start_ns, end_ns) VALUES (?, ?, ?, ?, ?)")
      .run(id, marker.name, marker.colour, marker.start_ns, marker.end_ns);
  sql::Statement set = catalogue.prepare("INSERT OR REPLACE INTO property VALUES (? || ?, ?)");
  set.run(kEntryOfMarker, id, marker.entry_id);
  set.run(kProcessOfMarker, id, marker.process);
}

std::string key_of_store(Store& store) {
  std::vector<std::string> stamps;
  for (const ProfileInput& input : store.inputs()) stamps.push_back(input.stamp);
  std::ranges::sort(stamps);
  return stable_hash_of(location_of(store.folder()) + join(stamps, " "));
}

void change_together(sql::Database& catalogue, const std::function<void()>& change) {
  const sql::Snapshot rolls_back_on_failure(catalogue);
  // A transaction that reads first cannot wait for another writer, so this one starts with a write.
  catalogue.execute("UPDATE marker SET name = name WHERE 0");
  change();
  catalogue.execute("COMMIT");
}

}  // namespace

std::int64_t last_marker_id(sql::Database& catalogue) {
  return std::max(catalogue.number("SELECT max(marker) FROM marker"),
                  catalogue.number("SELECT value FROM property WHERE key = 'last marker'"));
}

Markers::Markers(const std::string& store_path)
    : store_(store_path), are_saved_(store_.is_writable()), store_key_(key_of_store(store_)) {
  // A temporary table of the same name hides the store's table from this connection.
  if (!are_saved_) {
    store_.catalogue().execute(
        "PRAGMA temp_store = MEMORY;"
        "CREATE TEMP TABLE marker (marker INTEGER PRIMARY KEY, name, colour, start_ns, end_ns);"
        "INSERT INTO temp.marker SELECT marker, name, colour, start_ns, end_ns FROM main.marker;"
        "CREATE TEMP TABLE property (key TEXT PRIMARY KEY, value);"
        "INSERT INTO temp.property SELECT key, value FROM main.property");
  }
}

std::vector<Marker> Markers::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<Marker> markers;
  sql::Statement row = store_.catalogue().prepare(R"(
    SELECT marker, name, colour, start_ns, end_ns, (SELECT value FROM property WHERE key = ? || marker),
           (SELECT value FROM property WHERE key = ? || marker)
    FROM marker ORDER BY start_ns, marker)");
  for (row.bind(kEntryOfMarker, kProcessOfMarker); row.next();) {
    markers.push_back({row.integer(0), std::string(row.text(1)), std::string(row.text(2)),
                       row.integer(3).value_or(0), row.integer(4), row.integer(5), row.integer(6)});
  }
  return markers;
}

void Markers::save_all(const std::vector<Marker>& markers) {
  const std::scoped_lock lock(mutex_);
  sql::Database& catalogue = store_.catalogue();
  change_together(catalogue, [&] {
    for (const Marker& marker : markers) write_marker(catalogue, marker);
  });
}

void Markers::remove(const std::vector<std::int64_t>& ids) {
  const std::scoped_lock lock(mutex_);
  sql::Database& catalogue = store_.catalogue();
  change_together(catalogue, [&] {
    note_last_marker(catalogue);
    sql::Statement erase = catalogue.prepare("DELETE FROM marker WHERE marker = ?");
    sql::Statement forget = catalogue.prepare("DELETE FROM property WHERE key IN (?2 || ?1, ?3 || ?1)");
    for (const std::int64_t id : ids) {
      erase.run(id);
      forget.run(id, kEntryOfMarker, kProcessOfMarker);
    }
  });
}

}  // namespace ascendtool::profile::viewer
