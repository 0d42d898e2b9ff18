#include "accuracy/dump/formats/format_table.h"

#include <algorithm>

#include "accuracy/dump/formats/device_dump.h"
#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/torch_file.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

template <StoredTensor (*read_one)(const std::string&)>
std::vector<NamedTensor> read_only_tensor(const std::string& path) {
  std::vector<NamedTensor> tensors(1);
  tensors[0].tensor = read_one(path);
  tensors[0].type_name = traits(tensors[0].tensor.view.type).name;
  return tensors;
}

std::vector<NamedTensor> read_dump_of_any_version(const std::string& path) {
  return named_tensors(read_dump_file(path, DumpVersion::kOneOrTwo));
}

constexpr auto kFileFormats = std::to_array<FileFormat>({
    {.name = "npy",
     .extensions = {".npy"},
     .is_plain = true,
     .recognises = is_npy_file,
     .read = read_only_tensor<read_npy>},
    {.name = "pt",
     .extensions = {".pt"},
     .is_plain = true,
     .recognises = may_be_torch_file,
     .read = read_only_tensor<read_torch_tensor>},
    {.name = "bin", .extensions = {".bin"}, .is_plain = true},
    // The device gives its dumps no extension. Old scripts wrote golden data in this format, with these two.
    {.name = kDeviceDumpFormat, .extensions = {".pb", ".quant"}, .read = read_dump_of_any_version},
});

}  // namespace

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
