// These tests check what `ascendtool profile-import` finds, reads, warns of and prints for text profiles.

#include <fmt/core.h>

#include <filesystem>

#include "profile/profile_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

using ProfileImport = ProfileTest;

TEST_F(ProfileImport, TheDocumentHasEveryFigureExactly) {
  write_rank(2);
  EXPECT_TRUE(has(imported(), R"({"tabs": ["timeline", "memory", "operator"], "clusters": [], "warnings": [],
    "ranks": [{"path": "in/r2_ascend_pt", "kind": "pytorch", "source": "text", "rank": 2, "capture": 0,
      "host": null, "devices": [4],
      "timeline": {"first_ns": 1736412474725417508, "last_ns": 1736412474725450001, "lanes": 2, "slices": 3,
        "slice_ns": 31500, "processes": {"Python": 2, "Ascend Hardware": 1}, "flows": {"async_npu": 1},
        "counters": 2, "counter_samples": 2},
      "kernels": {"count": 3, "total_ns": 54001, "top": [{"type": "MatMul", "count": 2, "total_ns": 50000},
                                                         {"type": "Add", "count": 1, "total_ns": 4001}]},
      "memory": {"peak_allocated_bytes": 3145728, "peak_reserved_bytes": 4194304, "allocations": 1,
                 "static_ops": null},
      "steps": [{"step": "1", "device": null, "computing_ns": 60000, "communication_ns": 30000,
                 "overlapped_ns": 5000, "free_ns": 15000}, {"step": "2", "free_ns": 30000}],
      "communication": {"ops": 1, "elapsed_ns": 30000, "transit_ns": 20000, "wait_ns": 10000,
                        "bytes": 500000}}]})"));
  EXPECT_EQ(last.err, "");
}

TEST_F(ProfileImport, SqlAgreesWithTheDocument) {
  write_rank(0);
  write_rank(1, "in", 7);
  const json ranks = imported().at("ranks");
  ASSERT_EQ(ranks.size(), 2U);
  for (const auto& [figure, query] : std::initializer_list<std::pair<const char*, const char*>>{
           {"/timeline/slices", "count(*) FROM slice"},
           {"/timeline/slice_ns", "sum(dur_ns) FROM slice"},
           {"/timeline/first_ns", "min(start_ns) FROM slice"},
           {"/timeline/lanes", "count(*) FROM lane"},
           {"/timeline/counters", "count(DISTINCT series) FROM counter"},
           {"/timeline/counter_samples", "count(*) FROM counter"},
           {"/timeline/flows/async_npu", "count(*) FROM flow"},
           {"/kernels/count", "count(*) FROM kernel"},
           {"/kernels/total_ns", "sum(dur_ns) FROM kernel"},
           {"/steps/0/computing_ns", "max(computing_ns) FROM step"},
           {"/memory/peak_allocated_bytes", "max(allocated_bytes) FROM memory"},
           {"/memory/allocations", "count(*) FROM allocation"},
           {"/communication/ops", "count(*) FROM communication"},
           {"/communication/elapsed_ns", "sum(elapsed_ns) FROM communication"},
           {"/communication/bytes", "sum(bytes) FROM communication"}}) {
    const json::json_pointer place(figure);
    EXPECT_THAT(rows(fmt::format("SELECT {} GROUP BY rank ORDER BY rank", query)),
                ElementsAre(ranks[0].at(place).dump(), ranks[1].at(place).dump()))
        << figure;
  }
}

TEST_F(ProfileImport, PrintsTheClusterThenStepsThenOperatorsThenMemory) {
  write_rank(0);
  write_rank(1, "in", 40);
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("2 profiles.*6 slices, 2 flows, 4 counter samples.*Cluster of 2 ranks.*"
                                      "slow rank 1: works 1.48 times.*80.00 us.*compute; 2 of 2 steps.*"
                                      "rank 1: device 4, in/r1_ascend_pt.*"
                                      "1 +120.0 us +80.00 us +67% +25.00 us +21% +15.00 us.*"
                                      "MatMul +4 +180.0 us +96%.*Add +2 +8.00 us.*"
                                      "3.00 MiB allocated, 4.00 MiB reserved.*Wrote store"));
}

