#include "accuracy/metrics/kernel.h"

#include <algorithm>
#include <cmath>
#include <numbers>

// Highway compiles this file once for each SIMD target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "accuracy/metrics/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascendtool::metrics::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Outside this range, squares would overflow or underflow in float32.
constexpr double kMaxMagnitudeInFloat = 1e15;
constexpr double kMinMagnitudeInFloat = 1e-15;
/// With a larger standard deviation, float32 sums could change the third decimal of the mean, which we print.
constexpr double kMaxDeviationInFloat = 256;

/// Adding similar terms in float32 rounds the same way each time, so a lane's error grows with their number.
/// This limit keeps the error within a few millionths.
constexpr std::size_t kMaxTermsPerLane = 128;

/// Prefetches one cache line at a time from inside a loop. Prefetching all at once would stall the loop like
/// reading them.
class Prefetcher {
 public:
  explicit Prefetcher(CacheLines lines) : next_(lines.data()), end_(lines.data() + lines.size()) {}

  /// Prefetches one line for every 16 floats, into the second-level cache, where a slab fits.
  HWY_INLINE void step(std::size_t position) {
    constexpr std::size_t kFloatsInLine = 16;
    if (position % kFloatsInLine == 0 && next_ != end_) __builtin_prefetch(*next_++, 0, 2);
  }

 private:
  const std::byte* const* next_;
  const std::byte* const* end_;
};

// Each loop below is a template over the vector type. It sums one run of values in lanes, and adds its totals
// to sums held in double.

/// Calls `add(tag, first, count)` for runs of whole vectors, and with a single lane for what is left.
template <class T, class Add>
HWY_INLINE void for_each_run(std::size_t count, const Add& add) {
  const hn::ScalableTag<T> d;
  const std::size_t whole = count - count % hn::Lanes(d);
  const std::size_t run = kMaxTermsPerLane * hn::Lanes(d);
  for (std::size_t first = 0; first < whole; first += run) add(d, first, std::min(run, whole - first));
  if (whole < count) add(hn::CappedTag<T, 1>(), whole, count - whole);
}

template <class D, class V>
HWY_INLINE double total(D d, V lanes) {
  return hn::GetLane(hn::SumOfLanes(d, lanes));
}

template <class D, class V>
HWY_INLINE void raise(double& maximum, D d, V lanes) {
  maximum = std::max<double>(maximum, hn::GetLane(hn::MaxOfLanes(d, lanes)));
}

template <class D, class V>
HWY_INLINE void lower(double& minimum, D d, V lanes) {
  minimum = std::min<double>(minimum, hn::GetLane(hn::MinOfLanes(d, lanes)));
}

template <class D>
HWY_INLINE void add_side_summary(D d, const float* values, std::size_t count, Prefetcher& prefetcher,
                                 SideSummary& summary) {
  auto sum = hn::Zero(d), min = hn::LoadU(d, values), max = min;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetcher.step(i);
    const auto value = hn::LoadU(d, values + i);
    sum = hn::Add(sum, value);
    min = hn::Min(min, value);
    max = hn::Max(max, value);
  }
  summary.sum += total(d, sum);
  lower(summary.min, d, min);
  raise(summary.max, d, max);
}

void summarise_floats(const float* values, std::size_t count, CacheLines upcoming, SideSummary& summary) {
  Prefetcher prefetcher(upcoming);
  summary.count = static_cast<double>(count);
  for_each_run<float>(count, [&](auto d, std::size_t first, std::size_t length) HWY_ATTR {
    add_side_summary(d, values + first, length, prefetcher, summary);
  });
}

/// Adds the sums, the extremes, the dot product and the relative errors.
template <class D, class T>
HWY_INLINE void add_totals(D d, const T* target, const T* golden, std::size_t count, Prefetcher& prefetcher,
                           PairSums& sums) {
  const auto zero = hn::Zero(d);
  auto sum_a = zero, sum_b = zero, dot = zero, relative_sum = zero, relative_max = zero;
  auto min_a = hn::LoadU(d, target), min_b = hn::LoadU(d, golden);
  auto max_a = min_a, max_b = min_b;
  const auto epsilon = hn::Set(d, static_cast<T>(kEpsilon));
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetcher.step(i);
    const auto a = hn::LoadU(d, target + i);
    const auto b = hn::LoadU(d, golden + i);
    sum_a = hn::Add(sum_a, a);
    sum_b = hn::Add(sum_b, b);
    min_a = hn::Min(min_a, a);
    max_a = hn::Max(max_a, a);
    min_b = hn::Min(min_b, b);
    max_b = hn::Max(max_b, b);
    dot = hn::MulAdd(a, b, dot);
    const auto relative = hn::IfThenElseZero(hn::Gt(hn::Abs(b), epsilon), hn::Abs(hn::Div(hn::Sub(a, b), b)));
    relative_sum = hn::Add(relative_sum, relative);
    relative_max = hn::Max(relative_max, relative);
  }
  sums.target.sum += total(d, sum_a);
  sums.golden.sum += total(d, sum_b);
  sums.dot += total(d, dot);
  sums.relative_sum += total(d, relative_sum);
  raise(sums.relative_max, d, relative_max);
  lower(sums.target.min, d, min_a);
  raise(sums.target.max, d, max_a);
  lower(sums.golden.min, d, min_b);
  raise(sums.golden.max, d, max_b);
}

