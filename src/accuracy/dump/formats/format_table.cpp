#include "accuracy/dump/formats/format_table.h"

#include <algorithm>

#include "accuracy/dump/formats/device_dump.h"
#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/npz.h"
#include "accuracy/dump/formats/safetensors.h"
#include "accuracy/dump/formats/torch_archive.h"
#include "accuracy/dump/formats/torch_file.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

std::vector<NamedTensor> read_only_array(const std::string& path) {
  std::vector<NamedTensor> tensors;
  tensors.push_back(read_npy_file(path));
  return tensors;
}

std::vector<NamedTensor> read_dump_of_any_version(const std::string& path) {
  return named_tensors(read_dump_file(path, DumpVersion::kOneOrTwo));
}

/// Both kinds of file are ZIP archives.
bool is_torch_file(const File& file) { return may_be_torch_file(file) && !is_npz_file(file); }

constexpr auto kFileFormats = std::to_array<FileFormat>({
    {.name = "npy",
     .extensions = {".npy"},
     .is_plain = true,
     .recognises = is_npy_file,
     .read = read_only_array},
    {.name = "pt",
     .extensions = {".pt", ".pth"},
     .is_plain = true,
     .is_container = true,
     .keeps_order = true,
     .recognises = is_torch_file,
     .read = read_torch_file},
    {.name = "safetensors",
     .extensions = {".safetensors"},
     .is_plain = true,
     .is_container = true,
     .recognises = is_safetensors_file,
     .read = read_safetensors},
    {.name = "npz",
     .extensions = {".npz"},
     .is_plain = true,
     .is_container = true,
     .keeps_order = true,
     .recognises = is_npz_file,
     .read = read_npz},
    {.name = "bin", .extensions = {".bin"}, .is_plain = true},
    // The device gives its dumps no extension. Old scripts wrote golden data in this format, with these two.
    {.name = kDeviceDumpFormat, .extensions = {".pb", ".quant"}, .read = read_dump_of_any_version},
});

}  // namespace

StoredTensor NamedTensor::open() const {
  if (damage) throw FileError(*damage);
  StoredTensor opened = tensor;
  if (load) opened.view.storage = load();
  return opened;
}

void NamedTensor::close_file() {
  const Storage& storage = tensor.view.storage;
  if (!storage.file()) return;
  load = [path = tensor.path, offset = storage.file_offset(), size = storage.size()] {
    const std::shared_ptr<const File> file = File::open(path);
    if (offset + size > file->size()) file->fail_shrunk();
    return Storage(file, offset, size);
  };
  tensor.view.storage = {};
}

void NamedTensor::fill_in(const std::function<void()>& describe) try {
  describe();
} catch (const UnsupportedError& error) {
  tensor = {.path = error.path(), .skip_reason = "it " + error.cause(), .is_opaque = true};
} catch (const FileError& error) {
  tensor = {.path = error.path(), .skip_reason = "the tensor is damaged"};
  damage = error;
}

void check_tensor_name(std::string_view name, const std::string& path) {
  if (name.size() > kMaxTensorNameBytes)
    fail_file(path, "has a tensor whose name is beyond the limit of {} bytes", kMaxTensorNameBytes);
}

void refuse_lfs_pointer(const File& file) {
  if (file.head().starts_with("version https://git-lfs"))
    fail_file(file.path(), "is only a pointer of Git LFS; fetch the file with `git lfs pull`");
}

std::string undecoded_type_reason(std::string_view type_name) {
  return fmt::format("values of type {} cannot be read", printable(type_name));
}

std::span<const FileFormat> file_formats() { return kFileFormats; }

const FileFormat* format_by_extension(std::string_view file_name) {
  const std::size_t dot = file_name.rfind('.');
  if (dot == std::string_view::npos) return nullptr;
  for (const FileFormat& format : kFileFormats) {
    for (const std::string_view extension : format.extensions) {
      if (equal_ignoring_case(file_name.substr(dot), extension)) return &format;
    }
  }
  return nullptr;
}

const FileFormat* format_by_content(const File& file) {
  const auto* const found = std::ranges::find_if(kFileFormats, [&](const FileFormat& format) {
    return format.recognises != nullptr && format.recognises(file);
  });
  return found == kFileFormats.end() ? nullptr : found;
}

}  // namespace ascendtool::dump
