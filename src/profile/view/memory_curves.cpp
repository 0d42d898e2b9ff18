#include "profile/view/memory_curves.h"

#include <map>
#include <set>

#include "profile/model/numbers.h"
#include "profile/view/stored_rows.h"

namespace ascendtool::profile::view {
namespace {

using Id = std::optional<std::int64_t>;

constexpr std::string_view kWholeProcess = "APP";

/// Such as PTA+GE.
bool is_sum(const MemorySeries& series) { return series.component.find('+') != std::string::npos; }

struct Pools {
  std::vector<MemorySeries> series;
  // Also if none of them belongs in those:
  bool has_records = false;
  bool has_streams = false;
};

Pools read_pools(const Card& card, bool by_stream) {
  Pools pools;
  std::map<std::tuple<std::string_view, Id, Id>, MemorySeries> found;
  StoredRows rows(card.file, Table::kMemoryRecord);
  const std::array columns{rows.column("allocated_bytes"), rows.column("reserved_bytes"),
                           rows.column("active_bytes")};
  const int component = rows.column("component");
  const int moment = rows.column("ts_ns");
  const int stream_column = rows.column("stream");
  for (const int device = rows.column("device"); rows.next();) {
    const Id ts_ns = rows.integer(moment);
    if (!ts_ns || !Range{-kLargestNs, kLargestNs}.holds(*ts_ns)) continue;
    const Id stream = by_stream || !pools.has_streams ? rows.integer(stream_column) : std::nullopt;
    pools.has_records = true;
    pools.has_streams = pools.has_streams || stream;
    if (by_stream && !stream) continue;
    MemorySeries& series =
        found[{rows.text(component), rows.integer(device), by_stream ? stream : std::nullopt}];
    MemoryRecord& record = series.records.emplace_back(MemoryRecord{*ts_ns});
    for (std::size_t i = 0; i < columns.size(); ++i)
      record.bytes[i] = rows.integer(columns[i]).value_or(MemoryRecord::kNone);
  }
  for (auto& [key, series] : found) {
    std::tie(series.component, series.device, series.stream) = key;
    pools.series.push_back(std::move(series));
  }
  return pools;
}

/// A buffer is there from its first node to its last.
std::vector<MemorySeries> read_graphs(const Card& card) {
  constexpr std::int64_t kToTheEnd = 4294967295;
  std::map<std::pair<Id, Id>, std::map<std::int64_t, std::int64_t>> changes;
  for (StoredRows rows(card.file, Table::kStaticAllocation); rows.next();) {
    auto& by_node = changes[{rows.integer("graph"), rows.integer("device")}];
    const std::int64_t bytes = rows.integer("bytes").value_or(0);
    const std::int64_t first = std::clamp<std::int64_t>(rows.integer("first_node").value_or(0), 0, kToTheEnd);
    const std::int64_t last = std::max(rows.integer("last_node").value_or(kToTheEnd), first);
    by_node[first] = add_clamped(by_node[first], bytes);
    if (last < kToTheEnd) by_node[last + 1] = add_clamped(by_node[last + 1], -bytes);
  }
  std::vector<MemorySeries> graphs;
  for (const auto& [key, by_node] : changes) {
    MemorySeries& graph =
        graphs.emplace_back(MemorySeries{key.first ? std::to_string(*key.first) : "", {}, key.second});
    std::int64_t bytes = 0;
    for (const auto& [node, change] : by_node) {
      bytes = add_clamped(bytes, change);
      graph.records.emplace_back(MemoryRecord{node}).bytes.front() = bytes;
    }
  }
  return graphs;
}

/// Overall, a sum stands for its parts. By stream, it would only repeat them.
void choose_pools(MemoryGrouping by, std::vector<MemorySeries>& pools) {
  const bool has_sum = std::ranges::any_of(pools, is_sum);
  const bool has_part = std::ranges::any_of(
      pools, [](const MemorySeries& pool) { return !is_sum(pool) && pool.component != kWholeProcess; });
  std::erase_if(pools, [&](const MemorySeries& pool) {
    if (pool.component == kWholeProcess) return by == MemoryGrouping::kStream;
    return by == MemoryGrouping::kOverall ? has_sum && !is_sum(pool) : has_part && is_sum(pool);
  });
  std::ranges::stable_partition(pools,
                                [](const MemorySeries& pool) { return pool.component != kWholeProcess; });
}

void sort_and_find_peaks(MemorySeries& series) {
  if (!std::ranges::is_sorted(series.records, {}, &MemoryRecord::ts_ns))
    std::ranges::stable_sort(series.records, {}, &MemoryRecord::ts_ns);
  for (std::size_t i = 0; i < series.peaks.size(); ++i) {
    const MemoryRecord peak =
        std::ranges::max(series.records, {}, [&](const MemoryRecord& record) { return record.bytes[i]; });
    const bool is_known = series.component != kWholeProcess || kMemoryMeasures[i] == "reserved";
    if (is_known && peak.bytes[i] != MemoryRecord::kNone) series.peaks[i] = peak;
  }
}

}  // namespace

std::optional<Range> MemoryRecords::extent() const {
  std::optional<Range> all;
  for (const MemorySeries& one : series) {
    const Range own{one.records.front().ts_ns, one.records.back().ts_ns};
    all = own.joined(all.value_or(own));
  }
  return all;
}

MemoryRecords read_memory(const Card& card, MemoryGrouping by) {
  using enum MemoryGrouping;
  Pools pools = read_pools(card, by == kStream);
  MemoryRecords memory{by, {}, std::move(pools.series)};
  if (card.entry.memory && card.entry.memory->static_operators > 0) memory.groupings.push_back(kStatic);
  if (pools.has_records) memory.groupings.push_back(kOverall);
  if (pools.has_streams) memory.groupings.push_back(kStream);
  if (pools.has_records) memory.groupings.push_back(kComponent);
  choose_pools(by, memory.series);
  if (by == kStatic) memory.series = read_graphs(card);
  std::set<Id> devices;
  for (const MemorySeries& series : memory.series) {
    if (series.device) devices.insert(series.device);
  }
  for (MemorySeries& series : memory.series) {
    if (devices.size() < 2) series.device.reset();
    sort_and_find_peaks(series);
  }
  return memory;
}

std::vector<Column> curve_of(const MemorySeries& series, std::size_t measure, const Window& window) {
  const auto has_measure = [&](const MemoryRecord& record) {
    return record.bytes[measure] != MemoryRecord::kNone;
  };
  auto record = std::ranges::lower_bound(series.records, window.time_ns.first, {}, &MemoryRecord::ts_ns);
  const auto before = std::find_if(std::make_reverse_iterator(record), series.records.rend(), has_measure);
  if (before != series.records.rend()) record = std::prev(before.base());
  Columns columns(window);
  for (; record != series.records.end(); ++record) {
    if (!has_measure(*record)) continue;
    columns.add(record->ts_ns, static_cast<double>(record->bytes[measure]));
    if (record->ts_ns > window.time_ns.last) break;
  }
  return columns.take();
}

}  // namespace ascendtool::profile::view
