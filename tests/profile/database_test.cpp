// These tests import profiles that are SQLite databases.

#include <fmt/core.h>

#include <filesystem>
#include <tuple>

#include "profile/profile_fixture.h"
#include "profile/sql/database.h"

namespace ascendtool::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr std::string_view kOutput = "in/a_ascend_pt/ASCEND_PROFILER_OUTPUT";
constexpr std::string_view kMain = "in/a_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_2.db";
constexpr std::string_view kAnalysis = "in/a_ascend_pt/ASCEND_PROFILER_OUTPUT/analysis.db";

// Connection 501 launches the MatMul, 502 a copy and 503 the allReduce. 504 joins forward and backward, and
// 505 belongs to a mark. The threads are 1 and 2 of process 1.
constexpr const char* kMainTables = R"(
  CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO STRING_IDS VALUES (1, 'aten::mm'), (2, 'Enqueue'), (3, 'Dequeue'), (4, 'MmBackward'),
    (5, 'launch'), (6, 'mm'), (7, 'MatMul'), (8, 'AI_CORE'), (9, 'MEMCPY_ASYNC'),
    (10, 'hcom_allReduce__1_0_1'),
    (11, 'group_name_0'), (12, 'Notify_Wait'), (13, 'mark'), (14, 'MSTX'), (15, 'PTA'), (16, 'read'),
    (17, 'write'), (18, '2,3'), (19, 'model.py(7)'), (20, 'default'), (1073741824, 'aic_mac_ratio');
  CREATE TABLE HOST_INFO (hostUid, hostName);
  INSERT INTO HOST_INFO VALUES ('42', 'ubuntu');
  CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid, connectionId, name, type, inputShapes,
    callchainId);
  INSERT INTO PYTORCH_API VALUES ('1000', '1100', 4294967297, 1, 1, 50001, 18, 3),
    ('1010', '1020', 4294967297, 2, 2, 50002, NULL, NULL),
    ('1030', '1090', 4294967298, 2, 3, 50002, NULL, NULL),
    ('1200', '1300', 4294967298, 3, 4, 50001, NULL, NULL),
    ('1400', '1390', 4294967297, NULL, 999, 50003, NULL, NULL);
  CREATE TABLE PYTORCH_CALLCHAINS (id, stack, stackDepth);
  INSERT INTO PYTORCH_CALLCHAINS VALUES (3, 19, 0);
  CREATE TABLE CONNECTION_IDS (id, connectionId);
  INSERT INTO CONNECTION_IDS VALUES (1, 501), (1, 504), (2, 501), (3, 504);
  CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name, depth);
  INSERT INTO CANN_API VALUES (1040, 1050, 10000, 4294967298, 501, 5, 9),
    (1060, 1070, 5000, 4294967298, 502, 5, 9),
    (1075, 1080, 5500, 4294967298, 503, 5, 9), (1082, 1085, 5000, 4294967298, 505, 5, 9);
  CREATE TABLE MSTX_EVENTS (startNs, endNs, globalTid, message, domainId, eventType, connectionId);
  INSERT INTO MSTX_EVENTS VALUES (1081, 1086, 4294967298, 13, 20, 2, 505);
  CREATE TABLE TASK (startNs, endNs, deviceId, streamId, taskId, globalTaskId, connectionId, taskType);
  INSERT INTO TASK VALUES (2000, 2400, 4, 7, 1, 101, 501, 8), (2400, 2450, 4, 7, 2, 102, 502, 9),
    (2300, 2600, 4, 8, 3, 103, 503, 12), (2900, 3000, 4, 7, 4, 104, 4294967295, 14),
    (3000, 3001, 4, 7, 5, 105, 505, 14);
  CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockNum, taskType, opType, inputShapes);
  INSERT INTO COMPUTE_TASK_INFO VALUES (6, 101, 24, 8, 7, 18), (6, 104, 1, 8, 999, NULL);
  CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);
  INSERT INTO TASK_PMU_INFO VALUES (101, 1073741824, 0.75);
  CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId, groupName, opId);
  INSERT INTO COMMUNICATION_OP VALUES (10, 2300, 2700, 503, 11, 1);
  CREATE TABLE COMMUNICATION_TASK_INFO (name, globalTaskId, taskType, planeId, groupName, opId);
  INSERT INTO COMMUNICATION_TASK_INFO VALUES (10, 103, 12, 0, 11, 1);
  CREATE TABLE HBM (deviceId, timestampNs, bandwidth, hbmId, type);
  INSERT INTO HBM VALUES (4, 900, 5, 0, 16), (4, 950, 6, 0, 16), (4, 900, 7, 0, 17), (4, 900, 8, 1, 16),
    (4, 960, NULL, 1, 16);
  CREATE TABLE MEMORY_RECORD (component, timestamp, totalAllocated, totalReserved, totalActive, deviceId);
  INSERT INTO MEMORY_RECORD VALUES (15, 1000, 300, 512, 300, 4), (15, 1100, 100, 1024, 100, 4);
  CREATE TABLE OP_MEMORY (name, size, allocationTime, releaseTime);
  INSERT INTO OP_MEMORY VALUES (1, 300, 1000, NULL);)";

