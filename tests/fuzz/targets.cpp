#include "fuzz/targets.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "accuracy/dump/file_sets.h"
#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/npz.h"
#include "accuracy/dump/formats/op_debug.h"
#include "accuracy/dump/formats/safetensors.h"
#include "accuracy/dump/formats/torch_archive.h"
#include "accuracy/dump/formats/torch_file.h"
#include "accuracy/dump/operator_dump.h"
#include "accuracy/mapping/modules/tree/tree.h"
#include "accuracy/mapping/operators/network.h"
#include "accuracy/metrics/value_summary.h"
#include "base/error.h"
#include "base/formats/yaml.h"
#include "base/text/text.h"
#include "fusion/advice.h"
#include "fusion/pass_record.h"
#include "fuzz/seeds.h"
#include "profile/import/capture_reader.h"
#include "profile/store/bytes.h"
#include "support/container_files.h"

namespace ascendtool::test {
namespace {

/// A `.pt` view may repeat its storage a billion times, which is allowed, and slow.
constexpr std::int64_t kMaxValuesVisited = 1 << 16;
constexpr std::size_t kMaxTensorsVisited = 16;
/// This size splits a small trace into chunks, as a large one would be split.
constexpr std::size_t kTraceChunkBytes = 256;
constexpr std::size_t kRecordsPerSortedRun = 8;

void visit_values(const StoredTensor& tensor) {
  if (!tensor.skip_reason.empty() || tensor.view.count() > kMaxValuesVisited) return;
  Workers one_thread(1);
  const std::optional<LogicalTensor> restored = restore(tensor, {&tensor.original_shape, 1}, std::nullopt);
  metrics::summarise_values(restored ? restored->view : tensor.view, one_thread);
}

void read_dump(std::string_view bytes, const Scratch& scratch) {
  const dump::DumpFile file =
      dump::read_dump_file(scratch.write("dump", bytes), dump::DumpVersion::kOneOrTwo);
  const dump::OperatorDump tensors = dump::tensors_of(file);
  for (const StoredTensor& tensor : tensors.inputs) visit_values(tensor);
  for (const StoredTensor& tensor : tensors.outputs) visit_values(tensor);
  if (file.operator_name == "OpDebug") dump::op_debug_records(file);
}

void read_npy(std::string_view bytes, const Scratch& scratch) {
  visit_values(dump::read_npy(scratch.write("array.npy", bytes)));
}

void visit_tensors(const std::vector<dump::NamedTensor>& tensors) {
  for (const dump::NamedTensor& named :
       std::span(tensors).first(std::min(tensors.size(), kMaxTensorsVisited))) {
    if (!named.damage) visit_values(named.open());
  }
}

/// A bare pickle is put into an archive, because most changes to an archive make it unreadable.
void read_pickle(std::string_view bytes, const Scratch& scratch) {
  std::string path = scratch.write("tensor.pt", bytes);
  if (!dump::may_be_torch_file(File(path))) {
    const std::string storage(4096, '\1');
    path = scratch.write("tensor.pt", zip_bytes({{"a/data.pkl", std::string(bytes)}, {"a/data/0", storage}}));
  }
  visit_tensors(dump::read_torch_file(path));
}

void read_safetensors(std::string_view bytes, const Scratch& scratch) {
  visit_tensors(dump::read_safetensors(scratch.write("model.safetensors", bytes)));
}

void read_npz(std::string_view bytes, const Scratch& scratch) {
  visit_tensors(dump::read_npz(scratch.write("arrays.npz", bytes)));
}

void read_shard_index(std::string_view bytes, const Scratch& scratch) {
  dump::read_shard_index(scratch.write("model.safetensors.index.json", bytes));
}

void read_dump_json(std::string_view bytes, const Scratch& scratch) {
  constexpr std::array<std::string_view, 3> kNames{"dump.json", "construct.json", "stack.json"};
  const std::vector<std::string_view> files = split(bytes, kFuzzSeparator);
  for (std::size_t i = 0; i < kNames.size(); ++i)
    scratch.write(kNames[i], i < files.size() ? files[i] : "{}");
  std::vector<std::string> warnings;
  mapping::build_tree(dump::read_framework_dump(scratch.path(kNames[0]), ""), warnings);
}

/// Uses the model as `compare -f` does. That refuses some models, such as all ONNX, and `advise` must still
/// get them.
void look_for_goldens(const std::string& path, Workers& workers) try {
  const mapping::Network network = mapping::read_network(path, false, workers);
  for (std::size_t op = 0; op < network.operators().size(); ++op)
    mapping::find_golden(network, op, 0, [](std::string_view) { return false; });
} catch (const Error&) {
  return;
}

void read_model(std::string_view bytes, const Scratch& scratch) {
  const std::string path = scratch.write("model", bytes);
  Job job(1);
  look_for_goldens(path, job.workers);
  fusion::advise({.model_path = path, .keeps_original_names = true}, job);
}

void read_passes(std::string_view bytes, const Scratch& scratch) {
  fusion::read_pass_record(scratch.write("fusion_result.json", bytes));
}

void read_capture(const profile::CaptureFiles& files, const Scratch& scratch) {
  Workers one_thread(1);
  profile::read_capture(files, {.sorting = {scratch.path(), kRecordsPerSortedRun},
                                .traces = {.workers = one_thread, .chunk_bytes = kTraceChunkBytes}});
}

void read_trace(std::string_view bytes, const Scratch& scratch) {
  read_capture({.trace = {scratch.write("trace_view.json", bytes)}}, scratch);
}

/// The input is the file's name in a PyTorch profile, and then its content.
void read_profile_file(std::string_view bytes, const Scratch& scratch) {
  const std::vector<std::string_view> parts = split(bytes, kFuzzSeparator);
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || c == '.'; };
  if (parts.size() != 2 || parts[0].size() < 3 || parts[0].size() > 64 ||
      !std::ranges::all_of(parts[0], is_plain))
    return;
  std::filesystem::remove_all(scratch.path("profile"));
  scratch.write(fmt::format("profile/{}/{}", profile::kFrameworkOutput, parts[0]), parts[1]);
  read_capture(profile::framework_files(scratch.path("profile")), scratch);
}

template <class Item>
void read_items(std::string_view block) {
  constexpr std::int64_t kResolutionNs = 1024;
  std::vector<Item> coarse;
  profile::append_coarsened(profile::decode_block<Item>(block), kResolutionNs, coarse);
  profile::encode_block<Item>(coarse);
}

/// The first byte gives the kind. Its next bit asks to compress the rest, which gets changes past the
/// checksum.
void read_store_block(std::string_view bytes, const Scratch& /*scratch*/) {
  if (bytes.empty()) return;
  const std::string block =
      (bytes[0] & 4) != 0 ? profile::compress(bytes.substr(1)) : std::string(bytes.substr(1));
  switch (static_cast<profile::BlockKind>(bytes[0] & 3)) {
    case profile::BlockKind::kSlices: return read_items<profile::SliceItem>(block);
    case profile::BlockKind::kSamples: return read_items<profile::SampleItem>(block);
    case profile::BlockKind::kFlows: return read_items<profile::FlowItem>(block);
  }
}

void visit_all(const YamlValue& value) {
  if (value.is_map()) {
    for (const auto& entry : value.entries()) visit_all(entry.second);
  } else if (value.is_list()) {
    for (const YamlValue& item : value.items()) visit_all(item);
  }
}

void read_yaml(std::string_view bytes, const Scratch& scratch) {
  visit_all(YamlValue::read(scratch.write("rules.yaml", bytes)));
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"dump", read_dump, dump_seeds},
    {"npy", read_npy, npy_seeds},
    {"pickle", read_pickle, pickle_seeds},
    {"safetensors", read_safetensors, safetensors_seeds},
    {"npz", read_npz, npz_seeds},
    {"shard_index", read_shard_index, shard_index_seeds},
    {"dump_json", read_dump_json, dump_json_seeds},
    {"om", read_model, om_seeds},
    {"text_protobuf", read_model, text_protobuf_seeds},
    {"onnx", read_model, onnx_seeds},
    {"network_json", read_model, network_json_seeds},
    {"pass_record", read_passes, pass_record_seeds},
    {"trace", read_trace, trace_seeds},
    {"csv", read_profile_file, csv_seeds},
    {"communication", read_profile_file, communication_seeds},
    {"store_block", read_store_block, store_block_seeds},
    {"yaml", read_yaml, yaml_seeds},
});

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace ascendtool::test
