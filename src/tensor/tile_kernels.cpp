#include "tensor/tile_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/io/file.h"

// Highway compiles this file once for each SIMD target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/tile_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascendtool::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Describes the two loops that one call copies. Strides are in bytes.
struct Matrix {
  std::int64_t rows, columns;
  std::int64_t source_row, source_column;
  std::int64_t destination_row, destination_column;
};

using MatrixCopy = void (*)(const Matrix&, const std::byte*, std::byte*);

template <class T>
void copy_elements(const Matrix& matrix, const std::byte* source, std::byte* destination) {
  const Matrix m = matrix;  // Stores through `destination` cannot alias a local copy.
  for (std::int64_t row = 0; row < m.rows; ++row) {
    for (std::int64_t column = 0; column < m.columns; ++column) {
      std::memcpy(destination + row * m.destination_row + column * m.destination_column,
                  source + row * m.source_row + column * m.source_column, sizeof(T));
    }
  }
}

/// Rows of one or two blocks, as in FRACTAL_NZ, are too short to be worth a call of memcpy.
template <std::size_t Bytes>
void copy_short_rows(const Matrix& matrix, const std::byte* source, std::byte* destination) {
  const Matrix m = matrix;
  for (std::int64_t row = 0; row < m.rows; ++row) {
    std::memcpy(destination + row * m.destination_row, source + row * m.source_row, Bytes);
  }
}

void copy_rows(const Matrix& m, const std::byte* source, std::byte* destination) {
  const auto bytes = static_cast<std::size_t>(m.columns * m.source_column);
  for (std::int64_t row = 0; row < m.rows; ++row) {
    std::memcpy(destination + row * m.destination_row, source + row * m.source_row, bytes);
  }
}

#if HWY_TARGET == HWY_SCALAR

template <class T>
MatrixCopy choose_transpose(const Matrix& /*matrix*/) {
  return copy_elements<T>;
}

#else

// Transposes use 128-bit vectors, because every SIMD target can interleave those. Each vector has its own
// variable, because SVE allows no arrays of vectors.

/// Interleaves the lanes of `a` and `b`, taken as lanes of type Lane, in place.
template <class Lane, class V>
HWY_INLINE void zip(V& a, V& b) {
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<Lane> d;
  const auto x = hn::BitCast(d, a);
  const auto y = hn::BitCast(d, b);
  a = hn::BitCast(bytes, hn::InterleaveLower(d, x, y));
  b = hn::BitCast(bytes, hn::InterleaveUpper(d, x, y));
}

/// Loads one line of a square block. Bytes are widened, so that they can use the 16-bit transpose.
template <class T>
HWY_INLINE auto load_line(const std::byte* source) {
  const hn::Full128<std::uint8_t> bytes;
  const auto* const line = reinterpret_cast<const std::uint8_t*>(source);
  if constexpr (sizeof(T) == 1) {
    const hn::Full128<std::uint16_t> wide;
    return hn::BitCast(bytes,
                       hn::PromoteTo(wide, hn::LoadU(hn::Rebind<std::uint8_t, decltype(wide)>(), line)));
  } else {
    return hn::LoadU(bytes, line);
  }
}

template <class T, class V>
HWY_INLINE void store_line(V lanes, std::byte* destination) {
  auto* const line = reinterpret_cast<std::uint8_t*>(destination);
  if constexpr (sizeof(T) == 1) {
    const hn::Full128<std::int16_t> wide;
    const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(wide, lanes)), narrow, line);
  } else {
    hn::StoreU(lanes, hn::Full128<std::uint8_t>(), line);
  }
}

template <class T, class V>
HWY_INLINE void store_lines(V a, V b, V c, V d, std::byte* destination, std::int64_t stride) {
  store_line<T>(a, destination);
  store_line<T>(b, destination + stride);
  store_line<T>(c, destination + 2 * stride);
  store_line<T>(d, destination + 3 * stride);
}

