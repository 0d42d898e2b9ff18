#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "profile/viewer/cluster/traffic.h"
#include "profile/viewer/memory/curves.h"
#include "profile/viewer/server/api/lru_cache.h"
#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

/// Gives thread-safe access to a store, and caches what was read. It holds no lock between calls, so an
/// import may write meanwhile. Throws an Error if the store is damaged.
class ViewedStore {
 public:
  explicit ViewedStore(std::string path);

  const std::string& path() const { return path_; }

  /// Returns the listing of the last `refresh`.
  std::shared_ptr<const Listing> listing();
  /// Reads the catalogue again if it has changed.
  void refresh();

  /// Throws NotFound if the rank has no timeline.
  std::shared_ptr<const Timeline> timeline(const ListedRank& rank, bool hides_python = false);
  std::shared_ptr<const MemoryRecords> memory(const ListedRank& rank, std::optional<MemoryGrouping> grouping);
  std::shared_ptr<const Traffic> traffic(const Listing& listing, const ListedCluster& cluster);
  /// Returns the time that a rank's times count from: the start of its timeline, or else its first record.
  std::int64_t origin_ns(const ListedRank& rank);

 private:
  std::string path_;
  std::mutex store_mutex_;
  Store store_;
  std::int64_t data_version_ = -1;
  std::mutex listing_mutex_;
  std::shared_ptr<const Listing> listing_ = std::make_shared<Listing>();
  LruCache<Timeline> timelines_{300};  // Each keeps a file open, and the usual limit is 1,024 files.
  LruCache<MemoryRecords> memory_{2};
  LruCache<Traffic> traffic_{2};
  LruCache<std::int64_t> origins_{300};
};

}  // namespace ascendtool::profile::viewer
