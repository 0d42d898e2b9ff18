// These tests check the figures of msprof's databases, and that they equal those of its text.

#include <fmt/core.h>

#include "profile/profile_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kEmptyTables = R"(
  CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO STRING_IDS VALUES (1, 'mm'), (2, 'MatMul'), (3, 'AI_CORE'), (4, 'allreduceAivKernel'), (5, 'COMMUNICATION'),
    (6, 'hcom_allReduce__1_0_1'), (7, 'group'), (8, 'NOTIFY_WAIT'), (9, 'launch'), (10, 'aic_mac_ratio'),
    (11, 'aic_mac_time'), (12, 'aic_total_time'), (13, 'allocate'), (14, 'release'), (15, 'hcom_allReduce_');
  CREATE TABLE TASK (startNs, endNs, deviceId, streamId, taskId, globalTaskId, connectionId, taskType);
  CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockDim, blockNum, taskType, opType);
  CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId, groupName, opType);
  CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);
  CREATE TABLE CANN_API (startNs, endNs, globalTid, connectionId, name);)";

class DatabaseFigures : public ProfileTest {
 protected:
  void write_msprof(std::string_view name, const std::string& statements) const {
    write_database(fmt::format("in/PROF_{}/msprof_20260101000000.db", name),
                   std::string(kEmptyTables) + statements);
  }

  /// A product, and then an all-reduce that runs on the vector cores and ends at 32 us.
  void write_device(std::string_view host, int device, int rank, int matmul_ns) const {
    const std::string name = fmt::format("{}{}", host, device);
    scratch.write(fmt::format("in/PROF_{0}/device_{1}/info.json.{1}", name, device),
                  fmt::format(R"({{"rank_id": {}, "hostUid": "{}"}})", rank, host));
    write_msprof(name, fmt::format(R"(
      INSERT INTO TASK VALUES (0, {0}, {1}, 1, 1, 1, 1, 3), ({0}, 32000, {1}, 2, 2, 2, 2, 3);
      INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1, 9, 24, 3, 2), (4, 2, 9, 48, 5, 15);
      INSERT INTO COMMUNICATION_OP VALUES (6, {0}, 32000, 2, 7, 15);)",
                                   matmul_ns, device));
  }
};

TEST_F(DatabaseFigures, AnAllReduceOnTheVectorCoresIsNoComputing) {
  for (int rank = 0; rank < 4; ++rank) write_device("a", rank, rank, rank == 2 ? 30000 : 10000);
  EXPECT_TRUE(has(imported()["clusters"], R"([{"slow_ranks": [{"rank": 2, "delay_ns": 20000}]}])"));
  EXPECT_THAT(rows("SELECT avg(computing_ns), avg(exposed_ns) FROM step"), ElementsAre("15000.0|17000.0"));
  EXPECT_THAT(rows("SELECT name FROM kernel UNION SELECT name FROM communication_kernel"),
              ElementsAre("hcom_allReduce__1_0_1", "mm"));
}

TEST_F(DatabaseFigures, TheBlocksAreACountAndNotTheIdOfAText) {
  write_device("a", 0, 0, 10000);
  imported();
  EXPECT_THAT(rows("SELECT blocks FROM kernel"), ElementsAre("24"));
}

TEST_F(DatabaseFigures, ProfilesWithoutRanksAreNumberedByHostAndDevice) {
  for (const std::string_view host : {"a", "b"}) {
    for (const int device : {4, 5})
      write_device(host, device, -1, host == "b" && device == 4 ? 30000 : 10000);
  }
  for (int time = 0; time < 2; ++time) {
    EXPECT_TRUE(has(imported()["clusters"], R"([{"ranks": [0, 1, 2, 3], "slow_ranks": [{"rank": 2}]}])"));
    EXPECT_THAT(last.err, HasSubstr("4 profiles name no rank"));
    EXPECT_THAT(rows("SELECT path, step.rank, kernel.rank FROM entry JOIN step USING (entry) JOIN kernel "
                     "USING (entry) WHERE entry.rank = 2"),
                ElementsAre("in/PROF_b4|2|2"));
  }
  imported("in/PROF_b4");
  EXPECT_THAT(rows("SELECT entry.rank, step.rank FROM entry JOIN step USING (entry)"), ElementsAre("-|-"));
}

