#pragma once

#include <list>
#include <memory>
#include <vector>

#include "profile/query/rank_tables.h"
#include "profile/store/store.h"

namespace ascendtool::profile {

/// Presents each RankTable, over all captures, as one table of the catalogue, with `rank` and `entry` as its
/// first columns. ATTACH would not do: SQLite can attach only ten files, and a store may have thousands. This
/// object must outlive the statements that use the tables.
class VirtualTables {
 public:
  explicit VirtualTables(Store& store);
  VirtualTables(const VirtualTables&) = delete;
  VirtualTables& operator=(const VirtualTables&) = delete;

  const std::vector<RankFile>& files() const { return files_; }
  /// The last few files stay open, because a join returns to a file for each of its rows.
  std::shared_ptr<RankReader> open(const RankFile& file);

  struct Source {
    VirtualTables* owner;
    const RankTable* table;
  };

 private:
  std::vector<RankFile> files_;
  std::vector<Source> sources_;
  std::list<std::pair<std::int64_t, std::shared_ptr<RankReader>>> open_;  // by capture id, latest first
};

}  // namespace ascendtool::profile
