// These tests cover what `profile-diff` compares with what, and when its gate has not seen enough to pass.

#include <fmt/core.h>

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "profile/profile_fixture.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

/// The folders `old` and `new` start as equal runs of three ranks, each with two steps of 100 us.
class ProfileGate : public ProfileTest {
 protected:
  ProfileGate() { start_again(); }

  void start_again() const {
    for (const char* side : {"old", "new"}) {
      remove(side);
      for (const int rank : {0, 1, 2}) write_rank(rank, side);
    }
  }

  static std::string file_of(std::string_view side, int rank, std::string_view name) {
    return fmt::format("{}/r{}_ascend_pt/ASCEND_PROFILER_OUTPUT/{}", side, rank, name);
  }

  void remove(std::string_view name) const { std::filesystem::remove_all(scratch.path(name)); }

  void write_steps(std::string_view side, std::initializer_list<int> ranks, std::string_view rows) const {
    for (const int rank : ranks)
      scratch.write(file_of(side, rank, "step_trace_time.csv"),
                    fmt::format("Step,Computing,Communication,Free,Preparing\n{}", rows));
  }

  void remove_steps() const {
    for (const char* side : {"old", "new"}) {
      for (const int rank : {0, 1, 2}) remove(file_of(side, rank, "step_trace_time.csv"));
    }
  }

  /// Writes a capture of msprof without a rank, whose two kernels are `gap_ns` apart.
  void write_launches(std::string_view folder, int device, int kernel_ns, int gap_ns) const {
    write_database(fmt::format("{}/msprof_1.db", folder), fmt::format(R"(
        CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId);
        INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1), (1, 2);
        CREATE TABLE TASK (startNs, endNs, deviceId, globalTaskId);
        INSERT INTO TASK VALUES (0, {1}, {0}, 1), ({1} + {2}, 2 * {1} + {2}, {0}, 2))",
                                                                      device, kernel_ns, gap_ns));
  }

  /// Writes a kernel of 10 us for each letter, which is its type. The rows are in reverse order of their
  /// starts.
  void write_kernels(std::string_view side, std::string_view types) const {
    std::string table = "Name,Type,Start Time(us),Duration(us)\n";
    for (std::size_t i = types.size(); i > 0; --i) table += fmt::format("k,{},{},10\n", types[i - 1], 10 * i);
    for (const int rank : {0, 1, 2}) scratch.write(file_of(side, rank, "kernel_details.csv"), table);
  }

  /// Runs the gate with a limit of 5% on the two folders, and on stores of them, which must agree.
  json gate(int status, std::string_view options = "") {
    json documents;
    for (const char* side : {"old", "new"}) {
      remove(fmt::format("{}_store", side));
      run(fmt::format("profile-import {0} -o {0}_store", side));
    }
    for (const char* sides : {"old_store new_store", "old new"}) {
      EXPECT_EQ(run(fmt::format("profile-diff {} --fail-if-slower 5 --json {}", sides, options)), status)
          << last;
      documents.push_back(json::parse(last.out));
    }
    for (const char* key : {"gate", "slower_percent", "operators"})
      EXPECT_EQ(documents[0].at(key), documents[1].at(key));
    return documents[1];
  }

  /// Checks that only this part is missing, and that --allow-partial accepts that.
  void expect_missing(std::string_view cause) {
    EXPECT_EQ(gate(1).at("gate"), (json{{"passed", false}, {"most_percent", 5}, {"missing", {cause}}}));
    EXPECT_THAT(gate(0, "--allow-partial").at("warnings").dump(), HasSubstr(cause));
  }

  void expect_damage(std::string_view file) {
    EXPECT_THAT(gate(1, "--allow-partial").at("gate").at("unreadable").dump(), HasSubstr(file));
  }
};

TEST_F(ProfileGate, PassesOnTwoWholeRuns) {
  EXPECT_TRUE(has(gate(0), R"({"measure": "step", "slower_percent": 0, "warnings": []})"));
  EXPECT_EQ(run("profile-diff old new --allow-partial"), 2) << last;
}

