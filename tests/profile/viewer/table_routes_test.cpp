// The tables of one rank, its memory, and SQL.

#include <fmt/core.h>

#include <future>

#include "profile/sql/database.h"
#include "profile/viewer/server/api/lru_cache.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/server/api/viewed_store.h"
#include "profile/viewer/tables/query_table.h"
#include "profile/viewer/tables/slice_tables.h"
#include "profile/viewer/viewer_fixture.h"
#include "support/eventually.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr std::string_view kNumbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

class ViewerTables : public ViewerTest {
 protected:
  void open_step() {
    write_step(0);
    import_and_open();
  }

  void open_memory(std::string_view stream) {
    write_output("r0", "memory_record.csv",
                 fmt::format("Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Stream Ptr\n"
                             "PTA,1700000000000030,1,4,{0}\nPTA,1700000000000010,3,4,{0}\nPTA,,1,4,{0}\n"
                             "GE,1700000000000020,2,2,{0}\nPTA+GE,1700000000000020,5,6,{0}\n"
                             "APP,1700000000000040,0,9,\n",
                             stream));
    write_output("r0", "operator_memory.csv",
                 "Name,Size(KB),Allocation Time(us),Release Time(us)\n"
                 "aten::add,1,1700000000000025,1700000000000050\naten::mm,4,1700000000000075,\nold,2,,\n");
    open_step();
  }

  /// "COMPONENT MEASURE" of each.
  Rows curves(std::string_view by) {
    const json memory = ask("memory", fmt::format(R"({{"card":1,"width":100,"by":"{}"}})", by));
    Rows names;
    for (const json& curve : memory.at("curves"))
      names.push_back(curve.value("component", "") + " " + curve.value("measure", ""));
    return names;
  }

  static std::string query(std::string_view text) { return json{{"kind", "sql"}, {"text", text}}.dump(); }

  /// Returns once it is running, and so has the catalogue locked.
  std::future<std::string> start_endless_query() {
    std::future<std::string> ended = std::async(std::launch::async, [this] {
      return refusal("table", R"({"job":"endless", "source":{"kind":"sql", "text":
        "WITH RECURSIVE n(i) AS (SELECT entry FROM entry UNION ALL SELECT i FROM n) SELECT count(*) FROM n"}})");
    });
    profile::sql::Database catalogue(scratch.path("store/catalogue.db"), profile::sql::Access::kShared, "");
    catalogue.execute("PRAGMA busy_timeout = 0");
    // A short read locks it too, so only a lock that is met many times in a row is the query's.
    int refusals = 0;
    EXPECT_TRUE(eventually([&] {
      try {
        catalogue.execute("BEGIN EXCLUSIVE; ROLLBACK");
        refusals = 0;
      } catch (const FileError&) {
        ++refusals;
      }
      return refusals == 10;
    }));
    return ended;
  }
};

TEST_F(ViewerTables, TotalsTheSlicesOfAnArea) {
  open_step();
  constexpr std::string_view kArea =
      R"({"kind":"slice_totals","scopes":[{"card":1,"lanes":[0,1],"from_ns":65000,"to_ns":73000}]})";
  EXPECT_THAT(table(kArea), ElementsAre("name|total_ns|self_ns|average_ns|max_ns|min_ns|count",
                                        "ProfilerStep#1|100000|40000|100000|100000|100000|1",
                                        "aten::addmm|10000|10000|10000|10000|10000|1",
                                        "launch|4000|4000|4000|4000|4000|1"));
  EXPECT_TRUE(has(page(kArea), R"({"totals":[null,114000,54000,38000,100000,4000,3], "count":3})"));
}

