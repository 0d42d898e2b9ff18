#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ascendtool {

/// The values are in the order of the rows of `element_types()`.
enum class ElementType : std::uint8_t {
  kFloat16,
  kFloat32,
  kFloat64,
  kBFloat16,
  kFloat8E4M3,
  kFloat8E5M2,
  kFloat8E8M0,
  kHiFloat8,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kBool,
  kInt4,
  kUInt1,
  kComplex64,
  kComplex128,
};

struct ElementTraits {
  ElementType type;
  std::string_view name;
  int bits;
  int dump_code;              ///< `data_type` in a device dump
  std::string_view npy_code;  ///< empty where NumPy has no such type
  /// Reading yields values of this type: a whole byte for a narrower type, or one part of a complex number.
  ElementType read_as;
  bool exact_in_float;  ///< float32 can hold every value exactly.
  /// A floating-point type of up to 32 bits saturates at this value. It is infinite for the other types.
  double saturation;
  /// Decodes one value. It is null unless `read_as` is the type itself.
  double (*to_double)(const std::byte* value);

  bool is_complex() const { return type == ElementType::kComplex64 || type == ElementType::kComplex128; }
  bool is_float8() const { return type >= ElementType::kFloat8E4M3 && type <= ElementType::kHiFloat8; }
  /// Returns the size of one element after reading. A type of less than a byte takes a whole byte.
  std::size_t bytes() const { return static_cast<std::size_t>(bits + 7) / 8; }
};

std::span<const ElementTraits> element_types();
inline const ElementTraits& traits(ElementType type) {
  return element_types()[static_cast<std::size_t>(type)];
}

/// Returns the largest relative error that rounding one normal value to the type gives. It is 0 for integers,
/// and for float8_e8m0fnu, whose powers of two are scales that were chosen and not rounded.
double largest_rounding_of(ElementType type);
/// Returns the relative Euclidean distance that rounding many values to the type gives.
double rounding_of(ElementType type);

std::optional<ElementType> element_type_by_name(std::string_view name);
std::optional<ElementType> element_type_by_dump_code(std::int64_t code);
std::optional<ElementType> element_type_by_npy_code(std::string_view code);

}  // namespace ascendtool
