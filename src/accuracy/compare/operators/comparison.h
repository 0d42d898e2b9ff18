#pragma once

#include <vector>

#include "accuracy/compare/operators/measurer.h"
#include "accuracy/compare/operators/result.h"
#include "accuracy/diagnosis/comparison.h"

namespace ascendtool::compare::operators {

/// Sets `counts_for` in each row, and counts the rows with and without metrics.
void account_for_rows(Result& result);

/// Returns a step for each operator. The steps have no pairs yet.
std::vector<diagnosis::Step> steps_of(const std::vector<OperatorInfo>& operators);

/// Shows a result as a Comparison. Its steps are the operators, and its pairs are the rows.
class OperatorComparison : public diagnosis::Comparison {
 public:
  /// The rows must have been accounted for.
  OperatorComparison(const Result& result, const mapping::Pairing& pairing, const Measurer& measurer);

  diagnosis::Place place_of(std::size_t pair) const override;
  diagnosis::StepLabel label_of(diagnosis::StepIndex step) const override;
  std::string note_of(std::size_t pair) const override;
  std::optional<double> metric_of(std::size_t pair, const std::string& metric) const override;
  std::optional<diagnosis::Distance> distance_of(std::size_t pair) const override;
  std::vector<diagnosis::Incident> incidents_of(diagnosis::Event event) const override;
  std::optional<diagnosis::OpenPair> open(std::size_t pair) const override;

 private:
  const Result& result_;
  const mapping::Pairing& pairing_;
  const Measurer& measurer_;
};

}  // namespace ascendtool::compare::operators
