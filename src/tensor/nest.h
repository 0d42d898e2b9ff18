#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tensor/view.h"

namespace ascendtool {

/// One loop over two storages at once. Side 0 and side 1 are target and the golden, or a source and a target.
struct Loop {
  std::int64_t extent = 1;
  std::array<std::int64_t, 2> stride{};

  bool operator==(const Loop&) const = default;
};

/// Nested loops with constant strides, outermost first: what a region of two views comes to once their blocks
/// are spelt out. All reading of tensors goes through these.
struct Nest {
  std::array<std::int64_t, 2> base{};
  std::vector<Loop> loops;

  std::int64_t count() const;
  /// From the first to the last element that one side touches, inclusive. Strides are never negative.
  std::int64_t span(std::size_t side) const;
  /// Drops loops of one step, and joins neighbours that both sides walk as one.
  void simplify();
  /// Puts the loops in the order of side 1's storage, and simplifies them.
  void sort_by_storage();
};

/// Nests that pair the elements inside `box` of two views with one grid, each element once.
/// Their loops are in side 1's storage order.
std::vector<Nest> pair_nests(const TensorView& first, const TensorView& second, const Box& box);

/// Cuts a nest into parts of at most `most` elements that are compact in both storages. The cuts depend on
/// the nest alone, which is what makes sums repeatable on any number of threads.
class Tiling {
 public:
  Tiling(Nest nest, std::int64_t most);

  std::int64_t size() const { return size_; }
  /// Reuses the memory of `out`.
  void get(std::int64_t index, Nest& out) const;

 private:
  Nest nest_;
  std::vector<std::int64_t> steps_;  // a part's extent along each loop
  std::int64_t size_ = 1;
};

}  // namespace ascendtool
