#include "accuracy/mapping/modules/suggest/assignment.h"

#include <algorithm>
#include <limits>

#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

/// This is more than a similar name can score, and less than statistics that agree.
constexpr float kOrderBonus = 2;

}  // namespace

// This is the Needleman-Wunsch alignment, with no penalty for a gap.
std::vector<std::size_t> Assignment::best_in_order(double min_score) const {
  const std::size_t width = columns_ + 1;
  std::vector<double> best((rows_ + 1) * width);
  const auto with_pair = [&](std::size_t row, std::size_t column) {
    return best[(row + 1) * width + column + 1] + at(row, column) - min_score;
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
    if (at(row, column) > min_score && here == with_pair(row, column)) {
      chosen[row++] = column++;
    } else if (here == best[(row + 1) * width + column]) {
      ++row;
    } else {
      ++column;
    }
  }
  return chosen;
}

float Assignment::best() const { return std::ranges::max(scores_); }

std::vector<Assignment::Match> Assignment::matches_in_order(double min_score) const {
  return matches(min_score, std::numeric_limits<double>::infinity());
}

std::vector<Assignment::Match> Assignment::matches(double min_in_order, double min_out_of_order) const {
  const std::vector<std::size_t> in_order = best_in_order(min_in_order);
  std::vector<Match> candidates;
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t column = 0; column < columns_; ++column) {
      if (in_order[row] == column || at(row, column) > min_out_of_order)
        candidates.push_back({row, column, in_order[row] == column});
    }
  }
  sort_stably(candidates, std::greater(), [&](const Match& pair) {
    return at(pair.row, pair.column) + (pair.in_order ? kOrderBonus : 0);
  });
  std::vector<bool> row_taken(rows_);
  std::vector<bool> column_taken(columns_);
  std::vector<Match> chosen_pairs;
  for (const Match& pair : candidates) {
    if (row_taken[pair.row] || column_taken[pair.column]) continue;
    row_taken[pair.row] = column_taken[pair.column] = true;
    chosen_pairs.push_back(pair);
  }
  return chosen_pairs;
}

}  // namespace ascendtool::mapping
