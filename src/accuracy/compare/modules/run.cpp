#include "accuracy/compare/modules/run.h"

#include <algorithm>
#include <set>

#include "accuracy/compare/modules/coverage.h"
#include "accuracy/compare/modules/divergence.h"
#include "accuracy/compare/modules/gates.h"
#include "accuracy/compare/modules/loading.h"
#include "accuracy/compare/modules/matcher.h"
#include "accuracy/compare/modules/overflow.h"
#include "accuracy/compare/modules/status.h"
#include "accuracy/compare/modules/tensor_files.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

/// Dumps are worked on side by side while their JSON adds up to no more than this, which bounds the memory.
constexpr std::uint64_t kWaveBytes = std::uint64_t{128} << 20;

std::uint64_t json_bytes(const PlannedResult& planned) {
  std::uint64_t bytes = 0;
  for (const PlannedSide* side : {&planned.target, &planned.golden}) {
    for (const std::vector<dump::DumpLocation>& stage : side->stages) {
      for (const dump::DumpLocation& dump : stage) bytes += size_of_file(dump.path);
    }
  }
  return bytes;
}

std::size_t wave_size(std::span<const PlannedResult> planned, unsigned jobs) {
  std::size_t size = 1;
  for (std::uint64_t bytes = json_bytes(planned.front()); size < std::min<std::size_t>(planned.size(), jobs);
       ++size) {
    bytes += json_bytes(planned[size]);
    if (bytes > kWaveBytes) break;
  }
  return size;
}

void check_overflow(Result& result, bool is_wanted) {
  result.target_overflow = NodeValues<OverflowLevel>(result.target);
  result.golden_overflow = NodeValues<OverflowLevel>(result.golden);
  if (!is_wanted) return;
  for (const NodeId id : result.golden.dump_order)
    result.golden_overflow[id] = overflow_level(result.golden[id]);
  for (const NodeId id : result.target.completion_order) {
    result.target_overflow[id] = overflow_level(result.target[id]);
    if (result.target_overflow[id] == OverflowLevel::kCritical && !result.summary.first_overflow)
      result.summary.first_overflow = result.target[id].name;
  }
}

void judge_result(Result& result, const Request& request) {
  if (!request.has_golden()) {
    result.summary.not_compared = result.nodes.size();
    return;
  }
  find_divergence(result, request.tolerance);
  judge_statuses(result);
  describe_coverage(result, request);
}

void log_tensors(const Result& result, Job& job) {
  for (const NodeId id : result.target.dump_order) {
    for (const ItemPair& pair : result[id].pairs) {
      if (!pair.is_of_tensors()) continue;
      job.inform(fmt::format("{}{} against {}{}: {}", result.target[id].name, pair.target->form->suffix,
                             result.golden[pair.golden_node].name, pair.golden->form->suffix,
                             status_name(pair.status)));
    }
  }
}

class Runner {
 public:
  Runner(const Request& request, Job& job, const ResultSink& sink)
      : request_(request), job_(job), sink_(sink), matcher_(request) {}

  Run run() && {
    const std::vector<PlannedResult> planned = plan_results(request_, job_);
    for (std::span<const PlannedResult> left = planned; !left.empty();) {
      const std::size_t size = wave_size(left, job_.workers.jobs());
      work_on(left.first(size), planned.size() == 1 ? job_.progress : Progress());
      left = left.subspan(size);
      job_.explain(fmt::format("{} of {} done", run_.results.size(), count_of(planned.size(), "dump")));
      if (job_.progress) job_.progress(run_.results.size(), planned.size());
    }
    dismiss_helpers(job_);
    matcher_.warn_of_idle_rules(job_);
    run_.layer_mapping = matcher_.layer_mapping();
    if (gates_) run_.gate = std::move(*gates_).finish(job_);
    return std::move(run_);
  }

 private:
  void work_on(std::span<const PlannedResult> wave, const Progress& progress) {
    Workers& workers = job_.workers;
    job_.explain("reading " + wave.front().target.first().path);
    std::vector<Result> results =
        workers.map(wave.size(), [&](std::size_t i) { return load_result(wave[i], request_, workers); });
    if (run_.results.empty()) prepare(results.front());
    job_.explain("comparing");
    workers.for_each(results.size(), [&](std::size_t i) {
      check_overflow(results[i], request_.checks_overflow);
      matcher_.match(results[i], workers);
    });
    if (request_.has_golden()) compare_tensor_files(results, job_, progress);
    workers.for_each(results.size(), [&](std::size_t i) { judge_result(results[i], request_); });
    job_.explain("writing");
    for (const Result& result : results) hand_over(result);
    // Freeing a million small blocks is a tenth of the work, so that is shared out too.
    workers.for_each(2 * results.size(), [&](std::size_t i) {
      (i % 2 == 0 ? results[i / 2].target : results[i / 2].golden) = {};
    });
  }

  void prepare(const Result& first) {
    run_.mode = first.mode();
    if (!request_.gates.empty()) gates_.emplace(request_.gates, run_.mode);
    matcher_.prepare(first, job_);
  }

  void hand_over(const Result& result) {
    for (const std::string& warning : result.warnings) {
      if (said_.insert(warning).second) job_.warn(warning);
    }
    for (const FileError& error : result.unreadable) {
      if (said_.insert(error.path()).second) run_.unreadable.push_back(error);
    }
    if (request_.logs_tensors) log_tensors(result, job_);
    matcher_.see_use(result);
    if (gates_) gates_->judge(result, run_.results.size(), job_);
    run_.results.push_back(result.summary);
    sink_(result);
  }

  const Request& request_;
  Job& job_;
  const ResultSink& sink_;
  Matcher matcher_;
  std::optional<GateJudge> gates_;
  std::set<std::string> said_;
  Run run_;
};

}  // namespace

const Summary& Run::leading() const {
  return *std::ranges::max_element(results, {}, [](const Summary& summary) {
    return std::tuple(summary.verdict, summary.first_overflow.has_value(), summary.has_too_few_matches(),
                      summary.count(Status::kError) > 0);
  });
}

Run run_comparison(const Request& request, Job& job, const ResultSink& sink) {
  return Runner(request, job, sink).run();
}

void help_comparison(Job& job) { serve_tensor_files(job); }

}  // namespace ascendtool::compare::modules