/// Runs the first two rounds of either transpose on four lines.
template <class T, class Lane, class WiderLane, class V>
HWY_INLINE void zip_lines(const std::byte* source, std::int64_t stride, V& a, V& b, V& c, V& d) {
  a = load_line<T>(source);
  c = load_line<T>(source + stride);
  b = load_line<T>(source + 2 * stride);
  d = load_line<T>(source + 3 * stride);
  zip<Lane>(a, c);
  zip<Lane>(b, d);
  zip<WiderLane>(a, b);
  zip<WiderLane>(c, d);
}

template <class T>
constexpr std::int64_t kBlockSide = sizeof(T) == 4 ? 4 : 8;

template <class T>
HWY_INLINE void transpose_block(const std::byte* source, std::int64_t source_stride, std::byte* destination,
                                std::int64_t destination_stride) {
  const auto zero = hn::Zero(hn::Full128<std::uint8_t>());
  auto a = zero, b = zero, c = zero, d = zero;
  if constexpr (sizeof(T) == 4) {
    zip_lines<T, std::uint32_t, std::uint64_t>(source, source_stride, a, b, c, d);
    store_lines<T>(a, b, c, d, destination, destination_stride);
  } else {
    auto e = zero, f = zero, g = zero, h = zero;
    zip_lines<T, std::uint16_t, std::uint32_t>(source, source_stride, a, b, c, d);
    zip_lines<T, std::uint16_t, std::uint32_t>(source + 4 * source_stride, source_stride, e, f, g, h);
    zip<std::uint64_t>(a, e);
    zip<std::uint64_t>(b, f);
    zip<std::uint64_t>(c, g);
    zip<std::uint64_t>(d, h);
    store_lines<T>(a, e, b, f, destination, destination_stride);
    store_lines<T>(c, g, d, h, destination + 4 * destination_stride, destination_stride);
  }
}

/// The last block of a row or column overlaps its neighbour, so there is no remainder to handle. Each cache
/// line of the destination is filled at once, because its rows are often 4 KiB apart and then evict each
/// other.
template <class T>
void transpose(const Matrix& matrix, const std::byte* source, std::byte* destination) {
  constexpr std::int64_t kSide = kBlockSide<T>;
  constexpr auto kBytes = static_cast<std::int64_t>(sizeof(T));
  constexpr std::int64_t kColumnsInLine = 64 / kBytes;
  const Matrix m = matrix;
  for (std::int64_t line = 0; line < m.columns; line += kColumnsInLine) {
    const std::int64_t line_end = std::min(line + kColumnsInLine, m.columns);
    for (std::int64_t next_row = 0; next_row < m.rows; next_row += kSide) {
      const std::int64_t row = std::min(next_row, m.rows - kSide);
      for (std::int64_t next_column = line; next_column < line_end; next_column += kSide) {
        const std::int64_t column = std::min(next_column, m.columns - kSide);
        transpose_block<T>(source + column * m.source_column + row * kBytes, m.source_column,
                           destination + row * m.destination_row + column * kBytes, m.destination_row);
      }
    }
  }
}

template <class T>
MatrixCopy choose_transpose(const Matrix& m) {
  if constexpr (sizeof(T) <= 4) {
    if (m.rows >= kBlockSide<T> && m.columns >= kBlockSide<T>) return transpose<T>;
  }
  return copy_elements<T>;
}

#endif

template <class T>
MatrixCopy choose_copy(const Matrix& m) {
  constexpr auto kBytes = static_cast<std::int64_t>(sizeof(T));
  if (m.destination_column != kBytes) return copy_elements<T>;
  if (m.source_column != kBytes) return m.source_row == kBytes ? choose_transpose<T>(m) : copy_elements<T>;
  if (m.columns * kBytes == 32) return copy_short_rows<32>;
  if (m.columns * kBytes == 64) return copy_short_rows<64>;
  return m.columns < 4 ? copy_elements<T> : copy_rows;
}