/// Sums the distances from a point near the mean, so that a large common offset does not hide the variance.
template <class T>
struct Centred {
  T centre;
  double sum = 0;
  double squares = 0;

  void finish(Moments& moments, double count) const {
    moments.sum = count * centre + sum;
    moments.deviations = std::isinf(squares) ? squares : std::max(0.0, squares - sum * sum / count);
    moments.squares = moments.deviations + moments.sum * (moments.sum / count);
  }
};

/// Adds the deviations of each side, and the absolute errors.
template <class D, class T>
HWY_INLINE void add_spreads(D d, const T* target, const T* golden, std::size_t count,
                            Centred<T>& target_spread, Centred<T>& golden_spread, Prefetcher& prefetcher,
                            PairSums& sums) {
  const auto zero = hn::Zero(d);
  auto sum_a = zero, sum_b = zero, squares_a = zero, squares_b = zero;
  auto difference_sum = zero, difference_squares = zero, difference_max = zero;
  const auto centre_a = hn::Set(d, target_spread.centre);
  const auto centre_b = hn::Set(d, golden_spread.centre);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetcher.step(i);
    const auto a = hn::LoadU(d, target + i);
    const auto b = hn::LoadU(d, golden + i);
    const auto off_a = hn::Sub(a, centre_a);
    const auto off_b = hn::Sub(b, centre_b);
    const auto difference = hn::Abs(hn::Sub(a, b));
    sum_a = hn::Add(sum_a, off_a);
    sum_b = hn::Add(sum_b, off_b);
    squares_a = hn::MulAdd(off_a, off_a, squares_a);
    squares_b = hn::MulAdd(off_b, off_b, squares_b);
    difference_sum = hn::Add(difference_sum, difference);
    difference_squares = hn::MulAdd(difference, difference, difference_squares);
    difference_max = hn::Max(difference_max, difference);
  }
  target_spread.sum += total(d, sum_a);
  target_spread.squares += total(d, squares_a);
  golden_spread.sum += total(d, sum_b);
  golden_spread.squares += total(d, squares_b);
  sums.difference_sum += total(d, difference_sum);
  sums.difference_squares += total(d, difference_squares);
  raise(sums.difference_max, d, difference_max);
}

/// A NaN or an infinity anywhere shows in the sum, even where Min and Max dropped it.
bool is_safe_in_float(const Moments& side) {
  const double largest = side.largest_magnitude();
  return std::isfinite(side.sum) && largest <= kMaxMagnitudeInFloat &&
         (largest == 0 || largest >= kMinMagnitudeInFloat);
}

template <class T>
Centred<T> centred_on_mean(const Moments& side, double count) {
  const double mean = std::isnan(side.sum) ? 0 : side.sum / count;
  // A tile of nothing but NaN has its minimum above its maximum, which std::clamp does not allow.
  return {static_cast<T>(std::min(std::max(mean, side.min), side.max))};
}

/// Returns whether float32 is accurate enough for these values. If it is not and T is float, the sums are
/// incomplete.
template <class T>
HWY_INLINE bool sum_tiles(const T* target, const T* golden, std::size_t count, CacheLines upcoming,
                          PairSums& sums) {
  Prefetcher prefetcher(upcoming);
  sums.count = static_cast<double>(count);
  for_each_run<T>(count, [&](auto d, std::size_t first, std::size_t length) HWY_ATTR {
    add_totals(d, target + first, golden + first, length, prefetcher, sums);
  });
  if (sizeof(T) == sizeof(float) && !(is_safe_in_float(sums.target) && is_safe_in_float(sums.golden)))
    return false;

  Centred<T> target_spread = centred_on_mean<T>(sums.target, sums.count);
  Centred<T> golden_spread = centred_on_mean<T>(sums.golden, sums.count);
  for_each_run<T>(count, [&](auto d, std::size_t first, std::size_t length) HWY_ATTR {
    add_spreads(d, target + first, golden + first, length, target_spread, golden_spread, prefetcher, sums);
  });
  target_spread.finish(sums.target, sums.count);
  golden_spread.finish(sums.golden, sums.count);
  return std::max(sums.target.deviations, sums.golden.deviations) <=
         kMaxDeviationInFloat * kMaxDeviationInFloat * sums.count;
}

bool sum_floats(const float* target, const float* golden, std::size_t count, CacheLines upcoming,
                PairSums& sums) {
  return sum_tiles(target, golden, count, upcoming, sums);
}

