#pragma once

#include <string>
#include <vector>

namespace ascendtool::replay {

/// An argument of a call, or a parameter of a module. One that is None is left out.
struct Argument {
  std::string key;  ///< a position or a name, and for an element of a list its index: "1", "dim.0"
  bool is_tensor = false;
  std::string text;  ///< the path of a tensor's file, or any other value as the dump writes it
};

/// One dumped call, and the one result of it that is to be checked.
struct Call {
  std::string family;  ///< "Module", "Functional", "Tensor", "NPU", "Primitive" and so on
  std::string name;    ///< of the function, or of the module's class
  std::vector<Argument> arguments;
  std::string output_path;
  /// For a backward call, this is the gradient that it received. The arguments are then those of the forward
  /// call, and the output is the gradient of one of them.
  std::string gradient_path;

  bool is_module() const { return family == "Module" || family == "Cell"; }
  /// A module or a MindSpore primitive keeps settings such as a stride to itself, so no dump has them.
  bool hides_settings() const { return is_module() || family == "Primitive"; }
};

}  // namespace ascendtool::replay
