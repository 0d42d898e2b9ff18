#include "accuracy/replay/core/matrix_kernel.h"

#include <algorithm>

// Highway compiles this file once for each SIMD target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "accuracy/replay/core/matrix_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascendtool::replay::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums `count` values of the block times their factors, and hands each of the sums to `finish`. Each sum has
/// its own variable, because SVE allows no arrays of vectors.
template <class D, class Value, class Factor, class Finish>
HWY_INLINE void sum_products(D d, std::size_t count, const Value& value, const Factor& factor,
                             const Finish& finish) {
  auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0, squares = s0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = value(i);
    s0 = hn::MulAdd(x, factor(0, i), s0);
    s1 = hn::MulAdd(x, factor(1, i), s1);
    s2 = hn::MulAdd(x, factor(2, i), s2);
    s3 = hn::MulAdd(x, factor(3, i), s3);
    s4 = hn::MulAdd(x, factor(4, i), s4);
    s5 = hn::MulAdd(x, factor(5, i), s5);
    s6 = hn::MulAdd(x, factor(6, i), s6);
    s7 = hn::MulAdd(x, factor(7, i), s7);
    squares = hn::MulAdd(x, x, squares);
  }
  finish(0, s0);
  finish(1, s1);
  finish(2, s2);
  finish(3, s3);
  finish(4, s4);
  finish(5, s5);
  finish(6, s6);
  finish(7, s7);
  finish(kVectors, squares);
}

template <class D>
HWY_INLINE void multiply_row_pieces(D d, const BlockProduct p, std::size_t first, std::size_t count) {
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t row = 0; row < p.rows; ++row) {
    const float* const values = p.block + row * p.columns + first;
    sum_products(
        d, count / lanes, [&](std::size_t i) HWY_ATTR { return hn::LoadU(d, values + i * lanes); },
        [&](std::size_t k, std::size_t i)
            HWY_ATTR { return hn::LoadU(d, p.vectors + k * p.vector_stride + first + i * lanes); },
        [&](std::size_t k, auto sum)
            HWY_ATTR { p.results[k * p.result_stride + row] += hn::GetLane(hn::SumOfLanes(d, sum)); });
  }
}

void multiply_all_rows(const BlockProduct& product) {
  // The pieces of the vectors that are this long stay in the first-level cache for all rows.
  constexpr std::size_t kPiece = 768;
  const hn::ScalableTag<float> d;
  const std::size_t piece = kPiece - kPiece % hn::Lanes(d);
  const std::size_t whole = product.columns - product.columns % hn::Lanes(d);
  for (std::size_t first = 0; first < whole; first += piece)
    multiply_row_pieces(d, product, first, std::min(piece, whole - first));
  if (whole < product.columns)
    multiply_row_pieces(hn::CappedTag<float, 1>(), product, whole, product.columns - whole);
}

template <class D>
HWY_INLINE void multiply_column_group(D d, const BlockProduct p, std::size_t first) {
  sum_products(
      d, p.rows, [&](std::size_t row) HWY_ATTR { return hn::LoadU(d, p.block + row * p.columns + first); },
      [&](std::size_t k, std::size_t row)
          HWY_ATTR { return hn::Set(d, p.vectors[k * p.vector_stride + row]); },
      [&](std::size_t k, auto sum) HWY_ATTR {
        float* const result = p.results + k * p.result_stride + first;
        hn::StoreU(hn::Add(hn::LoadU(d, result), sum), d, result);
      });
}

void multiply_all_columns(const BlockProduct& product) {
  const hn::ScalableTag<float> d;
  std::size_t first = 0;
  for (; first + hn::Lanes(d) <= product.columns; first += hn::Lanes(d))
    multiply_column_group(d, product, first);
  for (; first < product.columns; ++first) multiply_column_group(hn::CappedTag<float, 1>(), product, first);
}

}  // namespace
}  // namespace ascendtool::replay::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascendtool::replay {

HWY_EXPORT(multiply_all_rows);
HWY_EXPORT(multiply_all_columns);

void multiply_rows(const BlockProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_all_rows)(product); }

void multiply_columns(const BlockProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_all_columns)(product); }

}  // namespace ascendtool::replay
#endif
