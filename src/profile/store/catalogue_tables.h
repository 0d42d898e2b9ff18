#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/sql/batch_insert.h"

// These functions write and read the tables of the catalogue, which docs/profile-store.md describes. Every
// failure is a FileError.

namespace ascendtool::profile {

void create_catalogue_tables(sql::Database& catalogue);

/// Holds a call in the store's units. Converting a call takes as long as inserting it, and needs no lock.
struct CallRow {
  CallKey key;
  std::optional<std::int64_t> start_ns;
  std::int64_t elapsed_ns = 0, transit_ns = 0, wait_ns = 0, sync_ns = 0, idle_ns = 0, bytes = 0;
  std::string transports;
};

CallRow row_of(const Call& call);

/// Inserts a capture's steps and calls.
void insert_capture_rows(sql::Inserts& catalogue, std::int64_t id, const RankCapture& capture,
                         std::span<const CallRow> calls);
/// Deletes the capture with its steps and calls.
void delete_capture_rows(sql::Database& catalogue, std::int64_t id);

void delete_clusters(sql::Database& catalogue);
/// `capture_ids` has the id of each capture of the profile, in the same order.
void insert_cluster(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster,
                    std::span<const std::int64_t> capture_ids);

/// Returns the steps of the ranks of one cluster, or of all imported clusters if none is given.
std::vector<RankStep> select_rank_steps(sql::Database& catalogue,
                                        std::optional<std::int64_t> cluster = std::nullopt);
/// Sets the cluster's slow ranks, stages and links.
void select_findings(sql::Database& catalogue, std::int64_t id, Cluster& cluster);

}  // namespace ascendtool::profile
