#include "profile/read/step_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/read/csv_cells.h"

namespace ascendtool::profile {
namespace {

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

}  // namespace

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
