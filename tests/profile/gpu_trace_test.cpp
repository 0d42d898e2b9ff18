// These tests import the traces of PyTorch's profiler for GPUs.

#include <fmt/core.h>

#include "base/text/text.h"
#include "profile/gpu_traces.h"
#include "profile/profile_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class ProfileGpu : public ProfileTest {
 protected:
  void write_ranks(std::string_view folder, int slow_matmul_us) const {
    for (int rank = 0; rank < 4; ++rank)
      scratch.write(fmt::format("{}/worker{}.pt.trace.json.gz", folder, rank),
                    gzip_bytes(GpuTrace{rank, rank == 2 ? slow_matmul_us : 200}.json()));
  }
};

TEST_F(ProfileGpu, ATraceHasItsRankStepsKernelsCallsAndMemory) {
  scratch.write("in/any name.json", GpuTrace{.rank = 1}.json());
  scratch.write("in/config.json", R"({"schemaVersion": 1, "layers": 12})");
  EXPECT_TRUE(has(imported(), R"({"tabs": ["timeline", "memory", "operator"], "warnings": [], "ranks": [{
      "kind": "kineto", "rank": 1, "devices": [1], "timeline": {"first_ns": 1700000000001000000, "lanes": 3},
      "kernels": {"count": 4, "total_ns": 600000, "top": [{"type": "aten::addmm", "total_ns": 400000}, {"type": "aten::mm"}]},
      "steps": [{"step": "5", "dur_ns": 1000000, "idle_preparing_ns": 100000, "computing_ns": 300000, "communication_ns": 500000},
                {"step": "6", "dur_ns": 1000000}],
      "memory": {"peak_allocated_bytes": 512, "peak_reserved_bytes": 2048, "allocations": 2},
      "communication": {"ops": 2, "elapsed_ns": 1000000, "bytes": 8000}}]})"));
  EXPECT_THAT(rows("SELECT name, bytes, dur_ns FROM allocation LIMIT 1"),
              ElementsAre("aten::linear|512|890000"));
  EXPECT_THAT(rows("SELECT direction, bytes, step, launch, operator FROM copy LIMIT 1"),
              ElementsAre("host to device|4096|5|cudaMemcpyAsync|aten::to"));
  EXPECT_THAT(rows("SELECT DISTINCT process, role, device, group_id FROM lane"),
              ElementsAre("python|framework|-|-", "GPU 1|stream|1|-", "Communication|communication|1|0",
                          "Overlap Analysis|overlap|1|-"));
}

TEST_F(ProfileGpu, AKernelHasItsLaunchOperatorModuleAndSourceLine) {
  scratch.write("in/a.json", GpuTrace().json());
  imported();
  EXPECT_THAT(
      rows("SELECT type, operator, module, source, launch, start_ns - launch_ns, blocks, input_shapes, "
           "input_types FROM kernel WHERE step = 6"),
      ElementsAre("aten::addmm|aten::linear|Net_0/Linear_1|net.py(21): "
                  "forward|cudaLaunchKernel|30000|8|16;8,64;|float;long int;Scalar",
                  "aten::mm|aten::mm|Net_0/Linear_1|net.py(21): forward|cudaLaunchKernel|80000|-|-|-"));
}

TEST_F(ProfileGpu, WithoutFlowsTheCorrelationsJoinKernelsToTheirLaunches) {
  scratch.write("in/a.json", GpuTrace{.has_flows = false}.json());
  imported();
  EXPECT_THAT(rows("SELECT operator, module FROM kernel WHERE step = 5"),
              ElementsAre("aten::linear|Net_0/Linear_1", "aten::mm|-"));
}

TEST_F(ProfileGpu, CompressionAndThePlaceOfTheBaseTimeChangeNothing) {
  scratch.write("plain.json", GpuTrace().json());
  scratch.write("packed.json.gz", gzip_bytes(GpuTrace{.has_base_time_last = true}.json()));
  json plain = imported("plain.json");
  plain["ranks"][0]["path"] = "packed.json.gz";
  EXPECT_EQ(imported("packed.json.gz"), plain);
  EXPECT_EQ(scratch.list("store/ranks").size(), 1U);
}

TEST_F(ProfileGpu, ACutOrDamagedArchiveIsNamedAndFailsTheGate) {
  const std::string whole = gzip_bytes(GpuTrace().json());
  scratch.write("whole.json.gz", whole);
  scratch.write("cut.json.gz", whole.substr(0, whole.size() - 60));
  EXPECT_TRUE(
      has(imported("cut.json.gz", 3)["warnings"], R"([{"code": "truncated", "path": "cut.json.gz"}])"));
  EXPECT_EQ(run("profile-diff whole.json.gz cut.json.gz --fail-if-slower 50 --allow-partial"), 1) << last;
  scratch.write("bad.json.gz", whole.substr(0, 20) + std::string(300, '\xff'));
  EXPECT_EQ(run("profile-import bad.json.gz -o other"), 2);
  EXPECT_THAT(last.err, HasSubstr("bad.json.gz: is a damaged gzip file"));
}

TEST_F(ProfileGpu, ARankThatIsTooDamagedToBeRecognisedIsNamed) {
  scratch.write("in/0.json", GpuTrace().json());
  scratch.write("in/0.json.gz", gzip_bytes(GpuTrace().json()));
  for (const std::size_t size : {0, 30}) {
    scratch.write("in/1.json.gz", gzip_bytes(GpuTrace{1}.json()).substr(0, size));
    EXPECT_TRUE(has(
        imported("in", 3),
        R"({"ranks": [{"path": "in/0.json"}], "warnings": [{"code": "unreadable", "path": "in/1.json.gz"}]})"));
  }
}

