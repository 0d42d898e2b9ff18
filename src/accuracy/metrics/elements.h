#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tensor/range_reader.h"

// A pair of tensors element by element, for what needs positions and not only sums.

namespace ascendtool::metrics {

struct ElementPair {
  std::int64_t index = 0;  ///< in row-major order
  double target = 0;
  double golden = 0;

  double absolute_error() const { return std::fabs(target - golden); }
  double relative_error() const { return absolute_error() / std::fabs(golden); }
};

/// Reads ranges of two tensors of one count side by side, from any thread.
class ElementReader {
 public:
  using Visitor =
      std::function<void(std::int64_t first, std::span<const double> target, std::span<const double> golden)>;

  ElementReader(const TensorView& target, const TensorView& golden) : target_(target), golden_(golden) {}

  /// Of real values: two for a complex element.
  std::int64_t count() const { return target_.count(); }

  /// Hands the range over in order, in blocks that fit the cache. Throws a FileError if a file is cut short.
  void visit(std::int64_t first, std::int64_t count, const Visitor& visitor) const;

 private:
  RangeReader target_;
  RangeReader golden_;
};

/// The elements of highest rank among those offered; of equal ranks, those of higher index.
class TopElements {
 public:
  TopElements() = default;
  explicit TopElements(std::size_t most, double least_rank = 0) : most_(most), threshold_(least_rank) {}

  /// `rank` is not negative, and not NaN.
  void offer(double rank, const ElementPair& element) {
    if (rank >= threshold_) add({rank, element});
  }
  void merge(const TopElements& other);

  /// Highest first.
  std::vector<ElementPair> elements() const;

 private:
  struct Ranked {
    double rank;
    ElementPair element;
  };

  void add(const Ranked& ranked);
  void prune();

  std::size_t most_ = 0;
  double threshold_ = 0;
  std::vector<Ranked> kept_;
};

}  // namespace ascendtool::metrics
