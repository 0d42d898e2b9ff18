#include "support/container_files.h"

#include <fmt/ranges.h>
#include <zlib.h>

#include <map>
#include <nlohmann/json.hpp>

namespace ascendtool::test {
namespace {

struct TypeNames {
  const char* safetensors;
  const char* torch_storage;
};

TypeNames names_of_type(ElementType type) {
  static const std::map<ElementType, TypeNames> kNames{{ElementType::kFloat16, {"F16", "HalfStorage"}},
                                                       {ElementType::kBFloat16, {"BF16", "BFloat16Storage"}},
                                                       {ElementType::kFloat32, {"F32", "FloatStorage"}},
                                                       {ElementType::kFloat64, {"F64", "DoubleStorage"}},
                                                       {ElementType::kInt64, {"I64", "LongStorage"}}};
  return kNames.at(type);
}

Shape extents_of(const Tensor& tensor) { return tensor.shape.value_or(Shape{std::ssize(tensor.values)}); }

std::string in_bytes(std::uint64_t value, std::size_t size) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// A ZIP archive has deflate's stream without the two bytes before it and the four after it that zlib adds.
std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string stream(size, '\0');
  compress(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
           bytes.size());
  return stream.substr(2, size - 6);
}

std::string pickled_text(const std::string& text) { return "X" + in_bytes(text.size(), 4) + text; }
std::string pickled_integer(std::int64_t value) { return "J" + in_bytes(value, 4); }

std::string pickled_shape(const Shape& shape) {
  std::string tuple = "(";
  for (const std::int64_t extent : shape) tuple += pickled_integer(extent);
  return tuple + "t";
}

std::string pickled_tensor(const Tensor& tensor, const std::string& key) {
  const Shape shape = extents_of(tensor);
  return fmt::format("ctorch._utils\n_rebuild_tensor_v2\n(({}ctorch\n{}\n{}{}{}tQ{}{}{}NNtR",
                     pickled_text("storage"), names_of_type(tensor.type).torch_storage, pickled_text(key),
                     pickled_text("cpu"), pickled_integer(element_count(shape)), pickled_integer(0),
                     pickled_shape(shape), pickled_shape(row_major_strides(shape)));
}

}  // namespace

std::string zip_bytes(const ZipEntries& entries, bool compresses) {
  std::string archive;
  std::string directory;
  for (const auto& [name, content] : entries) {
    const std::string stored = compresses ? deflated(content) : content;
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
    const std::string fields = in_bytes(20, 4) + in_bytes(compresses ? Z_DEFLATED : 0, 6) +
                               in_bytes(checksum, 4) + in_bytes(stored.size(), 4) +
                               in_bytes(content.size(), 4) + in_bytes(name.size(), 4);
    directory += fmt::format("PK\1\2{}{}{}{}{}", in_bytes(20, 2), fields, std::string(10, '\0'),
                             in_bytes(archive.size(), 4), name);
    archive += fmt::format("PK\3\4{}{}{}", fields, name, stored);
  }
  const std::string count = in_bytes(entries.size(), 2);
  return archive + directory + "PK\5\6" + in_bytes(0, 4) + count + count + in_bytes(directory.size(), 4) +
         in_bytes(archive.size(), 6);
}

std::string safetensors_bytes(const std::string& header, const std::string& data) {
  return in_bytes(header.size(), 8) + header + data;
}

std::string safetensors_bytes(const NamedTensors& tensors) {
  nlohmann::json header{{"__metadata__", {{"format", "pt"}}}};
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t start = data.size();
    data += raw_bytes(tensor);
    header[name] = {{"dtype", names_of_type(tensor.type).safetensors},
                    {"shape", extents_of(tensor)},
                    {"data_offsets", {start, data.size()}}};
  }
  return safetensors_bytes(header.dump(), data);
}

std::string npz_bytes(const NamedTensors& tensors, bool compresses) {
  ZipEntries entries;
  for (const auto& [name, tensor] : tensors) entries.emplace_back(name + ".npy", npy_bytes(tensor));
  return zip_bytes(entries, compresses);
}

std::string torch_bytes(const NamedTensors& tensors) {
  const bool is_tuple = !tensors.empty() && tensors.front().first.empty();
  ZipEntries entries{{"archive/data.pkl", ""}};
  std::map<std::string, std::string> keys;
  std::string pickle = is_tuple ? "\x80\x02(" : "\x80\x02}(";
  for (const auto& [name, tensor] : tensors) {
    const auto [key, is_new] = keys.try_emplace(raw_bytes(tensor), std::to_string(keys.size()));
    if (is_new) entries.emplace_back("archive/data/" + key->second, key->first);
    pickle += (is_tuple ? "" : pickled_text(name)) + pickled_tensor(tensor, key->second);
  }
  entries.front().second = pickle + (is_tuple ? "t." : "u.");
  return zip_bytes(entries);
}

}  // namespace ascendtool::test
