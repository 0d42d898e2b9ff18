#include "profile/read/text_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/read/csv_table.h"
#include "profile/read/json_cursor.h"

namespace ascendtool::profile {
namespace {

struct Unit {
  std::string_view suffix;
  double bytes;
};

constexpr auto kUnits =
    std::to_array<Unit>({{"(MB)", 1 << 20}, {"(KB)", 1 << 10}, {"(B)", 1}, {"(Byte)", 1}, {"(GB)", 1 << 30}});

std::vector<std::string> headers_of(const ColumnSchema& column) {
  std::vector<std::string> headers;
  for (const std::string_view name : split(column.in_csv, '|')) {
    if (column.kind != ColumnKind::kBytes) headers.emplace_back(name);
    for (const Unit& unit : column.kind == ColumnKind::kBytes ? std::span(kUnits) : std::span<const Unit>())
      headers.push_back(std::string(name).append(unit.suffix));
  }
  return headers;
}

std::vector<ColumnNames> required_headers(const TableSchema& schema) {
  std::vector<ColumnNames> required;
  for (const ColumnSchema& column : schema.columns) {
    if (column.is_required) required.push_back(headers_of(column));
  }
  return required;
}

void note_damage(const CsvTable& rows, const std::string& path, std::vector<Warning>& warnings) {
  if (rows.bad_cell_count() > 0) {
    warn_once(warnings,
              {WarningCode::kBadCells, path,
               fmt::format("{}, which is no number; {} left out, with the kernels and steps that need them",
                           rows.first_bad_cell(), count_of(rows.bad_cell_count(), "such cell"))});
  }
  if (rows.is_truncated())
    warn_once(warnings, {WarningCode::kTruncated, path,
                         fmt::format("is cut short in line {}; kept the rows before it", rows.line())});
}

class CsvLoader {
 public:
  CsvLoader(const std::string& path, const TableSchema& schema)
      : schema_(schema), rows_(path, required_headers(schema)) {
    for (const ColumnSchema& column : schema.columns) sources_.push_back(source_of(column));
    for (std::size_t place = 0; place < rows_.header().size(); ++place) {
      if (std::ranges::count(sources_, place, &CellSource::column) == 0) add_extra_column(place);
    }
  }

  const CsvTable& rows() const { return rows_; }
  bool has_coarse_time() const { return has_coarse_time_; }

  void load(TableWriter& tables) {
    std::vector<sql::Value> cells(sources_.size());
    std::vector<ExtraCell> extras;
    tables.declare(schema_.table);
    while (rows_.next()) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = value_of(schema_.columns[i].kind, sources_[i]);
      extras.clear();
      for (const auto& [place, name] : extra_columns_) {
        if (rows_.has_value(place)) extras.push_back({name, rows_.plain_text(place)});
      }
      tables.add(schema_.table, cells, extras);
    }
  }

 private:
  struct CellSource {
    Column column;
    double unit_bytes = 1;
  };

  CellSource source_of(const ColumnSchema& column) const {
    const std::vector<std::string> headers = headers_of(column);
    for (std::size_t i = 0; i < headers.size(); ++i) {
      if (const Column found = rows_.find({headers[i]})) return {found, kUnits[i % kUnits.size()].bytes};
    }
    return {};
  }

  /// A step trace repeats two names for each of its reductions.
  void add_extra_column(std::size_t place) {
    const std::string_view name = rows_.header()[place];
    const auto earlier = std::ranges::count(std::span(rows_.header()).first(place), name);
    extra_columns_.emplace_back(place,
                                earlier == 0 ? std::string(name) : fmt::format("{} {}", name, earlier + 1));
  }

  sql::Value value_of(ColumnKind kind, const CellSource& source) {
    const std::string_view text = rows_.text(source.column);
    if (!rows_.has_value(source.column))
      return kind == ColumnKind::kName ? sql::value_of("N/A") : sql::Value();
    switch (kind) {
      case ColumnKind::kInteger: return sql::value_of(rows_.integer(source.column));
      case ColumnKind::kReal: return sql::value_of(rows_.real(source.column));
      case ColumnKind::kMoment:
      case ColumnKind::kDuration: return sql::value_of(time_ns(source.column, kind == ColumnKind::kMoment));
      case ColumnKind::kBytes: return sql::value_of(bytes(source));
      case ColumnKind::kDevice:
        return sql::value_of(text.starts_with("NPU:") ? parse_integer(text.substr(4))
                                                      : rows_.integer(source.column));
      // Shapes are quoted twice.
      case ColumnKind::kText:
        return text.size() > 1 && text.ends_with('"') ? JsonCursor::unquoted(text) : text;
      case ColumnKind::kName: break;
    }
    return text;
  }

  std::optional<std::int64_t> time_ns(Column column, bool is_moment) {
    const std::optional<std::int64_t> ns = rows_.scaled(column, 3);
    if (ns && is_moment &&
        std::ranges::any_of(rows_.text(column), [](char c) { return c == 'e' || c == 'E'; }))
      has_coarse_time_ = true;
    return ns;
  }