/// Treats the last loop of a nest and one other as a matrix, which the remaining loops repeat.
struct NestCopy {
  const std::vector<Loop>& loops;
  std::int64_t bytes;
  std::size_t row_loop;
  Matrix matrix;
  MatrixCopy copy;

  void run(std::size_t loop, const std::byte* source, std::byte* destination) const {
    if (loop == row_loop) ++loop;
    if (loop + 1 >= loops.size()) return copy(matrix, source, destination);
    const Loop& outer = loops[loop];
    for (std::int64_t i = 0; i < outer.extent; ++i) {
      run(loop + 1, source + i * outer.stride[0] * bytes, destination + i * outer.stride[1] * bytes);
    }
  }
};

/// Returns the loop along which the source is contiguous, which allows a transpose. If there is none, returns
/// the second to last loop.
std::size_t choose_row_loop(const std::vector<Loop>& loops) {
  for (std::size_t i = 0; i + 1 < loops.size(); ++i) {
    if (loops[i].stride[0] == 1) return i;
  }
  return loops.size() < 2 ? loops.size() : loops.size() - 2;
}

template <class T>
void copy_nest_of(const Nest& nest, const std::byte* source, std::byte* destination) {
  constexpr auto kBytes = static_cast<std::int64_t>(sizeof(T));
  const std::size_t row_loop = choose_row_loop(nest.loops);
  const Loop rows = row_loop < nest.loops.size() ? nest.loops[row_loop] : Loop{};
  const Loop columns = nest.loops.empty() ? Loop{} : nest.loops.back();
  const Matrix matrix{.rows = rows.extent,
                      .columns = columns.extent,
                      .source_row = rows.stride[0] * kBytes,
                      .source_column = columns.stride[0] * kBytes,
                      .destination_row = rows.stride[1] * kBytes,
                      .destination_column = columns.stride[1] * kBytes};
  const NestCopy copy{nest.loops, kBytes, row_loop, matrix, choose_copy<T>(matrix)};
  copy.run(0, source + nest.base[0] * kBytes, destination + nest.base[1] * kBytes);
}

template <class From, class To>
void convert(const std::byte* values, std::size_t count, To* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i)
    out[i] = static_cast<To>(load_unaligned<From>(values + i * sizeof(From)));
}

template <class D>
HWY_INLINE auto load_float16(D d, const std::byte* values) {
#if HWY_TARGET == HWY_SSSE3 || HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // Without hardware support for float16, Highway 1.0 turns infinities and NaN into finite numbers.
  const hn::RebindToUnsigned<D> du;
  const auto half = hn::PromoteTo(
      du, hn::LoadU(hn::Rebind<std::uint16_t, D>(), reinterpret_cast<const std::uint16_t*>(values)));
  const auto shifted = hn::BitCast(d, hn::ShiftLeft<13>(hn::And(half, hn::Set(du, 0x7FFF))));
  const auto rebiased = hn::Mul(shifted, hn::Set(d, 0x1p112F));
  const auto top_exponent = hn::IfThenElseZero(hn::Ge(rebiased, hn::Set(d, 0x1p16F)), hn::Inf(d));
  const auto sign = hn::BitCast(d, hn::ShiftLeft<16>(hn::And(half, hn::Set(du, 0x8000))));
  return hn::Or(hn::Or(rebiased, top_exponent), sign);
#else
  return hn::PromoteTo(
      d, hn::LoadU(hn::Rebind<hwy::float16_t, D>(), reinterpret_cast<const hwy::float16_t*>(values)));
#endif
}

void decode_float16(const std::byte* values, std::size_t count, float* HWY_RESTRICT out) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) hn::StoreU(load_float16(d, values + 2 * i), d, out + i);
  const hn::CappedTag<float, 1> one;
  for (; i < count; ++i) hn::StoreU(load_float16(one, values + 2 * i), one, out + i);
}

void decode_bfloat16(const std::byte* values, std::size_t count, float* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = std::bit_cast<float>(std::uint32_t{load_unaligned<std::uint16_t>(values + 2 * i)} << 16);
  }
}

