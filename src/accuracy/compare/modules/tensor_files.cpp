#include "accuracy/compare/modules/tensor_files.h"

#include <algorithm>
#include <limits>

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
    return dump::read_described_tensor(path);
  } catch (const FileError& error) {
    unreadable.push_back(error);
    return std::nullopt;
  }
}

TensorComparison compare_tensors(const StoredTensor& target, const StoredTensor& golden, double saturation,
                                 Workers& workers) {
  if (!target.obstacle.empty()) return {};
  const bool same_kind = traits(target.view.type).is_complex() == traits(golden.view.type).is_complex();
  if (!same_kind || without_ones(target.view.shape) != without_ones(golden.view.shape))
    return {.shapes_differ = true};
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

/// Where an outcome belongs.
struct Place {
  Result* result;
  ItemPair* pair;
};

void list_pairs(Result& result, std::vector<Place>& places, std::vector<FilePair>& files) {
  for (const NodeId id : result.target.dump_order) {
    for (ItemPair& pair : result[id].pairs) {
      if (!pair.is_of_tensors() || !has_file(*pair.target) || !has_file(*pair.golden)) continue;
      places.push_back({&result, &pair});
      files.push_back({join_path(result.target.source.tensor_folder, pair.target->text),
                       join_path(result.golden.source.tensor_folder, pair.golden->text),
                       saturation_of(*pair.target)});
    }
  }
}

void put(const Outcome& outcome, const Place& place) {
  if (outcome.tensors) place.pair->tensors = std::make_unique<TensorComparison>(*outcome.tensors);
  if (!outcome.unreadable.empty()) place.pair->mark(Reason::kUnreadable);
  std::ranges::copy(outcome.unreadable, std::back_inserter(place.result->unreadable));
  place.result->summary.unreadable_files += outcome.unreadable.size();
}

}  // namespace

void compare_tensor_files(std::span<Result> results, Job& job, const Progress& progress) {
  std::vector<Place> places;
  std::vector<FilePair> files;
  for (Result& result : results) {
    if (result.mode() == dump::DumpMode::kTensor) list_pairs(result, places, files);
  }
  if (files.empty()) return;
  const std::vector<Outcome> outcomes = map_shared(
      job, files, [&](const FilePair& pair) { return compare_files(pair, job.workers); }, progress);
  for (std::size_t i = 0; i < places.size(); ++i) put(outcomes[i], places[i]);
}

void serve_tensor_files(Job& job) {
  serve_shared<FilePair>(job, [&](const FilePair& pair) { return compare_files(pair, job.workers); });
}

double saturation_of(const dump::Item& item) {
  const std::optional<ElementType> type = item.form->element_type;
  return type ? traits(*type).saturation : std::numeric_limits<double>::infinity();
}

}  // namespace ascendtool::compare::modules
