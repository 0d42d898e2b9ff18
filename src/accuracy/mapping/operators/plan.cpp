
#include <algorithm>
#include <array>
#include <map>

#include "accuracy/dump/path_hints.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/pairings.h"
#include "accuracy/mapping/operators/renaming.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using SharedFolder = std::shared_ptr<const dump::DumpFolder>;
using SharedNetwork = std::shared_ptr<const Network>;

bool has_json(const PairingRequest& request) {
  return !request.network_path.empty() || !request.quantisation_path.empty();
}

void check_options(const PairingRequest& request) {
  const bool has_network = !request.network_path.empty();
  if (!request.unfused_path.empty() && !has_network)
    fail("-cf needs -f, the network of the run with fusion on");
  if (!request.unfused_path.empty() && !request.quantisation_path.empty())
    fail("-cf and -q exclude each other");
  if (!request.range.empty() && !has_network) fail("-r needs -f, whose operator numbers it refers to");
  if (!request.select.empty() && !has_network) fail("-s needs -f, whose operator numbers it refers to");
  if (request.map_only && !has_json(request)) fail("-map needs -f or -q");
  if (!request.plain.pairs_path.empty() && has_json(request))
    fail("--pairs is for plain files, without -f or -q");
  if (request.plain.kind && has_json(request)) fail("--tensors is for plain files, without -f or -q");
  if (request.single && is_folder(request.network_path)) {
    fail("-op needs one file for -f, not a folder{}",
         dump::suggest_file("-f", request.network_path, is_network_name));
  }
}

bool holds_plain_files(const dump::DumpFolder& folder) {
  return !folder.has_dumps() && std::ranges::any_of(folder.file_names(), is_plain_name);
}

/// Pairing by operator takes only its last run, and only its outputs count. Converted files that have the
/// same names on both sides can all be compared.
bool are_converted_twins(const dump::DumpFolder& target, const dump::DumpFolder& golden) {
  const auto loses_files = [](const dump::DumpEntry& entry) {
    const auto is_output = [](const dump::ConvertedTensor& tensor) {
      return contains(tensor.real_name, ".output.");
    };
    return !entry.converted.empty() &&
           (!entry.earlier_paths.empty() || std::ranges::none_of(entry.converted, is_output));
  };
  return std::ranges::any_of(target.dumps(), loses_files) && target.file_names() == golden.file_names();
}

[[noreturn]] void fail_plain_against_dumps(const dump::DumpFolder& target, const dump::DumpFolder& golden) {
  // A run's folder often has the model's input.bin beside the dumps.
  std::vector<std::string> below;
  for (dump::DumpDirectory& directory : dump::find_dump_directories(target.path()))
    below.push_back(std::move(directory.path));
  if (below.empty()) fail_file(golden.path(), "holds device dumps, which belong on the side of -m, with -f");
  fail_file(target.path(), "holds plain tensor files, and {} device dumps; did you mean {}?", golden.path(),
            dump::choices_for("-m", below));
}

std::unique_ptr<Pairing> plan_without_json(const PairingRequest& request, Job& job) {
  if (!is_folder(request.target_path) || !is_folder(request.golden_path)) return pair_with_file(request, job);
  if (!request.plain.pairs_path.empty()) return pair_plain_folders(request, job);
  dump::DumpFolder target(request.target_path, request.reading);
  dump::DumpFolder golden(request.golden_path, request.golden_reading());
  if (are_converted_twins(target, golden)) return pair_plain_folders(request, job);
  if (!holds_plain_files(target)) {
    target = find_target_dumps(std::move(target), request, job);
    if (request.plain.kind) fail("--tensors is for plain files, but {} holds dumps", target.path());
    if (holds_plain_files(golden) && !golden.has_arrays()) {
      throw FileError(golden.path(), "holds no .npy file; device dumps are compared with those, given -f");
    }
    return pair_by_stem(std::move(target), find_golden_dumps(std::move(golden), request, job), request);
  }
  if (golden.has_dumps()) fail_plain_against_dumps(target, golden);
  return pair_plain_folders(request, job);
}

SharedNetwork load_network(const std::string& path, const PairingRequest& request, Workers& workers) {
  const auto load = [&](const std::string& file) {
    return std::make_shared<Network>(read_network(file, request.reading.keep_slices, workers));
  };
  const std::shared_ptr<Network> network = load(path);
  if (request.network_path.empty()) return network;
  if (!request.quantisation_path.empty()) use_float_model_goldens(*network, load(request.quantisation_path));
  if (!request.unfused_path.empty()) use_unfused_goldens(*network, load(request.unfused_path));
  return network;
}

SharedFolder open_golden(const PairingRequest& request, Job& job) {
  return std::make_shared<dump::DumpFolder>(
      request.unfused_path.empty()
          ? open_golden_arrays(request, job)
          : find_golden_dumps({request.golden_path, request.golden_reading()}, request, job));
}

SharedFolder open_target(const PairingRequest& request, Job& job) {
  dump::DumpFolder folder(request.target_path, request.reading);
  if (!request.network_path.empty())
    return std::make_shared<dump::DumpFolder>(find_target_dumps(std::move(folder), request, job));
  if (folder.has_arrays()) return std::make_shared<dump::DumpFolder>(accept_folder(std::move(folder), job));
  fail_file(folder.path(), "holds no host array, which -q alone is for; device dumps need -f too{}",
            dump::suggest_folder("-m", folder.path(), is_plain_name));
}

std::unique_ptr<Pairing> plan_with_json(const PairingRequest& request, Job& job) {
  NetworkInputs inputs{request.network_path.empty() ? request.quantisation_path : request.network_path};
  // With tens of thousands of operators, the JSON takes as long to read as the two folders to list.
  std::array<std::function<void()>, 2> steps{
      [&] { inputs.network = load_network(inputs.network_path, request, job.workers); },
      [&] {
        inputs.target = open_target(request, job);
        inputs.golden = open_golden(request, job);
      }};
  job.workers.for_each(steps.size(), [&](std::size_t step) { steps[step](); });
  return pair_by_network(std::move(inputs), request, job);
}

Pairings plan_batch(const PairingRequest& request, Job& job) {
  Batch batch = find_batch(request, job);
  const SharedFolder golden = open_golden(request, job);
  std::map<std::string, SharedNetwork> networks;
  Pairings pairings;
  for (const BatchItem& item : batch.items) {
    SharedNetwork& network = networks[item.network_path];
    if (!network) network = load_network(item.network_path, request, job.workers);
    const SharedFolder target =
        std::make_shared<dump::DumpFolder>(accept_folder({item.dump_path, request.reading}, job));
    pairings.push_back(pair_by_network({item.network_path, network, target, golden}, request, job));
    pairings.back()->subject.name = item.name;
  }
  pairings.front()->subject.gaps = std::move(batch.gaps);
  return pairings;
}

}  // namespace

Pairings plan_pairings(const PairingRequest& request, Job& job) {
  check_options(request);
  check_paths(request);
  if (is_folder(request.network_path)) return plan_batch(request, job);
  Pairings pairings;
  pairings.push_back(has_json(request) ? plan_with_json(request, job) : plan_without_json(request, job));
  return pairings;
}

}  // namespace ascendtool::mapping
