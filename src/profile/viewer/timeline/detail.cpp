#include "profile/viewer/timeline/detail.h"

#include <algorithm>

#include "base/formats/json_cursor.h"
#include "base/stable_sort.h"
#include "profile/store/stored_rows.h"
#include "profile/viewer/timeline/slice_lookup.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::size_t kMaxFlows = 1000;
constexpr std::size_t kLongestBatch = 10'000;

void add_flows(const Timeline& timeline, const PlacedSlice& slice, const std::string& type, bool is_of_batch,
               std::vector<SliceFlow>& flows) {
  // A flow end that lies on no slice belongs to the next slice.
  const std::optional<PlacedSlice> before = neighbour_of(timeline, slice, false);
  const Range time_ns{before ? before->item.start_ns : Range().first, slice.item.last_ns()};
  timeline.for_each_flow(timeline.text_id(type).value_or(-1), time_ns, 0, [&](const FlowItem& flow) {
    const bool is_own = slice.is_at(flow.to) || (!is_of_batch && slice.is_at(flow.from));
    if (is_own && flows.size() < kMaxFlows) flows.push_back({type, flow, is_of_batch});
  });
}

std::string connection_of(const Timeline& timeline, const SliceItem& item) {
  const Facts arguments = arguments_of(timeline, item);
  const auto found = std::ranges::find(arguments, "connection_id", &Facts::value_type::first);
  const bool is_none = found == arguments.end() || found->second == "-1" || found->second == "4294967295";
  return is_none ? "" : found->second;
}

/// The tasks of one launch follow each other on a stream and share a connection id. They are returned in
/// order.
std::vector<PlacedSlice> earlier_of_batch(const Timeline& timeline, const PlacedSlice& slice) {
  std::vector<PlacedSlice> batch;
  const std::string connection = connection_of(timeline, slice.item);
  if (connection.empty() || timeline.outline().process_of(slice.row.series).role != Role::kStream)
    return batch;
  // Tasks of one stream may overlap, and then lie in different rows.
  for (RowKey row{slice.row.series}; row.depth < timeline.outline().lane(row.series).facts.depths;
       ++row.depth) {
    for (auto other = neighbour_of(timeline, {row, slice.item}, false);
         other && batch.size() < kLongestBatch && connection_of(timeline, other->item) == connection;
         other = neighbour_of(timeline, *other, false))
      batch.push_back(*other);
  }
  sort_outermost_first(batch);
  return batch;
}

/// Adds the flows of the first task in the batch that has any.
void add_batch_flows(const Timeline& timeline, const std::vector<PlacedSlice>& batch, const std::string& type,
                     std::vector<SliceFlow>& flows) {
  constexpr std::size_t kMaxTried = 16;  // The launch's own event records may come first.
  const std::size_t known = flows.size();
  for (std::size_t i = 0; i < std::min(batch.size(), kMaxTried) && flows.size() == known; ++i)
    add_flows(timeline, batch[i], type, true, flows);
}

}  // namespace

Facts arguments_of(const Timeline& timeline, const SliceItem& item) {
  const std::string json = timeline.blocks().arguments(item.arguments);
  Facts arguments;
  if (json.empty()) return arguments;
  try {
    JsonCursor cursor(json);
    std::string buffer;
    cursor.for_each_member(
        [&](std::string_view key) { arguments.emplace_back(unescaped(key, buffer), cursor.text()); });
  } catch (const JsonCursor::Broken&) {
    return {{"args", json}};  // The import checks only that the brackets match.
  }
  return arguments;
}

std::vector<SliceFlow> flows_of(const ListedRank& rank, const Timeline& timeline, const PlacedSlice& slice) {
  const std::vector<PlacedSlice> batch = earlier_of_batch(timeline, slice);
  std::vector<SliceFlow> flows;
  for (const auto& [type, count] : rank.capture.timeline->flows_by_category) {
    const std::size_t known = flows.size();
    add_flows(timeline, slice, type, false, flows);
    if (flows.size() == known) add_batch_flows(timeline, batch, type, flows);
  }
  return flows;
}

KernelIndex::KernelIndex(const ListedRank& rank) : file_(rank.file) {
  StoredRows rows(file_, Table::kKernel);
  for (const int start = rows.column("start_ns"); rows.next();) {
    if (const auto start_ns = rows.integer(start)) rows_.emplace_back(*start_ns, rows.id());
  }
  std::ranges::sort(rows_);
}

std::optional<KernelFacts> KernelIndex::facts_of(const Timeline& timeline, const PlacedSlice& slice) const {
  const std::int64_t start_ns = slice.item.start_ns;
  std::vector near(std::ranges::lower_bound(rows_, std::pair(start_ns - kTableErrorNs, Range().first)),
                   std::ranges::upper_bound(rows_, std::pair(start_ns + kTableErrorNs, Range().last)));
  sort_stably(near, {}, [&](const auto& row) { return std::abs(row.first - start_ns); });
  StoredRows row(near.empty() ? "" : file_, Table::kKernel);
  for (const auto& [ns, id] : near) {
    if (!row.move_to(id) || row.text("name") != timeline.name_of(slice.item)) continue;
    KernelFacts facts{.blocks = row.integer("blocks")};
    for (const ColumnSchema& column : row.schema().columns) {
      if (column.is_text()) facts.texts.emplace_back(column.name, row.text(column.name));
    }
    for (const auto& [name, value] : row.extras()) facts.metrics.emplace_back(name, value);
    return facts;
  }
  return std::nullopt;
}

}  // namespace ascendtool::profile::viewer