constexpr const char* kAnalysisTables = R"(
  CREATE TABLE StepTraceTime (step, computing, communication_not_overlapped, overlapped, communication, free);
  INSERT INTO StepTraceTime VALUES ('50', 8868.24, 2, 1, 3, 0.5);
  CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, start_timestamp, elapse_time, transit_time,
    wait_time, synchronization_time, idle_time, step, type);
  INSERT INTO CommAnalyzerTime VALUES ('hcom_allReduce__1_0_1', '5862276093215481612', 2.3, 3, 2, 1, 0, 0,
    'step50', 'collective'), ('Total Op Info', '', 0, 3, 2, 1, 0, 0, 'step50', 'collective');
  CREATE TABLE CommAnalyzerBandwidth (hccl_op_name, group_name, transport_type, transit_size, transit_time,
    bandwidth, large_packet_ratio, package_size, count, total_duration, step, type);
  INSERT INTO CommAnalyzerBandwidth SELECT 'hcom_allReduce__1_0_1', '5862276093215481612', column1, 3, 2,
    1.5, 0, column2, 1, 1, 'step50', 'collective' FROM (VALUES ('HCCS', 1), ('HCCS', 2), ('SDMA', 1));)";

class ProfileDatabase : public ProfileTest {
 protected:
  ProfileDatabase() { write_database(kMain, kMainTables); }
  nlohmann::json entry(std::string_view arguments = "in", int status = 0) {
    return imported(arguments, status).at("ranks").at(0);
  }
};

