// `compare --mpi` and `profile-import --mpi` under a real `mpirun -n 3`, against one process.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <regex>
#include <thread>

#include "cli/compare_fixture.h"
#include "profile/profile_fixture.h"
#include "profile/sql/database.h"
#include "support/framework_dumps.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Messages go by TCP, as between nodes. Open MPI does not free all that it takes.
Texts mpi_environment(const Scratch& scratch) {
  return {"OMPI_ALLOW_RUN_AS_ROOT=1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_pml=ob1",
          "OMPI_MCA_btl=self,tcp",
          "OMPI_MCA_btl_tcp_if_include=lo",
          "OMPI_MCA_oob_tcp_if_include=lo",
          "OMPI_MCA_orte_tmpdir_base=" + scratch.make_folder("mpi"),
          "ASAN_OPTIONS=detect_leaks=0"};
}

/// `prelude` is shell, which each rank runs first. It knows its number as $rank.
Finished run_on_three(const Scratch& scratch, const std::string& line, const std::string& prelude = ":") {
  Texts command = words("mpirun --quiet --oversubscribe --bind-to none --timeout 200 -n 3 sh -c");
  command.insert(command.end(),
                 {"rank=$OMPI_COMM_WORLD_RANK; " + prelude + "; exec \"$@\"", "sh", binary_path()});
  std::ranges::copy(words(line + " --mpi"), std::back_inserter(command));
  return run_program(scratch, command, mpi_environment(scratch));
}

std::string without_times(const std::string& text) {
  return std::regex_replace(text, std::regex("_20[0-9]{12}\\b"), "_TIME");
}

/// Also checks that every rank had work, since all would pass if rank 0 did it alone.
std::string without_debug_lines(const Finished& run) {
  for (const char* rank : {"0", "1", "2"})
    EXPECT_THAT(run.err, ContainsRegex(fmt::format("MPI rank {} on [^ ]+ did [1-9]", rank)));
  return std::regex_replace(run.err, std::regex("debug: .*\n"), "");
}

class MpiCompare : public CompareFixture {
 protected:
  /// Removes them too.
  std::map<std::string, std::string> take_results() {
    std::map<std::string, std::string> files;
    for (const std::string& name : scratch.list("out"))
      files[without_times(name)] = scratch.read("out/" + name);
    std::filesystem::remove_all(scratch.path("out"));
    return files;
  }

  void expect_as_one_process(const std::string& line, int status) {
    const Finished alone = run_tool(scratch, words(line));
    ASSERT_EQ(alone.status, status) << alone;
    const auto files = take_results();
    ASSERT_THAT(files, Not(IsEmpty()));
    const Finished shared = run_on_three(scratch, line + " --verbose");
    ASSERT_EQ(shared.status, status) << shared;
    EXPECT_EQ(without_times(shared.out), without_times(alone.out));
    EXPECT_EQ(without_debug_lines(shared), alone.err);
    EXPECT_TRUE(take_results() == files);
  }

  void link_example() {
    for (const char* name : {"npu", "golden", "model.json"})
      std::filesystem::create_symlink(source_path("examples/faulty-network/") + name, scratch.path(name));
  }

  void write_tensor_dump(const std::string& folder, double scale) {
    Calls calls;
    for (int i = 0; i < 6; ++i) {
      scratch.write(fmt::format("{}/dump_tensor_data/{}.npy", folder, i), npy_bytes(off_by(scale * i)));
      calls.push_back({fmt::format("Module.l{}.Linear.forward.0", i), "",
                       forward_entry("", tensor_item({.more = fmt::format(R"("data_name": "{}.npy")", i)}))});
    }
    write_framework_dump(scratch, folder, calls, {.task = "tensor"});
  }
};

constexpr const char* kNetwork = "compare -m npu -g golden -f model.json -out out";

TEST_F(MpiCompare, ANetworkGivesTheSameFilesAndTheGatesStatus) {
  link_example();
  expect_as_one_process(
      std::string(kNetwork) +
          " --report out/page.html --junit out/j.xml -advisor --fail-on divergence --jobs 2",
      1);
}

TEST_F(MpiCompare, NonFiniteValuesPluginsAndDamagedFilesComeThrough) {
  write_chain({0, 0, 0.1, 0.1, 0.2, 0.2});
  write_output("npu/Relu.op2", half({kNan, kInf, -0.0, 65504}));
  write_output("npu/Relu.op3", {{1, 2}});
  scratch.write(write_dump("npu/Relu.op4", {}), "cut");
  scratch.write("plugins/algorithm/alg_Own.py",
                "def compare(mine, golden, args):\n    return str(mine[0]), 'a note'\n");
  expect_as_one_process(std::string(kNetwork) + " -c plugins -overflow_detection --json", 3);
}

