#include "profile/viewer/cluster/traffic.h"

#include <algorithm>
#include <charconv>
#include <future>
#include <set>

#include "base/stable_sort.h"
#include "profile/model/capture.h"
#include "profile/model/ranks.h"
#include "profile/store/rank_reader.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::string_view kCallColumns =
    "c.group_hash, c.step, c.name, c.class, c.rank, c.start_ns, c.elapsed_ns, c.transit_ns, c.wait_ns, "
    "c.sync_ns, c.idle_ns, c.transports";

/// This is four months, as for a step. With this limit and that on start times, shifting cannot overflow.
constexpr std::int64_t kLongestCallNs = 10'000'000'000'000'000;

std::optional<std::int64_t> plausible_start(std::optional<std::int64_t> ns) {
  constexpr std::int64_t kLatestNs = 3'000'000'000'000'000'000;
  return ns && Range{0, kLatestNs}.holds(*ns) ? ns : std::nullopt;
}

/// `transports` is JSON from the catalogue's writer, such as {"SDMA":{"bytes":1,"dur_ns":2,...
Transfer transfer_in(std::string_view transports, std::string_view key) {
  Transfer transfer;
  std::size_t at = transports.find(key);
  for (std::int64_t* const number : {&transfer.bytes, &transfer.dur_ns}) {
    if (at != std::string_view::npos) at = transports.find(':', at + key.size());
    if (at != std::string_view::npos)
      std::from_chars(transports.data() + at + 1, transports.data() + transports.size(), *number);
    key = ":";
  }
  return transfer;
}

/// Returns groups that have only their hashes and links. The links' texts are added to `texts`.
std::vector<TrafficGroup> read_links(const std::string& store_path, std::int64_t cluster, StringPool& texts) {
  Store store(store_path);
  sql::Statement row = store.catalogue().prepare(
      "SELECT group_hash, step, name, transport, source, target, bytes, dur_ns, gb_per_s, is_sample "
      "FROM link WHERE cluster = ?");
  const auto number = [&](int column) { return row.integer(column).value_or(0); };
  StringPool hashes;
  std::vector<TrafficGroup> groups;
  for (row.bind(cluster); row.next();) {
    const StringPool::Id id = hashes.add(row.text(0));
    if (id == groups.size()) groups.push_back({std::string(hashes[id])});
    groups[id].links.push_back({texts.add(row.text(1)),
                                texts.add(row.text(2)),
                                texts.add(row.text(3)),
                                number(4),
                                number(5),
                                {number(6), number(7)},
                                row.real(8).value_or(0),
                                number(9) != 0});
  }
  return groups;
}

class TrafficReader {
 public:
  TrafficReader(sql::Database& catalogue, std::int64_t cluster) : catalogue_(catalogue), cluster_(cluster) {}

  void read_groups() {
    sql::Statement row = catalogue_.prepare(
        "SELECT group_hash, group_id, name, ranks, class FROM cluster_group WHERE cluster = ? AND group_hash "
        "IS NOT NULL");
    for (row.bind(cluster_); row.next();) {
      TrafficGroup& group = group_for(row.text(0));
      group.id = row.text(1);
      group.name = row.text(2);
      for (const Rank rank : parse_ranks(row.text(3))) group.ranks.push_back(rank);
      group.is_p2p = group.is_p2p || row.text(4) == "p2p";
    }
  }

  /// Returns whether there were any calls.
  bool read_calls(std::string_view from) {
    sql::Statement row =
        catalogue_.prepare(fmt::format("SELECT {} FROM {} WHERE cluster = ?", kCallColumns, from));
    const auto number = [&](int column) { return row.integer(column).value_or(0); };
    for (row.bind(cluster_); row.next();) {
      const std::string_view transports = row.text(11);
      call_at(row).parts.push_back({number(4), plausible_start(row.integer(5)),
                                    std::clamp<std::int64_t>(number(6), 0, kLongestCallNs), number(7),
                                    number(8), number(9), number(10), transfer_in(transports, R"("SDMA":)"),
                                    transfer_in(transports, R"("RDMA":)")});
    }
    return !call_places_.empty();
  }