TEST_F(ProfileImport, FindsEveryKindOnceAtAnyDepth) {
  const std::string trace = trace_of("a");
  for (const char* name :
       {"a/b/any name #%?/ASCEND_PROFILER_OUTPUT/trace_view.json",
        "a/b/any name #%?/PROF_1/mindstudio_profiler_output/msprof_20250101000000.json",
        "c_ascend_ms/ASCEND_PROFILER_OUTPUT/trace_view.json",
        "d/PROF_2/mindstudio_profiler_output/msprof_20250101000000.json", "e/trace_view.json",
        "f/msprof_slice_0_1.json", "f/other.json", ".hidden/trace_view.json", "__MACOSX/trace_view.json"})
    scratch.write(fmt::format("in/{}", name), trace);
  std::filesystem::create_directory_symlink("d", scratch.path("in/link"));
  EXPECT_TRUE(has(imported("in in/e").at("ranks"), R"([
      {"path": "in/a/b/any name #%?", "kind": "pytorch", "rank": null, "timeline": {"slices": 1},
       "kernels": null, "memory": null, "communication": null},
      {"path": "in/c_ascend_ms", "kind": "mindspore"}, {"path": "in/d/PROF_2", "kind": "msprof"},
      {"path": "in/e/trace_view.json", "kind": "file"},
      {"path": "in/f/msprof_slice_0_1.json", "kind": "file"}])"));
}

TEST_F(ProfileImport, APathMayBeTheOutputFolderOrOneFile) {
  write_rank(3);
  scratch.write("any.json", R"({"other": [1], "traceEvents": )" + trace_of("a") + "}");
  scratch.write("op_summary_1.csv", "Op Name,Task Duration(us)\nconv,2\n");
  EXPECT_TRUE(
      has(imported("in/r3_ascend_pt/ASCEND_PROFILER_OUTPUT any.json op_summary_1.csv").at("ranks"), R"([
      {"path": "in/r3_ascend_pt", "rank": 3}, {"path": "any.json", "kind": "file", "timeline": {"slices": 1}},
      {"kind": "file", "timeline": null, "kernels": {"top": [{"type": "conv", "total_ns": 2000}]}}])"));
}

TEST_F(ProfileImport, NumbersTheCapturesOfARankByTheTimeInTheirNames) {
  for (const char* name : {"a_20250101000001", "b_20250101000000999", "c", "d_20240101000000"}) {
    write_output(name, "trace_view.json", trace_of(name));
    name_rank(name, *name == 'd' ? 10 : 9);
  }
  imported();
  EXPECT_THAT(
      rows("SELECT e.rank, capture, name FROM entry e JOIN slice USING (entry) ORDER BY 1, 2"),
      ElementsAre("9|0|c", "9|1|b_20250101000000999", "9|2|a_20250101000001", "10|0|d_20240101000000"));
}

TEST_F(ProfileImport, TakesTheNewestExportOfMsprofAndAllItsSlices) {
  const std::string output = "in/PROF_1/mindstudio_profiler_output/";
  const auto write_kernel = [&](std::string_view suffix, std::string_view name) {
    scratch.write(fmt::format("{}op_summary_{}.csv", output, suffix),
                  fmt::format("Op Name,Task Duration(us)\n{},1\n", name));
  };
  scratch.write("in/PROF_1/device_0/info.json.0", R"({"rank_id": 5})");
  scratch.write(output + "msprof_slice_0_20250101000000.json", trace_of("old"));
  scratch.write(output + "msprof_20250102000000.json", trace_of("new"));
  scratch.write(output + "step_trace_20250103000000.json", trace_of("other"));
  write_kernel("20250101000000", "old");
  write_kernel("slice_2_20250101000001", "replaced");
  write_kernel("slice_2_20250102000000", "second");
  write_kernel("slice_10_20250102000001", "third");
  write_kernel("slice_0_20250102000002", "first");
  EXPECT_TRUE(has(imported().at("ranks"), R"([{"kind": "msprof", "rank": 5}])"));
  EXPECT_THAT(rows("SELECT name FROM slice"), ElementsAre("new"));
  EXPECT_THAT(rows("SELECT name FROM kernel"), ElementsAre("first", "second", "third"));
}

