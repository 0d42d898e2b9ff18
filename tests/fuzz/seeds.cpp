#include "fuzz/seeds.h"

#include <cmath>
#include <numeric>

#include "accuracy/convert/op_debug_files.h"
#include "accuracy/dump/formats/zip_archive.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "fuzz/targets.h"
#include "profile/store/blocks.h"
#include "profile/store/bytes.h"
#include "support/container_files.h"
#include "support/framework_dumps.h"
#include "support/model_files.h"
#include "support/paths.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

/// Small inputs keep the fuzzer fast.
constexpr std::size_t kLargestSeed = 4096;

constexpr std::string_view kOutline =
    "x Data; w Const; conv Conv2D x w _pattern=Convolution _datadump_original_op_names=[c,bn] "
    "out._datadump_origin_name=bn; cast Cast conv; add Add cast x ^w dims=1,16 layout=NC1HWC0; relu Relu "
    "add; "
    "out NetOutput relu; MODEL soc_version=Ascend310P3; GRAPH body; y Data; mul Mul y y -; OUTPUT mul:0";

std::string content_of(const std::string& path) {
  const File file(path);
  return file.read(0, file.size());
}

Seeds small_files(std::string_view folder, std::string_view extension = "") {
  Seeds seeds;
  for (const std::string& name : list_folder(source_path(folder)).files) {
    std::string content = content_of(join_path(source_path(folder), name));
    if (name.ends_with(extension) && content.size() <= kLargestSeed) seeds.push_back(std::move(content));
  }
  return seeds;
}

/// Each seed is a file's name, followed by its content.
Seeds profile_files(const std::vector<std::string>& names) {
  const std::string job = source_path("examples/slow-rank/slow");
  const std::string folder = join_path(job, list_folder(job).folders.front()) + "/ASCEND_PROFILER_OUTPUT";
  Seeds seeds;
  for (const std::string& name : names)
    seeds.push_back(name + kFuzzSeparator + content_of(join_path(folder, name)));
  return seeds;
}

Tensor counting(Shape shape, ElementType type, Format format = Format::kND, Shape original_shape = {}) {
  std::vector<double> values(element_count(shape) * (traits(type).is_complex() ? 2 : 1));
  std::iota(values.begin(), values.end(), 0);
  return {std::move(values), std::move(shape), type, format, std::move(original_shape)};
}

NamedTensors few_tensors() {
  return {{"a.weight", counting({2, 3}, ElementType::kFloat16)},
          {"step", counting({}, ElementType::kInt64)},
          {"none", counting({0}, ElementType::kFloat32)}};
}

template <class Item>
void add_blocks(const std::vector<Item>& items, Seeds& seeds) {
  const std::string block = profile::encode_block<Item>(items);
  const auto kind = static_cast<char>(Item::kKind);
  seeds.push_back(kind + block);
  seeds.push_back(static_cast<char>(kind | 4) + profile::decompress(block));
}

}  // namespace

Seeds dump_seeds() {
  constexpr ElementType kHalf = ElementType::kFloat16;
  Seeds seeds = small_files("examples/faulty-network/npu");
  for (const Tensor& tensor : {counting({1, 2, 2, 1, 4}, kHalf, Format::kNC1HWC0, {1, 5, 2, 1}),
                               counting({2, 1, 4, 4}, kHalf, Format::kFractalNZ, {3, 6}),
                               counting({2, 1, 4, 4}, ElementType::kInt8, Format::kFractalZ, {3, 2, 2, 1}),
                               counting({1, 2, 1, 1, 2, 4}, kHalf, Format::kNDC1HWC0, {1, 3, 2, 1, 2}),
                               counting({2, 2}, ElementType::kComplex64)}) {
    for (const int version : {1, 2})
      seeds.push_back(dump_bytes(
          {{counting({3}, kHalf)}, {tensor}, {"buffer"}, {"space"}, {{"key", "1"}}, "op", version}));
  }
  for (const std::string& record :
       {old_overflow_record(1, 2, 3), new_overflow_record(1, 1, {1, 2, 3, 4, 5, 6, 7})})
    seeds.push_back(
        dump_bytes({.outputs = {{.type = ElementType::kUInt8, .bytes = record}}, .name = "OpDebug"}));
  return seeds;
}

