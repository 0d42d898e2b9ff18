#include "accuracy/dump/formats/torch_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/torch_pickle.h"
#include "accuracy/dump/formats/zip_archive.h"
#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// One tensor takes about 200 bytes; the rest is room for its Python attributes.
constexpr std::uint64_t kMaxPickleBytes = std::uint64_t{1} << 20;
/// Strides of 0 would otherwise let a file of a few bytes ask for days of work.
constexpr std::int64_t kMaxExpandedElements = std::int64_t{1} << 30;

constexpr std::string_view kZipMagic = "PK\x03\x04";
/// Before version 1.6, PyTorch pickled this number first, a few bytes into the file.
constexpr std::string_view kLegacyMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr std::size_t kLegacyMagicWithin = 32;
constexpr std::string_view kPickleName = "data.pkl";

std::shared_ptr<const File> open_zip_file(const std::string& path) {
  std::shared_ptr<const File> file = File::open(path);
  if (file->head().starts_with(kZipMagic)) return file;
  if (may_be_torch_file(*file)) {
    fail_file(path, "is in the format of PyTorch before 1.6; load it and save it again with a newer one");
  }
  fail_file(path, "is not a file of torch.save, which would be a ZIP archive");
}

/// `torch.save` puts all its entries under one top folder, which may have any name.
class TorchArchive {
 public:
  explicit TorchArchive(const std::string& path) : path_(path), zip_(open_zip_file(path)) {
    for (const ZipEntry& entry : zip_.entries()) {
      const std::size_t folder_length = entry.name.find('/') + 1;
      if (std::string_view(entry.name).substr(folder_length) != kPickleName) continue;
      folder_ = entry.name.substr(0, folder_length);
      break;
    }
  }

  Pickle pickle() {
    if (find("constants.pkl") != nullptr) fail_file(path_, "holds a TorchScript model, not one tensor");
    const ZipEntry& entry = require(kPickleName);
    if (entry.size > kMaxPickleBytes) {
      fail_file(path_, "holds more than one tensor: its pickle is over the limit of {} MiB",
                kMaxPickleBytes >> 20);
    }
    return {read_whole(entry), path_};
  }

  /// Files from before PyTorch 2.1 do not state their byte order, and are taken as little-endian.
  bool is_big_endian() {
    const ZipEntry* const entry = find("byteorder");
    if (entry == nullptr) return false;
    const std::string order = entry->size <= std::string_view("little").size() ? read_whole(*entry) : "";
    if (order != "little" && order != "big") fail_file(path_, "its byte order is neither little nor big");
    return order == "big";
  }

  Storage storage(const TorchTensorRecord& record) {
    const ZipEntry& entry = require("data/" + record.storage_key);
    if (entry.size < record.storage_bytes) {
      fail_file(path_, "its storage has {} bytes of the {} that it should have", entry.size,
                record.storage_bytes);
    }
    return zip_.contents(entry).first(record.storage_bytes);
  }

 private:
  const ZipEntry* find(std::string_view name) const { return zip_.find(folder_ + std::string(name)); }

  const ZipEntry& require(std::string_view name) const {
    const ZipEntry* const entry = find(name);
    if (entry == nullptr) fail_file(path_, "is a ZIP archive without the entry {}", printable(name));
    return *entry;
  }

  std::string read_whole(const ZipEntry& entry) {
    const Storage contents = zip_.contents(entry);
    std::string bytes(contents.size(), '\0');
    contents.read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
  }

  const std::string& path_;
  ZipArchive zip_;
  std::string folder_;
};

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

bool may_be_torch_file(const File& file) {
  const std::string_view head = file.head();
  return head.starts_with(kZipMagic) || contains(head.substr(0, kLegacyMagicWithin), kLegacyMagic);
}

StoredTensor read_torch_tensor(const std::string& path) {
  TorchArchive archive(path);
  const TorchTensorRecord record = describe_torch_tensor(archive.pickle(), path);
  const std::optional<std::int64_t> count = checked_element_count(record.shape);
  if (!count) fail_file(path, "its shape {} is larger than any file", shape_text(record.shape));

  StoredTensor tensor{.path = path};
  if (*count == 0) {
    tensor.view.type = record.type;
    tensor.view.shape = record.shape;
    tensor.skip_reason = kEmptyTensor;
    return tensor;
  }
  check_view(record, path);
  tensor.view = strided_view(record.type, archive.storage(record), record.shape, bounded_strides(record),
                             record.offset);
  tensor.view.big_endian = archive.is_big_endian();
  return tensor;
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