TEST_F(ProfileImport, BorrowsOnlyTheFrequencyFromMsprofsTrace) {
  write_output("a", "trace_view.json", trace_of("own"));
  write_output("a", "../PROF_1/mindstudio_profiler_output/msprof_20250101000000.json", R"([
      {"ph":"C","name":"AI Core Freq","pid":8,"ts":5,"args":{"MHz":1800}},
      {"ph":"C","name":"HBM","pid":9,"ts":5,"args":{"Read":1}}, {"ph":"X","name":"x","pid":9,"tid":1,"ts":5},
      {"ph":"M","name":"process_name","pid":8,"args":{"name":"AI Core Freq"}}])");
  imported();
  EXPECT_THAT(rows("SELECT process, member, value FROM counter"), ElementsAre("AI Core Freq|MHz|1800.0"));
  EXPECT_THAT(rows("SELECT name FROM slice"), ElementsAre("own"));
}

TEST_F(ProfileImport, AFrequencyThatLostOnlyItsNameIsNotDoubled) {
  const std::string sample = R"({"ph": "C", "name": "f", "pid": 7, "ts": 5, "args": {"MHz": 1800}})";
  write_output("a", "trace_view.json", "[" + sample + "]");
  scratch.write(
      "in/a_ascend_pt/PROF_1/mindstudio_profiler_output/msprof_1.json",
      "[" + sample + R"(, {"ph": "M", "name": "process_name", "pid": 7, "args": {"name": "AI Core Freq"}}])");
  imported();
  EXPECT_THAT(rows("SELECT process FROM counter"), ElementsAre("AI Core Freq"));
}

TEST_F(ProfileImport, TakesTheMarksThatTheMainTraceLacks) {
  const auto event = [](std::string_view name) {
    return fmt::format(R"({{"ph": "X", "name": "{}", "pid": 1, "ts": 5, "dur": 1}})", name);
  };
  const std::string output = "in/PROF_1/mindstudio_profiler_output/";
  scratch.write(output + "msprof_1.json", fmt::format("[{}, {}]", event("call"), event("mark1")));
  scratch.write(output + "msprof_tx_1.json", fmt::format("[{}, {}]", event("mark1"), event("mark2")));
  imported();
  EXPECT_THAT(rows("SELECT name FROM slice ORDER BY 1"), ElementsAre("call", "mark1", "mark2"));
}

TEST_F(ProfileImport, TheStepTraceComesFromItsJsonIfTheCsvIsMissing) {
  scratch.write("in/PROF_1/mindstudio_profiler_output/step_trace_1.json",
                R"([{"ph": "X", "name": "Iteration 3", "ts": 5, "dur": 2}])");
  imported();
  EXPECT_THAT(rows("SELECT iteration, end_ns, dur_ns FROM step_trace"), ElementsAre("3|7000|2000"));
}

TEST_F(ProfileImport, ALesserFileOrAnEmptyFolderCostsNoExitStatus) {
  write_rank(0);
  write_output("r0", "op_statistic.csv", "");
  scratch.make_folder("in/z_ascend_pt/ASCEND_PROFILER_OUTPUT");
  EXPECT_TRUE(has(imported().at("warnings"), R"([{"code": "damaged_extra"}, {"code": "no_data"}])"));
}

TEST_F(ProfileImport, NeverWritesOverAClusterOutputOfItsInput) {
  write_rank(0);
  write_rank(1);
  scratch.write("in/cluster_analysis_output/cluster_step_trace_time.csv", "damaged");
  EXPECT_EQ(run("profile-import in -o store --cluster-output in"), 2) << last;
  EXPECT_EQ(scratch.read("in/cluster_analysis_output/cluster_step_trace_time.csv"), "damaged");
}

TEST_F(ProfileImport, ShowsTheStepsOfEachCaptureApart) {
  write_rank(0, "in/first");
  write_rank(0, "in/second", 100);
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("Steps of pytorch capture 0.*Steps of pytorch capture 1"));
}

