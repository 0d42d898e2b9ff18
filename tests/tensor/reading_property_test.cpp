// Whatever the layout and the storage, both ways to read a view yield exactly the values that were stored.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tensor/encoding.h"
#include "tensor/pair_walk.h"
#include "tensor/random_pair.h"
#include "tensor/simd_targets.h"
#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

using test::Dice;
using test::KnownTensor;
using test::RandomPair;

/// Equal for equal values, and for any two NaNs.
std::uint64_t identity(double value) {
  return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value + 0.0);
}

/// A digest of pairs that does not depend on their order, and changes if two values swap partners.
struct PairDigest {
  std::size_t count = 0;
  std::uint64_t sum = 0;

  void add(std::span<const double> target, std::span<const double> golden) {
    for (std::size_t i = 0; i < target.size(); ++i)
      sum += mix(mix(identity(target[i])) + identity(golden[i]));
    count += target.size();
  }

  static std::uint64_t mix(std::uint64_t bits) {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 32) * kOdd;
    return (bits ^ bits >> 29) * kOdd;
  }
};

std::vector<double> values_of(const Tile& tile) {
  std::vector<double> values(tile.count);
  decode(tile.type, tile.values, tile.count, values.data());
  return values;
}

void expect_walk_gives_all(const SideWalk& walk, const std::vector<double>& values) {
  PairDigest walked;
  for (std::size_t chunk = 0; chunk < walk.chunk_count(); ++chunk) {
    walk.visit(chunk, [&](const Tile& tile) {
      const std::vector<double> part = values_of(tile);
      walked.add(part, part);
    });
  }
  PairDigest stored;
  stored.add(values, values);
  EXPECT_EQ(walked.count, stored.count);
  EXPECT_EQ(walked.sum, stored.sum);
}

void expect_walk_pairs_all(const RandomPair& pair, std::uint64_t resident_bytes) {
  const PairWalk walk(pair.target.view, pair.golden.view, pair.target.view.count(), resident_bytes);
  PairDigest walked;
  for (std::size_t chunk = 0; chunk < walk.chunk_count(); ++chunk) {
    walk.visit(chunk, [&](const Tile& target, const Tile& golden) {
      ASSERT_EQ(target.count, golden.count);
      ASSERT_LE(target.count, kTileValues);
      walked.add(values_of(target), values_of(golden));
    });
  }
  PairDigest stored;
  stored.add(pair.target.values, pair.golden.values);
  EXPECT_EQ(walked.count, stored.count);
  EXPECT_EQ(walked.sum, stored.sum);
  expect_walk_gives_all({walk, 0}, pair.target.values);
  expect_walk_gives_all({walk, 1}, pair.golden.values);
}

void expect_same(std::span<const double> read, std::span<const double> stored) {
  EXPECT_TRUE(std::ranges::equal(read, stored, {}, identity, identity));
}

void expect_ranges_in_order(Dice& dice, const KnownTensor& tensor, std::uint64_t resident_bytes) {
  const RangeReader reader(tensor.view, resident_bytes);
  ASSERT_EQ(reader.count(), std::ssize(tensor.values));
  const std::int64_t first = dice.between(0, reader.count());
  std::vector<double> range(dice.between(0, reader.count() - first));
  reader.read(first, range);
  expect_same(range, std::span(tensor.values).subspan(first, range.size()));
}

class RandomViews : public testing::TestWithParam<int> {};

TEST_P(RandomViews, YieldWhatWasStored) {
  constexpr int kSeedsInBatch = 100;
  for (int seed = GetParam() * kSeedsInBatch; seed < (GetParam() + 1) * kSeedsInBatch && !HasFailure();
       ++seed) {
    Dice dice(seed);
    const test::Scratch scratch;
    const RandomPair pair = random_pair(dice, dice.between(1, dice.pick({4, 300, 3000, 30'000})), scratch);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + pair.description);
    expect_same(test::values_of(with_plain_grid(pair.target.view)), pair.target.values);
    test::for_each_simd_target([&] {
      // With nothing resident, a small file goes the way of one that is larger than memory.
      const auto resident_bytes = dice.pick<std::uint64_t>({0, 1 << 30});
      expect_walk_pairs_all(pair, resident_bytes);
      expect_ranges_in_order(dice, pair.target, resident_bytes);
      expect_ranges_in_order(dice, pair.golden, resident_bytes);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Batch, RandomViews, testing::Range(0, 4));

}  // namespace
}  // namespace ascendtool
