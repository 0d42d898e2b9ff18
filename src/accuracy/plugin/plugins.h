#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "accuracy/plugin/python_child.h"
#include "tensor/layouts.h"

namespace ascendtool::plugin {

inline constexpr double kDefaultTimeoutSeconds = 60;

using AlgorithmOptions = std::map<std::string, std::string>;

struct AlgorithmCall {
  TensorView target;  ///< It has as many elements as the golden.
  TensorView golden;
  std::int64_t elements = 0;  ///< Only this many leading elements are passed to the plug-in.
  std::string target_path;
  std::string golden_path;
  AlgorithmOptions options;
};

struct AlgorithmResult {
  std::string cell;
  std::string note;
};

class Host;

/// Runs the Python algorithms and format converters in a user's folder. One child process runs them all, one
/// call at a time, and is replaced if it crashes or hangs. Any thread may call them. A call throws a
/// PluginFailure if the plug-in fails, and a FileError if a tensor's file is cut short.
class Plugins {
 public:
  /// Throws an Error if there is no such folder, or if python3 cannot run plug-ins.
  Plugins(const std::string& folder, double timeout_seconds);
  Plugins(const Plugins&) = delete;
  Plugins& operator=(const Plugins&) = delete;
  ~Plugins();

  bool empty() const { return algorithms_.empty() && converters_.empty(); }

  /// Returns the names in sorted order.
  std::vector<std::string> algorithm_names() const;
  AlgorithmResult run_algorithm(const std::string& name, const AlgorithmCall& call) const;

  bool has_converter(Format from, Format to) const;
  /// Returns the tensor in the layout `to`. The result is held in memory.
  TensorView convert(const StoredTensor& tensor, Format to, const Shape& logical_shape) const;

 private:
  std::map<std::string, std::string> algorithms_;  // scripts by name
  std::map<std::string, std::string> converters_;  // scripts by "SRC_to_DST"
  std::unique_ptr<Host> host_;
};

}  // namespace ascendtool::plugin
