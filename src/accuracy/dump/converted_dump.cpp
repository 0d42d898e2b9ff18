#include "accuracy/dump/converted_dump.h"

#include "accuracy/dump/plain_files.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// No dump has more tensors.
constexpr std::uint64_t kMaxTensorIndex = 1 << 16;

/// A `.bin` has its extents, its type and its layout in its name.
StoredTensor read_converted_bytes(const std::string& path, const ConvertedName& name) {
  if (name.details.size() != 3) fail_file(path, "its name does not give its shape, type and layout");
  const std::optional<ElementType> type = element_type_by_name(name.details[1]);
  if (!type) return {.path = path, .skip_reason = undecoded_type_reason(name.details[1]), .is_opaque = true};
  Shape shape;
  for (const std::string_view extent : split(name.details[0], '_'))
    shape.push_back(parse_integer(extent).value_or(-1));
  const std::shared_ptr<const File> file = File::open(path);
  std::optional<StoredTensor> tensor = interpret_raw(file, *type, shape);
  if (!tensor || tensor->view.storage.size() != file->size())
    fail_file(path, "has {} bytes, which do not fit the shape and type in its name", file->size());
  return *std::move(tensor);
}

StoredTensor read_converted_tensor(const ConvertedTensor& file, const ConvertedName& name) {
  return file.real_name.ends_with(".bin") ? read_converted_bytes(file.path, name)
                                          : read_plain_tensor(file.path);
}

}  // namespace

OperatorDump read_converted_dump(std::span<const ConvertedTensor> files, const std::string& dump_path) {
  OperatorDump dump;
  const StoredTensor missing{.path = dump_path, .skip_reason = "the tensor was not converted"};
  for (const ConvertedTensor& file : files) {
    const std::optional<ConvertedName> name = parse_converted_name(file.real_name);
    if (file.dump_path != dump_path || !name || name->index > kMaxTensorIndex) continue;
    std::vector<StoredTensor>& tensors = name->role == "input" ? dump.inputs : dump.outputs;
    if (name->index >= tensors.size()) tensors.resize(name->index + 1, missing);
    try {
      tensors[name->index] = read_converted_tensor(file, *name);
    } catch (const FileError& error) {
      tensors[name->index] = {.path = file.path, .skip_reason = "the file is unreadable", .is_opaque = true};
      dump.damage.push_back(error);
    }
  }
  return dump;
}

}  // namespace ascendtool::dump
