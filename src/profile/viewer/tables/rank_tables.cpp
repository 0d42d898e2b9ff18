#include "profile/viewer/tables/rank_tables.h"

#include <cmath>
#include <functional>

#include "base/stable_sort.h"
#include "base/text/text.h"
#include "profile/store/stored_rows.h"
#include "profile/viewer/tables/totals.h"

namespace ascendtool::profile::viewer {
namespace {

using Id = std::optional<std::int64_t>;

sql::Value number_or_text(std::string_view text) {
  if (const Id number = parse_integer(text)) return *number;
  const std::optional<double> real = parse_real(text);
  return real && std::isfinite(*real) ? sql::Value(*real) : text;
}

ResultTable copy_rows(const ListedRank& rank, StoredRows& rows, const std::function<bool()>& keep) {
  ResultTable table({});
  table.entry_id = rank.id;
  for (const ColumnSchema& column : rows.schema().columns) table.add_column(std::string(column.name));
  const std::size_t own = table.names().size();
  StringPool extra_names;
  std::vector<sql::Value> cells;
  while (rows.next()) {
    if (!keep()) continue;
    cells.assign(table.names().size(), {});
    for (std::size_t i = 0; i < own; ++i) cells[i] = rows.value(static_cast<int>(i));
    for (const auto& [name, text] : rows.extras()) {
      const std::size_t column = own + extra_names.add(name);
      if (column == cells.size()) table.add_column(std::string(name));
      cells.resize(table.names().size());
      cells[column] = number_or_text(text);
    }
    table.add_row(cells);
  }
  table.drop_empty_columns();
  return table;
}

SliceTotal total_of_call(std::int64_t dur_ns) { return {1, dur_ns, dur_ns, dur_ns}; }

/// A row of communication calls gives an empty total.
SliceTotal total_of_statistic(StoredRows& row) {
  if (is_communication_core(row.text("core"))) return {};
  return {row.integer("count").value_or(0), row.integer("total_ns").value_or(0),
          row.integer("min_ns").value_or(0), row.integer("max_ns").value_or(0)};
}

struct Peak {
  std::string component;
  Id device;
  Id bytes;
  Id ts_ns;  ///< the first time at the peak
};

/// Returns the peak of reserved memory for each component and device.
std::vector<Peak> peaks_in(const ListedRank& rank, Table table) {
  enum Cell : std::uint8_t { kComponent, kDevice, kReserved, kTimestamp };
  StoredNumbers rows(rank.file, table, {"component", "device", "reserved_bytes", "ts_ns"});
  std::map<std::pair<std::int64_t, std::int64_t>, Peak> found;
  rows.for_each([&](StoredNumbers::Row row) {
    Peak& peak = found[{row[kComponent], row[kDevice]}];
    const Id bytes = StoredNumbers::if_any(row[kReserved]);
    const Id ts_ns = StoredNumbers::if_any(row[kTimestamp]);
    if (bytes > peak.bytes || (bytes == peak.bytes && ts_ns && (!peak.ts_ns || ts_ns < peak.ts_ns)))
      peak.ts_ns = ts_ns;
    peak.bytes = std::max(peak.bytes, bytes);
  });
  std::vector<Peak> peaks;
  peaks.reserve(found.size());
  for (const auto& [key, peak] : found)
    peaks.push_back(
        {std::string(rows.text(key.first)), StoredNumbers::if_any(key.second), peak.bytes, peak.ts_ns});
  sort_stably(peaks, {}, &Peak::component);
  return peaks;
}

}  // namespace

ResultTable stored_table(const ListedRank& rank, Table table) {
  StoredRows rows(rank.file, table);
  return copy_rows(rank, rows, [] { return true; });
}

std::vector<Table> secondary_tables_of(const ListedRank& rank) {
  std::vector<Table> tables;
  for (const TableSchema& schema : table_schemas()) {
    if (schema.has(kOperatorReport) && StoredRows(rank.file, schema.table).next())
      tables.push_back(schema.table);
  }
  return tables;
}

bool has_operator_tables(const ListedRank& rank) {
  return !rank.capture.kernels.empty() || StoredRows(rank.file, Table::kCommunicationKernel).next() ||
         !secondary_tables_of(rank).empty();
}

ResultTable kernels_table(const ListedRank& rank, Table table, const CellFilter& filter, Range time_ns) {
  StoredRows rows(rank.file, table);
  const int start = rows.column("start_ns");
  const int duration = rows.column("dur_ns");
  const auto is_wanted = [&](const CellFilter::value_type& wanted) {
    const int column = rows.column(wanted.first);
    return rows.integer(column) ? wanted.second == rows.text(column) : !wanted.second;
  };
  return copy_rows(rank, rows, [&] {
    const Id start_ns = rows.integer(start);
    return (!start_ns || time_ns.touches({*start_ns, *start_ns + rows.integer(duration).value_or(0)})) &&
           std::ranges::all_of(filter, is_wanted);
  });
}

ResultTable operators_table(const ListedRank& rank, Table table, const std::vector<std::string>& columns,
                            std::size_t top) {
  struct Group {
    std::vector<sql::Value> cells;
    SliceTotal total;
  };
  const bool has_only_statistics = table == Table::kKernel && !StoredRows(rank.file, table).next();
  StoredRows rows(rank.file, has_only_statistics ? Table::kOpStatistic : table);
  std::vector<int> places(columns.size());
  std::ranges::transform(columns, places.begin(), [&](const std::string& name) {
    return rows.column(has_only_statistics && name != "core" ? "type" : name);
  });
  std::map<std::vector<Id>, Group> groups;
  std::vector<Id> key(places.size());
  SliceTotal all;
  for (const int duration = rows.column("dur_ns"); rows.next();) {
    const SliceTotal own =
        has_only_statistics ? total_of_statistic(rows) : total_of_call(rows.integer(duration).value_or(0));
    if (own.count <= 0) continue;
    std::ranges::transform(places, key.begin(), [&](int column) { return rows.integer(column); });
    Group& group = groups[key];
    for (std::size_t i = group.cells.size(); i < places.size(); ++i)
      group.cells.push_back(has_only_statistics && columns[i] == "input_shapes" ? sql::Value()
                                                                                : rows.value(places[i]));
    add_total(own, group.total);
    add_total(own, all);
  }
  const auto with_times = [&](std::vector<sql::Value> cells, const SliceTotal& total) {
    cells.insert(cells.end(), {total.count, total.total_ns, ratio_of(total.total_ns, all.total_ns),
                               average_ns(total), total.max_ns, total.min_ns});
    return cells;
  };
  ResultTable result(columns);
  for (const char* const name : {"count", "total_ns", "share", "average_ns", "max_ns", "min_ns"})
    result.add_column(name);
  for (const auto& [ids, group] : groups) result.add_row(with_times(group.cells, group.total));
  if (!groups.empty()) result.totals = with_times(std::vector<sql::Value>(columns.size()), all);
  return result.sorted({0}).sorted({*result.column("total_ns"), true}, top);
}

ResultTable allocations_table(const ListedRank& rank, Table table, const AllocationFilter& filter) {
  StoredRows rows(rank.file, table);
  const bool is_static = table == Table::kStaticAllocation;
  const int first = rows.column(is_static ? "first_node" : "start_ns");
  const int last = rows.column(is_static ? "last_node" : "release_ns");
  const int bytes = rows.column("bytes");
  const int name = rows.column("name");
  const std::string part = lower_case(filter.name_part);
  return copy_rows(rank, rows, [&] {
    // A buffer without a time was allocated before the capture, or released after it.
    return filter.alive.touches(
               {rows.integer(first).value_or(Range().first), rows.integer(last).value_or(Range().last)}) &&
           filter.bytes.holds(rows.integer(bytes).value_or(0)) &&
           (part.empty() || contains(lower_case(rows.text(name)), part));
  });
}

ResultTable memory_peaks(const ListedRank& rank) {
  ResultTable table({"component", "device", "peak_bytes", "ts_ns", "of"});
  table.entry_id = rank.id;
  for (const Peak& peak : peaks_in(rank, Table::kMemoryRecord))
    table.add(peak.component, peak.device, peak.bytes, peak.ts_ns, "pool");
  for (const Peak& peak : peaks_in(rank, Table::kModuleMemory)) {
    // The profiler lists dozens of modules that never hold anything.
    if (peak.bytes > 0) table.add(peak.component, peak.device, peak.bytes, peak.ts_ns, "module");
  }
  return table.sorted({2, true});
}

}  // namespace ascendtool::profile::viewer
