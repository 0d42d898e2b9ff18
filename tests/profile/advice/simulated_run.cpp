#include "profile/advice/simulated_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::test {
namespace {

std::string repeated_for_each(std::string_view list, char separator, std::string_view word) {
  return join(std::vector<std::string>(split(list, separator).size(), std::string(word)),
              std::string(1, separator));
}

}  // namespace

SimulatedRun::SimulatedRun(const std::function<void(SimulatedRun&)>& step) {
  for (int number = 1; number <= 3; ++number)
    within("user_annotation", fmt::format("ProfilerStep#{}", number), [&] { step(*this); });
}

void SimulatedRun::slice(std::string_view category, std::string_view name, int start_us, int dur_us,
                         std::string_view arguments) {
  const bool is_on_device = category == "kernel" || category == "gpu_memcpy";
  events_ +=
      fmt::format(R"({}{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                  events_.empty() ? "" : ",\n", category, name, is_on_device ? 0 : 100,
                  is_on_device ? 7 : 100, start_us, dur_us, arguments);
}

void SimulatedRun::enqueue(std::string_view category, std::string_view name, int us,
                           std::string_view arguments) {
  const int start_us = std::max(host_us_, device_us_ + 1);
  slice(category, name, start_us, us,
        fmt::format(R"({}"device":0,"stream":7,"correlation":{})", arguments, correlation_));
  device_us_ = start_us + us;
}

void SimulatedRun::launch(std::string_view op, int kernel_us, std::string_view shapes,
                          std::string_view type) {
  const std::vector<std::string> types(nlohmann::json::parse(shapes).size(), std::string(type));
  slice("cpu_op", op, host_us_, kDispatchUs,
        fmt::format(R"("Input Dims":{},"Input type":{})", shapes, nlohmann::json(types).dump()));
  slice("cuda_runtime", "cudaLaunchKernel", host_us_ + kDispatchUs - 6, 5,
        fmt::format(R"("correlation":{})", ++correlation_));
  host_us_ += kDispatchUs;
  enqueue("kernel", op.ends_with("mm") ? "gemm" : "elementwise", kernel_us);
}

void SimulatedRun::work(int us, std::string_view category, std::string_view name) {
  if (!name.empty()) slice(category, name, host_us_, us);
  host_us_ += us;
}

void SimulatedRun::sync(std::string_view op) {
  within("cpu_op", op, [&] {
    ++host_us_;
    work(std::max(device_us_ - host_us_, 0) + 2, "cuda_runtime", "cudaStreamSynchronize");
    ++host_us_;
  });
}

void SimulatedRun::copy_to_device(int us, int bytes) {
  within("cpu_op", "aten::to", [&] {
    const int start_us = ++host_us_;
    ++correlation_;
    enqueue("gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", us, fmt::format(R"("bytes":{},)", bytes));
    slice("cuda_runtime", "cudaMemcpyAsync", start_us, device_us_ - start_us,
          fmt::format(R"("correlation":{})", correlation_));
    host_us_ = device_us_ + 1;
  });
}

void SimulatedRun::within(std::string_view category, std::string_view name,
                          const std::function<void()>& body) {
  const int start_us = host_us_++;
  body();
  slice(category, name, start_us, ++host_us_ - start_us);
}

std::string SimulatedRun::json() const {
  return R"({"schemaVersion":1,"deviceProperties":[{"id":0,"name":"NVIDIA H100 80GB HBM3"}],"traceEvents":[)" +
         events_ + "]}";
}

void KernelCsv::add(const Kernel& kernel) {
  now_us_ += kernel.gap_us;
  text_ += fmt::format("2,aclnn_{0},{0},{1},{2},{3},\"{4}\",{5},\"{6}\",{7},{8}\n", kernel.type, kernel.core,
                       now_us_, kernel.us, kernel.inputs,
                       repeated_for_each(kernel.inputs, ';', kernel.element_type), kernel.outputs,
                       repeated_for_each(kernel.outputs, ';', kernel.element_type), kernel.metrics);
  now_us_ += kernel.us;
}

void KernelCsv::add_types(std::string_view types) {
  for (const std::string_view type : split(types, ' ')) add({std::string(type)});
}

nlohmann::json AdviceFixture::advice(std::string_view arguments) {
  EXPECT_EQ(run(fmt::format("advise {} --json", arguments)), 0) << last.err;
  nlohmann::json document = nlohmann::json::parse(last.out);
  double savings_ns = 0;
  double parts_ns = 0;
  for (const char* const list : {"advice", "small_advice"}) {
    for (const nlohmann::json& item : document[list]) {
      savings_ns += item["saving_ns"].is_null() ? 0 : item["saving_ns"].get<double>();
      EXPECT_FALSE(item["remedy"].empty() || item["evidence"].empty()) << item;
    }
  }
  for (const nlohmann::json& part : document["parts"]) parts_ns += part["time_ns"].get<double>();
  const double step_ns = 1000 * step_us(document);
  EXPECT_LE(savings_ns, step_ns + 20);
  EXPECT_NEAR(parts_ns, step_ns, 20);
  return document;
}

nlohmann::json AdviceFixture::advice_on(const SimulatedRun& simulated) {
  scratch.write("gpu.pt.trace.json", simulated.json());
  return advice("gpu.pt.trace.json");
}

nlohmann::json AdviceFixture::advice_on(const KernelCsv& kernels) {
  write_output("a", "kernel_details.csv", kernels.text());
  return advice();
}

nlohmann::json item_of(const nlohmann::json& advice, std::string_view rule) {
  for (const char* const list : {"advice", "small_advice"}) {
    for (const nlohmann::json& item : advice[list]) {
      if (item["rule"] == rule) return item;
    }
  }
  return nullptr;
}

double saving_us(const nlohmann::json& advice, std::string_view rule) {
  const nlohmann::json item = item_of(advice, rule);
  return item.is_null() ? 0 : item["saving_ns"].get<double>() / 1000;
}

double step_us(const nlohmann::json& advice) {
  return advice["step_ns"].is_null() ? 0 : advice["step_ns"].get<double>() / 1000;
}

}  // namespace ascendtool::test
