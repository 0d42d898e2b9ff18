#pragma once

#include <string>
#include <string_view>

#include "fusion/dataflow.h"

namespace ascendtool::test {

/// Abbreviates the JSON document of `advise`. Spaces separate a list's items, and `+` an item's parts.
struct Advised {
  // These are in the order of the ranking.
  std::string groups;  ///< "conv+relu add+mul"
  std::string graphs;
  std::string patterns;
  std::string saved_bytes;  ///< "32 null"
  std::string time_us;
  std::string saved_us;
  std::string tried_by;
  // These are sorted.
  std::string blocked;   ///< "conv>mul:cycle"
  std::string findings;  ///< "aicpu:cast"

  std::string steps;  ///< what to do, for all the totals
  std::string warnings;
};

/// The contents of the files of `--patterns` and `--profile`, if any.
struct AdviceInputs {
  std::string patterns;
  std::string profile;
};

/// Runs `advise` on the `.om` file of an outline. support/model_files.h describes outlines.
Advised advised(std::string_view outline, const AdviceInputs& inputs = {});
Advised advised_file(std::string_view bytes, const AdviceInputs& inputs = {});

inline fusion::Dataflow dataflow_of(const model::Graph& graph, const fusion::ClassOverrides& overrides = {}) {
  Workers alone(1);
  return fusion::build_dataflow(graph, overrides, "model", alone);
}

/// Returns "; e1 Relu e0; e2 Relu e1" and so on, to follow an operator `e0`.
std::string relu_chain(int count);

}  // namespace ascendtool::test