TEST_F(DatabaseFigures, AKernelBelongsToTheStepOfItsLaunch) {
  write_msprof("a", R"(
    CREATE TABLE STEP_TIME (id, startNs, endNs);
    INSERT INTO STEP_TIME VALUES (1, 0, 100), (2, 100, 200);
    INSERT INTO CANN_API VALUES (10, 20, 1, 1, 9), (80, 90, 1, 2, 9), (150, 160, 1, 3, 9);
    INSERT INTO TASK VALUES (50, 150, 0, 1, 1, 1, 1, 3), (150, 250, 0, 1, 2, 2, 2, 3), (250, 350, 0, 1, 3, 3, 3, 3);
    INSERT INTO COMPUTE_TASK_INFO SELECT 1, globalTaskId, 1, 1, 3, 2 FROM TASK;)");
  imported();
  EXPECT_THAT(rows("SELECT step, launch_ns FROM kernel"), ElementsAre("1|10", "1|80", "2|150"));
}

TEST_F(DatabaseFigures, EachRunOfAGraphHasItsOwnMetrics) {
  write_msprof("a", R"(
    INSERT INTO TASK VALUES (300, 400, 0, 1, 1, 1, 1, 3), (100, 200, 0, 1, 1, 1, 1, 3), (500, 600, 0, 1, 1, 1, 1, 3);
    INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1, 1, 1, 3, 2);
    INSERT INTO TASK_PMU_INFO VALUES (1, 10, 0.1), (1, 10, 0.2), (1, 11, 1500), (1, 11, 2500), (1, 10, 0.3), (1, 11, 3500);)");
  imported();
  EXPECT_THAT(rows("SELECT start_ns, extra FROM kernel"),
              ElementsAre(R"x(100|{"aic_mac_ratio":0.1,"aic_mac_time(us)":1.5})x",
                          R"x(300|{"aic_mac_ratio":0.2,"aic_mac_time(us)":2.5})x",
                          R"x(500|{"aic_mac_ratio":0.3,"aic_mac_time(us)":3.5})x"));
}

TEST_F(DatabaseFigures, TheTasksOfACallDoNotCountAsCalls) {
  write_msprof("a", R"(
    INSERT INTO TASK VALUES (0, 60, 0, 1, 1, 1, 1, 8), (10, 89, 0, 2, 2, 2, 1, 8);
    CREATE TABLE COMMUNICATION_TASK_INFO (name, globalTaskId, taskType, planeId, groupName);
    INSERT INTO COMMUNICATION_TASK_INFO VALUES (6, 1, 8, 0, 7), (6, 2, 8, 1, 7);
    INSERT INTO COMMUNICATION_OP VALUES (6, 0, 89, 1, 7, 15);)");
  imported();
  EXPECT_THAT(rows("SELECT count(*), sum(dur_ns) FROM slice WHERE name LIKE 'hcom%'"), ElementsAre("1|89"));
}

TEST_F(DatabaseFigures, AnAllocationEndsWithTheReleaseOfItsAddress) {
  write_msprof("a", R"(
    CREATE TABLE NPU_OP_MEM (operatorName, addr, type, size, timestampNs, totalAllocate, totalReserve, deviceId);
    INSERT INTO NPU_OP_MEM VALUES (1, 64, 14, 8, 50, 8, 99, 0), (1, 64, 13, 8, 10, 8, 99, 0), (2, 72, 13, 8, 20, 16, 99, 0);)");
  imported();
  EXPECT_THAT(rows("SELECT name, start_ns, release_ns, dur_ns FROM allocation"),
              ElementsAre("mm|10|50|40", "MatMul|20|-|-"));
}