TEST_F(ProfileDatabase, GivesLanesKernelsMemoryAndADerivedStep) {
  EXPECT_TRUE(has(entry(), R"({"kind": "pytorch", "source": "db", "rank": 2, "host": "ubuntu", "devices": [4],
      "timeline": {"first_ns": 900, "last_ns": 3001, "lanes": 12, "slices": 22, "counters": 3,
        "counter_samples": 4,
        "processes": {"Python": 5, "CANN": 4, "MSTX": 1, "Ascend Hardware": 5, "Communication": 2,
                      "Overlap Analysis": 5}},
      "kernels": {"count": 2, "top": [{"type": "MatMul", "total_ns": 400}, {"type": "mm", "total_ns": 100}]},
      "memory": {"peak_allocated_bytes": 300, "peak_reserved_bytes": 1024, "allocations": 1},
      "steps": [{"step": null, "device": 4, "computing_ns": 500, "communication_ns": 400,
        "overlapped_ns": 100, "free_ns": 200}],
      "communication": null})"));
  EXPECT_THAT(rows("SELECT name, start_ns, dur_ns FROM slice WHERE process = 'Overlap Analysis'"),
              UnorderedElementsAre("Computing|2000|400", "Computing|2900|100", "Communication|2300|400",
                                   "Communication(Not Overlapped)|2400|300", "Free|2700|200"));
  EXPECT_THAT(rows("SELECT name, dur_ns FROM slice WHERE start_ns = 1400"), ElementsAre("N/A|0"));
  EXPECT_THAT(rows("SELECT args FROM slice WHERE name = 'aten::mm'"),
              ElementsAre(AllOf(HasSubstr("2,3"), HasSubstr("model.py(7)"))));
  EXPECT_THAT(
      rows("SELECT name, core, stream, blocks, input_shapes, extra FROM kernel WHERE type = 'MatMul'"),
      ElementsAre(R"(mm|AI_CORE|7|24|2,3|{"aic_mac_ratio":0.75})"));
  EXPECT_THAT(rows("SELECT sum(value) FROM counter GROUP BY series"),
              UnorderedElementsAre("11.0", "7.0", "8.0"));
}

TEST_F(ProfileDatabase, ConnectionsGiveFiveSortsOfFlow) {
  imported();
  EXPECT_THAT(
      rows("SELECT f.category, from_start_ns, to_start_ns, process FROM flow f JOIN lane ON lane = to_lane"),
      UnorderedElementsAre("HostToDevice|1040|2000|Ascend Hardware", "HostToDevice|1060|2400|Ascend Hardware",
                           "HostToDevice|1075|2300|Communication", "async_npu|1000|2000|Ascend Hardware",
                           "async_task_queue|1010|1030|Python", "fwdbwd|1000|1200|Python",
                           "MsTx|1081|3000|Ascend Hardware"));
}

TEST_F(ProfileDatabase, TheAnalysisGivesStepsAndCommunicationEvenAlone) {
  const std::string_view expected = R"({"source": "db",
      "steps": [{"step": "50", "device": null, "computing_ns": 8868240, "communication_ns": 3000,
        "free_ns": 500}],
      "communication": {"ops": 1, "elapsed_ns": 3000000, "transit_ns": 2000000, "wait_ns": 1000000,
        "bytes": 3000000}})";
  write_database(kAnalysis, kAnalysisTables);
  EXPECT_TRUE(has(entry(), expected));
  std::filesystem::remove(scratch.path(kMain));
  EXPECT_TRUE(has(entry(), expected));
}

TEST_F(ProfileDatabase, WithoutTheFrameworksRecordsMemoryIsCanns) {
  write_database(kMain, R"(DROP TABLE MEMORY_RECORD; DROP TABLE OP_MEMORY;
      INSERT INTO STRING_IDS VALUES (30, 'allocate'), (31, 'release'), (32, 'GE');
      CREATE TABLE NPU_OP_MEM (operatorName, addr, type, size, timestampNs, totalAllocate, totalReserve,
        component);
      INSERT INTO NPU_OP_MEM VALUES (6, 64, 30, 50, 1000, 50, 128, 32), (6, 64, 31, 50, 1100, 0, 256, 32))");
  EXPECT_TRUE(has(entry().at("memory"),
                  R"({"peak_allocated_bytes": 50, "peak_reserved_bytes": 256, "allocations": 1})"));
}

TEST_F(ProfileDatabase, AKernelWithoutALaunchFollowsTheTaskBeforeItUnlessMostHaveNone) {
  write_database(kMain, R"(CREATE TABLE STEP_TIME (id, startNs, endNs);
      INSERT INTO STEP_TIME VALUES (7, 900, 1500), (8, 2500, 2600), (9, 3500, 3600))");
  imported();
  EXPECT_THAT(rows("SELECT start_ns, step FROM kernel WHERE name = 'mm' ORDER BY 1"),
              ElementsAre("2000|7", "2900|7"));
  write_database(kMain, "DELETE FROM CANN_API; DELETE FROM CONNECTION_IDS");
  imported();
  EXPECT_THAT(rows("SELECT start_ns, step FROM kernel WHERE name = 'mm' ORDER BY 1"),
              ElementsAre("2000|7", "2900|8"));
}

