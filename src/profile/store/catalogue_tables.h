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

/// Stores the rank, the capture number and the path of each capture, which depend on the whole import.
void update_listing(sql::Database& catalogue, std::span<const RankCapture> captures,
                    std::span<const std::int64_t> capture_ids);

/// Deletes all clusters, or all that are derived.
void delete_clusters(sql::Database& catalogue, bool keeps_imported = false);
/// `capture_ids` has the id of each capture of the profile, in the same order.
void insert_cluster(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster,
                    std::span<const std::int64_t> capture_ids);

/// Replaces only the cluster's steps and its slow ranks and stages.
void replace_steps_and_delays(sql::Database& catalogue, std::int64_t id, const Cluster& cluster);

/// Adds the columns that version 2 of the store has gained.
void add_measure_columns(sql::Database& catalogue);

/// Returns the steps of the ranks of one cluster, or of all imported clusters if none is given.
std::vector<RankStep> select_rank_steps(sql::Database& catalogue,
                                        std::optional<std::int64_t> cluster = std::nullopt);
std::vector<StageStep> select_stage_steps(sql::Database& catalogue, std::int64_t cluster);
std::vector<Ranks> select_stages(sql::Database& catalogue, std::int64_t cluster);
/// Sets the cluster's slow ranks, stages and links.
void select_findings(sql::Database& catalogue, std::int64_t id, Cluster& cluster);

}  // namespace ascendtool::profile