TEST_F(ProfileImport, JoinsByAKeyFindEveryRow) {
  write_rank(0);
  write_rank(1);
  imported();
  EXPECT_THAT(rows("SELECT count(*) FROM slice JOIN lane USING (entry, lane)"), ElementsAre("6"));
  EXPECT_THAT(rows("SELECT count(*) FROM slice a JOIN slice b USING (rank, lane, depth, start_ns)"),
              ElementsAre("6"));
  EXPECT_THAT(rows("SELECT sum(count) FROM slice_total WHERE lane = 0 OR lane = 1 OR rank = 0"),
              ElementsAre("6"));
}

TEST_F(ProfileImport, ReadsWhatSpreadsheetsAndOtherVersionsWrite) {
  write_output("a", "kernel_details.csv",
               "\xEF\xBB\xBF"
               "Task Duration(us);Op Name;OP Type\r\n\r\n1,5;\"two\nlines\";Add\r\n2;short\r\n;none;Add\r\n");
  write_output("a", "memory_record.csv", "Component\tTotal Reserved(KB)\tDevice Type\nGE\t2\tNPU:6\n");
  write_output("a", "operator_memory.csv", "Name,Size(KB)\n");
  write_output("a", "static_op_mem.csv", "Op Name,Size(KB)\nTOTAL,3\nconv,1\nrelu,2\n");
  EXPECT_TRUE(has(imported(), R"({"warnings": [{"code": "bad_cells"}], "ranks": [{"devices": [6],
      "memory": {"peak_reserved_bytes": 2048, "allocations": 0, "static_ops": 2}}]})"));
  EXPECT_THAT(last.err, HasSubstr("kernel_details.csv: left out 1 kernel whose duration is missing"));
  EXPECT_THAT(rows("SELECT name, type, dur_ns FROM kernel"),
              ElementsAre("two\nlines|Add|1500", "short|short|2000"));
}

TEST_F(ProfileImport, AKernelWithoutAUsableDurationIsCounted) {
  for (const char* duration : {"", " ", "\t", "\"\"", "N/A", "nan", "-3"}) {
    for (const char* table : {"Name,Duration(us),Type\na,{},A\nb,2,B\n", "Name,Duration(us)\nb,2\na,{}\n"}) {
      write_output("a", "kernel_details.csv", fmt::format(fmt::runtime(table), duration));
      EXPECT_TRUE(has(imported(), R"({"ranks": [{"kernels": {"count": 1, "total_ns": 2000}}],
                                      "warnings": [{"code": "bad_cells"}]})"))
          << duration;
    }
  }
}

TEST_F(ProfileImport, ACutInsideTheLastNumberIsNoticed) {
  for (const auto& [rows, expected, status] :
       {std::tuple("a,10.5\nb,20.5", R"({"ranks": [{"kernels": {"total_ns": 31000}}], "warnings": []})", 0),
        {"a,10.5\nb,2",
         R"({"ranks": [{"kernels": {"total_ns": 10500}}], "warnings": [{"code": "truncated"}]})", 3},
        {"a,10\nb,2",
         R"({"ranks": [{"kernels": {"total_ns": 12000}}], "warnings": [{"code": "unterminated"}]})", 0}}) {
    write_output("a", "kernel_details.csv", std::string("Name,Duration(us)\n") + rows);
    EXPECT_TRUE(has(imported("in", status), expected));
  }
  write_output("a", "kernel_details.csv", "Name,Duration(us),Block Dim\na,10.5,8");
  EXPECT_TRUE(has(imported(), R"({"warnings": []})"));
}

TEST_F(ProfileImport, AnEmptyExposedTimeFollowsFromTheOtherColumns) {
  write_output("a", "step_trace_time.csv",
               "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free\n1,60,,5,30,15\n");
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("1 +100.0 us +60.00 us +60% +25.00 us"));
}

