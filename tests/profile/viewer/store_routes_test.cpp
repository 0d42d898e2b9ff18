// The store as a whole: its ranks, their parsing, its markers, its baseline, and what is refused.

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>

#include "profile/diff/diff.h"
#include "profile/import/deferred.h"
#include "profile/import/import.h"
#include "profile/store/store_folder.h"
#include "profile/viewer/viewer_fixture.h"
#include "support/eventually.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

/// Takes the right to write from all in a folder, and while it lives from root too.
class ReadOnly {
 public:
  explicit ReadOnly(std::string folder) : folder_(std::move(folder)) {
    constexpr uid_t kNobody = 65534;
    set_rights(static_cast<fs::perms>(0555));
    if (is_root_) is_in_force_ = ::setresuid(kNobody, kNobody, 0) == 0;
  }
  ReadOnly(const ReadOnly&) = delete;
  ReadOnly& operator=(const ReadOnly&) = delete;
  ~ReadOnly() {
    if (is_root_) std::ignore = ::setresuid(0, 0, 0);
    set_rights(fs::perms::owner_all);
  }

  bool is_in_force() const { return is_in_force_; }

 private:
  void set_rights(fs::perms rights) const {
    fs::permissions(folder_, rights);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_))
      fs::permissions(entry, rights);
  }

  std::string folder_;
  bool is_root_ = ::geteuid() == 0;
  bool is_in_force_ = true;
};

class ViewerStore : public ViewerTest {
 protected:
  ViewerStore() {
    job.inform = job.warn = [this](const std::string& message) { told.push_back(message); };
  }
  ~ViewerStore() override { viewer.reset(); }

  void open_deferred() {
    import(true);
    open();
  }

  /// The status once no rank waits any more.
  json parsed(std::string_view ranks) {
    ask("parse", fmt::format(R"({{"cards":{}}})", ranks));
    EXPECT_TRUE(eventually([&] { return ask("status").at("parsing").empty(); }));
    return ask("status");
  }

  /// Each value of the request in turn becomes each of some that it should not be.
  void expect_no_failure_for_any_change(std::string_view route, const json& request) {
    const json values = json::parse(R"([null, true, -1, 0.5, 1e300, -1e300, 9223372036854775807,
      -9223372036854775808, 18446744073709551615, "", "-4000000000000000000", [], [[]], {}])");
    EXPECT_EQ(refusal(route, request.dump()), "200") << route << request;
    const json leaves = request.flatten();
    for (const auto& leaf : leaves.items()) {
      for (json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
        for (const json& value : values) {
          json changed = request;
          changed[place] = value;
          EXPECT_THAT(refusal(route, changed.dump()), AnyOf("200", StartsWith("400 "))) << route << changed;
        }
      }
    }
  }

  Rows told;
};

