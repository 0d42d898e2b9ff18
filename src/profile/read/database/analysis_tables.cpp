#include "profile/read/database/analysis_tables.h"

#include <algorithm>
#include <cmath>

#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/read/communication_json.h"
#include "profile/read/metadata.h"
#include "profile/read/step_tables.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;
using Columns = std::vector<std::string_view>;

constexpr int kKeyColumns = 5;

/// Returns the columns that `key_at` and `rank_at` read, followed by `others`.
Columns after_key(const Columns& others) {
  Columns columns{"step", "hccl_op_name", "group_name", "type", "rank_id"};
  columns.insert(columns.end(), others.begin(), others.end());
  return columns;
}

CallKey key_at(const Row& row) {
  return {std::string(row.is_null(0) ? "step" : row.text(0)), std::string(row.text(1)),
          std::string(row.text(2)), row.is_null(3) ? has_p2p_name(row.text(1)) : row.text(3) == "p2p"};
}

Rank rank_at(const Row& row) { return row.integer(4).value_or(0); }

double real_at(const Row& row, int column) {
  const double value = row.real(column).value_or(0);
  return std::isfinite(value) ? value : 0;
}

/// There is a row for each packet size, and each repeats the transport's figures.
void add_bandwidth(const Row& row, Call& call) {
  const std::string_view name = row.text(kKeyColumns);
  auto transport = std::ranges::find(call.transports, name, &Transport::name);
  if (transport == call.transports.end()) {
    transport = call.transports.insert(
        transport, {std::string(name), real_at(row, kKeyColumns + 1), real_at(row, kKeyColumns + 2),
                    real_at(row, kKeyColumns + 3), real_at(row, kKeyColumns + 4)});
  }
  const double size_mb = real_at(row, kKeyColumns + 5);
  const std::int64_t count = row.integer(kKeyColumns + 6).value_or(0);
  if (count != 0 || size_mb != 0)
    transport->packets.push_back({real_text(size_mb), count, real_at(row, kKeyColumns + 7)});
}

std::vector<RankCall> read_call_tables(InputDatabase& database, std::string_view times,
                                       std::string_view bandwidths) {
  std::vector<RankCall> calls;
  std::map<std::pair<Rank, CallKey>, std::size_t> indices;
  Columns time_columns;
  for (const CallTimeName& name : Call::kTimeNames) time_columns.push_back(name.in_database);
  database.for_each_row(times, after_key(time_columns), [&](const Row& row) {
    Call call{key_at(row)};
    for (int i = 0; i < std::ssize(call.times); ++i) call.times[i] = real_at(row, kKeyColumns + i);
    call.derive_ratios();
    indices.try_emplace({rank_at(row), call.key}, calls.size());
    calls.push_back({rank_at(row), std::move(call)});
  });
  const Columns bandwidth_columns{
      "transport_type|band_type", "transit_size", "transit_time", "bandwidth",
      "large_packet_ratio",       "package_size", "count",        "total_duration"};
  database.for_each_row(bandwidths, after_key(bandwidth_columns), [&](const Row& row) {
    if (const auto index = indices.find({rank_at(row), key_at(row)}); index != indices.end())
      add_bandwidth(row, calls[index->second].call);
  });
  return calls;
}

std::vector<Link> read_link_table(InputDatabase& database, std::string_view table) {
  std::vector<Link> links;
  const Columns columns{"src_rank",     "dst_rank",     "transport_type", "op_name",
                        "transit_size", "transit_time", "bandwidth"};
  database.for_each_row(table, after_key(columns), [&](const Row& row) {
    const std::optional<Rank> source = row.integer(kKeyColumns);
    const std::optional<Rank> target = row.integer(kKeyColumns + 1);
    if (!source || !target) return;
    links.push_back({key_at(row), *source, *target, std::string(row.text(kKeyColumns + 2)),
                     std::string(row.text(kKeyColumns + 3)), real_at(row, kKeyColumns + 4),
                     real_at(row, kKeyColumns + 5), real_at(row, kKeyColumns + 6)});
  });
  return links;
}

