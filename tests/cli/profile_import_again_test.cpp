// These tests cover an import into a store that holds profiles already.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "cli/store_fixture.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(ProfileStore, ImportingAgainSkipsWhatIsUnchanged) {
  // Only a reader could tell that this file is another one.
  const std::string name = "in/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json";
  const fs::file_time_type written = fs::last_write_time(scratch.path(name));
  fs::last_write_time(scratch.write(name, std::string(scratch.read(name).size(), '?')), written);
  EXPECT_EQ(imported(), first);
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("skipped 2 profiles"));
}

TEST_F(ProfileStore, ImportingAgainFollowsTheInputAndKeepsMarkers) {
  write_database("store/catalogue.db", "INSERT INTO marker (name, start_ns) VALUES ('look here', 5)");
  fs::remove_all(scratch.path("in/r0_ascend_pt"));
  write_output("r1", "trace_view.json", trace_of("changed"));
  write_rank(2);
  EXPECT_TRUE(has(imported(), R"({"ranks": [{"rank": 1}, {"rank": 2}], "clusters": [{"ranks": [1, 2]}]})"));
  EXPECT_THAT(last.err, HasSubstr("dropped 1 profile"));
  EXPECT_THAT(rows("SELECT rank, count(*) FROM slice GROUP BY 1"), ElementsAre("1|1", "2|3"));
  EXPECT_THAT(rows("SELECT rank, count(*) FROM step GROUP BY 1"), ElementsAre("1|2", "2|2"));
  EXPECT_THAT(rows("SELECT name, start_ns FROM marker"), ElementsAre("look here|5"));
  EXPECT_EQ(scratch.list("store/ranks").size(), 2U);
}

TEST_F(ProfileStore, AnImportThatWouldDropProfilesChangesNothing) {
  write_rank(0, "other", 10);
  const std::string catalogue = scratch.read("store/catalogue.db");
  const std::vector<std::string> files = scratch.list("store/ranks");
  for (const auto& [paths, lost] : {std::pair("other", "2 profiles.*in/r0_ascend_pt, in/r1_ascend_pt"),
                                    std::pair("in/r0_ascend_pt other", "1 profile.*in/r1_ascend_pt")}) {
    EXPECT_EQ(run(fmt::format("profile-import {} -o store --cluster-output out", paths)), 2) << last;
    EXPECT_THAT(last.err, ContainsRegex(fmt::format("{}.*--replace", lost)));
    EXPECT_TRUE(scratch.read("store/catalogue.db") == catalogue);
    EXPECT_EQ(scratch.list("store/ranks"), files);
  }
  EXPECT_EQ(run("profile-import in other -o store"), 0) << last;
  EXPECT_EQ(run("profile-import other -o store --replace"), 0) << last;
  EXPECT_THAT(rows("SELECT path FROM entry"), ElementsAre("other/r0_ascend_pt"));
}

TEST_F(ProfileStore, AProfileThatWasMovedIsNotAnotherRun) {
  fs::rename(scratch.path("in"), scratch.path("moved"));
  fs::rename(scratch.path("moved/r0_ascend_pt"), scratch.path("moved/z_ascend_pt"));
  ASSERT_EQ(run("profile-import moved -o store"), 0) << last;
  EXPECT_THAT(rows("SELECT entry, path FROM entry"),
              ElementsAre("1|moved/z_ascend_pt", "2|moved/r1_ascend_pt"));
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("6"));
}

TEST_F(ProfileStore, AnotherRunWithTheSameSizesAndTimesIsNotAMove) {
  fs::last_write_time(scratch.write("b.json", trace_of("b")),
                      fs::last_write_time(scratch.write("a.json", trace_of("a"))));
  ASSERT_EQ(run("profile-import a.json -o single"), 0) << last;
  EXPECT_EQ(run("profile-import b.json -o single"), 2) << last;
  fs::rename(scratch.path("a.json"), scratch.path("renamed.json"));
  EXPECT_EQ(run("profile-import renamed.json -o single"), 0) << last;
}

