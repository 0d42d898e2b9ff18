#include "accuracy/dump/plain_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/formats/format_table.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// Shorter numbers are part of the name, as in `layers.12`.
constexpr std::size_t kMinTimestampDigits = 10;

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
  return file;
}

PlainListing list_plain_files(const std::vector<std::string>& file_names) {
  std::map<std::string, PlainFile> by_key;
  for (const std::string& name : file_names) {
    // macOS leaves a `._name` beside each file that it copies.
    if (!plain_kind(name) || name.starts_with("._")) continue;
    const PlainFile file = describe_plain_file(name);
    const auto [known, is_new] = by_key.try_emplace(file.key, file);
    if (!is_new && is_preferred(file, known->second)) known->second = file;
  }
  PlainListing listing;
  for (auto& [key, file] : by_key) listing.files.push_back(std::move(file));
  sort_stably(listing.files, natural_less, &PlainFile::key);
  listing.ordered_by_time =
      std::ranges::all_of(listing.files, [](const PlainFile& file) { return file.timestamp.has_value(); });
  if (listing.ordered_by_time) sort_stably(listing.files, {}, &PlainFile::timestamp);
  return listing;
}

StoredTensor read_plain_tensor(const std::string& path) {
  if (plain_kind(path) == PlainKind::kDescribed) {
    std::vector<NamedTensor> tensors = format_by_extension(path)->read(path);
    if (tensors.size() != 1) fail_file(path, "holds {} tensors, where one is needed", tensors.size());
    return std::move(tensors.front().tensor);
  }
  if (!path_exists(path)) throw FileError(path, "no such file");
  fail_file(path, "is not an {} file", plain_extensions_text());
}

}  // namespace ascendtool::dump
