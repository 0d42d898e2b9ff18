// These tests open the stores that each release wrote.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "profile/gpu_traces.h"
#include "profile/profile_fixture.h"
#include "profile/sql/database.h"
#include "profile/store/block_reader.h"
#include "profile/store/store.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// Users have stores of this format, so every release must open it: never write this one again. Its input was
/// that of `write_rank`, with 40 us extra on rank 1; a matrix whose link 1-0 is slow; and in an unterminated
/// trace of rank 1, 3,000 more slices. The marker was added with SQL.
class ProfileStoreV1 : public ProfileTest {
 protected:
  ProfileStoreV1() {
    fs::copy(source_path("tests/profile/store_v1"), scratch.path("store"), fs::copy_options::recursive);
  }

  const std::string marker = "first MatMul|#d62728|1736412474725430001|1736412474725450001";
};

TEST_F(ProfileStoreV1, HasItsRows) {
  for (const auto& [query, row] : std::initializer_list<std::pair<const char*, std::string>>{
           {"name, colour, start_ns, end_ns FROM marker", marker},
           {"kind, source, path, capture FROM entry WHERE rank = 1", "pytorch|text|in/r1_ascend_pt|0"},
           {"code FROM warning", "unterminated"},
           {"count(*), sum(dur_ns) FROM slice", "3006|3063000"},
           {"name, start_ns, dur_ns, process, category, args FROM slice WHERE rank = 0 AND args IS NOT NULL",
            R"(aten::mm|1736412474725417508|10500|Python|cpu_op|{"Input Dims":"2,3"})"},
           {"name FROM slice WHERE rank = 0 AND depth = 1", "aten::empty"},
           {"process, thread, slices FROM lane WHERE rank = 0 AND pid = '2'", "Ascend Hardware|Stream 7|1"},
           {"count, total_ns FROM slice_total WHERE name = 'tick'", "3000|3000000"},
           {"name, ts_ns, value FROM counter WHERE rank = 0 AND member = 'Read'",
            "HBM 0|1736412474725420000|1.5"},
           {"count(*), max(max) FROM counter_series", "4|2.0"},
           {"category, from_ns, to_ns FROM flow WHERE rank = 1",
            "async_npu|1736412474725417508|1736412474725430001"},
           {"type, core, dur_ns, device, input_shapes, extra FROM kernel WHERE rank = 1 AND name = 'mm1'",
            R"(MatMul|AI_CORE|60000|4|2,3;3,4|{"aic_mac_ratio":0.75})"},
           {"name, dur_ns FROM communication_kernel WHERE rank = 0", "hcom_allReduce_|30000"},
           {"ts_ns, reserved_bytes FROM memory WHERE rank = 0 AND component = 'APP'",
            "1736412474725421000|943718400"},
           {"name, bytes, release_ns FROM allocation WHERE rank = 0", "aten::empty|1536|-"},
           {"computing_ns, exposed_ns, free_ns FROM step WHERE rank = 1 AND step = '1'",
            "100000|25000|15000"},
           {"step, name, elapsed_ns, bytes FROM communication WHERE rank = 0",
            "1|hcom_allReduce__1_0_1|30000|500000"},
           {"origin, count(*) FROM cluster JOIN cluster_rank USING (cluster)", "derived|2"},
           {"group_hash, class, ranks FROM cluster_group", "77|collective|[0,1]"},
           {"sum(computing_ns) FROM cluster_step", "320000"},
           {"wait_ns FROM cluster_total WHERE rank = 0", "10000"},
           {"bytes, dur_ns FROM link WHERE name = 'allreduce-total' AND source > target", "20000000|4000000"},
           {"rank, delay_ns, ratio, cause, steps FROM slow_rank", "1|80000|1.4848|compute|1,2"},
           {"source, target, gb_per_s, typical_gb_per_s FROM slow_link", "1|0|5.0|20.0"}})
    EXPECT_THAT(rows(fmt::format("SELECT {}", query)), ElementsAre(row)) << query;
}

TEST_F(ProfileStoreV1, HasItsCoarseBlocks) {
  const profile::RowKey row{std::stoi(rows("SELECT lane FROM slice_total WHERE name = 'tick'").at(0))};
  const profile::BlockReader reader(profile::Store(scratch.path("store")).rank_files().at(1).path);
  std::vector<profile::SliceItem> items;
  reader.for_each<profile::SliceItem>(row, {}, 1'000'000, [&](const auto& item) { items.push_back(item); });
  std::int64_t count = 0;
  for (const profile::SliceItem& item : items) count += item.count;
  EXPECT_EQ(count, 3000);
  EXPECT_LT(items.size(), 1000U);
}

TEST_F(ProfileStoreV1, IsABaselineAndKeepsItsMarkerThroughAnImport) {
  write_rank(0);
  write_rank(1, "in", 54);
  EXPECT_EQ(run("profile-diff store in --fail-if-slower 5 --json"), 1) << last;
  EXPECT_TRUE(has(json::parse(last.out), R"({"step_ns": {"before": 140000, "after": 154000},
      "operators": [{"type": "MatMul", "time_ns": {"before": 45000}}, {"type": "Add"}],
      "peak_reserved_bytes": {"before": 4194304}})"));
  imported();
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("6"));
  EXPECT_THAT(rows("SELECT name, colour, start_ns, end_ns FROM marker"), ElementsAre(marker));
}

