#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/sql/batch_insert.h"

// The tables of the catalogue, which docs/profile-store.md describes. Every failure is a FileError.

namespace ascendtool::profile {

void create_catalogue_tables(sql::Database& catalogue);

/// A call in the store's units. Making it takes as long as inserting it, and needs no lock.
struct CallRow {
  CallKey key;
  std::optional<std::int64_t> start_ns;
  std::int64_t elapsed_ns = 0, transit_ns = 0, wait_ns = 0, sync_ns = 0, idle_ns = 0, bytes = 0;
  std::string transports;
};

CallRow row_of(const Call& call);

/// An entry's steps and calls.
void insert_entry_rows(sql::Inserts& catalogue, std::int64_t id, const RankCapture& entry,
                       std::span<const CallRow> calls);
/// With the entry itself.
void delete_entry_rows(sql::Database& catalogue, std::int64_t id);

void delete_clusters(sql::Database& catalogue);
/// `entry_ids` are by the places in the profile.
void insert_cluster(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster,
                    std::span<const std::int64_t> entry_ids);

/// The steps of the ranks of one cluster, or else of all imported ones.
std::vector<RankStep> select_rank_steps(sql::Database& catalogue,
                                        std::optional<std::int64_t> cluster = std::nullopt);
/// Sets the slow ranks, stages and links.
void select_slowness(sql::Database& catalogue, std::int64_t id, Cluster& cluster);

}  // namespace ascendtool::profile
