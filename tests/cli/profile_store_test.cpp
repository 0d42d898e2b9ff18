// These tests cover the life of a store, and the commands that read it: `profile-query` and `profile-diff`.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "base/text/text.h"
#include "cli/store_fixture.h"
#include "profile/import/import.h"
#include "profile/query/query.h"
#include "profile/store/store.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

TEST_F(ProfileStore, AQueryPrintsATableOrCsvOrJson) {
  const std::string statement =
      "SELECT name, start_ns, dur_ns / 1000.0 AS us, category FROM slice WHERE rank = 1 AND depth = 0 ORDER "
      "BY 2";
  ASSERT_EQ(query(statement), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("^ *name +start_ns +us +category\n"));
  EXPECT_THAT(last.out, ContainsRegex("aten::mm +1736412474725417508 +10.5 +cpu_op\n *MatMul .* NULL\n$"));
  ASSERT_EQ(query(statement, "--csv"), 0) << last;
  EXPECT_EQ(last.out,
            "name,start_ns,us,category\naten::mm,1736412474725417508,10.5,cpu_op\nMatMul,1736412474725430001,"
            "20,\n");
  ASSERT_EQ(query(statement, "--json"), 0) << last;
  EXPECT_EQ(json::parse(last.out), json::parse(R"([
      {"name": "aten::mm", "start_ns": 1736412474725417508, "us": 10.5, "category": "cpu_op"},
      {"name": "MatMul", "start_ns": 1736412474725430001, "us": 20, "category": null}])"));
  ASSERT_EQ(query("SELECT name FROM slice WHERE rank = 2", "--json"), 0) << last;
  EXPECT_EQ(json::parse(last.out), json::array());
}

TEST_F(ProfileStore, ConditionsThatSkipBlocksLoseNoRow) {
  // SQLite hands a condition to the table only if the column stands alone, and `+ 0` changes nothing else.
  for (const char* comparison : {"=", "<", "<=", ">", ">=", "!=", "IS"}) {
    for (const char* query :
         {"slice WHERE start_ns {} 1736412474725418001", "slice WHERE start_ns {} 1.7364124747254e18",
          "slice WHERE depth {} 0.5", "slice WHERE lane {} 1", "slice WHERE rank {} NULL",
          "counter WHERE ts_ns {} 1736412474725420000", "flow WHERE from_ns {} 1736412474725417508",
          "kernel WHERE start_ns {} 1736412474725530001", "kernel WHERE task {} 0",
          "flow WHERE to_ns {} 1736412474725430001", "kernel WHERE rank {} 1",
          "kernel WHERE rank {} 9223372036854775807"}) {
      const auto rows_with = [&](const std::string& test) {
        return rows("SELECT * FROM " + fmt::format(fmt::runtime(query), test));
      };
      EXPECT_EQ(rows_with(comparison), rows_with(std::string("+ 0 ") + comparison)) << query << comparison;
    }
  }
}

TEST_F(ProfileStore, TheUsersTextStaysText) {
  write_output("r0", "trace_view.json", trace_of(R"(=1+1,\"\u4e2d\"\u001b[2J)"));
  write_output("r1", "trace_view.json", trace_of("007"));
  imported();
  const std::string statement = "SELECT name, -1 AS name FROM slice ORDER BY rank";
  ASSERT_EQ(query(statement, "--json"), 0) << last;
  EXPECT_EQ(json::parse(last.out), json::parse(R"([{"name": "=1+1,\"中\"\u001b[2J", "name:1": -1},
                                                   {"name": "007", "name:1": -1}])"));
  ASSERT_EQ(query(statement, "--csv"), 0) << last;
  EXPECT_EQ(last.out, "name,name\n\"'=1+1,\"\"中\"\"\x1b[2J\",-1\n007,-1\n");
  ASSERT_EQ(query(statement), 0) << last;
  EXPECT_THAT(last.out, AllOf(HasSubstr("=1+1,\"中\""), Not(HasSubstr("\x1b"))));
}

TEST_F(ProfileStore, AQueryCanOnlyRead) {
  const std::string catalogue = scratch.read("store/catalogue.db");
  for (const char* statement :
       {"DELETE FROM step", "DELETE FROM slice", "INSERT INTO marker (start_ns) VALUES (1)",
        "DROP TABLE step", "UPDATE kernel SET dur_ns = 0", "CREATE TEMP TABLE t (a)",
        "WITH t AS (SELECT 1) DELETE FROM step", "ATTACH 'other.db' AS other", "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL", "BEGIN", "VACUUM INTO 'copy.db'", "SELECT 1; DELETE FROM step"}) {
    EXPECT_EQ(query(statement), 2) << statement;
    EXPECT_THAT(last.err, ContainsRegex("only read|one SQL statement")) << statement;
  }
  EXPECT_TRUE(scratch.read("store/catalogue.db") == catalogue);
  EXPECT_THAT(scratch.list(), ElementsAre("in", "store"));
}