void sum_doubles(const double* target, const double* golden, std::size_t count, CacheLines upcoming,
                 PairSums& sums) {
  sum_tiles(target, golden, count, upcoming, sums);
}

/// Returns ln(p / q) for positive, normal p and q, with one division and no branch. A power of two, taken
/// from their bits, scales q to within a factor of 1.5 of p. The series of 2 atanh((p - q) / (p + q)) gives
/// the rest.
template <class D, class V>
HWY_INLINE V log_ratio(D d, V p, V q) {
  const hn::RebindToSigned<D> di;
  constexpr int kExponentUnit = 1 << 23;
  const auto distance = hn::Sub(hn::BitCast(di, p), hn::BitCast(di, q));
  const auto shift = hn::And(hn::Add(distance, hn::Set(di, kExponentUnit / 2)), hn::Set(di, -kExponentUnit));
  const V near_q = hn::BitCast(d, hn::Add(hn::BitCast(di, q), shift));
  const V z = hn::Div(hn::Sub(p, near_q), hn::Add(p, near_q));
  const V z2 = hn::Mul(z, z);
  V series = hn::MulAdd(z2, hn::Set(d, 2.0F / 7), hn::Set(d, 2.0F / 5));
  series = hn::MulAdd(z2, series, hn::Set(d, 2.0F / 3));
  series = hn::MulAdd(z2, series, hn::Set(d, 2.0F));
  const V powers = hn::Mul(hn::ConvertTo(d, shift), hn::Set(d, std::numbers::ln2_v<float> / kExponentUnit));
  return hn::MulAdd(z, series, powers);
}

template <class D>
HWY_INLINE auto load_probabilities(D d, const float* values, ProbabilityScale scale) {
  const auto scaled = hn::Mul(hn::Sub(hn::LoadU(d, values), hn::Set(d, scale.min)), hn::Set(d, scale.scale));
  return hn::Max(scaled, hn::Set(d, scale.min_probability));
}

template <class D>
HWY_INLINE void add_kl_terms(D d, const float* target, ProbabilityScale target_scale, const float* golden,
                             ProbabilityScale golden_scale, std::size_t count, Prefetcher& prefetcher,
                             KlSums& sums) {
  const auto zero = hn::Zero(d);
  auto sum_p = zero, sum_q = zero, excess = zero;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetcher.step(i);
    prefetcher.step(i);  // A float32 pair needs two lines per step, and this pass has only one loop.
    const auto p = load_probabilities(d, target + i, target_scale);
    const auto q = load_probabilities(d, golden + i, golden_scale);
    sum_p = hn::Add(sum_p, p);
    sum_q = hn::Add(sum_q, q);
    excess = hn::Add(excess, hn::MulAdd(p, log_ratio(d, p, q), hn::Sub(q, p)));
  }
  sums.p += total(d, sum_p);
  sums.q += total(d, sum_q);
  sums.excess += total(d, excess);
}

void sum_all_kl_terms(const float* target, ProbabilityScale target_scale, const float* golden,
                      ProbabilityScale golden_scale, std::size_t count, CacheLines upcoming, KlSums& sums) {
  Prefetcher prefetcher(upcoming);
  for_each_run<float>(count, [&](auto d, std::size_t first, std::size_t length) HWY_ATTR {
    add_kl_terms(d, target + first, target_scale, golden + first, golden_scale, length, prefetcher, sums);
  });
}

}  // namespace
}  // namespace ascendtool::metrics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascendtool::metrics {

HWY_EXPORT(summarise_floats);
HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);
HWY_EXPORT(sum_all_kl_terms);

SideSummary summarise_side(const float* values, std::size_t count, CacheLines upcoming) {
  SideSummary summary;
  HWY_DYNAMIC_DISPATCH(summarise_floats)(values, count, upcoming, summary);
  return summary;
}

std::optional<PairSums> sum_pair(const float* target, const float* golden, std::size_t count,
                                 CacheLines upcoming) {
  PairSums sums;
  if (!HWY_DYNAMIC_DISPATCH(sum_floats)(target, golden, count, upcoming, sums)) return std::nullopt;
  return sums;
}

PairSums sum_pair(const double* target, const double* golden, std::size_t count, CacheLines upcoming) {
  PairSums sums;
  HWY_DYNAMIC_DISPATCH(sum_doubles)(target, golden, count, upcoming, sums);
  return sums;
}

KlSums sum_kl_terms(const float* target, ProbabilityScale target_scale, const float* golden,
                    ProbabilityScale golden_scale, std::size_t count, CacheLines upcoming) {
  KlSums sums;
  HWY_DYNAMIC_DISPATCH(sum_all_kl_terms)(target, target_scale, golden, golden_scale, count, upcoming, sums);
  return sums;
}

}  // namespace ascendtool::metrics
#endif
