#include "accuracy/compare/modules/run.h"

#include <algorithm>
#include <set>

#include "accuracy/compare/modules/comparison.h"
#include "accuracy/compare/modules/coverage.h"
#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/gate_setup.h"
#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/masks.h"
#include "accuracy/compare/modules/omissions.h"
#include "accuracy/compare/modules/origin.h"
#include "accuracy/compare/modules/result.h"
#include "accuracy/compare/modules/status.h"
#include "accuracy/compare/modules/tensor_files.h"
#include "accuracy/diagnosis/gate/gate.h"
#include "accuracy/diagnosis/locator.h"
#include "accuracy/mapping/modules/matcher.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using mapping::NodeKind;

/// Dumps are worked on side by side while their JSON adds up to no more than this, which bounds the memory.
constexpr std::uint64_t kWaveBytes = std::uint64_t{128} << 20;

std::uint64_t json_bytes(const mapping::DumpPair& planned) {
  std::uint64_t bytes = 0;
  for (const mapping::PlannedSide* side : {&planned.target, &planned.golden}) {
    for (const std::vector<dump::DumpLocation>& stage : side->stages) {
      for (const dump::DumpLocation& dump : stage) bytes += size_of_file(dump.path);
    }
  }
  return bytes;
}

std::size_t wave_size(std::span<const mapping::DumpPair> planned, unsigned jobs) {
  std::size_t size = 1;
  for (std::uint64_t bytes = json_bytes(planned.front()); size < std::min<std::size_t>(planned.size(), jobs);
       ++size) {
    bytes += json_bytes(planned[size]);
    if (bytes > kWaveBytes) break;
  }
  return size;
}

Result load_result(const mapping::DumpPair& planned, const Request& request, Workers& workers) {
  const dump::DumpLocation& location = planned.target.first();
  return {load_trees(planned, request, workers),
          request.view,
          {{location.step, location.rank}, location.rank_folder, location.path, request.has_golden()}};
}

void match(const mapping::Matcher& matcher, Result& result, Workers& workers) {
  matcher.match_nodes(result, workers);
  result.nodes.resize(static_cast<std::size_t>(result.target.size()));
  matcher.match_items(result, [&](NodeId id, std::span<const mapping::ItemMatch> items) {
    result[id].pairs.reserve(items.size());
    for (const mapping::ItemMatch& item : items) {
      const bool is_unmatched_row = result.view == View::kTable && item.golden == nullptr;
      result[id].pairs.push_back({item, is_unmatched_row ? Status::kUnmatched : Status::kPass});
    }
  });
}

void check_overflow(Result& result, diagnosis::Execution& target) {
  mark_abnormal(result.target, target);
  const diagnosis::NanTrace trace = trace_nans(target);
  result.target_overflow = overflow_levels(result.target, target, trace);
  result.summary.is_overflow_checked = true;
  if (const std::optional<diagnosis::StepIndex> source = trace.first_source) {
    const diagnosis::Step& step = target.steps[*source];
    result.summary.overflow_onset = {std::string(step.name), *source,
                                     is_communication(result.target[node_id(step)]),
                                     hides_calls(result.target, node_id(step))};
  }

  diagnosis::Execution golden = execution_of(result.golden);
  mark_abnormal(result.golden, golden);
  result.golden_overflow = overflow_levels(result.golden, golden, trace_nans(golden));
}

