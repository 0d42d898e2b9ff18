#include "profile/viewer/tables/query_table.h"

#include "profile/query/query.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::size_t kMaxQueryRows = 1'000'000;
constexpr int kLongestCellMib = 16;

ResultTable rows_of(sql::Statement query, std::size_t max_bytes) {
  ResultTable table({});
  table.shows_all_columns = true;
  for (int column = 0; column < query.column_count(); ++column)
    table.add_column(std::string(query.column_name(column)));
  std::vector<sql::Value> cells(table.names().size());
  while (query.next()) {
    table.is_cut = table.rows() == kMaxQueryRows || table.bytes() > max_bytes;
    if (table.is_cut) break;
    for (int column = 0; column < query.column_count(); ++column) cells[column] = query.value(column);
    table.add_row(cells);
  }
  return table;
}

std::string cause_of(const Error& error) {
  const auto* const of_file = dynamic_cast<const FileError*>(&error);
  if (of_file == nullptr) return error.what();
  if (of_file->cause() != "string or blob too big") return "the query failed: " + of_file->cause();
  return fmt::format("the query makes a cell of more than {} MiB; profile-query has no such limit",
                     kLongestCellMib);
}

}  // namespace

ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::function<bool()>& is_cancelled, std::size_t max_bytes) {
  Queries queries(store_path);
  queries.limit_cells(kLongestCellMib << 20);
  queries.stop_when(is_cancelled);
  try {
    if (!is_cancelled()) return rows_of(queries.prepare(text), max_bytes);
  } catch (const Error& error) {
    if (!is_cancelled()) throw QueryError(cause_of(error));
  }
  throw QueryError("the query was cancelled");
}

}  // namespace ascendtool::profile::viewer
