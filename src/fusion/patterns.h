#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fusion/operator_class.h"

namespace ascendtool::fusion {

/// A node matches an operator that has any of its types or classes.
struct PatternNode {
  std::vector<std::string> types;
  std::vector<OperatorClass> classes;

  bool operator==(const PatternNode&) const = default;
};

struct PatternEdge {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// A pattern has two or more nodes, and its edges connect them all.
struct Pattern {
  std::string name;
  std::vector<PatternNode> nodes;
  std::vector<PatternEdge> edges;
  std::string location;  ///< a prefix for messages, such as "rules.yaml: line 4"
};

/// Holds the contents of a `--patterns` file.
struct Rules {
  bool uses_builtin = true;
  ClassOverrides classes;
  std::vector<Pattern> patterns;
};

/// Throws a FileError if the file is unreadable or invalid.
Rules read_rules(const std::string& path);

}  // namespace ascendtool::fusion