TEST_F(ProfileImport, TextThatIsNotUtf8IsRefusedOrWarnedOf) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : trace_of("a")) utf16 += {c, '\0'};
  for (const auto& [file, content, code, kernels] :
       {std::tuple("trace_view.json", utf16, "unreadable", "3"),
        {"trace_view.json", trace_of("\xBE\xED\xBB\xFD"), "damaged_extra", "3"},
        {"trace_view.json", trace_of("卷积\xE4"), "damaged_extra", "3"},
        {"communication.json", "{\"\xBE\xED\": {}}", "unreadable", "3"},
        {"step_trace_time.csv", "Step,Computing,Communication,Free,\xA3\xA8\n1,6,3,1,2\n", "damaged_extra",
         "3"},
        {"kernel_details.csv", "Name,Duration(us)\na,1\n\xBE\xED,2\nb,3\n", "unreadable", "0"},
        {"kernel_details.csv", "\xB1\xA8\nName,Duration(us),Note\na,1,\xC2\xFD\n", "damaged_extra", "1"}}) {
    SCOPED_TRACE(content);
    write_rank(0);
    write_output("r0", file, content);
    EXPECT_TRUE(has(imported("in", code == std::string_view("unreadable") ? 3 : 0),
                    fmt::format(R"({{"warnings": [{{"code": "{}"}}]}})", code)));
    EXPECT_THAT(last.err, testing::ContainsRegex(fmt::format("{}: .*save it as UTF-8", file)));
    EXPECT_THAT(rows("SELECT count(*) FROM kernel"), ElementsAre(kernels));
  }
}

TEST_F(ProfileImport, AnEditedStepTableMakesNoRankLookSlow) {
  for (const int rank : {0, 1, 2}) write_rank(rank);
  const std::string header = "Step,Computing,Communication,Free\n";
  write_output("r1", "step_trace_time.csv", header + "1.0,60,30,15\n2.00,60,10,30\nTotal,120,40,45\n");
  write_output("r2", "step_trace_time.csv", header + "1,,30,15\n2,60,10,30\n");
  EXPECT_TRUE(has(imported(), R"({"clusters": [{"slow_ranks": []}],
      "warnings": [{"code": "bad_cells"}, {"code": "bad_cells"}]})"));
  EXPECT_THAT(last.err, HasSubstr("left out 1 row"));
  EXPECT_THAT(last.err, HasSubstr("line 2: Computing is ''"));
  EXPECT_THAT(rows("SELECT step, count(*) FROM step GROUP BY 1"), ElementsAre("1|2", "2|3"));
}

TEST_F(ProfileImport, ARowWithoutANumberAmongNumberedStepsIsNoStep) {
  write_rank(0);
  for (const std::string label : {"", "Sum"}) {
    write_output("r0", "step_trace_time.csv",
                 "Step,Computing,Communication,Free\n10,6,3,1\n" + label + ",6,3,1\n");
    EXPECT_TRUE(has(imported(), R"({"warnings": [{"code": "bad_cells"}]})"));
    EXPECT_THAT(last.err, HasSubstr("line 3: Step is '" + label + "'"));
    EXPECT_THAT(rows("SELECT step FROM step"), ElementsAre("10"));
  }
}

TEST_F(ProfileImport, AnySpaceInAHeaderIsASpace) {
  write_output("a", "kernel_details.csv", "Name,Duration(us),Step\u00A0Id,Start\u3000Time(us)\nconv,2,7,1\n");
  imported();
  EXPECT_THAT(rows("SELECT step, start_ns FROM kernel"), ElementsAre("7|1000"));
}

TEST_F(ProfileImport, EscapesInNamesAndExtraCellsStayText) {
  write_output("a", "trace_view.json", R"([{"ph":"X","name":"\ud83d\ude00\ud83dx","pid":1,"tid":1,"ts":1}])");
  write_output("a", "kernel_details.csv", "Name,Duration(us),Note\nconv,2,\"a\"\"\\\n\tb\"\n");
  imported();
  EXPECT_THAT(rows("SELECT name FROM slice"), ElementsAre("😀\uFFFDx"));
  EXPECT_THAT(rows("SELECT json_extract(extra, '$.Note') FROM kernel"), ElementsAre("a\"\\\n\tb"));
}

