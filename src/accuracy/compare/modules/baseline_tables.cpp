#include "accuracy/compare/modules/baseline_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/dump/file_names.h"
#include "accuracy/dump/framework/run_folder.h"
#include "accuracy/dump/path_hints.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Baseline;
using dump::DumpMode;
using dump::Statistic;

/// The dumper computes statistics in the tensor's own type, so a change in their last bit means nothing.
double resolution_of(const dump::ItemForm& form) {
  if (form.element_type == ElementType::kBFloat16) return 0x1p-7;
  return form.element_type == ElementType::kFloat16 ? 0x1p-10 : 0;
}

/// Reads the rows of results back into pairs of items.
class TableReader {
 public:
  TableReader(const std::string& path, DumpMode mode)
      : path_(path),
        mode_(mode),
        table_(path, {{"NPU Name"}, {telling_column(mode)}, {"Result"}},
               fmt::format(", so it is no table of compare for {} dumps", dump::mode_name(mode))),
        names_(table_.find({"NPU Name"})),
        last_used_(table_.find({"Result"}).value_or(0)),
        distances_(table_.find({"EucDist"})),
        largest_errors_(table_.find({"MaxAbsErr"})),
        target_(side_of("NPU")),
        golden_(side_of("Bench")) {}

  void read(Baseline& baseline) {
    while (table_.next_record()) {
      diagnosis::require_whole_row(table_, last_used_, path_);
      const std::string_view name = unguard_text_cell(table_.text(names_));
      if (contains(name, ".output") || contains(name, ".parameters_grad"))
        baseline.rows.push_back({std::string(name), distance()});
    }
  }

 private:
  struct SideColumns {
    CsvColumn dtype;
    CsvColumn checksum;
    std::array<CsvColumn, dump::kAllStatistics.size()> statistics;
  };

  static std::string telling_column(DumpMode mode) {
    if (mode == DumpMode::kChecksum) return "NPU MD5";
    return mode == DumpMode::kTensor ? "EucDist" : "NormRelativeErr";
  }

  SideColumns side_of(const std::string& side) const {
    const auto find = [&](const char* name) { return table_.find({side + name}); };
    return {find(" Dtype"), find(" MD5"), {find(" max"), find(" min"), find(" mean"), find(" l2norm")}};
  }

  void read_item(const SideColumns& columns, dump::ItemForm& form, dump::Item& item) const {
    form.kind = dump::ItemKind::kTensor;
    form.element_type = element_type_by_name(dump::plain_dtype_of(table_.text(columns.dtype)));
    item.form = &form;
    if (table_.has_value(columns.checksum)) item.text = table_.text(columns.checksum);
    for (const Statistic statistic : dump::kAllStatistics) {
      const CsvColumn column = columns.statistics[static_cast<std::size_t>(statistic)];
      if (const auto value = diagnosis::parse_result_number(table_.text(column))) item.set(statistic, *value);
    }
  }

  std::unique_ptr<TensorComparison> read_measures() const {
    // A single element has only the largest error, which equals its distance.
    const std::string_view cell =
        table_.text(table_.text(distances_) == "unsupported" ? largest_errors_ : distances_);
    if (cell.empty() || cell == "unsupported") return nullptr;
    const metrics::Closeness closeness{.distance = diagnosis::parse_result_number(cell).value_or(kNaN)};
    return std::make_unique<TensorComparison>(TensorComparison{.closeness = closeness});
  }

  std::optional<double> distance() const {
    if (!table_.has_value(golden_.dtype)) return std::nullopt;
    std::array<dump::ItemForm, 2> forms;
    std::array<dump::Item, 2> items;
    read_item(target_, forms.front(), items.front());
    read_item(golden_, forms.back(), items.back());
    ItemPair pair{{&items.front(), &items.back()}};
    pair.tensors = read_measures();
    const std::optional<diagnosis::Distance> found = table_distance(pair, mode_);
    return found ? std::optional(found->value) : std::nullopt;
  }

  const std::string& path_;
  DumpMode mode_;
  CsvTable table_;
  CsvColumn names_;
  std::size_t last_used_;
  CsvColumn distances_;
  CsvColumn largest_errors_;
  SideColumns target_;
  SideColumns golden_;
};

/// Holds what `compare_result[_stepN][_RANKFOLDER][_TIMESTAMP][_partN].csv` says.
struct TableName {
  DumpNumbers numbers;
  std::uint64_t time = 0;
};