TEST_F(MpiCompare, EveryKindOfPairingAndTheScanAreShared) {
  link_example();
  expect_as_one_process("compare -m npu -g npu -out out", 0);
  expect_as_one_process("compare -m golden -g golden -out out", 0);
  expect_as_one_process("compare -m npu -out out", 0);
}

TEST_F(MpiCompare, TheTensorsOfFrameworkDumpsAreShared) {
  for (const char* rank : {"rank0", "rank1", "rank2"}) {
    write_tensor_dump(std::string("target/") + rank, 0.01);
    write_tensor_dump(std::string("golden/") + rank, 0);
  }
  scratch.write("target/rank1/dump_tensor_data/2.npy", "cut");
  expect_as_one_process("compare -tp target -gp golden -o out --report out/page.html", 3);
}

TEST_F(MpiCompare, OneTensorNeedsNoHelp) {
  link_example();
  last = run_on_three(scratch, std::string(kNetwork) + " -op fc");
  EXPECT_EQ(last.status, 0) << last;
  EXPECT_THAT(last.out, HasSubstr("fc:output:0"));
}

TEST_F(MpiCompare, AnErrorIsPrintedOnce) {
  for (const char* line : {"compare -m missing -g missing -out out", "compare -outt out", "profile-import"}) {
    last = run_on_three(scratch, line);
    EXPECT_TRUE(refused({"error: "}));
    EXPECT_EQ(last.err, run_tool(scratch, words(line)).err);
  }
}

TEST_F(MpiCompare, ARankThatSeesOtherFilesFailsTheJob) {
  write_chain({0, 0, 0, 0});
  scratch.make_folder("elsewhere");
  const std::string prelude = "[ $rank != 2 ] || cd elsewhere";
  last = run_on_three(scratch, kNetwork, prelude);
  EXPECT_TRUE(refused({"MPI rank 2 on ", "cannot take part: npu: no such file"}));

  write_tensor_dump("target", 0);
  for (const char* line : {"compare -m npu -out out", "compare -tp target -gp target -o out"}) {
    last = run_on_three(scratch, line, prelude);
    EXPECT_TRUE(refused({"is not as rank 0 sees it", "MPI rank 2 on "}));
  }
}

TEST_F(MpiCompare, ARankWithAStaleCopyFailsTheJob) {
  write_chain({0, 0, 0, 0});
  const std::string prelude = "[ $rank != 2 ] || cd elsewhere";
  const auto copy_and = [&](const std::string& change) {
    const std::string copy =
        "rm -rf elsewhere; mkdir elsewhere; cp -a npu golden model.json elsewhere; cd elsewhere; ";
    ASSERT_EQ(run_program(scratch, {"sh", "-c", copy + change}).status, 0);
  };
  copy_and("touch -d 2020-01-01 golden/*");
  last = run_on_three(scratch, kNetwork, prelude);
  EXPECT_TRUE(refused({".npy: is not as rank 0 sees it", "MPI rank 2 on "}));
  copy_and("touch golden/more.0.1.npy");
  last = run_on_three(scratch, kNetwork, prelude);
  EXPECT_TRUE(refused({"npu or golden: is not as rank 0 sees it", "MPI rank 2 on "}));
}

TEST_F(MpiCompare, ALauncherThatMpiCannotTalkToIsRefused) {
  link_example();
  Texts command{
      "mpirun",     "--quiet", "-n", "1", "env", "-u", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS=8",
      binary_path()};
  std::ranges::copy(words(std::string(kNetwork) + " --mpi"), std::back_inserter(command));
  last = run_program(scratch, command, mpi_environment(scratch));
  EXPECT_TRUE(refused({"SLURM_STEP_NUM_TASKS is 8, but MPI sees one process"}));
}

TEST_F(MpiCompare, AKilledRankFailsTheJobAndLeavesNothing) {
  write_chain({0, 0, 0, 0, 0, 0});
  scratch.write(
      "plugins/algorithm/alg_Own.py",
      "import os\ndef compare(mine, golden, args):\n"
      "    if os.environ['OMPI_COMM_WORLD_RANK'] == '1': os.kill(os.getppid(), 9)\n    return '1', ''\n");
  last = run_on_three(scratch, std::string(kNetwork) + " -c plugins --report out/page.html");
  EXPECT_EQ(last.status, 128 + SIGKILL) << last;
  EXPECT_THAT(scratch.list("out"), IsEmpty());
}

