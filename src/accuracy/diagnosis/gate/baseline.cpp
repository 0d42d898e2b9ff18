#include "accuracy/diagnosis/gate/baseline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "accuracy/dump/path_hints.h"
#include "base/error.h"
#include "base/formats/csv.h"
#include "base/formats/csv_table.h"
#include "base/io/folder.h"
#include "base/non_finite.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

constexpr const char* kTensorColumn = "TensorIndex";

/// `NaN` means that the value was not computed, while `nan` is a result.
bool is_missing(std::string_view cell) { return cell.empty() || cell == "NaN"; }

std::optional<double> read_distance(const CsvTable& table, std::size_t column, const std::string& path) {
  const std::string_view cell = table.text(column);
  if (is_missing(cell)) return std::nullopt;
  // A distance has no thousands separator, so a comma can only be a spreadsheet's decimal sign.
  const std::optional<double> distance = parse_real(replace_all(cell, ",", "."));
  if (!distance)
    fail_file(path, "line {}: {} is '{}', which is no number", table.line(), kBaselineMetric, cell);
  return distance;
}

/// A truncated file may end in a number that has lost digits. The last cell of the last row is mostly empty,
/// so it may be missing.
void require_whole_row(const CsvTable& table, std::size_t last_used_column, const std::string& path) {
  const CsvReader& row = table.record();
  const std::size_t width = table.header().size();
  if (row.has_unclosed_quote()) fail_file(path, "line {}: a quote is never closed", row.line());
  if (row.cells().size() <= last_used_column || (row.cells().size() + 1 < width && row.is_at_last_record())) {
    fail_file(path, "line {} has {} of the header's {} cells; is the file cut short?", row.line(),
              row.cells().size(), width);
  }
}

Baseline read_baseline(std::string name, const std::string& path) {
  CsvTable table(path, {{kTensorColumn}}, ", so it is no result of compare");
  const std::size_t tensors = table.find({kTensorColumn}).value_or(0);
  const CsvColumn distances = table.find({std::string(kBaselineMetric)});
  if (!distances)
    fail_file(path, "has no column {}; make the baseline without -alg, or with -alg 3", kBaselineMetric);

  Baseline baseline{std::move(name)};
  // A tensor may be named `total:output:0`, so the table's own rule for totals would be wrong here.
  while (table.next_record()) {
    require_whole_row(table, std::max(tensors, *distances), path);
    const std::string_view tensor = unguard_text_cell(table.text(tensors));
    if (contains(tensor, ":")) {
      baseline.rows.push_back({std::string(tensor), read_distance(table, *distances, path)});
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

/// A baseline is written with six decimals, so a distance may exceed its limit by this much.
constexpr double kSlack = 1e-5;
constexpr const char* kBaselineCondition = "baseline";

/// Takes ":output:0" off a tensor's name.
std::string step_name_of(const std::string& tensor) {
  const std::size_t before_index = tensor.rfind(':');
  return tensor.substr(0, before_index == 0 ? 0 : tensor.rfind(':', before_index - 1));
}

/// Returns a name as it would come back from a CSV.
std::string as_read(std::string_view name) { return std::string(unguard_text_cell(trim(name))); }

std::string factor_remedy(double factor) {
  return fmt::format("--baseline-factor {:.10g} would have passed", round_above(factor));
}

/// Joins the rows of one baseline to the pairs of one comparison, by name.
class BaselineJoin {
 public:
  BaselineJoin(const Comparison& comparison, std::size_t result, double factor, FailureList& failures)
      : comparison_(comparison), result_(result), factor_(factor), failures_(failures) {
    for (std::size_t i = 0; i < comparison.pairs.size(); ++i)
      pairs_[as_read(comparison.place_of(i).name)].push_back(i);
    for (const Step& step : comparison.steps) {
      if (!step.is_selected) unselected_.insert(as_read(step.name));
    }
  }

  /// Returns whether there was anything to judge.
  bool judge(const BaselineRow& earlier) {
    const std::optional<std::size_t> pair = take_pair(earlier.tensor);
    if (!earlier.distance) return false;
    if (!pair) return judge_vanished(earlier.tensor);
    if (comparison_.pairs[*pair].counts_for == kNoStep) return false;
    if (const std::optional<double> now = comparison_.metric_of(*pair, metric_)) {
      judge_distance(*pair, earlier.tensor, *now, *earlier.distance);
    } else {
      add_lost(pair, earlier.tensor);
    }
    return true;
  }

 private:
  /// --pairs can list one tensor twice. The rows of the two runs then pair up in order.
  std::optional<std::size_t> take_pair(const std::string& tensor) {
    const auto found = pairs_.find(tensor);
    if (found == pairs_.end() || found->second.empty()) return std::nullopt;
    const std::size_t pair = found->second.front();
    found->second.erase(found->second.begin());
    return pair;
  }

  /// A step that has lost all of its tensors still has a row under its own name, which says why.
  bool judge_vanished(const std::string& tensor) {
    const std::string step = step_name_of(tensor);
    if (unselected_.contains(step)) return false;
    const auto bare = pairs_.find(step);
    add_lost(
        bare == pairs_.end() || bare->second.empty() ? std::nullopt : std::optional(bare->second.front()),
        tensor);
    return true;
  }

  void add_lost(std::optional<std::size_t> pair, const std::string& tensor) {
    const std::string cause = pair ? comparison_.note_of(*pair) : "this run has no such tensor";
    failures_.add({.result = result_,
                   .row = pair ? std::optional(comparison_.place_of(*pair).row) : std::nullopt,
                   .tensor = tensor,
                   .condition = kBaselineCondition,
                   .detail = "had metrics, and has none now: " + cause},
                  kInfinity, factor_remedy);
  }

  void judge_distance(std::size_t pair, const std::string& tensor, double now, double earlier) {
    const bool became_nan = std::isnan(now) && !std::isnan(earlier);
    if (!became_nan && !(now > factor_ * earlier + kSlack)) return;
    failures_.add({result_, comparison_.place_of(pair).row, tensor, kBaselineCondition, now,
                   fmt::format("{}, was {}", brief(now), brief(earlier))},
                  became_nan || earlier <= 0 ? kInfinity : (now - kSlack) / earlier, factor_remedy);
  }

  const Comparison& comparison_;
  std::size_t result_;
  double factor_;
  FailureList& failures_;
  std::string metric_{kBaselineMetric};
  std::unordered_map<std::string, std::vector<std::size_t>> pairs_;
  std::unordered_set<std::string> unselected_;
};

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
  for (const std::string& file : list_folder(path).files) {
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

void BaselineGate::judge(const Comparison& comparison, std::size_t result, FailureList& failures) {
  const auto baseline = std::ranges::find(waiting_, comparison.name, &Baseline::name);
  if (baseline == waiting_.end()) return;
  BaselineJoin join(comparison, result, factor_, failures);
  for (const BaselineRow& earlier : baseline->rows) has_judged_ = join.judge(earlier) || has_judged_;
  waiting_.erase(baseline);
}

void BaselineGate::finish(std::size_t last_result, FailureList& failures) const {
  if (!has_judged_) failures.add_unjudged("--baseline has no tensor with metrics in common with this run");
  if (is_partial_batch_) return;
  for (const Baseline& baseline : waiting_) {
    failures.add({.result = last_result,
                  .tensor = baseline.name,
                  .condition = kBaselineCondition,
                  .detail = "the baseline has this result, and this run has not"},
                 kInfinity, factor_remedy);
  }
}

}  // namespace ascendtool::diagnosis