/// `visit` gets the step, and a row that starts with the columns `others`.
void for_each_step(InputDatabase& database, std::string_view table, Columns others,
                   const std::function<void(Step, const Row&)>& visit) {
  const int first = static_cast<int>(others.size());
  others.insert(others.end(), {"step", "deviceId"});
  for (const StepTimeName& name : Step::kTimeNames) others.push_back(name.in_database);
  std::vector<int> needed_columns;
  for (const Step::Time time : Step::kNeededTimes) {
    if (database.has_column(table, Step::kTimeNames[time].in_database))
      needed_columns.push_back(first + 2 + time);
  }
  database.for_each_row(table, others, [&](const Row& row) {
    if (!std::ranges::all_of(needed_columns, [&](int column) { return is_number_at(row, column); }))
      return database.leave_out_row(table);
    Step step{.device = row.integer(first + 1)};
    if (!row.text(first).empty()) step.name = row.text(first);
    for (int i = 0; i < std::ssize(step.times_us); ++i) {
      if (is_number_at(row, first + 2 + i)) step.times_us[i] = real_at(row, first + 2 + i);
    }
    if (step.is_negative()) return database.leave_out_row(table);
    visit(std::move(step), row);
  });
}

}  // namespace

Analysis read_analysis_database(const std::string& path) {
  InputDatabase database(path);
  Analysis analysis;
  for_each_step(database, "StepTraceTime", {},
                [&](Step step, const Row&) { analysis.steps.push_back(std::move(step)); });
  for (RankCall& one : read_call_tables(database, "CommAnalyzerTime", "CommAnalyzerBandwidth")) {
    if (!one.call.key.is_total()) analysis.calls.push_back(std::move(one.call));
  }
  analysis.links = read_link_table(database, "CommAnalyzerMatrix");
  std::erase_if(analysis.links, [](const Link& link) { return link.key.is_total(); });
  if (!database.has_column("CommAnalyzerMatrix", "step"))
    analysis.links = to_totals_and_samples(std::move(analysis.links));
  database.warn(analysis.warnings);
  return analysis;
}

Cluster read_cluster_database(const std::string& path, std::vector<Warning>& warnings) {
  InputDatabase database(path);
  const auto table = [&](std::string_view name, std::string_view older) {
    return database.has_table(name) ? name : older;
  };
  Cluster cluster;
  for_each_step(database, "ClusterStepTraceTime", {"type", "index", "dp_index", "pp_index", "tp_index"},
                [&](Step step, const Row& row) {
                  std::optional<ParallelIndex> index;
                  if (const auto pipeline = parse_integer(row.text(3)))
                    index = {row.integer(2).value_or(0), *pipeline, row.integer(4).value_or(0)};
                  add_cluster_step(row.text(0), row.text(1), std::move(step), index, cluster);
                });
  for (RankCall& call :
       read_call_tables(database, table("ClusterCommunicationTime", "ClusterCommAnalyzerTime"),
                        table("ClusterCommunicationBandwidth", "ClusterCommAnalyzerBandwidth")))
    add_imported_call(std::move(call), cluster);
  cluster.links = read_link_table(database, table("ClusterCommunicationMatrix", "ClusterCommAnalyzerMatrix"));
  database.for_each_row(
      table("CommunicationGroupMapping", "CommunicationGroup"),
      {"type", "group_name", "group_id", "pg_name", "rank_set"}, [&](const Row& row) {
        const Ranks ranks = parse_ranks(row.text(4));
        cluster.groups.push_back({row.text(0) == "p2p", std::string(row.text(1)), std::string(row.text(2)),
                                  std::string(row.text(3)), ranks, ranks});
      });
  Metadata metadata;
  database.for_each_row("ClusterBaseInfo", {"key", "value"},
                        [&](const Row& row) { set_metadata(row.text(0), row.text(1), metadata); });
  cluster.distributed_args = metadata.distributed_args;
  database.warn(warnings);
  return cluster;
}

}  // namespace ascendtool::profile
