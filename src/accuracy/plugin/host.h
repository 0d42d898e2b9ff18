#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "accuracy/plugin/python_child.h"
#include "tensor/view.h"

namespace ascendtool::plugin {

/// Speaks to host.py, whose first lines describe the messages.
class Host {
 public:
  struct Array {
    std::string dtype;
    std::string bytes;
  };

  struct Reply {
    nlohmann::json head;
    std::vector<TensorView> arrays;
  };

  /// Starts the child, so that a missing python3 or numpy is known at once. Throws a PluginFailure.
  explicit Host(double timeout_seconds);

  /// Throws a PluginFailure.
  Reply call(const std::string& script, nlohmann::json head, std::span<const Array> arrays);

  /// To be held around `call`, and around the making of its arrays, so that only one set is in memory.
  std::mutex& turn() { return turn_; }

 private:
  void start();
  void send(nlohmann::json head, std::span<const Array> arrays);
  Reply receive();

  std::chrono::duration<double> timeout_;
  std::mutex turn_;
  std::unique_ptr<PythonChild> child_;
  std::map<std::string, int> hangs_in_a_row_;  // by script
};

}  // namespace ascendtool::plugin