class MpiImport : public ProfileTest {
 protected:
  void write_ranks(int count) const {
    for (int rank = 0; rank < count; ++rank) write_rank(rank, "in", rank == 3 ? 40 : 0);
  }

  /// Without ORDER BY, since not even that may depend on who read what.
  std::map<std::string, Rows> all_tables() {
    EXPECT_EQ(run("profile-query store --tables --json"), 0) << last;
    std::map<std::string, Rows> tables;
    for (const nlohmann::json& table : nlohmann::json::parse(last.out)) {
      const std::string name = table.at("table");
      tables[name] = rows("SELECT * FROM " + name);
    }
    return tables;
  }
};

constexpr const char* kImport = "profile-import in -o store --json";

TEST_F(MpiImport, GivesTheSameDocumentAndTables) {
  write_ranks(7);
  write_output("r5", "trace_view.json",
               R"([{"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": 1, "dur": 1}, {"ph)");
  ASSERT_EQ(run(kImport), 3) << last;
  const Finished alone = last;
  const auto tables = all_tables();
  ASSERT_THAT(tables.at("slice"), Not(IsEmpty()));
  std::filesystem::remove_all(scratch.path("store"));

  const Finished shared = run_on_three(scratch, std::string(kImport) + " --verbose");
  ASSERT_EQ(shared.status, 3) << shared;
  EXPECT_EQ(shared.out, alone.out);
  EXPECT_EQ(without_debug_lines(shared), alone.err);
  EXPECT_EQ(all_tables(), tables);

  const Finished again = run_on_three(scratch, kImport);
  EXPECT_EQ(again.out, alone.out);
  EXPECT_THAT(again.err, HasSubstr("skipped 7 profiles"));
}

TEST_F(MpiImport, AStoreOrProfileOnANodesOwnDiskIsRefused) {
  write_ranks(4);
  scratch.make_folder("elsewhere");
  const auto refusal = [&] {
    last = run_on_three(scratch, kImport, "[ $rank != 1 ] || cd elsewhere");
    EXPECT_EQ(last.status, 2) << last;
    std::filesystem::remove_all(scratch.path("store"));
    return last.err;
  };
  EXPECT_THAT(refusal(), AllOf(HasSubstr("is not as rank 0 sees it"), HasSubstr("MPI rank 1")));
  std::filesystem::create_directory_symlink(scratch.path("in"), scratch.path("elsewhere/in"));
  EXPECT_THAT(refusal(), HasSubstr("store: is not the store that MPI process 0 made"));
  ASSERT_EQ(run("profile-import in -o elsewhere/store"), 0) << last;
  std::filesystem::remove_all(scratch.path("elsewhere/store/ranks"));
  EXPECT_THAT(refusal(), HasSubstr("store: lacks a file that another node wrote"));
}

// The sanitizers reserve more address space than any limit would leave.
#ifndef __SANITIZE_ADDRESS__
TEST_F(MpiImport, ALimitOnThreadsDoesNotHangIt) {
  write_ranks(6);
  last = run_on_three(scratch, std::string(kImport) + " --jobs 64", "ulimit -s 1000000; ulimit -v 12900000");
  if (last.status == 2 && last.err.find("out of memory") != std::string::npos)
    GTEST_SKIP() << "the stacks left no room";
  ASSERT_EQ(last.status, 0) << last;
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("18"));
}
#endif

TEST_F(MpiImport, AKilledRankFailsTheJobAndTheStoreStaysWhole) {
  write_ranks(2);
  imported();
  write_ranks(8);
  {
    // While the catalogue is locked, rank 0 cannot finish.
    profile::sql::Database catalogue(scratch.path("store/catalogue.db"), profile::sql::Access::kShared,
                                     "store");
    catalogue.execute("BEGIN IMMEDIATE");
    const std::jthread killer([&](const std::stop_token& stop) {
      while (scratch.list("store/ranks").size() <= 2 && !stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      if (!stop.stop_requested()) ::kill(std::stoi(scratch.read("pid2")), SIGKILL);
    });
    last = run_on_three(scratch, kImport, "echo $$ > pid$rank");
  }
  EXPECT_EQ(last.status, 128 + SIGKILL) << last;
  EXPECT_THAT(rows("SELECT rank, count(*) FROM slice GROUP BY rank"), ElementsAre("0|3", "1|3"));

  ASSERT_EQ(run_on_three(scratch, kImport).status, 0);
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("24"));
  EXPECT_EQ(scratch.list("store/ranks").size(), 8U);
}

}  // namespace
}  // namespace ascendtool::test