TEST_F(ProfileStore, AMistakeInAQueryGetsAHint) {
  EXPECT_EQ(query("SELECT * FROM kernels"), 2);
  EXPECT_THAT(last.err, ContainsRegex("kernels.*kernel"));
  EXPECT_EQ(query("SELECT 1", "--csv --json"), 2);
  ASSERT_EQ(run("profile-query store --tables"), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("slice\n.*start_ns, dur_ns"));
  EXPECT_THAT(last.out, ContainsRegex("args,[ \n]+self_ns"));
  EXPECT_EQ(run("profile-query in --tables"), 2);
  EXPECT_THAT(last.err, HasSubstr("no profile store"));
}

TEST_F(ProfileStore, APausedQueryKeepsNoWriterWaitingAndSeesTheStoreAsItWas) {
  write_rank(5, "other");
  {
    profile::Queries queries(scratch.path("store"));
    profile::sql::Statement query =
        queries.prepare("SELECT rank FROM kernel UNION ALL SELECT rank FROM communication");
    std::string ranks;
    ASSERT_TRUE(query.next());
    ASSERT_EQ(run("profile-import other -o store --replace"), 0) << last;
    do ranks += query.text(0);
    while (query.next());
    EXPECT_EQ(ranks, "00011101");
  }
  EXPECT_THAT(rows("SELECT rank FROM communication"), ElementsAre("5"));
  imported("other");
  EXPECT_EQ(scratch.list("store/ranks").size(), 1U);
}

TEST_F(ProfileStore, AQueryWhoseReaderPausesBlocksNoImport) {
  write_rank(2);
  // After its first line the query is running, and it soon fills the pipe.
  const char* const script = R"(
    "$0" profile-query store --csv 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n LIMIT 50000)
                                    SELECT i, rank FROM n, step' |
      { read -r header && "$0" profile-import in -o store; })";
  last = run_program(scratch, {"sh", "-c", script, binary_path()});
  EXPECT_EQ(last.status, 0) << last;
  EXPECT_THAT(rows("SELECT count(*) FROM entry"), ElementsAre("3"));
}

TEST_F(ProfileStore, UnusableInputLeavesTheStoreAsItWas) {
  scratch.write("broken/trace_view.json", "?");
  EXPECT_EQ(run("profile-import broken -o store"), 2) << last;
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("6"));
  EXPECT_EQ(run("profile-diff store store"), 0) << last;
}

TEST_F(ProfileStore, OnlyAStoreOrAnEmptyFolderIsWrittenTo) {
  scratch.write("mine/catalogue.db", "my own");
  for (const char* target : {"mine", "mine/catalogue.db", "in"})
    EXPECT_EQ(run(fmt::format("profile-import in -o {}", target)), 2) << last;
  EXPECT_THAT(last.err, HasSubstr("is no profile store"));
  EXPECT_THAT(scratch.list("mine"), ElementsAre("catalogue.db"));
  EXPECT_EQ(scratch.read("mine/catalogue.db"), "my own");
  EXPECT_THAT(scratch.list("in"), ElementsAre("r0_ascend_pt", "r1_ascend_pt"));
  scratch.make_folder("empty");
  EXPECT_EQ(run("profile-import in -o empty"), 0) << last;
}

TEST_F(ProfileStore, OneOfALaterReleaseIsRefused) {
  write_database("store/catalogue.db", "PRAGMA user_version = 1000");
  for (const char* line :
       {"profile-import in -o store", "profile-query store --tables", "profile-diff in store"}) {
    EXPECT_EQ(run(line), 2) << last;
    EXPECT_THAT(last.err, HasSubstr("newer ascendtool"));
  }
}

TEST_F(ProfileStore, OpensElsewhereWithoutItsInput) {
  fs::remove_all(scratch.path("in"));
  fs::rename(scratch.path("store"), scratch.path("中 #%3F?"));
  EXPECT_THAT(rows_of(scratch.path("中 #%3F?"), "SELECT rank, args FROM slice WHERE name = 'aten::mm'"),
              ElementsAre(R"(0|{"Input Dims":"2,3"})", R"(1|{"Input Dims":"2,3"})"));
}

