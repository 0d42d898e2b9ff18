#pragma once

#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/comparison.h"

namespace ascendtool::compare::modules {

/// Returns a step for each node, in the order in which the calls ended, and a pair for each of their items.
/// The pairs are in the order of the dump, and have no errors yet.
diagnosis::Execution execution_of(const ModuleTree& tree);

diagnosis::StepLabel label_of_node(const ModuleTree& tree, NodeId id);

/// Shows a result as a Comparison. Its ignored items must have been marked, and the statuses must have been
/// judged before `incidents_of` is called. A place is a row of the table, or a node of the graph.
class ModuleComparison : public diagnosis::Comparison {
 public:
  explicit ModuleComparison(const Result& result);

  diagnosis::Place place_of(std::size_t pair) const override;
  diagnosis::Place place_of_step(std::size_t pair) const override;
  diagnosis::StepLabel label_of(diagnosis::StepIndex step) const override;
  std::string source_of(diagnosis::StepIndex step) const override;
  std::string differing_argument(diagnosis::StepIndex step) const override;
  std::string differing_input(std::size_t pair) const override;
  std::optional<diagnosis::EarlierSuspect> fused_suspect(std::size_t pair) const override;
  std::string note_of(std::size_t pair) const override;
  std::optional<double> metric_of(std::size_t pair, const std::string& metric) const override;
  bool lacks_metric(std::size_t pair, const std::string& metric) const override;
  std::optional<diagnosis::Distance> distance_of(std::size_t pair) const override;
  std::vector<diagnosis::Incident> incidents_of(diagnosis::Event event) const override;
  std::optional<diagnosis::OpenPair> open(std::size_t pair) const override;

 private:
  void add_history();
  NodeId node_of(std::size_t pair) const;
  /// Returns null if the pair's node is unmatched in the graph.
  const ItemPair* items_of(std::size_t pair) const;
  /// In the table, the row of `shown` stands for its node.
  diagnosis::Place place_of_node(const diagnosis::Step& step, const ItemPair* shown) const;
  std::optional<diagnosis::Incident> overflow_at(const diagnosis::Step& step) const;
  std::optional<diagnosis::Incident> incident_at(const diagnosis::Step& step, diagnosis::Event event) const;

  const Result& result_;
};

}  // namespace ascendtool::compare::modules