TEST_F(ViewerTables, ListsSlicesAndHitsWithTheirPlaces) {
  open_step();
  EXPECT_TRUE(has(page(R"({"kind":"slices","scopes":[{"card":1}],"name":"launch"})"), R"({"is_cut":false,
    "columns":[{"kind":"text"}, {"kind":"moment"}, {"kind":"duration"}, {"kind":"card"}, {"kind":"text"}, {}],
    "rows":[["launch",22000,2000,1,"CANN","Thread 2"], ["launch",72000,4000,1,"CANN","Thread 2"]],
    "places":[{"card":1, "raw_ns":"1700000000000022000", "dur_ns":2000, "lane":1, "depth":0}, {}]})"));
  EXPECT_THAT(
      table(R"({"kind":"hits","card":1,"search":{"text":"add"}})", R"(,"offset":2,"limit":5)"),
      ElementsAre("name|start_ns|dur_ns|entry|process|thread", "Add2|40000|5000|1|Ascend Hardware|Stream 7",
                  "aten::addmm|70000|10000|1|Python|Thread 1"));
}

TEST_F(ViewerTables, CutsAListOfTooManySlices) {
  open_step();
  profile::viewer::ViewedStore store(scratch.path("store"));
  const std::array scopes{profile::viewer::Scope{1, store.timeline(store.listing()->rank(1)), {0}}};
  EXPECT_FALSE(slices_table(scopes, std::nullopt, 4).is_cut);
  EXPECT_TRUE(slices_table(scopes, std::nullopt, 3).is_cut);
  EXPECT_EQ(slices_table(scopes, std::nullopt, 3).rows(), 3);
}

TEST_F(ViewerTables, SumsUpTheSystem) {
  open_step();
  EXPECT_THAT(table(R"({"kind":"overall","card":1})"),
              ElementsAre("device|part|total_ns|share", "3|computing|35000|0.5", "3|exposed|15000|0.2143",
                          "3|free|20000|0.2857", "3|end_to_end|70000|1"));
  EXPECT_THAT(table(R"({"kind":"overall","card":1,"from_ns":40000,"to_ns":50000})"),
              ElementsAre(kHeader, "3|computing|5000|0.5", "3|exposed|5000|0.5", "3|free|0|0",
                          "3|end_to_end|10000|1"));
  EXPECT_THAT(
      table(R"({"kind":"summary","card":1,"of":"cann"})"),
      ElementsAre("name|share|total_ns|count|average_ns|min_ns|max_ns", "launch|1|6000|2|3000|2000|4000"));
  EXPECT_THAT(
      table(R"({"kind":"summary","card":1,"of":"hardware","from_ns":41000})"),
      ElementsAre(kHeader, "MatMul1|0.8|20000|1|20000|20000|20000", "Add2|0.2|5000|1|5000|5000|5000"));
  EXPECT_THAT(table(R"({"kind":"summary","card":1,"of":"communication"})"),
              ElementsAre(kHeader, "hcom_allReduce__612_0_1|1|15000|1|15000|15000|15000"));
}

TEST_F(ViewerTables, GroupsOperatorsAndOpensTheirKernels) {
  open_step();
  EXPECT_THAT(table(R"({"kind":"operators","card":1,"by":"type"})"),
              ElementsAre("type|count|total_ns|share|average_ns|max_ns|min_ns",
                          "MatMul|1|20000|0.5714|20000|20000|20000", "Add|2|15000|0.4286|7500|10000|5000"));
  EXPECT_THAT(table(R"({"kind":"operators","card":1,"by":"shape","top":1})"),
              ElementsAre(kHeader, "MatMul1|4;4|AI_CORE|1|20000|0.5714|20000|20000|20000"));
  EXPECT_THAT(table(R"({"kind":"operators","card":1,"by":"communication_type"})"),
              ElementsAre(kHeader, "hcom_allReduce_|1|15000|1|15000|15000|15000"));
  EXPECT_THAT(
      table(R"({"kind":"kernels","card":1,"type":"Add"})"),
      ElementsAre("name|type|core|start_ns|dur_ns|step|blocks|input_shapes|launch|launch_ns|operator|mac",
                  "Add1|Add|AI_VECTOR_CORE|30000|10000|1|8|2;3|launch|22000|aten::add|0.5",
                  "Add2|Add|AI_VECTOR_CORE|40000|5000|1|8|-|-|-|-|-"));
  EXPECT_THAT(table(R"({"kind":"kernels","card":1,"input_shapes":null})"),
              ElementsAre(kHeader, HasSubstr("Add2")));
  EXPECT_THAT(table(R"({"kind":"kernels","card":1,"from_ns":90000})"),
              ElementsAre(kHeader, HasSubstr("MatMul1")));
  EXPECT_THAT(table(R"({"kind":"kernels","card":1,"communication":true})"),
              ElementsAre(kHeader, HasSubstr("hcom")));
}