  void add_links(std::vector<TrafficGroup> linked) {
    for (TrafficGroup& group : linked) group_for(group.hash).links = std::move(group.links);
  }

  std::vector<TrafficGroup> take() { return std::move(groups_); }

 private:
  TrafficGroup& group_for(std::string_view hash) {
    const StringPool::Id id = hashes_.add(hash);
    if (id == groups_.size()) groups_.push_back({std::string(hash)});
    return groups_[id];
  }

  GroupCall& call_at(const sql::Statement& row) {
    const std::string_view hash = row.text(0);
    const std::string_view step = row.text(1);
    const std::string_view name = row.text(2);
    TrafficGroup& group = group_for(hash);
    key_.assign(hash).append(1, '\0').append(step).append(1, '\0').append(name);
    const StringPool::Id id = call_keys_.add(key_);
    if (id == call_places_.size()) {
      call_places_.push_back(group.calls.size());
      GroupCall& call =
          group.calls.emplace_back(GroupCall{std::string(step), std::string(name), row.text(3) == "p2p"});
      if (!call.is_p2p) call.parts.reserve(group.ranks.size());
    }
    return group.calls[call_places_[id]];
  }

  sql::Database& catalogue_;
  std::int64_t cluster_;
  StringPool hashes_;
  std::vector<TrafficGroup> groups_;
  std::string key_;
  StringPool call_keys_;
  std::vector<std::size_t> call_places_;  // each call's index in its group
};

void complete(TrafficGroup& group) {
  std::set<Rank> ranks(group.ranks.begin(), group.ranks.end());
  const bool is_listed = !ranks.empty();
  for (GroupCall& call : group.calls) {
    if (!std::ranges::is_sorted(call.parts, {}, &CallPart::rank))
      sort_stably(call.parts, {}, &CallPart::rank);
    call.longest_ns = std::ranges::max(call.parts, {}, &CallPart::elapsed_ns).elapsed_ns;
    group.is_p2p = group.is_p2p || call.is_p2p;
    for (std::size_t i = 0; !is_listed && i < call.parts.size(); ++i) ranks.insert(call.parts[i].rank);
  }
  for (std::size_t i = 0; !is_listed && i < group.links.size(); ++i)
    ranks.insert({group.links[i].source, group.links[i].target});
  group.ranks.assign(ranks.begin(), ranks.end());
}

}  // namespace

const CallPart* GroupCall::part_of(Rank rank) const {
  const auto found = std::ranges::lower_bound(parts, rank, {}, &CallPart::rank);
  return found != parts.end() && found->rank == rank ? &*found : nullptr;
}

Traffic::Traffic(const std::string& store_path, const ListedCluster& cluster) {
  // There are about as many links as calls, so the two are read in parallel.
  auto linked = std::async(std::launch::async, [&] { return read_links(store_path, cluster.id, texts_); });
  Store store(store_path);
  TrafficReader reader(store.catalogue(), cluster.id);
  reader.read_groups();
  const bool has_calls = reader.read_calls(cluster.imported_from.empty()
                                               ? "cluster_rank CROSS JOIN communication c USING (entry)"
                                               : "imported_communication c");
  if (!has_calls) reader.read_calls("cluster_total c");
  reader.add_links(linked.get());
  groups_ = reader.take();

  std::set<std::string_view> steps;
  for (TrafficGroup& group : groups_) {
    complete(group);
    for (const GroupCall& call : group.calls) steps.insert(call.step);
    for (const GroupLink& link : group.links) steps.insert(texts_[link.step]);
  }
  for (const auto& step : in_step_order(StepNames(steps.begin(), steps.end())))
    steps_.push_back(step.value_or(""));
  sort_stably(groups_, {}, &TrafficGroup::ranks);
}

std::span<const TrafficGroup> Traffic::groups(const TrafficChoice& choice) const {
  if (!choice.group) return groups_;
  const auto found = std::ranges::find(groups_, *choice.group, &TrafficGroup::hash);
  if (found == groups_.end()) throw NotFound("the cluster has no group " + *choice.group);
  return {found, 1};
}

}  // namespace ascendtool::profile::viewer
