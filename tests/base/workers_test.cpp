#include "base/parallel/workers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <numeric>

#include "support/errors.h"

namespace ascendtool {
namespace {

TEST(Workers, CountTheCallingThread) {
  EXPECT_EQ(Workers(1).jobs(), 1U);
  EXPECT_EQ(Workers(5).jobs(), 5U);
  EXPECT_GE(Workers(0).jobs(), 1U);
}

TEST(Workers, ReturnResultsInItemOrder) {
  for (const unsigned jobs : {1, 2, 7}) {
    Workers workers(jobs);
    for (const std::size_t count : {0, 1, 1000}) {
      std::vector<std::size_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(workers.map(count, [](std::size_t item) { return item; }), expected);
    }
  }
}

TEST(Workers, ReportEachStepOfProgressOnce) {
  Workers workers(3);
  std::vector<std::size_t> totals(100);
  workers.for_each(
      100, [](std::size_t) {}, [&](std::size_t done, std::size_t total) { totals[done - 1] += total; });
  EXPECT_EQ(totals, std::vector<std::size_t>(100, 100));
}

// The latch opens only if all threads are inside the inner step at once.
TEST(Workers, JoinInOnTheInnerStepOfTheLastItem) {
  Workers workers(4);
  std::latch all_inside(4);
  std::vector<std::thread::id> threads;
  workers.for_each(3, [&](std::size_t item) {
    if (item != 2) return;
    threads = workers.map(4, [&](std::size_t) {
      all_inside.arrive_and_wait();
      return std::this_thread::get_id();
    });
  });
  std::ranges::sort(threads);
  EXPECT_EQ(std::ranges::adjacent_find(threads), threads.end());
}

TEST(Workers, RunEachNestedItemOnce) {
  Workers workers(4);
  std::vector<std::atomic<int>> runs(1000);
  workers.for_each(10, [&](std::size_t i) {
    workers.for_each(10, [&](std::size_t j) {
      workers.for_each(10, [&](std::size_t k) { ++runs[i * 100 + j * 10 + k]; });
    });
  });
  EXPECT_TRUE(std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; }));
}

TEST(Workers, RethrowTheFailureOfTheLowestItemAndStayUsable) {
  Workers workers(4);
  std::atomic<std::size_t> started = 0;
  const auto task = [&](std::size_t item) {
    ++started;
    if (item >= 10) throw Error(std::to_string(item));
  };
  for (int round = 0; round < 50; ++round) {
    started = 0;
    EXPECT_EQ(test::error_of([&] { workers.for_each(1000, task); }), "10");
    EXPECT_LE(started, 10 + workers.jobs());
  }
}

}  // namespace
}  // namespace ascendtool
