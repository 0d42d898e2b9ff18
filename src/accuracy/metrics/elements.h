#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tensor/range_reader.h"

// These classes read a pair of tensors element by element, for results that need positions and not only sums.

namespace ascendtool::metrics {

struct ElementPair {
  std::int64_t index = 0;  ///< in row-major order
  double target = 0;
  double golden = 0;

  double absolute_error() const { return std::fabs(target - golden); }
  double relative_error() const { return absolute_error() / std::fabs(golden); }
};

/// Reads the same range of two tensors of equal element count. Any thread may use it.
class ElementReader {
 public:
  using Visitor =
      std::function<void(std::int64_t first, std::span<const double> target, std::span<const double> golden)>;

  ElementReader(const TensorView& target, const TensorView& golden) : target_(target), golden_(golden) {}

  /// Returns the number of real values. A complex element has two.
  std::int64_t count() const { return target_.count(); }

  /// Visits the range in order, in blocks that fit the cache. Throws a FileError if a file is cut short.
  void visit(std::int64_t first, std::int64_t count, const Visitor& visitor) const;

 private:
  RangeReader target_;
  RangeReader golden_;
};

/// Keeps the offered elements with the highest scores. Among equal scores, it prefers the higher index.
class TopElements {
 public:
  TopElements() = default;
  explicit TopElements(std::size_t max_count, double min_score = 0)
      : max_count_(max_count), threshold_(min_score) {}

  /// `score` must not be negative or NaN.
  void offer(double score, const ElementPair& element) {
    if (score >= threshold_) add({score, element});
  }
  void merge(const TopElements& other);

  /// Returns the elements with the highest score first.
  std::vector<ElementPair> elements() const;

 private:
  struct Scored {
    double score;
    ElementPair element;
  };

  void add(const Scored& scored);
  void prune();

  std::size_t max_count_ = 0;
  double threshold_ = 0;
  std::vector<Scored> kept_;
};

}  // namespace ascendtool::metrics
