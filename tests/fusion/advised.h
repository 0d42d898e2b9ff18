#pragma once

#include <string>
#include <string_view>

#include "fusion/dataflow.h"

namespace ascendtool::test {

/// The JSON document of `advise` in short. Spaces part the items of a list, and `+` those of an item.
struct Advised {
  // By rank:
  std::string groups;  ///< "conv+relu add+mul"
  std::string graphs;
  std::string patterns;
  std::string saved_bytes;  ///< "32 null"
  std::string time_us;
  std::string saved_us;
  std::string tried_by;
  // Sorted:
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

/// Of the `.om` file of an outline, as support/model_files.h has them.
Advised advised(std::string_view outline, const AdviceInputs& inputs = {});
Advised advised_file(std::string_view bytes, const AdviceInputs& inputs = {});

inline fusion::Dataflow dataflow_of(const model::Graph& graph, const fusion::ClassOverrides& overrides = {}) {
  Workers alone(1);
  return fusion::build_dataflow(graph, overrides, "model", alone);
}

/// "; e1 Relu e0; e2 Relu e1" and so on, to follow an operator `e0`.
std::string relu_chain(int count);

}  // namespace ascendtool::test