TEST_F(ViewerTables, ShowsTheSecondaryTablesOfARankWithoutKernels) {
  write_output("a", "trace_view.json", trace_of("a"));
  write_output("a", "api_statistic.csv", "API Name,Count,Time(us)\nlaunch,2,1.5\n");
  import_and_open();
  EXPECT_TRUE(has(ask("profile"), R"({"tabs":["timeline","operator","sql"]})"));
  EXPECT_TRUE(has(ask("tables", R"({"card":1})"), R"(["api_statistic"])"));
  EXPECT_THAT(table(R"({"kind":"stored","card":1,"table":"api_statistic"})"),
              ElementsAre("name|count|total_ns", "launch|2|1500"));
}

TEST_F(ViewerTables, CountsMomentsFromTheFirstRecordOfARankWithoutATimeline) {
  write_output("a", "step_trace.csv", "Iteration ID,FP Start(us)\n1,1700000000000001\n2,1700000000000005\n");
  import_and_open();
  EXPECT_THAT(table(R"({"kind":"stored","card":1,"table":"step_trace"})"),
              ElementsAre(kHeader, "1|0", "2|4000"));
}

TEST_F(ViewerTables, DrawsMemoryByEachGrouping) {
  open_memory("7");
  EXPECT_THAT(curves("overall"), ElementsAre("PTA+GE allocated", "PTA+GE reserved", "APP reserved"));
  EXPECT_THAT(curves("stream"), ElementsAre("GE allocated", "GE reserved", "PTA allocated", "PTA reserved"));
  EXPECT_TRUE(has(ask("memory", R"({"card":1,"width":100,"by":"component"})"), R"({"by":"component",
    "groupings":["overall","stream","component"], "extent":{"from_ns":10000, "to_ns":40000}, "curves":[{}, {},
      {"component":"PTA", "stream":null, "device":null, "measure":"allocated", "peak_bytes":3072, "peak_ns":10000,
       "samples":[10000,3072,3072,3072, 30000,1024,1024,1024]}, {}, {"component":"APP", "peak_bytes":9216}]})"));
}

TEST_F(ViewerTables, FallsBackFromAGroupingThatTheRankLacks) {
  open_memory("");
  for (const std::string_view by : {"stream", "static"}) {
    EXPECT_TRUE(has(ask("memory", fmt::format(R"({{"card":1,"width":9,"by":"{}"}})", by)),
                    R"({"by":"overall", "groupings":["overall","component"], "curves":[{}, {}, {}]})"));
  }
}

TEST_F(ViewerTables, FiltersAllocationsAndFindsPeaks) {
  open_memory("");
  EXPECT_THAT(table(R"({"kind":"allocations","card":1,"from_ns":60000,"to_ns":80000})"),
              ElementsAre("name|bytes|start_ns", "aten::mm|4096|75000", "old|2048|-"));
  EXPECT_THAT(table(R"({"kind":"allocations","card":1,"name":"ATEN","max_bytes":4095})"),
              ElementsAre(kHeader, "aten::add|1024|25000|50000"));
  EXPECT_THAT(table(R"({"kind":"memory_peaks","card":1})"),
              ElementsAre("component|device|peak_bytes|ts_ns|of", "APP|-|9216|40000|pool",
                          "PTA+GE|-|6144|20000|pool", "PTA|-|4096|10000|pool", "GE|-|2048|20000|pool"));
}

