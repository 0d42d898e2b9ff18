// What the bytes of a dump's record mean.

#include <algorithm>
#include <array>

#include "accuracy/dump/dump_file.h"
#include "base/error.h"

namespace ascendtool::dump {
namespace {

constexpr std::int64_t kUndefinedCode = 0;
constexpr std::int64_t kResourceCode = 23;

struct OpaqueType {
  std::int64_t code;
  std::string_view name;
};

constexpr auto kOpaqueTypes = std::to_array<OpaqueType>({
    {13, "STRING"},      {14, "DUAL_SUB_INT8"}, {15, "DUAL_SUB_UINT8"}, {18, "QINT8"},
    {19, "QINT16"},      {20, "QINT32"},        {21, "QUINT8"},         {22, "QUINT16"},
    {24, "STRING_REF"},  {25, "DUAL"},          {26, "VARIANT"},        {30, "INT2"},
    {31, "UINT2"},       {32, "COMPLEX32"},     {36, "FLOAT8_E8M0"},    {37, "FLOAT6_E3M2"},
    {38, "FLOAT6_E2M3"}, {39, "FLOAT4_E2M1"},   {40, "FLOAT4_E1M2"},
});

std::optional<ElementType> element_type_of(const TensorRecord& record) {
  if (record.type_code == kUndefinedCode) return ElementType::kInt8;
  if (record.type_code == kResourceCode) return ElementType::kInt64;
  return element_type_by_dump_code(record.type_code);
}

Shape shape_of(const TensorRecord& record, int bits) {
  if (record.shape && record.type_code != kUndefinedCode) return *record.shape;
  return {static_cast<std::int64_t>(record.bytes.size() * 8 / static_cast<std::uint64_t>(bits))};
}

}  // namespace

std::string type_name(const TensorRecord& record) {
  if (const auto type = element_type_of(record)) return std::string(traits(*type).name);
  const auto* const opaque = std::ranges::find(kOpaqueTypes, record.type_code, &OpaqueType::code);
  return opaque == kOpaqueTypes.end() ? fmt::format("type_{}", record.type_code) : std::string(opaque->name);
}

StoredTensor tensor_of(const TensorRecord& record, const std::string& path) {
  const std::optional<ElementType> type = element_type_of(record);
  StoredTensor tensor{path, {}, record.format, record.original_shape, record.groups, record.address};
  tensor.view.type = type.value_or(ElementType::kUInt8);
  const int bits = traits(tensor.view.type).bits;
  const Shape shape = tensor.view.shape = shape_of(record, bits);
  if (record.bytes.size() == 0 || std::ranges::count(shape, 0) > 0) {
    tensor.obstacle = "the tensor is empty";
    return tensor;
  }
  if (!type) {
    tensor.obstacle = fmt::format("values of type {} cannot be read", type_name(record));
    return tensor;
  }
  const std::optional<std::int64_t> count = checked_element_count(shape);
  if (!count ||
      static_cast<std::uint64_t>(*count) > record.bytes.size() * 8 / static_cast<std::uint64_t>(bits)) {
    fail_file(path, "holds {} bytes for a {} tensor of shape {}, which is too few", record.bytes.size(),
              type_name(record), shape_text(shape));
  }
  const auto used = static_cast<std::uint64_t>(ceil_div(*count * bits, 8));
  tensor.view = dense_view(*type, record.bytes.first(used), shape);
  return tensor;
}

}  // namespace ascendtool::dump
