#include "base/formats/csv.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/csv_reader.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@";

bool starts_formula(std::string_view text) {
  return !text.empty() && kFormulaStarts.find(text[0]) != std::string_view::npos;
}

}  // namespace

CsvTable read_csv(const std::string& path) {
  CsvReader reader(path);
  CsvTable table{.separator = reader.separator()};
  while (reader.next()) {
    if (reader.has_unclosed_quote()) fail_file(path, "line {}: a quote is never closed", reader.line());
    table.records.push_back({reader.line(), {reader.cells().begin(), reader.cells().end()}});
  }
  return table;
}

void CsvWriter::cell(std::string_view value) {
  if (row_started_) text_ += ',';
  row_started_ = true;
  const auto needs_quotes = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
  if (std::ranges::none_of(value, needs_quotes)) {
    text_ += value;
  } else {
    text_.append("\"").append(replace_all(value, "\"", "\"\"")).append("\"");
  }
}

void CsvWriter::text_cell(std::string_view text) {
  if (starts_formula(text)) {
    cell(std::string("'").append(text));
  } else {
    cell(text);
  }
}

void CsvWriter::end_row() {
  text_ += line_end_;
  row_started_ = false;
}

std::string_view unguard_text_cell(std::string_view cell) {
  return cell.starts_with('\'') && starts_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

}  // namespace ascendtool
