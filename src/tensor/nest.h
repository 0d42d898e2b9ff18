#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "tensor/view.h"

namespace ascendtool {

/// Describes one loop over two storages at once. Sides 0 and 1 are the target and the golden, or a source and
/// a destination.
struct Loop {
  std::int64_t extent = 1;
  std::array<std::int64_t, 2> stride{};

  bool operator==(const Loop&) const = default;
};

/// A nest is a list of nested loops with constant strides, outermost first. Any region of two views, blocked
/// or not, can be expressed as nests. All reading of tensors uses them.
struct Nest {
  std::array<std::int64_t, 2> base{};
  std::vector<Loop> loops;

  std::int64_t count() const;
  /// Returns the number of elements from the first to the last that one side touches, including both. Strides
  /// are never negative.
  std::int64_t span(std::size_t side) const;
  /// Removes loops of one step, and merges adjacent loops that both sides can walk as one.
  void simplify();
  /// Puts the loops in the order of side 1's storage, and simplifies them.
  void sort_by_storage();
};

/// Returns nests that pair each element inside `box` exactly once. The two views must have the same grid. The
/// loops are in the order of side 1's storage.
std::vector<Nest> pair_nests(const TensorView& first, const TensorView& second, const Box& box);

/// Splits a nest into parts of at most `max_elements` elements that are compact in both storages. The parts
/// depend only on the nest, so sums are the same on any number of threads.
class Tiling {
 public:
  Tiling(Nest nest, std::int64_t max_elements);

  std::int64_t size() const { return size_; }
  /// Reuses the memory of `out`.
  void get(std::int64_t index, Nest& out) const;
  /// Keeps the parts as they are, and finds their elements through `moved`, which has the same extents.
  void move_to(Nest moved) { nest_ = std::move(moved); }

 private:
  Nest nest_;
  std::vector<std::int64_t> steps_;  // a part's extent along each loop
  std::int64_t size_ = 1;
};

}  // namespace ascendtool
