// The lanes and slices here are those of `write_step`.

#include <fmt/core.h>

#include "profile/viewer/viewer_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;

class ViewerTimeline : public ViewerTest {
 protected:
  void open_step() {
    write_step(0);
    import_and_open();
  }

  /// A viewport of one row of the first rank, over the whole step.
  json picture(std::string_view row, int width = 1000, std::string_view rest = "") {
    return ask("viewport",
               fmt::format(R"({{"width":{},"rows":[{{"card":1,"from_ns":0,"to_ns":100000,{}}}]{}}})", width,
                           row, rest));
  }

  /// A rank whose only group has the index 0.
  void write_numbered_group(int rank, std::string_view call) {
    Trace trace;
    trace.process("HCCL", 1).lane("Group 0 Communication").slice(call, 0, 10);
    name_rank(std::to_string(rank), rank);
    write_output(std::to_string(rank), "trace_view.json", trace.text());
  }
};

TEST_F(ViewerTimeline, OutlinesProcessesLanesGroupsAndCounters) {
  write_step(1, 5000);
  open_step();
  EXPECT_TRUE(has(ask("outlines", R"({"cards":[2]})"), R"([{"card":2, "has_python_stacks":true, "processes":[
    {"pid":"1", "name":"Python", "role":"python", "device":null, "counters":[], "lanes":[
      {"lane":0, "name":"Thread 1", "depths":3, "slices":4, "first_ns":0, "last_ns":100000, "group":null}]},
    {"role":"cann", "device":null, "lanes":[{"lane":1, "first_ns":22000, "last_ns":76000}]},
    {"role":"hardware", "device":3, "lanes":[{"lane":2, "name":"Stream 7"}]},
    {"role":"communication", "device":3, "lanes":[
      {"lane":3, "group":{"name":"group_name_0", "key":"5862276093215481612", "cards":[1,2]}},
      {"lane":4, "name":"Plane 0", "group":null}]},
    {"role":"overlap", "lanes":[{"lane":5}, {"lane":6}, {"lane":7}, {"lane":8}]},
    {"name":"HBM", "role":null, "lanes":[], "counters":[{"series":0, "name":"Read", "min":1, "max":5}]}]}])"));
}

TEST_F(ViewerTimeline, TellsNumberedGroupsApartByTheirCalls) {
  write_numbered_group(0, "hcom_allReduce__111_0_1");
  write_numbered_group(1, "hcom_allGather__111_0_1");
  write_numbered_group(2, "hcom_allReduce__222_0_1");
  import_and_open();
  const json outlines = ask("outlines", R"({"cards":[1,2,3]})");
  const json::json_pointer key("/processes/0/lanes/0/group/key");
  EXPECT_EQ(outlines[0][key], outlines[1][key]);
  EXPECT_NE(outlines[0][key], outlines[2][key]);
}

TEST_F(ViewerTimeline, DrawsEachKindOfRow) {
  open_step();
  EXPECT_TRUE(has(picture(R"("kind":"slices","lane":2,"depth":0)"), R"({"names":["Add1","Add2","MatMul1"],
    "rows":[{"slices":[30000,10000,0,1, 0,5000,1,1, 35000,20000,2,1]}]})"));
  EXPECT_TRUE(has(picture(R"("kind":"slices","lane":2,"depth":0)", 2),
                  R"({"names":["Add1","MatMul1"], "rows":[{"slices":[30000,15000,0,2, 35000,20000,1,1]}]})"));
  EXPECT_TRUE(has(picture(R"("kind":"thumbnail","lane":0)"), R"({"rows":[{"bands":[
    [0,100000,0,1], [10000,50000,1,1, 10000,10000,2,1], [20000,10000,3,1]]}]})"));
  EXPECT_TRUE(has(picture(R"("kind":"preview","lanes":[2,3])"),
                  R"({"rows":[{"spans":[30000,60000, 80000,100000]}]})"));
  EXPECT_TRUE(has(picture(R"("kind":"counter","series":0)", 10),
                  R"({"rows":[{"samples":[1000,1,5,5, 90000,2,2,2]}]})"));
  EXPECT_TRUE(has(picture(R"("kind":"slices","lane":2,"depth":9)"), R"({"rows":[{"slices":[]}]})"));
}

