#include "tensor/element_type.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "base/io/file.h"
#include "base/non_finite.h"

namespace ascendtool {
namespace {

template <class T>
double from_native(const std::byte* value) {
  return static_cast<double>(load_unaligned<T>(value));
}

template <class Half>
double from_bits(std::uint16_t bits) {
  return static_cast<float>(Eigen::numext::bit_cast<Half>(bits));
}

template <class Half>
double from_half(const std::byte* value) {
  return from_bits<Half>(load_unaligned<std::uint16_t>(value));
}

double from_bool(const std::byte* value) { return *value == std::byte{0} ? 0 : 1; }

double with_sign_of(int code, double magnitude) { return (code & 0x80) != 0 ? -magnitude : magnitude; }

double from_e5m2(const std::byte* value) {
  return from_bits<Eigen::half>(static_cast<std::uint16_t>(std::to_integer<int>(*value) << 8));
}

double from_e4m3(const std::byte* value) {
  const int code = std::to_integer<int>(*value);
  if ((code & 0x7F) == 0x7F) return kNaN;
  const int exponent = code >> 3 & 0xF;
  const double fraction = (code & 7) / 8.0;
  return with_sign_of(code,
                      exponent == 0 ? std::ldexp(fraction, -6) : std::ldexp(1 + fraction, exponent - 7));
}

double from_e8m0(const std::byte* value) {
  const int code = std::to_integer<int>(*value);
  return code == 0xFF ? kNaN : std::ldexp(1.0, code - 127);
}

/// The exponent's first bit is its sign. Its magnitude is an implicit 1 followed by the other bits.
int hifloat8_exponent(int field, int width) {
  if (width == 0) return 0;
  const int top = 1 << (width - 1);
  const int magnitude = top | (field & (top - 1));
  return (field & top) != 0 ? -magnitude : magnitude;
}

/// After the sign, a prefix of varying length tells how the other bits divide into exponent and mantissa.
double from_hifloat8(const std::byte* value) {
  struct Form {
    int min_body, exponent_bits, mantissa_bits;
  };
  constexpr std::array<Form, 5> kForms{
      {{0x60, 4, 1}, {0x40, 3, 2}, {0x20, 2, 3}, {0x10, 1, 3}, {0x08, 0, 3}}};
  const int code = std::to_integer<int>(*value);
  const int body = code & 0x7F;
  if (body == 0) return code == 0 ? 0 : kNaN;
  if (body == 0x6F) return with_sign_of(code, kInfinity);
  for (const Form& form : kForms) {
    if (body < form.min_body) continue;
    const int steps = 1 << form.mantissa_bits;
    const double significand = 1 + static_cast<double>(body % steps) / steps;
    return with_sign_of(code, std::ldexp(significand, hifloat8_exponent(body / steps, form.exponent_bits)));
  }
  return with_sign_of(code, std::ldexp(1.0, body - 23));
}

using enum ElementType;

// clang-format off
constexpr std::array<ElementTraits, 21> kTypes{{
  // type       name             bits dump npy    read as      in float  saturation
  {kFloat16,    "float16",        16,  2, "f2",  kFloat16,    true,  65504,            from_half<Eigen::half>},
  {kFloat32,    "float32",        32,  1, "f4",  kFloat32,    true,  0x1p128 - 0x1p104, from_native<float>},
  {kFloat64,    "float64",        64, 12, "f8",  kFloat64,    false, kInfinity,        from_native<double>},
  {kBFloat16,   "bfloat16",       16, 27, "",    kBFloat16,   true,  0x1p128 - 0x1p120, from_half<Eigen::bfloat16>},
  {kFloat8E4M3, "float8_e4m3fn",   8, 35, "",    kFloat8E4M3, true,  448,              from_e4m3},
  {kFloat8E5M2, "float8_e5m2",     8, 34, "",    kFloat8E5M2, true,  57344,            from_e5m2},
  {kFloat8E8M0, "float8_e8m0fnu",  8, 36, "",    kFloat8E8M0, true,  0x1p127,          from_e8m0},
  {kHiFloat8,   "hifloat8",        8, 33, "",    kHiFloat8,   true,  32768,            from_hifloat8},
  {kInt8,       "int8",            8,  3, "i1",  kInt8,       true,  kInfinity,        from_native<std::int8_t>},
  {kInt16,      "int16",          16,  5, "i2",  kInt16,      true,  kInfinity,        from_native<std::int16_t>},
  {kInt32,      "int32",          32,  7, "i4",  kInt32,      false, kInfinity,        from_native<std::int32_t>},
  {kInt64,      "int64",          64,  8, "i8",  kInt64,      false, kInfinity,        from_native<std::int64_t>},
  {kUInt8,      "uint8",           8,  4, "u1",  kUInt8,      true,  kInfinity,        from_native<std::uint8_t>},
  {kUInt16,     "uint16",         16,  6, "u2",  kUInt16,     true,  kInfinity,        from_native<std::uint16_t>},
  {kUInt32,     "uint32",         32,  9, "u4",  kUInt32,     false, kInfinity,        from_native<std::uint32_t>},
  {kUInt64,     "uint64",         64, 10, "u8",  kUInt64,     false, kInfinity,        from_native<std::uint64_t>},
  {kBool,       "bool",            8, 11, "b1",  kBool,       true,  kInfinity,        from_bool},
  {kInt4,       "int4",            4, 28, "",    kInt8,       true,  kInfinity,        nullptr},
  {kUInt1,      "uint1",           1, 29, "",    kUInt8,      true,  kInfinity,        nullptr},
  {kComplex64,  "complex64",      64, 16, "c8",  kFloat32,    true,  kInfinity,        nullptr},
  {kComplex128, "complex128",    128, 17, "c16", kFloat64,    false, kInfinity,        nullptr},
}};
// clang-format on

static_assert(std::ranges::is_sorted(kTypes, {}, &ElementTraits::type) &&
              static_cast<std::size_t>(kTypes.back().type) + 1 == kTypes.size());

template <class Value, class Column>
std::optional<ElementType> find_type(const Value& value, Column column) {
  const auto* const row = std::ranges::find(kTypes, value, column);
  if (row == kTypes.end()) return std::nullopt;
  return row->type;
}

}  // namespace

std::span<const ElementTraits> element_types() { return kTypes; }

double largest_rounding_of(ElementType type) {
  switch (traits(type).read_as) {
    case kFloat64: return 0x1p-53;
    case kFloat32: return 0x1p-24;
    case kFloat16: return 0x1p-11;
    case kBFloat16: return 0x1p-8;
    case kFloat8E4M3:
    case kHiFloat8: return 0x1p-4;
    case kFloat8E5M2: return 0x1p-3;
    default: return 0;
  }
}

double rounding_of(ElementType type) {
  // The largest relative error is half a unit in the last place, and the root mean square is this share of
  // it.
  constexpr double kUsualShare = 0.425;
  return kUsualShare * largest_rounding_of(type);
}

std::optional<ElementType> element_type_by_name(std::string_view name) {
  return find_type(name, &ElementTraits::name);
}

std::optional<ElementType> element_type_by_dump_code(std::int64_t code) {
  return find_type(code, &ElementTraits::dump_code);
}

std::optional<ElementType> element_type_by_npy_code(std::string_view code) {
  return code.empty() ? std::nullopt : find_type(code, &ElementTraits::npy_code);
}

}  // namespace ascendtool