/// The error that rises at a leaf mostly began beside it, so this names the module that holds each leaf.
std::vector<std::string> modules_around(const std::vector<diagnosis::Finding>& suspects,
                                        const ModuleTree& tree) {
  std::vector<std::string> names;
  for (const diagnosis::Finding& suspect : suspects) {
    const Node& node = tree[static_cast<NodeId>(suspect.id)];
    const bool has_holder = node.children.empty() && node.parent != kNoNode &&
                            tree[node.parent].kind == NodeKind::kModule &&
                            tree[node.parent].parent != kNoNode;
    const std::string& name = has_holder ? tree[node.parent].name : node.name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

/// Marks the named node, and the tensor of it that shows the fault.
void mark_first_divergence(const diagnosis::Comparison& comparison, Result& result) {
  const std::optional<diagnosis::Finding>& first = result.summary.diagnosis.first_divergence;
  if (!first) return;
  NodeResult& node = result[static_cast<NodeId>(first->id)];
  node.is_accused = true;
  // For a joined node, the name is that of one of its members.
  result[result.target.find(first->name)].is_accused = true;
  result.summary.named_node_passes = node.status == Status::kPass;
  const diagnosis::Step& step = comparison.steps[first->step];
  const auto shows_cause = [&](const ItemPair& pair) {
    return result.summary.diagnosis.explanation.cause == diagnosis::Cause::kWeights
               ? pair.target->form->group == dump::ItemGroup::kParameter
               : pair.is_tensor_result();
  };
  const auto shown = comparison.pairs[first->pair].step == first->step && !node.pairs.empty()
                         ? node.pairs.begin() + static_cast<std::ptrdiff_t>(first->pair - step.first_pair)
                         : std::ranges::find_if(node.pairs, shows_cause);
  if (shown != node.pairs.end()) shown->note(Reason::kStartsHere);
}

/// msprobe's rules pass integers whatever they hold.
void mark_differing_inputs(const diagnosis::Comparison& comparison, Result& result) {
  if (result.summary.diagnosis.verdict != Verdict::kInputsDiffer) return;
  for (std::size_t i = 0; i < comparison.pairs.size(); ++i) {
    const diagnosis::Pair& pair = comparison.pairs[i];
    const bool is_other_index = pair.role == diagnosis::Role::kInput && pair.is_discrete && pair.error > 0;
    const diagnosis::Step& step = comparison.steps[pair.step];
    if (is_other_index) result[node_id(step)].pairs[i - step.first_pair].mark(Reason::kValue);
  }
}

/// Moves the values of each step to its node, so that the summary stays small.
void keep_diagnosis(diagnosis::Diagnosis found, const diagnosis::Comparison& comparison, Result& result) {
  const auto node_at = [&](std::size_t step) -> NodeResult& {
    return result.nodes[comparison.steps[step].id];
  };
  const std::vector<double> earlier = std::exchange(found.earlier_errors, {});
  for (std::size_t step = 0; step < earlier.size(); ++step) {
    node_at(step).jump_limit = status_jump_limit(found, earlier[step]);
    node_at(step).is_shifted = comparison.steps[step].is_shifted;
  }
  for (const diagnosis::StepError& error : std::exchange(found.errors, {})) {
    NodeResult& node = node_at(error.step);
    node.error = error.error;
    if (!error.pairs_up) node.jump_limit = std::max(node.jump_limit, error.error);
    if (error.jumps) node.jump_limit = std::min(node.jump_limit, std::max(found.floor, error.earlier));
  }

  Summary& summary = result.summary;
  if (found.from_statistics) summary.suspect_modules = modules_around(found.suspects, result.target);
  if (found.first_divergence) {
    const auto id = static_cast<NodeId>(found.first_divergence->id);
    if (result.partners[id] != kNoNode)
      summary.diverging_partner = label_of_node(result.golden, result.partners[id]);
    const Node* const module = module_around(result.target, id);
    summary.diverging_path = (module == nullptr ? result.target[id] : *module).parts.path;
    if (module != nullptr)
      summary.diverging_module = fmt::format("{} ({})", module->parts.path, module->parts.class_name);
  }
  summary.diagnosis = std::move(found);
}

std::unique_ptr<ModuleComparison> judge_result(Result& result, const Request& request, Workers& workers) {
  mark_ignored_items(result);
  auto comparison = std::make_unique<ModuleComparison>(result);
  comparison->omissions = find_omissions(result, *comparison);
  comparison->coverage.is_partial = request.gates.allows_partial;
  result.target_overflow = NodeValues<OverflowLevel>(result.target);
  result.golden_overflow = NodeValues<OverflowLevel>(result.golden);
  if (request.checks_overflow || result.mode() == dump::DumpMode::kNanCheck)
    check_overflow(result, *comparison);
  if (!request.has_golden() && !request.gates.empty()) result.masked = find_masked_tensors(result.target);
  keep_diagnosis(locate(*comparison, request.tolerance, workers), *comparison, result);
  result.summary.error_onset = find_error_onset(result, *comparison);
  result.for_next_step = describe_for_next_step(result, *comparison);
  if (request.has_golden()) {
    mark_differing_inputs(*comparison, result);
    count_shapes(*comparison, result);
    judge_statuses(result);
    describe_coverage(result, request);
  } else if (result.replay_coverage) {
    judge_replay_statuses(result, request.tolerance);
  }
  note_failed_replays(result, request.tolerance);
  mark_first_divergence(*comparison, result);
  // Only a gate needs the comparison again, and writing the result needs the memory.
  return request.gates.empty() ? nullptr : std::move(comparison);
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

class ModuleRunner {
 public:
  ModuleRunner(const Request& request, Job& job, const ResultSink& sink)
      : request_(request), job_(job), sink_(sink), matcher_(request), plan_(plan_dump_pairs(request, job)) {}

  Run run() && {
    const std::vector<mapping::DumpPair>& planned = plan_.pairs;
    for (std::span<const mapping::DumpPair> left = planned; !left.empty();) {
      const std::size_t size = wave_size(left, job_.workers.jobs());
      work_on(left.first(size), planned.size() == 1 ? job_.progress : Progress());
      left = left.subspan(size);
      job_.explain(fmt::format("{} of {} done", run_.results.size(), count_of(planned.size(), "dump")));
      if (job_.progress) job_.progress(run_.results.size(), planned.size());
    }
    stop_worker_processes(job_);
    matcher_.warn_of_unused_rules(job_);
    run_.gaps = plan_.gaps;
    run_.layer_mapping = matcher_.layer_mapping();
    if (gate_) run_.gate = std::move(*gate_).finish(job_);
    return std::move(run_);
  }

 private:
  void work_on(std::span<const mapping::DumpPair> wave, const Progress& progress) {
    Workers& workers = job_.workers;
    job_.explain("reading " + wave.front().target.first().path);
    std::vector<Result> results =
        workers.map(wave.size(), [&](std::size_t i) { return load_result(wave[i], request_, workers); });
    if (run_.results.empty()) prepare(results.front());
    job_.explain("comparing");
    workers.for_each(results.size(), [&](std::size_t i) { match(matcher_, results[i], workers); });
    if (request_.has_golden() || request_.view == View::kTable) examine_tensor_files(results, job_, progress);
    const std::vector<std::unique_ptr<ModuleComparison>> comparisons = judge_step_by_step(results);
    job_.explain("writing");
    for (std::size_t i = 0; i < results.size(); ++i) hand_over(results[i], comparisons[i].get());
    // Freeing a million small blocks is a tenth of the work, so the workers share that too.
    workers.for_each(2 * results.size(), [&](std::size_t i) {
      (i % 2 == 0 ? results[i / 2].target : results[i / 2].golden) = {};
    });
  }

  /// The ranks of a step are judged side by side. Each builds on its own step before.
  std::vector<std::unique_ptr<ModuleComparison>> judge_step_by_step(std::span<Result> results) {
    std::vector<std::unique_ptr<ModuleComparison>> comparisons;
    while (!results.empty()) {
      const std::optional<std::uint64_t> step = results.front().summary.step;
      const std::span<Result> ranks(results.begin(), std::ranges::find_if(results, [&](const Result& result) {
                                      return result.summary.step != step;
                                    }));
      for (Result& result : ranks) {
        const std::optional<EarlierStep>& last = last_steps_[result.summary.rank];
        if (last && step == last->number + 1) result.earlier_step = last;
      }
      std::ranges::move(
          job_.workers.map(ranks.size(),
                           [&](std::size_t i) { return judge_result(ranks[i], request_, job_.workers); }),
          std::back_inserter(comparisons));
      for (const Result& result : ranks) last_steps_[result.summary.rank] = result.for_next_step;
      results = results.subspan(ranks.size());
    }
    return comparisons;
  }

  void prepare(const Result& first) {
    run_.mode = first.mode();
    if (!request_.has_golden() && request_.view == View::kTable && run_.mode != dump::DumpMode::kTensor) {
      fail_file(first.summary.target_path,
                "has no tensors to replay, so compare needs a golden: -gp PATH, or bench_path in "
                "compare.json. To check the kernels without one, dump with the task `tensor`");
    }
    if (!request_.gates.empty()) gate_.emplace(prepare_gate(request_, plan_, run_.mode, job_));
    matcher_.prepare(first, job_);
  }

  void hand_over(const Result& result, const ModuleComparison* comparison) {
    for (const std::string& warning : result.warnings) {
      if (said_.insert(warning).second) job_.warn(warning);
    }
    for (const FileError& error : result.unreadable) {
      if (said_.insert(error.path()).second) run_.unreadable.push_back(error);
    }
    if (request_.logs_tensors) log_tensors(result, job_);
    matcher_.record_use(result);
    if (gate_) apply_gate(*gate_, *comparison, result.summary, job_);
    run_.results.push_back(result.summary);
    sink_(result);
  }

  const Request& request_;
  Job& job_;
  const ResultSink& sink_;
  mapping::Matcher matcher_;
  mapping::DumpPlan plan_;
  std::optional<diagnosis::Gate> gate_;
  std::set<std::string> said_;
  std::map<std::optional<std::uint64_t>, std::optional<EarlierStep>> last_steps_;  // by rank
  Run run_;
};

}  // namespace

const Summary& Run::leading() const {
  for (const Summary* origin : {find_origin(results), find_overflow_origin(results)}) {
    if (origin != nullptr) return *origin;
  }
  return *std::ranges::max_element(results, {}, [](const Summary& summary) {
    return std::tuple(summary.diagnosis.verdict, summary.has_too_few_matches(),
                      !summary.diagnosis.gaps.empty(), summary.diagnosis.parted.has_value(),
                      summary.count(Status::kError) > 0,
                      !summary.has_golden && summary.count(Status::kWarning) > 0);
  });
}

Run run_comparison(const Request& request, Job& job, const ResultSink& sink) {
  return ModuleRunner(request, job, sink).run();
}

void serve_comparison(Job& job) { serve_tensor_files(job); }

}  // namespace ascendtool::compare::modules