TEST_F(ViewerTimeline, SearchesByCaseAndWord) {
  open_step();
  const auto count = [&](std::string_view search) {
    return ask("search", fmt::format(R"({{"cards":[1],"search":{{{}}}}})", search)).at(0);
  };
  EXPECT_EQ(count(R"("text":"add")"), 4);
  EXPECT_EQ(count(R"("text":"Add","match_case":true)"), 2);
  EXPECT_EQ(count(R"("text":"ADD","whole_word":true)"), 1);
  EXPECT_EQ(count(R"("text":"")"), 0);
  EXPECT_TRUE(has(picture(R"("kind":"preview")", 1000, R"(,"search":{"text":"add"})"),
                  R"({"rows":[{"hits":[20000,45000, 70000,80000]}]})"));
}

TEST_F(ViewerTimeline, ShowsHitsInTheWidestSpanOnOnePixel) {
  open_step();
  EXPECT_TRUE(has(ask("viewport", R"({"width":1, "search":{"text":"add"},
                    "rows":[{"card":1, "kind":"slices", "lane":2, "depth":0, "from_ns":-1e30, "to_ns":1e30}]})"),
                  R"({"rows":[{"hits":[30000,45000]}]})"));
}

TEST_F(ViewerTimeline, DrawsFlowsAndTheOverview) {
  open_step();
  EXPECT_TRUE(has(ask("flows", R"({"width":100, "types":["HostToDevice","async_npu","fwdbwd"],
                                   "cards":[{"card":1, "from_ns":0, "to_ns":100000}]})"),
                  R"([{"card":1, "type":"HostToDevice", "ends":[1,0,22000,2,0,30000, 1,0,73000,2,0,80000]},
                      {"type":"async_npu", "ends":[0,2,20000,2,0,30000]}, {"type":"fwdbwd", "ends":[]}])"));
  const json overview = ask("overview", R"({"card":1,"width":2})");
  EXPECT_TRUE(has(overview, R"({"steps":[{"name":"ProfilerStep#1", "start_ns":0, "dur_ns":100000}],
                                "computing":[0.3,0.4], "communication":[0.1,0.2]})"));
}

