#include "accuracy/compare/run.h"

#include <algorithm>
#include <set>

#include "accuracy/compare/details.h"
#include "accuracy/compare/gate/gates.h"
#include "accuracy/compare/measurer.h"
#include "accuracy/compare/pairing/plan.h"
#include "accuracy/compare/shared_rows.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kNamesShown = 5;

Result result_of(const Pairing& pairing, std::vector<std::vector<Row>> items, const Measurer& measurer,
                 const Request& request) {
  std::vector<std::size_t> first_rows{0};
  for (const std::vector<Row>& rows : items) first_rows.push_back(first_rows.back() + rows.size());
  Result result{pairing.subject};
  result.rows.reserve(first_rows.back());
  for (std::vector<Row>& rows : items)
    std::ranges::move(std::exchange(rows, {}), std::back_inserter(result.rows));
  if (request.map_only) return result;

  attribute_rows(result.subject, result.rows);
  result.coverage = coverage_of(result.subject, result.rows);
  result.judgement = judge(result.subject, result.rows, request.tolerance);
  if (request.details) result.details = detail_worst_rows(result, pairing, first_rows, measurer);
  return result;
}

TensorPair find_tensor(const Pairing& pairing, const SingleTensorRequest& wanted) {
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

/// For -op, and for two files.
void compare_one(const Pairing& pairing, const Measurer& measurer, const Request& request, Run& run) {
  TensorPair pair = find_tensor(pairing, request.single.value_or(SingleTensorRequest{}));
  const std::optional<StoredTensor> stored = pair.target;
  const std::optional<AlignedPair> aligned = measurer.measure(pair);
  if (!aligned || !stored) {
    if (request.single) fail("-op {}: {}", request.single->operator_name, pair.row.note);
    if (pair.row.cause != Cause::kNoValues) throw Error(pair.row.note);
    fail("{} and {}: {}", request.target_path, request.golden_path, pair.row.note);
  }
  pair.row.shape = aligned->golden.view.shape;
  pair.row.counts_for = pair.row.owner;
  Result& result = run.results.emplace_back(Result{pairing.subject, {pair.row}, {.compared = 1, .total = 1}});
  if (request.details) result.details = {detail_row(pair.row, *aligned, measurer)};
  if (request.single)
    run.elements = list_elements(*stored, *aligned, request.single->top_count, measurer.workers);
}

[[noreturn]] void fail_nothing_compared(const Request& request, const Pairing& pairing,
                                        const Result& result) {
  std::string message = result.rows.empty() ? "nothing was compared: the network has no operator to compare"
                                            : "nothing was compared";
  for (const CauseCount& cause : result.coverage.causes) {
    message += fmt::format("\n  {} x {}; the first: {}", cause.count, cause.cause,
                           result.rows[cause.first_row].note);
  }
  const auto add_side = [&](const std::string& path, const SideNames& names) {
    message += fmt::format("\n  expected in {0}: {1}\n  found in {0}: {2}", path,
                           list_first(names.expected, kNamesShown), list_first(names.found, kNamesShown));
  };
  add_side(result.subject.target_path, pairing.target_names());
  add_side(result.subject.golden_path, pairing.golden_names());
  throw FileError(request.target_path, message);
}

/// Says each thing once, in the order of the rows.
void collect_problems(Run& run, Job& job) {
  std::set<std::string> said;
  const auto warn_once = [&](const std::string& message) {
    if (said.insert(message).second) job.warn(message);
  };
  for (const Result& result : run.results) {
    for (const Row& row : result.rows) {
      if (row.cause == Cause::kShapesDiffer) warn_once(row.note);
      std::ranges::for_each(row.warnings, warn_once);
      for (const FileError& error : row.unreadable) {
        if (said.insert(error.path()).second) run.unreadable.push_back(error);
      }
    }
  }
}

std::size_t leading_result(const std::vector<Result>& results) {
  const auto gravity = [](const Result& result) {
    if (result.first_divergence() != nullptr) return 2;
    return result.judgement && result.judgement->verdict == Verdict::kAccumulates ? 1 : 0;
  };
  return static_cast<std::size_t>(std::ranges::max_element(results, {}, gravity) - results.begin());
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

/// All that is settled before the first tensor is read.
struct Setup {
  Setup(const Request& request, Job& job)
      : plugins(load_plugins(request, job)),
        columns(request, plugins ? plugins->algorithm_names() : Names(), job),
        pairings(plan_pairings(request, job)),
        is_one_tensor(request.single || pairings.front()->subject.paired_by == PairedBy::kTwoFiles),
        gates(prepare_gates(request, is_one_tensor ? Names() : names_of(pairings), columns)),
        measurer{columns, plugins.get(), job.workers, request.most_bytes, detects_overflow(request)} {}

  bool detects_overflow(const Request& request) const {
    return pairings.front()->subject.can_overflow() &&
           (request.detect_overflow || (gates && gates->rules.fails_on(Event::kOverflow)));
  }

  std::unique_ptr<plugin::Plugins> plugins;
  Columns columns;
  Pairings pairings;
  bool is_one_tensor;
  std::optional<Gates> gates;
  Measurer measurer;
};

}  // namespace

std::vector<std::string> Run::result_names() const {
  Names names;
  for (const Result& result : results) names.push_back(result.subject.name);
  return names;
}

std::size_t Run::compared() const {
  std::size_t count = 0;
  for (const Result& result : results) count += result.coverage.compared;
  return count;
}

std::size_t Run::row_count() const {
  std::size_t count = 0;
  for (const Result& result : results) count += result.coverage.total;
  return count;
}

Run run_comparison(const Request& request, Job& job) {
  const Setup setup(request, job);
  const Pairings& pairings = setup.pairings;
  Run run{setup.columns, setup.measurer.detect_overflow};
  for (std::size_t i = 0; i < pairings.size(); ++i) {
    const Pairing& pairing = *pairings[i];
    job.explain(
        fmt::format("comparing {} in {}", count_of(pairing.size(), "operator"), pairing.subject.target_path));
    if (setup.is_one_tensor) {
      compare_one(pairing, setup.measurer, request, run);
    } else {
      const Measurer* const measurer = request.map_only ? nullptr : &setup.measurer;
      run.results.push_back(
          result_of(pairing, measure_items(pairings, i, measurer, job), setup.measurer, request));
    }
  }
  dismiss_helpers(job);
  if (run.compared() == 0 && !request.map_only)
    fail_nothing_compared(request, *pairings.front(), run.results.front());
  collect_problems(run, job);
  run.leading = leading_result(run.results);
  if (setup.gates) run.gate = apply_gates(*setup.gates, run.results, job);
  return run;
}

void help_comparison(const Request& request, Job& job) {
  const Setup setup(request, job);
  serve_items(setup.pairings, request.map_only ? nullptr : &setup.measurer, job);
}

}  // namespace ascendtool::compare