Seeds npy_seeds() {
  Seeds seeds = small_files("examples/faulty-network/golden");
  for (const ElementType type : {ElementType::kFloat64, ElementType::kInt16, ElementType::kComplex64})
    seeds.push_back(npy_bytes(counting({2, 1, 3}, type)));
  return seeds;
}

Seeds pickle_seeds() {
  Seeds seeds = small_files("tests/accuracy/dump/torch_files", ".pt");
  for (const char* name : {"sliced", "parameter", "protocol_5", "uint16", "state_dict", "with_attributes",
                           "training", "training_protocol_4", "whole_model"}) {
    const dump::ZipArchive archive(
        File::open(source_path("tests/accuracy/dump/torch_files/") + name + ".pt"));
    for (const dump::ZipEntry& entry : archive.entries()) {
      if (entry.name.ends_with("data.pkl")) seeds.push_back(archive.locate(entry).read(0, entry.size));
    }
  }
  return seeds;
}

Seeds safetensors_seeds() {
  return {safetensors_bytes(few_tensors()),
          safetensors_bytes(R"({"a": {"dtype": "F4", "shape": [4], "data_offsets": [0, 2]}})", "ab")};
}

Seeds npz_seeds() { return {npz_bytes(few_tensors()), npz_bytes(few_tensors(), true)}; }

Seeds shard_index_seeds() {
  return {
      R"({"metadata": {"total_size": 8}, "weight_map": {"a": "m-001-of-002.safetensors", "b": "m-2.bin"}})"};
}

Seeds dump_json_seeds() {
  const std::string outer = "Module.a.A.forward.0";
  const std::string forward =
      forward_entry(scaled(1) + "," + scalar_item("int", "3"), "[" + scaled(2) + ",null]",
                    tensor_item({.more = R"("md5": "00ff00ff", "data_name": "w.pt")"}));
  const Calls calls{{"Functional.relu.0.forward", outer, forward},
                    {"Distributed.all_reduce.0.forward", outer, forward_entry(scaled(1), "")},
                    {outer, "", forward_entry(tensor_item({.max = HUGE_VAL}), scaled(1)), 0},
                    {"Module.a.A.backward.0", "", backward_entry(scaled(1), scaled(1)), 0},
                    {"Module.a.A.parameters_grad.0", "", gradient_entry(scaled(1))}};
  const Scratch scratch;
  write_framework_dump(scratch, "run", calls);
  const std::string entries = scratch.read("run/dump.json") + kFuzzSeparator;
  const std::string with_links = entries + scratch.read("run/construct.json") + kFuzzSeparator;
  return {entries + "{}",
          with_links + R"({"0": [["Module.a.A.forward.0"], ["File a.py, line 1, in f, \n x"]]})",
          with_links + R"({"Module.a.A.forward.0": ["File a.py, line 1, in f, \n x"]})"};
}

Seeds om_seeds() {
  const std::string plain = as_wire(ge_model(kOutline));
  const std::string packed =
      as_wire(ge_model(kOutline, {.compresses_attributes = true, .prefixes_keys = true}));
  return {om_bytes({plain}, OmLayout::kVersion1), om_bytes({packed}, OmLayout::kVersion2),
          om_bytes({plain, as_wire(ge_model("x Data"))}), om_of("x Data; y Relu x")};
}

Seeds text_protobuf_seeds() {
  constexpr std::string_view kShort = "x Data key=[1,2]; conv Conv2D x _pattern=Convolution; relu Relu conv";
  return {as_text(ge_model(kOutline)), as_text(ge_model(kShort)), as_text(ge_onnx_model(kShort)),
          R"(name: "\303\251\x41" 'b' # note
graph < name: "g" op { name: "a" type: "Data" attr [{ key: "k" value { f: -1.5e3f } }] } >)"};
}

Seeds onnx_seeds() {
  const Message body{onnx_node("inner", "Relu", "x", "z"), onnx_value(OnnxRole::kOutput, "z")};
  const Message with_body{onnx_value(OnnxRole::kInput, "x", "n 8"), onnx_initializer("w"),
                          onnx_node("if", "If", "w", "y", {body}), onnx_value(OnnxRole::kOutput, "y")};
  return {as_wire(onnx_model("x Data; w Const; conv Conv x w; relu Relu conv; out NetOutput relu")),
          as_wire(onnx_model_of(with_body), false), as_wire(ge_onnx_model(kOutline))};
}

