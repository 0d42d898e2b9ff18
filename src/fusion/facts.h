#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "model/model.h"

namespace ascendtool::fusion {

/// Describes a whole model, which need not be valid. Constants and `NetOutput` count as operators.
struct ModelFacts {
  struct Tensor {
    std::string name;
    std::string description;
  };

  model::FileFormat format = model::FileFormat::kOm;
  std::string soc_version;
  std::string atc_version;
  std::size_t graphs = 0;
  std::size_t operators = 0;
  std::size_t edges = 0;  ///< `Mul(x, x)` counts as two edges.
  std::size_t control_edges = 0;
  std::size_t fused_operators = 0;
  std::map<std::string, std::size_t> types;
  /// This is true for an offline model or a model that names kernels. The compiler has then finished fusing.
  bool is_compiled = false;
  /// These are the inputs and outputs of the root graph.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

ModelFacts facts_of(const model::Model& model);

}  // namespace ascendtool::fusion
