#include "accuracy/compare/modules/tensor_files.h"

#include <algorithm>
#include <map>
#include <set>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/part_layouts.h"
#include "accuracy/compare/modules/replay_plan.h"
#include "accuracy/compare/modules/tensor_sources.h"
#include "accuracy/metrics/result_fields.h"
#include "base/parallel/shared_map.h"

namespace ascendtool::replay {

ASCENDTOOL_ALL_FIELDS(Argument, key, is_tensor, text)
ASCENDTOOL_ALL_FIELDS(Call, family, name, arguments, output_path, gradient_path)
ASCENDTOOL_ALL_FIELDS(Replay, residual, rounding, slack, trust, is_partial, has_guessed_settings,
                      has_guessed_formula, pattern, other_setting, unreadable)
ASCENDTOOL_ALL_FIELDS(QuantisedWeightError, error, rounding)

}  // namespace ascendtool::replay

namespace ascendtool::mapping {

ASCENDTOOL_ALL_FIELDS(Padding, target, golden)
ASCENDTOOL_ALL_FIELDS(ShapeRules, paddings, swapped_extents, is_port, is_weight, is_transposed)

}  // namespace ascendtool::mapping

namespace ascendtool::compare::modules {

ASCENDTOOL_ALL_FIELDS(TensorSource, paths, derivation, joined_axis, lengths, groups)
ASCENDTOOL_ALL_FIELDS(TensorComparison, shapes_differ, is_single, closeness, dequantised)

namespace {

/// Below this error of a whole fused weight, its parts are not read again.
constexpr double kNegligibleError = 1e-4;

struct FilePair {
  TensorSource target;
  TensorSource golden;
  mapping::ShapeRules rules;
  double saturation = 0;
  bool judges_parts = false;  ///< set for weights and gradients
};

/// A task either measures a pair of files, or replays a call.
struct FileTask {
  std::optional<FilePair> files;
  std::optional<replay::Call> call;  ///< with `files`, it dequantises their weight
  std::optional<replay::Call> golden_call;
};

struct Outcome {
  std::optional<TensorComparison> tensors;
  std::vector<FileError> unreadable;
  replay::Replay replay;
};

ASCENDTOOL_ALL_FIELDS(FilePair, target, golden, rules, saturation, judges_parts)
ASCENDTOOL_ALL_FIELDS(FileTask, files, call, golden_call)
ASCENDTOOL_ALL_FIELDS(Outcome, tensors, unreadable, replay)

std::vector<std::string> input_files(const FileTask& task) {
  if (task.files) {
    std::vector<std::string> paths = task.files->target.paths;
    paths.insert(paths.end(), task.files->golden.paths.begin(), task.files->golden.paths.end());
    return paths;
  }
  std::vector<std::string> paths{task.call->output_path};
  for (const replay::Argument& argument : task.call->arguments) {
    if (argument.is_tensor) paths.push_back(argument.text);
  }
  return paths;
}

std::optional<StoredTensor> open_tensor(const TensorSource& source, std::vector<FileError>& unreadable) {
  try {
    return open_source(source);
  } catch (const FileError& error) {
    unreadable.push_back(error);
    return std::nullopt;
  }
}

/// A fault in one part of a fused weight, or of its gradient, must not drown in the other parts.
void take_error_of_worst_part(const AlignedPair& pair, const FilePair& files, const StoredTensor& joined,
                              metrics::Closeness& whole, Workers& workers) {
  const TensorSource& source =
      files.target.derivation == dump::Derivation::kJoined ? files.target : files.golden;
  // Aligning may have transposed a weight. An activation keeps its features last.
  const Shape& shape = pair.target.view.shape;
  const std::size_t axis = !files.rules.is_weight       ? shape.size() - 1
                           : shape == joined.view.shape ? source.joined_axis
                                                        : 1 - source.joined_axis;
  for (const AlignedPair& part : split_into_parts(pair, source, axis)) {
    const metrics::Closeness own =
        metrics::measure_closeness(part.target.view, part.golden.view, files.saturation, workers);
    if (own.error > whole.error) std::tie(whole.error, whole.traits) = std::pair(own.error, own.traits);
  }
}

TensorComparison compare_tensors(const StoredTensor& target, const StoredTensor& golden,
                                 const FilePair& files, Workers& workers) {
  if (!target.skip_reason.empty()) return {};
  const std::optional<AlignedPair> pair = align_views(target.view, golden.view, files.rules);
  if (!pair) return {.shapes_differ = true};
  metrics::Closeness closeness =
      metrics::measure_closeness(pair->target.view, pair->golden.view, files.saturation, workers);
  const bool is_target_joined = files.target.derivation == dump::Derivation::kJoined;
  if (files.judges_parts && closeness.error > kNegligibleError &&
      (is_target_joined || files.golden.derivation == dump::Derivation::kJoined))
    take_error_of_worst_part(*pair, files, is_target_joined ? target : golden, closeness, workers);
  return {false, pair->target.view.count() == 1, closeness};
}

Outcome work_on_files(const FileTask& task, Workers& workers) {
  if (!task.files) return {.replay = replay::replay_call(*task.call, task.golden_call, workers)};
  Outcome outcome;
  const std::optional<StoredTensor> target = open_tensor(task.files->target, outcome.unreadable);
  const std::optional<StoredTensor> golden = open_tensor(task.files->golden, outcome.unreadable);
  if (!target || !golden) return outcome;
  try {
    outcome.tensors = compare_tensors(*target, *golden, *task.files, workers);
    if (task.call) outcome.tensors->dequantised = replay::compare_quantised_weight(*task.call, workers);
  } catch (const FileError& error) {
    outcome.unreadable.push_back(error);
  }
  return outcome;
}

std::optional<FilePair> files_of(const Result& result, NodeId id, const ItemPair& pair) {
  if (result.mode() != dump::DumpMode::kTensor || !pair.is_of_tensors() || !pair.target->has_file() ||
      !pair.golden->has_file())
    return std::nullopt;
  const PartLayout* const layout = layout_of(result, id);
  return FilePair{
      source_of(result.target, *pair.target, layout), source_of(result.golden, *pair.golden, layout),
      result.conventions.rules_for(result.target[id], result.golden[pair.golden_node], *pair.target->form),
      saturation_of(*pair.target->form),
      pair.target->form->group == dump::ItemGroup::kParameter || result.target[id].parts.is_gradient()};
}

/// Says where an Outcome belongs: to a pair, or to a replay.
struct Destination {
  ItemPair* pair = nullptr;
  const dump::Item* checked = nullptr;
  std::string kind;
};

/// The tasks of one result. A call is replayed right after its tensors were measured, while they are cached.
struct FileTasks {
  std::vector<FileTask> tasks;
  std::vector<Destination> destinations;
  diagnosis::ReplayCoverage coverage;