Seeds network_json_seeds() {
  return {as_json(ge_model(kOutline)),
          as_json(ge_model("x Data; y Relu x", {.compresses_attributes = true}))};
}

Seeds pass_record_seeds() {
  const std::string graph = R"("graph_fusion": {"A": {"effect_times": "1", "match_times": "3"}},
      "ub_fusion": {"B": {"effect_times": 2, "match_times": 2, "repository_hit_times": "0"}})";
  return {fmt::format(R"([{{{}, "session_and_graph_id": "0_1"}}])", graph),
          fmt::format(R"({{"session_and_graph_id_0_1": {{{}}}}})", graph),
          fmt::format(R"({{{0}, "graphId": 0}},{{{0}, "graphId": 1}})", graph)};
}

Seeds trace_seeds() {
  const std::string events = R"json([
{"ph": "M", "name": "process_name", "pid": 1, "tid": 0, "args": {"name": "Overlap Analysis"}},
{"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "Computing"}},
{"ph": "M", "name": "thread_sort_index", "pid": 1, "tid": 2, "args": {"sort_index": 3}},
{"ph": "X", "name": "ProfilerStep#1", "cat": "cpu_op", "pid": 7, "tid": "a", "ts": "1700000000.125", "dur": 90},
{"ph": "X", "name": "Computing", "pid": 1, "tid": 2, "ts": 1700000010, "dur": 1e1, "args": {"k": ["\u00e9", {}]}},
{"ph": "B", "name": "b", "pid": 7, "tid": "a", "ts": 1700000001}, {"ph": "E", "pid": 7, "tid": "a", "ts": 1700000005},
{"ph": "s", "id": 4, "cat": "async_npu", "name": "f", "pid": 7, "tid": "a", "ts": 1700000002},
{"ph": "f", "id": 4, "cat": "async_npu", "name": "f", "pid": 1, "tid": 2, "ts": 1700000010, "bp": "e"},
{"ph": "i", "name": "mark", "pid": 7, "tid": "a", "ts": 1700000003},
{"ph": "C", "name": "HBM", "pid": 3, "ts": 1700000004, "args": {"Read(MB/s)": 1.5, "acc_id": 1, "v": NaN}}
])json";
  return {events, R"({"displayTimeUnit": "ns", "traceEvents": )" + events + "}"};
}

Seeds csv_seeds() {
  Seeds seeds = profile_files(
      {"kernel_details.csv", "memory_record.csv", "operator_memory.csv", "step_trace_time.csv"});
  for (std::string& seed : seeds) seed.resize(std::min(seed.size(), kLargestSeed / 2));
  const std::string name = std::string("kernel_details.csv") + kFuzzSeparator;
  seeds.push_back(name + "\xEF\xBB\xBFsep=;\r\nTitle\r\nName;Duration(us)\r\n\"a\"\"b\";1,5\r\n");
  seeds.push_back(name + "\xB1\xA8\nName\tDuration(us)\tNote\na\t2,197\t\xBE\xED\nTotal\t2\t\n");
  return seeds;
}

Seeds communication_seeds() { return profile_files({"communication.json", "communication_matrix.json"}); }

Seeds store_block_seeds() {
  Seeds seeds;
  add_blocks<profile::SliceItem>({{1000, 50, 1, 2, 1}, {1100, 9000, 2, 2, 0, 3}}, seeds);
  add_blocks<profile::SampleItem>({{1000, 0.5}, {1010, -3}, {5000, 1e9}}, seeds);
  add_blocks<profile::FlowItem>(
      {{{1000, 1, 0, 990}, {1200, 2, 1, 1200}}, {{1300, 1, 0, 990}, {900, 2, 0, 800}}}, seeds);
  return seeds;
}

Seeds yaml_seeds() {
  Seeds seeds{"base: &base {a: [1, &two 2]}\nother:\n  <<: *base\n  b: *two\n"};
  for (const char* example : {"ci-gate", "megatron-mapping", "yolov5"})
    std::ranges::move(small_files(join_path("examples", example), ".yaml"), std::back_inserter(seeds));
  return seeds;
}

}  // namespace ascendtool::test
