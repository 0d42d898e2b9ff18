#include "profile/model/communication.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// The leftmost match counts, so reduceScatter is a `reduce`, as it is for the profiler.
constexpr auto kKinds =
    std::to_array<std::string_view>({"send", "reduce", "invalid", "broadcast", "allreduce", "receive",
                                     "allgather", "scatter", "alltoall", "batchsendrecv"});
constexpr std::size_t kBottomSamples = 3;

std::string kind_of(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::string_view kind =
      std::ranges::min(kKinds, {}, [&](std::string_view other) { return lower.find(other); });
  return std::string(contains(lower, kind) ? kind : name.substr(0, name.find("__")));
}

void add_transport(const Transport& transport, Transport& total) {
  total.size_mb += transport.size_mb;
  total.time_ms += transport.time_ms;
  total.gb_per_s = rounded_ratio(total.size_mb, total.time_ms);
  total.packets.insert(total.packets.end(), transport.packets.begin(), transport.packets.end());
}

/// The messages of experts have a new size nearly every time, so searching for each size would take quadratic
/// time.
void merge_equal_sizes(std::vector<PacketSize>& packets) {
  std::ranges::stable_sort(packets, {}, &PacketSize::size_mb);
  for (PacketSize& packet : std::exchange(packets, {})) {
    if (packets.empty() || packets.back().size_mb != packet.size_mb)
      packets.push_back({std::move(packet.size_mb)});
    packets.back().count = add_clamped(packets.back().count, packet.count);
    packets.back().time_ms += packet.time_ms;
  }
}

void add_to_total(const Call& call, Call& total) {
  for (const Call::Time which :
       {Call::kElapsedMs, Call::kTransitMs, Call::kWaitMs, Call::kSyncMs, Call::kIdleMs})
    total.times[which] = total.time(which) + call.time(which);
  for (const Transport& transport : call.transports) {
    auto sum = std::ranges::find(total.transports, transport.name, &Transport::name);
    if (sum == total.transports.end()) sum = total.transports.insert(sum, {transport.name});
    add_transport(transport, *sum);
  }
}

/// All of `links` must have the same kind and the same pair of ranks.
void add_samples(const std::string& kind, std::vector<Link>& links, std::vector<Link>& out) {
  std::ranges::stable_sort(links, std::greater(), &Link::gb_per_s);
  const auto add = [&](const std::string& role, Link link) {
    link.call_name = std::exchange(link.key.name, kind + "-" + role);
    out.push_back(std::move(link));
  };
  add("top1", links.front());
  add("middle", links[links.size() / 2]);
  for (std::size_t k = 1; k <= std::min(kBottomSamples, links.size()); ++k)
    add("bottom" + std::to_string(k), links[links.size() - k]);
  Link total = links.front();
  for (const Link& link : std::span(links).subspan(1)) {
    total.size_mb += link.size_mb;
    total.time_ms += link.time_ms;
  }
  total.key.name.clear();
  total.gb_per_s = rounded_ratio(total.size_mb, total.time_ms);
  add("total", total);
}

}  // namespace

std::string_view kind_of_call(std::string_view name) {
  if (name.starts_with("hcom_") || name.starts_with("nccl_")) name.remove_prefix(name.find('_') + 1);
  return name.substr(0, name.find('_'));
}

bool has_p2p_name(std::string_view name) {
  return contains(lower_case(name), "send") || has_receiving_name(name);
}

bool has_receiving_name(std::string_view name) {
  const std::string lower = lower_case(name);
  return contains(lower, "receive") || contains(lower, "recv");
}

CallKey parse_call_key(std::string_view step, std::string_view text) {
  const std::size_t at = text.rfind('@');
  const std::string_view name = text.substr(0, at);
  return {std::string(step), std::string(name),
          std::string(at == std::string_view::npos ? "" : text.substr(at + 1)), has_p2p_name(name)};
}

std::string group_hash(std::string_view group_id) {
  const auto fold = [&](std::uint32_t factor) {
    std::uint32_t hash = 0;
    for (const char c : group_id) hash = hash * factor + static_cast<unsigned char>(c);
    return std::uint64_t{hash};
  };
  return std::to_string(fold(29) << 32 | fold(131));
}

std::int64_t Call::bytes() const {
  // Each size was rounded on its own, so a few bytes more under SDMA are no further traffic.
  constexpr std::int64_t kRoundingBytes = 2;
  std::int64_t sdma = 0;
  std::int64_t within_sdma = 0;
  std::int64_t others = 0;
  for (const auto& transport : transports) {
    const std::string& name = transport.name;
    const bool is_part = name == "HCCS" || name == "PCIE" || name == "SIO";
    std::int64_t& sum = name == "SDMA" ? sdma : is_part ? within_sdma : others;
    sum = add_clamped(sum, bytes_of_mb(transport.size_mb));
  }
  return add_clamped(others, sdma > add_clamped(within_sdma, kRoundingBytes) ? sdma : within_sdma);
}

void Call::derive_ratios() {
  times[kWaitRatio] = rounded_ratio(time(kWaitMs), time(kWaitMs) + time(kTransitMs));
  times[kSyncRatio] = rounded_ratio(time(kSyncMs), time(kSyncMs) + time(kTransitMs));
}

std::vector<Call> totals_of(std::span<const Call> calls, bool by_class) {
  std::vector<Call> totals;
  std::map<std::tuple<std::string_view, std::string_view, bool>, std::size_t> indices;
  for (const Call& call : calls) {
    const auto& [step, name, group, is_p2p] = call.key;
    const auto [position, is_new] = indices.try_emplace({step, group, by_class && is_p2p}, totals.size());
    if (is_new) totals.push_back({.key = {step, std::string(kTotalName), group, is_p2p}});
    add_to_total(call, totals[position->second]);
  }
  for (Call& total : totals) {
    total.derive_ratios();
    for (Transport& transport : total.transports) merge_equal_sizes(transport.packets);
  }
  return totals;
}

bool Link::is_sample() const {
  const std::size_t dash = key.name.rfind('-');
  const std::string_view role = dash == std::string::npos ? "" : std::string_view(key.name).substr(dash + 1);
  return role.starts_with("top") || role == "middle" || role.starts_with("bottom");
}

std::vector<Link> to_totals_and_samples(std::vector<Link> links) {
  std::map<std::tuple<CallKey, std::int64_t, std::int64_t>, std::vector<Link>> by_kind;
  for (Link& link : links) {
    CallKey key = link.key;
    key.name = kind_of(key.name);
    by_kind[{key, link.source, link.target}].push_back(std::move(link));
  }
  std::vector<Link> out;
  for (auto& [position, similar] : by_kind) add_samples(std::get<CallKey>(position).name, similar, out);
  return out;
}

}  // namespace ascendtool::profile