  std::optional<std::int64_t> bytes(const CellSource& source) const {
    const std::optional<double> size = rows_.real(source.column);
    if (!size || std::fabs(*size * source.unit_bytes) > static_cast<double>(kLargestNs)) return std::nullopt;
    return std::llround(*size * source.unit_bytes);
  }

  const TableSchema& schema_;
  CsvTable rows_;
  std::vector<CellSource> sources_;
  std::vector<std::pair<std::size_t, std::string>> extra_columns_;
  bool has_coarse_time_ = false;
};

/// pandas and spreadsheets save step 10 as 10.0 or 10.00, which would match no other rank's.
std::string_view without_zero_decimals(std::string_view name) {
  const std::size_t last = name.find_last_not_of('0');
  return last != std::string_view::npos && last > 0 && name[last] == '.' ? name.substr(0, last) : name;
}

class StepTable {
 public:
  explicit StepTable(const std::string& path)
      : rows(path, {{"Computing"}, {"Communication"}, {"Free"}}),
        name_(rows.find({"Step"})),
        device_(rows.find({"Device_id"})) {
    for (std::size_t i = 0; i < times_.size(); ++i)
      times_[i] = rows.find({std::string(Step::kTimeNames[i].in_csv)});
  }

  /// None if a time is no number, or one that ranks are judged by is missing: as 0, it would make the healthy
  /// ranks look slow.
  std::optional<Step> step() const {
    const std::size_t bad_cells = rows.bad_cell_count();
    Step step{.device = rows.integer(device_)};
    if (rows.has_value(name_)) step.name = without_zero_decimals(rows.plain_text(name_));
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const bool is_needed = i == Step::kComputing || i == Step::kCommunication || i == Step::kFree;
      if (times_[i])
        step.times_us[i] = (is_needed ? rows.required_real(times_[i]) : rows.real(times_[i])).value_or(0);
    }
    return rows.bad_cell_count() == bad_cells ? std::optional(step) : std::nullopt;
  }

  bool is_numbered() const { return rows.integer(name_).has_value(); }
  void note_missing_number() const { rows.required_real(name_); }

  CsvTable rows;

 private:
  Column name_;
  Column device_;
  std::array<Column, Step::kTimeNames.size()> times_;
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
  for (const auto& [subtype, suggestion, operators] : results)
    tables.add(Table::kSuggestion,
               std::array<sql::Value, 4>{type, subtype, suggestion, sql::text_or_null(operators)});
}

}  // namespace

void load_csv(const std::string& path, Table table, TableWriter& tables, std::vector<Warning>& warnings) {
  CsvLoader loader(path, schema_of(table));
  loader.load(tables);
  note_damage(loader.rows(), path, warnings);
  if (loader.has_coarse_time()) {
    warn_once(warnings,
              {WarningCode::kPrecisionLost, path,
               "has timestamps such as 1.69512E+15, which a spreadsheet has rounded; use the original file"});
  }
}

void load_suggestions(const std::string& path, TableWriter& tables) {
  read_json_file(path, [&](JsonCursor& json) {
    json.for_each_member([&](std::string_view key) {
      if (key == "data") return json.for_each_element([&] { load_rule(json, tables); });
      json.raw();
    });
  });
}

std::vector<Step> read_steps(const std::string& path, std::vector<Warning>& warnings) {
  StepTable table(path);
  std::vector<Step> steps;
  bool has_numbered_steps = false;
  while (table.rows.next()) {
    // Such a row below numbered ones is somebody's sum or remark.
    if (has_numbered_steps && !table.is_numbered()) {
      table.note_missing_number();
      continue;
    }
    has_numbered_steps = table.is_numbered();
    if (std::optional<Step> step = table.step()) steps.push_back(std::move(*step));
  }
  note_damage(table.rows, path, warnings);
  return steps;
}

void add_cluster_step(std::string_view type, std::string_view index, Step step,
                      std::optional<ParallelIndex> place, Cluster& cluster) {
  if (equal_ignoring_case(type, "stage")) {
    cluster.stage_steps.push_back({parse_ranks(index), std::move(step)});
  } else if (const std::optional<Rank> rank = scaled_decimal(index, 0)) {
    cluster.rank_steps.push_back({*rank, std::move(step), place});
  }
}

void read_cluster_steps(const std::string& path, Cluster& cluster, std::vector<Warning>& warnings) {
  StepTable table(path);
  CsvTable& rows = table.rows;
  const Column type = rows.find({"Type"});
  const Column index = rows.find({"Index"});
  if (!index) throw FileError(path, "has no column Index");
  const std::array indices{rows.find({"DP Index"}), rows.find({"PP Index"}), rows.find({"TP Index"})};
  while (rows.next()) {
    std::optional<ParallelIndex> place;
    if (const auto pipeline = rows.integer(indices[1]))
      place = {rows.integer(indices[0]).value_or(0), *pipeline, rows.integer(indices[2]).value_or(0)};
    if (std::optional<Step> step = table.step())
      add_cluster_step(rows.text(type), rows.text(index), std::move(*step), place, cluster);
  }
  note_damage(rows, path, warnings);
}

}  // namespace ascendtool::profile
