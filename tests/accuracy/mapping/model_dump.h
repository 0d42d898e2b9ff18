#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/scratch.h"

namespace ascendtool::test {

/// A module of a made-up model.
struct Layer {
  /// Modules of two models are the same if their roles are. The role also decides the weights and the result.
  /// A container without a role is a list, which has a name but is never called.
  std::string role;
  std::string name;
  std::string class_name;
  std::vector<Layer> inside;
  std::int64_t width = 0;  ///< of a leaf's result; 0 for that of its input
  std::int64_t rows = 0;   ///< of a branch, which gets only some; 0 for all
  double drift = 0;        ///< the relative error of its result
  bool has_weight = false;
  bool passes_through = false;  ///< a leaf that returns its input
  bool is_branch = false;       ///< its result is not the input of the next
  bool adds_to_result = false;  ///< a container that returns something else than its last module does
};

/// What differs between two runs of one model.
struct RunSettings {
  unsigned weight_seed = 0;
  unsigned input_seed = 0;  ///< another one changes all activations, as an early fault does
  double rounding = 0;      ///< the greatest relative error of a statistic
  std::int64_t rows = 12;
};

struct DumpedModule {
  std::string path;
  std::string role;
};

/// Writes FOLDER/dump.json and FOLDER/construct.json for one forward pass, with made-up statistics.
std::vector<DumpedModule> write_model_dump(const Scratch& scratch, const std::string& folder,
                                           const std::vector<Layer>& model, const RunSettings& settings);

}  // namespace ascendtool::test
