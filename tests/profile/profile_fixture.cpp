#include "profile/profile_fixture.h"

#include <fmt/core.h>

#include "base/io/folder.h"
#include "profile/import/upgrade.h"
#include "profile/query/query.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;

constexpr std::string_view kTrace = R"([
{"ph":"f","cat":"async_npu","id":9007199254740993,"pid":2,"tid":7,"ts":"1736412474725430.001"},
{"ph":"s","cat":"async_npu","id":"9007199254740993","pid":1,"tid":1,"ts":"1736412474725417.508"},
{"name":"aten::mm","cat":"cpu_op","pid":1,"tid":1,"ts":"1736412474725417.508","dur":10.5,
 "args":{"Input Dims":"2,3"},"ph":"X"},
{"ph":"X","name":"aten::empty","cat":"cpu_op","pid":"1","tid":"1","ts":1736412474725418.001,"dur":1},
{"ph":"X","name":"MatMul","pid":2,"tid":7,"ts":"1736412474725430.001","dur":"20"},
{"ph":"C","name":"HBM 0","pid":3,"ts":"1736412474725420.000","args":{"Read":1.5,"Write":"2","unit":"MB/s"}},
{"ph":"M","name":"process_name","pid":1,"args":{"name":"Python"}},
{"ph":"M","name":"process_name","pid":2,"args":{"name":"Ascend Hardware"}},
{"ph":"M","name":"thread_name","pid":2,"tid":7,"args":{"name":"Stream 7"}}])";

constexpr std::string_view kKernels =
    "Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,aic_mac_ratio\n"
    "4,mm1,MatMul,AI_CORE,1736412474725430.001\t,{},\"\"\"2,3;3,4\"\"\",0.75\n"
    "4,mm2,MatMul,AI_CORE,1736412474725530.001\t,{},N/A,0.5\n"
    "4,add,Add,AI_VECTOR_CORE,1736412474725570.000\t,4.0005,N/A,N/A\n"
    "4,hcom_allReduce_,hcom_allReduce_,COMMUNICATION,1736412474725580.000\t,30,N/A,N/A\n";

constexpr std::string_view kMemory =
    "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n"
    "PTA,1736412474725420.000,1.5,4,NPU:4\n"
    "APP,1736412474725421.000,,900,NPU:4\n"
    "PTA,1736412474725419.000,3,3.5,NPU:4\n";

constexpr std::string_view kCommunication = R"json({"step1": {"p2p": {}, "collective": {
  "hcom_allReduce__1_0_1@77": {
    "Communication Time Info": {"Start Timestamp(us)": 1736412474725580.0, "Elapse Time(ms)": 0.03,
      "Transit Time(ms)": 0.02, "Wait Time(ms)": 0.01, "Synchronization Time(ms)": 0, "Idle Time(ms)": 0},
    "Communication Bandwidth Info": {
      "HCCS": {"Transit Size(MB)": 0.5, "Transit Time(ms)": 0.02, "Size Distribution": {"0.25": [2, 0.02]}},
      "SDMA": {"Transit Size(MB)": 0.5, "Transit Time(ms)": 0.02}}},
  "Total Op Info": {"Communication Time Info": {"Elapse Time(ms)": 0.03}}}}})json";

bool holds(const json& actual, const json& expected) {
  if (!expected.is_structured()) return actual == expected;
  if (actual.type() != expected.type() || (actual.is_array() && actual.size() != expected.size()))
    return false;
  std::size_t place = 0;
  for (const auto& [key, value] : expected.items()) {
    if (actual.is_object() && !actual.contains(key)) return false;
    if (!holds(actual.is_object() ? actual.at(key) : actual.at(place++), value)) return false;
  }
  return true;
}

}  // namespace

Rows rows_of(const std::string& store_path, const std::string& query) {
  Job job(1);
  const profile::CurrentStore store(store_path, job);
  profile::Queries queries(store.path());
  Rows rows;
  for (profile::sql::Statement row = queries.prepare(query); row.next();) {
    std::string& text = rows.emplace_back();
    for (int column = 0; column < row.column_count(); ++column)
      text.append(column == 0 ? "" : "|").append(row.is_null(column) ? "-" : row.text(column));
  }
  return rows;
}

testing::AssertionResult has(const json& actual, std::string_view expected) {
  if (holds(actual, json::parse(expected))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is " << actual.dump();
}

std::string trace_of(std::string_view name) {
  return fmt::format(R"([{{"ph":"X","name":"{}","pid":1,"tid":1,"ts":1,"dur":2}}])", name);
}

int ProfileTest::run(std::string_view line) {
  last = run_tool(scratch, words(line));
  return last.status;
}

json ProfileTest::imported(std::string_view arguments, int status) {
  EXPECT_EQ(run(fmt::format("profile-import {} -o store --replace --json", arguments)), status) << last;
  return json::parse(last.out);
}

std::string ProfileTest::write_output(std::string_view name, std::string_view file,
                                      std::string_view content) const {
  return scratch.write(fmt::format("in/{}_ascend_pt/ASCEND_PROFILER_OUTPUT/{}", name, file), content);
}

void ProfileTest::name_rank(std::string_view name, int rank) const {
  scratch.write(fmt::format("in/{}_ascend_pt/profiler_info_{}.json", name, rank), R"({"rank_id": 99})");
}

void ProfileTest::write_rank(int rank, std::string_view folder, int extra_us) const {
  const std::string root = fmt::format("{}/r{}_ascend_pt/", folder, rank);
  const std::string output = root + "ASCEND_PROFILER_OUTPUT/";
  scratch.write(fmt::format("{}profiler_info_{}.json", root, rank), "{}");
  scratch.write(output + "trace_view.json", kTrace);
  scratch.write(output + "kernel_details.csv", fmt::format(kKernels, 20 + extra_us, 30 + extra_us));
  scratch.write(output + "memory_record.csv", kMemory);
  scratch.write(
      output + "operator_memory.csv",
      "Name,Size(KB),Allocation Time(us),Release Time(us)\naten::empty,1.5,1736412474725418.001,\n");
  scratch.write(output + "step_trace_time.csv",
                fmt::format("Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free\n"
                            "1,{0},25,5,30,15\n2,{0},10,0,10,30\n",
                            60 + extra_us));
  scratch.write(output + "communication.json", kCommunication);
}

void ProfileTest::write_database(std::string_view name, const std::string& statements) const {
  const std::string path = scratch.path(name);
  if (!path_exists(path)) scratch.write(name, "");
  profile::sql::Database(path, profile::sql::Access::kScratch, path).execute(statements);
}

}  // namespace ascendtool::test
