#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fusion/operator_class.h"

namespace ascendtool::fusion {

/// Stands for an operator of any of its types or classes.
struct PatternNode {
  std::vector<std::string> types;
  std::vector<OperatorClass> classes;

  bool operator==(const PatternNode&) const = default;
};

struct PatternEdge {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// Two or more nodes, connected.
struct Pattern {
  std::string name;
  std::vector<PatternNode> nodes;
  std::vector<PatternEdge> edges;
  std::string place;  ///< "rules.yaml: line 4", to start a message with
};

/// What a `--patterns` file says.
struct Rules {
  bool uses_builtin = true;
  ClassOverrides classes;
  std::vector<Pattern> patterns;
};

/// Throws a FileError.
Rules read_rules(const std::string& path);

}  // namespace ascendtool::fusion