TEST_F(ProfileImport, ANamedFileMayHaveCapitals) {
  scratch.write("Kernel_Details.CSV", "Name,Duration(us)\nconv,2\n");
  EXPECT_TRUE(has(imported("Kernel_Details.CSV").at("ranks"), R"([{"kernels": {"total_ns": 2000}}])"));
}

TEST_F(ProfileImport, ATraceThatACopyHasOnlyReservedIsNotReadWhole) {
  std::filesystem::resize_file(scratch.write("trace.json", ""), std::uintmax_t{3} << 30);
  EXPECT_EQ(run("profile-import trace.json -o store"), 2) << last;
  EXPECT_THAT(last.err, HasSubstr("trace.json: is no trace"));
}

TEST_F(ProfileImport, AnEventAboveTheLimitEndsItsTrace) {
  std::string trace = trace_of("a");
  trace.back() = ',';
  write_output("a", "trace_view.json", trace + trace_of(std::string(16 << 20, 'b')).substr(1));
  EXPECT_TRUE(has(imported("in", 3), R"({"ranks": [{"timeline": {"slices": 1}}]})"));
  EXPECT_THAT(last.err, HasSubstr("trace_view.json: has an event above the limit of 16 MiB"));
}

TEST_F(ProfileImport, KeepsTheFilesThatNoFigureDependsOn) {
  const auto write = [&](std::string_view stem, std::string_view content) {
    scratch.write(fmt::format("in/PROF_1/mindstudio_profiler_output/{}_20250101000000.csv", stem), content);
  };
  write("op_statistic", "Device_id,OP Type,Core Type,Count,Total Time(us)\n0,Add,AI_CORE,2,1.5\n");
  write("api_statistic", "Device_id,Level,API Name,Time(us),Count\nhost,acl,aclInit,2.5,1\n");
  write("npu_module_mem", "Device_id,Component,Timestamp(us),Total Reserved(KB)\n0,HCCL,1,2\n");
  write("task_time", "Device_id,kernel_name,task_time(us),task_start(us)\n0,add,3.5,\"1\t\"\n");
  write("fusion_op", "Device_id,Fusion Op,Original Ops,Memory Total(KB)\n0,ab,a;b,4\n");
  write("step_trace", "Device_id,Iteration ID,Iteration Time(us)\n0,1,4.5\n");
  write_output("a", "operator_details.csv", "Name,Call Stack,Host Self Duration(us)\nmm,\"f;\r\ng\",5.5\n");
  scratch.write("in/PROF_1/mindstudio_profiler_output/prof_rule_1_20250101000000.json",
                R"({"status": 0, "data": [{"rule_type": "Model", "result": [
                    {"rule_subtype": "Cast", "rule_suggestion": "fewer casts", "op_list": ["c"]}]}]})");
  imported();
  for (const auto& [query, row] : {std::pair("type, total_ns FROM op_statistic", "Add|1500"),
                                   std::pair("name, total_ns FROM api_statistic", "aclInit|2500"),
                                   std::pair("component, reserved_bytes FROM module_memory", "HCCL|2048"),
                                   std::pair("start_ns, dur_ns FROM task_time", "1000|3500"),
                                   std::pair("original_ops, total_bytes FROM fusion_op", "a;b|4096"),
                                   std::pair("iteration, dur_ns FROM step_trace", "1|4500"),
                                   std::pair("call_stack, host_self_ns FROM operator_detail", "f;\r\ng|5500"),
                                   std::pair("subtype, suggestion FROM suggestion", "Cast|fewer casts")})
    EXPECT_THAT(rows(fmt::format("SELECT {}", query)), ElementsAre(row));
}