TEST_F(ProfileDatabase, OptionalTablesGiveHostLanesNamedArgumentsAndTheProcesssMemory) {
  write_database(kMain, R"(INSERT INTO STRING_IDS VALUES (30, 'futex'), (31, 'app'), (32, 'device');
      CREATE TABLE OSRT_API (startNs, endNs, globalTid, name);
      INSERT INTO OSRT_API VALUES (1500, 1510, 4294967297, 30);
      CREATE TABLE GC_RECORD (startNs, endNs, globalTid);
      INSERT INTO GC_RECORD VALUES (1520, 1550, 4294967297);
      CREATE TABLE ENUM_HCCL_LINK_TYPE (id, name);
      INSERT INTO ENUM_HCCL_LINK_TYPE VALUES (1, 'HCCS');
      ALTER TABLE COMMUNICATION_TASK_INFO ADD linkType DEFAULT 1;
      ALTER TABLE COMMUNICATION_TASK_INFO ADD rdmaType DEFAULT 9;
      CREATE TABLE NPU_MEM (type, timestampNs, hbm, ddr, deviceId);
      INSERT INTO NPU_MEM VALUES (31, 1050, 4000, 96, 4), (32, 1050, 9000, 0, 4))");
  imported();
  EXPECT_THAT(rows("SELECT process, name, dur_ns FROM slice WHERE start_ns BETWEEN 1500 AND 1520"),
              UnorderedElementsAre("OS Runtime API|futex|10", "Python GC|Python GC|30"));
  EXPECT_THAT(rows("SELECT args FROM slice WHERE process = 'Communication' AND name = 'Notify_Wait'"),
              ElementsAre(HasSubstr(R"("link type":"HCCS","rdma type":9)")));
  EXPECT_THAT(rows("SELECT ts_ns, reserved_bytes FROM memory WHERE component = 'APP'"),
              ElementsAre("1050|4096"));
}

TEST_F(ProfileDatabase, TextIsReadIfPreferredOrIfTheDatabaseIsDamaged) {
  EXPECT_EQ(entry("in --prefer text").at("source"), "db");
  write_output("a", "trace_view.json", trace_of("text"));
  const std::string_view text =
      R"({"source": "text", "rank": 2, "host": null, "timeline": {"slices": 1}, "kernels": null})";
  EXPECT_EQ(entry().at("source"), "db");
  EXPECT_TRUE(has(entry("in --prefer text"), text));
  const std::string whole = scratch.read(kMain);
  for (const std::string& damaged : {whole.substr(0, 8192), whole.substr(0, whole.size() - 1),
                                     std::string("no database"), std::string()}) {
    scratch.write(kMain, damaged);
    EXPECT_TRUE(has(entry("in", 3), text));
    EXPECT_THAT(last.err, HasSubstr(kMain));
  }
}

TEST_F(ProfileDatabase, IsLeftUntouchedEvenInWalMode) {
  write_database(kMain, "PRAGMA journal_mode = WAL");
  const std::string before = scratch.read(kMain);
  std::filesystem::rename(scratch.path("in"), scratch.path("中#%41?"));
  EXPECT_EQ(entry("中#%41?").at("source"), "db");
  std::filesystem::rename(scratch.path("中#%41?"), scratch.path("in"));
  EXPECT_THAT(scratch.list(kOutput), ElementsAre("ascend_pytorch_profiler_2.db"));
  EXPECT_TRUE(scratch.read(kMain) == before);
}

