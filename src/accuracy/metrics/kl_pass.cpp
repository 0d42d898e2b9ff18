#include "accuracy/metrics/kl_pass.h"

#include <cmath>

#include "accuracy/metrics/tiles.h"

namespace ascendtool::metrics {
namespace {

/// A NaN or an infinity makes the probabilities NaN. The exception is a side of only -inf, which gets equal
/// ones.
bool has_distribution(const Moments& side) {
  return std::isfinite(side.max - side.min) || side.max == -std::numeric_limits<double>::infinity();
}

SideSummary summarise_walk(const SideWalk& walk, Workers& workers) {
  return sum_chunks<SideSummary>(walk.chunk_count(), workers, [&](SideSummary& summary, std::size_t chunk) {
    walk.visit(chunk, [&](const Tile& tile) {
      TileBuffer<float> buffer;
      summary.merge(summarise_side(floats_of(tile, buffer), tile.count, tile.upcoming));
    });
  });
}

}  // namespace

Normaliser::Normaliser(const SideSummary& side)
    : min_(side.min), range_(side.min == side.max ? 0 : side.max - side.min) {
  if (range_ > 0)
    gain_ = 1 / std::fmin(std::fmax((side.sum / side.count - min_) / range_, kMinProbability), 1);
}

bool Normaliser::is_equivalent_to(const Normaliser& other) const {
  constexpr double kGainTolerance = 1e-4;
  return min_ == other.min_ && range_ == other.range_ && std::fabs(gain_ / other.gain_ - 1) < kGainTolerance;
}

bool Normaliser::is_safe_in_float() const {
  return std::isfinite(min_) && (range_ == 0 || (range_ > 1e-30 && range_ < 1e30));
}

ProbabilityScale Normaliser::for_values() const {
  return {static_cast<float>(min_), range_ == 0 ? 0 : static_cast<float>(gain_ / range_), min_probability()};
}

ProbabilityScale Normaliser::narrow(std::span<const double> values, float* out) const {
  for (const double value : values) *out++ = range_ == 0 ? 0 : static_cast<float>((value - min_) / range_);
  return {0, static_cast<float>(gain_), min_probability()};
}

bool KlPass::is_equivalent_to(const KlPass& other) const {
  return finite_only == other.finite_only && target.is_equivalent_to(other.target) &&
         golden.is_equivalent_to(other.golden);
}

KlSums KlPass::sum(const Tile& target_tile, const Tile& golden_tile) const {
  TileBuffer<float> a;
  TileBuffer<float> b;
  if (!finite_only && exact_in_float(target_tile.type, golden_tile.type) && target.is_safe_in_float() &&
      golden.is_safe_in_float()) {
    return sum_kl_terms(floats_of(target_tile, a), target.for_values(), floats_of(golden_tile, b),
                        golden.for_values(), target_tile.count, target_tile.upcoming);
  }
  WidePair pair(target_tile, golden_tile);
  if (finite_only) pair.keep_finite([](double, double) {});
  if (pair.count == 0) return {};
  const ProbabilityScale target_scale = target.narrow({pair.target.data(), pair.count}, a.data());
  const ProbabilityScale golden_scale = golden.narrow({pair.golden.data(), pair.count}, b.data());
  return sum_kl_terms(a.data(), target_scale, b.data(), golden_scale, pair.count);
}

std::optional<KlPass> kl_pass_from_sums(const PairSums& sums, bool finite_only) {
  if (!has_distribution(sums.target) || !has_distribution(sums.golden)) return std::nullopt;
  const auto normaliser = [&](const Moments& side) {
    return Normaliser({sums.count, side.sum, side.min, side.max});
  };
  return KlPass{normaliser(sums.target), normaliser(sums.golden), finite_only};
}

std::optional<KlPass> predict_kl_pass(const PairWalk& walk, Workers& workers) {
  const SideSummary target = summarise_walk({walk, 0}, workers);
  if (!std::isfinite(target.sum)) return std::nullopt;
  const SideSummary golden = summarise_walk({walk, 1}, workers);
  if (!std::isfinite(golden.sum)) return std::nullopt;
  return KlPass{Normaliser(target), Normaliser(golden)};
}

}  // namespace ascendtool::metrics
