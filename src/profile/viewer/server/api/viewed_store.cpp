#include "profile/viewer/server/api/viewed_store.h"

#include "profile/store/stored_rows.h"

namespace ascendtool::profile::viewer {
namespace {

std::int64_t first_record_ns(const ListedRank& rank) {
  // A profiler writes 0 for a timestamp that it does not know.
  constexpr Range kPlausible{1, kLargestNs};
  std::optional<std::int64_t> first;
  for (const TableSchema& schema : table_schemas()) {
    const auto moment = std::ranges::find(schema.columns, ColumnKind::kTimestamp, &ColumnSchema::kind);
    if (moment == schema.columns.end()) continue;
    StoredNumbers(rank.file, schema.table, {moment->name}).for_each([&](StoredNumbers::Row row) {
      if (kPlausible.holds(row[0])) first = std::min(first.value_or(row[0]), row[0]);
    });
  }
  return first.value_or(0);
}

}  // namespace

ViewedStore::ViewedStore(std::string path) : path_(std::move(path)), store_(path_) { refresh(); }

std::shared_ptr<const Listing> ViewedStore::listing() {
  const std::scoped_lock lock(listing_mutex_);
  return listing_;
}

void ViewedStore::refresh() {
  const std::scoped_lock store_lock(store_mutex_);
  const std::int64_t version = store_.catalogue().number("PRAGMA data_version");
  if (version == data_version_) return;
  const std::shared_ptr<const Listing> earlier = listing();
  auto now = std::make_shared<const Listing>(read_listing(store_, *earlier));
  data_version_ = version;
  // A saved marker changes the catalogue too.
  if (earlier->revision > 0 && now->ranks == earlier->ranks && now->imports == earlier->imports &&
      now->is_complete == earlier->is_complete)
    return;
  const std::scoped_lock lock(listing_mutex_);
  listing_ = std::move(now);
}

std::shared_ptr<const Timeline> ViewedStore::timeline(const ListedRank& rank, bool hides_python) {
  if (!rank.capture.timeline) throw NotFound(fmt::format("the rank with entry {} has no timeline", rank.id));
  auto whole = timelines_.get(rank.file, [&] { return Timeline(rank.file); });
  if (!hides_python || !whole->has_python_stacks()) return whole;
  return timelines_.get(rank.file + " without Python", [&] { return whole->without_python_stacks(); });
}

std::shared_ptr<const MemoryRecords> ViewedStore::memory(const ListedRank& rank,
                                                         std::optional<MemoryGrouping> grouping) {
  const bool is_static = rank.capture.memory && rank.capture.memory->static_operators > 0;
  const MemoryGrouping by = grouping.value_or(is_static ? MemoryGrouping::kStatic : MemoryGrouping::kOverall);
  return memory_.get(fmt::format("{} {}", rank.file, word_for(by)), [&] { return read_memory(rank, by); });
}

std::shared_ptr<const Traffic> ViewedStore::traffic(const Listing& listing, const ListedCluster& cluster) {
  return traffic_.get(fmt::format("{} {}", listing.imports, cluster.id),
                      [&] { return Traffic(path_, cluster); });
}

std::int64_t ViewedStore::origin_ns(const ListedRank& rank) {
  if (rank.capture.timeline) return rank.capture.timeline->first_ns;
  return rank.file.empty() ? 0 : *origins_.get(rank.file, [&] { return first_record_ns(rank); });
}

}  // namespace ascendtool::profile::viewer