TEST_F(DatabaseFigures, BytesThatOnlySdmaListsCount) {
  const auto call = [](std::string_view name, int sdma_mb, int hccs_mb) {
    return fmt::format(
        R"x("{}@7":{{"Communication Time Info":{{"Elapse Time(ms)":1}},"Communication Bandwidth Info":{{)x"
        R"x("SDMA":{{"Transit Size(MB)":{}}},"HCCS":{{"Transit Size(MB)":{}}},"RDMA":{{"Transit Size(MB)":1}}}}}})x",
        name, sdma_mb, hccs_mb);
  };
  write_output("a", "communication.json",
               fmt::format(R"({{"step":{{"collective":{{{},{},{}}}}}}})", call("a", 100, 0),
                           call("b", 100, 100), call("c", 100, 30)));
  imported();
  EXPECT_THAT(rows("SELECT DISTINCT bytes FROM communication"), ElementsAre("101000000"));
}

TEST_F(DatabaseFigures, TheTextOfTheSameCaptureGivesTheSameAnswers) {
  write_msprof("a", R"(
    INSERT INTO CANN_API VALUES (5000, 6000, 1, 1, 9);
    INSERT INTO TASK VALUES (20000, 24000, 0, 1, 1, 1, 1, 3), (25000, 27000, 0, 1, 2, 2, 2, 3);
    INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1, 9, 24, 3, 2), (1, 2, 9, 24, 3, 2);
    INSERT INTO TASK_PMU_INFO VALUES (1, 12, 3500), (1, 10, 0.5), (2, 12, 1250), (2, 10, 0.25);)");
  const std::string output = "in/PROF_a/mindstudio_profiler_output/";
  scratch.write(output + "op_summary_20260101000000.csv",
                "Device_id,Stream ID,Task ID,Op Name,OP Type,Task Type,Task Start Time(us),Task "
                "Duration(us),Task Wait Time(us),Block Num,aicore_time(us),aic_mac_ratio\n"
                "0,1,1,mm,MatMul,AI_CORE,20.000,4.0,0,24,3.5,0.5\n0,1,2,mm,MatMul,AI_CORE,25.000,2.0,1.0,24,"
                "1.25,0.25\n");
  scratch.write(output + "msprof_20260101000000.json", R"([
    {"ph":"M","name":"process_name","pid":1024,"args":{"name":"Ascend Hardware"}},
    {"ph":"M","name":"process_name","pid":1056,"args":{"name":"Overlap Analysis"}},
    {"ph":"M","name":"process_name","pid":1119,"args":{"name":"CANN"}},
    {"ph":"X","name":"launch","pid":1119,"tid":1,"ts":5,"dur":1}, {"ph":"s","cat":"HostToDevice","id":1,"pid":1119,"tid":1,"ts":5},
    {"ph":"X","name":"mm","pid":1024,"tid":1,"ts":20,"dur":4}, {"ph":"f","cat":"HostToDevice","id":1,"pid":1024,"tid":1,"ts":20},
    {"ph":"X","name":"mm","pid":1024,"tid":1,"ts":25,"dur":2},
    {"ph":"X","name":"Computing","pid":1056,"tid":2,"ts":20,"dur":4}, {"ph":"X","name":"Computing","pid":1056,"tid":2,"ts":25,"dur":2},
    {"ph":"X","name":"Free","pid":1056,"tid":3,"ts":1,"dur":19}, {"ph":"X","name":"Free","pid":1056,"tid":3,"ts":24,"dur":1},
    {"ph":"X","name":"Free","pid":1056,"tid":3,"ts":27,"dur":30}])");
  const auto answers = [&](std::string_view form) {
    EXPECT_EQ(imported(fmt::format("in --prefer {}", form))["ranks"][0]["source"], form);
    return std::pair(rows("SELECT dur_ns, computing_ns, free_ns FROM step"), rows("SELECT * FROM kernel"));
  };
  const auto of_database = answers("db");
  EXPECT_THAT(of_database.first, ElementsAre("7000|6000|1000"));
  EXPECT_EQ(answers("text"), of_database);
}

}  // namespace
}  // namespace ascendtool::test
