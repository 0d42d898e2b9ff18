#include "accuracy/dump/torch_file.h"

#include <algorithm>

#include "accuracy/dump/torch_pickle.h"
#include "accuracy/dump/zip_archive.h"
#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// One tensor takes about 200 bytes; the rest is room for its Python attributes.
constexpr std::uint64_t kMaxPickleBytes = std::uint64_t{1} << 20;
/// Strides of 0 would otherwise let a file of a few bytes ask for days of work.
constexpr std::int64_t kMaxExpandedElements = std::int64_t{1} << 30;

constexpr std::string_view kZipMagic = "PK\x03\x04";
/// The number that the format of PyTorch before 1.6 pickles first, a few bytes into the file.
constexpr std::string_view kLegacyMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr std::size_t kLegacyMagicWithin = 32;
constexpr std::string_view kPickleName = "data.pkl";

std::shared_ptr<const File> open_zip_file(const std::string& path) {
  std::shared_ptr<const File> file = File::open(path);
  if (file->head().starts_with(kZipMagic)) return file;
  if (starts_like_torch_file(file->head())) {
    fail_file(path, "is in the format of PyTorch before 1.6; load it and save it again with a newer one");
  }
  fail_file(path, "is not a file of torch.save, which would be a ZIP archive");
}

/// The records of `torch.save`, which lie under one top folder of any name.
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

  /// Files from before PyTorch 2.1 do not say.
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

/// For a tensor that is not empty. Divides where multiplying could overflow.
bool stays_within(const TorchTensorRecord& record, std::int64_t stored_elements) {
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
  if (!stays_within(record, stored_elements)) {
    fail_file(path, "its view of shape {} leaves its storage of {} elements", shape_text(record.shape),
              stored_elements);
  }
  if (element_count(record.shape) > std::max(stored_elements, kMaxExpandedElements)) {
    fail_file(path, "expands {} stored elements to the shape {}; the limit is {} elements", stored_elements,
              shape_text(record.shape), kMaxExpandedElements);
  }
}

/// The stride of an axis with one position may be anything, and so is not bounded by `stays_within`.
Shape bounded_strides(const TorchTensorRecord& record) {
  Shape strides = record.strides;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (record.shape[axis] == 1) strides[axis] = 1;
  }
  return strides;
}

}  // namespace

bool starts_like_torch_file(std::string_view head) {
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
    tensor.obstacle = "the tensor is empty";
    return tensor;
  }
  check_view(record, path);
  tensor.view = strided_view(record.type, archive.storage(record), record.shape, bounded_strides(record),
                             record.offset);
  tensor.view.big_endian = archive.is_big_endian();
  return tensor;
}

}  // namespace ascendtool::dump