TEST_F(ProfileImport, DerivesAStepFromTheOverlapAnalysis) {
  write_output("a", "trace_view.json", R"json([
      {"ph":"M","name":"process_name","pid":1,"args":{"name":"Overlap Analysis"}},
      {"ph":"X","name":"Computing","pid":1,"tid":1,"ts":10,"dur":4},
      {"ph":"X","name":"Computing","pid":1,"tid":1,"ts":20,"dur":3},
      {"ph":"X","name":"Communication","pid":1,"tid":2,"ts":12,"dur":7},
      {"ph":"X","name":"Communication(Not Overlapped)","pid":1,"tid":3,"ts":14,"dur":5},
      {"ph":"X","name":"Free","pid":1,"tid":4,"ts":19,"dur":1},
      {"ph":"M","name":"process_name","pid":2,"args":{"name":"HCCL"}},
      {"ph":"X","name":"hcom_receive__1","pid":2,"tid":1,"ts":15,"dur":3}])json");
  imported();
  EXPECT_THAT(rows("SELECT step, device, computing_ns, communication_ns, overlapped_ns, free_ns, bubble_ns, "
                   "stage_ns, exposed_less_receive_ns, preparing_ns FROM step"),
              ElementsAre("-|-|7000|7000|2000|1000|3000|10000|2000|0"));
}

TEST_F(ProfileImport, AFilteredProfileHasOnlyItsTimeline) {
  write_rank(0, "in/filter_db");
  EXPECT_TRUE(has(imported(), R"({"tabs": ["timeline"], "ranks": [{"timeline": {"slices": 3}, "kernels": null,
                                  "memory": null, "steps": [], "communication": null}]})"));
}