/// Its tests copy a database while a writer has it open, as a crash would leave it.
class ProfileDatabaseLog : public ProfileDatabase {
 protected:
  static constexpr std::string_view kLongerKernel = "UPDATE TASK SET endNs = endNs + 100 WHERE taskId = 1;";
  /// This change is too large for the writer's cache, so it reaches the files before its commit.
  static constexpr std::string_view kUnfinished = R"(PRAGMA cache_size = 1; BEGIN; DELETE FROM TASK;
      CREATE TABLE padding AS SELECT zeroblob(200000);)";

  void copy_during(const std::string& statements) const {
    const std::string live = scratch.write("live.db", scratch.read(kMain));
    profile::sql::Database writer(live, profile::sql::Access::kShared, live);
    writer.execute(statements);
    for (const std::string suffix : {"", "-wal", "-journal"}) {
      if (std::filesystem::exists(live + suffix))
        scratch.write(std::string(kMain) + suffix, scratch.read(live + suffix));
    }
  }

  std::int64_t kernel_ns(int status = 0) { return entry("in", status).at("kernels").at("total_ns"); }

  const std::string wal = std::string(kMain) + "-wal";
};

TEST_F(ProfileDatabaseLog, CommitsInTheWalAreReadWithoutTouchingTheInput) {
  namespace fs = std::filesystem;
  copy_during(fmt::format("PRAGMA journal_mode = WAL; {}", kLongerKernel));
  const auto state = [&] {
    return std::tuple(scratch.list(kOutput), scratch.read(kMain), scratch.read(wal),
                      fs::last_write_time(scratch.path(kOutput)), fs::last_write_time(scratch.path(wal)));
  };
  const auto before = state();
  EXPECT_EQ(kernel_ns(), 600);
  EXPECT_EQ(last.err, "");
  EXPECT_TRUE(state() == before);

  constexpr fs::perms kWrite = fs::perms::owner_write;
  fs::remove_all(scratch.path("store"));
  for (const std::string_view name : {kOutput, kMain, std::string_view(wal)})
    fs::permissions(scratch.path(name), kWrite, fs::perm_options::remove);
  EXPECT_EQ(kernel_ns(), 600);
  fs::permissions(scratch.path(kOutput), kWrite, fs::perm_options::add);
}

TEST_F(ProfileDatabaseLog, TheWalOfALinkedDatabaseIsFound) {
  copy_during(fmt::format("PRAGMA journal_mode = WAL; {}", kLongerKernel));
  std::filesystem::create_symlink(scratch.path(kMain), scratch.path("msprof_1.db"));
  EXPECT_EQ(entry("msprof_1.db").at("kernels").at("total_ns"), 600);
}

TEST_F(ProfileDatabaseLog, AWalThatChangedAloneIsImportedAgain) {
  copy_during(fmt::format("PRAGMA journal_mode = WAL; {}", kLongerKernel));
  std::filesystem::rename(scratch.path(wal), scratch.path("later"));
  EXPECT_EQ(kernel_ns(), 500);
  std::filesystem::rename(scratch.path("later"), scratch.path(wal));
  EXPECT_EQ(kernel_ns(), 600);
}

TEST_F(ProfileDatabaseLog, AWalThatIsUsedAgainIsWhole) {
  copy_during(
      fmt::format("PRAGMA journal_mode = WAL; {0} {0} {0} PRAGMA wal_checkpoint; {0}", kLongerKernel));
  EXPECT_EQ(kernel_ns(), 900);
  EXPECT_EQ(last.err, "");
}

TEST_F(ProfileDatabaseLog, ADamagedWalGivesItsWholeCommitsAndAWarning) {
  copy_during(fmt::format("PRAGMA journal_mode = WAL; {0} {0}", kLongerKernel));
  const std::string whole = scratch.read(wal);
  std::string flipped = whole;
  flipped.back() ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() - 1), flipped}) {
    scratch.write(wal, damaged);
    EXPECT_EQ(kernel_ns(3), 600);
    EXPECT_THAT(last.err, HasSubstr("breaks off in ascend_pytorch_profiler_2.db-wal"));
  }
  scratch.write(wal, "changes");
  EXPECT_TRUE(has(imported().at("warnings"), R"([{"code": "unterminated"}])"));
  EXPECT_THAT(last.err, HasSubstr("was read without ascend_pytorch_profiler_2.db-wal"));
}

