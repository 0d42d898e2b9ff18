#include "profile/viewer/store_access/listing.h"

#include <algorithm>
#include <utility>

#include "base/io/folder.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile::viewer {
namespace {

std::shared_ptr<const ListedRank> rank_for(
    const StoredCapture& stored, Store& store,
    const std::map<std::int64_t, std::shared_ptr<const ListedRank>>& earlier) {
  if (const auto known = earlier.find(stored.id); known != earlier.end()) {
    const ListedRank& rank = *known->second;
    if (rank.fingerprint == stored.fingerprint && rank.capture.capture_number == stored.capture_number &&
        rank.capture.path == stored.location && rank.file == stored.file)
      return known->second;
  }
  ListedRank rank{stored.id, store.load_capture(stored), stored.file, stored.fingerprint};
  rank.capture.links = std::vector<Link>();
  for (Call& total : rank.capture.call_totals) total.transports = std::vector<Transport>();
  rank.capture.path = stored.location;  // The viewer may run in another folder than the import did.
  if (rank.file.empty()) rank.capture.timeline.reset();
  return std::make_shared<ListedRank>(std::move(rank));
}

/// A copy of the store may be incomplete. Only the rank with the damaged file then loses its data.
void leave_out_damaged_file(StoredCapture& stored, sql::Statement& recorded_size,
                            std::vector<Warning>& warnings) {
  if (stored.file.empty() || !recorded_size.bind(stored.id).next()) return;
  if (recorded_size.integer(0) == static_cast<std::int64_t>(size_of_file(stored.file))) return;
  warnings.push_back({WarningCode::kUnreadable, std::exchange(stored.file, ""),
                      fmt::format("is cut short or missing, so the timeline and tables of {} are left out; "
                                  "import the profile into this store again",
                                  file_name_of(stored.location))});
}

void list_ranks(Store& store, const Listing& earlier, Listing& listing) {
  std::map<std::int64_t, std::shared_ptr<const ListedRank>> known;
  for (const auto& rank : earlier.ranks) known[rank->id] = rank;
  sql::Statement recorded_size =
      store.catalogue().prepare("SELECT file_bytes FROM entry_storage WHERE entry = ?");
  for (StoredCapture& stored : store.stored_captures()) {
    leave_out_damaged_file(stored, recorded_size, listing.warnings);
    listing.ranks_by_id[stored.id] = listing.ranks.emplace_back(rank_for(stored, store, known)).get();
  }
}

void list_clusters(sql::Database& catalogue, Listing& listing) {
  sql::Statement members =
      catalogue.prepare("SELECT rank, entry FROM cluster_rank WHERE cluster = ? ORDER BY 1");
  sql::Statement row = catalogue.prepare(R"(
    SELECT cluster, path, EXISTS (SELECT 1 FROM cluster_step WHERE cluster = c.cluster),
           EXISTS (SELECT 1 FROM cluster_total WHERE cluster = c.cluster) OR
           EXISTS (SELECT 1 FROM imported_communication WHERE cluster = c.cluster) OR
           EXISTS (SELECT 1 FROM link WHERE cluster = c.cluster)
    FROM cluster c ORDER BY 1)");
  while (row.next()) {
    ListedCluster cluster{.id = row.integer(0).value_or(0),
                          .imported_from = std::string(row.text(1)),
                          .has_steps = row.integer(2) == 1,
                          .has_communication = row.integer(3) == 1};
    for (members.bind(cluster.id); members.next();) {
      cluster.ranks.push_back(members.integer(0).value_or(0));
      if (const auto entry_id = members.integer(1)) cluster.entry_ids[cluster.ranks.back()] = *entry_id;
    }
    listing.clusters.push_back(std::move(cluster));
  }
  for (row = catalogue.prepare("SELECT group_hash, ranks FROM cluster_group"); row.next();)
    listing.group_members.emplace(row.text(0), parse_ranks(row.text(1)));
}

}  // namespace

const ListedRank& Listing::rank(std::int64_t id) const {
  const auto found = ranks_by_id.find(id);
  if (found == ranks_by_id.end()) throw NotFound(fmt::format("there is no rank with entry {}", id));
  return *found->second;
}

const ListedCluster& Listing::cluster(std::int64_t id) const {
  const auto found = std::ranges::find(clusters, id, &ListedCluster::id);
  if (found == clusters.end()) throw NotFound(fmt::format("there is no cluster {}", id));
  return *found;
}

std::optional<std::int64_t> Listing::origin_ns() const {
  std::optional<std::int64_t> earliest;
  for (const auto& rank : ranks) {
    if (const auto& timeline = rank->capture.timeline)
      earliest = std::min(earliest.value_or(timeline->first_ns), timeline->first_ns);
  }
  return earliest;
}

Listing read_listing(Store& store, const Listing& earlier) {
  const sql::Snapshot one_state(store.catalogue());
  Listing listing{
      .revision = earlier.revision + 1, .is_complete = store.is_complete(), .imports = store.ended_imports()};
  listing.warnings = store.warnings();
  list_ranks(store, earlier, listing);
  list_clusters(store.catalogue(), listing);
  return listing;
}

}  // namespace ascendtool::profile::viewer
