#include "profile/import/replacing.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "profile/model/numbers.h"
#include "profile/store/rank_reader.h"

namespace ascendtool::profile {
namespace {

using Timestamps = std::vector<std::int64_t>;

constexpr std::string_view kIsAnotherRun = "is from another run now";

/// Returns a few of the values, from all over the list.
std::vector<std::int64_t> sample_of(const std::vector<std::int64_t>& values) {
  const std::size_t size = std::min<std::size_t>(values.size(), 32);
  std::vector<std::int64_t> sample(size);
  for (std::size_t i = 0; i < size; ++i) sample[i] = values[i * values.size() / size];
  return sample;
}

/// Growth and edits leave most timestamps of a run as they were.
template <class Test>
bool are_most_gone(const Timestamps& sample, const Test& is_still_there) {
  return 2 * std::ranges::count_if(sample, is_still_there) < std::ssize(sample);
}

std::vector<std::int64_t> integers_in(sql::Statement row, int column) {
  std::vector<std::int64_t> values;
  while (row.next()) {
    if (const std::optional<std::int64_t> value = row.integer(column)) values.push_back(*value);
  }
  return values;
}

std::vector<std::int64_t> slice_blocks_of(RankReader& file, Range time_ns) {
  return integers_in(file.blocks(BlockKind::kSlices, {}, {}, time_ns), 2);
}

bool has_other_slices(RankReader& earlier, RankReader& now) {
  Timestamps starts;
  for (const std::int64_t block : sample_of(slice_blocks_of(earlier, {}))) {
    const auto slices = earlier.items<SliceItem>(block);
    if (!slices->empty()) starts.push_back((*slices)[slices->size() / 2].start_ns);
  }
  return are_most_gone(starts, [&](std::int64_t start_ns) {
    return std::ranges::any_of(slice_blocks_of(now, {start_ns, start_ns}), [&](std::int64_t block) {
      return std::ranges::count(*now.items<SliceItem>(block), start_ns, &SliceItem::start_ns) > 0;
    });
  });
}

Timestamps timestamps_in(RankReader& file, const TableSchema& schema) {
  const auto column = std::ranges::find(schema.columns, ColumnKind::kTimestamp, &ColumnSchema::kind);
  if (!schema.is_from_csv() || column == schema.columns.end()) return {};
  std::optional<sql::Statement> rows = file.rows(schema.table);
  if (!rows) return {};
  return integers_in(std::move(*rows), static_cast<int>(column - schema.columns.begin()));
}

/// The first table that has timestamps in both files decides.
bool has_other_rows(RankReader& earlier, RankReader& now) {
  for (const TableSchema& schema : table_schemas()) {
    const Timestamps sample = sample_of(timestamps_in(earlier, schema));
    const Timestamps all = timestamps_in(now, schema);
    if (!sample.empty() && !all.empty())
      return are_most_gone(sample, [&](std::int64_t ns) { return std::ranges::count(all, ns) > 0; });
  }
  return false;
}

struct Amount {
  std::string kind;
  std::int64_t count = 0;
};

/// Both the text and the databases have these tables.
bool is_in_both_sources(Table table) {
  return table == Table::kKernel || table == Table::kMemoryRecord || table == Table::kAllocation;
}

/// Every capture gives the same kinds in the same order.
std::vector<Amount> amounts_in(const CaptureRead& read, bool with_all_tables) {
  const RankCapture& capture = read.capture;
  const TimelineSummary timeline = capture.timeline.value_or(TimelineSummary());
  std::vector<Amount> amounts{
      {"slices", timeline.slices},
      {"steps", std::ssize(capture.steps)},
      {"communication calls", capture.communication ? capture.communication->calls : 0},
      {"links", std::ssize(capture.links)}};
  if (with_all_tables) amounts.push_back({"counter samples", timeline.counter_samples});
  std::optional<RankReader> file;
  if (!read.file.empty()) file.emplace(read.file);
  for (const TableSchema& schema : table_schemas()) {
    if (schema.is_from_csv() && (with_all_tables || is_in_both_sources(schema.table)))
      amounts.push_back({fmt::format("rows of {}", schema.name), file ? file->row_count(schema.table) : 0});
  }
  return amounts;
}

/// Text and databases have different numbers of rows, and a cell that was edited may cost its row. In these
/// cases it is enough that each kind is still there.
std::optional<std::string> describe_loss(const CaptureRead& earlier, const CaptureRead& now) {
  const bool has_same_source = earlier.capture.source == now.capture.source;
  const bool counts_rows = has_same_source && !has_warning(now.capture.warnings, WarningCode::kBadCells);
  const std::vector<Amount> before = amounts_in(earlier, has_same_source);
  const std::vector<Amount> after = amounts_in(now, has_same_source);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i].count < before[i].count && (counts_rows || after[i].count == 0))
      return fmt::format("has fewer {} now ({} instead of {})", before[i].kind, after[i].count,
                         before[i].count);
  }
  return std::nullopt;
}

}  // namespace

