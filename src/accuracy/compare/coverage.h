#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "accuracy/compare/pairing/pairing.h"

namespace ascendtool::compare {

struct CauseCount {
  std::string_view cause;  ///< for people
  std::size_t count = 0;
  std::size_t first_row = 0;
};

/// How much of a run was compared, and why the rest was not.
struct Coverage {
  std::size_t compared = 0;
  std::size_t total = 0;
  std::vector<CauseCount> causes;  ///< most frequent first
  /// Of the operators that compute something: those with an output that was compared, and all.
  std::size_t operators_checked = 0;
  std::size_t operators = 0;

  /// Finding no divergence then says little.
  bool is_thin() const { return 2 * operators_checked < operators || operators_checked == 0; }
};

/// The rows must have been attributed.
Coverage coverage_of(const Subject& subject, std::span<const Row> rows);

}  // namespace ascendtool::compare
