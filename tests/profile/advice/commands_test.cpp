#include <fmt/core.h>

#include "profile/advice/simulated_run.h"
#include "profile/gpu_traces.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using ProfileAdviceCommandTest = AdviceFixture;

TEST_F(ProfileAdviceCommandTest, TakesAFolderATableATraceOrAStore) {
  KernelCsv kernels;
  for (int layer = 0; layer < 4; ++layer)
    kernels.add_types("Cast Pows ReduceMean Add Rsqrt Mul Cast Mul MatMulV2");
  const nlohmann::json found = advice_on(kernels);
  EXPECT_EQ(advice("in/a_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv")["advice"], found["advice"]);
  ASSERT_EQ(run("profile-import in -o store"), 0);
  EXPECT_THAT(last.out,
              HasSubstr("RMSNorm is not fused, 4 times in a step\n  `ascendtool advise store` says why"));
  EXPECT_EQ(advice("store -o out"), found);
  EXPECT_EQ(nlohmann::json::parse(scratch.read("out/advice.json")), found);
  ASSERT_EQ(run("advise store"), 0);
  EXPECT_THAT(last.out, HasSubstr("Do: Call torch_npu.npu_rms_norm("));
  scratch.write("any.json", GpuTrace().json());
  EXPECT_EQ(advice("any.json")["step_ns"], 1'000'000);
}

TEST_F(ProfileAdviceCommandTest, RefusesOptionsOfTheOtherKindOfInput) {
  write_rank(0);
  EXPECT_EQ(run("advise in --patterns p.yaml"), 2);
  EXPECT_THAT(last.err, HasSubstr("--patterns does not apply to in, which is read as a profile"));
  EXPECT_EQ(run("advise in --capture 3"), 2);
  EXPECT_THAT(last.err, HasSubstr("no capture 3"));
  scratch.write("model.om", "IMOD");
  EXPECT_EQ(run("advise model.om --rank 1"), 2);
  EXPECT_THAT(last.err, HasSubstr("--rank does not apply to model.om"));
}

TEST_F(ProfileAdviceCommandTest, SaysWhenItCannotKnow) {
  write_output("a", "trace_view.json", trace_of("aten::mm"));
  EXPECT_TRUE(has(advice(), R"({"step_ns": null, "advice": []})"));
  ASSERT_EQ(run("advise in"), 0);
  EXPECT_THAT(last.out, HasSubstr("cannot show why a step is slow"));
  write_output("a", "step_trace_time.csv", "Step,Computing,Communication,Free\n1,600,0,400\n");
  EXPECT_TRUE(
      has(advice()["advice"], R"([{"rule": "unknown", "saving_ns": 400000, "is_upper_bound": true}])"));
}

TEST_F(ProfileAdviceCommandTest, ExitsWith3IfAFileWasCutShort) {
  write_rank(0);
  write_output("r0", "trace_view.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1},{"ph":)");
  EXPECT_EQ(run("advise in --json"), 3);
  EXPECT_EQ(nlohmann::json::parse(last.out)["warnings"][0]["code"], "truncated");
}

TEST_F(ProfileAdviceCommandTest, ReadsTheCompilersRecordOfItsPasses) {
  const std::string graph = R"("graph_fusion": {"A": {"effect_times": "1", "match_times": "1"}},
      "ub_fusion": {"TbeEltwiseFusionPass": {"effect_times": "2", "match_times": "5", "repository_hit_times": "0"}})";
  for (const std::string& text : {fmt::format(R"([{{{}, "session_and_graph_id": "0_1"}}])", graph),
                                  fmt::format(R"({{"session_and_graph_id_0_1": {{{}}}}})", graph)}) {
    scratch.write("renamed.json", text);
    ASSERT_EQ(run("advise renamed.json --json"), 0) << last.err;
    EXPECT_TRUE(
        has(nlohmann::json::parse(last.out), R"({"graphs": 1, "missed": [{"name": "TbeEltwiseFusionPass",
        "stage": "ub", "graph": "0_1", "matched": 5, "applied": 2, "limits": "static shapes only"}]})"));
  }
  ASSERT_EQ(run("advise renamed.json"), 0);
  EXPECT_THAT(last.out, HasSubstr("1 of 2 matched more often than they took effect"));
  scratch.write("fusion_result.json", "[{" + graph);
  EXPECT_EQ(run("advise fusion_result.json"), 2);
  EXPECT_THAT(last.err, HasSubstr("fusion_result.json: is not valid JSON at line 2"));
}