TEST_F(ProfileDatabaseLog, AChangeWithoutItsCommitIsNotRead) {
  copy_during(fmt::format("PRAGMA journal_mode = WAL; {} {}", kLongerKernel, kUnfinished));
  EXPECT_EQ(kernel_ns(3), 600);
}

TEST_F(ProfileDatabaseLog, AHotJournalMakesTheDatabaseUnreadable) {
  copy_during(fmt::format("PRAGMA journal_mode = PERSIST; {}", kLongerKernel));
  ASSERT_NE(scratch.read(std::string(kMain) + "-journal"), "");
  EXPECT_EQ(kernel_ns(), 600);
  EXPECT_EQ(last.err, "");
  copy_during(std::string(kUnfinished));
  write_output("a", "trace_view.json", trace_of("text"));
  EXPECT_EQ(entry("in", 3).at("source"), "text");
  EXPECT_THAT(last.err, HasSubstr("holds half of a change, as ascend_pytorch_profiler_2.db-journal shows"));
}

TEST_F(ProfileDatabase, AKernelWithoutADurationIsCounted) {
  for (const char* change : {"endNs = NULL", "startNs = NULL", "startNs = ''", "endNs = 1"}) {
    std::filesystem::remove(scratch.path(kMain));
    write_database(kMain, fmt::format("{}; UPDATE TASK SET {} WHERE taskId IN (1, 2)", kMainTables, change));
    EXPECT_TRUE(has(imported(), R"({"ranks": [{"kernels": {"count": 1, "total_ns": 100}}],
                                    "warnings": [{"code": "bad_cells"}]})"));
    EXPECT_THAT(
        last.err,
        HasSubstr("left out 1 row whose time is missing, negative or no number; the first is in TASK"));
  }
}

TEST_F(ProfileDatabase, AStepWithoutATimeIsLeftOutAndCounted) {
  write_database(kAnalysis, fmt::format(R"({}; INSERT INTO StepTraceTime VALUES ('51', NULL, 2, 1, 3, 1),
      ('52', 8, 2, 1, 3, 'n/a'), ('53', '8.5', 2, 1, 3, 1))",
                                        kAnalysisTables));
  EXPECT_TRUE(has(imported(), R"({"ranks": [{"steps": [{"step": "50"}, {"computing_ns": 8500}]}],
                                  "warnings": [{"code": "bad_cells"}]})"));
  EXPECT_THAT(last.err, HasSubstr("left out 2 rows"));
}

TEST_F(ProfileDatabase, ItsNameTellsItsKindAndRank) {
  for (const char* name :
       {"PROF_1/msprof_20250101000000.db", "ascend_mindspore_profiler_1.db", "msmonitor_7_2025_-1.db"})
    scratch.write(fmt::format("loose/{}", name), scratch.read(kMain));
  write_database(
      "loose/PROF_1/msprof_20250101000000.db",
      "CREATE TABLE RANK_DEVICE_MAP (rankId, deviceId); INSERT INTO RANK_DEVICE_MAP VALUES (6, 4)");
  EXPECT_TRUE(has(imported("loose").at("ranks"), R"([
      {"kind": "mindspore", "rank": 1, "kernels": {"count": 2}},
      {"kind": "msprof", "rank": 6, "path": "loose/PROF_1"},
      {"kind": "msmonitor", "rank": null, "timeline": {"slices": 22}, "kernels": null, "memory": null,
        "steps": []}])"));
}

}  // namespace
}  // namespace ascendtool::test
