#include "profile/viewer/viewed_store.h"

#include "profile/viewer/stored_numbers.h"

namespace ascendtool::profile::view {
namespace {

std::int64_t first_record_ns(const Card& card) {
  // A profiler writes 0 for a timestamp that it does not know.
  constexpr Range kPlausible{1, kLargestNs};
  std::optional<std::int64_t> first;
  for (const TableSchema& schema : table_schemas()) {
    const auto moment = std::ranges::find(schema.columns, ColumnKind::kMoment, &ColumnSchema::kind);
    if (moment == schema.columns.end()) continue;
    StoredNumbers(card.file, schema.table, {moment->name}).for_each([&](StoredNumbers::Row row) {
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
  if (earlier->revision > 0 && now->cards == earlier->cards && now->imports == earlier->imports &&
      now->is_complete == earlier->is_complete)
    return;
  const std::scoped_lock lock(listing_mutex_);
  listing_ = std::move(now);
}

std::shared_ptr<const Timeline> ViewedStore::timeline(const Card& card, bool hides_python) {
  if (!card.entry.timeline) throw NoSuchThing(fmt::format("card {} has no timeline", card.id));
  auto whole = timelines_.get(card.file, [&] { return Timeline(card.file); });
  if (!hides_python || !whole->has_python_stacks()) return whole;
  return timelines_.get(card.file + " without Python", [&] { return whole->without_python_stacks(); });
}

std::shared_ptr<const MemoryRecords> ViewedStore::memory(const Card& card,
                                                         std::optional<MemoryGrouping> grouping) {
  const bool is_static = card.entry.memory && card.entry.memory->static_operators > 0;
  const MemoryGrouping by = grouping.value_or(is_static ? MemoryGrouping::kStatic : MemoryGrouping::kOverall);
  return memory_.get(fmt::format("{} {}", card.file, word_for(by)), [&] { return read_memory(card, by); });
}

std::shared_ptr<const Traffic> ViewedStore::traffic(const Listing& listing, const ListedCluster& cluster) {
  return traffic_.get(fmt::format("{} {}", listing.imports, cluster.id),
                      [&] { return Traffic(path_, cluster); });
}

std::int64_t ViewedStore::origin_ns(const Card& card) {
  if (card.entry.timeline) return card.entry.timeline->first_ns;
  return card.file.empty() ? 0 : *origins_.get(card.file, [&] { return first_record_ns(card); });
}

}  // namespace ascendtool::profile::view