std::optional<TableName> parse_table_name(std::string_view name) {
  constexpr std::string_view kStart = "compare_result";
  constexpr std::string_view kEnd = ".csv";
  if (!name.starts_with(kStart) || !name.ends_with(kEnd)) return std::nullopt;
  TableName parsed;
  for (const std::string_view word : split(name.substr(0, name.size() - kEnd.size()), '_')) {
    if (const auto step = dump::step_of_folder(word)) parsed.numbers.step = step;
    if (const auto rank = dump::rank_of_folder(word)) parsed.numbers.rank = rank;
    if (const auto time = dump::parse_digits(word)) parsed.time = *time;
  }
  return parsed;
}

/// The parts of one table.
struct TableParts {
  std::uint64_t time = 0;
  std::vector<std::string> paths;
};

std::map<DumpNumbers, TableParts> latest_tables(const std::string& folder) {
  std::map<DumpNumbers, TableParts> tables;
  for (const std::string& file : diagnosis::baseline_candidates(folder)) {
    const std::optional<TableName> name = parse_table_name(file);
    if (!name) continue;
    TableParts& known = tables[name->numbers];
    if (name->time > known.time) known = {name->time};
    if (name->time == known.time) known.paths.push_back(join_path(folder, file));
  }
  if (!tables.empty()) return tables;
  fail_file(folder, "holds no compare_result_TIMESTAMP.csv{}",
            dump::suggest_file("--baseline", folder,
                               [](const std::string& name) { return name.ends_with(".csv"); }));
}

/// A table's name has a step only if its run had several, and a rank only if a folder named it.
std::string label_for(const DumpNumbers& table, const std::string& path,
                      std::span<const DumpNumbers> planned) {
  const auto fits = [&](const DumpNumbers& dump) {
    return (!table.step || !dump.step || table.step == dump.step) &&
           (!table.rank || !dump.rank || table.rank == dump.rank);
  };
  const auto first = std::ranges::find_if(planned, fits);
  if (first == planned.end()) return table.label();
  if (const auto second = std::find_if(first + 1, planned.end(), fits); second != planned.end()) {
    fail_file(path,
              "its name does not say whether it is the baseline of {} or of {}; choose one with --step and "
              "--rank, or pass a folder with the tables of all",
              first->label(), second->label());
  }
  return first->label();
}

}  // namespace

std::optional<diagnosis::Distance> table_distance(const ItemPair& pair, DumpMode mode) {
  if (!pair.is_of_tensors() || !has_values(pair, mode)) return std::nullopt;
  if (mode == DumpMode::kChecksum) return {{pair.target->text == pair.golden->text ? 0.0 : 1.0}};
  if (mode != DumpMode::kTensor) return {{error_of(pair, mode, 0), resolution_of(*pair.target->form)}};
  const std::optional<metrics::Closeness>& closeness = pair.tensors->closeness;
  if (!closeness || closeness->non_finite_differ) return {{kNaN}};
  // Without a norm the distance itself serves, since the gate asks only by how much it has grown.
  const double norm = finite_statistic(*pair.golden, Statistic::kNorm).value_or(0);
  return {{norm > 0 ? closeness->distance / norm : closeness->distance}};
}

std::vector<Baseline> read_baseline_tables(const Request& request, DumpMode mode,
                                           std::span<const DumpNumbers> planned) {
  const std::string& path = request.gates.baseline_path;
  std::map<DumpNumbers, TableParts> tables;
  if (is_folder(path)) {
    tables = latest_tables(path);
  } else {
    // Whoever names one file for one dump means that file, whatever it is called.
    const TableName name = parse_table_name(file_name_of(path)).value_or(TableName{});
    tables[planned.size() == 1 ? planned.front() : name.numbers].paths = {path};
  }
  std::vector<Baseline> baselines;
  for (const auto& [numbers, parts] : tables) {
    if (!request.selects(numbers.step, numbers.rank)) continue;
    Baseline& baseline = baselines.emplace_back(Baseline{label_for(numbers, parts.paths.front(), planned)});
    if (std::ranges::count(baselines, baseline.name, &Baseline::name) > 1) {
      fail_file(path,
                "holds several tables that may be for this dump; pass one of them, or pass whole runs and "
                "choose with --step and --rank");
    }
    for (const std::string& part : parts.paths) TableReader(part, mode).read(baseline);
  }
  return baselines;
}

}  // namespace ascendtool::compare::modules