/// The host launches a graph of four kernels in each of two steps of 10 us, and runs far ahead.
std::string graph_trace(int kernel_us, bool has_launches, int second_step = 2) {
  std::string events;
  const auto add = [&](std::string_view category, const std::string& name, int pid, int us, int dur_us,
                       int correlation) {
    events += fmt::format(
        R"({}{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":7,"ts":{},"dur":{},"args":{{"correlation":{}}}}})",
        events.empty() ? "" : ",", category, name, pid, us, dur_us, correlation);
  };
  for (int step = 0; step < 2; ++step) {
    const int pause_us = step * (second_step - 2) * 1000;
    add("user_annotation", fmt::format("ProfilerStep#{}", step == 0 ? 1 : second_step), 9,
        pause_us + 10 * step, 10, 0);
    if (has_launches) add("cuda_runtime", "cudaGraphLaunch", 9, pause_us + 10 * step, 1, step + 1);
    for (int i = 0; i < 4; ++i)
      add("kernel", "k", 0, pause_us + (4 * step + i) * kernel_us, kernel_us, step + 1);
  }
  return fmt::format(R"({{"traceEvents":[{}]}})", events);
}

TEST_F(ProfileGpu, SlowerKernelsOfAGraphFailTheGateWithOrWithoutLaunches) {
  for (const bool has_launches : {false, true}) {
    scratch.write("before.json", graph_trace(25, has_launches));
    scratch.write("after.json", graph_trace(50, has_launches));
    EXPECT_EQ(run("profile-diff before.json after.json --fail-if-slower 5"), 1) << last;
  }
  EXPECT_TRUE(has(imported("after.json")["ranks"][0],
                  R"({"kind": "kineto", "steps": [{"dur_ns": 200000}, {"dur_ns": 200000}]})"));
}

TEST_F(ProfileGpu, StepsThatWereNotRecordedCountInNoStep) {
  scratch.write("a.json", graph_trace(25, true, 12));
  EXPECT_TRUE(
      has(imported("a.json")["ranks"][0]["steps"], R"([{"step": "1", "dur_ns": 100000}, {"step": "12"}])"));
}

TEST_F(ProfileGpu, WithoutStepsIdleTimeCountsToo) {
  for (const auto& [name, second_step] : {std::pair("before.json", 2), std::pair("after.json", 3)})
    scratch.write(name, replace_all(graph_trace(25, true, second_step), "ProfilerStep", "iteration"));
  EXPECT_EQ(run("profile-diff before.json after.json --fail-if-slower 5 --json"), 1) << last;
  EXPECT_TRUE(has(json::parse(last.out), R"({"measure": "capture", "slower_percent": 500.0})"));
}

TEST_F(ProfileGpu, AFolderOfRanksIsACluster) {
  write_ranks("in", 400);
  EXPECT_TRUE(has(imported("in --cluster-output out"),
                  R"({"tabs": ["timeline", "memory", "operator", "summary", "communication"],
      "clusters": [{"ranks": [0, 1, 2, 3], "groups": [[0, 1, 2, 3]], "slow_ranks": [{"rank": 2, "delay_ns": 400000, "cause": "compute"}]}]})"));
  EXPECT_THAT(rows("SELECT name, count(*), min(elapsed_ns) FROM communication GROUP BY 1"),
              ElementsAre("nccl_allReduce__5_0|4|300000", "nccl_allReduce__6_0|4|300000"));
  EXPECT_THAT(scratch.read("out/cluster_analysis_output/cluster_communication.json"),
              HasSubstr("nccl_allReduce__6_0@"));
}

TEST_F(ProfileGpu, TheKernelOfAnAllToAllIsNoPipelineBubble) {
  const std::string sends = replace_all(GpuTrace().json(), "AllReduce_Sum_f32_RING_LL", "SendRecv");
  for (const auto& [collective, row] :
       {std::pair("all_to_allv", "collective|0"), std::pair("recv", "p2p|500000")}) {
    scratch.write("in/a.json", replace_all(sends, "allreduce", collective));
    imported();
    EXPECT_THAT(rows("SELECT DISTINCT class, bubble_ns FROM communication JOIN step USING (entry, step)"),
                ElementsAre(row));
  }
}

TEST_F(ProfileGpu, TracesAreComparedWithEachOtherAndWithAnNpu) {
  write_ranks("before", 200);
  write_ranks("after", 400);
  ASSERT_EQ(run("profile-diff before after --fail-if-slower 1 --json"), 0) << last;
  EXPECT_TRUE(
      has(json::parse(last.out), R"({"measure": "step", "step_ns": {"before": 1000000, "after": 1000000},
      "operators": [{"type": "aten::addmm", "time_ns": {"before": 200000, "after": 250000}}, {"type": "aten::mm"}]})"));
  write_rank(0);
  write_output("r0", "step_trace_time.csv", "Step,Computing,Communication,Free,Preparing\n1,60,25,10,5\n");
  ASSERT_EQ(run("profile-diff before/worker0.pt.trace.json.gz in --json"), 0) << last;
  EXPECT_TRUE(
      has(json::parse(last.out), R"({"step_ns": {"before": 1000000, "after": 100000}, "operators": []})"));
  EXPECT_THAT(last.out, HasSubstr("a GPU and an NPU have different kernels"));
}

}  // namespace
}  // namespace ascendtool::test
