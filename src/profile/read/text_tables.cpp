#include "profile/read/text_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/formats/csv_table.h"
#include "base/formats/json_cursor.h"
#include "base/io/file.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/read/csv_cells.h"

namespace ascendtool::profile {
namespace {

struct Unit {
  std::string_view suffix;
  double bytes;
};

constexpr auto kUnits =
    std::to_array<Unit>({{"(MB)", 1 << 20}, {"(KB)", 1 << 10}, {"(B)", 1}, {"(Byte)", 1}, {"(GB)", 1 << 30}});

std::vector<CsvNames> required_headers(const TableSchema& schema) {
  std::vector<CsvNames> required;
  for (const ColumnSchema& column : schema.columns) {
    if (column.is_required) required.push_back(headers_of(column));
  }
  return required;
}

class CsvLoader {
 public:
  CsvLoader(const std::string& path, const TableSchema& schema)
      : path_(path), schema_(schema), rows_(path, required_headers(schema)) {
    if (schema.table == Table::kKernel) duration_ = schema.index("dur_ns");
    for (const ColumnSchema& column : schema.columns) sources_.push_back(source_of(column));
    for (std::size_t place = 0; place < rows_.header().size(); ++place) {
      if (std::ranges::count(sources_, place, &CellSource::column) == 0) add_extra_column(place);
    }
  }

  void load(TableWriter& tables, KernelWriter& kernels, std::vector<Warning>& warnings) {
    LastCell last_cell(path_, rows_, figure_columns());
    std::vector<sql::Value> cells(sources_.size());
    std::vector<ExtraCell> extras;
    tables.declare(schema_.table);
    while (rows_.next_row() && !last_cell.is_cut()) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = value_of(schema_.columns[i].kind, sources_[i]);
      if (duration_ && !keep_kernel(cells[*duration_])) continue;
      if (schema_.table == Table::kOpStatistic) check_statistic(cells);
      extras.clear();
      for (const auto& [place, name] : extra_columns_) {
        if (rows_.has_value(place)) extras.push_back({name, plain_cell(rows_, place)});
      }
      duration_ ? kernels.add(cells, extras) : tables.add(schema_.table, cells, extras);
    }
    warn(warnings);
    last_cell.warn(path_, warnings);
  }

 private:
  struct CellSource {
    CsvColumn column;
    double unit_bytes = 1;
  };

  /// Of a kernel, only the duration goes into a figure.
  std::vector<CsvColumn> figure_columns() const {
    if (duration_) return {sources_[*duration_].column};
    std::vector<CsvColumn> columns;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const ColumnKind kind = schema_.columns[i].kind;
      if (kind == ColumnKind::kDuration || kind == ColumnKind::kBytes) columns.push_back(sources_[i].column);
    }
    return columns;
  }

  /// Counts a kernel whose duration is missing or negative as left out.
  bool keep_kernel(const sql::Value& duration) {
    const std::optional<std::int64_t> dur_ns = sql::integer_in(duration);
    if (dur_ns >= 0) return true;
    // A duration that is no number has been counted as a bad cell.
    if (dur_ns || !rows_.has_value(sources_[*duration_].column)) kernels_without_time_.add(rows_.line());
    has_lost_kernel_ = true;
    return false;
  }

  /// The statistics may stand in for the kernels, and then a row without its figures is a lost type.
  void check_statistic(std::span<const sql::Value> cells) const {
    for (const std::size_t i : {schema_.index("count"), schema_.index("total_ns")}) {
      const CsvColumn column = sources_[i].column;
      if (column && (!rows_.has_value(column) || sql::integer_in(cells[i]).value_or(0) < 0))
        rows_.count_bad_cell(*column);
    }
  }

  void warn(std::vector<Warning>& warnings) const {
    warn_of_damage(rows_, path_,
                   kernels_without_time_.describe("kernel", "whose duration is missing or negative"),
                   duration_ && !has_lost_kernel_, warnings);
    if (has_rounded_time_) {
      warn_once(
          warnings,
          {WarningCode::kPrecisionLost, path_,
           "has timestamps such as 1.69512E+15, which a spreadsheet has rounded; use the original file"});
    }
  }

  CellSource source_of(const ColumnSchema& column) const {
    const std::vector<std::string> headers = headers_of(column);
    for (std::size_t i = 0; i < headers.size(); ++i) {
      if (const CsvColumn found = rows_.find({headers[i]})) return {found, kUnits[i % kUnits.size()].bytes};
    }
    return {};
  }

  /// A repeated name gets a number, because a step trace repeats two names for each of its reductions.
  void add_extra_column(std::size_t place) {
    if (!rows_.is_utf8_column(place)) return;
    const std::string_view name = rows_.header()[place];
    const auto earlier = std::ranges::count(std::span(rows_.header()).first(place), name);
    extra_columns_.emplace_back(place,
                                earlier == 0 ? std::string(name) : fmt::format("{} {}", name, earlier + 1));
  }

