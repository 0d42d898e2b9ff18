#pragma once

#include <cstddef>
#include <vector>

namespace ascendtool::mapping {

/// Pairs the members of two lists, given a score for each possible pair. Both lists are in order of
/// execution.
class Assignment {
 public:
  struct Match {
    std::size_t row = 0;
    std::size_t column = 0;
    bool in_order = false;
  };

  Assignment(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), scores_(rows * columns) {}

  float& at(std::size_t row, std::size_t column) { return scores_[row * columns_ + column]; }
  float at(std::size_t row, std::size_t column) const { return scores_[row * columns_ + column]; }

  /// Sets each pair's score to `score_of(row, column)`.
  template <class PointsOf>
  void fill(const PointsOf& score_of) {
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column)
        at(row, column) = static_cast<float>(score_of(row, column));
    }
  }

  /// Returns the highest score. There must be at least one pair.
  float best() const;

  /// Returns the best pairing that keeps the order. Only pairs that score more than `min_score` are used.
  std::vector<Match> matches_in_order(double min_score) const;

  /// Order is also evidence. The pairs of the best pairing that keeps the order need only `min_in_order`
  /// and get a bonus. Any other pair needs `min_out_of_order`. Pairs are then chosen greedily, using each
  /// row and column once.
  std::vector<Match> matches(double min_in_order, double min_out_of_order) const;

 private:
  /// Returns the column for each row, or `columns_` for an unpaired row.
  std::vector<std::size_t> best_in_order(double min_score) const;

  std::size_t rows_;
  std::size_t columns_;
  std::vector<float> scores_;
};

}  // namespace ascendtool::mapping