TEST_F(ViewerTimeline, DetailsASliceWithItsArgumentsAndFlows) {
  open_step();
  EXPECT_TRUE(has(ask("slice", R"({"card":1,"lane":0,"depth":2,"start_ns":20000})"), R"({
    "slice":{"card":1, "lane":0, "depth":2, "start_ns":20000, "dur_ns":10000, "name":"aten::add"},
    "raw_start_ns":"1700000000000020000", "self_ns":10000, "category":"cpu_op", "process":"Python",
    "thread":"Thread 1", "args":[["Input Dims","2,3"], ["id","9007199254740993"]], "kernel":null,
    "flows":[{"type":"async_npu", "from":{"name":"aten::add", "ts_ns":20000},
              "to":{"name":"Add1", "lane":2, "ts_ns":30000}, "is_of_batch":false}], "collective":null})"));
  EXPECT_EQ(ask("slice", R"({"card":1,"lane":0,"depth":0,"start_ns":0})")["self_ns"], 40'000);
  EXPECT_EQ(ask("slice", R"({"card":1,"lane":0,"depth":0,"start_ns":0,"hide_python":true})")["self_ns"],
            80'000);
  EXPECT_EQ(refusal("slice", R"({"card":1,"lane":0,"depth":2,"start_ns":20001})"),
            "400 there is no such slice");
}

TEST_F(ViewerTimeline, DetailsKernelsBatchesAndCollectives) {
  write_step(1);
  open_step();
  EXPECT_TRUE(has(ask("slice", R"({"card":1,"lane":2,"depth":0,"start_ns":80000})"), R"({
    "kernel":{"type":"MatMul", "core":"AI_CORE", "blocks":20, "input_shapes":"4;4", "output_shapes":null,
              "metrics":[["mac","0.75"]]},
    "flows":[{"from":{"start_ns":72000, "ts_ns":73000}, "is_of_batch":false}]})"));
  EXPECT_TRUE(has(ask("slice", R"({"card":1,"lane":2,"depth":0,"start_ns":40000})"), R"({"flows":[
    {"type":"HostToDevice", "to":{"name":"Add1"}, "is_of_batch":true},
    {"type":"async_npu", "to":{"name":"Add1"}, "is_of_batch":true}]})"));
  EXPECT_TRUE(has(ask("slice", R"({"card":2,"lane":3,"depth":0,"start_ns":45000})"), R"({"collective":
    {"cluster":1, "group":"5862276093215481612", "step":"1", "name":"hcom_allReduce__612_0_1", "rank":1}})"));
}

TEST_F(ViewerTimeline, PicksAndStepsAlongARow) {
  open_step();
  const auto in_stream = [&](std::string_view route, std::string_view rest) {
    const json slice = ask(route, fmt::format(R"({{"card":1,"lane":2,"depth":0,{}}})", rest));
    return slice.is_null() ? "" : slice.value("name", "?");
  };
  EXPECT_EQ(in_stream("slice/pick", R"("ts_ns":41000.5,"reach_ns":0)"), "Add2");
  EXPECT_EQ(in_stream("slice/pick", R"("ts_ns":70000,"reach_ns":30000)"), "MatMul1");
  EXPECT_EQ(in_stream("slice/pick", R"("ts_ns":70000,"reach_ns":9999)"), "");
  EXPECT_EQ(in_stream("slice/step", R"("start_ns":40000,"step":1)"), "MatMul1");
  EXPECT_EQ(in_stream("slice/step", R"("start_ns":40000,"step":-1)"), "Add1");
  EXPECT_EQ(in_stream("slice/step", R"("start_ns":80000,"step":1)"), "");
  EXPECT_EQ(refusal("slice/step", R"({"card":1,"lane":2,"depth":0,"start_ns":40000,"step":0})"),
            "400 step must be 1 or -1");
}

TEST_F(ViewerTimeline, LocatesWhatATableKnowsOfASlice) {
  open_step();
  const auto located = [&](std::int64_t ns, std::string_view rest) {
    return ask("slice/locate", fmt::format(R"({{"card":1,"raw_ns":"{}"{}}})", kEpochNs + ns, rest));
  };
  EXPECT_TRUE(has(located(80'250, R"(,"name":"MatMul1","dur_ns":20000)"), R"({"lane":2, "start_ns":80000})"));
  EXPECT_TRUE(has(located(25'000, R"(,"name":"aten::add")"), R"({"depth":2, "start_ns":20000})"));
  EXPECT_TRUE(has(located(20'000, R"(,"lane":0,"depth":2,"hide_python":true)"),
                  R"({"depth":1, "name":"aten::add"})"));
  EXPECT_EQ(located(50'000, R"(,"name":"MatMul1")"), nullptr);
  EXPECT_EQ(located(80'000, ""), nullptr);
}

TEST_F(ViewerTimeline, LocatesACollectiveThatStartsBeforeItsSlice) {
  Trace trace;
  trace.process("Ascend Hardware", 1).lane("Stream 1").slice("allReduce", 0, 50'000);
  trace.process("HCCL", 2).lane("Group 0 Communication").slice("allReduce", 6200, 43'800);
  write_output("a", "trace_view.json", trace.text());
  import_and_open();
  EXPECT_TRUE(has(
      ask("slice/locate", R"({"card":1,"raw_ns":"1700000000000000000","dur_ns":50000,"name":"allReduce"})"),
      R"({"lane":1, "start_ns":6200})"));
}

TEST_F(ViewerTimeline, ComparesRanksWhoseClocksAreMinutesApart) {
  write_step(1, 180'000'000'007);
  open_step();
  EXPECT_TRUE(has(ask("slice/counterparts", R"({"card":1,"lane":1,"depth":0,"start_ns":72000})"),
                  R"([{"card":2, "name":"launch", "start_ns":72000}])"));
  EXPECT_TRUE(has(ask("clocks"), R"([{"card":1, "reference":1, "lead_ns":"0", "collectives":1},
                                     {"card":2, "reference":1, "lead_ns":"180000000007", "collectives":1}])"));
}

TEST_F(ViewerTimeline, FindsASliceByARoundedStartWhenTheOriginIsFarBack) {
  Trace trace;
  trace.lane("late").slice("stray", 1000 - kEpochNs, 1).slice("wanted", 1077, 1);
  write_output("a", "trace_view.json", trace.text());
  import_and_open();
  EXPECT_EQ(ask("slice", R"({"card":1,"lane":0,"depth":0,"start_ns":1.7e18})")["slice"]["name"], "wanted");
}

}  // namespace
}  // namespace ascendtool::test
