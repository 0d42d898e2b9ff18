#include <fmt/ranges.h>

#include <map>

#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"
#include "profile/read/discovery.h"
#include "profile/report/cluster_output.h"
#include "profile/sql/database.h"

namespace ascendtool::profile::report {
namespace {

constexpr const char* kTables = R"(BEGIN;
  CREATE TABLE ClusterStepTraceTime (step TEXT, type TEXT, "index" TEXT, computing NUMERIC,
    communication_not_overlapped NUMERIC, overlapped NUMERIC, communication NUMERIC, free NUMERIC, stage NUMERIC,
    bubble NUMERIC, communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC, dp_index INTEGER,
    pp_index INTEGER, tp_index INTEGER);
  CREATE TABLE CommunicationGroupMapping (type TEXT, rank_set TEXT, group_name TEXT, group_id TEXT, pg_name TEXT);
  CREATE TABLE ClusterCommunicationTime (step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name TEXT,
    start_timestamp REAL, elapsed_time REAL, transit_time REAL, wait_time REAL, synchronization_time REAL,
    idle_time REAL, synchronization_time_ratio REAL, wait_time_ratio REAL);
  CREATE TABLE ClusterCommunicationBandwidth (step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name TEXT,
    band_type TEXT, transit_size REAL, transit_time REAL, bandwidth REAL, large_packet_ratio REAL,
    package_size REAL, count INTEGER, total_duration REAL);
  CREATE TABLE ClusterCommunicationMatrix (step TEXT, hccl_op_name TEXT, group_name TEXT, src_rank INTEGER,
    dst_rank INTEGER, transport_type TEXT, op_name TEXT, transit_size REAL, transit_time REAL, bandwidth REAL);
  CREATE TABLE HostInfo (hostUid TEXT, hostName TEXT);
  CREATE TABLE RankDeviceMap (rankId INTEGER, deviceId INTEGER, hostUid TEXT, profilePath TEXT);
  CREATE TABLE ClusterBaseInfo (key TEXT, value TEXT);
)";

std::string set_text(const Ranks& ranks) { return fmt::format("({})", fmt::join(ranks, ",")); }

void insert_steps(const Cluster& cluster, sql::Database& database) {
  sql::Statement insert = database.prepare_insert("ClusterStepTraceTime");
  const auto add = [&](const Step& step, std::string_view type, std::string_view index,
                       const std::array<sql::Value, 3>& indices) {
    std::vector<sql::Value> values{sql::value_of(step.name), type, index};
    for (const std::optional<double>& time_us : step.times_us) values.emplace_back(time_us.value_or(0));
    values.insert(values.end(), indices.begin(), indices.end());
    insert.bind_all(values).next();
  };
  sql::Value of_stages = std::int64_t{0};
  for (const auto& [rank, step, index] : cluster.rank_steps) {
    const ParallelIndex place = index.value_or(ParallelIndex());
    add(step, "rank", std::to_string(rank), {place.data, place.pipeline, place.tensor});
    if (index) of_stages = "NA";
  }
  for (const auto& [ranks, step] : cluster.stage_steps)
    add(step, "stage", set_text(ranks), {of_stages, of_stages, of_stages});
}

void insert_calls(const std::vector<RankCall>& calls, sql::Database& database) {
  sql::Statement times = database.prepare_insert("ClusterCommunicationTime");
  sql::Statement bandwidths = database.prepare_insert("ClusterCommunicationBandwidth");
  const std::vector<PacketSize> no_packets(1);
  for (const auto& [rank, call] : calls) {
    const auto& [step, name, group, is_p2p] = call.key;
    times.run(step, rank, name, group, call.time(Call::kStartUs), call.time(Call::kElapsedMs),
              call.time(Call::kTransitMs), call.time(Call::kWaitMs), call.time(Call::kSyncMs),
              call.time(Call::kIdleMs), call.time(Call::kSyncRatio), call.time(Call::kWaitRatio));
    for (const Transport& transport : call.transports) {
      for (const PacketSize& packet : transport.packets.empty() ? no_packets : transport.packets) {
        bandwidths.run(step, rank, name, group, transport.name, transport.size_mb, transport.time_ms,
                       transport.gb_per_s, transport.large_packet_ratio.value_or(0),
                       parse_real(packet.size_mb).value_or(0), packet.count, packet.time_ms);
      }
    }
  }
}

void insert_groups_and_links(const Cluster& cluster, sql::Database& database) {
  sql::Statement insert = database.prepare_insert("CommunicationGroupMapping");
  for (const CommunicationGroup& group : cluster.groups)
    insert.run(group.is_p2p ? "p2p" : "collective", set_text(group.members), group.hash, group.id,
               group.name);
  insert = database.prepare_insert("ClusterCommunicationMatrix");
  for (const Link& link : cluster.links) {
    insert.run(link.key.step, link.key.name, link.key.group, link.source, link.target, link.transport,
               sql::text_or_null(link.call_name), link.size_mb, link.time_ms, link.gb_per_s);
  }
}

void insert_hosts(const ClusterOutput& output, sql::Database& database) {
  std::map<std::string, std::string> hosts;
  sql::Statement insert = database.prepare_insert("RankDeviceMap");
  for (const RankCapture* const capture : output.captures) {
    if (!capture->host) continue;
    hosts.emplace(capture->host->uid, capture->host->name);
    for (const auto& [rank, device] : capture->rank_devices)
      insert.run(rank, device, capture->host->uid, absolute_path(capture->path));
  }
  insert = database.prepare_insert("HostInfo");
  for (const auto& [uid, name] : hosts) insert.run(uid, name);
  if (!output.cluster.distributed_args.empty())
    database.prepare_insert("ClusterBaseInfo").run("distributed_args", output.cluster.distributed_args);
}

}  // namespace

std::string write_cluster_database(const ClusterOutput& output, const std::string& folder) {
  OutputFile file(folder);
  sql::Database database(file.temporary_path(), sql::Access::kScratch, folder);
  database.execute(kTables);
  insert_steps(output.cluster, database);
  insert_calls(output.calls, database);
  insert_groups_and_links(output.cluster, database);
  insert_hosts(output, database);
  database.execute("COMMIT");
  return file.publish(kClusterDatabase);
}

}  // namespace ascendtool::profile::report