TEST_F(ProfileStore, AnImportedClusterIsNotDroppedEither) {
  for (const char* folder : {"first", "second"})
    ASSERT_EQ(run(fmt::format("profile-import in -o store --cluster-output {}", folder)), 0) << last;
  ASSERT_EQ(run("profile-import first -o cluster"), 0) << last;
  for (const char* path : {"second", "in"}) {
    EXPECT_EQ(run(fmt::format("profile-import {} -o cluster", path)), 2) << last;
    EXPECT_THAT(last.err, HasSubstr("first/cluster_analysis_output"));
  }
  // The first release recorded only the path.
  write_database("cluster/catalogue.db", "DELETE FROM property WHERE key LIKE '% of %'");
  EXPECT_EQ(run("profile-import second -o cluster"), 2) << last;
  EXPECT_EQ(run("profile-import ./first -o cluster"), 0) << last;
  fs::rename(scratch.path("first"), scratch.path("moved"));
  EXPECT_EQ(run("profile-import moved -o cluster"), 0) << last;
}

TEST_F(ProfileStore, AProfileWhoseFilesAreGoneStaysUnlessItIsReplaced) {
  fs::remove_all(scratch.path("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT"));
  scratch.make_folder("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT");
  EXPECT_EQ(run("profile-import in -o store"), 3) << last;
  EXPECT_THAT(last.err, HasSubstr("keeps its earlier import"));
  EXPECT_THAT(rows("SELECT rank, count(*) FROM slice GROUP BY 1"), ElementsAre("0|3", "1|3"));
  EXPECT_EQ(run("profile-import in -o store --replace"), 0) << last;
  EXPECT_THAT(rows("SELECT rank FROM entry"), ElementsAre("0"));
}

class ChangedInput : public ProfileStore {
 protected:
  static std::string path_of(std::string_view file) {
    return fmt::format("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT/{}", file);
  }
  void edit(std::string_view file, std::string_view from, std::string_view to) const {
    scratch.write(path_of(file), replace_all(scratch.read(path_of(file)), from, to));
  }
  Rows contents() const {
    return rows(R"(SELECT 'slice', start_ns FROM slice UNION ALL SELECT name, dur_ns FROM kernel
                   UNION ALL SELECT name, bytes FROM allocation UNION ALL SELECT step, free_ns FROM step
                   UNION ALL SELECT name, bytes FROM communication UNION ALL SELECT type, 0 FROM op_statistic)");
  }

  /// A second try must fail like the first. Afterwards rank 1 is as it was written.
  void expect_kept(const std::string& reason) {
    const Rows before = contents();
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_EQ(run("profile-import in -o store --cluster-output out"), 3) << last;
      EXPECT_THAT(last.err,
                  ContainsRegex("r1_ascend_pt: " + reason + ".*keeps its earlier import.*--replace"));
      EXPECT_EQ(contents(), before) << reason;
      EXPECT_EQ(scratch.list("store/ranks").size(), 2U);
      EXPECT_FALSE(fs::exists(scratch.path("out")));
    }
    run("profile-import in -o store --replace");
    EXPECT_NE(contents(), before) << reason;
    write_rank(1);
    imported();
  }
};

TEST_F(ChangedInput, AnEntryStaysIfItsFilesHaveLess) {
  write_output("r1", "op_statistic.csv", "OP Type,Count,Total Time(us)\nAdd,1,2\n");
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  for (const auto& [file, kind] : {std::pair("op_statistic.csv", "rows of op_statistic"),
                                   {"trace_view.json", "slices"},
                                   {"kernel_details.csv", "rows of kernel"},
                                   {"operator_memory.csv", "rows of allocation"},
                                   {"step_trace_time.csv", "steps"},
                                   {"communication.json", "communication calls"}}) {
    fs::remove(scratch.path(path_of(file)));
    expect_kept(fmt::format("has fewer {} now", kind));
  }
  for (const std::size_t bytes : {0, 380}) {
    fs::resize_file(scratch.path(path_of("trace_view.json")), bytes);
    expect_kept("has fewer slices now");
  }
}

TEST_F(ChangedInput, AnEntryStaysIfItsFilesAreFromAnotherRun) {
  edit("trace_view.json", "17364124", "17364999");
  expect_kept("is from another run");
  // This run overlaps the first.
  edit("trace_view.json", ".001", ".002");
  edit("trace_view.json", ".508", ".509");
  expect_kept("is from another run");
}

TEST_F(ChangedInput, ATableAloneIsKnownByItsTimestamps) {
  const std::string line = fmt::format("profile-import {} -o table", path_of("kernel_details.csv"));
  ASSERT_EQ(run(line), 0) << last;
  edit("kernel_details.csv", "1736412474725570", "1736412474725571");
  EXPECT_EQ(run(line), 0) << last;
  edit("kernel_details.csv", "17364124", "17364999");
  EXPECT_EQ(run(line), 3) << last;
}

