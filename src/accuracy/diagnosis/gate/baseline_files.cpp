#include "accuracy/diagnosis/gate/baseline_files.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/path_hints.h"
#include "base/error.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

/// A result is no baseline while a file lies beside it that has its name and this ending.
constexpr const char* kMarkEnding = ".not-a-baseline";
constexpr const char* kTensorColumn = "TensorIndex";

/// `NaN` means that the value was not computed, while `nan` is a result.
bool is_missing(std::string_view cell) { return cell.empty() || cell == "NaN"; }

std::optional<double> read_distance(const CsvTable& table, std::size_t column, const std::string& path) {
  const std::string_view cell = table.text(column);
  if (is_missing(cell)) return std::nullopt;
  const std::optional<double> distance = parse_result_number(cell);
  if (!distance)
    fail_file(path, "line {}: {} is '{}', which is no number", table.line(), kBaselineMetric, cell);
  return distance;
}

Baseline read_baseline(std::string name, const std::string& path) {
  CsvTable table(path, {{kTensorColumn}}, ", so it is no result of compare");
  const std::size_t tensors = table.find({kTensorColumn}).value_or(0);
  const CsvColumn distances = table.find({std::string(kBaselineMetric)});
  if (!distances)
    fail_file(path, "has no column {}; make the baseline without -alg, or with -alg 3", kBaselineMetric);

  const CsvColumn cosines = table.find({"CosineSimilarity"});

  Baseline baseline{std::move(name)};
  // A tensor may be named `total:output:0`, so the table's own rule for totals would be wrong here.
  while (table.next_record()) {
    require_whole_row(table, std::max(tensors, *distances), path);
    const std::string_view tensor = unguard_text_cell(table.text(tensors));
    if (contains(tensor, ":")) {
      const std::optional<double> distance = read_distance(table, *distances, path);
      // The table has the distance 0 and no cosine where only the golden is zero.
      const bool has_zero_golden = distance == 0 && table.text(cosines) == "NaN";
      baseline.rows.push_back({std::string(tensor), has_zero_golden ? kInfinity : distance});
    } else if (!is_missing(tensor) || !is_missing(table.text(distances))) {
      table.leave_out_row();
    }
  }
  if (const std::string left_out = table.left_out_warning(); !left_out.empty())
    baseline.warning = fmt::format("{}: {}", path, left_out);
  return baseline;
}

/// Returns the NAME of `NAME_result_TIMESTAMP.csv`, in which `NAME_` and `_TIMESTAMP` may be missing.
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
  // People often rename a baseline that they keep.
  fail_file(folder, "holds no result_TIMESTAMP.csv{}",
            dump::suggest_file("--baseline", folder,
                               [](const std::string& name) { return name.ends_with(".csv"); }));
}

}  // namespace

std::vector<Baseline> read_baselines(const std::string& path, const std::vector<std::string>& names) {
  const bool is_batch = !names.front().empty();
  if (!is_batch && !is_folder(path)) return {read_baseline("", path)};
  if (path_exists(path) && !is_folder(path)) {
    fail_file(path,
              "in batch mode --baseline is the folder of the earlier results; did you mean --baseline {}?",
              parent_of(path));
  }

  std::map<std::string, std::vector<std::string>> files;  // The oldest comes first, because timestamps sort.
  for (const std::string& file : baseline_candidates(path)) {
    const std::optional<std::string> name = result_name(file);
    if (name && name->empty() != is_batch) files[*name].push_back(join_path(path, file));
  }
  if (files.empty()) fail_no_result(path, is_batch);
  std::vector<Baseline> baselines;
  for (const auto& [name, paths] : files) {
    const auto wanted = static_cast<std::size_t>(std::ranges::count(names, name));
    for (const std::string& file : std::span(paths).last(std::clamp<std::size_t>(wanted, 1, paths.size()))) {
      baselines.push_back(read_baseline(name, file));
    }
  }
  return baselines;
}

void keep_from_baselines(const std::string& baseline_path, std::span<const std::string> results) {
  if (baseline_path.empty()) return;
  const std::string folder = is_folder(baseline_path) ? baseline_path : parent_of(baseline_path);
  for (const std::string& result : results) {
    if (!result.ends_with(".csv") || !is_same_file(parent_of(result), folder)) continue;
    write_file(result + kMarkEnding,
               "--baseline passes over the result of this name. Delete this file to make it the baseline.\n");
  }
}

std::vector<std::string> baseline_candidates(const std::string& folder) {
  const std::vector<std::string> files = list_folder(folder).files;
  std::vector<std::string> candidates = files;
  std::erase_if(candidates, [&](const std::string& file) {
    return std::ranges::binary_search(files, file + kMarkEnding);
  });
  return candidates;
}

void require_whole_row(const CsvTable& table, std::size_t last_used_column, const std::string& path) {
  const CsvReader& row = table.record();
  const std::size_t width = table.header().size();
  if (row.has_unclosed_quote()) fail_file(path, "line {}: a quote is never closed", row.line());
  // The last cell of the last row is mostly empty, so it may be missing.
  if (row.cells().size() <= last_used_column || (row.cells().size() + 1 < width && row.is_at_last_record())) {
    fail_file(path, "line {} has {} of the header's {} cells; is the file cut short?", row.line(),
              row.cells().size(), width);
  }
}

std::optional<double> parse_result_number(std::string_view cell) {
  // A result has no thousands separators, so a comma can only be a decimal sign.
  return contains(cell, ",") ? parse_real(replace_all(cell, ",", ".")) : parse_real(cell);
}

}  // namespace ascendtool::diagnosis
