// These tests import what users really keep of a profile: single files, old layouts and renamed outputs.

#include <fmt/core.h>

#include <filesystem>

#include "profile/profile_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

using PartialProfile = ProfileTest;

constexpr std::string_view kDeviceTrace = R"x([
  {"ph":"M","name":"process_name","pid":1026,"args":{"name":"Ascend Hardware"}},
  {"ph":"X","name":"aclnnAddmm_MatMulCommon_MatMulV2","pid":1026,"tid":4,"ts":10,"dur":7,"args":{"Task Type":"AI_CORE","Task Id":23}},
  {"ph":"X","name":"EVENT_WAIT","pid":1026,"tid":4,"ts":17,"dur":90,"args":{"Task Type":"EVENT_WAIT"}},
  {"ph":"X","name":"Default/net/Gelu-op8","pid":1026,"tid":4,"ts":20,"dur":3,"args":{"Task Type":"AI_VECTOR_CORE"}},
  {"ph":"X","name":"MEMCPY_ASYNC","pid":1026,"tid":5,"ts":5,"dur":2,"args":{"size(B)":64,"operation":"device to host"}}])x";

constexpr std::string_view kStatistics =
    "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)\n"
    "0,MatMul,AI_CORE,4,{},5,9\n0,Cast,AI_CORE,2,6.5,3,3.5\n0,Cast,AI_CPU,1,3.5,3.5,3.5\n0,hcom_allReduce_,"
    "HCCL,1,99.0,99,99.0\n";

TEST_F(PartialProfile, WithoutTypesTheKernelsNamesStandIn) {
  write_output("a", "kernel_details.csv", "Name,Type,Duration(us)\nmul,N/A,2.0\nmm,N/A,5.0\nmul,N/A,4.0\n");
  EXPECT_TRUE(has(imported()["ranks"][0]["kernels"]["top"],
                  R"([{"type": "mul", "count": 2, "total_ns": 6000}, {"type": "mm"}])"));
  write_output("a", "kernel_details.csv", "Name,Type,Duration(us)\nmul,N/A,2.0\nmm,N/A,9.0\nmul,N/A,4.0\n");
  ASSERT_EQ(run("profile-diff store in --json"), 0) << last;
  EXPECT_TRUE(has(json::parse(last.out)["operators"],
                  R"([{"type": "mm", "time_ns": {"percent": 80.0}}, {"type": "mul"}])"));
}

TEST_F(PartialProfile, ATraceAloneHasKernelsAndCopies) {
  scratch.write("in/trace_view.json", kDeviceTrace);
  EXPECT_TRUE(has(imported()["ranks"][0],
                  R"({"timeline": {"slices": 4}, "steps": [{"computing_ns": 10000, "dur_ns": 13000}]})"));
  EXPECT_THAT(rows("SELECT type, core, dur_ns, wait_ns, device, stream, task FROM kernel"),
              ElementsAre("MatMulV2|AI_CORE|7000|0|2|4|23", "Gelu|AI_VECTOR_CORE|3000|3000|2|4|-"));
  EXPECT_THAT(rows("SELECT direction, bytes FROM copy"), ElementsAre("device to host|64"));
}

TEST_F(PartialProfile, OperatorStatisticsStandInForTheKernels) {
  scratch.write("in/PROF_1/mindstudio_profiler_output/op_statistic_20260101000000.csv",
                fmt::format(kStatistics, 30));
  scratch.write("in/PROF_1/mindstudio_profiler_output/step_trace_20260101000000.csv",
                "Iteration ID,Iteration Time(us)\n1,21.5\n2,20.5\n");
  scratch.write("op_statistic.csv", fmt::format(kStatistics, 20));
  EXPECT_TRUE(has(imported()["ranks"][0], R"({"iterations_ns": [21500, 20500],
      "kernels": {"count": 7, "total_ns": 40000, "top": [{"type": "MatMul"}, {"type": "Cast", "count": 3}]}})"));
  ASSERT_EQ(run("profile-diff store op_statistic.csv"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("The kernels take 25.0% less"));

  for (const std::string_view total : {"lost", "", "N/A", "-30"}) {
    scratch.write("op_statistic.csv", fmt::format(kStatistics, total));
    EXPECT_EQ(run("profile-diff store op_statistic.csv --fail-if-slower 5 --allow-partial"), 1)
        << total << last;
  }
}

TEST_F(PartialProfile, AnOldExportLiesInTheFoldersOfTheDevices) {
  const std::string device = "in/PROF_000001_20230818142704322_A/device_0/";
  scratch.write(device + "timeline/msprof_0_2_1.json", kDeviceTrace);
  scratch.write(device + "summary/op_summary_0_2_1_20230818140000.csv",
                "Op Name,OP Type,Task Duration(us)\nold,Old,1.0\n");
  scratch.write(device + "summary/op_summary_0_2_1_20230818150000.csv",
                "Op Name,OP Type,Task Duration(us)\neye,Eye,218.46\n");
  EXPECT_TRUE(has(imported(), R"({"warnings": [], "ranks": [{"kind": "msprof", "timeline": {"slices": 4},
      "kernels": {"top": [{"type": "Eye", "total_ns": 218460}]}}]})"));
}

