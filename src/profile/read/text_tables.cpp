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
#include "profile/model/ranks.h"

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

/// Also accepts "3.0", as pandas writes an integer.
std::optional<std::int64_t> integer_cell(const CsvTable& rows, CsvColumn column) {
  const std::optional<std::int64_t> number = parse_integer(rows.text(column));
  return number ? number : scaled_decimal(rows.number_text(column).value_or(""), 0);
}

/// Returns the cell as a program would write it, which means without a decimal comma.
std::string_view plain_cell(const CsvTable& rows, CsvColumn column) {
  return rows.number_text(column).value_or(rows.text(column));
}

/// Finds a file that was cut inside the number in its last cell. The profiler ends every line, and writes its
/// times and sizes with decimals. A cut among the decimals loses less than one unit, and is not noticed.
class LastCell {
 public:
  /// `figures` are the columns whose numbers count.
  LastCell(const std::string& path, const CsvTable& rows, std::span<const CsvColumn> figures) : rows_(rows) {
    const CsvColumn last = rows.header().size() - 1;
    if (std::ranges::count(figures, last) > 0 && lacks_line_end(path)) column_ = last;
  }

  /// Returns whether the current row is the last one, and was cut. Call it for every row.
  bool is_cut() {
    if (!column_) return false;
    const std::string_view cell = rows_.text(column_);
    if (!rows_.record().is_at_last_record()) {
      all_have_decimals_ = all_have_decimals_.value_or(true) && cell.find_first_of(".,") != cell.npos;
    } else if (cell.empty() || (is_digits(cell) && cell != "0")) {
      code_ = all_have_decimals_.value_or(false) ? WarningCode::kTruncated : WarningCode::kUnterminated;
    }
    return code_ == WarningCode::kTruncated;
  }

  void warn(const std::string& path, std::vector<Warning>& warnings) const {
    if (!code_) return;
    warn_once(warnings,
              {*code_, path,
               code_ == WarningCode::kTruncated
                   ? "is cut short in its last cell; kept the rows before it"
                   : "has no final line end, so its last number may be cut; if it is whole, add a line end"});
  }

 private:
  static bool lacks_line_end(const std::string& path) {
    const File file(path);
    return file.size() > 0 && file.read(file.size() - 1, 1).find_first_of("\r\n\"") == std::string::npos;
  }

  const CsvTable& rows_;
  CsvColumn column_;                       // none if the file cannot have been cut in a number that counts
  std::optional<bool> all_have_decimals_;  // of the rows above; none if there are no such rows
  std::optional<WarningCode> code_;
};

/// Counts the rows that are left out for one cause.
class LostRows {
 public:
  void add(std::size_t line) {
    if (count_++ == 0) first_line_ = line;
  }
  bool empty() const { return count_ == 0; }

  /// Returns one clause, or none if no row was lost.
  std::vector<std::string> describe(std::string_view noun, std::string_view cause) const {
    if (empty()) return {};
    return {fmt::format("left out {} {}; the first is line {}", count_of(count_, noun), cause, first_line_)};
  }

 private:
  std::size_t count_ = 0;
  std::size_t first_line_ = 0;
};

