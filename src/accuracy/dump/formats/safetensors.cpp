#include "accuracy/dump/formats/safetensors.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/formats/json.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

// A file is a 64-bit length, a JSON header of that length, and the bytes of all tensors.

namespace ascendtool::dump {
namespace {

constexpr std::uint64_t kJsonStart = 8;
/// The library itself refuses a longer header.
constexpr std::uint64_t kMaxJsonBytes = 100'000'000;

struct SafetensorsType {
  std::string_view name;
  ElementType type;
};

constexpr auto kSafetensorsTypes = std::to_array<SafetensorsType>({
    {"F16", ElementType::kFloat16},
    {"F32", ElementType::kFloat32},
    {"F64", ElementType::kFloat64},
    {"BF16", ElementType::kBFloat16},
    {"F8_E4M3", ElementType::kFloat8E4M3},
    {"F8_E5M2", ElementType::kFloat8E5M2},
    {"F8_E8M0", ElementType::kFloat8E8M0},
    {"I8", ElementType::kInt8},
    {"I16", ElementType::kInt16},
    {"I32", ElementType::kInt32},
    {"I64", ElementType::kInt64},
    {"U8", ElementType::kUInt8},
    {"U16", ElementType::kUInt16},
    {"U32", ElementType::kUInt32},
    {"U64", ElementType::kUInt64},
    {"BOOL", ElementType::kBool},
    {"C64", ElementType::kComplex64},
});

std::uint64_t json_length(const std::shared_ptr<const File>& file) {
  const std::string& path = file->path();
  refuse_lfs_pointer(*file);
  if (!is_safetensors_file(*file)) fail_file(path, "is not a safetensors file: it has no JSON header");
  const auto length = load_unaligned<std::uint64_t>(file->head().data());
  if (length > file->size() - kJsonStart)
    fail_file(path, "is cut short: it claims a header of {} bytes, but has only {}", length, file->size());
  if (length > kMaxJsonBytes) fail_file(path, "has a header beyond the limit of {} bytes", kMaxJsonBytes);
  return length;
}

/// Reads the description of one tensor. `data` is all that follows the header.
class TensorEntry {
 public:
  TensorEntry(JsonValue entry, const Storage& data)
      : entry_(entry), data_(data), path_(data.file()->path()) {}

  void describe(NamedTensor& named) const {
    const std::optional<std::string_view> type_name = entry_["dtype"].text();
    if (!type_name || type_name->size() > kMaxTypeNameBytes) fail_invalid("dtype");
    const auto* const known = std::ranges::find(kSafetensorsTypes, *type_name, &SafetensorsType::name);
    const bool is_known = known != kSafetensorsTypes.end();
    named.type_name = is_known ? traits(known->type).name : *type_name;
    const ElementType type = is_known ? known->type : ElementType::kUInt8;
    const Shape shape = counts("shape");
    const Storage storage = bytes();
    if (std::ranges::count(shape, 0) > 0) {
      named.tensor = {.path = path_, .view = {.type = type, .shape = shape}, .skip_reason = kEmptyTensor};
    } else if (is_known) {
      named.tensor = {path_, view_of(type, storage, shape)};
    } else {
      if (storage.size() == 0) fail_invalid("data_offsets");
      named.tensor = {.path = path_,
                      .view = dense_view(type, storage, {static_cast<std::int64_t>(storage.size())}),
                      .original_shape = shape,
                      .skip_reason = undecoded_type_reason(*type_name),
                      .is_opaque = true};
    }
  }

 private:
  static constexpr std::size_t kMaxTypeNameBytes = 40;

  Shape counts(std::string_view key) const {
    if (!entry_[key].is_array()) fail_invalid(key);
    Shape counts;
    for (JsonElements rest = entry_[key].elements(); !rest.empty();) {
      counts.push_back(rest.pop_front().integer().value_or(-1));
      if (counts.back() < 0) fail_invalid(key);
      if (counts.size() > kMaxRank)
        fail_file(path_, "has a shape beyond the limit of {} dimensions", kMaxRank);
    }
    return counts;
  }

  Storage bytes() const {
    const Shape range = counts("data_offsets");
    if (range.size() != 2 || range[0] > range[1]) fail_invalid("data_offsets");
    const auto begin = static_cast<std::uint64_t>(range[0]);
    const auto end = static_cast<std::uint64_t>(range[1]);
    if (end > data_.size()) {
      fail_file(path_, "is cut short: a tensor ends at byte {}, but the file has {}",
                data_.file_offset() + end, data_.file()->size());
    }
    return {data_.file(), data_.file_offset() + begin, end - begin};
  }

  TensorView view_of(ElementType type, const Storage& storage, const Shape& shape) const {
    const std::size_t element_bytes = traits(type).bytes();
    if (storage.size() % element_bytes != 0 ||
        checked_element_count(shape) != static_cast<std::int64_t>(storage.size() / element_bytes)) {
      fail_file(path_, "has {} bytes for a {} tensor of shape {}", storage.size(), traits(type).name,
                shape_text(shape));
    }
    return dense_view(type, storage, shape);
  }

  [[noreturn]] void fail_invalid(std::string_view key) const {
    fail_file(path_, "has a damaged header: a tensor has no valid '{}'", key);
  }

  JsonValue entry_;
  const Storage& data_;
  const std::string& path_;
};

}  // namespace

bool is_safetensors_file(const File& file) {
  const std::string_view head = file.head();
  return head.size() > kJsonStart && head[kJsonStart] == '{' && load_unaligned<std::uint32_t>(&head[4]) == 0;
}

std::vector<NamedTensor> read_safetensors(const std::string& path) {
  const std::shared_ptr<const File> file = File::open(path);
  const std::uint64_t length = json_length(file);
  const JsonDocument header(file->read(kJsonStart, length), path);
  const Storage data(file, kJsonStart + length, file->size() - kJsonStart - length);
  std::vector<NamedTensor> tensors;
  header.root().for_each_member([&](std::string_view name, const JsonValue& entry) {
    if (name == "__metadata__") return;
    if (!entry.is_object()) fail_file(path, "has a damaged header: an entry describes no tensor");
    check_tensor_name(name, path);
    NamedTensor& named = tensors.emplace_back(NamedTensor{std::string(name)});
    named.fill_in([&] { TensorEntry(entry, data).describe(named); });
  });
  sort_stably(tensors, natural_less, &NamedTensor::name);
  return tensors;
}

}  // namespace ascendtool::dump
