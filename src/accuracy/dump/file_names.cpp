#include "accuracy/dump/file_names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <unordered_map>

#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::uint64_t kFftsTaskType = 4;

std::size_t end_of_digits(std::string_view text, std::size_t start) {
  return std::min(text.find_first_not_of(kDigits, start), text.size());
}

/// Takes `.digits` off the end of `name`.
std::optional<std::uint64_t> take_last_number(std::string_view& name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  const std::optional<std::uint64_t> number = parse_digits(name.substr(dot + 1));
  name = name.substr(0, dot);
  return number;
}

bool is_numbered_name(std::string_view file_name) {
  if (file_name.ends_with(".npy")) file_name.remove_suffix(4);
  return is_digits(file_name);
}

std::unordered_map<std::string, std::string> read_long_names(const std::string& path) {
  const CsvFile list = read_csv(path);
  std::unordered_map<std::string, std::string> names;
  for (const CsvRecord& record : list.records) {
    if (is_numbered_name(record.cells.front())) require_utf8(record, path);
    // The device does not quote a name that holds a comma.
    std::span<const std::string> parts = std::span(record.cells).subspan(1);
    while (!parts.empty() && parts.back().empty()) parts = parts.first(parts.size() - 1);
    if (!parts.empty()) names[record.cells.front()] = join(parts, {&list.separator, 1});
  }
  return names;
}

}  // namespace

std::string stem_of(std::string_view operator_name) {
  std::string stem(operator_name);
  std::ranges::replace_if(stem, [](char c) { return c == '/' || c == '.' || c == ' ' || c == '\\'; }, '_');
  return stem;
}

std::optional<std::uint64_t> parse_digits(std::string_view text) {
  if (!is_digits(text)) return std::nullopt;
  std::uint64_t number = std::numeric_limits<std::uint64_t>::max();
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<DeviceName> parse_device_name(std::string_view file_name) {
  const auto count = static_cast<std::size_t>(std::ranges::count(file_name, '.')) + 1;
  if (count != 4 && count != 5 && count != 9) return std::nullopt;
  std::array<std::uint64_t, 7> numbers{};
  for (std::size_t i = count - 2; i-- > 0;) {
    const std::optional<std::uint64_t> number = take_last_number(file_name);
    if (!number) return std::nullopt;
    numbers[i] = *number;
  }
  const std::string_view type = file_name.substr(0, file_name.find('.'));
  const std::string_view stem = file_name.substr(type.size() + 1);
  if (type.empty() || stem.empty()) return std::nullopt;
  if (count == 4) return DeviceName{type, stem, numbers[0], std::nullopt, numbers[1]};
  DeviceName name{type, stem, numbers[0], numbers[1], numbers[2]};
  if (count == 9 && numbers[3] == kFftsTaskType) {
    name.ffts_context = numbers[4];
    name.ffts_thread = numbers[5];
  }
  return name;
}

std::optional<ConvertedName> parse_converted_name(std::string_view file_name) {
  if (!file_name.ends_with(".npy") && !file_name.ends_with(".pt") && !file_name.ends_with(".bin"))
    return std::nullopt;
  for (const std::string_view mark : {".input.", ".output.", ".l1buffer.", ".space."}) {
    const std::size_t at = file_name.rfind(mark);
    if (at == std::string_view::npos || !parse_device_name(file_name.substr(0, at))) continue;
    const std::vector<std::string_view> rest = split(file_name.substr(at + mark.size()), '.');
    const std::optional<std::uint64_t> index = parse_digits(rest.front());
    if (!index) continue;
    return ConvertedName{
        file_name.substr(0, at), mark.substr(1, mark.size() - 2), *index, {rest.begin() + 1, rest.end() - 1}};
  }
  return std::nullopt;
}

std::optional<ArrayName> parse_array_name(std::string_view file_name) {
  if (!file_name.ends_with(".npy") && !file_name.ends_with(".pb") && !file_name.ends_with(".quant")) {
    return std::nullopt;
  }
  std::string_view name = file_name.substr(0, file_name.rfind('.'));
  const std::optional<std::uint64_t> timestamp = take_last_number(name);
  const std::optional<std::uint64_t> index = take_last_number(name);
  if (!timestamp || !index || name.empty()) return std::nullopt;
  return ArrayName{name, *index, *timestamp};
}

Unsliced remove_slice_marks(std::string_view name) {
  constexpr std::string_view kMark = "_lxslice";
  Unsliced result;
  for (std::size_t at = name.find(kMark); at != std::string_view::npos; at = name.find(kMark)) {
    const std::size_t digits = at + kMark.size();
    const std::size_t end = end_of_digits(name, digits);
    const std::optional<std::uint64_t> slice = parse_digits(name.substr(digits, end - digits));
    if (slice) result.slices.push_back(*slice);
    result.name += name.substr(0, slice ? at : end);
    name.remove_prefix(end);
  }
  result.name += name;
  return result;
}

std::string_view remove_subgraph_prefix(std::string_view stem) {
  constexpr std::string_view kMark = "_sgt_graph_";
  std::size_t start = 0;
  for (std::size_t at = stem.find(kMark); at != std::string_view::npos; at = stem.find(kMark, at + 1)) {
    const std::size_t end = end_of_digits(stem, at + kMark.size());
    if (end > at + kMark.size() && stem.substr(end).starts_with('_')) start = end + 1;
  }
  return stem.substr(start);
}

std::vector<NamedFile> with_real_names(const std::string& folder,
                                       const std::vector<std::string>& file_names) {
  constexpr std::string_view kLongNames = "mapping.csv";
  std::unordered_map<std::string, std::string> long_names;
  const bool has_list =
      std::ranges::any_of(file_names, is_numbered_name) && std::ranges::count(file_names, kLongNames) > 0;
  if (has_list) long_names = read_long_names(join_path(folder, kLongNames));
  std::vector<NamedFile> files;
  files.reserve(file_names.size());
  for (const std::string& name : file_names) {
    const auto found = long_names.find(name);
    if (found != long_names.end()) {
      files.push_back({name, found->second});
    } else {
      // Without a mapping.csv, `12.npy` is simply the array of an operator named 12.
      files.push_back({name, name, has_list ? is_numbered_name(name) : is_digits(name)});
    }
  }
  return files;
}

}  // namespace ascendtool::dump
