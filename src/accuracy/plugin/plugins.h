#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/plugin/python_child.h"
#include "tensor/layouts.h"

namespace ascendtool::plugin {

inline constexpr double kDefaultTimeoutSeconds = 60;

using AlgorithmOptions = std::map<std::string, std::string>;

struct AlgorithmCall {
  TensorView target;  ///< of the golden's count
  TensorView golden;
  std::int64_t elements = 0;  ///< how many of the first are handed over
  std::string target_path;
  std::string golden_path;
  AlgorithmOptions options;
};

struct AlgorithmResult {
  std::string cell;
  std::string note;
};

class Host;

/// The Python algorithms and format converters in a user's folder. One child process runs them all, a call at
/// a time, and is replaced when it crashes or hangs. Calls may come from any thread; each throws a
/// PluginFailure if the plug-in fails, and a FileError if a tensor's file is cut short.
class Plugins {
 public:
  /// Throws an Error if there is no such folder, or python3 cannot run what it holds.
  Plugins(const std::string& folder, double timeout_seconds);
  Plugins(const Plugins&) = delete;
  Plugins& operator=(const Plugins&) = delete;
  ~Plugins();

  bool empty() const { return algorithms_.empty() && converters_.empty(); }

  /// Sorted.
  std::vector<std::string> algorithm_names() const;
  AlgorithmResult run_algorithm(const std::string& name, const AlgorithmCall& call) const;

  bool has_converter(Format from, Format to) const;
  /// The tensor in layout `to`, in memory.
  TensorView convert(const StoredTensor& tensor, Format to, const Shape& logical_shape) const;

 private:
  std::map<std::string, std::string> algorithms_;  // scripts by name
  std::map<std::string, std::string> converters_;  // by "SRC_to_DST"
  std::unique_ptr<Host> host_;
};

}  // namespace ascendtool::plugin