TEST_F(ProfileImport, DamageIsNamedAndCostsOnlyItsFile) {
  struct Case {
    const char* file;
    std::string content;
    const char* code;
    int status;
    const char* kept;
  };
  const std::string open = R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":1})";
  const char* const one_slice = R"({"timeline": {"slices": 1}, "kernels": {"count": 3}})";
  const char* const one_kernel = R"({"timeline": {"slices": 3}, "kernels": {"count": 1}})";
  const char* const no_kernels = R"({"timeline": {"slices": 3}, "kernels": null})";
  write_rank(0);
  for (const auto& [file, content, code, status, kept] : std::initializer_list<Case>{
           {"trace_view.json", open + ",", "unterminated", 0, one_slice},
           {"trace_view.json", open + R"(,{"ph":"X","na)", "truncated", 3, one_slice},
           {"trace_view.json", open + R"(,{"ph":"X"},{"ph":1,"ts":1},7])", "bad_events", 0, one_slice},
           {"trace_view.json", open + "]" + trace_of("second list"), "truncated", 3, one_slice},
           {"kernel_details.csv", "Name,Duration(us)\na,1\nb,\"1,234.5\"\n", "bad_cells", 0, one_kernel},
           {"kernel_details.csv", "Name,Duration(us),Step Id\na,1,１０\n", "bad_cells", 0, one_kernel},
           {"step_trace_time.csv", "Step,Computing,Communication,Free\n１０,6,3,1\n", "bad_cells", 0, "{}"},
           {"trace_view.json", "<html>", "unreadable", 3, R"({"timeline": null, "kernels": {"count": 3}})"},
           {"kernel_details.csv", "Name,Duration(us),Type\na,1,A\nb,2", "truncated", 3, one_kernel},
           {"kernel_details.csv", "Name,Duration(us),Start Time(us)\na,1,1.69512E+15\n", "precision_lost", 0,
            one_kernel},
           {"kernel_details.csv", "Name,Type\na,A\n", "unreadable", 3, no_kernels},
           {"kernel_details.csv", "", "unreadable", 3, no_kernels},
           {"communication.json", R"({"step1": {"coll)", "unreadable", 3, R"({"communication": null})"}}) {
    SCOPED_TRACE(content);
    write_rank(1);
    write_output("r1", file, content);
    const std::string path = fmt::format("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT/{}", file);
    const json document = imported("in", status);
    EXPECT_TRUE(has(document.at("warnings"), fmt::format(R"([{{"code": "{}", "path": "{}"}}])", code, path)));
    EXPECT_THAT(last.err, HasSubstr(path));
    EXPECT_TRUE(has(document.at("ranks").at(0), R"({"timeline": {"slices": 3}, "kernels": {"count": 3}})"));
    EXPECT_TRUE(has(document.at("ranks").at(1), kept));
  }
}

TEST_F(ProfileImport, OneMemoryFileIsReadAndTheOtherMissed) {
  write_output("a", "operator_memory.csv", "Name,Size(KB)\nconv,1\n");
  EXPECT_TRUE(has(imported(), R"({"ranks": [{"memory": {"allocations": 1, "peak_reserved_bytes": null}}],
      "warnings": [{"code": "memory_incomplete",
                    "path": "in/a_ascend_pt/ASCEND_PROFILER_OUTPUT/operator_memory.csv"}]})"));
  EXPECT_THAT(last.err, HasSubstr("memory_record"));
}

TEST_F(ProfileImport, SaysHowToParseRawProfiles) {
  write_rank(0);
  scratch.make_folder("in/PROF_1/device_0");
  scratch.make_folder("in/raw_ascend_pt/FRAMEWORK");
  EXPECT_TRUE(has(imported("in", 3).at("warnings"), R"([{"code": "unparsed", "path": "in/PROF_1"},
                                                        {"code": "unparsed", "path": "in/raw_ascend_pt"}])"));
  EXPECT_THAT(last.err, AllOf(HasSubstr("msprof --export=on --output="), HasSubstr("analyse(")));
}

TEST_F(ProfileImport, WritesNothingWithoutUsableInput) {
  write_rank(0, "good");
  scratch.make_folder("empty");
  scratch.make_folder("raw/PROF_1/host");
  scratch.write("broken/trace_view.json", "[{");
  for (const auto& [arguments, cause] :
       {std::pair("good missing", "missing"), std::pair("empty", "empty"),
        std::pair("raw", "msprof --export"), std::pair("broken", "broken/trace_view.json"),
        std::pair("good --prefer csv", "db or text"), std::pair("", "needs a folder")}) {
    EXPECT_EQ(run(fmt::format("profile-import {} -o new/store --cluster-output out --json", arguments)), 2)
        << last;
    EXPECT_THAT(last.err, HasSubstr(cause));
    EXPECT_EQ(last.out, "");
    EXPECT_THAT(scratch.list(), ElementsAre("broken", "empty", "good", "raw")) << arguments;
  }
}

TEST_F(ProfileImport, SaysWhatToPassInsteadOfAPathWithoutProfiles) {
  write_rank(0);
  write_rank(0, "other");
  ASSERT_EQ(run("profile-import in -o out/store"), 0) << last;
  scratch.make_folder("other/r0_ascend_pt/FRAMEWORK");
  scratch.write("loose/kernel_details.csv", "Name,Duration(us)\nconv,2\n");
  scratch.write("run.tar.gz", "packed");

  for (const auto& [path, advice] :
       {std::pair("other/r0_ascend_pt/FRAMEWORK", "part of a profile; pass other/r0_ascend_pt\n"),
        std::pair("in/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv", "pass in/r0_ascend_pt\n"),
        std::pair("loose", "if you name them: loose/kernel_details.csv"),

        std::pair("run.tar.gz", "unpack it"), std::pair("out/store", "is a store already"),
        std::pair("out", "holds 1 store: pass out/store")}) {
    EXPECT_EQ(run(fmt::format("profile-import {} -o new", path)), 2) << last;
    EXPECT_THAT(last.err, HasSubstr(advice));
  }
}

TEST_F(ProfileImport, RemarksOnAPathThatGaveLessOrMoreThanOneRun) {
  for (const char* folder : {"in/monday", "in/tuesday"}) {
    write_rank(0, folder);
    write_rank(1, folder);
  }
  scratch.write("loose/trace_view.json", trace_of("a"));
  scratch.write("loose/kernel_details.csv", "Name,Duration(us)\nconv,2\n");
  for (const auto& [path, remark] :
       {std::pair("in", "pass one of in/monday, in/tuesday"),
        std::pair("in/monday/r1_ascend_pt", "1 other profile beside it; pass in/monday "),
        std::pair("loose", "loose/kernel_details.csv; move them there")}) {
    imported(path);
    EXPECT_THAT(last.err, HasSubstr(remark));
  }
  ASSERT_EQ(run("profile-import in/monday -o new"), 0) << last;
  EXPECT_EQ(last.err, "");
}

}  // namespace
}  // namespace ascendtool::test
