#include "accuracy/metrics/shares.h"

#include <cmath>

#include "accuracy/metrics/tiles.h"

namespace ascendtool::metrics {
namespace {

/// With a NaN or an infinity the shares are NaN, except that a side of nothing but -inf is raised to equal
/// ones.
bool has_shares(const Moments& side) {
  return std::isfinite(side.max - side.min) || side.max == -std::numeric_limits<double>::infinity();
}

Outline outline_of_side(const SideWalk& walk, Workers& workers) {
  return sum_chunks<Outline>(walk.chunk_count(), workers, [&](Outline& outline, std::size_t chunk) {
    walk.visit(chunk, [&](const Tile& tile) {
      TileBuffer<float> buffer;
      outline.merge(outline_of(floats_of(tile, buffer), tile.count, tile.upcoming));
    });
  });
}

}  // namespace

Normaliser::Normaliser(const Outline& side)
    : min_(side.min), range_(side.min == side.max ? 0 : side.max - side.min) {
  if (range_ > 0) gain_ = 1 / std::fmin(std::fmax((side.sum / side.count - min_) / range_, kLeastShare), 1);
}

bool Normaliser::is_like(const Normaliser& other) const {
  constexpr double kGainTolerance = 1e-4;
  return min_ == other.min_ && range_ == other.range_ && std::fabs(gain_ / other.gain_ - 1) < kGainTolerance;
}

bool Normaliser::suits_float() const {
  return std::isfinite(min_) && (range_ == 0 || (range_ > 1e-30 && range_ < 1e30));
}

ShareScale Normaliser::for_values() const {
  return {static_cast<float>(min_), range_ == 0 ? 0 : static_cast<float>(gain_ / range_), least()};
}

ShareScale Normaliser::narrow(std::span<const double> values, float* out) const {
  for (const double value : values) *out++ = range_ == 0 ? 0 : static_cast<float>((value - min_) / range_);
  return {0, static_cast<float>(gain_), least()};
}

bool SharePass::is_like(const SharePass& other) const {
  return finite_only == other.finite_only && target.is_like(other.target) && golden.is_like(other.golden);
}

ShareSums SharePass::sum(const Tile& target_tile, const Tile& golden_tile) const {
  TileBuffer<float> a;
  TileBuffer<float> b;
  if (!finite_only && exact_in_float(target_tile.type, golden_tile.type) && target.suits_float() &&
      golden.suits_float()) {
    return sum_shares(floats_of(target_tile, a), target.for_values(), floats_of(golden_tile, b),
                      golden.for_values(), target_tile.count, target_tile.upcoming);
  }
  WidePair pair(target_tile, golden_tile);
  if (finite_only) pair.keep_finite([](double, double) {});
  if (pair.count == 0) return {};
  const ShareScale target_scale = target.narrow({pair.target.data(), pair.count}, a.data());
  const ShareScale golden_scale = golden.narrow({pair.golden.data(), pair.count}, b.data());
  return sum_shares(a.data(), target_scale, b.data(), golden_scale, pair.count);
}

std::optional<SharePass> share_pass_after(const PairSums& sums, bool finite_only) {
  if (!has_shares(sums.target) || !has_shares(sums.golden)) return std::nullopt;
  const auto normaliser = [&](const Moments& side) {
    return Normaliser({sums.count, side.sum, side.min, side.max});
  };
  return SharePass{normaliser(sums.target), normaliser(sums.golden), finite_only};
}

std::optional<SharePass> foresee_share_pass(const PairWalk& walk, Workers& workers) {
  const Outline target = outline_of_side({walk, 0}, workers);
  if (!std::isfinite(target.sum)) return std::nullopt;
  const Outline golden = outline_of_side({walk, 1}, workers);
  if (!std::isfinite(golden.sum)) return std::nullopt;
  return SharePass{Normaliser(target), Normaliser(golden)};
}

}  // namespace ascendtool::metrics
