// These tests cover the parts that fill, write and read a store.

#include <fcntl.h>
#include <fmt/core.h>

#include <limits>

#include "base/io/file.h"
#include "profile/import/deferred.h"
#include "profile/import/import.h"
#include "profile/model/tables.h"
#include "profile/profile_fixture.h"
#include "profile/read/metadata.h"
#include "profile/store/bytes.h"
#include "profile/store/lane_writer.h"
#include "profile/store/store.h"
#include "support/errors.h"
#include "tensor/dice.h"

namespace ascendtool::profile {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

struct NoBlocks final : BlockSink {
  void add_block(const BlockHeader& /*header*/, std::string_view /*data*/) override {}
};

/// Returns the first free row below all slices that contain the slice. `ends` has the end of each row.
std::int64_t plain_depth_for(const SliceItem& item, std::vector<std::int64_t>& ends) {
  const std::int64_t end_ns = item.start_ns + std::max<std::int64_t>(item.dur_ns, 1);
  std::size_t depth = ends.size();
  while (depth > 0 && ends[depth - 1] < end_ns) --depth;
  while (depth < ends.size() && ends[depth] > item.start_ns) ++depth;
  ends.resize(std::max(ends.size(), depth + 1));
  ends[depth] = end_ns;
  return static_cast<std::int64_t>(depth);
}

TEST(ProfileLane, DepthsAreThoseOfLookingAtEveryRow) {
  for (int seed = 0; seed < 20; ++seed) {
    test::Dice dice(seed);
    NoBlocks blocks;
    LaneWriter lane(blocks, 0);
    std::vector<std::int64_t> ends;
    for (std::int64_t start_ns = 0; start_ns < 1000; start_ns += dice.between(1, 3)) {
      const SliceItem item{start_ns, dice.between(0, dice.pick({2, 20, 300}))};
      ASSERT_EQ(lane.add(item).depth, plain_depth_for(item, ends)) << "seed " << seed << " at " << start_ns;
    }
  }
}

TEST(ProfileLane, SlicesThatAllOverlapGetARowEach) {
  constexpr std::int64_t kCount = 100'000;
  NoBlocks blocks;
  LaneWriter lane(blocks, 0);
  for (std::int64_t i = 0; i < kCount; ++i) {
    ASSERT_EQ(lane.add({i, kCount}).depth, i);
    ASSERT_EQ(lane.slice_at({.ts_ns = i}).value().depth, i);
  }
}

template <class Item>
std::string refusal_of(const std::vector<Item>& items) {
  return error_of([&] { decode_block<Item>(encode_block<Item>(items)); });
}

TEST(ProfileBlocks, OneThatNoImportCouldHaveWrittenIsRefused) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  for (const SliceItem& item : {SliceItem{kMost, 1}, SliceItem{1, kMost}, SliceItem{1, -1},
                                SliceItem{.count = kMost}, SliceItem{.count = 0}})
    EXPECT_THAT(refusal_of<SliceItem>({item}), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of<SampleItem>({{-kMost, 1}, {kMost, 1}}), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of<FlowItem>({{{1}, {kMost}}}), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(std::vector<SampleItem>(20'000)), HasSubstr("damaged"));
}

TEST(ProfileBlocks, ASizeThatAFrameCannotHoldIsNotBelieved) {
  // The bytes are zstd's magic number, a header that claims 2 GiB less one byte, and an empty last block.
  const std::string frame("\x28\xB5\x2F\xFD\xA0\xFF\xFF\xFF\x7F\x01\x00\x00", 12);
  EXPECT_THAT(error_of([&] { decompress(frame); }), HasSubstr("damaged"));
  const std::string zeros(8 << 20, '\0');
  EXPECT_TRUE(decompress(compress(zeros)) == zeros);
}

TEST(ProfileMetadata, WholeNumbersMayHaveAPoint) {
  Metadata metadata;
  set_metadata("parallel_group_info", R"({"g": {"global_ranks": [1.0, 3.00, 12]}})", metadata);
  EXPECT_THAT(metadata.groups.at(0).ranks, ElementsAre(1, 3, 12));
  EXPECT_EQ(parallel_sizes_of(R"({"world_size": 16.0})").world, 16);
}

TEST(ProfileTables, AreIndexedByTheirNumbers) {
  for (const TableSchema& schema : table_schemas())
    EXPECT_EQ(&schema_of(schema.table), &schema) << schema.name;
}

using ProfileRows = test::ProfileTest;

TEST_F(ProfileRows, KeepTheirOrderAndCellsWhateverTheirNumber) {
  for (const int count : {31, 32, 33, 200}) {
    std::string text = "Name,Duration(us),note\n";
    test::Rows expected;
    for (int i = 0; i < count; ++i) {
      text += fmt::format("k{0},{0},n{0}\n", i);
      expected.push_back(fmt::format(R"(k{0}|{1}|{{"note":"n{0}"}})", i, i * 1000));
    }
    write_output("a", "kernel_details.csv", text);
    imported();
    EXPECT_EQ(rows("SELECT name, dur_ns, extra FROM kernel"), expected);
  }
}

using ProfileDeferred = test::ProfileTest;

TEST_F(ProfileDeferred, ACaptureIsParsedOnRequestOrByAFullImport) {
  for (const int rank : {0, 1, 2}) write_rank(rank);
  const std::string store = scratch.path("store");
  const std::string slices = "SELECT rank, count(*) FROM slice GROUP BY 1";
  Job job(2);
  import_profiles({.paths = {scratch.path("in")}, .store_path = store, .max_timelines = 2}, job);
  EXPECT_EQ(Store(store).deferred_captures(), 3U);
  EXPECT_THAT(rows("SELECT count(*) FROM step"), ElementsAre("6"));

  std::string failure = "has not ended";
  parse_deferred(store, {2}, job.workers,
                 {[](std::int64_t, double) {}, [&](std::int64_t, const std::string& why) { failure = why; }});
  EXPECT_EQ(failure, "");
  EXPECT_THAT(rows(slices), ElementsAre("1|3"));

  imported();
  EXPECT_THAT(last.err, HasSubstr("skipped 1 profile"));
  EXPECT_THAT(rows(slices), ElementsAre("0|3", "1|3", "2|3"));
  EXPECT_THAT(rows("SELECT count(*) FROM communication"), ElementsAre("3"));
}

TEST_F(ProfileDeferred, ParsingDerivesTheClusterThatAStaleOutputDoesNotDescribe) {
  for (const int rank : {0, 1}) write_rank(rank);
  imported("in --cluster-output in");
  for (const int rank : {0, 1}) write_rank(rank, "in", 10);
  const std::string store = scratch.path("store");
  Job job(1);
  import_profiles({.paths = {scratch.path("in")}, .store_path = store, .max_timelines = 1, .may_drop = true},
                  job);
  write_rank(1, "in", 50);
  parse_deferred(store, {2}, job.workers,
                 {[](std::int64_t, double) {}, [](std::int64_t, const std::string&) {}});
  EXPECT_THAT(
      rows("SELECT origin, max(computing_ns) FROM cluster JOIN cluster_step USING (cluster) GROUP BY 1"),
      ElementsAre("derived|110000", "imported|60000"));
  EXPECT_THAT(rows("SELECT code FROM warning"), ElementsAre("stale_cluster_output"));
}

using ProfileLocks = test::ProfileTest;

TEST_F(ProfileLocks, OpeningAStoreAgainKeepsTheLockOfAWriterInTheSameProcess) {
  write_rank(0);
  imported();
  Store writing(scratch.path("store"));
  writing.catalogue().execute("BEGIN IMMEDIATE");
  const Store reading(scratch.path("store"));

  // Unlike F_GETLK, this also reports the locks of our own process.
  const Descriptor catalogue(::open(scratch.path("store/catalogue.db").c_str(), O_RDWR | O_CLOEXEC));
  struct flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  ASSERT_EQ(::fcntl(catalogue.get(), F_OFD_GETLK, &lock), 0);
  EXPECT_EQ(lock.l_type, F_WRLCK);
}

}  // namespace
}  // namespace ascendtool::profile
