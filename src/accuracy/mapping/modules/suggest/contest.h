#pragma once

#include <cstddef>
#include <vector>

namespace ascendtool::mapping {

/// Pairs the members of two lists, both in order of execution, given the points for each possible pair.
class Contest {
 public:
  struct Winner {
    std::size_t row = 0;
    std::size_t column = 0;
    bool in_order = false;
  };

  Contest(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), points_(rows * columns) {}

  float& at(std::size_t row, std::size_t column) { return points_[row * columns_ + column]; }
  float at(std::size_t row, std::size_t column) const { return points_[row * columns_ + column]; }

  /// Sets each pair's points to `points_of(row, column)`.
  template <class PointsOf>
  void fill(const PointsOf& points_of) {
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column)
        at(row, column) = static_cast<float>(points_of(row, column));
    }
  }

  /// The most points of any pair; there must be one.
  float best() const;

  /// The best pairing that keeps the order, of pairs with more than `least` points.
  std::vector<Winner> winners_in_order(double least) const;

  /// Order is evidence too: the pairs of the best pairing that keeps it need only `least_in_order` points and
  /// get a bonus, while any other needs `least_out_of_order`. The best go first, and take their row and
  /// column.
  std::vector<Winner> winners(double least_in_order, double least_out_of_order) const;

 private:
  /// For each row its column, or `columns_`.
  std::vector<std::size_t> best_in_order(double least) const;

  std::size_t rows_;
  std::size_t columns_;
  std::vector<float> points_;
};

}  // namespace ascendtool::mapping