TEST_F(ProfileStore, AFirstImportThatWasCutOffGoesOnWithTheSameNumbers) {
  for (const int rank : {0, 1, 2, 3}) write_rank(rank);
  imported();
  write_database("store/catalogue.db", R"(
    DELETE FROM entry WHERE entry IN (1, 3); DELETE FROM entry_storage WHERE entry IN (1, 3);
    DELETE FROM step WHERE entry IN (1, 3); DELETE FROM communication WHERE entry IN (1, 3);
    UPDATE property SET value = 0 WHERE key IN ('is_complete', 'imports'))");
  imported();
  EXPECT_THAT(last.err, HasSubstr("skipped 2 profiles"));
  EXPECT_THAT(rows("SELECT entry, rank FROM entry"), ElementsAre("1|0", "2|1", "3|2", "4|3"));
}

TEST_F(ProfileStore, AFailedWriteLeavesWholeRanksAndTheSameCommandFinishes) {
  std::string kernels = "Name,Duration(us)\n";
  for (int i = 0; i < 20'000; ++i) kernels += fmt::format("kernel number {},{}\n", i, i);
  write_output("r1", "kernel_details.csv", kernels);
  write_rank(2);
  const std::string counts = "SELECT rank, count(*) FROM kernel GROUP BY 1";
  // The first limit stops the large rank, and the second every write.
  for (const char* limit : {"--fsize=300000", "--fsize=4096"}) {
    last = run_program(scratch, {"prlimit", limit, binary_path(), "profile-import", "in", "-o", "store"});
    EXPECT_EQ(last.status, 2) << last;
    EXPECT_THAT(last.err, HasSubstr("store"));
    EXPECT_THAT(rows(counts), Each(EndsWith("|3")));
    EXPECT_EQ(rows(counts).size(), rows("SELECT * FROM entry").size());
  }
  EXPECT_TRUE(has(imported().at("clusters"), R"([{"ranks": [0, 1, 2]}])"));
  EXPECT_THAT(rows(counts), ElementsAre("0|3", "1|20000", "2|3"));
  EXPECT_EQ(scratch.list("store/ranks").size(), 3U);
}

TEST_F(ProfileStore, APathAboveOrInsideAStoreIsToldWhatToPass) {
  for (const char* line : {"profile-query . --tables", "profile-query store/catalogue.db --tables",
                           "profile-query store/ranks --tables", "profile-diff store/ranks in",
                           "profile-import in -o store/catalogue.db", "profile-import in -o ."}) {
    EXPECT_EQ(run(line), 2) << last;
    EXPECT_THAT(last.err, ContainsRegex("pass (./)?store")) << line;
  }
}

TEST_F(ProfileStore, OneWhoseCatalogueWasEmptiedIsCalledDamaged) {
  scratch.write("store/catalogue.db", "");
  for (const char* line : {"profile-query store --tables", "profile-diff store in"}) {
    EXPECT_EQ(run(line), 2) << last;
    EXPECT_THAT(last.err, HasSubstr("catalogue is damaged")) << line;
  }
}

/// Ends this process as `kill -9` does, once that share of the input is done.
void import_until_killed(const profile::ImportRequest& request, double share) {
  Job job(1);
  job.progress = [share](std::size_t done, std::size_t total) {
    if (static_cast<double>(done) >= share * static_cast<double>(total)) std::raise(SIGKILL);
  };
  profile::import_profiles(request, job);
}

TEST_F(ProfileStore, AKilledImportLeavesWholeRanksAndTheSameCommandFinishes) {
  for (const int rank : {0, 1, 2, 3}) write_rank(rank, "in", 10);
  const std::string counts = "SELECT count(*) FROM kernel GROUP BY entry";
  for (const double share : {0.01, 0.3, 0.6, 1.0}) {
    for (const std::string& store : {std::string("store"), fmt::format("new{}", share)}) {
      const std::string path = scratch.path(store);
      EXPECT_EXIT(import_until_killed({{scratch.path("in")}, path}, share), testing::KilledBySignal(SIGKILL),
                  "");
      EXPECT_THAT(rows_of(path, counts), Each("3"));
      EXPECT_EQ(rows_of(path, counts).size(), rows_of(path, "SELECT * FROM entry").size());
    }
  }
  for (const std::string store : {"store", "new0.01", "new0.6", "new1"}) {
    ASSERT_EQ(run("profile-import in -o " + store), 0) << last;
    EXPECT_THAT(rows_of(scratch.path(store), "SELECT entry, rank, sum(dur_ns) FROM kernel GROUP BY 1"),
                ElementsAre("1|0|74001", "2|1|74001", "3|2|74001", "4|3|74001"));
    EXPECT_THAT(scratch.list(store), ElementsAre("catalogue.db", "ranks"));
    EXPECT_EQ(scratch.list(store + "/ranks").size(), 4U);
  }
}

class ProfileDiff : public ProfileStore {
 protected:
  ProfileDiff() {
    write_rank(0, "after");
    write_rank(1, "after", 10);
  }
};

TEST_F(ProfileDiff, AStepTakesAsLongAsItsSlowestRank) {
  scratch.write("after/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/memory_record.csv",
                "Component,Total Allocated(MB),Total Reserved(MB)\nPTA,3,6\n");
  ASSERT_EQ(run("profile-diff store after --json"), 0) << last;
  const json document = json::parse(last.out);
  EXPECT_TRUE(
      has(document, R"({"slower_percent": 10, "gate": null, "step_ns": {"before": 100000, "after": 110000},
      "steps": [{"before": "1", "after": "1", "computing_ns": {"before": 60000, "after": 65000}},
        {"after": "2"}],
      "operators": [{"type": "MatMul", "time_ns": {"before": 25000, "after": 30000, "percent": 20}},
                    {"type": "Add", "time_ns": {"percent": 0}}],
      "peak_allocated_bytes": {"percent": 0}, "peak_reserved_bytes": {"after": 6291456, "percent": 50}})"));
  ASSERT_EQ(run("profile-import after -o second"), 0) << last;
  for (const char* pair : {"in after", "in second", "store second"}) {
    ASSERT_EQ(run(fmt::format("profile-diff {} --json", pair)), 0) << last;
    EXPECT_EQ(json::parse(last.out), document) << pair;
  }
  ASSERT_EQ(run("profile-diff store second"), 0) << last;
  EXPECT_THAT(last.out, ContainsRegex("10.0% longer: 110.0 us, from 100.0 us.*MatMul.*\\+20.0%.*"
                                      "reserved +4.00 MiB +6.00 MiB +\\+50.0%"));
}

TEST_F(ProfileDiff, MakesNoTemporaryStoreThatAnInterruptionCouldLeave) {
  const std::string no_folder = scratch.write("a file", "");
  last = run_tool(scratch, words("profile-diff in after"), {"TMPDIR=" + no_folder});
  EXPECT_EQ(last.status, 0) << last;
  EXPECT_THAT(last.out, HasSubstr("10.0% longer"));
}

TEST_F(ProfileDiff, TheGateFailsAboveItsLimit) {
  EXPECT_EQ(run("profile-diff store after --fail-if-slower 10"), 0) << last;
  EXPECT_EQ(run("profile-diff after store --fail-if-slower 0"), 0) << last;
  EXPECT_EQ(run("profile-diff store after --fail-if-slower 9.9%"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("FAILED"));
  for (const char* rest : {"after --fail-if-slower -1", "after --fail-if-slower nan", "missing", ""})
    EXPECT_EQ(run(fmt::format("profile-diff store {}", rest)), 2) << last;
  EXPECT_THAT(scratch.list(), ElementsAre("after", "in", "store"));
}

TEST_F(ProfileDiff, TheGateJudgesAllOfEveryStep) {
  // Before, there are two steps of 100 us.
  for (const auto& [steps, percent] :
       {std::pair("1,60,60,0,20\n2,60,40,0,20\n", 20),
        std::pair("1,100,0,0,0\n2,100,0,0,0\n3,400,0,0,0\n", 100), std::pair(",220,0,0,0\n", 10)}) {
    fs::remove_all(scratch.path("in"));
    write_output("a", "step_trace_time.csv",
                 std::string("Step,Computing,Free,Communication,Preparing\n") + steps);
    EXPECT_EQ(run("profile-diff store in --fail-if-slower 5 --json"), 1) << last;
    EXPECT_EQ(json::parse(last.out).at("slower_percent"), percent) << steps;
  }
}

TEST_F(ProfileDiff, DamageNeverPassesInSilence) {
  scratch.write("after/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv", "");
  ASSERT_EQ(run("profile-import after -o second"), 3) << last;
  EXPECT_EQ(run("profile-diff store second --fail-if-slower 50"), 1) << last;
  EXPECT_THAT(last.err, HasSubstr("step_trace_time.csv"));
  EXPECT_EQ(run("profile-diff store second --fail-if-slower 5"), 1) << last;
}

TEST_F(ProfileDiff, WithoutStepsTheGateJudgesKernels) {
  scratch.write("op_summary_1.csv", "Op Name,Task Duration(us)\nconv,4\n");
  scratch.write("op_summary_2.csv", "Op Name,Task Duration(us)\nconv,5\n");
  EXPECT_EQ(run("profile-diff op_summary_1.csv op_summary_2.csv --fail-if-slower 20 --json"), 1) << last;
  EXPECT_TRUE(has(json::parse(last.out), R"({"slower_percent": 25, "gate": {"passed": false}})"));
  scratch.write("trace.json", trace_of("a"));
  EXPECT_EQ(run("profile-diff store trace.json --fail-if-slower 20"), 1) << last;
}

}  // namespace
}  // namespace ascendtool::test
