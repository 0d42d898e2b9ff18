#include "profile/report/query_result.h"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <utility>

#include "base/report/json_text.h"
#include "base/report/screen.h"

namespace ascendtool::profile::report {
namespace {

using Write = std::function<void(std::string_view)>;

constexpr std::size_t kPieceBytes = 1 << 16;
/// Aligning columns needs the rows in memory, so a table is aligned this many rows at a time.
constexpr std::size_t kRowsPerTable = 10'000;

bool is_number(const sql::Value& value) {
  return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
}

TableRow names_of(const sql::Statement& query) {
  TableRow names;
  for (int column = 0; column < query.column_count(); ++column) names.emplace_back(query.column_name(column));
  return names;
}

void write_table(sql::Statement& query, bool in_colour, const Write& write) {
  bool has_more = query.next();
  do {
    std::vector<TableRow> rows;
    std::string alignment(query.column_count(), 'l');
    for (; has_more && rows.size() < kRowsPerTable; has_more = query.next()) {
      TableRow& row = rows.emplace_back();
      for (int column = 0; column < query.column_count(); ++column) {
        const sql::Value value = query.value(column);
        if (is_number(value)) alignment[column] = 'r';
        row.push_back(query.is_null(column) ? "NULL" : sql::printed(value));
      }
    }
    Screen screen(in_colour);
    screen.table(names_of(query), rows, alignment);
    write(screen.text());
  } while (has_more);
}

void write_csv(sql::Statement& query, const Write& write) {
  CsvWriter csv("\n");
  for (const std::string& name : names_of(query)) csv.text_cell(name);
  for (csv.end_row(); query.next(); csv.end_row()) {
    if (csv.text().size() >= kPieceBytes) write(std::exchange(csv, CsvWriter("\n")).text());
    for (int column = 0; column < query.column_count(); ++column) add_csv_cell(query.value(column), csv);
  }
  write(csv.text());
}

/// A join can give two columns the same name, and a JSON object would keep only one of them.
TableRow keys_of(const sql::Statement& query) {
  std::set<std::string> taken;
  TableRow keys;
  for (const std::string& name : names_of(query)) {
    std::string key = name;
    for (int repeat = 1; !taken.insert(key).second; ++repeat) key = fmt::format("{}:{}", name, repeat);
    append_json_string(key, keys.emplace_back(keys.empty() ? "{" : ", "));
    keys.back() += ": ";
  }
  return keys;
}

void append_json(const sql::Value& value, std::string& out) {
  const auto* const real = std::get_if<double>(&value);
  if (std::holds_alternative<std::monostate>(value)) {
    out += "null";
  } else if (is_number(value) && (real == nullptr || std::isfinite(*real))) {
    out += sql::printed(value);
  } else {
    append_json_string(sql::printed(value), out);
  }
}

void write_json(sql::Statement& query, const Write& write) {
  const TableRow keys = keys_of(query);
  std::string out = "[";
  bool is_first = true;
  while (query.next()) {
    if (out.size() >= kPieceBytes) write(std::exchange(out, ""));
    out += std::exchange(is_first, false) ? "\n  " : ",\n  ";
    for (int column = 0; column < query.column_count(); ++column)
      append_json(query.value(column), out += keys[column]);
    out += '}';
  }
  write(out + (is_first ? "]\n" : "\n]\n"));
}

}  // namespace

void add_csv_cell(const sql::Value& value, CsvWriter& csv) {
  is_number(value) ? csv.cell(sql::printed(value)) : csv.text_cell(sql::printed(value));
}

void write_result(sql::Statement& query, ResultForm form, bool in_colour, const Write& write) {
  switch (form) {
    case ResultForm::kTable: return write_table(query, in_colour, write);
    case ResultForm::kCsv: return write_csv(query, write);
    case ResultForm::kJson: return write_json(query, write);
  }
}

}  // namespace ascendtool::profile::report
