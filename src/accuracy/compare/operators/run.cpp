#include "accuracy/compare/operators/run.h"

#include <algorithm>
#include <set>

#include "accuracy/compare/operators/comparison.h"
#include "accuracy/compare/operators/differences.h"
#include "accuracy/compare/operators/measurer.h"
#include "accuracy/compare/operators/omissions.h"
#include "accuracy/diagnosis/gate/gate.h"
#include "accuracy/diagnosis/locator.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"

namespace ascendtool::compare::operators {
namespace {

using diagnosis::Event;
using mapping::Pairing;
using mapping::Pairings;
using mapping::TensorPair;
using Names = std::vector<std::string>;

constexpr std::size_t kNamesShown = 5;

TensorPair find_tensor(const Pairing& pairing, const mapping::SingleTensorRequest& wanted) {
  std::optional<TensorPair> found;
  std::vector<std::string> others;
  pairing.visit(0, [&](TensorPair& pair) {
    if (pair.row.port && pair.row.port != wanted.port) {
      others.push_back(fmt::format("-{} {}", pair.row.port->word()[0], pair.row.port->index));
    } else {
      found = std::move(pair);
    }
  });
  if (found) return std::move(*found);
  fail("-op {}: it has no {} {} to compare; there are {}", wanted.operator_name, wanted.port.word(),
       wanted.port.index, list_first(others, kNamesShown));
}

std::vector<Row> join_rows(std::vector<std::vector<Row>> items) {
  std::size_t count = 0;
  for (const std::vector<Row>& item : items) count += item.size();
  std::vector<Row> rows;
  rows.reserve(count);
  for (std::vector<Row>& item : items) std::ranges::move(std::exchange(item, {}), std::back_inserter(rows));
  return rows;
}

[[noreturn]] void fail_not_measured(const Request& request, const Row& row) {
  if (request.single) fail("-op {}: {}", request.single->operator_name, row.note);
  if (row.cause != Cause::kNoValues && row.cause != Cause::kEmpty) throw Error(row.note);
  fail("{} and {}: {}", request.target_path, request.golden_path, row.note);
}

[[noreturn]] void fail_nothing_compared(const Request& request, const Pairing& pairing,
                                        const Result& result) {
  std::string message = result.rows.empty() ? "nothing was compared: the network has no operator to compare"
                                            : "nothing was compared";
  for (const CauseCount& cause : result.causes) {
    message += fmt::format("\n  {} x {}; the first: {}", cause.count, cause.cause,
                           result.rows[cause.first_row].note);
  }
  const auto add_side = [&](const std::string& path, const mapping::SideNames& names) {
    message += fmt::format("\n  expected in {0}: {1}\n  found in {0}: {2}", path,
                           list_first(names.expected, kNamesShown), list_first(names.found, kNamesShown));
  };
  add_side(result.subject.target_path, pairing.target_names());
  add_side(result.subject.golden_path, pairing.golden_names());
  throw FileError(request.target_path, message);
}

/// Reports each warning and each unreadable file once, in the order of the rows.
void collect_problems(Run& run, Job& job) {
  std::set<std::string> said;
  const auto warn_once = [&](const std::string& message) {
    if (said.insert(message).second) job.warn(message);
  };
  for (const Result& result : run.results) {
    for (const Row& row : result.rows) {
      if (row.cause == Cause::kShapesDiffer && !result.subject.is_checkpoint) warn_once(row.note);
      std::ranges::for_each(row.warnings, warn_once);
      for (const FileError& error : row.unreadable) {
        if (said.insert(error.path()).second) run.unreadable.push_back(error);
      }
    }
  }
}

std::size_t leading_result(const std::vector<Result>& results) {
  const auto severity = [](const Result& result) {
    if (result.first_divergence() != nullptr) return 2;
    return result.diagnosis && result.diagnosis->verdict == Verdict::kAccumulates ? 1 : 0;
  };
  return static_cast<std::size_t>(std::ranges::max_element(results, {}, severity) - results.begin());
}

Names names_of(const Pairings& pairings) {
  Names names;
  for (const std::unique_ptr<Pairing>& pairing : pairings) names.push_back(pairing->subject.name);
  return names;
}

std::unique_ptr<plugin::Plugins> load_plugins(const Request& request, Job& job) {
  if (request.plugin_folder.empty()) return nullptr;
  auto plugins = std::make_unique<plugin::Plugins>(request.plugin_folder, request.plugin_timeout_seconds);
  if (plugins->empty()) {
    job.warn(request.plugin_folder +
             ": holds no algorithm/alg_NAME.py and no format_convert/convert_SRC_to_DST.py");
  }
  return plugins;
}

std::string require_metric(std::string_view name, std::string_view place, Columns& columns) {
  const std::optional<Column> column = is_digits(name) ? std::nullopt : columns.require(name);
  if (!column)
    fail("{}: there is no metric '{}'{}", place, name, suggest_nearest(name, columns.known_names()));
  if (column->metric != nullptr && column->metric->value == nullptr)
    fail("{}: {} is not one number, so no threshold applies to it", place, column->name);
  return column->name;
}

/// The name of a result in a batch is "device_model_step".
bool is_selected_result(const std::string& name, const dump::DirectoryFilter& filter) {
  return name.empty() ||
         filter.keeps({.device = name.substr(0, name.find('_')), .step = name.substr(name.rfind('_') + 1)});
}

/// `result_names` is empty if there will be only a single tensor.
std::optional<diagnosis::Gate> prepare_gate(const Request& request, const Names& result_names,
                                            Columns& columns, Job& job) {
  const diagnosis::GateRequest& asked = request.gates;
  if (asked.empty()) return std::nullopt;
  const auto metric = [&columns](std::string_view name, std::string_view place) {
    return require_metric(name, place, columns);
  };
  diagnosis::Gate gate(asked, {{kEvents.begin(), kEvents.end()}, metric});
  if (result_names.empty() && (!gate.rules().fail_on.empty() || !asked.baseline_path.empty())) {
    const std::string option = !asked.baseline_path.empty() ? "--baseline"
                               : asked.fail_on.empty()      ? asked.gate_path + ": fail_on"
                                                            : "--fail-on";
    fail("{} needs a whole run; a single tensor is judged with --fail-if", option);
  }
  if (!asked.baseline_path.empty()) {
    columns.require(diagnosis::kBaselineMetric);
    std::vector<diagnosis::Baseline> baselines = diagnosis::read_baselines(asked.baseline_path, result_names);
    std::erase_if(baselines, [&](const diagnosis::Baseline& baseline) {
      return !is_selected_result(baseline.name, request.directory_filter);
    });
    gate.use_baselines(std::move(baselines), job);
  }
  return gate;
}

/// Its constructor settles everything that can be settled before the first tensor is read.
class OperatorRunner {
 public:
  OperatorRunner(const Request& request, Job& job)
      : request_(request),
        job_(job),
        plugins_(load_plugins(request, job)),
        columns_(request, plugins_ ? plugins_->algorithm_names() : Names(), job),
        pairings_(mapping::plan_pairings(request, job)),
        is_one_tensor_(request.single || pairings_.front()->subject.paired_by == PairedBy::kTwoFiles),
        gate_(prepare_gate(request, is_one_tensor_ ? Names() : names_of(pairings_), columns_, job)),
        measurer_{columns_, plugins_.get(), job.workers, request.max_bytes, detects_overflow()} {}

