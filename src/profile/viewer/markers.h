#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "profile/store/store.h"

namespace ascendtool::profile::view {

struct Marker {
  std::optional<std::int64_t> id;
  std::string name;
  std::string colour;
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns;  ///< none for a point
};

/// The markers of a store. Safe on any thread. Every failure is a FileError.
class Markers {
 public:
  explicit Markers(const std::string& store_path);

  /// False if the store cannot be written to. Changes then last as long as this does.
  bool are_saved() const { return are_saved_; }

  /// In time order.
  std::vector<Marker> all();
  /// Adds one that has no id.
  void save(const Marker& marker);
  void remove(const std::vector<std::int64_t>& ids);

 private:
  std::mutex mutex_;
  Store store_;
  bool are_saved_;
};

}  // namespace ascendtool::profile::view