TEST_F(ProfileAdviceCommandTest, OrdersPassesThatMissEquallyByName) {
  scratch.write("fusion_result.json", R"([{"graph_fusion": {"B": {"effect_times": 0, "match_times": 1},
      "A": {"effect_times": 1, "match_times": 2}, "C": {"effect_times": 0, "match_times": 2}}}])");
  ASSERT_EQ(run("advise fusion_result.json --json"), 0) << last.err;
  EXPECT_TRUE(
      has(nlohmann::json::parse(last.out)["missed"], R"([{"name": "C"}, {"name": "A"}, {"name": "B"}])"));
}

class ProfileBreakdownTest : public ProfileTest {
 protected:
  nlohmann::json diff(std::string_view arguments) {
    EXPECT_EQ(run(fmt::format("profile-diff {} --json", arguments)), 0) << last.err;
    return nlohmann::json::parse(last.out);
  }
};

TEST_F(ProfileBreakdownTest, ShowsTheOneShapeThatDoubled) {
  for (const auto& [folder, us] : {std::pair("before", 100), std::pair("after", 200)}) {
    KernelCsv kernels;
    kernels.add({"MatMulV3", 2000, "64,64;64,64"});
    kernels.add({"MatMulV3", static_cast<double>(us), "8,16;8,32"});
    scratch.write(fmt::format("{}/a_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", folder),
                  kernels.text());
  }
  EXPECT_TRUE(has(diff("before after")["shapes"][0], R"({"name": "MatMulV3", "input_shapes": "8,16;8,32",
      "time_ns": {"before": 100000, "after": 200000, "percent": 100}})"));
  ASSERT_EQ(run("profile-diff before after"), 0);
  EXPECT_THAT(last.out, testing::ContainsRegex("MatMulV3 of 8,16;8,32 .* 2.00 times"));
  ASSERT_EQ(run("profile-diff before after --by module"), 0);
  EXPECT_THAT(last.out,
              testing::AllOf(HasSubstr("cannot be compared by module"), Not(HasSubstr("2.00 times"))));
}

TEST_F(ProfileBreakdownTest, ComparesOperatorsModulesAndCollectives) {
  scratch.write("a.json", GpuTrace().json());
  scratch.write("b.json", GpuTrace{.matmul_us = 500}.json());
  const nlohmann::json found = diff("a.json b.json");
  EXPECT_TRUE(has(found["framework_operators"][0],
                  R"({"name": "aten::linear", "time_ns": {"before": 200000, "after": 500000}})"));
  EXPECT_TRUE(has(found["modules"],
                  R"([{"name": "Net_0/Linear_1", "time_ns": {"before": 300000, "after": 600000}}])"));
  EXPECT_TRUE(has(found["collectives"],
                  R"([{"name": "allReduce", "time_ns": {"before": 500000, "after": 200000}}])"));
}

TEST_F(ProfileBreakdownTest, ComparesAnNpuWithAGpuByOperatorAndModule) {
  scratch.write("gpu.json", GpuTrace().json());
  write_output("a", "trace_view.json", R"j([
      {"ph":"M","name":"process_name","pid":1,"args":{"name":"Python"}},
      {"ph":"M","name":"process_name","pid":2,"args":{"name":"Ascend Hardware"}},
      {"ph":"X","cat":"cpu_op","name":"ProfilerStep#1","pid":1,"tid":1,"ts":0,"dur":1000},
      {"ph":"X","cat":"python_function","name":"nn.Module: DistributedDataParallel_0","pid":1,"tid":1,"ts":1,"dur":99},
      {"ph":"X","cat":"python_function","name":"nn.Module: Net_0","pid":1,"tid":1,"ts":2,"dur":90},
      {"ph":"X","cat":"python_function","name":"nn.Module: Linear_1","pid":1,"tid":1,"ts":3,"dur":80},
      {"ph":"X","cat":"cpu_op","name":"aten::linear","pid":1,"tid":1,"ts":10,"dur":50},
      {"ph":"X","name":"aclnnAddmm_MatMulCommon_MatMulV2","pid":2,"tid":2,"ts":100,"dur":800},
      {"ph":"s","cat":"async_npu","id":1,"name":"torch_to_npu","pid":1,"tid":1,"ts":10},
      {"ph":"f","bp":"e","cat":"async_npu","id":1,"name":"torch_to_npu","pid":2,"tid":2,"ts":100}])j");
  const nlohmann::json found = diff("gpu.json in");
  EXPECT_TRUE(has(found, R"({"operators": [], "shapes": [], "host_calls": [],
      "modules": [{"name": "Net_0/Linear_1", "time_ns": {"before": 300000, "after": 800000}}]})"));
  EXPECT_TRUE(
      has(found["framework_operators"][0], R"({"name": "aten::linear", "time_ns": {"percent": 300}})"));
}