  Run run() && {
    Run run{columns_, measurer_.detect_overflow};
    for (std::size_t i = 0; i < pairings_.size(); ++i) {
      const Pairing& pairing = *pairings_[i];
      job_.explain(fmt::format("comparing {} in {}", count_of(pairing.size(), "operator"),
                               pairing.subject.target_path));
      run.results.push_back(is_one_tensor_ ? compare_one(pairing, run) : compare_all(i));
    }
    stop_worker_processes(job_);
    if (run.compared() == 0 && run.results.front().first_divergence() == nullptr && !request_.map_only)
      fail_nothing_compared(request_, *pairings_.front(), run.results.front());
    collect_problems(run, job_);
    run.leading = leading_result(run.results);
    if (gate_) run.gate = finish(std::move(*gate_));
    return run;
  }

  void serve() { serve_items(pairings_, request_.map_only ? nullptr : &measurer_, job_); }

 private:
  bool detects_overflow() const {
    return pairings_.front()->subject.can_overflow() &&
           (request_.detect_overflow || (gate_ && gate_->rules().fails_on(Event::kOverflow)));
  }

  diagnosis::GateOutcome finish(diagnosis::Gate gate) const {
    if (!is_one_tensor_) {
      for (const Gap& gap : pairings_.front()->subject.gaps) gate.add_gap(gap);
    }
    if (gate.rules().fails_on(Event::kOverflow) && !measurer_.detect_overflow)
      gate.add_gap({GapKind::kUnjudged, "--fail-on overflow has nothing to judge in host arrays under -q"});
    return std::move(gate).finish(job_);
  }

