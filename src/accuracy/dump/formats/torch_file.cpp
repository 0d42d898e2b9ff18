#include "accuracy/dump/formats/torch_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/pickled_array.h"
#include "accuracy/dump/formats/pickled_tensors.h"
#include "accuracy/dump/formats/torch_archive.h"
#include "accuracy/dump/formats/torch_pickle.h"
#include "accuracy/dump/formats/zip_archive.h"
#include "base/error.h"

namespace ascendtool::dump {
namespace {

/// Strides of 0 would otherwise let a file of a few bytes ask for days of work.
constexpr std::int64_t kMaxExpandedElements = std::int64_t{1} << 30;

/// The tensor must not be empty. This function divides, because multiplying could overflow.
bool fits_storage(const TorchTensorRecord& record, std::int64_t stored_elements) {
  if (record.offset >= stored_elements) return false;
  std::int64_t room = stored_elements - 1 - record.offset;
  for (std::size_t axis = 0; axis < record.shape.size(); ++axis) {
    const std::int64_t steps = record.shape[axis] - 1;
    if (steps > 0 && record.strides[axis] > room / steps) return false;
    room -= steps * record.strides[axis];
  }
  return true;
}

void check_view(const TorchTensorRecord& record, const std::string& path) {
  const auto stored_elements = static_cast<std::int64_t>(record.storage_bytes / traits(record.type).bytes());
  if (!fits_storage(record, stored_elements)) {
    fail_file(path, "its view of shape {} leaves its storage of {} elements", shape_text(record.shape),
              stored_elements);
  }
  if (element_count(record.shape) > std::max(stored_elements, kMaxExpandedElements)) {
    fail_file(path, "expands {} stored elements to the shape {}; the limit is {} elements", stored_elements,
              shape_text(record.shape), kMaxExpandedElements);
  }
}

/// An axis of extent 1 may have any stride, which `fits_storage` does not limit.
Shape bounded_strides(const TorchTensorRecord& record) {
  Shape strides = record.strides;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (record.shape[axis] == 1) strides[axis] = 1;
  }
  return strides;
}

void read_dense_tensor(const TorchArchive& archive, const PickleValue& value, const std::string& path,
                       NamedTensor& named) {
  const TorchTensorRecord record = describe_torch_tensor(value, path);
  named.type_name = record.opaque_type.empty() ? traits(record.type).name : record.opaque_type;
  const std::optional<std::int64_t> count = checked_element_count(record.shape);
  if (!count) fail_file(path, "its shape {} is larger than any file", shape_text(record.shape));
  if (*count == 0) {
    named.tensor = {
        .path = path, .view = {.type = record.type, .shape = record.shape}, .skip_reason = kEmptyTensor};
    return;
  }
  check_view(record, path);
  const PackedBytes storage = archive.storage(record.storage_key);
  if (storage.size < record.storage_bytes) {
    fail_file(path, "its storage has {} bytes of the {} that it should have", storage.size,
              record.storage_bytes);
  }
  named.tensor = {path, strided_view(record.type, {}, record.shape, bounded_strides(record), record.offset)};
  named.tensor.view.big_endian = archive.is_big_endian();
  storage.attach(0, record.storage_bytes, named);
  named.tensor.is_opaque = !record.opaque_type.empty();
  if (named.tensor.is_opaque) named.tensor.skip_reason = undecoded_type_reason(record.opaque_type);
}

/// A dictionary or a list may well hold no tensor, as the state of a scheduler does.
bool is_collection(const PickleValue& value) {
  using enum PickleValue::Kind;
  return value.kind == kDict || value.kind == kList || value.kind == kTuple ||
         (value.kind == kCall && value.items[0]->is_global("collections", "OrderedDict"));
}

// The following functions write pickle protocol 2. They use only opcodes that `torch.load(weights_only=True)`
// accepts.

constexpr std::string_view kFalse = "\x89";
constexpr std::string_view kPersistentId = "Q";

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string integer(std::int64_t value) { return "\x8a\x08" + bytes_of(value); }
std::string text(std::string_view value) {
  return fmt::format("X{}{}", bytes_of(static_cast<std::uint32_t>(value.size())), value);
}
std::string global(std::string_view module, std::string_view name) {
  return fmt::format("c{}\n{}\n", module, name);
}
std::string tuple(std::string_view items) { return fmt::format("({}t", items); }
std::string call(const std::string& callable, std::string_view arguments) {
  return callable + tuple(arguments) + 'R';
}

std::string integers(const Shape& values) {
  std::string items;
  for (const std::int64_t value : values) items += integer(value);
  return tuple(items);
}

std::string storage_reference(const TorchType& type, std::int64_t count) {
  const bool is_typed = !type.storage_class.empty();
  const std::string storage_class =
      is_typed ? global("torch", type.storage_class) : global("torch.storage", "UntypedStorage");
  const std::int64_t size = is_typed ? count : count * static_cast<std::int64_t>(traits(type.type).bytes());
  return tuple(text("storage") + storage_class + text("0") + text("cpu") + integer(size))
      .append(kPersistentId);
}

std::string tensor_pickle(const TorchType& type, const Shape& shape) {
  std::string arguments = storage_reference(type, element_count(shape));
  arguments += integer(/*offset*/ 0) + integers(shape) + integers(row_major_strides(shape));
  // The tensor needs no gradient and has no hooks.
  arguments.append(kFalse).append(call(global("collections", "OrderedDict"), ""));
  if (type.storage_class.empty()) arguments += global("torch", type.dtype);
  const char* const rebuild = type.storage_class.empty() ? "_rebuild_tensor_v3" : "_rebuild_tensor_v2";
  return "\x80\x02" + call(global("torch._utils", rebuild), arguments) + '.';
}

/// bfloat16 and the 8-bit floats are written as integers of the same size, so that they are not widened.
TensorView as_same_size_integers(TensorView view) {
  if (numpy_type(view.type) != view.type)
    view.type = traits(view.type).bytes() == 1 ? ElementType::kUInt8 : ElementType::kUInt16;
  return view;
}

}  // namespace

