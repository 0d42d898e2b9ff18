#include "profile/viewer/memory/curves.h"

#include <map>
#include <set>

#include "base/stable_sort.h"
#include "profile/model/numbers.h"
#include "profile/store/stored_rows.h"

namespace ascendtool::profile::viewer {
namespace {

using Id = std::optional<std::int64_t>;

constexpr std::string_view kWholeProcess = "APP";
constexpr std::size_t kRecordsPerChunk = 256;

/// A sum of pools has a name such as PTA+GE.
bool is_sum(const MemorySeries& series) { return series.component.find('+') != std::string::npos; }

struct Pools {
  std::vector<MemorySeries> series;
  // These flags also count the records that are not in `series`.
  bool has_records = false;
  bool has_streams = false;
};

Pools read_pools(const ListedRank& rank, bool by_stream) {
  constexpr std::int64_t kNull = StoredNumbers::kNull;
  static_assert(kNull == MemoryRecord::kNone);
  enum Cell : std::uint8_t { kComponent, kDevice, kStream, kTimestamp, kAllocated, kReserved, kActive };
  StoredNumbers rows(
      rank.file, Table::kMemoryRecord,
      {"component", "device", "stream", "ts_ns", "allocated_bytes", "reserved_bytes", "active_bytes"});
  Pools pools;
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, std::vector<MemoryRecord>> found;
  rows.for_each([&](StoredNumbers::Row row) {
    if (!Range{-kLargestNs, kLargestNs}.holds(row[kTimestamp])) return;
    pools.has_records = true;
    pools.has_streams = pools.has_streams || row[kStream] != kNull;
    if (by_stream && row[kStream] == kNull) return;
    found[{row[kComponent], row[kDevice], by_stream ? row[kStream] : kNull}].push_back(
        {row[kTimestamp], {row[kAllocated], row[kReserved], row[kActive]}});
  });
  for (auto& [key, records] : found) {
    const auto [component, device, stream] = key;
    pools.series.push_back({std::string(rows.text(component)), StoredNumbers::if_any(stream),
                            StoredNumbers::if_any(device), std::move(records)});
  }
  sort_stably(pools.series, {}, &MemorySeries::component);
  return pools;
}

/// A buffer is alive from its first node to its last.
std::vector<MemorySeries> read_graphs(const ListedRank& rank) {
  constexpr std::int64_t kToTheEnd = 4294967295;
  std::map<std::pair<Id, Id>, std::map<std::int64_t, std::int64_t>> changes;
  for (StoredRows rows(rank.file, Table::kStaticAllocation); rows.next();) {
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

/// The overall view shows a sum in place of its parts. The other views show the parts, without the sum.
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

std::span<const MemoryRecord> chunk_from(const MemorySeries& series, std::size_t first) {
  return std::span(series.records).subspan(first, std::min(kRecordsPerChunk, series.records.size() - first));
}

void add_chunk(std::span<const MemoryRecord> records, std::size_t measure, MemorySeries& series) {
  std::optional<PixelColumn>& column = series.chunks[measure].emplace_back();
  const auto first = std::ranges::find_if(records, [&](const auto& record) { return record.has(measure); });
  if (first == records.end()) return;
  std::optional<MemoryRecord>& peak = series.peaks[measure];
  if (!peak) peak = *first;
  std::int64_t least = first->bytes[measure];
  std::int64_t greatest = least;
  std::int64_t last = least;
  for (const MemoryRecord& record : records) {
    if (!record.has(measure)) continue;
    last = record.bytes[measure];
    least = std::min(least, last);
    greatest = std::max(greatest, last);
    if (last > peak->bytes[measure]) peak = record;
  }
  column = {first->ts_ns, static_cast<double>(least), static_cast<double>(greatest),
            static_cast<double>(last)};
}

void sort_and_summarise(MemorySeries& series) {
  if (!std::ranges::is_sorted(series.records, {}, &MemoryRecord::ts_ns))
    std::ranges::stable_sort(series.records, {}, &MemoryRecord::ts_ns);
  for (std::size_t first = 0; first < series.records.size(); first += kRecordsPerChunk) {
    for (std::size_t measure = 0; measure < kMemoryMeasures.size(); ++measure)
      add_chunk(chunk_from(series, first), measure, series);
  }
  for (std::size_t measure = 0; measure < kMemoryMeasures.size(); ++measure) {
    if (series.component == kWholeProcess && kMemoryMeasures[measure] != "reserved")
      series.peaks[measure].reset();
  }
}

/// Finds the last record before the window that has the measure, or else the first record in the window.
std::size_t first_drawn(const MemorySeries& series, std::size_t measure, const Window& window) {
  const auto inside =
      std::ranges::lower_bound(series.records, window.time_ns.first, {}, &MemoryRecord::ts_ns);
  const auto before = std::find_if(std::make_reverse_iterator(inside), series.records.rend(),
                                   [&](const MemoryRecord& record) { return record.has(measure); });
  return (before == series.records.rend() ? inside : std::prev(before.base())) - series.records.begin();
}

bool starts_chunk_of_one_pixel(const MemorySeries& series, std::size_t place, const Window& window) {
  if (place % kRecordsPerChunk != 0) return false;
  const std::span<const MemoryRecord> records = chunk_from(series, place);
  return records.back().ts_ns <= window.time_ns.last &&
         records.back().ts_ns < window.pixel_end_ns(records.front().ts_ns);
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

MemoryRecords read_memory(const ListedRank& rank, MemoryGrouping by) {
  using enum MemoryGrouping;
  Pools pools = read_pools(rank, by == kStream);
  MemoryRecords memory{by, {}, std::move(pools.series)};
  if (rank.capture.memory && rank.capture.memory->static_operators > 0) memory.groupings.push_back(kStatic);
  if (pools.has_records) memory.groupings.push_back(kOverall);
  if (pools.has_streams) memory.groupings.push_back(kStream);
  if (pools.has_records) memory.groupings.push_back(kComponent);
  choose_pools(by, memory.series);
  if (by == kStatic) memory.series = read_graphs(rank);
  std::set<Id> devices;
  for (const MemorySeries& series : memory.series) {
    if (series.device) devices.insert(series.device);
  }
  for (MemorySeries& series : memory.series) {
    if (devices.size() < 2) series.device.reset();
    sort_and_summarise(series);
  }
  return memory;
}

std::vector<PixelColumn> curve_of(const MemorySeries& series, std::size_t measure, const Window& window) {
  SampleMerger columns(window);
  for (std::size_t place = first_drawn(series, measure, window); place < series.records.size();) {
    if (starts_chunk_of_one_pixel(series, place, window)) {
      if (const std::optional<PixelColumn>& whole = series.chunks[measure][place / kRecordsPerChunk]) {
        for (const double value : {whole->least, whole->greatest, whole->last})
          columns.add(whole->ts_ns, value);
      }
      place += kRecordsPerChunk;
    } else if (const MemoryRecord& record = series.records[place++]; record.has(measure)) {
      columns.add(record.ts_ns, static_cast<double>(record.bytes[measure]));
      if (record.ts_ns > window.time_ns.last) break;
    }
  }
  return columns.take();
}

}  // namespace ascendtool::profile::viewer
