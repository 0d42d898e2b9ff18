#include "profile/gpu_traces.h"

#include <fmt/core.h>
#include <zlib.h>

#include "support/scratch.h"

namespace ascendtool::test {
namespace {

class GpuEvents {
 public:
  explicit GpuEvents(const GpuTrace& trace) : trace_(trace) {}

  void add_step(int number, int start_us) {
    start_us_ = start_us;
    slice("user_annotation", fmt::format("ProfilerStep#{}", number), kMain, 0, 1000);
    slice("cpu_op", "aten::to", kMain, 5, 20);
    launch(kMain, 10, "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 30, 5, R"("bytes":4096,)");
    slice("python_function", "train.py(9): main", kMain, 40, 900);
    slice("python_function", "nn.Module: Net_0", kMain, 45, 60);
    slice("python_function", "net.py(21): forward", kMain, 46, 58);
    slice("python_function", "nn.Module: Linear_1", kMain, 47, 56);
    slice("python_function", "torch/nn/modules/linear.py(124): forward", kMain, 48, 54);
    slice("cpu_op", "aten::linear", kMain, 50, 50);
    slice("cpu_op", "aten::addmm", kMain, 55, 40,
          R"("Input Dims":[[16],[8, 64],[]],"Input type":["float","long int","Scalar"])");
    memory(60, 512);
    launch(kMain, 70, "kernel", "void cutlass::gemm<float>(int)", 100, trace_.matmul_us,
           R"("grid":[4, 2, 1],)");
    slice("cpu_op", "autograd::engine::evaluate_function: AddmmBackward0", kBackward, 200, 60);
    slice("cpu_op", "AddmmBackward0", kBackward, 205, 50);
    slice("cpu_op", "aten::mm", kBackward, 210, 40);
    flow("fwdbwd", {kMain, 55}, {kBackward, 205});
    launch(kBackward, 220, "kernel", "void cutlass::gemm<float>(int)", 100 + trace_.matmul_us, 100);
    launch(
        kMain, 300, "kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", 200 + trace_.matmul_us,
        700 - trace_.matmul_us,
        R"("Collective name":"allreduce","In msg nelems":1000,"Out msg nelems":1000,"dtype":"Float","Process Group Name":"0",)");
    memory(950, -512);
    slice("gpu_user_annotation", fmt::format("ProfilerStep#{}", number), kStream, 30, 870);
  }

  const std::string& text() const { return text_; }

 private:
  static constexpr int kMain = 100;
  static constexpr int kBackward = 101;
  static constexpr int kStream = 7;

  std::string place(int tid, int us) const {
    return fmt::format(R"("pid":{},"tid":{},"ts":{})", tid == kStream ? trace_.rank : kMain, tid,
                       start_us_ + us);
  }

  void slice(std::string_view category, std::string_view name, int tid, int us, int dur_us,
             std::string_view arguments = "") {
    text_ += fmt::format(R"({{"ph":"X","cat":"{}","name":"{}",{},"dur":{},"args":{{{}}}}},)"
                         "\n",
                         category, name, place(tid, us), dur_us, arguments);
  }

  void flow(std::string_view category, std::pair<int, int> from, std::pair<int, int> to) {
    if (!trace_.has_flows) return;
    ++flows_;
    for (const auto& [phase, end] : {std::pair('s', from), std::pair('f', to)})
      text_ += fmt::format(R"({{"ph":"{}","cat":"{}","id":{},{}}},)"
                           "\n",
                           phase, category, flows_, place(end.first, end.second));
  }

  void launch(int tid, int call_us, std::string_view category, std::string_view name, int us, int dur_us,
              std::string_view arguments = "") {
    const std::string correlation = fmt::format(R"("correlation":{})", ++launches_);
    slice("cuda_runtime", category == "kernel" ? "cudaLaunchKernel" : "cudaMemcpyAsync", tid, call_us, 5,
          correlation);
    slice(category, name, kStream, us, dur_us, std::string(arguments) + correlation);
    flow("ac2g", {tid, call_us}, {kStream, us});
  }

  void memory(int us, int bytes) {
    text_ += fmt::format(
        R"({{"ph":"i","cat":"cpu_instant_event","name":"[memory]",{},"args":{{"Total Reserved":2048,"Total Allocated":{},)"
        R"("Bytes":{},"Addr":64,"Device Id":{},"Device Type":1}}}},)"
        "\n",
        place(kMain, us), std::max(bytes, 0), bytes, trace_.rank);
  }

  const GpuTrace& trace_;
  std::string text_;
  int start_us_ = 0;
  int flows_ = 0;
  int launches_ = 0;
};

}  // namespace

std::string GpuTrace::json() const {
  GpuEvents events(*this);
  events.add_step(5, 1000);
  events.add_step(6, 2000);
  const std::string base = fmt::format(R"("baseTimeNanoseconds":{},)", kGpuBaseNs);
  return fmt::format(
      R"({{"schemaVersion":1,"distributedInfo":{{"backend":"nccl","rank":{},"pg_config":[{{"pg_name":"0","pg_desc":"default_pg",)"
      R"("ranks":[0, 1, 2, 3]}}]}},{}"traceEvents":[{}{{"ph":"M","name":"process_name","pid":100,"args":{{"name":"python"}}}}],{}"traceName":"t"}})",
      rank, has_base_time_last ? "" : base, events.text(), has_base_time_last ? base : "");
}

std::string gzip_bytes(const std::string& text) {
  const Scratch scratch;
  gzFile file = ::gzopen(scratch.path("packed").c_str(), "wb");
  ::gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  ::gzclose(file);
  return scratch.read("packed");
}

}  // namespace ascendtool::test