  sql::Value value_of(ColumnKind kind, const CellSource& source) {
    const std::string_view text = rows_.text(source.column);
    if (!rows_.has_value(source.column))
      return kind == ColumnKind::kName ? sql::value_of(kMissingName) : sql::Value();
    switch (kind) {
      case ColumnKind::kInteger: return sql::value_of(integer(source.column));
      case ColumnKind::kReal: return sql::value_of(rows_.real(source.column));
      case ColumnKind::kTimestamp:
      case ColumnKind::kDuration:
        return sql::value_of(time_ns(source.column, kind == ColumnKind::kTimestamp));
      case ColumnKind::kBytes: return sql::value_of(bytes(source));
      case ColumnKind::kDevice:
        return sql::value_of(text.starts_with("NPU:") ? parse_integer(text.substr(4))
                                                      : integer_cell(rows_, source.column));
      // The profiler puts a second pair of quotes around shapes.
      case ColumnKind::kText:
        return text.size() > 1 && text.ends_with('"') ? JsonCursor::unquoted(text) : text;
      case ColumnKind::kName: break;
    }
    return text;
  }

  std::optional<std::int64_t> integer(CsvColumn column) const {
    const std::optional<std::int64_t> number = integer_cell(rows_, column);
    if (!number) rows_.count_bad_cell(*column);
    return number;
  }

  std::optional<std::int64_t> time_ns(CsvColumn column, bool is_timestamp) {
    const std::optional<std::int64_t> ns = scaled_decimal(rows_.number_text(column).value_or(""), 3);
    if (!ns) rows_.count_bad_cell(*column);
    if (ns && is_timestamp &&
        std::ranges::any_of(rows_.text(column), [](char c) { return c == 'e' || c == 'E'; }))
      has_rounded_time_ = true;
    return ns;
  }

  std::optional<std::int64_t> bytes(const CellSource& source) const {
    const std::optional<double> size = rows_.real(source.column);
    if (!size || std::fabs(*size * source.unit_bytes) > static_cast<double>(kLargestNs)) return std::nullopt;
    return std::llround(*size * source.unit_bytes);
  }

  std::string path_;
  const TableSchema& schema_;
  CsvTable rows_;
  std::optional<std::size_t> duration_;  // the place of a kernel's duration in the schema
  std::vector<CellSource> sources_;
  std::vector<std::pair<std::size_t, std::string>> extra_columns_;
  bool has_rounded_time_ = false;
  bool has_lost_kernel_ = false;
  LostRows kernels_without_time_;
};

void load_results(JsonCursor& json, std::vector<std::array<std::string, 3>>& results) {
  json.for_each_element([&] {
    auto& [subtype, suggestion, operators] = results.emplace_back();
    json.for_each_member(
        [&, subtype = &subtype, suggestion = &suggestion, operators = &operators](std::string_view key) {
          std::string value = json.text();
          if (key == "rule_subtype") *subtype = value;
          if (key == "rule_suggestion") *suggestion = value;
          if (key == "op_list") *operators = std::move(value);
        });
  });
}

void load_rule(JsonCursor& json, TableWriter& tables) {
  std::string type;
  std::vector<std::array<std::string, 3>> results;
  json.for_each_member([&](std::string_view key) {
    if (key == "result") return load_results(json, results);
    std::string value = json.text();
    if (key == "rule_type") type = std::move(value);
  });
  for (const auto& [subtype, suggestion, operators] : results) {
    std::array<sql::Value, 4> cells{type, subtype, suggestion, sql::text_or_null(operators)};
    tables.add(Table::kSuggestion, cells);
  }
}

}  // namespace

std::vector<std::string> headers_of(const ColumnSchema& column) {
  std::vector<std::string> headers;
  if (column.in_csv.empty()) return headers;
  for (const std::string_view name : split(column.in_csv, '|')) {
    if (column.kind != ColumnKind::kBytes) headers.emplace_back(name);
    for (const Unit& unit : column.kind == ColumnKind::kBytes ? std::span(kUnits) : std::span<const Unit>())
      headers.push_back(std::string(name).append(unit.suffix));
  }
  return headers;
}

void load_csv(const std::string& path, Table table, TableWriter& tables, KernelWriter& kernels,
              std::vector<Warning>& warnings) {
  CsvLoader(path, schema_of(table)).load(tables, kernels, warnings);
}

void load_suggestions(const std::string& path, TableWriter& tables) {
  read_json_file(path, [&](JsonCursor& json) {
    json.for_each_member([&](std::string_view key) {
      if (key == "data") return json.for_each_element([&] { load_rule(json, tables); });
      json.raw();
    });
  });
}

}  // namespace ascendtool::profile
