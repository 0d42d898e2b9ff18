#include "accuracy/diagnosis/gate/baseline.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/path_hints.h"
#include "base/error.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

constexpr std::string_view kTensorColumn = "TensorIndex";

/// "Tensor Index" and "tensor_index" are TensorIndex, as a script or a person may have renamed it.
bool is_named(std::string cell, std::string_view name) {
  std::erase_if(cell, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return equal_ignoring_case(cell, name);
}

std::optional<std::size_t> find_column(const CsvRecord& header, std::string_view name) {
  const auto found =
      std::ranges::find_if(header.cells, [&](const std::string& cell) { return is_named(cell, name); });
  if (found == header.cells.end()) return std::nullopt;
  return found - header.cells.begin();
}

/// `NaN` means not computed, while `nan` is a result.
std::optional<double> read_distance(const CsvRecord& record, std::size_t column, const std::string& path) {
  const std::string& cell = record.cells[column];
  if (cell.empty() || cell == "NaN") return std::nullopt;
  // A distance has no thousands separator, so a comma can only be a spreadsheet's decimal one.
  const std::optional<double> distance = parse_real(replace_all(cell, ",", "."));
  if (!distance)
    fail_file(path, "line {}: {} is '{}', which is no number", record.line, kBaselineMetric, cell);
  return distance;
}

std::vector<BaselineRow> read_rows(const std::string& path) {
  const std::vector<CsvRecord> records = read_csv(path).records;
  const auto header = std::ranges::find_if(
      records, [](const CsvRecord& record) { return find_column(record, kTensorColumn).has_value(); });
  if (header == records.end())
    fail_file(path, "has no column {}, so it is no result of compare", kTensorColumn);
  const std::size_t tensors = find_column(*header, kTensorColumn).value_or(0);
  const std::optional<std::size_t> distances = find_column(*header, kBaselineMetric);
  if (!distances)
    fail_file(path, "has no column {}; make the baseline without -alg, or with -alg 3", kBaselineMetric);

  std::vector<BaselineRow> rows;
  for (const CsvRecord& record : std::span(header + 1, records.end())) {
    // A cut may leave a number that has lost digits. The last cell, which is mostly empty, may be missing.
    const bool ends_early = &record == &records.back() && record.cells.size() + 1 < header->cells.size();
    if (ends_early || record.cells.size() <= std::max(tensors, *distances)) {
      fail_file(path, "line {} has {} of the header's {} cells; is the file cut short?", record.line,
                record.cells.size(), header->cells.size());
    }
    const std::string_view tensor = unguard_text_cell(record.cells[tensors]);
    if (contains(tensor, ":")) rows.push_back({std::string(tensor), read_distance(record, *distances, path)});
  }
  return rows;
}

/// The name in `NAME_result_TIMESTAMP.csv`, where `NAME_` and `_TIMESTAMP` may be missing.
std::optional<std::string> result_name(std::string_view file_name) {
  if (!file_name.ends_with(".csv")) return std::nullopt;
  std::string_view name = file_name.substr(0, file_name.rfind('.'));
  if (const std::size_t last = name.rfind('_');
      last != std::string_view::npos && is_digits(name.substr(last + 1))) {
    name = name.substr(0, last);
  }
  constexpr std::string_view kEnding = "_result";
  if (name == kEnding.substr(1)) return "";
  if (!name.ends_with(kEnding)) return std::nullopt;
  return std::string(name.substr(0, name.size() - kEnding.size()));
}

[[noreturn]] void fail_no_result(const std::string& folder, bool is_batch) {
  if (is_batch) {
    const auto is_batch_result = [](const std::string& name) {
      return !result_name(name).value_or("").empty();
    };
    fail_file(folder, "holds no DEVICE_MODEL_STEP_result_TIMESTAMP.csv{}",
              dump::suggest_folder("--baseline", folder, is_batch_result));
  }
  // A baseline that is kept has often been renamed.
  fail_file(folder, "holds no result_TIMESTAMP.csv{}",
            dump::suggest_file("--baseline", folder,
                               [](const std::string& name) { return name.ends_with(".csv"); }));
}

}  // namespace

std::vector<Baseline> read_baselines(const std::string& path, const std::vector<std::string>& names) {
  const bool is_batch = !names.front().empty();
  if (!is_batch && !is_folder(path)) return {{"", read_rows(path)}};
  if (path_exists(path) && !is_folder(path)) {
    fail_file(path,
              "in batch mode --baseline is the folder of the earlier results; did you mean --baseline {}?",
              parent_of(path));
  }

  std::map<std::string, std::vector<std::string>> files;  // oldest first, as timestamps sort
  for (const std::string& file : list_folder(path).files) {
    const std::optional<std::string> name = result_name(file);
    if (name && name->empty() != is_batch) files[*name].push_back(join_path(path, file));
  }
  if (files.empty()) fail_no_result(path, is_batch);
  std::vector<Baseline> baselines;
  for (const auto& [name, paths] : files) {
    const auto wanted = static_cast<std::size_t>(std::ranges::count(names, name));
    for (const std::string& file : std::span(paths).last(std::clamp<std::size_t>(wanted, 1, paths.size()))) {
      baselines.push_back({name, read_rows(file)});
    }
  }
  return baselines;
}

}  // namespace ascendtool::diagnosis
