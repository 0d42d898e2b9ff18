#include "profile/read/communication_json.h"

#include <algorithm>

#include "base/formats/json_cursor.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kNoStep = "step";

/// The visitor must read the value that belongs to the key.
using KeyVisitor = std::function<void(const CallKey& key)>;

CallKey call_key_of(std::string_view step, std::string_view text) {
  std::string buffer;
  return parse_call_key(step, unescaped(text, buffer));
}

/// Returns whether the file was flat, as msprof writes it: there are no steps and no classes above the keys.
bool for_each_key(JsonCursor& json, const KeyVisitor& visit) {
  bool is_flat = false;
  const auto take = [&](std::string_view step, std::string_view text, std::optional<bool> is_p2p) {
    if (text.starts_with("Total")) return void(json.raw());
    CallKey key = call_key_of(step, text);
    key.is_p2p = is_p2p.value_or(key.is_p2p);
    visit(key);
  };
  json.for_each_member([&](std::string_view step) {
    if (!step.starts_with(kNoStep) || contains(step, "@")) {
      is_flat = true;
      return take(kNoStep, step, std::nullopt);
    }
    json.for_each_member([&](std::string_view kind) {
      if (kind != "p2p" && kind != "collective") return take(step, kind, std::nullopt);
      json.for_each_member([&](std::string_view text) { take(step, text, kind == "p2p"); });
    });
  });
  return is_flat;
}

void for_each_cluster_key(JsonCursor& json, const KeyVisitor& visit) {
  json.for_each_member([&](std::string_view ranks) {
    json.for_each_member([&](std::string_view step) {
      json.for_each_member([&](std::string_view text) {
        CallKey key = call_key_of(step, text);
        key.is_p2p = key.is_p2p || ranks == "p2p";
        visit(key);
      });
    });
  });
}

PacketSize read_packets(JsonCursor& json, std::string_view size_mb) {
  std::vector<double> numbers;
  json.for_each_element([&] { numbers.push_back(json.real().value_or(0)); });
  numbers.resize(2);
  return {std::string(size_mb), scaled(numbers[0], 0), numbers[1]};
}

Transport read_transport(JsonCursor& json, std::string_view name) {
  Transport transport{.name = std::string(name)};
  json.for_each_member([&](std::string_view key) {
    if (key == "Size Distribution")
      return json.for_each_member(
          [&](std::string_view size) { transport.packets.push_back(read_packets(json, size)); });
    const std::optional<double> value = json.real();
    if (key == "Transit Size(MB)") transport.size_mb = value.value_or(0);
    if (key == "Transit Time(ms)") transport.time_ms = value.value_or(0);
    if (key == "Bandwidth(GB/s)") transport.gb_per_s = value.value_or(0);
    if (key == "Large Packet Ratio") transport.large_packet_ratio = value;
  });
  return transport;
}

Call read_call(JsonCursor& json, const CallKey& key) {
  constexpr std::size_t kUsualTransports = 5;
  Call call{key};
  call.transports.reserve(kUsualTransports);
  json.for_each_member([&](std::string_view part) {
    json.for_each_member([&](std::string_view name) {
      if (part == "Communication Bandwidth Info")
        return call.transports.push_back(read_transport(json, name));
      const std::optional<double> value = json.real();
      const auto* const known = std::ranges::find(Call::kTimeNames, name, &CallTimeName::in_json);
      if (known != Call::kTimeNames.end()) call.times[known - Call::kTimeNames.begin()] = value;
    });
  });
  return call;
}

void read_link(JsonCursor& json, Link& link) {
  json.for_each_member([&](std::string_view key) {
    if (key == "Transport Type" || key == "Op Name") {
      (key == "Op Name" ? link.call_name : link.transport) = json.text();
      return;
    }
    const double value = json.real().value_or(0);
    if (key == "Transit Size(MB)") link.size_mb = value;
    if (key == "Transit Time(ms)") link.time_ms = value;
    if (key == "Bandwidth(GB/s)") link.gb_per_s = value;
  });
}

void read_links(JsonCursor& json, const CallKey& key, std::vector<Link>& links) {
  json.for_each_member([&](std::string_view pair) {
    const std::size_t dash = pair.find('-', 1);
    const std::optional<Rank> source = parse_integer(pair.substr(0, dash));
    const std::optional<Rank> target =
        dash == std::string_view::npos ? std::nullopt : parse_integer(pair.substr(dash + 1));
    if (!source || !target) return void(json.raw());
    read_link(json, links.emplace_back(Link{key, *source, *target}));
  });
}

CommunicationGroup read_group(JsonCursor& json) {
  CommunicationGroup group;
  json.for_each_member([&](std::string_view key) {
    const std::string value = json.text();
    if (key == "type") group.is_p2p = value == "p2p";
    if (key == "rank_set") group.observed = group.members = parse_ranks(value);
    if (key == "group_name") group.hash = value;
    if (key == "group_id") group.id = value;
    if (key == "pg_name") group.name = value;
  });
  return group;
}

}  // namespace

std::vector<Call> read_calls(const std::string& path) {
  std::vector<Call> calls;
  read_json_file(path, [&](JsonCursor& json) {
    for_each_key(json, [&](const CallKey& key) { calls.push_back(read_call(json, key)); });
  });
  return calls;
}

std::vector<Link> read_matrix(const std::string& path) {
  std::vector<Link> links;
  read_json_file(path, [&](JsonCursor& json) {
    if (for_each_key(json, [&](const CallKey& key) { read_links(json, key, links); }))
      links = to_totals_and_samples(std::move(links));
  });
  return links;
}

void add_imported_call(RankCall call, Cluster& cluster) {
  (call.call.key.is_total() ? cluster.call_totals : cluster.imported_calls).push_back(std::move(call));
}

void read_cluster_calls(const std::string& path, Cluster& cluster) {
  Cluster read;
  read_json_file(path, [&](JsonCursor& json) {
    for_each_cluster_key(json, [&](const CallKey& key) {
      json.for_each_member([&](std::string_view rank_text) {
        Call call = read_call(json, key);
        if (const std::optional<Rank> rank = parse_integer(rank_text))
          add_imported_call({*rank, std::move(call)}, read);
      });
    });
  });
  cluster.call_totals = std::move(read.call_totals);
  cluster.imported_calls = std::move(read.imported_calls);
}

std::vector<Link> read_cluster_matrix(const std::string& path) {
  std::vector<Link> links;
  read_json_file(path, [&](JsonCursor& json) {
    for_each_cluster_key(json, [&](const CallKey& key) { read_links(json, key, links); });
  });
  return links;
}

std::vector<CommunicationGroup> read_cluster_groups(const std::string& path) {
  std::vector<CommunicationGroup> described;
  std::vector<CommunicationGroup> listed;  // Older versions have only this list.
  read_json_file(path, [&](JsonCursor& json) {
    json.for_each_member([&](std::string_view key) {
      json.for_each_element([&] {
        if (key == "comm_group_parallel_info") return described.push_back(read_group(json));
        const Ranks ranks = parse_ranks(json.raw());
        if (key == "p2p" || key == "collective")
          listed.push_back({.is_p2p = key == "p2p", .observed = ranks, .members = ranks});
      });
    });
  });
  return described.empty() ? listed : described;
}

}  // namespace ascendtool::profile
