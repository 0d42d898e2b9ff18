#include "model/model.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/text/text.h"

namespace ascendtool::model {
namespace {

struct FormatNames {
  std::string_view word;
  std::string_view title;
};

/// The rows are in the order of FileFormat.
constexpr auto kFormats = std::to_array<FormatNames>({{"om", "offline model"},
                                                      {"atc_json", "ATC JSON"},
                                                      {"ge_proto", "GE graph dump"},
                                                      {"ge_onnx", "GE graph dump in ONNX form"},
                                                      {"onnx", "ONNX model"}});

std::size_t mixed(std::size_t hash, std::size_t more) {
  constexpr std::size_t kPrime = 1'000'003;
  return hash * kPrime + more;
}

}  // namespace

std::size_t hash_of(const Attribute& attribute) {
  std::size_t hash = std::hash<const void*>()(attribute.key.data());
  for (const std::string& text : attribute.texts) hash = mixed(hash, std::hash<std::string>()(text));
  for (const std::int64_t number : attribute.numbers) hash = mixed(hash, number);
  return hash;
}

// There are few names of types and layouts, and they mostly differ in length, so the lengths are enough.
std::size_t hash_of(const TensorDescription& tensor) {
  std::size_t hash = mixed(tensor.data_type.size(), tensor.layout.size());
  if (!tensor.dims) return hash;
  for (const std::int64_t dim : *tensor.dims) hash = mixed(hash, dim);
  return hash;
}

const Attribute* Attributes::find(std::string_view key) const {
  const auto found = std::ranges::find(all, key, &Attribute::key);
  return found == all.end() ? nullptr : &**found;
}

std::string_view Attributes::text(std::string_view key) const {
  const Attribute* attribute = find(key);
  if (attribute == nullptr || attribute->texts.empty()) return {};
  return attribute->texts.front();
}

std::optional<std::int64_t> Attributes::number(std::string_view key) const {
  const Attribute* attribute = find(key);
  if (attribute == nullptr || attribute->numbers.empty()) return std::nullopt;
  return attribute->numbers.front();
}

Input parse_input(std::string_view text) {
  if (text.empty()) return {};
  const std::size_t colon = text.rfind(':');
  const auto output = colon == std::string_view::npos ? std::nullopt : parse_integer(text.substr(colon + 1));
  if (!output) return {InputKind::kData, {std::string(text), 0}};
  return {*output < 0 ? InputKind::kControl : InputKind::kData,
          {std::string(text.substr(0, colon)), *output}};
}

std::string_view format_word(FileFormat format) { return kFormats[static_cast<std::size_t>(format)].word; }
std::string_view format_title(FileFormat format) { return kFormats[static_cast<std::size_t>(format)].title; }

}  // namespace ascendtool::model
