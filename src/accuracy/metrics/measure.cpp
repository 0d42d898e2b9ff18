#include "accuracy/metrics/measure.h"

#include <algorithm>
#include <cmath>

#include "accuracy/metrics/kl_pass.h"
#include "accuracy/metrics/tensor_error.h"
#include "accuracy/metrics/tiles.h"
#include "base/non_finite.h"

namespace ascendtool::metrics {
namespace {

/// Finite and non-finite pairs are summed separately. The result table needs both together, while the first
/// divergence and the gates need only the finite ones.
struct Totals {
  PairSums finite;
  PairSums non_finite;
  ErrorSums error_sums;
  KlSums predicted_kl;

  void merge(const Totals& other) {
    finite.merge(other.finite);
    non_finite.merge(other.non_finite);
    error_sums.merge(other.error_sums);
    predicted_kl.merge(other.predicted_kl);
  }

  void add(const Tile& target, const Tile& golden, double saturation) {
    if (exact_in_float(target.type, golden.type)) {
      TileBuffer<float> a;
      TileBuffer<float> b;
      const std::optional<PairSums> sums =
          sum_pair(floats_of(target, a), floats_of(golden, b), target.count, target.upcoming);
      if (sums && sums->golden.largest_magnitude() <= saturation) {
        finite.merge(*sums);
        error_sums.add(*sums);
        return;
      }
    }
    WidePair pair(target, golden);
    add_non_finite(pair);
    if (pair.count > 0) add_finite(pair, saturation);
  }

  /// Decodes the tiles once for both kernels. They divide the prefetching in proportion to their number of
  /// loops.
  void add_with_kl(const Tile& target_tile, const Tile& golden_tile, double saturation, const KlPass& pass) {
    TileBuffer<float> a;
    TileBuffer<float> b;
    Tile target = as_floats(target_tile, a);
    const Tile golden = as_floats(golden_tile, b);
    const std::size_t lines_for_kl = target_tile.upcoming.size() / 3;
    target.upcoming = target_tile.upcoming.first(target_tile.upcoming.size() - lines_for_kl);
    add(target, golden, saturation);
    target.upcoming = target_tile.upcoming.last(lines_for_kl);
    predicted_kl.merge(pass.sum(target, golden));
  }

 private:
  void add_non_finite(WidePair& pair) {
    TileBuffer<double> a;
    TileBuffer<double> b;
    std::size_t count = 0;
    pair.keep_finite([&](double target, double golden) {
      a[count] = target;
      b[count++] = golden;
      error_sums.add_non_finite(target, golden);
    });
    non_finite.merge(sum_non_finite({a.data(), count}, {b.data(), count}));
  }

  void add_finite(WidePair& pair, double saturation) {
    const PairSums sums = sum_pair(pair.target.data(), pair.golden.data(), pair.count);
    finite.merge(sums);
    error_sums.add_clamped(sums, {pair.target.data(), pair.count}, {pair.golden.data(), pair.count},
                           saturation);
  }
};

Totals sum_totals(const PairWalk& walk, double saturation, const std::optional<KlPass>& predicted,
                  Workers& workers) {
  return sum_tiles<Totals>(walk, workers, [&](Totals& totals, const Tile& target, const Tile& golden) {
    if (predicted) {
      totals.add_with_kl(target, golden, saturation, *predicted);
    } else {
      totals.add(target, golden, saturation);
    }
  });
}

KlSums sum_kl_in_second_pass(const PairWalk& walk, const KlPass& pass, Workers& workers) {
  return sum_tiles<KlSums>(walk, workers, [&](KlSums& sums, const Tile& target, const Tile& golden) {
    sums.merge(pass.sum(target, golden));
  });
}

}  // namespace

Measurement measure(const TensorView& target, const TensorView& golden, const MeasureOptions& options,
                    Workers& workers) {
  const PairWalk walk(target, golden, std::min(target.count(), options.max_elements),
                      resident_budget(workers.jobs()));
  const bool can_predict = options.kullback_leibler && walk.is_scattered() &&
                           exact_in_float(traits(target.type).read_as, traits(golden.type).read_as);
  const std::optional<KlPass> predicted = can_predict ? predict_kl_pass(walk, workers) : std::nullopt;
  const Totals totals = sum_totals(walk, traits(target.type).saturation, predicted, workers);
  const auto kullback_leibler = [&](const PairSums& sums, bool finite_only) {
    const std::optional<KlPass> pass = kl_pass_from_sums(sums, finite_only);
    if (!pass) return kNaN;
    if (sums.difference_max == 0) return 0.0;
    const bool was_predicted = predicted && predicted->is_equivalent_to(*pass);
    return (was_predicted ? totals.predicted_kl : sum_kl_in_second_pass(walk, *pass, workers))
        .kullback_leibler();
  };
  const auto metrics_of = [&](const PairSums& sums, bool finite_only) {
    Metrics values = sums.metrics();
    if (options.kullback_leibler) values.kullback_leibler_divergence = kullback_leibler(sums, finite_only);
    return values;
  };

  PairSums all = totals.finite;
  all.merge(totals.non_finite);
  Measurement measurement{.values = metrics_of(all, false),
                          .cosine_case = all.cosine_case(),
                          .error = totals.error_sums.error(),
                          .traits = totals.error_sums.traits()};
  if (totals.non_finite.count > 0 && !totals.error_sums.non_finite_differ()) {
    // Two equal tensors without any finite value have no error.
    const Metrics no_error{.cosine_similarity = 1,
                           .kullback_leibler_divergence = options.kullback_leibler ? 0 : kNaN};
    measurement.finite_values = totals.finite.count > 0 ? metrics_of(totals.finite, true) : no_error;
    measurement.is_all_nan = totals.finite.count == 0 && std::isnan(measurement.values.my_mean);
  }
  return measurement;
}

}  // namespace ascendtool::metrics
