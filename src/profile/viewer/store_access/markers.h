#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "profile/store/store.h"

namespace ascendtool::profile::viewer {

struct Marker {
  std::optional<std::int64_t> id;
  std::string name;
  std::string colour;
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns;  ///< none for a point marker
  /// The marker moves with the offsets of this rank, and of its process at this position.
  std::optional<std::int64_t> entry_id;
  std::optional<std::int64_t> process;
};

/// Returns the highest id that any marker of the store has had, or 0.
std::int64_t last_marker_id(sql::Database& catalogue);

/// Reads and writes the markers of a store. It is thread-safe, and every failure is a FileError.
class Markers {
 public:
  explicit Markers(const std::string& store_path);

  /// Returns false if the store is read-only. Changes then last only as long as this object.
  bool are_saved() const { return are_saved_; }

  /// Names the store and the files that it was imported from, and stays the same after a restart.
  const std::string& store_key() const { return store_key_; }

  /// Returns the markers in time order.
  std::vector<Marker> all();
  /// A marker without an id is added as a new one. It never gets the id of a deleted marker, which another
  /// page may still show.
  void save(const Marker& marker) { save_all({marker}); }
  void save_all(const std::vector<Marker>& markers);
  void remove(const std::vector<std::int64_t>& ids);

 private:
  std::mutex mutex_;
  Store store_;
  bool are_saved_;
  std::string store_key_;
};

}  // namespace ascendtool::profile::viewer