TEST_F(ViewerTables, DrawsAStaticGraphByItsNodes) {
  write_output("a", "static_op_mem.csv",
               "Op Name,Graph ID,Node Index Start,Node Index End,Size(KB)\n"
               "TOTAL,1,0,9,99\nweights,1,0,4294967295,1\nscratch,1,2,4,2\n");
  import_and_open();
  EXPECT_TRUE(
      has(ask("memory", R"({"card":1,"width":100})"), R"({"by":"static", "groupings":["static"], "curves":[
    {"component":"1", "peak_bytes":3072, "peak_ns":2,
     "samples":[0,1024,1024,1024, 2,3072,3072,3072, 5,1024,1024,1024]}]})"));
  EXPECT_THAT(table(R"({"kind":"static_allocations","card":1,"from_ns":5})"),
              ElementsAre(kHeader, "weights|1024|1|0|4294967295"));
}

TEST_F(ViewerTables, RunsSqlWhoseRowsLeadToTheTimeline) {
  write_step(1, 5000);
  open_step();
  EXPECT_TRUE(
      has(page(query("SELECT rank, start_ns, x'0aff', 0.5 FROM kernel WHERE name = 'Add2' AND rank = 1")),
          R"({"columns":[{"name":"rank", "kind":"any"}, {}, {}, {}],
                      "rows":[[1,"1700000000000045000","0aff",0.5]],
                      "places":[{"card":2, "raw_ns":"1700000000000045000"}]})"));
  EXPECT_TRUE(has(page(query("SELECT start_ns FROM kernel LIMIT 1")), R"({"places":[null]})"));
  EXPECT_EQ(ask("schema").at(0).at("name"), "slice");
}

TEST_F(ViewerTables, RefusesSqlThatIsWrongWritesOrIsTooLarge) {
  open_step();
  const auto refused = [&](std::string_view text) {
    return refusal("table", R"({"source":)" + query(text) + "}");
  };
  EXPECT_EQ(refused("DELETE FROM marker"), "400 a query may only read the store");
  EXPECT_EQ(refused("SELECT * FROM qqqqqqqq"), "400 no such table: qqqqqqqq");
  EXPECT_EQ(refused("SELECT zeroblob(100000000)"),
            "400 the query makes a cell of more than 16 MiB; profile-query has no such limit");
  EXPECT_TRUE(has(page(query(std::string(kNumbers) + "SELECT i FROM n"), R"(,"offset":999999)"),
                  R"({"count":1000000, "is_cut":true, "rows":[[1000000]]})"));
}

TEST_F(ViewerTables, CutsAQueryAtTheRowThatPassesItsBytes) {
  open_step();
  const auto kept_within = [&](std::size_t bytes) {
    // Each row takes 9 bytes for its cell, and 91 for a text of its own.
    const auto table = profile::viewer::query_table(
        scratch.path("store"), std::string(kNumbers) + "SELECT printf('%091d', i) FROM n LIMIT 10",
        [] { return false; }, bytes);
    return std::pair(table.rows(), table.is_cut);
  };
  EXPECT_EQ(kept_within(499), std::pair(5UL, true));
  EXPECT_EQ(kept_within(500), std::pair(6UL, true));
  EXPECT_EQ(kept_within(900), std::pair(10UL, false));
}

TEST_F(ViewerTables, RefusesAPageOfTooMuchText) {
  open_step();
  const std::string source = query(std::string(kNumbers) + "SELECT hex(zeroblob(1 << 19)) FROM n LIMIT 257");
  EXPECT_THAT(refusal("table", R"({"limit":257, "source":)" + source + "}"),
              HasSubstr("400 these rows hold more than 256 MiB of text"));
  EXPECT_THAT(page(source, R"(,"limit":1)")["rows"], SizeIs(1));
}

