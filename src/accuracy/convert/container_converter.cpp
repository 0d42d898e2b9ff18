#include "accuracy/convert/container_converter.h"

#include <fmt/ranges.h>

#include <algorithm>

#include <unordered_map>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/plain_files.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::convert {
namespace {

/// The tensor's name comes from the file, so it must not lead into another folder.
std::string name_for_file(std::string_view tensor_name) {
  std::string name = printable(tensor_name);
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\\'; }, '_');
  return name;
}

std::string ending_for(const TensorView& view, FileType type) {
  if (type != FileType::kRaw) return type == FileType::kTorch ? "pt" : "npy";
  return fmt::format("{}.{}.bin", fmt::join(view.shape.empty() ? Shape{1} : view.shape, "_"),
                     traits(dump::numpy_type(view.type)).name);
}

/// Names that differ only in what a file name cannot hold get a number.
std::vector<std::string> distinct_file_names(const std::vector<dump::NamedTensor>& tensors) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::size_t> counts;
  for (const dump::NamedTensor& named : tensors) {
    std::string& name = names.emplace_back(name_for_file(named.name));
    while (const std::size_t earlier = counts[name]++) name += fmt::format("_{}", earlier + 1);
  }
  return names;
}

void convert_named(const dump::NamedTensor& named, const std::string& own_name, const Source& source,
                   const ConvertContext& context, ConvertedFile& result) {
  const StoredTensor tensor = named.open();
  if (!tensor.skip_reason.empty() && !tensor.is_empty()) throw FileError(source.path, tensor.skip_reason);
  const TensorView view = tensor.is_empty() ? empty_view(tensor) : tensor.view;
  const FileType type = context.request.type;
  const std::string name = fmt::format("{}.{}{}{}", file_name_of(source.path), own_name,
                                       own_name.empty() ? "" : ".", ending_for(view, type));
  result.written.push_back(
      context.destination.write(source, name, [&](OutputFile& out) { write_values(view, type, out); }));
}

}  // namespace

void convert_container(const Source& source, const ConvertContext& context, ConvertedFile& result) {
  if (context.request.layout) throw FileError(source.path, "its tensors have no layout, which -f needs");
  const dump::FileFormat* const format = dump::plain_format_of(source.path);
  if (format == nullptr) throw FileError(source.path, "holds raw bytes");
  const std::vector<dump::NamedTensor> tensors =
      dump::read_with_type(*format, source.path, context.request.reading.type);
  if (tensors.empty()) throw FileError(source.path, "holds no tensor");
  std::vector<std::string> labels;
  labels.reserve(tensors.size());
  for (const dump::NamedTensor& named : tensors)
    labels.push_back(named.name.empty() ? "tensor" : printable(named.name));
  const std::vector<std::string> names = distinct_file_names(tensors);
  convert_each(
      labels, context.workers,
      [&](std::size_t i, ConvertedFile& part) { convert_named(tensors[i], names[i], source, context, part); },
      result);
}

}  // namespace ascendtool::convert
