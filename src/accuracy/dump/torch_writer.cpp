#include "accuracy/dump/torch_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "accuracy/dump/npy.h"
#include "accuracy/dump/torch_pickle.h"
#include "accuracy/dump/zip_writer.h"

namespace ascendtool::dump {
namespace {

// Objects in pickle protocol 2, with those opcodes alone that `torch.load(weights_only=True)` accepts.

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
  arguments.append(kFalse).append(call(global("collections", "OrderedDict"), ""));  // no gradient, no hooks
  if (type.storage_class.empty()) arguments += global("torch", type.dtype);
  const char* const rebuild = type.storage_class.empty() ? "_rebuild_tensor_v3" : "_rebuild_tensor_v2";
  return "\x80\x02" + call(global("torch._utils", rebuild), arguments) + '.';
}

/// bfloat16 and the 8-bit floats pass as integers of their size, which keeps them from being widened.
TensorView with_bits_kept(TensorView view) {
  if (numpy_type(view.type) != view.type)
    view.type = traits(view.type).bytes() == 1 ? ElementType::kUInt8 : ElementType::kUInt16;
  return view;
}

}  // namespace

void write_torch_tensor(const TensorView& view, OutputFile& out) {
  const TorchType* const own_type = torch_type_of(view.type);
  const TorchType& type = own_type != nullptr ? *own_type : *torch_type_of(numpy_type(view.type));
  ZipWriter zip(out);
  zip.add("archive/data.pkl", tensor_pickle(type, view.shape));
  zip.add("archive/byteorder", "little");
  zip.add("archive/data/0", [&](const ZipWriter::Sink& sink) {
    if (std::ranges::count(view.shape, 0) > 0) return;
    write_numpy_values(own_type != nullptr ? with_bits_kept(view) : view, sink);
  });
  zip.add("archive/version", "3\n");
  zip.finish();
}

}  // namespace ascendtool::dump
