#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "accuracy/compare/gate/outcome.h"

namespace ascendtool::compare {

/// Gathers what the gates find, in any order, into one outcome.
class Findings {
 public:
  /// Words the threshold that would have passed, given the greatest `excess` of a condition's failures.
  using Remedy = std::function<std::string(double excess)>;

  /// `excess` is larger for a worse failure, and infinite where no threshold would let it pass.
  void add(GateFailure failure, double excess, const Remedy& remedy = {});
  void add_idle(std::string reason) { idle_.push_back(std::move(reason)); }

  GateOutcome outcome() &&;

 private:
  struct Finding {
    GateFailure failure;
    double excess;
  };

  std::vector<Finding> findings_;
  std::map<std::string, Remedy> remedies_;  // by condition
  std::vector<std::string> idle_;
};

/// The remedy for a divergence, whose excess is the largest error that is a jump.
std::string tolerance_remedy(double error);

/// The least number of about four significant digits that is above `value`; more digits near ±1, where
/// cosines crowd.
double round_above(double value);

}  // namespace ascendtool::compare
