#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/report/json_text.h"
#include "profile/model/json_builder.h"
#include "profile/model/numbers.h"
#include "profile/read/discovery.h"
#include "profile/report/cluster_output.h"

namespace ascendtool::profile::report {
namespace {

class StepCsv {
 public:
  explicit StepCsv(const Cluster& cluster) : has_indices_(cluster.rank_steps.front().index) {
    for (const std::string_view name : {"Step", "Type", "Index"}) csv_.cell(name);
    for (std::size_t i = 0; i < Step::kTimeNames.size(); ++i) {
      if (std::ranges::none_of(cluster.rank_steps,
                               [&](const RankStep& row) { return row.step.times_us[i].has_value(); }))
        continue;
      columns_.push_back(i);
      csv_.cell(Step::kTimeNames[i].in_csv);
    }
    end_row({"DP Index", "PP Index", "TP Index"});
    for (const auto& [rank, step, index] : cluster.rank_steps) {
      add_times(step, "rank", std::to_string(rank));
      const ParallelIndex place = index.value_or(ParallelIndex());
      end_row({std::to_string(place.data), std::to_string(place.pipeline), std::to_string(place.tensor)});
    }
    for (const auto& [ranks, step] : cluster.stage_steps) {
      add_times(step, "stage", tuple_text(ranks));
      end_row({"NA", "NA", "NA"});
    }
  }

  const std::string& text() const { return csv_.text(); }

 private:
  void add_times(const Step& step, std::string_view type, std::string_view index) {
    csv_.text_cell(step.name.value_or(""));
    csv_.cell(type);
    csv_.cell(index);
    for (const std::size_t i : columns_) csv_.cell(real_text(step.times_us[i].value_or(0)));
  }

  void end_row(const std::array<std::string, 3>& indices) {
    for (const std::string& index :
         has_indices_ ? std::span<const std::string>(indices) : std::span<const std::string>())
      csv_.cell(index);
    csv_.end_row();
  }

  CsvWriter csv_;
  std::vector<std::size_t> columns_;
  bool has_indices_;
};

std::string groups_json(const Cluster& cluster) {
  Json json{
      {"collective", Json::array()}, {"p2p", Json::array()}, {"comm_group_parallel_info", Json::array()}};
  for (const CommunicationGroup& group : cluster.groups) {
    const char* const type = group.is_p2p ? "p2p" : "collective";
    json[type].push_back(group.observed);
    json["comm_group_parallel_info"].push_back({{"type", type},
                                                {"rank_set", group.members},
                                                {"group_name", group.hash},
                                                {"group_id", group.id},
                                                {"pg_name", group.name}});
  }
  return page_json(json);
}

void add_real(JsonBuilder& json, std::string_view key, std::optional<double> value) {
  if (value) json.add_json(key, real_text(std::isfinite(*value) ? *value : 0));
}

std::string transport_json(const Transport& transport) {
  JsonBuilder json;
  JsonBuilder packets;
  for (const PacketSize& packet : transport.packets)
    packets.add_json(packet.size_mb, fmt::format("[{},{}]", packet.count, real_text(packet.time_ms)));
  add_real(json, "Transit Size(MB)", transport.size_mb);
  add_real(json, "Transit Time(ms)", transport.time_ms);
  add_real(json, "Bandwidth(GB/s)", transport.gb_per_s);
  add_real(json, "Large Packet Ratio", transport.large_packet_ratio);
  json.add_json("Size Distribution", packets.finish());
  return json.finish();
}

std::string call_json(const Call& call) {
  JsonBuilder times;
  JsonBuilder transports;
  for (std::size_t i = 0; i < call.times.size(); ++i)
    add_real(times, Call::kTimeNames[i].in_json, call.times[i]);
  for (const Transport& transport : call.transports)
    transports.add_json(transport.name, transport_json(transport));
  return fmt::format(R"({{"Communication Time Info":{},"Communication Bandwidth Info":{}}})", times.finish(),
                     transports.finish());
}

std::string link_json(const Link& link) {
  JsonBuilder json;
  json.add_json("Transport Type", page_json(link.transport));
  add_real(json, "Transit Size(MB)", link.size_mb);
  add_real(json, "Transit Time(ms)", link.time_ms);
  add_real(json, "Bandwidth(GB/s)", link.gb_per_s);
  json.add_json("Op Name", page_json(link.call_name));
  return json.finish();
}

/// Writes `{RANKS: {STEP: {KEY: {LEAF: value}}}}` piece by piece, because it can have gigabytes.
template <class Item>
class NestedJson {
 public:
  explicit NestedJson(const Cluster& cluster) {
    for (const CommunicationGroup& group : cluster.groups)
      ranks_[{group.is_p2p, group.hash}] = tuple_text(group.observed);
  }

  void add(const CallKey& key, std::string leaf, const Item& item) {
    items_[{ranks_.at({key.is_p2p, key.group}), key.step, *keys_.insert(key.text()).first}].emplace_back(
        std::move(leaf), &item);
  }

  template <class Describe>
  std::string write(const std::string& folder, std::string_view name, const Describe& describe) const {
    OutputFile file(folder);
    const Path* before = nullptr;
    for (const auto& [path, leaves] : items_) {
      const std::size_t shared =
          before == nullptr ? 0 : std::ranges::mismatch(*before, path).in2 - path.begin();
      std::string text = before == nullptr ? "{" : std::string(path.size() - 1 - shared, '}') + ",";
      for (std::size_t level = shared; level < path.size(); ++level) {
        append_json_string(path[level], text);
        text += level + 1 < path.size() ? ":{" : ":";
      }
      JsonBuilder json;
      for (const auto& [leaf, item] : leaves) json.add_json(leaf, describe(*item));
      file.write(text + json.finish());
      before = &path;
    }
    file.write("}}}");
    return file.publish(name);
  }

 private:
  using Path = std::array<std::string_view, 3>;

  std::map<std::pair<bool, std::string>, std::string> ranks_;
  std::set<std::string> keys_;
  std::map<Path, std::vector<std::pair<std::string, const Item*>>> items_;
};

}  // namespace

void write_cluster_text(const ClusterOutput& output, const std::string& folder,
                        std::vector<std::string>& written) {
  const Cluster& cluster = output.cluster;
  if (!cluster.rank_steps.empty())
    written.push_back(write_file(join_path(folder, kClusterSteps), StepCsv(cluster).text()));
  written.push_back(write_file(join_path(folder, kClusterGroups), groups_json(cluster)));
  if (!output.calls.empty()) {
    NestedJson<Call> calls(cluster);
    for (const auto& [rank, call] : output.calls) calls.add(call.key, std::to_string(rank), call);
    written.push_back(calls.write(folder, kClusterCalls, call_json));
  }
  if (!cluster.links.empty()) {
    NestedJson<Link> links(cluster);
    for (const Link& link : cluster.links)
      links.add(link.key, fmt::format("{}-{}", link.source, link.target), link);
    written.push_back(links.write(folder, kClusterMatrix, link_json));
  }
}

}  // namespace ascendtool::profile::report