TEST_F(ProfileBreakdownTest, ChoosesStepsAndCountsHostCallsWithoutTheirCallees) {
  int step = 0;
  scratch.write("a.json", SimulatedRun([&](SimulatedRun& simulated) {
                            const bool is_slow = ++step == 3;
                            simulated.launch("aten::mm", is_slow ? 300 : 100, "[[8, 8], [8, 8]]");
                            simulated.sync();
                            simulated.within("python_function", "a.py(1): outer", [&] {
                              simulated.work(is_slow ? 5000 : 1000, "cpu_op", "aten::sort");
                            });
                          }).json());
  const nlohmann::json found = diff("a.json a.json --before-steps 1-2 --comparison_step 3");
  EXPECT_TRUE(has(found["operators"], R"([{"time_ns": {"before": 100000, "after": 300000}}])"));
  EXPECT_TRUE(has(found["host_calls"][0],
                  R"({"name": "aten::sort", "time_ns": {"before": 1000000, "after": 5000000}})"));
  for (const nlohmann::json& call : found["host_calls"]) {
    if (call["name"] == "a.py(1): outer") {
      EXPECT_EQ(call["time_ns"]["after"], 2000);
    }
  }
  EXPECT_EQ(diff("a.json a.json --steps 2 --fail-if-slower 0")["slower_percent"], 0);
  EXPECT_EQ(run("profile-diff a.json a.json --steps 2,7"), 2);
  EXPECT_THAT(last.err, HasSubstr("a.json: lacks step 7; it has 1-3"));
  EXPECT_EQ(run("profile-diff a.json a.json --steps 2-4"), 2);
  EXPECT_EQ(run("profile-diff a.json a.json --steps 3-1"), 2);
}

TEST_F(ProfileBreakdownTest, SelfTimeLooksThroughAnAnnotationThatCrossesAFrame) {
  write_output("a", "trace_view.json", R"j([{"ph":"M","name":"process_name","pid":1,"args":{"name":"Python"}},
      {"ph":"X","name":"train","pid":1,"tid":1,"ts":0,"dur":100}, {"ph":"X","name":"enter","pid":1,"tid":1,"ts":1,"dur":9},
      {"ph":"X","name":"range","pid":1,"tid":1,"ts":5,"dur":85}, {"ph":"X","name":"op","pid":1,"tid":1,"ts":20,"dur":60}])j");
  write_output("a", "kernel_details.csv", "Name,Duration(us)\na,1\n");
  imported();
  EXPECT_THAT(rows("SELECT name, self_ns FROM slice ORDER BY name"),
              testing::ElementsAre("enter|9000", "op|60000", "range|25000", "train|11000"));
  EXPECT_TRUE(has(diff("in store")["host_calls"], R"([{"name": "enter"}, {"name": "op"},
      {"name": "range", "time_ns": {"before": 25000}}, {"name": "train", "time_ns": {"after": 11000}}])"));
}

TEST_F(ProfileBreakdownTest, TheGateSeesACutStepAmongChosenOnesAndAcceptsThoseLeftOut) {
  const auto with_last = [](int kernels) {
    int step = 0;
    return SimulatedRun([&](SimulatedRun& simulated) {
             for (int i = ++step == 3 ? kernels : 10; i > 0; --i) simulated.launch("aten::mm", 100);
             simulated.sync();
           })
        .json();
  };
  scratch.write("whole.json", with_last(10));
  scratch.write("cut.json", with_last(6));
  for (const char* const line :
       {"whole.json cut.json --steps 3", "whole.json cut.json --before-steps 1-2 --after-steps 3",
        "cut.json cut.json --before-steps 1 --after-steps 2-3"}) {
    EXPECT_EQ(run(fmt::format("profile-diff {} --fail-if-slower 5", line)), 1) << line;
    EXPECT_THAT(last.out, HasSubstr("the end of its last step")) << line;
  }
  for (const char* const line : {"whole.json cut.json --steps 1-2", "whole.json whole.json --after-steps 3",
                                 "whole.json whole.json --before-steps 1,3 --after-steps 2"})
    EXPECT_EQ(run(fmt::format("profile-diff {} --fail-if-slower 5", line)), 0) << line << last.out;
}

}  // namespace
}  // namespace ascendtool::test