/// Decodes any one-byte type through a table that is made from its scalar decoder.
void decode_by_table(ElementType type, const std::byte* values, std::size_t count, float* HWY_RESTRICT out) {
  static const auto kTables = [] {
    std::vector<std::array<float, 256>> tables(element_types().size());
    for (const ElementTraits& row : element_types()) {
      for (std::size_t code = 0; code < 256 && row.bits == 8; ++code) {
        const auto value = static_cast<std::byte>(code);
        tables[static_cast<std::size_t>(row.type)][code] = static_cast<float>(row.to_double(&value));
      }
    }
    return tables;
  }();
  const std::array<float, 256>& table = kTables[static_cast<std::size_t>(type)];
  for (std::size_t i = 0; i < count; ++i) out[i] = table[std::to_integer<std::size_t>(values[i])];
}

void decode_floats(ElementType type, const std::byte* values, std::size_t count, float* out) {
  switch (type) {
    case ElementType::kFloat16: return decode_float16(values, count, out);
    case ElementType::kBFloat16: return decode_bfloat16(values, count, out);
    case ElementType::kFloat32: return convert<float>(values, count, out);
    case ElementType::kInt8: return convert<std::int8_t>(values, count, out);
    case ElementType::kUInt8: return convert<std::uint8_t>(values, count, out);
    case ElementType::kInt16: return convert<std::int16_t>(values, count, out);
    case ElementType::kUInt16: return convert<std::uint16_t>(values, count, out);
    default: return decode_by_table(type, values, count, out);
  }
}

void decode_through_floats(ElementType type, const std::byte* values, std::size_t count, double* out) {
  std::array<float, 512> floats;
  const std::size_t bytes = traits(type).bytes();
  for (std::size_t first = 0; first < count; first += floats.size()) {
    const std::size_t length = std::min(floats.size(), count - first);
    decode_floats(type, values + first * bytes, length, floats.data());
    std::copy_n(floats.begin(), length, out + first);
  }
}

void decode_doubles(ElementType type, const std::byte* values, std::size_t count, double* out) {
  switch (type) {
    case ElementType::kFloat32: return convert<float>(values, count, out);
    case ElementType::kFloat64: return convert<double>(values, count, out);
    case ElementType::kInt32: return convert<std::int32_t>(values, count, out);
    case ElementType::kUInt32: return convert<std::uint32_t>(values, count, out);
    case ElementType::kInt64: return convert<std::int64_t>(values, count, out);
    case ElementType::kUInt64: return convert<std::uint64_t>(values, count, out);
    default: return decode_through_floats(type, values, count, out);
  }
}

void copy_any_nest(const Nest& nest, std::size_t element_bytes, const std::byte* source,
                   std::byte* destination) {
  switch (element_bytes) {
    case 1: return copy_nest_of<std::uint8_t>(nest, source, destination);
    case 2: return copy_nest_of<std::uint16_t>(nest, source, destination);
    case 4: return copy_nest_of<std::uint32_t>(nest, source, destination);
    default: return copy_nest_of<std::uint64_t>(nest, source, destination);
  }
}

const char* current_simd_target() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace ascendtool::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascendtool {

HWY_EXPORT(copy_any_nest);
HWY_EXPORT(decode_floats);
HWY_EXPORT(decode_doubles);
HWY_EXPORT(current_simd_target);

void copy_nest(const Nest& nest, std::size_t element_bytes, const std::byte* source, std::byte* destination) {
  HWY_DYNAMIC_DISPATCH(copy_any_nest)(nest, element_bytes, source, destination);
}

void decode(ElementType type, const std::byte* values, std::size_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(decode_floats)(type, values, count, out);
}

void decode(ElementType type, const std::byte* values, std::size_t count, double* out) {
  HWY_DYNAMIC_DISPATCH(decode_doubles)(type, values, count, out);
}

std::string_view simd_target_name() { return HWY_DYNAMIC_DISPATCH(current_simd_target)(); }

}  // namespace ascendtool
#endif
