#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "profile/profile_fixture.h"

namespace ascendtool::test {

/// Plays a host that feeds one GPU through a queue, and writes the trace that PyTorch would. So a test can
/// set an estimated saving against the time of the same run without its fault. Times are microseconds.
class SimulatedRun {
 public:
  /// Runs `step` for each of three steps.
  explicit SimulatedRun(const std::function<void(SimulatedRun&)>& step);

  /// Calls an operator that launches one kernel. `shapes` is a JSON list, and all inputs have the type.
  void launch(std::string_view op, int kernel_us, std::string_view shapes = "[]",
              std::string_view type = "c10::BFloat16");
  /// Keeps the host busy. Without a name, nothing is recorded.
  void work(int us, std::string_view category = "", std::string_view name = "");
  /// Calls an operator that returns when the device is idle.
  void sync(std::string_view op = "aten::item");
  /// Copies from the host, which waits for that.
  void copy_to_device(int us, int bytes);
  /// Adds an event as it is.
  void add_event(std::string_view json) { events_.append(events_.empty() ? "" : ",").append(json); }
  /// Adds a helper kernel to the last launch.
  void add_helper(std::string_view name, int us) { enqueue("kernel", name, us); }
  /// Keeps the device from starting the next kernel.
  void hold_device(int us) { device_us_ += us; }
  /// Runs `body` inside a slice, such as a Python frame.
  void within(std::string_view category, std::string_view name, const std::function<void()>& body);

  std::string json() const;

  /// Each operator keeps the host busy for this long.
  static constexpr int kDispatchUs = 30;

 private:
  void slice(std::string_view category, std::string_view name, int start_us, int dur_us,
             std::string_view arguments = "");
  void enqueue(std::string_view category, std::string_view name, int us, std::string_view arguments = "");

  int host_us_ = 0;
  int device_us_ = 0;
  int correlation_ = 0;
  std::string events_;
};

/// Builds an NPU's kernel_details.csv of one stream.
class KernelCsv {
 public:
  struct Kernel {
    std::string type;
    double us = 10;
    std::string inputs;
    std::string outputs;
    std::string element_type = "DT_BF16";
    std::string core = "AI_VECTOR_CORE";
    double gap_us = 1;
    std::string metrics =
        ",,,,,";  ///< blocks, aicore_time(us), aic_total_cycles, and the mac, mte2 and vec ratios
  };

  void add(const Kernel& kernel);
  /// Adds a kernel of 10 us without shapes for each word.
  void add_types(std::string_view types);
  const std::string& text() const { return text_; }

 private:
  double now_us_ = 1000;
  std::string text_ =
      "Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Output "
      "Shapes,Output Data Types,Block Dim,aicore_time(us),aic_total_cycles,aic_mac_ratio,aic_mte2_ratio,"
      "aiv_vec_ratio\n";
};

class AdviceFixture : public ProfileTest {
 protected:
  /// Returns the document of `advise ARGUMENTS --json`, after checking what must hold for any advice.
  nlohmann::json advice(std::string_view arguments = "in");
  nlohmann::json advice_on(const SimulatedRun& simulated);
  nlohmann::json advice_on(const KernelCsv& kernels);
};

/// Returns the item of this rule, small or not, or null.
nlohmann::json item_of(const nlohmann::json& advice, std::string_view rule);
/// Returns 0 if there is no such item.
double saving_us(const nlohmann::json& advice, std::string_view rule);
double step_us(const nlohmann::json& advice);

}  // namespace ascendtool::test
