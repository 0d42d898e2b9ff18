#include "accuracy/dump/formats/npz.h"

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/zip_archive.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kArrayExtension = ".npy";

NamedTensor read_npz_entry(const ZipArchive& archive, const ZipEntry& entry) {
  NamedTensor named;
  named.fill_in([&] { named = read_packed_array(archive.locate(entry)); });
  named.name = entry.name.substr(0, entry.name.size() - kArrayExtension.size());
  return named;
}

}  // namespace

bool is_npz_file(const File& file) { return first_zip_entry(file).value_or("").ends_with(kArrayExtension); }

std::vector<NamedTensor> read_npz(const std::string& path) {
  const std::shared_ptr<const File> file = File::open(path);
  if (!first_zip_entry(*file)) fail_file(path, "is not a file of numpy.savez, which would be a ZIP archive");
  const ZipArchive archive(file);
  std::vector<NamedTensor> tensors;
  for (const ZipEntry& entry : archive.entries()) {
    if (!entry.name.ends_with(kArrayExtension)) continue;
    check_tensor_name(entry.name, path);
    tensors.push_back(read_npz_entry(archive, entry));
  }
  if (tensors.empty()) fail_file(path, "is a ZIP archive without any .npy entry");
  return tensors;
}

}  // namespace ascendtool::dump
