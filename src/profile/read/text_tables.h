#pragma once

#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/store/table_writer.h"

// Each reader adds a warning for damage that it can read past. It throws a FileError for a file of which
// nothing can be used.

namespace ascendtool::profile {

/// Returns the headers that a column may have in a CSV file. A size has one for each unit.
std::vector<std::string> headers_of(const ColumnSchema& column);

/// Loads the CSV of one of a rank's tables. Its kernels also go to `order`, unless that is null.
void load_csv(const std::string& path, Table table, TableWriter& tables, KernelOrderBuilder* order,
              std::vector<Warning>& warnings);

/// Loads msprof's `prof_rule_*.json`.
void load_suggestions(const std::string& path, TableWriter& tables);

/// Reads `step_trace_time.csv`.
std::vector<Step> read_steps(const std::string& path, std::vector<Warning>& warnings);

/// Reads `cluster_step_trace_time.csv`.
void read_cluster_steps(const std::string& path, Cluster& cluster, std::vector<Warning>& warnings);

/// Adds one row of a cluster's step table. Its `type` is `rank` or `stage`.
void add_cluster_step(std::string_view type, std::string_view index, Step step,
                      std::optional<ParallelIndex> place, Cluster& cluster);

}  // namespace ascendtool::profile