bool is_another_run(const CaptureRead& earlier, const CaptureRead& now) {
  const std::optional<TimelineSummary>& before = earlier.capture.timeline;
  const std::optional<TimelineSummary>& after = now.capture.timeline;
  if (before && after && !Range{before->first_ns, before->last_ns}.touches({after->first_ns, after->last_ns}))
    return true;
  // Two runs can overlap too, as when both count from zero. Only one source gives the very same timestamps.
  if (earlier.file.empty() || now.file.empty() || earlier.capture.source != now.capture.source) return false;
  RankReader earlier_file(earlier.file);
  RankReader new_file(now.file);
  if (before && after) return has_other_slices(earlier_file, new_file);
  const bool was_rounded = has_warning(earlier.capture.warnings, WarningCode::kPrecisionLost) ||
                           has_warning(now.capture.warnings, WarningCode::kPrecisionLost);
  return !was_rounded && has_other_rows(earlier_file, new_file);
}

std::optional<std::string> reason_to_keep(const CaptureRead& earlier, const CaptureRead& now) {
  // A file that was cut short has lost its timestamps too, but it is not another run.
  if (std::optional<std::string> loss = describe_loss(earlier, now)) return loss;
  return is_another_run(earlier, now) ? std::optional<std::string>(kIsAnotherRun) : std::nullopt;
}

std::optional<std::string> reason_to_keep_cluster(Store& store, const std::string& stored_path,
                                                  const Cluster& now) {
  const auto stored = [&](std::string_view value, std::string_view table) {
    sql::Statement row = store.catalogue().prepare(
        fmt::format("SELECT {} FROM {} JOIN cluster USING (cluster) WHERE path = ?", value, table));
    row.bind(stored_path).next();
    return row.integer(0);
  };
  if (stored("min(entry IS NOT NULL)", "cluster_rank") == 1) return std::nullopt;
  for (const auto& [table, has_rows] :
       {std::pair("cluster_step", now.has_steps()), std::pair("link", !now.links.empty()),
        std::pair("cluster_total", !now.call_totals.empty()),
        std::pair("imported_communication", !now.imported_calls.empty())}) {
    if (!has_rows && stored("count(*)", table) > 0) return fmt::format("has no rows of {} now", table);
  }
  if (std::ssize(now.ranks) < stored("count(*)", "cluster_rank")) return "has fewer ranks now";
  const std::optional<std::int64_t> first_ns = stored("min(start_ns)", "imported_communication");
  const auto is_first_call = [&](const RankCall& one) {
    // Text and databases round the time differently.
    constexpr std::int64_t kSlackNs = 1000;
    return Range{*first_ns - kSlackNs, *first_ns + kSlackNs}.holds(ns_of_us(one.call.time(Call::kStartUs)));
  };
  if (first_ns && std::ranges::none_of(now.imported_calls, is_first_call)) return std::string(kIsAnotherRun);
  return std::nullopt;
}

}  // namespace ascendtool::profile