std::vector<NamedTensor> read_torch_file(const std::string& path) {
  const std::unique_ptr<TorchArchive> archive = open_torch_archive(path);
  const PickleValue& root = archive->pickle().root();
  std::vector<PickledTensor> found = find_pickled_tensors(archive->pickle(), path);
  PickledArrays arrays(path);
  const auto read_values = [&](const PickleValue& value, NamedTensor& named) {
    if (!PickledArrays::is_array(value)) return read_dense_tensor(*archive, value, path, named);
    named.tensor = arrays.read(value);
    named.type_name = traits(named.tensor.view.type).name;
  };
  if (is_pickled_tensor(root) || (found.empty() && !is_collection(root))) {
    std::vector<NamedTensor> only(1);
    read_values(root, only.front());
    return only;
  }
  std::vector<NamedTensor> tensors;
  tensors.reserve(found.size());
  for (PickledTensor& pickled : found) {
    NamedTensor& named = tensors.emplace_back(NamedTensor{std::move(pickled.name)});
    named.fill_in([&] { read_values(*pickled.value, named); });
  }
  return tensors;
}

void write_torch_tensor(const TensorView& view, OutputFile& out) {
  const TorchType* const own_type = torch_type_of(view.type);
  const TorchType& type = own_type != nullptr ? *own_type : *torch_type_of(numpy_type(view.type));
  ZipWriter zip(out);
  zip.add("archive/data.pkl", tensor_pickle(type, view.shape));
  zip.add("archive/byteorder", "little");
  zip.add("archive/data/0", [&](const ZipWriter::Sink& sink) {
    if (std::ranges::count(view.shape, 0) > 0) return;
    write_numpy_values(own_type != nullptr ? as_same_size_integers(view) : view, sink);
  });
  zip.add("archive/version", "3\n");
  zip.finish();
}

}  // namespace ascendtool::dump
