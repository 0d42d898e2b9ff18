#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

enum class PatternKind : std::uint8_t { kNone, kGain, kChannels, kRows, kElements, kTransposed, kPermuted };

/// Describes the shape of an error. A channel is a position along the last axis, or along axis 1 of an image.
/// A row is one element of every channel.
struct ErrorPattern {
  PatternKind kind = PatternKind::kNone;
  double gain = 1;
  /// These are the first few wrong channels, rows or elements. For kPermuted, they are a row of the target
  /// and the golden's row that it equals.
  std::vector<std::int64_t> places;
  std::int64_t count = 0;  ///< at least this many channels, rows or elements are wrong

  // The remaining fields are for kRows.
  bool is_last_row = false;
  bool is_whole_rows = false;
  std::int64_t first_column = 0;
  std::int64_t last_column = 0;
};

/// Keeps the elements with the largest errors, from which it tells how the error is spread.
class WorstElements {
 public:
  /// Each error is relative to its element's size plus the tensor's usual size, and is not NaN. `index_of`
  /// turns a position in `errors` into the element's index in row-major order.
  void add(std::span<const float> errors, const std::function<std::int64_t(std::int64_t)>& index_of);
  /// Counts elements whose errors are too small to look at.
  void add_right(std::int64_t count) { count_ += static_cast<double>(count); }
  void merge(const WorstElements& other);

  /// `gain_error` is the part of the relative `distance` that one factor explains.
  ErrorPattern pattern(const Shape& shape, double distance, double gain_error) const;

 private:
  struct Element {
    float error = 0;
    std::int64_t index = 0;
  };

  static void keep_worst(std::vector<Element>& elements);
  std::vector<std::int64_t> outliers() const;

  std::vector<Element> worst_;  // the largest error first
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// Reads the first `count` elements of two tensors again. Throws a FileError if a file is cut short.
ErrorPattern find_pattern(const TensorView& target, const TensorView& golden, std::int64_t count,
                          Workers& workers);

/// Returns whether the target's worst row is close to another row of the golden, as for tokens in another
/// order. `distance` is the relative distance of the whole tensors.
bool has_moved_row(const TensorView& target, const TensorView& golden, double distance);

/// Works like `find_pattern`, and also recognises a weight that was transposed, or whose rows changed places.
ErrorPattern find_weight_pattern(const TensorView& target, const TensorView& golden, Workers& workers);

}  // namespace ascendtool::metrics
