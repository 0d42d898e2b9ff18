#include "accuracy/dump/plain_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/formats/npy.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// Shorter numbers are part of the name, as in `layers.12`.
constexpr std::size_t kMinTimestampDigits = 10;

void find_counter(PlainFile& file) {
  for (const std::string_view field : {"dump_index=", "dump_idx=", "call_index=", "call_idx="}) {
    const std::size_t at = file.key.find(field);
    if (at == std::string::npos) continue;
    const std::size_t start = at + field.size();
    const std::size_t length = file.key.find_first_not_of("0123456789", start) - start;
    file.counter = parse_digits(std::string_view(file.key).substr(start, length));
    file.key_without_counter = std::string(file.key).erase(start, length);
    return;
  }
}

bool sort_if_all_have(std::vector<PlainFile>& files, std::optional<std::uint64_t> PlainFile::* field) {
  if (!std::ranges::all_of(files, [&](const PlainFile& file) { return (file.*field).has_value(); }))
    return false;
  sort_stably(files, {}, field);
  return true;
}

bool is_preferred(const PlainFile& file, const PlainFile& other) {
  if (file.timestamp != other.timestamp) return file.timestamp > other.timestamp;
  return format_by_extension(file.name) < format_by_extension(other.name);
}

}  // namespace

std::optional<PlainKind> plain_kind(std::string_view file_name) {
  const FileFormat* const format = format_by_extension(file_name);
  if (format == nullptr || !format->is_plain) return std::nullopt;
  return format->read == nullptr ? PlainKind::kRaw : PlainKind::kDescribed;
}

std::vector<std::string_view> plain_extensions() {
  std::vector<std::string_view> extensions;
  for (const FileFormat& format : file_formats()) {
    if (format.is_plain) std::ranges::remove_copy(format.extensions, std::back_inserter(extensions), "");
  }
  return extensions;
}

std::string plain_extensions_text() {
  const std::vector<std::string_view> extensions = plain_extensions();
  return fmt::format("{} or {}", fmt::join(extensions.begin(), extensions.end() - 1, ", "),
                     extensions.back());
}

PlainFile describe_plain_file(std::string name) {
  std::string_view key = file_name_of(name);
  key = key.substr(0, key.rfind('.'));
  std::optional<std::uint64_t> timestamp;
  if (const std::size_t dot = key.rfind('.');
      dot != std::string_view::npos && key.size() - dot > kMinTimestampDigits) {
    timestamp = parse_digits(key.substr(dot + 1));
    if (timestamp) key = key.substr(0, dot);
    if (timestamp && key.ends_with(".0")) key.remove_suffix(2);
  }
  PlainFile file{.key = std::string(key), .timestamp = timestamp};
  file.name = std::move(name);
  find_counter(file);
  return file;
}

PlainListing list_plain_files(const std::vector<std::string>& file_names) {
  std::map<std::string, PlainFile> by_key;
  std::vector<PlainFile> losers;
  for (const std::string& name : file_names) {
    // macOS leaves a `._name` beside each file that it copies.
    if (!plain_kind(name) || name.starts_with("._")) continue;
    PlainFile file = describe_plain_file(name);
    const auto [known, is_new] = by_key.try_emplace(file.key, file);
    if (is_new) continue;
    if (is_preferred(file, known->second)) std::swap(file, known->second);
    losers.push_back(std::move(file));
  }
  PlainListing listing;
  std::ranges::copy_if(losers, std::back_inserter(listing.passed_over), [&](const PlainFile& file) {
    return file.timestamp == by_key.at(file.key).timestamp;
  });
  for (auto& [key, file] : by_key) listing.files.push_back(std::move(file));
  sort_stably(listing.files, natural_less, &PlainFile::key);
  listing.ordered_by_time = sort_if_all_have(listing.files, &PlainFile::timestamp) ||
                            sort_if_all_have(listing.files, &PlainFile::counter);
  return listing;
}

const FileFormat* plain_format_of(const std::string& path) {
  const std::optional<PlainKind> kind = plain_kind(path);
  if (kind == PlainKind::kDescribed) return format_by_extension(path);
  if (!kind && !path_exists(path)) throw FileError(path, "no such file");
  const File file(path);
  const FileFormat* const format = format_by_content(file);
  if (kind == PlainKind::kRaw) {
    refuse_lfs_pointer(file);
    // Raw values could pass for the weak signature of safetensors.
    const FileFormat* const torch = format_by_extension(".pt");
    return format == torch || file_name_of(path).starts_with("pytorch_model") ? torch : nullptr;
  }
  if (format == nullptr) fail_file(path, "is not an {} file", plain_extensions_text());
  return format;
}

bool may_hold_many_tensors(const std::string& path) try {
  const FileFormat* const format = plain_format_of(path);
  return format != nullptr && format->is_container;
} catch (const FileError&) {
  return plain_kind(path).has_value();
}

StoredTensor read_plain_tensor(const std::string& path) {
  const FileFormat* const format = plain_format_of(path);
  if (format == nullptr) fail_file(path, "holds raw bytes, without a type or a shape");
  std::vector<NamedTensor> tensors = format->read(path);
  if (tensors.size() != 1) fail_file(path, "holds {} tensors, where one is needed", tensors.size());
  NamedTensor& only = tensors.front();
  return with_required_type(only.load || only.damage ? only.open() : std::move(only.tensor), std::nullopt);
}

std::vector<NamedTensor> read_with_type(const FileFormat& format, const std::string& path,
                                        std::optional<ElementType> type) {
  std::vector<NamedTensor> tensors = format.read(path);
  for (NamedTensor& named : tensors) {
    if (!type || !named.tensor.is_untyped) continue;
    give_type(named.tensor, *type);
    if (!named.tensor.is_untyped) named.type_name = traits(*type).name;
  }
  return tensors;
}

StoredTensor with_required_type(StoredTensor array, std::optional<ElementType> type) {
  if (type) give_type(array, *type);
  if (array.is_untyped && !array.skip_reason.empty()) throw FileError(array.path, array.skip_reason);
  return array;
}

std::optional<StoredTensor> interpret_raw(const std::shared_ptr<const File>& file, ElementType type,
                                          const std::optional<Shape>& shape) {
  const std::size_t element_bytes = traits(type).bytes();
  const auto room = static_cast<std::int64_t>(file->size() / element_bytes);
  if (!shape && file->size() % element_bytes != 0) return std::nullopt;
  const Shape extents = shape.value_or(Shape{room});
  const std::optional<std::int64_t> count = checked_element_count(extents);
  if (!count || *count > room || extents.size() > kMaxRank) return std::nullopt;
  if (*count == 0)
    return StoredTensor{
        .path = file->path(), .view = {.type = type, .shape = extents}, .skip_reason = kEmptyTensor};
  const Storage bytes(file, 0, static_cast<std::uint64_t>(*count) * element_bytes);
  return StoredTensor{file->path(), dense_view(type, bytes, extents)};
}

}  // namespace ascendtool::dump