TEST_F(ProfileGate, ARankThatEitherSideLacksFailsItAndCountsInNoFigure) {
  write_rank(2, "old", 100);
  remove("new/r1_ascend_pt");
  remove("new/r2_ascend_pt");
  expect_missing("AFTER lacks ranks 1-2");
  EXPECT_TRUE(has(gate(1), R"({"slower_percent": 0, "kernel_ns": {"percent": 0}})"));
  EXPECT_EQ(run("profile-diff new old --fail-if-slower 5"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("The gate FAILED: --fail-if-slower did not see the whole of both runs.\n"
                                  "The run is incomplete: BEFORE lacks ranks 1-2.\n"));
  EXPECT_EQ(run("profile-diff old new"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("Note: AFTER lacks ranks 1-2."));
}

TEST_F(ProfileGate, OtherRanksAreComparedOnlyIfThatIsAllowed) {
  remove("new");
  for (const int rank : {4, 5, 6}) write_rank(rank, "new");
  expect_missing("AFTER has ranks 4-6 where BEFORE has ranks 0-2");
}

TEST_F(ProfileGate, AllowingPartsDoesNotAllowASlowdown) {
  remove("new/r2_ascend_pt");
  write_rank(1, "new", 10);
  EXPECT_EQ(gate(1, "--allow-partial").at("slower_percent"), 10);
}

TEST_F(ProfileGate, ALostStepFailsIt) {
  const std::string_view first = "1,60,25,15,0\n";
  write_steps("new", {1}, first);
  expect_missing("AFTER lacks step 2 on rank 1");
  write_steps("new", {0, 1, 2}, first);
  expect_missing("AFTER lacks step 2 of BEFORE");
  write_steps("new", {0, 1, 2}, "1,60,25,15,0\n2,0,0,0,0\n");
  expect_missing("AFTER lacks step 2 of BEFORE");
  write_steps("new", {0, 1, 2}, "5,60,25,15,0\n7,60,25,15,0\n");
  expect_missing("AFTER has no step between 5 and 7");
  start_again();
  write_steps("old", {0, 2}, first);
  expect_missing("BEFORE lacks step 2 on ranks 0, 2");
  start_again();
  remove(file_of("new", 0, "step_trace_time.csv"));
  expect_missing("AFTER lacks numbered steps on rank 0");
}

TEST_F(ProfileGate, ARunOnAnotherScheduleCompares) {
  for (const char* rows : {"1,60,25,15,0\n2,60,25,15,0\n3,60,25,15,0\n", "7,60,25,15,0\n",
                           "1,60,25,15,0\n2,60,25,15,0\n3,0,0,0,0\n"}) {
    write_steps("new", {0, 1, 2}, rows);
    EXPECT_EQ(gate(0).at("slower_percent"), 0) << rows;
  }
}

TEST_F(ProfileGate, ADamagedStepTableFailsItWhateverIsAllowed) {
  for (const char* rows :
       {"1,60,25,15,0\n2,\"1,234.5\",25,15,0\n", "1,60,25,15,0\n2,60,2", "1,60\n2,60,25,15,0\n",
        "1,60,25,14,1\n2,60,25,14,1", "1,60,25,14,1\n2,60,25,14,\n", "1,60,25,15,0\n2,60,25,-15,0\n"}) {
    SCOPED_TRACE(rows);
    // Both sides lose the same, so that only the damage itself can tell.
    for (const char* side : {"old", "new"}) write_steps(side, {0, 1, 2}, rows);
    expect_damage("new/r1_ascend_pt");
  }
}

TEST_F(ProfileGate, DamageThatCannotChangeTheStepsDoesNotFailIt) {
  write_steps("new", {0}, "1,60,25,15,0\n2,60,25,15,0\nTotal,120,50,30,0\n");
  EXPECT_TRUE(has(gate(0).at("warnings"), R"([{"code": "bad_cells"}])"));
  for (const char* name : {"memory_record.csv", "trace_view.json", "communication.json", "kernel_details.csv",
                           "ascend_pytorch_profiler_1.db"})
    scratch.write(file_of("new", 1, name), "?");
  EXPECT_TRUE(has(gate(3), R"({"gate": {"passed": true}})"));
}

TEST_F(ProfileGate, ACaptureOfWhichNothingWasReadFailsIt) {
  scratch.make_folder("new/later_ascend_pt/ASCEND_PROFILER_OUTPUT");
  EXPECT_THAT(gate(1).at("gate").at("missing").dump(),
              HasSubstr("new/later_ascend_pt: has no profile data\""));
  remove("new/later_ascend_pt");
  scratch.make_folder("new/later_ascend_pt/FRAMEWORK");
  expect_damage("new/later_ascend_pt: holds raw data only");
}

TEST_F(ProfileGate, AnUnfinishedStoreFailsIt) {
  gate(0);
  write_database("new_store/catalogue.db", "UPDATE property SET value = 0 WHERE key = 'is_complete'");
  EXPECT_EQ(run("profile-diff old new_store --fail-if-slower 5 --allow-partial"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("new_store: is from an import that did not end"));
  EXPECT_EQ(run("profile-diff old new_store"), 2) << last;
}

TEST_F(ProfileGate, AStoreOfTheFirstFormatIsPairedToo) {
  std::filesystem::copy(source_path("tests/profile/store_v1"), scratch.path("v1"),
                        std::filesystem::copy_options::recursive);
  EXPECT_EQ(run("profile-diff v1 new --fail-if-slower 5"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("BEFORE lacks rank 2."));
  remove("new/r2_ascend_pt");
  EXPECT_EQ(run("profile-diff v1 new --fail-if-slower 5"), 0) << last;
}

TEST_F(ProfileGate, NothingToJudgeFailsIt) {
  for (const char* side : {"old", "new"}) {
    remove(side);
    scratch.write(file_of(side, 0, "trace_view.json"), trace_of("host"));
  }
  EXPECT_TRUE(gate(1, "--allow-partial").at("gate").contains("nothing_to_judge"));
  run("profile-diff old new --fail-if-slower 5");
  EXPECT_THAT(last.out, HasSubstr("The gate FAILED: --fail-if-slower found no time to judge."));
  EXPECT_EQ(run("profile-diff old new"), 2) << last;
}

TEST_F(ProfileGate, AnOldClusterOutputDoesNotStandInForALostRank) {
  ASSERT_EQ(run("profile-import new -o store --cluster-output new"), 0) << last;
  remove("new/r2_ascend_pt");
  gate(0);
  for (const int rank : {0, 1}) write_steps("new", {rank}, "1,50,25,15,0\n2,50,25,15,0\n");
  expect_missing("AFTER lacks rank 2");
}

TEST_F(ProfileGate, AKernelTableThatOneSideLacksInventsNoChange) {
  for (const char* side : {"old", "new"}) write_rank(2, side, 100);
  const std::string table = file_of("new", 2, "kernel_details.csv");
  scratch.write(table, "Name,Type,Duration(us)\nmm1,MatMul,\nmm2,MatMul,130\n");
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(has(gate(0), R"({"kernel_ns": {"percent": 0},
        "operators": [{"time_ns": {"percent": 0}}, {"time_ns": {"percent": 0}}]})"));
    EXPECT_THAT(last.out, HasSubstr("AFTER lacks a whole kernel table on rank 2"));
    remove(table);
  }
}

TEST_F(ProfileGate, PeakMemoryCoversOnlyRanksThatHaveItOnBothSides) {
  scratch.write(file_of("old", 1, "memory_record.csv"), "Component,Total Reserved(MB)\nPTA,900\n");
  remove(file_of("new", 1, "memory_record.csv"));
  EXPECT_TRUE(has(gate(0), R"({"peak_reserved_bytes": {"percent": 0}})"));
}

TEST_F(ProfileGate, RepeatedCapturesAreAveraged) {
  for (const int rank : {0, 1, 2}) write_rank(rank, "old/again", rank == 1 ? 40 : 0);
  write_rank(1, "new", 32);
  EXPECT_TRUE(has(gate(1), R"({"slower_percent": 10, "step_ns": {"before": 120000, "after": 132000},
      "steps": [{"step_ns": {"before": 120000}}, {"step_ns": {"before": 120000}}]})"));
  write_rank(1, "new");
  expect_missing("AFTER lacks 1 of the 2 captures of BEFORE");
  for (const int rank : {0, 1, 2}) write_rank(rank, "new/again");
  gate(0);
  remove("old/again/r1_ascend_pt");
  expect_missing("BEFORE lacks 1 of its 2 captures on rank 1");
}

TEST_F(ProfileGate, WithoutStepsTheKernelsDecideAndIdleGapsDoNot) {
  remove("old");
  remove("new");
  write_launches("old/PROF_1", 0, 1000, 9000);
  write_launches("new/PROF_1", 3, 1450, 10);
  EXPECT_TRUE(has(gate(1), R"({"measure": "kernels", "slower_percent": 45, "step_ns": {"after": 2910}})"));
  EXPECT_EQ(run("profile-diff new old --fail-if-slower 5"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("The kernels take 31.0% less: 2.00 us, from 2.90 us."));
}

TEST_F(ProfileGate, OfATraceAloneTheComputingTimeDecides) {
  for (const auto& [side, computing, free] : {std::tuple("old", 10, 90), std::tuple("new", 12, 1)}) {
    remove(side);
    scratch.write(fmt::format("{}/trace_view.json", side), fmt::format(R"([
        {{"ph":"M","name":"process_name","pid":1,"args":{{"name":"Overlap Analysis"}}}},
        {{"ph":"X","name":"Computing","pid":1,"tid":1,"ts":0,"dur":{}}},
        {{"ph":"X","name":"Free","pid":1,"tid":2,"ts":20,"dur":{}}}])",
                                                                       computing, free));
  }
  EXPECT_EQ(gate(1).at("slower_percent"), 20);
  const std::string trace = scratch.read("old/trace_view.json");
  scratch.write("new/trace_view.json", trace.substr(0, trace.size() - 1));
  expect_damage("new/trace_view.json");
}

TEST_F(ProfileGate, CapturesWithoutARankAreToldApartByTheirDevices) {
  remove("old");
  remove("new");
  for (const int device : {0, 1}) write_launches(fmt::format("old/PROF_{}", device), device, 1000, 0);
  write_launches("new/PROF_1", 1, 1000, 0);
  expect_missing("AFTER lacks device 0");
  write_launches("new/PROF_2", 2, 900, 0);
  write_launches("new/PROF_3", 2, 700, 0);
  write_launches("new/PROF_4", 1, 1000, 0);
  EXPECT_EQ(gate(0).at("slower_percent"), -10);
}

TEST_F(ProfileGate, WithoutStepsLostKernelsFailIt) {
  remove_steps();
  const std::string table = file_of("new", 1, "kernel_details.csv");
  const std::string header = "Name,Duration(us),Step Id,Type\n";
  scratch.write(table, header + "mm1,20,1,MatMul\nmm2,30,1,MatMul\n");
  expect_missing("AFTER lacks 1 of the 3 kernel calls of BEFORE on rank 1");
  scratch.write(table, header + "mm1,20,1,MatMul\nfused,31,?,MatMulAdd\nTotal,51,,\n");
  gate(0);
  scratch.write(table, header + "mm1,20,1,MatMul\nfused,,1,MatMulAdd\nother,1,1,Cast\n");
  expect_damage(table + ": left out 1 kernel whose duration is missing or negative; the first is line 3");
  remove(table);
  expect_missing("AFTER lacks the kernel table on rank 1");
}

TEST_F(ProfileGate, WithoutStepsOnlyALostTailIsAnEarlyEnd) {
  remove_steps();
  write_kernels("old", "ABCABCABCABCABCABCOOOO");
  for (const char* optimised :
       {"ABABABABABABOOOO", "ABCACABCABCABCABCOOOO", "AFAFAFAFAFAFOOOO", "ABCABCABCABCABCABCF", "FFFFFF"}) {
    SCOPED_TRACE(optimised);
    write_kernels("new", optimised);
    gate(0);
  }
  for (const auto& [cut, lost] :
       {std::pair("ABCABCABCABCABCABC", 4), {"ABCANCABC", 13}, {"ABCABCABCN", 13}, {"ANCANCANC", 10}}) {
    SCOPED_TRACE(cut);
    write_kernels("new", cut);
    expect_missing(fmt::format("AFTER lacks {} of the 22 kernel calls of BEFORE on ranks 0-2", lost));
  }
  write_kernels("old", "ABCABC");
  write_kernels("new", "ABAB");
  gate(0);
  write_kernels("old", "ABCDEABCDE");
  write_kernels("new", "ABCDEE");
  expect_missing("AFTER lacks 4 of the 10 kernel calls of BEFORE on ranks 0-2");
  write_kernels("old", std::string(200, 'A'));
  write_kernels("new", std::string(199, 'A'));
  gate(0);
}

TEST_F(ProfileGate, ALastStepThatWasCutShortFailsIt) {
  const std::string_view cut = "AFTER lacks the end of its last step on rank 1";
  write_steps("new", {1}, "1,60,25,15,0\n2,1,0,0,0\n");
  expect_missing(cut);
  // A smaller loss counts only if kernels are lost with it.
  write_steps("new", {1}, "1,60,25,15,0\n2,45,25,15,0\n");
  gate(0);
  scratch.write(file_of("new", 1, "kernel_details.csv"), "Name,Type,Duration(us)\nmm1,MatMul,20\n");
  expect_missing(cut);
}

TEST_F(ProfileGate, FasterStepsAreNotCutShort) {
  const char* const prefill_and_decode = "1,900,0,0,0\n2,50,0,0,0\n";
  for (const auto& [before, after] : {std::pair("1,600,0,0,0\n2,600,0,0,0\n", "1,20,0,0,0\n2,19,0,0,0\n"),
                                      {prefill_and_decode, prefill_and_decode},
                                      {prefill_and_decode, "1,900,0,0,0\n2,10,0,0,0\n"},
                                      {"1,600,0,0,0\n", "1,20,0,0,0\n"}}) {
    SCOPED_TRACE(after);
    write_steps("old", {0, 1, 2}, before);
    write_steps("new", {0, 1, 2}, after);
    gate(0);
  }
}

TEST_F(ProfileGate, TheKernelsShowThatAnOnlyStepWasCutShort) {
  write_steps("old", {0, 1, 2}, "1,60,0,0,0\n");
  write_kernels("old", "ABCABC");
  write_steps("new", {0, 1, 2}, "1,40,0,0,0\n");
  write_kernels("new", "ACAC");
  gate(0);
  write_kernels("new", "ABCA");
  expect_missing("AFTER lacks the end of its last step on ranks 0-2");
}

TEST_F(ProfileGate, APreparingTimeThatOneSideLacksIsNoGain) {
  write_steps("old", {0, 1, 2}, "1,60,25,15,9\n2,60,25,15,9\n");
  write_steps("new", {0, 1, 2}, "1,60,25,15,\n2,60,25,15,\n");
  expect_missing("AFTER lacks the preparing time on ranks 0-2");
  EXPECT_EQ(gate(1).at("slower_percent"), 0);
  EXPECT_EQ(run("profile-diff new old --fail-if-slower 10"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("Note: BEFORE lacks the preparing time on ranks 0-2; it counts as 0."));
  write_steps("new", {0, 1, 2}, "1,60,25,15,-1\n2,60,25,15,9\n");
  EXPECT_TRUE(has(gate(0), R"({"warnings": []})"));
}

TEST_F(ProfileGate, AnOldClusterOutputDoesNotStandInForLostSteps) {
  ASSERT_EQ(run("profile-import new -o store --cluster-output new"), 0) << last;
  for (const int rank : {0, 1, 2}) {
    for (const char* name : {"step_trace_time.csv", "trace_view.json"}) remove(file_of("new", rank, name));
  }
  // The calls show that it is the same run, and then the kernels' time does.
  EXPECT_TRUE(has(gate(0), R"({"measure": "step", "warnings": []})"));
  for (const int rank : {0, 1, 2}) remove(file_of("new", rank, "communication.json"));
  write_kernels("new", "ABCABCABCABC");
  EXPECT_TRUE(has(gate(0), R"({"measure": "step", "warnings": []})"));

  write_kernels("new", "ABCABCABCABCA");
  EXPECT_THAT(gate(1).dump(), HasSubstr("stale_cluster_output"));
  ASSERT_EQ(run("profile-import new -o new_store"), 0) << last;
  EXPECT_THAT(last.out, Not(HasSubstr("No rank is slower")));
  for (const char* name : {"new/r1_ascend_pt", "new/r2_ascend_pt"}) remove(name);
  EXPECT_THAT(gate(1).dump(), HasSubstr("AFTER lacks ranks 1-2"));
  scratch.make_folder("new/analysis");
  std::filesystem::rename(scratch.path("new/cluster_analysis_output"),
                          scratch.path("new/analysis/cluster_analysis_output"));
  EXPECT_THAT(gate(1).dump(), HasSubstr("stale_cluster_output"));
}

TEST_F(ProfileGate, AClusterOutputStandsForRanksThatHoldOnlyTimelines) {
  ASSERT_EQ(run("profile-import new -o store --cluster-output new"), 0) << last;
  remove("new/cluster_analysis_output/cluster_communication.json");
  for (const int rank : {0, 1, 2}) {
    remove(file_of("new", rank, ""));
    scratch.write(file_of("new", rank, "trace_view.json"), trace_of("host"));
  }
  EXPECT_TRUE(has(imported("new"), R"({"clusters": [{"origin": "imported"}], "warnings": []})"));
}

TEST_F(ProfileGate, ARowOfTotalsInAClusterOutputDoesNotFailIt) {
  remove("new");
  scratch.write("new/cluster_analysis_output/cluster_step_trace_time.csv",
                "Step,Type,Index,Computing,Communication,Free\n7,rank,0,60,25,15\n7,rank,1,60,25,15\n"
                "7,rank,2,60,25,15\nTotal,,,180,75,45\n");
  gate(0);
}

TEST_F(ProfileGate, SaysThatTheProfilerLevelsDiffer) {
  const auto record_level = [&](std::string_view side, int level) {
    scratch.write(
        fmt::format("{}/r0_ascend_pt/profiler_info_0.json", side),
        fmt::format(R"({{"config": {{"experimental_config": {{"_profiler_level": "Level{}"}}}}}})", level));
  };
  record_level("old", 1);
  EXPECT_THAT(gate(0).dump(), Not(HasSubstr("levels_differ")));
  record_level("new", 2);
  EXPECT_TRUE(has(gate(0).at("warnings"), R"([{"code": "levels_differ"}])"));
  EXPECT_THAT(last.out, HasSubstr("BEFORE has Level1, and AFTER has Level2"));
  for (const int rank : {0, 1, 2})
    scratch.write(file_of("old", rank, "kernel_details.csv"), "Name,Type,Duration(us)\nmm,N/A,54\n");
  gate(0);
  ASSERT_EQ(run("profile-diff old_store new_store"), 0) << last;
  EXPECT_THAT(last.out,
              HasSubstr("Note: the profiler levels differ: BEFORE has Level0, and AFTER has Level1 or"));
}

}  // namespace
}  // namespace ascendtool::test
