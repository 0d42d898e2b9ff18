#include "base/stable_sort.h"

#include <gmock/gmock.h>

#include <memory>
#include <random>

namespace ascendtool {
namespace {

TEST(SortStably, AgreesWithTheStandardSortOnListsWithManyTies) {
  using Keyed = std::pair<unsigned, unsigned>;
  std::mt19937 random(1);
  for (unsigned size = 0; size < 200; ++size) {
    std::vector<Keyed> items(size);
    for (unsigned position = 0; position < size; ++position) items[position] = {random() % 7, position};
    std::vector<Keyed> expected = items;
    std::ranges::stable_sort(expected, std::greater(), &Keyed::first);
    sort_stably(items, std::greater(), &Keyed::first);
    ASSERT_EQ(items, expected) << size;
  }
}

TEST(SortStably, NeedsNoCopyOfAnItem) {
  std::vector<std::unique_ptr<int>> items;
  for (const int value : {3, 1, 2}) items.push_back(std::make_unique<int>(value));
  sort_stably(items, {}, [](const std::unique_ptr<int>& item) { return *item; });
  EXPECT_THAT(items, testing::ElementsAre(testing::Pointee(1), testing::Pointee(2), testing::Pointee(3)));
}

}  // namespace
}  // namespace ascendtool
