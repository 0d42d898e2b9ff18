#include "accuracy/mapping/modules/suggest/contest.h"

#include <algorithm>
#include <limits>

#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

/// More than a name can give, and less than statistics that agree.
constexpr float kOrderBonus = 2;

}  // namespace

// Needleman and Wunsch's alignment, in which a gap costs nothing.
std::vector<std::size_t> Contest::best_in_order(double least) const {
  const std::size_t width = columns_ + 1;
  std::vector<double> best((rows_ + 1) * width);
  const auto with_pair = [&](std::size_t row, std::size_t column) {
    return best[(row + 1) * width + column + 1] + at(row, column) - least;
  };
  for (std::size_t row = rows_; row-- > 0;) {
    for (std::size_t column = columns_; column-- > 0;) {
      best[row * width + column] = std::max(
          {with_pair(row, column), best[(row + 1) * width + column], best[row * width + column + 1]});
    }
  }
  std::vector<std::size_t> chosen(rows_, columns_);
  for (std::size_t row = 0, column = 0; row < rows_ && column < columns_;) {
    const double here = best[row * width + column];
    if (at(row, column) > least && here == with_pair(row, column)) {
      chosen[row++] = column++;
    } else if (here == best[(row + 1) * width + column]) {
      ++row;
    } else {
      ++column;
    }
  }
  return chosen;
}

float Contest::best() const { return std::ranges::max(points_); }

std::vector<Contest::Winner> Contest::winners_in_order(double least) const {
  return winners(least, std::numeric_limits<double>::infinity());
}

std::vector<Contest::Winner> Contest::winners(double least_in_order, double least_out_of_order) const {
  const std::vector<std::size_t> in_order = best_in_order(least_in_order);
  std::vector<Winner> candidates;
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t column = 0; column < columns_; ++column) {
      if (in_order[row] == column || at(row, column) > least_out_of_order)
        candidates.push_back({row, column, in_order[row] == column});
    }
  }
  sort_stably(candidates, std::greater(), [&](const Winner& pair) {
    return at(pair.row, pair.column) + (pair.in_order ? kOrderBonus : 0);
  });
  std::vector<bool> row_taken(rows_);
  std::vector<bool> column_taken(columns_);
  std::vector<Winner> won;
  for (const Winner& pair : candidates) {
    if (row_taken[pair.row] || column_taken[pair.column]) continue;
    row_taken[pair.row] = column_taken[pair.column] = true;
    won.push_back(pair);
  }
  return won;
}

}  // namespace ascendtool::mapping
