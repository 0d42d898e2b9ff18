#include "profile/viewer/viewer_fixture.h"

#include <fmt/ranges.h>

#include "profile/import/import.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;

std::string microseconds(std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

std::string cell_text(const json& cell) {
  if (cell.is_string()) return cell;
  if (cell.is_number_float()) return fmt::format("{}", std::round(cell.get<double>() * 1e4) / 1e4);
  return cell.is_null() ? "-" : cell.dump();
}

}  // namespace

Trace& Trace::add(std::string_view phase, std::string_view members) {
  events_ += fmt::format(R"({}{{"ph":"{}","pid":{},"tid":{},{}}})", events_.empty() ? "" : ",\n", phase, pid_,
                         tid_, members);
  return *this;
}

Trace& Trace::process(std::string_view name, int pid) {
  pid_ = pid;
  // Any event makes its thread a lane, so this one takes that of the next.
  ++tid_;
  add("M", fmt::format(R"("name":"process_name","args":{{"name":"{}"}})", name));
  --tid_;
  return *this;
}

Trace& Trace::lane(std::string_view name) {
  ++tid_;
  return add("M", fmt::format(R"("name":"thread_name","args":{{"name":"{}"}})", name));
}

Trace& Trace::slice(std::string_view name, std::int64_t start_ns, std::int64_t dur_ns,
                    std::string_view category, std::string_view arguments) {
  return add("X", fmt::format(R"("name":"{}","ts":{},"dur":{},"cat":"{}","args":{})", name,
                              microseconds(kEpochNs + start_ns), microseconds(dur_ns), category, arguments));
}

Trace& Trace::sample(std::string_view counter, std::int64_t ts_ns, std::int64_t value) {
  return add("C", fmt::format(R"("name":"{}","ts":{},"args":{{"value":{}}})", counter,
                              microseconds(kEpochNs + ts_ns), value));
}

Trace& Trace::flow_start(std::string_view type, std::int64_t id, std::int64_t ts_ns) {
  return add("s", fmt::format(R"("cat":"{}","id":{},"ts":{})", type, id, microseconds(kEpochNs + ts_ns)));
}

Trace& Trace::flow_end(std::string_view type, std::int64_t id, std::int64_t ts_ns) {
  return add("f", fmt::format(R"("cat":"{}","id":{},"ts":{})", type, id, microseconds(kEpochNs + ts_ns)));
}

void ViewerTest::import(bool defers) {
  profile::ImportRequest request{{scratch.path("in")}, scratch.path("store")};
  request.may_drop = true;
  if (defers) request.max_timelines = 0;
  Job own(2);
  import_profiles(request, own);
}

void ViewerTest::open(std::optional<profile::viewer::Baseline> baseline) {
  viewer.reset();
  viewer = std::make_unique<profile::viewer::Viewer>(
      profile::viewer::ViewerOptions{scratch.path("store"), "today", std::move(baseline)}, job);
}

void ViewerTest::import_and_open() {
  import();
  open();
}

json ViewerTest::ask(std::string_view route, std::string_view request) {
  const profile::viewer::Answer answer = viewer->answer(route, request, true);
  EXPECT_EQ(answer.status, 200) << route << " " << request << ": " << answer.body;
  return json::parse(answer.body);
}

std::string ViewerTest::refusal(std::string_view route, std::string_view request) {
  const profile::viewer::Answer answer = viewer->answer(route, request, true);
  if (answer.status == 200) return "200";
  return fmt::format("{} {}", answer.status, json::parse(answer.body).at("error").get<std::string>());
}

json ViewerTest::page(std::string_view source, std::string_view rest) {
  return ask("table", fmt::format(R"({{"source":{}{}}})", source, rest));
}

Rows ViewerTest::table(std::string_view source, std::string_view rest) {
  const json whole = page(source, rest);
  Rows cells;
  for (const json& column : whole.at("columns")) cells.push_back(column.at("name"));
  Rows lines{fmt::format("{}", fmt::join(cells, "|"))};
  for (const json& row : whole.at("rows")) {
    std::ranges::transform(row, cells.begin(), cell_text);
    lines.push_back(fmt::format("{}", fmt::join(cells, "|")));
  }
  return lines;
}

void ViewerTest::write_step(int rank, std::int64_t lead_ns) const {
  const auto at = [&](std::int64_t us) { return lead_ns + us * 1000; };
  Trace trace;
  trace.process("Python", 1).lane("Thread 1");  // 0
  trace.slice("ProfilerStep#1", at(0), 100'000, "cpu_op")
      .slice("train.py", at(10), 50'000, "python_function");
  trace.slice("aten::add", at(20), 10'000, "cpu_op", R"({"Input Dims":"2,3","id":9007199254740993})");
  trace.slice("aten::addmm", at(70), 10'000, "cpu_op").flow_start("async_npu", 1, at(20));
  trace.process("CANN", 2).lane("Thread 2");  // 1
  trace.slice("launch", at(22), 2000).slice("launch", at(72), 4000);
  trace.flow_start("HostToDevice", 1, at(22)).flow_start("HostToDevice", 2, at(73));
  trace.process("Ascend Hardware", 1024 + 3).lane("Stream 7");  // 2
  trace.slice("Add1", at(30), 10'000, "", R"({"connection_id":5})");
  trace.slice("Add2", at(40), 5000, "", R"({"connection_id":5})");
  trace.slice("MatMul1", at(80), 20'000, "", R"({"connection_id":6})");
  trace.flow_end("async_npu", 1, at(30))
      .flow_end("HostToDevice", 1, at(30))
      .flow_end("HostToDevice", 2, at(80));
  trace.process("Communication", 2048 + 3).lane("Group group_name_0 Communication");  // 3
  trace.slice("hcom_allReduce__612_0_1", at(45), 15'000);
  trace.lane("Plane 0").slice("Memcpy", at(46), 1000);            // 4
  trace.process("Overlap Analysis", 3072 + 3).lane("Computing");  // 5
  trace.slice("Computing", at(30), 15'000).slice("Computing", at(80), 20'000);
  trace.lane("Communication").slice("Communication", at(45), 15'000);            // 6
  trace.lane("Exposed").slice("Communication(Not Overlapped)", at(45), 15'000);  // 7
  trace.lane("Free").slice("Free", at(60), 20'000);                              // 8
  trace.process("HBM", 4096 + 3).sample("Read", at(1), 1).sample("Read", at(2), 5).sample("Read", at(90), 2);

  const std::string name = fmt::format("r{}", rank);
  const auto moment = [&](std::int64_t us) { return microseconds(kEpochNs + at(us)); };
  name_rank(name, rank);
  write_output(name, "trace_view.json", trace.text());
  write_output(
      name, "kernel_details.csv",
      fmt::format("Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Input Shapes,mac\n"
                  "Add1,Add,AI_VECTOR_CORE,{},10,8,2;3,0.5\nAdd2,Add,AI_VECTOR_CORE,{},5,8,N/A,N/A\n"
                  "MatMul1,MatMul,AI_CORE,{},20,20,4;4,0.75\n"
                  "hcom_allReduce__612_0_1,hcom_allReduce_,COMMUNICATION,{},15,N/A,N/A,N/A\n",
                  moment(30), moment(40), moment(80), moment(45)));
  write_output(name, "communication.json",
               fmt::format(R"json({{"step1":{{"collective":{{"hcom_allReduce__612_0_1@5862276093215481612":
                 {{"Communication Time Info":{{"Start Timestamp(us)":{},"Elapse Time(ms)":0.015}}}}}}}}}})json",
                           moment(45)));
}

}  // namespace ascendtool::test