/// `losses` describes what the caller has left out. `keeps_all_times` says that it left out no kernel and no
/// step.
void warn_of_damage(const CsvTable& rows, const std::string& path, std::vector<std::string> losses,
                    bool keeps_all_times, std::vector<Warning>& warnings) {
  const bool is_harmless = keeps_all_times && rows.incomplete_row_count() == 0;
  if (rows.bad_cell_count() > 0) {
    losses.push_back(fmt::format("{}, which is no number; {} left out{}", rows.first_bad_cell(),
                                 count_of(rows.bad_cell_count(), "such cell"),
                                 is_harmless ? "" : ", with the kernels and steps that need them"));
  }
  if (std::string left_out = rows.left_out_warning(); !left_out.empty())
    losses.push_back(std::move(left_out));
  if (!losses.empty() && is_harmless)
    warn_once(warnings,
              {WarningCode::kHarmlessBadCells, path, join(losses, "; ") + "; no kernel or step was lost"});
  if (!losses.empty() && !is_harmless)
    warn_once(warnings, {WarningCode::kBadCells, path, join(losses, "; ")});
  // A column that is used has been refused already, so these can only be extra ones.
  std::size_t non_utf8_columns = 0;
  for (std::size_t i = 0; i < rows.header().size(); ++i) non_utf8_columns += rows.is_utf8_column(i) ? 0 : 1;
  if (non_utf8_columns > 0) {
    warn_once(warnings, {WarningCode::kDamagedExtra, path,
                         fmt::format("left out {} with text that is not UTF-8; {}",
                                     count_of(non_utf8_columns, "extra column"), kSaveAsUtf8)});
  }
  if (rows.is_truncated())
    warn_once(warnings, {WarningCode::kTruncated, path,
                         fmt::format("is cut short in line {}; kept the rows before it", rows.line())});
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

  void load(TableWriter& tables, KernelOrderBuilder* order, std::vector<Warning>& warnings) {
    LastCell last_cell(path_, rows_, figure_columns());
    std::vector<sql::Value> cells(sources_.size());
    std::vector<ExtraCell> extras;
    const std::size_t type = schema_.index("type");
    const std::size_t start = schema_.index("start_ns");
    tables.declare(schema_.table);
    while (rows_.next_row() && !last_cell.is_cut()) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = value_of(schema_.columns[i].kind, sources_[i]);
      if (duration_ && !keep_kernel(cells[*duration_])) continue;
      if (duration_ && order != nullptr) order->add(sql::text_in(cells[type]), sql::integer_in(cells[start]));
      extras.clear();
      for (const auto& [place, name] : extra_columns_) {
        if (rows_.has_value(place)) extras.push_back({name, plain_cell(rows_, place)});
      }
      tables.add(schema_.table, cells, extras);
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
      return kind == ColumnKind::kName ? sql::value_of("N/A") : sql::Value();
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

/// pandas and spreadsheets save step 10 as 10.0 or 10.00, which would not match the steps of other ranks.
std::string_view without_zero_decimals(std::string_view name) {
  const std::size_t last = name.find_last_not_of('0');
  return last != std::string_view::npos && last > 0 && name[last] == '.' ? name.substr(0, last) : name;
}

class StepTable {
 public:
  explicit StepTable(const std::string& path)
      : rows(path, required()),
        path_(path),
        name_(rows.find({"Step"})),
        device_(rows.find({"Device_id"})),
        times_(time_columns()),
        last_cell_(path, rows, times_) {}

  bool next_row() { return rows.next_row() && !last_cell_.is_cut(); }

  /// Returns none if a time is not a number, or if a needed one is missing or negative.
  std::optional<Step> step() {
    const std::size_t bad_cells = rows.bad_cell_count();
    Step step{.device = integer_cell(rows, device_)};
    if (rows.has_value(name_)) step.name = without_zero_decimals(plain_cell(rows, name_));
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const bool is_needed = std::ranges::count(Step::kNeededTimes, i) > 0;
      if (is_needed && !rows.has_value(times_[i])) rows.count_bad_cell(*times_[i]);
      step.times_us[i] = rows.real(times_[i]);
    }
    if (rows.bad_cell_count() > bad_cells) return std::nullopt;
    if (!step.is_negative()) return step;
    negative_steps_.add(rows.line());
    return std::nullopt;
  }

  bool is_numbered() const { return integer_cell(rows, name_).has_value(); }
  bool is_named() const { return rows.has_value(name_); }
  void count_missing_number() const { rows.count_bad_cell(*name_); }

  void warn(std::vector<Warning>& warnings) const {
    warn_of_damage(rows, path_, negative_steps_.describe("step", "with a negative time"),
                   rows.bad_cell_count() == 0 && negative_steps_.empty(), warnings);
    last_cell_.warn(path_, warnings);
  }

  CsvTable rows;

 private:
  using TimeColumns = std::array<CsvColumn, Step::kTimeNames.size()>;

  static std::vector<CsvNames> required() {
    std::vector<CsvNames> names;
    names.reserve(Step::kNeededTimes.size());
    for (const Step::Time time : Step::kNeededTimes)
      names.push_back({std::string(Step::kTimeNames[time].in_csv)});
    return names;
  }

  TimeColumns time_columns() const {
    TimeColumns columns;
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i] = rows.find({std::string(Step::kTimeNames[i].in_csv)});
    return columns;
  }

  std::string path_;
  CsvColumn name_;
  CsvColumn device_;
  TimeColumns times_;
  LastCell last_cell_;
  LostRows negative_steps_;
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

std::vector<std::string> headers_of(const ColumnSchema& column) {
  std::vector<std::string> headers;
  for (const std::string_view name : split(column.in_csv, '|')) {
    if (column.kind != ColumnKind::kBytes) headers.emplace_back(name);
    for (const Unit& unit : column.kind == ColumnKind::kBytes ? std::span(kUnits) : std::span<const Unit>())
      headers.push_back(std::string(name).append(unit.suffix));
  }
  return headers;
}

void load_csv(const std::string& path, Table table, TableWriter& tables, KernelOrderBuilder* order,
              std::vector<Warning>& warnings) {
  CsvLoader(path, schema_of(table)).load(tables, order, warnings);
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
  while (table.next_row()) {
    // A row without a number below numbered rows is a sum or a remark that somebody added. A step with
    // any other name than a number would match no step of the other ranks.
    if (!table.is_numbered() && (has_numbered_steps || table.is_named())) {
      table.count_missing_number();
      continue;
    }
    has_numbered_steps = table.is_numbered();
    if (std::optional<Step> step = table.step()) steps.push_back(std::move(*step));
  }
  table.warn(warnings);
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
  const CsvColumn type = rows.find({"Type"});
  const CsvColumn index = rows.find({"Index"});
  if (!index) throw FileError(path, "has no column Index");
  const std::array indices{rows.find({"DP Index"}), rows.find({"PP Index"}), rows.find({"TP Index"})};
  while (table.next_row()) {
    if (!equal_ignoring_case(rows.text(type), "stage") && !scaled_decimal(rows.text(index), 0)) {
      rows.leave_out_row();
      continue;
    }
    std::optional<ParallelIndex> place;
    if (const auto pipeline = integer_cell(rows, indices[1]))
      place = {integer_cell(rows, indices[0]).value_or(0), *pipeline,
               integer_cell(rows, indices[2]).value_or(0)};
    if (std::optional<Step> step = table.step())
      add_cluster_step(rows.text(type), rows.text(index), std::move(*step), place, cluster);
  }
  std::vector<Warning> own;
  table.warn(own);
  for (Warning& warning : own) {
    // A store keeps only the word for the code of a warning that belongs to no capture.
    if (warning.code == WarningCode::kHarmlessBadCells) warning.code = WarningCode::kDamagedExtra;
    warn_once(warnings, std::move(warning));
  }
}

}  // namespace ascendtool::profile
