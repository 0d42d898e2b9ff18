#include "model/data_types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace ascendtool::model {
namespace {

struct DataType {
  std::string_view name;
  unsigned bits = 0;  ///< 0 if the type has no fixed width
  int onnx_number = 0;
};

/// The position of each type is its number in GE.
constexpr auto kDataTypes = std::to_array<DataType>({
    {"DT_UNDEFINED"},
    {"DT_FLOAT", 32, 1},
    {"DT_FLOAT16", 16, 10},
    {"DT_INT8", 8, 3},
    {"DT_UINT8", 8, 2},
    {"DT_INT16", 16, 5},
    {"DT_UINT16", 16, 4},
    {"DT_INT32", 32, 6},
    {"DT_INT64", 64, 7},
    {"DT_UINT32", 32, 12},
    {"DT_UINT64", 64, 13},
    {"DT_BOOL", 8, 9},
    {"DT_DOUBLE", 64, 11},
    {"DT_STRING", 0, 8},
    {"DT_DUAL_SUB_INT8"},
    {"DT_DUAL_SUB_UINT8"},
    {"DT_COMPLEX64", 64, 14},
    {"DT_COMPLEX128", 128, 15},
    {"DT_QINT8", 8},
    {"DT_QINT16", 16},
    {"DT_QINT32", 32},
    {"DT_QUINT8", 8},
    {"DT_QUINT16", 16},
    {"DT_RESOURCE"},
    {"DT_STRING_REF"},
    {"DT_DUAL"},
    {"DT_VARIANT"},
    {"DT_BF16", 16, 16},
    {"DT_INT4", 4, 22},
    {"DT_UINT1", 1},
    {"DT_INT2", 2},
    {"DT_UINT2", 2},
    {"DT_COMPLEX32", 32},
    {"DT_HIFLOAT8", 8},
    {"DT_FLOAT8_E5M2", 8, 19},
    {"DT_FLOAT8_E4M3FN", 8, 17},
    {"DT_FLOAT8_E8M0", 8},
    {"DT_FLOAT6_E3M2", 6},
    {"DT_FLOAT6_E2M3", 6},
    {"DT_FLOAT4_E2M1", 4},
    {"DT_FLOAT4_E1M2", 4},
});
constexpr std::string_view kUndefined = kDataTypes[0].name;

/// Returns the name that `inspect` uses for this type in a dump.
std::string plain_type_name(std::string_view name) {
  if (name == "DT_FLOAT") return "float32";
  if (name == "DT_DOUBLE") return "float64";
  if (name == "DT_BF16") return "bfloat16";
  return lower_case(name.starts_with("DT_") ? name.substr(3) : name);
}

}  // namespace

std::string ge_type_name(std::int64_t number) {
  if (number < 0 || number >= std::ssize(kDataTypes)) return fmt::format("DT_{}", number);
  return std::string(kDataTypes[static_cast<std::size_t>(number)].name);
}

std::string onnx_type_name(std::int64_t number) {
  const auto* const type = std::ranges::find(kDataTypes, number, &DataType::onnx_number);
  return std::string(type == kDataTypes.end() ? kUndefined : type->name);
}

bool is_dynamic(const TensorDescription& tensor) {
  return tensor.dims && std::ranges::any_of(*tensor.dims, [](std::int64_t dim) { return dim < 0; });
}

std::optional<std::uint64_t> element_count(const TensorDescription& tensor) {
  if (!tensor.dims || is_dynamic(tensor)) return std::nullopt;
  std::uint64_t count = 1;
  for (const std::int64_t dim : *tensor.dims) {
    if (__builtin_mul_overflow(count, dim, &count)) return std::nullopt;
  }
  return count;
}

std::optional<std::uint64_t> byte_count(const TensorDescription& tensor) {
  const auto* const type = std::ranges::find(kDataTypes, tensor.data_type, &DataType::name);
  const std::optional<std::uint64_t> elements = element_count(tensor);
  if (type == kDataTypes.end() || type->bits == 0 || !elements) return std::nullopt;
  std::uint64_t bits = 0;
  if (__builtin_mul_overflow(*elements, type->bits, &bits)) return std::nullopt;
  return bits / 8 + (bits % 8 == 0 ? 0 : 1);
}

std::string describe(const TensorDescription& tensor) {
  std::vector<std::string> parts;
  if (!tensor.data_type.empty() && tensor.data_type != kUndefined)
    parts.push_back(plain_type_name(tensor.data_type));
  if (tensor.dims) parts.push_back(fmt::format("[{}]", fmt::join(*tensor.dims, ",")));
  if (!tensor.layout.empty()) parts.push_back(tensor.layout);
  return join(parts, " ");
}

}  // namespace ascendtool::model
