#include "accuracy/compare/modules/tensor_files.h"

#include <algorithm>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/dump/plain_files.h"
#include "accuracy/metrics/result_fields.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"

namespace ascendtool::compare::modules {

ASCENDTOOL_ALL_FIELDS(TensorComparison, shapes_differ, is_single, closeness)

namespace {

struct FilePair {
  std::string target_path;
  std::string golden_path;
  double saturation = 0;
};

struct Outcome {
  std::optional<TensorComparison> tensors;
  std::vector<FileError> unreadable;
};

ASCENDTOOL_ALL_FIELDS(FilePair, target_path, golden_path, saturation)
ASCENDTOOL_ALL_FIELDS(Outcome, tensors, unreadable)
std::vector<std::string> input_files(const FilePair& files) { return {files.target_path, files.golden_path}; }

/// Old dumpers write -1 for a tensor that they did not save.
bool has_file(const dump::Item& item) { return !item.text.empty() && item.text != "-1"; }

std::optional<StoredTensor> open_tensor(const std::string& path, std::vector<FileError>& unreadable) {
  try {
    return dump::read_plain_tensor(path);
  } catch (const FileError& error) {
    unreadable.push_back(error);
    return std::nullopt;
  }
}

bool have_one_shape(const TensorView& target, const TensorView& golden) {
  return traits(target.type).is_complex() == traits(golden.type).is_complex() &&
         without_ones(target.shape) == without_ones(golden.shape);
}

TensorComparison compare_tensors(const StoredTensor& target, const StoredTensor& golden, double saturation,
                                 Workers& workers) {
  if (!target.skip_reason.empty()) return {};
  if (!have_one_shape(target.view, golden.view)) return {.shapes_differ = true};
  return {false, target.view.count() == 1,
          metrics::measure_closeness(target.view, golden.view, saturation, workers)};
}

Outcome compare_files(const FilePair& files, Workers& workers) {
  Outcome outcome;
  const std::optional<StoredTensor> target = open_tensor(files.target_path, outcome.unreadable);
  const std::optional<StoredTensor> golden = open_tensor(files.golden_path, outcome.unreadable);
  try {
    if (target && golden) outcome.tensors = compare_tensors(*target, *golden, files.saturation, workers);
  } catch (const FileError& error) {
    outcome.unreadable.push_back(error);
  }
  return outcome;
}

std::optional<FilePair> files_of(const Result& result, const ItemPair& pair) {
  if (result.mode() != dump::DumpMode::kTensor || !pair.is_of_tensors() || !has_file(*pair.target) ||
      !has_file(*pair.golden))
    return std::nullopt;
  return FilePair{join_path(result.target.source.tensor_folder, pair.target->text),
                  join_path(result.golden.source.tensor_folder, pair.golden->text),
                  saturation_of(*pair.target->form)};
}

/// Says where an Outcome belongs.
struct Destination {
  Result* result;
  ItemPair* pair;
};

void list_pairs(Result& result, std::vector<Destination>& destinations, std::vector<FilePair>& files) {
  for (const NodeId id : result.target.dump_order) {
    for (ItemPair& pair : result[id].pairs) {
      std::optional<FilePair> found = files_of(result, pair);
      if (!found) continue;
      destinations.push_back({&result, &pair});
      files.push_back(std::move(*found));
    }
  }
}

void store(const Outcome& outcome, const Destination& destination) {
  if (outcome.tensors) destination.pair->tensors = std::make_unique<TensorComparison>(*outcome.tensors);
  if (!outcome.unreadable.empty()) destination.pair->mark(Reason::kUnreadable);
  std::ranges::copy(outcome.unreadable, std::back_inserter(destination.result->unreadable));
  destination.result->summary.unreadable_files += outcome.unreadable.size();
}

}  // namespace

void compare_tensor_files(std::span<Result> results, Job& job, const Progress& progress) {
  std::vector<Destination> destinations;
  std::vector<FilePair> files;
  for (Result& result : results) {
    if (result.mode() == dump::DumpMode::kTensor) list_pairs(result, destinations, files);
  }
  if (files.empty()) return;
  const std::vector<Outcome> outcomes = map_shared(
      job, files, [&](const FilePair& pair) { return compare_files(pair, job.workers); }, progress);
  for (std::size_t i = 0; i < destinations.size(); ++i) store(outcomes[i], destinations[i]);
}

std::optional<diagnosis::OpenPair> open_tensor_files(const Result& result, const ItemPair& pair) {
  const std::optional<FilePair> files = files_of(result, pair);
  if (!files) return std::nullopt;
  const StoredTensor target = dump::read_plain_tensor(files->target_path);
  const StoredTensor golden = dump::read_plain_tensor(files->golden_path);
  if (!target.skip_reason.empty() || !have_one_shape(target.view, golden.view)) return std::nullopt;
  return diagnosis::OpenPair{{{target.view}, {golden.view}}, target.view.count()};
}

void serve_tensor_files(Job& job) {
  serve_shared<FilePair>(job, [&](const FilePair& pair) { return compare_files(pair, job.workers); });
}

}  // namespace ascendtool::compare::modules