  void add_node(Result& result, NodeId id) {
    for (ItemPair& pair : result[id].pairs) {
      std::optional<FilePair> files = files_of(result, id, pair);
      if (!files) continue;
      tasks.push_back({std::move(files), plan_dequantising(result, id, pair)});
      destinations.push_back({&pair});
    }
    for (PlannedReplay& planned : plan_replays(result, id)) {
      if (planned.call.name.empty()) {
        ++coverage.not_replayed[planned.kind];
        continue;
      }
      tasks.push_back({std::nullopt, std::move(planned.call), std::move(planned.golden)});
      destinations.push_back({nullptr, planned.checked, std::move(planned.kind)});
    }
  }
};

void store_measurement(Outcome& outcome, ItemPair& pair, Result& result) {
  if (outcome.tensors) pair.tensors = std::make_unique<TensorComparison>(*outcome.tensors);
  if (!outcome.unreadable.empty()) pair.mark(Reason::kUnreadable);
  std::ranges::move(outcome.unreadable, std::back_inserter(result.unreadable));
}

/// A file that is unreadable for a replay may already be known from its own pair, or from another replay.
void add_unreadable_once(std::span<const Outcome> outcomes, Result& result) {
  std::set<std::string> known;
  for (const FileError& error : result.unreadable) known.insert(error.path());
  for (const Outcome& outcome : outcomes) {
    for (const FileError& error : outcome.replay.unreadable) {
      if (known.insert(error.path()).second) result.unreadable.push_back(error);
    }
  }
  result.summary.unreadable_files = result.unreadable.size();
}

void store_outcomes(FileTasks& planned, std::span<Outcome> outcomes, Result& result) {
  diagnosis::ReplayCoverage& coverage = result.replay_coverage.emplace(std::move(planned.coverage));
  std::map<std::pair<std::string_view, double>, std::vector<std::size_t>> by_kind;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Destination& destination = planned.destinations[i];
    if (destination.pair != nullptr) {
      store_measurement(outcomes[i], *destination.pair, result);
    } else if (outcomes[i].replay.residual) {
      // What the formulas guess of a quantised kernel is the same for all its layers, whatever their class.
      const replay::Replay& replay = outcomes[i].replay;
      by_kind[{replay.slack > 1 ? std::string_view() : destination.kind, replay.rounding * replay.slack}]
          .push_back(i);
    } else {
      ++coverage.not_replayed[destination.kind];
    }
  }
  add_unreadable_once(outcomes, result);
  for (const auto& [kind, positions] : by_kind) {
    std::vector<const replay::Replay*> replays;
    for (const std::size_t position : positions) replays.push_back(&outcomes[position].replay);
    std::vector<std::optional<replay::Judgement>> judgements = replay::judge_kind(replays);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Destination& destination = planned.destinations[positions[i]];
      ++(judgements[i] ? coverage.replayed : coverage.not_replayed[destination.kind]);
      if (judgements[i]) result.replays.emplace(destination.checked, std::move(*judgements[i]));
    }
  }
}

}  // namespace

