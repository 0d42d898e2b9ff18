#include "model/reading.h"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "base/error.h"
#include "base/io/mapped_range.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "model/ge_reader.h"
#include "model/om_container.h"
#include "model/onnx_reader.h"

namespace ascendtool::model {
namespace {

constexpr std::string_view kSvpMagic = "PICO";
constexpr std::string_view kZipMagic = "PK\x03\x04";
constexpr std::string_view kBlanks = " \t\r\n";
constexpr auto kModelDefFields =
    std::to_array<std::string_view>({"name", "version", "custom_version", "graph", "attr"});
/// This is protobuf's own limit.
constexpr std::uint64_t kLargestMessage = std::numeric_limits<std::int32_t>::max();

std::string_view without_leading(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

std::optional<FileFormat> text_format(std::string_view text) {
  text = without_leading(text, kBlanks);
  if (text.starts_with('{')) return FileFormat::kAtcJson;
  while (text.starts_with('#'))
    text = without_leading(text.substr(std::min(text.find('\n'), text.size())), kBlanks);
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n:{"));
  const std::string_view rest = without_leading(text.substr(word.size()), kBlanks);
  if (!rest.starts_with(':') && !rest.starts_with('{')) return std::nullopt;
  if (word == "ir_version") return FileFormat::kGeOnnx;
  if (std::ranges::count(kModelDefFields, word) > 0) return FileFormat::kGeProto;
  return std::nullopt;
}

std::optional<FileFormat> format_of(std::string_view head) {
  if (head.starts_with(kOmMagic)) return FileFormat::kOm;
  if (head.starts_with('\x08')) return FileFormat::kOnnx;  // This byte is the tag of `ir_version`.
  return text_format(without_byte_order_mark(head));
}

/// Quotes the start of the file, which may be a title or a comment above a model. Returns an empty string if
/// the file is not text.
std::string opening_text(std::string_view head) {
  constexpr std::size_t kLettersShown = 30;
  const std::string_view text = without_leading(head, kBlanks);
  const std::string_view line = text.substr(0, std::min(text.find_first_of("\r\n"), kLettersShown));
  return line.empty() || printable(line) != line ? "" : fmt::format("it starts with '{}'; ", line);
}

[[noreturn]] void refuse(const File& file) {
  const std::string_view head = text_in_file(file.head(), file.path());
  if (head.starts_with(kSvpMagic))
    fail_file(file.path(),
              "is in HiSilicon's SVP format, which holds no GE graph; pass the ONNX model instead");
  if (head.starts_with(kZipMagic)) {
    fail_file(
        file.path(),
        "is a zip archive, as OM2 models and PyTorch files are; pass a classic .om, ATC's JSON or ONNX");
  }
  std::string hint = opening_text(head) + "expected an .om, ATC's JSON, a ge_proto or ge_onnx dump, or ONNX";
  if (head.empty()) hint = "it is empty";
  if (head.starts_with("version https://git-lfs")) hint = "it is a Git LFS pointer; run `git lfs pull`";
  fail_file(file.path(), "is of an unknown format: {}", hint);
}

FileBytes message_bytes(const std::shared_ptr<const File>& file, ByteRange range) {
  if (range.size > kLargestMessage)
    fail_file(file->path(), "has a graph that is larger than protobuf's limit of 2 GiB");
  return {file, range.offset, range.size};
}

/// With dynamic shapes, the first model lists every graph, and the later ones each repeat one.
void add_model(Model later, Model& model, std::set<std::string>& names) {
  std::erase_if(later.graphs, [&](const Graph& graph) { return names.contains(graph.name); });
  for (Graph& graph : later.graphs) {
    names.insert(graph.name);
    model.graphs.push_back(std::move(graph));
  }
  if (model.soc_version.empty()) model.soc_version = later.soc_version;
  if (model.atc_version.empty()) model.atc_version = later.atc_version;
}

Model read_om(const std::shared_ptr<const File>& file, AttributeKeys keys, Workers& workers) {
  Model model{.format = FileFormat::kOm};
  std::set<std::string> names;
  for (const ByteRange range : find_graph_partitions(*file)) {
    const FileBytes bytes = message_bytes(file, range);
    add_model(read_ge_model(*make_wire_reader(bytes.view(), file->path()), keys, workers), model, names);
    bytes.check();
  }
  return model;
}

Model read_binary_onnx(const std::shared_ptr<const File>& file, AttributeKeys keys) {
  const FileBytes bytes = message_bytes(file, {0, file->size()});
  Model model = onnx::read_model(*make_wire_reader(bytes.view(), file->path()), keys);
  bytes.check();
  return model;
}

Model read_json(const std::string& path, AttributeKeys keys, Workers& workers) {
  const auto reader = make_json_reader(read_text_file(path), path);  // The text is freed here.
  Model model = read_ge_model(*reader, keys, workers);
  model.format = FileFormat::kAtcJson;
  return model;
}

Model read_text_model(const std::string& path, FileFormat format, AttributeKeys keys, Workers& workers) {
  if (format == FileFormat::kAtcJson) return read_json(path, keys, workers);
  const std::string text = read_text_file(path);
  const auto reader = make_text_reader(text, path);
  if (format == FileFormat::kGeOnnx) return onnx::read_model(*reader, keys);
  Model model = read_ge_model(*reader, keys, workers);
  model.format = format;
  return model;
}

}  // namespace

Model read_model(const std::string& path, AttributeKeys keys, Workers& workers) {
  const std::shared_ptr<const File> file = File::open(path);
  const std::optional<FileFormat> format = format_of(file->head());
  if (!format) refuse(*file);
  Model model = format == FileFormat::kOm     ? read_om(file, keys, workers)
                : format == FileFormat::kOnnx ? read_binary_onnx(file, keys)
                                              : read_text_model(path, *format, keys, workers);
  // Other programs' JSON has a key "graph" too.
  const auto is_blank = [](const Graph& graph) { return graph.operators.empty() && graph.name.empty(); };
  if (std::ranges::all_of(model.graphs, is_blank)) {
    fail_file(
        path, "{}",
        format == FileFormat::kAtcJson
            ? "has no \"graph\" list with operators, so it is not the network JSON that `atc --mode=1` writes"
            : "holds no graph");
  }
  return model;
}

Model read_model(const std::string& path, AttributeKeys keys) {
  Workers one_thread(1);
  return read_model(path, keys, one_thread);
}

bool starts_like_model(std::string_view head) { return head.starts_with(kSvpMagic) || format_of(head); }

}  // namespace ascendtool::model