/// Never write this one again either. `profile-view` made it of 17 ranks that each had a trace and one step
/// of 60 us of computing, but rank 5 of 90, and was asked to parse none.
TEST_F(ProfileStoreV1, OneWithDeferredTimelinesSaysSoUntilAnImportReadsThem) {
  fs::remove_all(scratch.path("store"));
  fs::copy(source_path("tests/profile/store_v1_deferred"), scratch.path("store"));
  EXPECT_THAT(rows("SELECT count(*), sum(computing_ns) FROM step"), ElementsAre("17|1050000"));
  EXPECT_THAT(rows("SELECT rank, delay_ns FROM slow_rank"), ElementsAre("5|30000"));
  ASSERT_EQ(run("profile-query store --tables"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("of 17 ranks are not parsed yet"));
  EXPECT_EQ(run("profile-diff store store"), 3) << last;
  write_rank(0);
  imported();
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("3"));
  EXPECT_EQ(run("profile-diff store store"), 0) << last;
}

TEST_F(ProfileStoreV1, ARankFileThatIsAwayCostsOnlyItsOwnRankAndOnlyUntilItIsBack) {
  const std::string file = scratch.path("store/ranks/" + scratch.list("store/ranks").front());
  fs::rename(file, scratch.path("away"));
  EXPECT_THAT(rows("SELECT count(*) FROM slice WHERE rank = 1"), ElementsAre("3003"));
  ASSERT_EQ(run("profile-query store --tables"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("is cut short or missing"));
  fs::rename(scratch.path("away"), file);
  EXPECT_THAT(rows("SELECT count(*) FROM slice"), ElementsAre("3006"));
}

TEST_F(ProfileStoreV1, AnImportThatIsRefusedDoesNotUpgradeIt) {
  write_rank(5);
  EXPECT_EQ(run("profile-import in -o store"), 2) << last;
  EXPECT_EQ(profile::Store(scratch.path("store")).version(), 1);
}

TEST_F(ProfileStoreV1, AReadOnlyOneIsReadThroughACopy) {
  // This is what makes a store read-only for root too.
  write_database("store/catalogue.db", "INSERT INTO property VALUES ('is_copy', 1)");
  const std::string marked = scratch.read("store/catalogue.db");
  ASSERT_EQ(run("profile-query store --tables"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("a temporary copy is upgraded"));
  EXPECT_THAT(rows("SELECT count(*), (SELECT sum(dur_ns) FROM step) FROM slice"), ElementsAre("3006|480000"));
  EXPECT_EQ(scratch.read("store/catalogue.db"), marked);
}

/// Never write these again either. Both were made of the same input, which has what version 1 got wrong: two
/// databases of msprof without ranks, a text profile of level 0, a GPU trace, and an imported cluster. The
/// marker was added with SQL.
class ProfileStoreOfVersion : public ProfileTest, public testing::WithParamInterface<const char*> {
 protected:
  ProfileStoreOfVersion() {
    fs::copy(source_path(fmt::format("tests/profile/store_{}", GetParam())), scratch.path("store"),
             fs::copy_options::recursive);
  }
};

TEST_P(ProfileStoreOfVersion, HasTodaysFigures) {
  for (const auto& [query, expected] : std::initializer_list<std::pair<const char*, Rows>>{
           {"name, start_ns FROM marker", {"kept|1700000000000000000"}},
           {"dur_ns, bubble_ns FROM step JOIN entry USING (entry) WHERE kind = 'pytorch'",
            {"100000|8000", "99000|0"}},
           {"type, dur_ns FROM kernel WHERE name = 'mul'", {"mul|39000"}},
           {"release_ns - start_ns FROM allocation", {"20000"}},
           {"bytes FROM communication WHERE name LIKE '%batchSendRecv%'", {"100000000"}},
           {"step.rank, computing_ns, exposed_ns FROM step JOIN entry USING (entry) WHERE kind = 'msprof' "
            "ORDER BY 1",
            {"0|10000|22000", "1|30000|2000"}},
           {"name, launch, extra FROM kernel WHERE rank = 0", {R"x(mm|launch|{"aic_mac_time(us)":1.5})x"}},
           {"count(*) FROM slice WHERE name LIKE 'hcom%'", {"2"}},
           {"kind, type, operator, step FROM kernel JOIN entry USING (entry) WHERE core = 'GPU'",
            {"kineto|aten::mm|aten::mm|3"}},
           {"DISTINCT role FROM lane ORDER BY 1",
            {"communication", "framework", "overlap", "runtime", "stream", "transfer"}},
           {"origin, rank, delay_ns FROM slow_rank JOIN cluster USING (cluster) ORDER BY 1",
            {"derived|1|20000", "imported|7|30000"}},
           {"dur_ns FROM cluster_step WHERE rank = 6", {"100000", "100000"}}})
    EXPECT_EQ(rows(fmt::format("SELECT {}", query)), expected) << query;
  EXPECT_EQ(profile::Store(scratch.path("store")).version(), 2);
  EXPECT_EQ(scratch.list("store/ranks").size(), 4U);
}

INSTANTIATE_TEST_SUITE_P(Stored, ProfileStoreOfVersion, testing::Values("v1_faults", "v2"));

using ProfileStoreMarkers = ProfileTest;

TEST_F(ProfileStoreMarkers, FollowTheEventsOfATraceThatGainsItsBaseTime) {
  scratch.write("in/a.json", replace_all(GpuTrace().json(), kGpuBaseNs, "0"));
  imported();
  write_database("store/catalogue.db",
                 "INSERT INTO marker VALUES (1, 'on the trace', 'red', 1500000, NULL), (2, 'far off', 'red', "
                 "90000000, NULL)");
  scratch.write("in/a.json", GpuTrace().json());
  imported();
  EXPECT_THAT(rows("SELECT start_ns, end_ns FROM marker"),
              ElementsAre("1700000000001500000|-", "90000000|-"));
}

}  // namespace
}  // namespace ascendtool::test