TEST_F(ChangedInput, GrowthAndEditsUpdateTheEntry) {
  const auto expect_updated = [&](std::string_view file, std::string_view from, std::string_view to) {
    const Rows before = contents();
    edit(file, from, to);
    EXPECT_EQ(run("profile-import in -o store"), 0) << last;
    EXPECT_NE(contents(), before) << to;
  };
  expect_updated("trace_view.json", "}}]", R"(}},{"ph":"X","name":"early","pid":1,"tid":1,"ts":5,"dur":1}])");
  expect_updated("kernel_details.csv", "4.0005", "9");
  expect_updated("kernel_details.csv", "\t,9,", "\t,oops,");
}

TEST_F(ChangedInput, AnotherPreferenceUpdatesTheEntryWhateverItLacks) {
  write_database(path_of("ascend_pytorch_profiler_1.db"), R"(
    CREATE TABLE STRING_IDS (id, value); INSERT INTO STRING_IDS VALUES (1, 'aten::mm');
    CREATE TABLE PYTORCH_API (startNs, endNs, globalTid, name); INSERT INTO PYTORCH_API VALUES (5, 9, 1, 1))");
  for (const std::string source : {"text", "db", "text"}) {
    EXPECT_EQ(run("profile-import in -o store --prefer " + source), 0) << last;
    EXPECT_THAT(rows("SELECT source FROM entry WHERE rank = 1"), ElementsAre(source));
  }
}

TEST_F(ChangedInput, AClusterWithoutItsRanksIsNotOverwritten) {
  const std::string calls = "out/cluster_analysis_output/cluster_communication.json";
  const auto write_calls = [&](int start_us) {
    scratch.write(calls, fmt::format(R"json({{"(0, 1)": {{"step1": {{"hcom_allReduce__1_0_1@77": {{"0": {{
        "Communication Time Info": {{"Start Timestamp(us)": {}, "Elapse Time(ms)": 1}},
        "Communication Bandwidth Info": {{}}}}}}}}}}}})json",
                                     start_us));
  };
  imported("in --cluster-output out");
  write_calls(100);
  ASSERT_EQ(run("profile-import out -o cluster"), 0) << last;
  write_calls(90'000);
  EXPECT_EQ(run("profile-import out -o cluster"), 2) << last;
  EXPECT_THAT(last.err, ContainsRegex("another run.*--replace"));
  fs::remove(scratch.path(calls));
  EXPECT_EQ(run("profile-import out -o cluster"), 2) << last;
  write_calls(100);
  EXPECT_EQ(run("profile-import out -o cluster"), 0) << last;
}

TEST_F(ProfileStore, AClusterOfTheFirstReleaseIsKnownFromAnyFolder) {
  imported("in --cluster-output in");
  const auto forget_locations = [&](const std::string& store) {
    write_database(store + "/catalogue.db", "DELETE FROM property WHERE key LIKE 'location of %'");
  };
  scratch.make_folder("elsewhere");
  for (const auto& [path, store] : {std::pair("in", "whole"), {"in/cluster_analysis_output", "alone"}}) {
    ASSERT_EQ(run(fmt::format("profile-import {} -o {}", path, store)), 0) << last;
    forget_locations(store);
    last = run_program(scratch, {"sh", "-c", R"(cd elsewhere && "$0" profile-import "../$1" -o "../$2")",
                                 binary_path(), path, store});
    EXPECT_EQ(last.status, 0) << last;
  }
  forget_locations("whole");
  fs::rename(scratch.path("in"), scratch.path("moved"));
  EXPECT_EQ(run("profile-import moved -o whole"), 0) << last;
}

TEST_F(ProfileStore, ACopyOfTheProfileOrALinkToItIsNotAnotherRun) {
  imported("in --cluster-output in");
  imported();
  ASSERT_EQ(run_program(scratch, words("cp -a in copy")).status, 0);
  EXPECT_EQ(run("profile-import copy -o store"), 0) << last;
  fs::rename(scratch.path("copy"), scratch.path("big"));
  fs::create_directory_symlink("big", scratch.path("copy"));
  EXPECT_EQ(run("profile-import copy -o store"), 0) << last;
  EXPECT_THAT(rows("SELECT entry, path FROM entry"),
              ElementsAre("1|copy/r0_ascend_pt", "2|copy/r1_ascend_pt"));
}

}  // namespace
}  // namespace ascendtool::test
