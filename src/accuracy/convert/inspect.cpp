#include "accuracy/convert/inspect.h"

#include <algorithm>
#include <variant>

#include "accuracy/dump/npy.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "accuracy/dump/torch_file.h"
#include "base/io/folder.h"
#include "fusion/operator_class.h"

namespace ascendtool::convert {
namespace {

void describe_values(const StoredTensor& tensor, Workers& workers, TensorDescription& description) {
  description.shape = tensor.view.shape;
  description.obstacle = tensor.obstacle;
  if (!tensor.obstacle.empty()) return;
  const std::optional<LogicalTensor> restored = restore(tensor, {&tensor.original_shape, 1}, std::nullopt);
  description.may_count_padding = !restored;
  description.values = metrics::summarise_values(restored ? restored->view : tensor.view, workers);
}

FileDescription describe_plain_file(FileKind kind, const StoredTensor& tensor, Workers& workers) {
  TensorDescription description{.type = std::string(traits(tensor.view.type).name)};
  describe_values(tensor, workers, description);
  return {.path = tensor.path, .kind = kind, .tensors = {std::move(description)}};
}

void describe_records(std::string_view role, const std::vector<dump::TensorRecord>& records, Workers& workers,
                      FileDescription& file) {
  for (std::size_t i = 0; i < records.size(); ++i) {
    const dump::TensorRecord& record = records[i];
    TensorDescription description{role,
                                  i,
                                  dump::type_name(record),
                                  record.format,
                                  record.shape.value_or(Shape()),
                                  record.original_shape};
    try {
      describe_values(dump::tensor_of(record, file.path), workers, description);
    } catch (const FileError& error) {
      description.obstacle = "the tensor is damaged";
      file.damage.emplace_back(file.path, description.label() + ": " + error.cause());
    }
    file.tensors.push_back(std::move(description));
  }
}

FileDescription describe_dump(const Source& source, dump::DumpVersion version, Workers& workers) {
  const dump::DumpFile dump = read_source(source, version);
  FileDescription file{.path = source.path, .operator_name = dump.operator_name};
  if (const std::optional<dump::DeviceName> name = source.device_name()) {
    file.operator_type = name->type;
    if (file.operator_name.empty()) file.operator_name = name->stem;
  }
  if (dump::is_op_debug_name(source.real_name)) {
    file.overflow_records = dump::op_debug_records(dump);
    return file;
  }
  describe_records("input", dump.inputs, workers, file);
  describe_records("output", dump.outputs, workers, file);
  for (const Storage& buffer : dump.buffers) file.buffer_sizes.push_back(buffer.size());
  for (const Storage& workspace : dump.workspaces) file.workspace_sizes.push_back(workspace.size());
  return file;
}

FileDescription describe_model(const std::string& path, Workers& workers) {
  return {.path = path,
          .kind = FileKind::kModel,
          .model = fusion::facts_of(model::read_model(path, fusion::attribute_keys(), workers))};
}

bool is_named_as_model(const Source& source) {
  return source.real_name.ends_with(".om") || source.real_name.ends_with(".onnx");
}

/// A device dump has no mark of its own, and may start with the byte that marks ONNX or JSON.
FileKind kind_of(const Source& source, dump::DumpVersion version) {
  const File file(source.path);
  if (file.head().starts_with(dump::kNpyMagic)) return FileKind::kNpy;
  if (is_named_as_model(source)) return FileKind::kModel;  // so that a look-alike is refused as one
  if (dump::starts_like_torch_file(file.head())) return FileKind::kTorch;
  if (is_meant_as_dump(source, version)) return FileKind::kDeviceDump;
  if (model::starts_like_model(file.head())) return FileKind::kModel;
  throw FileError(
      source.path,
      "holds no device dump, NumPy array, PyTorch tensor or model; for a dump of version 1, try -v 1");
}

bool is_worth_inspecting(const Source& source, dump::DumpVersion version) {
  const std::optional<dump::PlainKind> plain = dump::plain_kind(source.real_name);
  return plain == dump::PlainKind::kNpy || plain == dump::PlainKind::kTorch || is_named_as_model(source) ||
         is_meant_as_dump(source, version);
}

std::vector<Source> find_sources(const std::string& path, dump::DumpVersion version,
                                 std::vector<FileError>& unreadable) {
  if (!is_folder(path)) return {named_source(path)};
  std::vector<Source> sources = sources_below(path, unreadable);
  std::erase_if(sources, [&](const Source& source) { return !is_worth_inspecting(source, version); });
  if (sources.empty()) {
    fail_file(path, "holds no device dump, and no .npy, .pt, .om or .onnx file{}",
              dump::describe_contents(path));
  }
  return sources;
}

using Outcome = std::variant<FileDescription, FileError>;

Outcome attempt(const Source& source, dump::DumpVersion version, Workers& workers) {
  try {
    return describe_file(source, version, workers);
  } catch (const FileError& error) {
    return error;
  }
}

}  // namespace

std::string TensorDescription::label() const {
  return role.empty() ? "tensor" : fmt::format("{}:{}", role, index);
}

FileDescription describe_file(const Source& source, dump::DumpVersion version, Workers& workers) {
  switch (const FileKind kind = kind_of(source, version)) {
    case FileKind::kNpy: return describe_plain_file(kind, dump::read_npy(source.path), workers);
    case FileKind::kTorch: return describe_plain_file(kind, dump::read_torch_tensor(source.path), workers);
    case FileKind::kModel: return describe_model(source.path, workers);
    case FileKind::kDeviceDump: break;
  }
  return describe_dump(source, version, workers);
}

Inspection inspect_files(const std::vector<std::string>& paths, dump::DumpVersion version, Job& job) {
  Inspection inspection;
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    try {
      std::ranges::move(find_sources(path, version, inspection.unreadable), std::back_inserter(sources));
    } catch (const FileError& error) {
      inspection.unreadable.push_back(error);
    }
  }
  const auto describe = [&](std::size_t i) { return attempt(sources[i], version, job.workers); };
  for (Outcome& outcome : job.workers.map(sources.size(), describe, job.progress)) {
    if (auto* const file = std::get_if<FileDescription>(&outcome)) {
      std::ranges::copy(file->damage, std::back_inserter(inspection.unreadable));
      inspection.files.push_back(std::move(*file));
    } else {
      inspection.unreadable.push_back(std::get<FileError>(outcome));
    }
  }
  if (inspection.files.empty()) fail_with_causes("no file could be read:", inspection.unreadable);
  return inspection;
}

}  // namespace ascendtool::convert