TEST_F(PartialProfile, AnAllocationWithADurationIsReleased) {
  scratch.write(
      "operator_memory.csv",
      "Name,Size(KB),Allocation Time(us),Duration(us),Device\na,1,100,20.5,NPU:0\nb,1,110,,NPU:0\n");
  imported("operator_memory.csv");
  EXPECT_THAT(rows("SELECT name, release_ns FROM allocation"), ElementsAre("a|120500", "b|-"));
}

TEST_F(PartialProfile, OneBadEventCostsOneEvent) {
  const std::array<std::string, 3> bad_events{
      R"x({"ph":"X","name":"x = f("a", "b")(1): <module>","pid":1,"tid":1,"ts":5,"dur":1})x",
      R"({"ph":"X","name":"n","pid":1,"tid":1,"ts":5,"dur":1,"args":{"code":"a "b" c"}})",
      R"({"ph":"X","name":"C:\dir\","pid":1,"tid":1,"ts":5,"dur":1})"};
  const std::string good = R"({"ph":"X","name":"good","pid":1,"tid":1,"ts":1,"dur":2})";
  for (const std::string& bad : bad_events) {
    for (const char* const order :
         {"[{1},{0},{0}]", "[{0},\n{1},\n{0}]", R"({{"traceEvents":[{0},{0},{1}],"traceName":"t"}})"}) {
      scratch.write("t.json", fmt::format(fmt::runtime(order), good, bad));
      EXPECT_TRUE(has(imported("t.json"),
                      R"({"ranks": [{"timeline": {"slices": 2}}], "warnings": [{"code": "bad_events"}]})"))
          << order << bad;
    }
  }
}

TEST_F(PartialProfile, ANameWhoseBackslashesAreNotEscapedStaysAsItIs) {
  scratch.write("t.json", trace_of(R"(pkg\utils\new.py(12): load)"));
  imported("t.json");
  EXPECT_THAT(rows("SELECT name FROM slice"), ElementsAre(R"(pkg\utils\new.py(12): load)"));
}

TEST_F(PartialProfile, AClusterOutputIsKnownByItsContents) {
  namespace fs = std::filesystem;
  for (int rank = 0; rank < 4; ++rank) write_rank(rank, "ranks", rank == 1 ? 40 : 0);
  imported("ranks --cluster-output out");
  fs::rename(scratch.path("out/cluster_analysis_output"), scratch.path("out/monday"));
  const std::vector<std::string> names = scratch.list("out/monday");
  for (std::size_t i = 0; i < names.size(); ++i)
    fs::rename(scratch.path("out/monday/" + names[i]),
               scratch.path(fmt::format("out/monday/{}{}", i, names[i].substr(names[i].rfind('.')))));
  EXPECT_TRUE(has(imported("out"), R"({"tabs": ["summary", "communication"], "warnings": [],
      "clusters": [{"origin": "imported", "groups": [[0, 1, 2, 3]], "slow_ranks": [{"rank": 1}]}]})"));

  scratch.write("out/monday/other run.csv",
                "Step,Type,Index,Computing,Communication,Free\n1,rank,8,5,5,5.0\n");
  const json separate = imported("out")["clusters"];
  EXPECT_EQ(separate.size(), 3U) << "two step tables and the calls, whose run nothing shows";
  EXPECT_EQ(separate.back()["ranks"], json({8}));

  for (const std::string_view name : {"runs/a.db", "runs/b (1).db"})
    write_database(name,
                   R"(CREATE TABLE ClusterStepTraceTime (step, type, "index", computing, communication, free);
        INSERT INTO ClusterStepTraceTime VALUES ('1', 'rank', '0', 10, 20, 1), ('1', 'rank', '1', 25, 5, 1);)");
  EXPECT_TRUE(
      has(imported("runs/a.db")["clusters"], R"([{"slow_ranks": [{"rank": 1, "delay_ns": 15000}]}])"));
  EXPECT_EQ(imported("runs")["clusters"].size(), 2U);
}

TEST_F(PartialProfile, TheOutputOfMsprofOpIsRefusedByName) {
  scratch.write("in/OPPROF_1/OpBasicInfo.csv", "Op Name,Op Type,Task Duration(us)\nk,mix,160.16\n");
  scratch.write("in/OPPROF_1/PipeUtilization.csv", "block_id,aic_time(us)\n0,1.5\n");
  for (const std::string_view path : {"in", "in/OPPROF_1", "in/OPPROF_1/PipeUtilization.csv"}) {
    EXPECT_EQ(run(fmt::format("profile-import {} -o store", path)), 2);
    EXPECT_THAT(last.err, HasSubstr("is output of `msprof op`"));
  }
  write_rank(0);
  EXPECT_TRUE(has(imported()["warnings"], R"([{"code": "unsupported", "path": "in/OPPROF_1"}])"));
}

}  // namespace
}  // namespace ascendtool::test
