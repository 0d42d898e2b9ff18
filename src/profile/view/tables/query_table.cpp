#include "profile/view/tables/query_table.h"

#include <chrono>

#include "profile/query/query.h"

namespace ascendtool::profile::view {
namespace {

/// A million rows of call stacks would take gigabytes.
constexpr std::size_t kMostBytes = std::size_t{1} << 29;
constexpr int kLongestCell = 16 << 20;
constexpr auto kLongestHold = std::chrono::milliseconds(250);

ResultTable rows_of(sql::Statement query) {
  ResultTable table({});
  table.shows_all_columns = true;
  for (int column = 0; column < query.column_count(); ++column)
    table.add_column(std::string(query.column_name(column)));
  std::vector<sql::Value> cells(table.names().size());
  while (query.next()) {
    table.is_cut = table.rows() == kMostQueryRows || table.bytes() > kMostBytes;
    if (table.is_cut) break;
    for (int column = 0; column < query.column_count(); ++column) cells[column] = query.value(column);
    table.add_row(cells);
  }
  return table;
}

/// None if it gave way. A query locks the catalogue, so one that runs for long would make every marker and
/// every parsed card fail meanwhile.
std::optional<ResultTable> try_query(const std::string& store_path, const std::string& text,
                                     const std::atomic<bool>& is_cancelled) {
  using Clock = std::chrono::steady_clock;
  bool gives_way = false;
  Clock::time_point next_look = Clock::now() + kLongestHold;
  Queries queries(store_path);
  queries.limit_cells(kLongestCell);
  queries.stop_when([&] {
    if (const Clock::time_point now = Clock::now(); now >= next_look) {
      gives_way = queries.is_writer_waiting();
      next_look = now + kLongestHold;
    }
    return is_cancelled || gives_way;
  });
  try {
    return rows_of(queries.prepare(text));
  } catch (const Error& error) {
    if (is_cancelled || gives_way) return std::nullopt;
    const auto* const of_file = dynamic_cast<const FileError*>(&error);
    throw QueryError(of_file == nullptr ? error.what() : "the query failed: " + of_file->cause());
  }
}

}  // namespace

ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::atomic<bool>& is_cancelled) {
  while (!is_cancelled) {
    if (std::optional<ResultTable> table = try_query(store_path, text, is_cancelled))
      return std::move(*table);
  }
  throw QueryError("the query was cancelled");
}

}  // namespace ascendtool::profile::view
