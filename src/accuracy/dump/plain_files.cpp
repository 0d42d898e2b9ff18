#include "accuracy/dump/plain_files.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/npy.h"
#include "accuracy/dump/torch_file.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// Shorter numbers are part of the name, as in `layers.12`.
constexpr std::size_t kLeastTimestampDigits = 10;

bool is_preferred(const PlainFile& file, const PlainFile& other) {
  if (file.timestamp != other.timestamp) return file.timestamp > other.timestamp;
  return plain_kind(file.name) < plain_kind(other.name);
}

}  // namespace

std::optional<PlainKind> plain_kind(std::string_view file_name) {
  const std::string_view extension = file_name.substr(std::min(file_name.rfind('.'), file_name.size()));
  if (equal_ignoring_case(extension, ".npy")) return PlainKind::kNpy;
  if (equal_ignoring_case(extension, ".pt")) return PlainKind::kTorch;
  if (equal_ignoring_case(extension, ".bin")) return PlainKind::kRaw;
  return std::nullopt;
}

PlainFile describe_plain_file(std::string name) {
  std::string_view key = file_name_of(name);
  key = key.substr(0, key.rfind('.'));
  std::optional<std::uint64_t> timestamp;
  if (const std::size_t dot = key.rfind('.');
      dot != std::string_view::npos && key.size() - dot > kLeastTimestampDigits) {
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

StoredTensor read_described_tensor(const std::string& path) {
  const std::optional<PlainKind> kind = plain_kind(path);
  if (kind == PlainKind::kNpy) return read_npy(path);
  if (kind == PlainKind::kTorch) return read_torch_tensor(path);
  throw FileError(path, path_exists(path) ? "is not an .npy, .pt or .bin file" : "no such file");
}

}  // namespace ascendtool::dump