TEST_F(ViewerTables, DrawsLongCurvesWithGapsAndFindsTheFirstPeak) {
  // The only active bytes are in record 700, and the allocated ones peak in records 300 and 900.
  std::string records = "Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Total Active(KB)\n";
  for (int i = 0; i < 1024; ++i) {
    records += fmt::format("PTA,{},{},{},{}\n", kEpochNs / 1000 + i, i % 600 == 300 ? 9 : i % 2, i,
                           i == 700 ? "3" : "");
  }
  write_output("a", "memory_record.csv", records);
  import_and_open();
  EXPECT_TRUE(has(ask("memory", R"({"card":1,"width":2,"from_ns":0,"to_ns":2000000})"), R"({"curves":[
    {"peak_bytes":9216, "peak_ns":300000, "samples":[0,0,9216,1024, 1000000,0,1024,1024]},
    {"peak_ns":1023000, "samples":[0,0,1022976,1022976, 1000000,1024000,1047552,1047552]},
    {"peak_ns":700000, "samples":[700000,3072,3072,3072]}]})"));
  EXPECT_THAT(table(R"({"kind":"memory_peaks","card":1})"),
              ElementsAre(kHeader, "PTA|-|1047552|1023000|pool"));
}

TEST_F(ViewerTables, SavesAMarkerWhileAQueryRunsAndThenCancelsThat) {
  open_step();
  std::future<std::string> endless = start_endless_query();
  EXPECT_EQ(refusal("markers/save", R"({"name":"","colour":"#000000","start_ns":"1"})"), "200");
  ask("cancel", R"({"job":"endless"})");
  EXPECT_EQ(endless.get(), "400 the query was cancelled");
  EXPECT_THAT(table(query("SELECT start_ns FROM marker")), ElementsAre(kHeader, "1"));
}

TEST_F(ViewerTables, ExportsASortedTableWithRawMomentsAndNoFormulas) {
  write_output("a", "kernel_details.csv",
               "Name,Start Time(us),Duration(us)\n=1+1,1700000000000001,1\n\"a,b\",1700000000000002,2\n");
  import_and_open();
  const profile::viewer::Answer csv = viewer->answer(
      "table.csv", R"({"source":{"kind":"kernels","card":1},"sort":{"column":3,"descending":true}})", false);
  EXPECT_EQ(csv.type, "text/csv; charset=utf-8");
  EXPECT_EQ(csv.body,
            "name,type,start_ns,dur_ns\n\"a,b\",\"a,b\",1700000000000002000,2000\n"
            "'=1+1,'=1+1,1700000000000001000,1000\n");
}

TEST(RunningQueries, StopsTheOldestOfTooManyAndAllOnClosing) {
  profile::viewer::RunningQueries queries;
  std::vector<std::shared_ptr<const std::atomic<bool>>> flags(9);
  for (auto& flag : flags) flag = queries.start("");
  EXPECT_TRUE(*flags[0]);
  EXPECT_FALSE(*flags[1]);
  queries.close();
  EXPECT_TRUE(*flags[1]);
  EXPECT_TRUE(*queries.start(""));
}

TEST(RunningQueries, RemembersOnceACancelThatCameFirst) {
  profile::viewer::RunningQueries queries;
  queries.cancel("early");
  EXPECT_FALSE(*queries.start("other"));
  EXPECT_TRUE(*queries.start("early"));
  EXPECT_FALSE(*queries.start("early"));
}

TEST(LruCache, ForgetsTheOldestBeyondItsCountOrItsBytes) {
  struct Sized {
    std::size_t size;
    std::size_t bytes() const { return size; }
  };
  profile::viewer::LruCache<Sized> recent(3, 100);
  std::string made;
  const auto get = [&](const std::string& key, std::size_t size) {
    recent.get(key, [&] {
      made += key;
      return Sized{size};
    });
  };
  for (const char* const key : {"a", "b", "c", "a", "d", "a", "b"}) get(key, 10);
  EXPECT_EQ(std::exchange(made, ""), "abcdb");
  for (const char* const key : {"x", "x", "b", "y", "y", "x"}) get(key, 90);
  EXPECT_EQ(made, "xyx");
}

}  // namespace
}  // namespace ascendtool::test
