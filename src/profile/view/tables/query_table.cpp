#include "profile/view/tables/query_table.h"

#include "profile/query/query.h"

namespace ascendtool::profile::view {
namespace {

/// A million rows of call stacks would take gigabytes.
constexpr std::size_t kMostTextBytes = std::size_t{1} << 29;

ResultTable rows_of(sql::Statement query) {
  ResultTable table({});
  table.shows_all_columns = true;
  for (int column = 0; column < query.column_count(); ++column)
    table.add_column(std::string(query.column_name(column)));
  std::vector<sql::Value> cells(table.names().size());
  while (query.next()) {
    table.is_cut = table.rows() == kMostQueryRows || table.text_bytes() > kMostTextBytes;
    if (table.is_cut) break;
    for (int column = 0; column < query.column_count(); ++column) cells[column] = query.value(column);
    table.add_row(cells);
  }
  return table;
}

}  // namespace

ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::atomic<bool>& is_cancelled) {
  Queries queries(store_path);
  queries.stop_when(is_cancelled);
  try {
    return rows_of(queries.prepare(text));
  } catch (const FileError& error) {
    throw QueryError(is_cancelled ? "the query was cancelled" : "the query failed: " + error.cause());
  } catch (const Error& error) {
    throw QueryError(error.what());
  }
}

}  // namespace ascendtool::profile::view
