#include "tensor/element_type.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "base/non_finite.h"
#include "tensor/encoding.h"
#include "tensor/simd_targets.h"
#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

using enum ElementType;
using Values = std::vector<double>;

double value_of(ElementType type, std::uint64_t code) {
  return traits(type).to_double(reinterpret_cast<const std::byte*>(&code));
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

void expect_codes(ElementType type, std::initializer_list<std::pair<std::uint64_t, double>> codes) {
  for (const auto& [code, value] : codes) {
    EXPECT_PRED2(same, value_of(type, code), value) << traits(type).name << " " << std::hex << code;
  }
}

Values read_bytes(ElementType type, std::int64_t count, std::string bytes) {
  return test::values_of(dense_view(type, Storage(std::move(bytes)), {count}));
}

TEST(ElementType, HalfPrecisionHasSubnormalsAndInfinities) {
  expect_codes(kFloat16, {{0x3C00, 1},
                          {0x8000, -0.0},
                          {0x0001, 0x1p-24},
                          {0x7BFF, 65504},
                          {0xFC00, -kInfinity},
                          {0x7C01, kNaN}});
  expect_codes(kBFloat16,
               {{0x3F80, 1}, {0xC049, -3.140625}, {0x0001, 0x1p-133}, {0x7F80, kInfinity}, {0xFFC0, kNaN}});
}

TEST(ElementType, Float8E4M3HasNoInfinity) {
  expect_codes(kFloat8E4M3, {{0x38, 1},
                             {0xBC, -1.5},
                             {0x01, 0x1p-9},
                             {0x08, 0x1p-6},
                             {0x78, 256},
                             {0x7E, 448},
                             {0x7F, kNaN},
                             {0xFF, kNaN}});
}

TEST(ElementType, Float8E5M2IsTheTopOfFloat16) {
  expect_codes(kFloat8E5M2, {{0x3C, 1}, {0x01, 0x1p-16}, {0x7B, 57344}, {0xFC, -kInfinity}, {0x7D, kNaN}});
}

TEST(ElementType, Float8E8M0IsAPowerOfTwo) {
  expect_codes(kFloat8E8M0, {{0x00, 0x1p-127}, {0x7F, 1}, {0x81, 4}, {0xFE, 0x1p127}, {0xFF, kNaN}});
}

TEST(ElementType, HiFloat8HasAFormForEachPrefix) {
  expect_codes(kHiFloat8, {{0x00, 0}, {0x80, kNaN}, {0x6F, kInfinity}, {0xEF, -kInfinity}});
  expect_codes(kHiFloat8, {{0b0'0000'001, 0x1p-22}, {0b1'0000'111, -0x1p-16}});
  expect_codes(kHiFloat8, {{0b0'0001'000, 1}, {0b1'0001'111, -1.875}});
  expect_codes(kHiFloat8, {{0b0'001'0'100, 3}, {0b0'001'1'000, 0.5}});
  expect_codes(kHiFloat8, {{0b0'01'00'000, 4}, {0b0'01'01'001, 9}, {0b0'01'11'000, 0.125}});
  expect_codes(kHiFloat8, {{0b0'10'000'01, 20}, {0b0'10'011'00, 128}, {0b0'10'100'00, 0x1p-4}});
  expect_codes(kHiFloat8, {{0b0'11'0000'1, 384}, {0b0'11'0111'0, 32768}, {0b0'11'1111'0, 0x1p-15}});
  std::set<double> magnitudes;
  for (int code = 0; code < 128; ++code) magnitudes.insert(value_of(kHiFloat8, code));
  EXPECT_EQ(magnitudes.size(), 128U);
}

TEST(ElementType, IntegersKeepTheirSignAndAnyTrueIsOne) {
  for (const ElementType type : {kInt8, kInt16, kInt32, kInt64}) expect_codes(type, {{UINT64_MAX, -1}});
  for (const ElementType type : {kUInt8, kUInt16, kUInt32, kUInt64}) {
    expect_codes(type, {{UINT64_MAX, std::ldexp(1, traits(type).bits) - 1}});
  }
  expect_codes(kBool, {{0, 0}, {1, 1}, {0xFE, 1}});
}

TEST(ElementType, Int4ComesLowNibbleFirst) {
  EXPECT_EQ(read_bytes(kInt4, 5, "\x21\x8F\xF7"), (Values{1, 2, -1, -8, 7}));
}

TEST(ElementType, UInt1ComesHighBitFirst) {
  EXPECT_EQ(read_bytes(kUInt1, 10, "\xC1\x7F"), (Values{1, 1, 0, 0, 0, 0, 0, 1, 0, 1}));
}

TEST(ElementType, ComplexIsItsPartsInTurn) {
  EXPECT_EQ(read_bytes(kComplex64, 1, std::string("\0\0\x80\x3F\0\0\0\xC0", 8)), (Values{1, -2}));
}

TEST(ElementType, NarrowFloatsSaturateAtTheirLargestValue) {
  for (const ElementType type : {kFloat16, kBFloat16, kFloat8E4M3, kFloat8E5M2, kHiFloat8}) {
    double largest = 0;
    for (int code = 0; code < 1 << traits(type).bits; ++code) {
      if (std::isfinite(value_of(type, code))) largest = std::max(largest, value_of(type, code));
    }
    EXPECT_EQ(traits(type).saturation, largest) << traits(type).name;
  }
  EXPECT_EQ(traits(kFloat32).saturation, std::numeric_limits<float>::max());
  EXPECT_EQ(traits(kInt8).saturation, kInfinity);
}

TEST(ElementType, IsFoundByItsCodes) {
  const std::vector<std::pair<int, std::string_view>> dump_codes{
      {1, "float32"}, {2, "float16"},  {3, "int8"},       {4, "uint8"},        {5, "int16"},
      {6, "uint16"},  {7, "int32"},    {8, "int64"},      {9, "uint32"},       {10, "uint64"},
      {11, "bool"},   {12, "float64"}, {16, "complex64"}, {17, "complex128"},  {27, "bfloat16"},
      {28, "int4"},   {29, "uint1"},   {33, "hifloat8"},  {34, "float8_e5m2"}, {35, "float8_e4m3fn"}};
  for (const auto& [code, name] : dump_codes) {
    EXPECT_TRUE(element_type_by_name(name)) << name;
    EXPECT_EQ(element_type_by_dump_code(code), element_type_by_name(name)) << name;
  }
  EXPECT_EQ(element_type_by_dump_code(13), std::nullopt);
  EXPECT_EQ(element_type_by_npy_code("f2"), kFloat16);
  EXPECT_EQ(element_type_by_npy_code("c16"), kComplex128);
  EXPECT_EQ(element_type_by_npy_code(""), std::nullopt);
}

template <class Real>
void expect_all_codes_decoded(const ElementTraits& type) {
  std::vector<std::uint16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 1);
  const auto* const bytes = reinterpret_cast<const std::byte*>(codes.data());
  std::vector<Real> values(codes.size() - 1);  // odd, so that single lanes have a turn
  decode(type.type, bytes, values.size(), values.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!same(values[i], type.to_double(bytes + i * type.bytes()))) FAIL() << type.name << " at " << i;
  }
}

TEST(ElementType, EverySimdTargetDecodesEveryNarrowCode) {
  test::for_each_simd_target([] {
    for (const ElementTraits& type : element_types()) {
      if (type.bits != 8 && type.bits != 16) continue;
      expect_all_codes_decoded<float>(type);
      expect_all_codes_decoded<double>(type);
    }
  });
}

}  // namespace
}  // namespace ascendtool