  Result compare_all(std::size_t position) {
    const Pairing& pairing = *pairings_[position];
    Result result{pairing.subject, join_rows(measure_items(pairings_, position,
                                                           request_.map_only ? nullptr : &measurer_, job_))};
    if (request_.map_only) return result;

    account_for_rows(result);
    OperatorComparison comparison(result, pairing, measurer_);
    comparison.omissions = find_omissions(result);
    comparison.coverage.is_partial = request_.gates.allows_partial;
    const Subject& subject = result.subject;
    result.has_tolerance = request_.tolerance.has_value();
    if (subject.is_checkpoint || subject.has_containers)
      result.differences = find_differences(result, pairing, comparison, request_.tolerance, job_.workers);
    const diagnosis::Diagnosis& found = result.diagnosis.emplace(
        subject.is_checkpoint ? diagnose_checkpoint(result, comparison, request_.tolerance)
                              : locate(comparison, request_.tolerance, job_.workers));
    if (request_.details) result.details = detail_worst_pairs(comparison, found, job_.workers);
    if (gate_) gate_->judge(comparison, &found);
    return result;
  }

  /// Compares the tensor that -op names, or two files.
  Result compare_one(const Pairing& pairing, Run& run) {
    TensorPair pair = find_tensor(pairing, request_.single.value_or(mapping::SingleTensorRequest{}));
    const std::optional<StoredTensor> stored = pair.target;
    const std::optional<AlignedPair> aligned = measurer_.measure(pair);
    if (!aligned || !stored) fail_not_measured(request_, pair.row);
    pair.row.shape = aligned->golden.view.shape;
    pair.row.counts_for = pair.row.owner;

    Result result{pairing.subject, {pair.row}, 1};
    const diagnosis::OpenPair open{*aligned, measurer_.elements_measured(pair.row, aligned->golden.view)};
    if (request_.details) result.details = {detail_of(0, open, job_.workers)};
    if (request_.single)
      run.elements = list_elements(*stored, *aligned, request_.single->top_count, job_.workers);
    if (gate_) gate_->judge(OperatorComparison(result, pairing, measurer_), nullptr);
    return result;
  }

  const Request& request_;
  Job& job_;
  std::unique_ptr<plugin::Plugins> plugins_;
  Columns columns_;
  Pairings pairings_;
  bool is_one_tensor_;
  std::optional<diagnosis::Gate> gate_;
  Measurer measurer_;
};

}  // namespace

std::vector<std::string> Run::result_names() const {
  Names names;
  for (const Result& result : results) names.push_back(result.subject.name);
  return names;
}

std::size_t Run::compared() const {
  std::size_t count = 0;
  for (const Result& result : results) count += result.compared;
  return count;
}

std::size_t Run::row_count() const {
  std::size_t count = 0;
  for (const Result& result : results) count += result.compared + result.not_compared();
  return count;
}

Run run_comparison(const Request& request, Job& job) { return OperatorRunner(request, job).run(); }

void serve_comparison(const Request& request, Job& job) { OperatorRunner(request, job).serve(); }

}  // namespace ascendtool::compare::operators