void examine_tensor_files(std::span<Result> results, Job& job, const Progress& progress) {
  if (std::ranges::none_of(results,
                           [](const Result& result) { return result.mode() == dump::DumpMode::kTensor; }))
    return;
  std::vector<FileTasks> planned = job.workers.map(results.size(), [&](std::size_t i) {
    FileTasks tasks;
    if (results[i].mode() != dump::DumpMode::kTensor) return tasks;
    find_part_layouts(results[i], job.workers);
    for (const NodeId id : results[i].target.dump_order) tasks.add_node(results[i], id);
    return tasks;
  });
  std::vector<FileTask> tasks;
  for (FileTasks& of_result : planned)
    std::ranges::move(std::exchange(of_result.tasks, {}), std::back_inserter(tasks));
  std::vector<Outcome> outcomes = map_shared(
      job, tasks, [&](const FileTask& task) { return work_on_files(task, job.workers); }, progress);
  std::span<Outcome> left(outcomes);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].mode() != dump::DumpMode::kTensor) continue;
    store_outcomes(planned[i], left.first(planned[i].destinations.size()), results[i]);
    left = left.subspan(planned[i].destinations.size());
  }
}

std::optional<diagnosis::OpenPair> open_tensor_files(const Result& result, NodeId id, const ItemPair& pair) {
  const std::optional<FilePair> files = files_of(result, id, pair);
  if (!files) return std::nullopt;
  const StoredTensor target = open_source(files->target);
  if (!target.skip_reason.empty()) return std::nullopt;
  const std::optional<AlignedPair> aligned =
      align_views(target.view, open_source(files->golden).view, files->rules);
  return aligned ? std::optional(diagnosis::OpenPair{*aligned, aligned->target.view.count()}) : std::nullopt;
}

void serve_tensor_files(Job& job) {
  serve_shared<FileTask>(job, [&](const FileTask& task) { return work_on_files(task, job.workers); });
}

}  // namespace ascendtool::compare::modules
