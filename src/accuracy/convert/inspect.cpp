#include "accuracy/convert/inspect.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <variant>

#include "accuracy/dump/formats/format_table.h"
#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "fusion/operator_class.h"

namespace ascendtool::convert {
namespace {

void describe_values(const StoredTensor& tensor, Workers& workers, TensorDescription& description) {
  if (tensor.is_untyped && tensor.skip_reason.empty()) {
    description.skip_reason =
        fmt::format("the header gives no type{} for these {}; name the type with --dtype",
                    tensor.format ? "" : ", layout or shape", count_of(tensor.view.storage.size(), "byte"));
  }
  if (!description.skip_reason.empty()) return;
  const std::optional<LogicalTensor> restored = restore(tensor, {&tensor.original_shape, 1}, std::nullopt);
  description.may_count_padding = !restored;
  description.values = metrics::summarise_values(restored ? restored->view : tensor.view, workers);
}

struct DescribedTensor {
  TensorDescription description;
  std::optional<FileError> damage;
};

DescribedTensor describe_tensor(const dump::NamedTensor& named, Workers& workers) {
  const StoredTensor& tensor = named.tensor;
  DescribedTensor described{{.name = named.name.empty() ? "tensor" : named.name,
                             .type = named.type_name,
                             .layout = tensor.format,
                             .shape = tensor.view.shape,
                             .original_shape = tensor.original_shape,
                             .skip_reason = tensor.skip_reason}};
  try {
    describe_values(named.open(), workers, described.description);
  } catch (const FileError& error) {
    if (named.name.empty()) throw;  // Without its only tensor, the whole file is unreadable.
    described.description.skip_reason = "the tensor is damaged";
    described.damage = FileError(error.path(), printable(named.name) + ": " + error.cause());
  }
  return described;
}

void describe_tensors(const std::vector<dump::NamedTensor>& tensors, Workers& workers,
                      FileDescription& file) {
  for (DescribedTensor& described :
       workers.map(tensors.size(), [&](std::size_t i) { return describe_tensor(tensors[i], workers); })) {
    if (described.damage) file.damage.push_back(*described.damage);
    file.tensors.push_back(std::move(described.description));
  }
}

FileDescription describe_tensor_file(const dump::FileFormat& format, const std::string& path,
                                     const dump::ReadOptions& options, Workers& workers) {
  FileDescription file{.path = path, .kind = format.name};
  describe_tensors(dump::read_with_type(format, path, options.type), workers, file);
  return file;
}

/// Beside its tensors, a device dump has an operator's name, buffers, workspaces or overflow records.
FileDescription describe_dump(const Source& source, const dump::ReadOptions& options, Workers& workers) {
  const dump::DumpFile dump = read_source(source, options);
  FileDescription file{
      .path = source.path, .kind = dump::kDeviceDumpFormat, .operator_name = dump.operator_name};
  if (const std::optional<dump::DeviceName> name = source.device_name()) {
    file.is_exception = name->is_exception();
    if (!file.is_exception) file.operator_type = name->type;
    if (!file.is_exception && file.operator_name.empty()) file.operator_name = name->stem;
  }
  if (dump::is_op_debug_name(source.real_name)) {
    file.overflow_records = dump::op_debug_records(dump);
    return file;
  }
  describe_tensors(dump::named_tensors(dump), workers, file);
  for (const Storage& buffer : dump.buffers) file.buffer_sizes.push_back(buffer.size());
  for (const Storage& workspace : dump.workspaces) file.workspace_sizes.push_back(workspace.size());
  return file;
}

FileDescription describe_model(const std::string& path, Workers& workers) {
  return {.path = path,
          .kind = "model",
          .model = fusion::facts_of(model::read_model(path, fusion::attribute_keys(), workers))};
}

bool is_named_as_model(const Source& source) {
  return source.real_name.ends_with(".om") || source.real_name.ends_with(".onnx");
}

bool is_inspectable(const Source& source, const dump::ReadOptions& options) {
  return dump::plain_kind(source.real_name) == dump::PlainKind::kDescribed || is_container(source) ||
         is_named_as_model(source) || looks_like_dump(source, options);
}

std::vector<Source> find_sources(const std::string& path, const dump::ReadOptions& options,
                                 std::vector<FileError>& unreadable) {
  if (!is_folder(path)) return {named_source(path)};
  std::vector<Source> sources = sources_below(path, unreadable);
  std::erase_if(sources, [&](const Source& source) { return !is_inspectable(source, options); });
  if (sources.empty()) {
    std::vector<std::string_view> extensions = dump::plain_extensions();
    std::erase_if(extensions,
                  [](std::string_view e) { return dump::plain_kind(e) == dump::PlainKind::kRaw; });
    fail_file(path, "holds no device dump, and no {}, .om or .onnx file{}", fmt::join(extensions, ", "),
              dump::describe_contents(path));
  }
  return sources;
}

using Outcome = std::variant<FileDescription, FileError>;

Outcome try_describe(const Source& source, const dump::ReadOptions& options, Workers& workers) {
  try {
    return describe_file(source, options, workers);
  } catch (const FileError& error) {
    return error;
  }
}

}  // namespace

FileDescription describe_file(const Source& source, const dump::ReadOptions& options, Workers& workers) {
  const File file(source.path);
  // A file with a model's name is read, or refused, as a model. Only the signature of npy is stronger
  // evidence.
  if (is_named_as_model(source) && !dump::is_npy_file(file)) return describe_model(source.path, workers);
  if (const dump::FileFormat* format = dump::format_by_content(file))
    return describe_tensor_file(*format, source.path, options, workers);
  // The reader of a container says best what is wrong with one.
  if (!looks_like_dump(source, options) && is_container(source))
    return describe_tensor_file(*dump::plain_format_of(source.path), source.path, options, workers);
  // A device dump has no signature, and its first byte may be the one that ONNX or JSON starts with.
  if (looks_like_dump(source, options)) return describe_dump(source, options, workers);
  if (model::starts_like_model(file.head())) return describe_model(source.path, workers);
  // A model in UTF-16 gets the advice to save it as UTF-8.
  if (source.real_name.ends_with(".json") || source.real_name.ends_with("txt"))
    text_in_file(file.head(), source.path);
  throw FileError(
      source.path,
      "holds no device dump, NumPy array, PyTorch tensor or model; for a dump of version 1, try -v 1");
}

Inspection inspect_files(const std::vector<std::string>& paths, const dump::ReadOptions& options, Job& job) {
  Inspection inspection;
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    try {
      std::ranges::move(find_sources(path, options, inspection.unreadable), std::back_inserter(sources));
    } catch (const FileError& error) {
      inspection.unreadable.push_back(error);
    }
  }
  const auto describe = [&](std::size_t i) { return try_describe(sources[i], options, job.workers); };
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
