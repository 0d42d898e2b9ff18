#include "base/formats/csv.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@";

bool starts_formula(std::string_view text) {
  return !text.empty() && kFormulaStarts.find(text[0]) != std::string_view::npos;
}

/// Counts how many of the first records have the most common number of cells. Single cells do not count.
std::size_t count_regular_records(CsvReader& sample) {
  constexpr std::size_t kSampleRecords = 50;
  std::map<std::size_t, std::size_t> records_by_width;
  std::size_t best = 0;
  for (std::size_t count = 0; count < kSampleRecords && sample.next(); ++count) {
    if (sample.cells().size() > 1) best = std::max(best, ++records_by_width[sample.cells().size()]);
  }
  return best;
}

}  // namespace

CsvReader::CsvReader(std::string_view text) : rest_(text) {
  constexpr std::string_view kDeclaration = "sep=";
  if (text.starts_with(kDeclaration) && text.find_first_of("\r\n") == kDeclaration.size() + 1) {
    separator_ = text[kDeclaration.size()];
    rest_.remove_prefix(kDeclaration.size() + 1);
  } else {
    separator_ = guess_separator(text);
  }
}

char CsvReader::guess_separator(std::string_view text) {
  constexpr std::size_t kSampleBytes = 1 << 16;
  const std::string_view start = text.substr(0, kSampleBytes);
  char best = ',';
  std::size_t best_count = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    if (start.find(separator) == std::string_view::npos) continue;
    CsvReader sample(start, separator);
    if (const std::size_t count = count_regular_records(sample); count > best_count) {
      best = separator;
      best_count = count;
    }
  }
  return best;
}

bool CsvReader::next() {
  while (!rest_.empty()) {
    record_line_ = line_++;
    buffers_used_ = 0;
    cells_.assign(1, take_cell());
    while (take(separator_)) cells_.push_back(take_cell());
    take('\r');
    take('\n');
    if (has_unclosed_quote_ || !std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

bool CsvReader::is_at_last_record() const {
  return rest_.find_first_not_of(std::string(" \t\r\n") + separator_) == std::string_view::npos;
}

bool CsvReader::take(char c) {
  if (!rest_.starts_with(c)) return false;
  rest_.remove_prefix(1);
  return true;
}

std::string_view CsvReader::take_cell() {
  while (take(' ')) {
  }
  return trim(take('"') ? take_quoted() : take_unquoted());
}

std::string_view CsvReader::take_unquoted() {
  const auto ends_cell = [this](char c) { return c == separator_ || c == '\r' || c == '\n'; };
  const std::string_view cell(rest_.begin(), std::ranges::find_if(rest_, ends_cell));
  rest_.remove_prefix(cell.size());
  return cell;
}

std::string_view CsvReader::take_quoted() {
  if (buffers_used_ == buffers_.size()) buffers_.emplace_back();
  std::string& cell = buffers_[buffers_used_++];
  cell.clear();
  while (!rest_.empty()) {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '"' && !take('"')) return cell += take_unquoted();
    if (c == '\n') ++line_;
    cell += c;
  }
  has_unclosed_quote_ = true;
  return cell;
}

CsvFile read_csv(const std::string& path) {
  const std::string text = read_text_file(path);
  CsvReader reader(text);
  CsvFile file{.separator = reader.separator()};
  while (reader.next()) {
    if (reader.has_unclosed_quote()) fail_file(path, "line {}: a quote is never closed", reader.line());
    file.records.push_back({reader.line(), {reader.cells().begin(), reader.cells().end()}});
  }
  return file;
}

void require_utf8(const CsvRecord& record, const std::string& path) {
  if (!std::ranges::all_of(record.cells, is_utf8)) fail_not_utf8(path, record.line);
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