TEST_F(ViewerStore, DescribesItsRanksAndProblems) {
  write_step(0, 7);
  write_rank(1);
  write_output("r2", "trace_view.json", R"([{"ph":"f","cat":"a","id":1,"pid":1,"tid":1,"ts":1700000000000000},
    {"ph":"X","name":"a","pid":2,"tid":1,"ts":1700000000000001,"dur":1}, {"ph":"X","na)");
  import_and_open();
  EXPECT_TRUE(has(ask("profile"), R"({"name":"today", "revision":1, "origin_ns":"1700000000000000007",
    "tabs":["summary","advice","timeline","operator","memory","communication","sql"], "saves_markers":true, "baseline":null,
    "cards":[{"card":1, "rank":0, "capture":0, "kind":"pytorch", "source":"text", "host":null, "is_parsed":true,
              "kernels":3, "memory":null, "timeline":{"origin_ns":"1700000000000000007", "last_ns":100000,
                                                      "slices":16, "flows":{"HostToDevice":2, "async_npu":1}}},
             {"devices":[4], "memory":{"peak_allocated_bytes":3145728, "peak_reserved_bytes":4194304}},
             {"rank":null}],
    "problems":[{"code":"truncated", "is_loss":true}, {"code":"unmatched_flows", "is_loss":false}]})"));
}

TEST_F(ViewerStore, TellsAtItsStartWhatTheImportLostOrLeftUndone) {
  write_rank(0);
  import_and_open();
  EXPECT_THAT(told, IsEmpty());
  const std::string first = write_output("r0", "communication.json", "{");
  write_output("r1", "trace_view.json", "no JSON");
  import();
  write_database("store/catalogue.db", "UPDATE property SET value = 0 WHERE key = 'is_complete'");
  open();
  EXPECT_THAT(told, ElementsAre(HasSubstr("store: its import is running or was cut off"),
                                testing::AllOf(StartsWith(first), HasSubstr("(and 1 more, under Problems"))));
}

TEST_F(ViewerStore, ShowsTheOtherRanksIfTheFileOfOneIsCutShort) {
  write_step(0);
  write_step(1);
  import();
  const std::string file = scratch.path("store/ranks/" + scratch.list("store/ranks").at(0));
  for (const std::uintmax_t size : {9000, 0}) {
    fs::resize_file(file, size);
    told.clear();
    open();
    EXPECT_THAT(told, ElementsAre(StartsWith(file + ": is cut short or missing")));
    EXPECT_TRUE(has(ask("profile"), R"({"cards":[{"timeline":null}, {"timeline":{}}]})"));
    const json outlines = ask("outlines", R"({"cards":[1,2]})");
    EXPECT_THAT(outlines[0]["processes"], IsEmpty());
    EXPECT_THAT(outlines[1]["processes"], testing::Not(IsEmpty()));
  }
  import();
  EXPECT_TRUE(has(ask("profile"), R"({"cards":[{"timeline":{}}, {"timeline":{}}]})"));
}

TEST_F(ViewerStore, RefusesALaneOfMoreRowsThanSlices) {
  write_step(0);
  import();
  write_database("store/ranks/" + scratch.list("store/ranks").at(0), "UPDATE lane SET depths = 1 << 60");
  open();
  EXPECT_THAT(refusal("outlines", R"({"cards":[1]})"), testing::MatchesRegex("500 .*damaged.*"));
}

TEST_F(ViewerStore, KeepsMarkersInTimeOrderAcrossRestartsAndImports) {
  write_step(0);
  import_and_open();
  ask("markers/save", R"({"name":"late","colour":"#1f66d1","start_ns":"1700000000000000009"})");
  ask("markers/save", R"({"name":"gone","colour":"#000000","start_ns":"3"})");
  ask("markers/save", R"({"name":"old","colour":"#000000","start_ns":"1"})");
  ask("markers/save", R"({"marker":3,"name":"<b>'","colour":"#FFFFFF","start_ns":"1","end_ns":"2"})");
  EXPECT_THAT(ask("markers/delete", R"({"markers":[2,99]})"), SizeIs(2));
  EXPECT_THAT(ask("markers/delete", R"({"markers":[]})"), SizeIs(2));
  EXPECT_EQ(ask("status")["revision"], 1);
  write_step(1);
  import_and_open();
  EXPECT_TRUE(
      has(ask("markers"), R"([{"marker":3, "name":"<b>'", "colour":"#FFFFFF", "start_ns":"1", "end_ns":"2"},
                                      {"marker":1, "start_ns":"1700000000000000009", "end_ns":null}])"));
}

TEST_F(ViewerStore, NeverGivesAMarkerTheIdOfADeletedOne) {
  write_step(0);
  import();
  write_database("store/catalogue.db",
                 "INSERT INTO marker VALUES (7, 'of the first release', '#000000', 1, 2)");
  open();
  EXPECT_TRUE(has(ask("markers"), R"([{"marker":7, "card":null, "process":null}])"));
  ask("markers/delete", R"({"markers":[7]})");
  import_and_open();
  ask("markers/save", R"({"name":"new","colour":"#000000","start_ns":"3","card":1,"process":2})");
  EXPECT_TRUE(has(ask("markers/delete", R"({"markers":[7]})"), R"([{"marker":8, "card":1, "process":2}])"));
}

TEST_F(ViewerStore, ViewsAStoreThatCannotBeWritten) {
  write_step(0);
  write_step(1);
  open_deferred();
  parsed("[1]");
  ask("markers/save", R"({"name":"stored","colour":"#000000","start_ns":"1"})");
  viewer.reset();
  told.clear();
  const ReadOnly read_only(scratch.path());
  if (!read_only.is_in_force()) GTEST_SKIP() << "root cannot become another user here";
  open();
  EXPECT_THAT(told,
              ElementsAre(HasSubstr("store: is read-only"), "1 rank will be parsed when the page asks"));
  EXPECT_EQ(ask("profile")["saves_markers"], false);
  EXPECT_THAT(ask("markers/save", R"({"name":"passing","colour":"#000000","start_ns":"2"})"), SizeIs(2));
  EXPECT_THAT(table(R"({"kind":"kernels","card":1})"), SizeIs(1 + 3));
  EXPECT_TRUE(has(parsed("[2]"), R"({"failed":[{"card":2}]})"));
  EXPECT_THAT(rows("SELECT name FROM marker"), ElementsAre("stored"));
  viewer.reset();
}

TEST_F(ViewerStore, FollowsAnImportThatReplacesARank) {
  write_output("a", "kernel_details.csv", "Name,Duration(us)\nbefore,1\n");
  import_and_open();
  write_output("a", "kernel_details.csv", "Name,Duration(us)\nlater,2\n");
  import();
  EXPECT_THAT(table(R"({"kind":"kernels","card":1})"), ElementsAre("name|type|dur_ns", "later|later|2000"));
  fs::remove_all(scratch.path("store/ranks"));
  EXPECT_THAT(refusal("tables", R"({"card":1})"), StartsWith("500 " + scratch.path("store/ranks/1-")));
}

TEST_F(ViewerStore, ParsesDeferredRanksOnRequest) {
  write_rank(0);
  write_rank(1);
  open_deferred();
  EXPECT_TRUE(has(ask("profile"),
                  R"({"tabs":["summary","advice","timeline","operator","memory","communication","sql"],
    "origin_ns":null, "cards":[{"is_parsed":false, "timeline":null}, {"is_parsed":false}]})"));
  EXPECT_TRUE(has(ask("outlines", R"({"cards":[2]})"), R"([{"processes":[]}])"));
  EXPECT_TRUE(has(parsed("[2]"), R"({"revision":2, "failed":[]})"));
  EXPECT_TRUE(has(ask("profile"), R"({"cards":[{"is_parsed":false}, {"is_parsed":true, "kernels":3}]})"));
  EXPECT_THAT(table(R"({"kind":"rank_calls","cluster":1})"), SizeIs(1 + 2));
  EXPECT_EQ(parsed("[2]")["revision"], 2);
  open_deferred();
  EXPECT_TRUE(has(ask("profile"), R"({"cards":[{"is_parsed":false}, {"is_parsed":true}]})"));
  import();
  EXPECT_TRUE(has(ask("profile"), R"({"cards":[{"is_parsed":true}, {"is_parsed":true}]})"));
}

TEST_F(ViewerStore, IsFreeForAnImportWhenTheLastParsingIsSaidToHaveEnded) {
  write_rank(0);
  import(true);
  Workers workers(1);
  int ends = 0;
  const auto import_again = [&](std::int64_t, const std::string&) {
    EXPECT_NO_THROW(import());
    ++ends;
  };
  profile::parse_deferred(scratch.path("store"), {1}, workers, {[](std::int64_t, double) {}, import_again});
  EXPECT_EQ(ends, 1);
}

TEST_F(ViewerStore, HasTheStepsOfParsedTimelinesOnceTheParsingHasEnded) {
  for (int rank = 0; rank < 3; ++rank) write_step(rank);
  open_deferred();
  parsed("[1,2]");
  EXPECT_THAT(table(R"({"kind":"rank_times","cluster":1})"), SizeIs(1 + 2));
  parsed("[3]");
  EXPECT_THAT(table(R"({"kind":"rank_times","cluster":1})"), SizeIs(1 + 3));
}

TEST_F(ViewerStore, DerivesTheClusterAgainFromFilesThatChangedBeforeTheirParsing) {
  write_rank(0);
  write_rank(1);
  write_output("r1", "communication.json", "{");
  open_deferred();
  EXPECT_TRUE(has(ask("profile"), R"({"problems":[{"code":"unreadable"}]})"));
  write_rank(1, "in", 40);
  parsed("[2]");
  EXPECT_TRUE(has(ask("cluster", R"({"cluster":1})"), R"({"findings":[{"ranks":[1], "delay_ns":80000}]})"));
  EXPECT_THAT(ask("profile")["problems"], IsEmpty());
}

TEST_F(ViewerStore, LeavesARankUnparsedWhoseFilesAreGoneOrDamaged) {
  for (int rank = 0; rank < 3; ++rank) write_rank(rank);
  const std::string damaged = write_output("r3", "trace_view.json", "no JSON");
  open_deferred();
  fs::rename(scratch.path("in/r0_ascend_pt"), scratch.path("away"));
  for (const std::string& name : scratch.list("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT"))
    fs::remove(scratch.path("in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT/" + name));
  const json failed = parsed("[1,2,3,4]")["failed"];
  ASSERT_TRUE(has(failed, R"([{"card":1}, {"card":2}, {"card":4}])"));
  EXPECT_THAT(failed[2].value("message", ""), StartsWith(damaged));
  EXPECT_THAT(rows("SELECT count(*) FROM step"), ElementsAre("6"));
  fs::rename(scratch.path("away"), scratch.path("in/r0_ascend_pt"));
  EXPECT_TRUE(has(parsed("[1]"), R"({"failed":[{"card":2}, {"card":4}]})"));
}

TEST_F(ViewerStore, ParsesARankByTheNameOfItsLink) {
  scratch.make_folder("in");
  fs::create_symlink(scratch.write("blobs/5f2a", trace_of("linked")), scratch.path("in/trace_view.json"));
  open_deferred();
  EXPECT_THAT(parsed("[1]")["failed"], IsEmpty());
  EXPECT_THAT(rows("SELECT name FROM slice"), ElementsAre("linked"));
}

TEST_F(ViewerStore, StillWarnsOfAnUnreadableDatabaseOnceItsTextIsParsed) {
  write_rank(0);
  write_output("r0", "ascend_pytorch_profiler_0.db", "no database");
  open_deferred();
  parsed("[1]");
  EXPECT_TRUE(has(ask("profile"),
                  R"({"cards":[{"source":"text", "kernels":3}], "problems":[{"code":"unreadable"}]})"));
}

TEST_F(ViewerStore, WaitsToParseWhileAnotherProcessHoldsTheStore) {
  write_rank(0);
  open_deferred();
  std::optional<profile::StoreFolder> other(scratch.path("store"));
  std::atomic<bool> is_waiting = false;
  job.inform = [&](const std::string& message) {
    EXPECT_THAT(message, StartsWith("waiting to parse ranks until another process"));
    is_waiting = true;
  };
  ask("parse", R"({"cards":[1]})");
  EXPECT_TRUE(eventually([&] { return is_waiting.load(); }));
  EXPECT_TRUE(has(ask("status"), R"({"parsing":[{"card":1, "done":0}], "failed":[]})"));
  other.reset();
  EXPECT_TRUE(has(parsed("[]"), R"({"revision":2, "failed":[]})"));
}

TEST_F(ViewerStore, CanBeStoppedWithinADatabase) {
  struct Stop {};
  write_database("in/msprof_1.db", R"(CREATE TABLE TASK AS WITH RECURSIVE n(i) AS
    (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000) SELECT i AS startNs, i AS endNs FROM n)");
  job.progress = [](std::size_t done, std::size_t total) {
    if (done > 0 && done < total) throw Stop();
  };
  EXPECT_THROW(profile::import_profiles({{scratch.path("in")}, scratch.path("store")}, job), Stop);
}

TEST_F(ViewerStore, DiffersFromItsBaselineAsOnTheCommandLine) {
  write_rank(0, "before");
  write_rank(1, "before");
  write_rank(0, "in", 10);
  write_rank(1, "in", 30);
  import_and_open();
  EXPECT_THAT(refusal("diff", "{}"), StartsWith("400 there is no baseline"));
  EXPECT_TRUE(
      has(ask("diff", R"({"card":2,"against":1})"), R"({"step_ns":{"before":110000, "after":130000}})"));
  profile::viewer::Baseline baseline{"before"};
  baseline.overview = overview_at(scratch.path("before"), profile::Source::kDatabase, baseline.warnings, job);
  open(baseline);
  EXPECT_EQ(ask("profile")["baseline"], "before");
  EXPECT_EQ(ask("diff")["slower_percent"], 30);
  ASSERT_EQ(run("profile-diff before store --json"), 0) << last;
  json printed = json::parse(last.out);
  for (const profile::GroupingNames& names : profile::kGroupings) printed.erase(std::string(names.json_key));
  EXPECT_EQ(ask("diff"), printed);
}

TEST_F(ViewerStore, SaysWhereverFiguresLackUnparsedRanks) {
  write_rank(0);
  import(true);
  open(profile::viewer::Baseline{"empty"});
  EXPECT_TRUE(
      has(ask("diff"), R"({"warnings":[{"code":"unparsed", "path":"today"}, {"code":"incomplete"}]})"));
  EXPECT_EQ(run("profile-diff in store"), 3);
  EXPECT_THAT(last.err, HasSubstr("1 rank are not parsed yet"));
  EXPECT_EQ(run("profile-query store --tables"), 0);
  EXPECT_THAT(last.err, HasSubstr("1 rank are not parsed yet"));
}

TEST_F(ViewerStore, SaysWhatIsWrongWithARequest) {
  write_step(0);
  import_and_open();
  EXPECT_EQ(refusal("nothing", "{}"), "404 there is no such route");
  EXPECT_EQ(viewer->answer("markers/delete", R"({"markers":[]})", false).status, 405);
  EXPECT_EQ(refusal("profile", "[]"), "400 the request is no JSON object");
  EXPECT_EQ(refusal("profile", R"({"a":1e999})"), "400 the request has a number that is too large");
  for (const auto& [text, byte] :
       {std::pair("{", 2), {"{} {}", 4}, {R"({"a":1,})", 8}, {"{\"a\":\"\xff\"}", 7}})
    EXPECT_EQ(refusal("profile", text),
              fmt::format("400 the request stops being JSON in UTF-8 at byte {}", byte));
  EXPECT_EQ(refusal("profile", R"({"a":)" + std::string(100'000, '[')),
            "400 the request is nested more than 16 deep");
  json members;
  for (int i = 0; i < 100; ++i) members[fmt::format("{}:", i)] = {{"inner", 1}};
  EXPECT_EQ(refusal("profile", members.dump()), "200");
  members["further"] = 1;
  EXPECT_EQ(refusal("profile", members.dump()), "400 an object of the request has more than 100 members");
  EXPECT_EQ(refusal("outlines", json{{"cards", std::vector(2001, 1)}}.dump()),
            "400 cards must be a list of at most 2000 items");
  const json rank{{"card", 1}, {"from_ns", 0}, {"to_ns", 9}};
  EXPECT_EQ(refusal("flows",
                    json{{"width", 1}, {"cards", std::vector(2000, rank)}, {"types", Rows(51, "a")}}.dump()),
            "400 types must be a list of at most 50 items");
  EXPECT_EQ(refusal("profile", R"({"a":"\")" + std::string(100, '[') + R"("})"), "200");
  EXPECT_EQ(refusal("outlines", R"({"cards":[9]})"), "400 there is no rank with entry 9");
  EXPECT_EQ(refusal("outlines", R"({"cards":["1"]})"), "400 cards[] must be a whole number");
  EXPECT_EQ(refusal("overview", R"({"card":1,"width":16385})"), "400 width must be from 1 to 16384");
  EXPECT_EQ(refusal("cluster", R"({"cluster":1})"), "400 there is no cluster 1");
  EXPECT_EQ(refusal("table", R"({"source":{"kind":"overall","card":1,"from_ns":2,"to_ns":1}})"),
            "400 source.to_ns must be at least from_ns");
  EXPECT_EQ(refusal("markers/save", R"({"name":"","colour":"red","start_ns":"1"})"),
            "400 colour must be like #1f66d1");
}

TEST_F(ViewerStore, NeverFailsOnAWrongValue) {
  write_step(0);
  write_rank(1);
  import_and_open();
  const json requests = json::parse(R"([
    ["viewport", {"width":1, "hide_python":true, "search":{"text":"a", "whole_word":false}, "rows":[
      {"card":1, "kind":"slices", "lane":0, "depth":0, "from_ns":-1e19, "to_ns":9},
      {"card":1, "kind":"thumbnail", "lane":0, "from_ns":0, "to_ns":1e19},
      {"card":1, "kind":"preview", "lanes":[2], "from_ns":0, "to_ns":9},
      {"card":1, "kind":"counter", "series":0, "from_ns":0, "to_ns":9}]}],
    ["flows", {"width":1, "types":["async_npu"], "cards":[{"card":1, "from_ns":0, "to_ns":1e19}]}],
    ["overview", {"card":1, "width":3}],
    ["memory", {"card":2, "by":"overall", "width":1, "from_ns":-1e19, "to_ns":9}],
    ["slice", {"card":1, "lane":0, "depth":0, "start_ns":0}],
    ["slice/step", {"card":1, "lane":0, "depth":0, "start_ns":0, "step":-1}],
    ["slice/pick", {"card":1, "lane":0, "depth":0, "ts_ns":0, "reach_ns":1}],
    ["slice/locate", {"card":1, "raw_ns":"1700000000000000000", "dur_ns":1, "lane":0, "depth":0, "name":"a"}],
    ["cluster/matrix", {"cluster":1, "group":"77", "step":"1", "name":"a"}],
    ["cluster/rows", {"cluster":1, "group":"77", "ranks":[1], "width":1, "from_ns":-1e19, "to_ns":9,
                      "align_on":{"step":"1", "name":"hcom_allReduce__1_0_1"}}],
    ["table", {"source":{"kind":"slice_totals", "scopes":[{"card":1, "lanes":[0], "from_ns":0, "to_ns":9}]},
               "sort":{"column":0, "descending":true}, "offset":0, "limit":1}],
    ["table", {"source":{"kind":"overall", "card":1, "from_ns":0, "to_ns":1e19}}],
    ["table", {"source":{"kind":"operators", "card":1, "by":"core", "top":1}}],
    ["table", {"source":{"kind":"allocations", "card":2, "name":"a", "min_bytes":0, "max_bytes":9}}],
    ["table", {"source":{"kind":"late_calls", "cluster":1, "rank":0}}],
    ["table.csv", {"source":{"kind":"sql", "text":"SELECT 1"}, "job":"a"}],
    ["diff", {"card":1, "against":2}]])");
  for (const json& request : requests)
    expect_no_failure_for_any_change(request[0].get<std::string>(), request[1]);
}

}  // namespace
}  // namespace ascendtool::test
