#include "accuracy/metrics/measurement_cache.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::metrics {
namespace {

constexpr std::int64_t kSide = 600;
constexpr std::int64_t kElements = kSide * kSide;

class Memo : public testing::Test {
 protected:
  /// A file of ones, but for `value` at `position`.
  TensorView square(const std::string& name, std::int64_t position = 0, char value = 1) const {
    std::string bytes(kElements, 1);
    bytes[position] = value;
    return dense_view(ElementType::kInt8, {File::open(scratch.write(name, bytes)), 0, kElements},
                      {kSide, kSide});
  }

  double largest_error(const TensorView& target, const TensorView& golden,
                       const MeasureOptions& options = {}) {
    return cache.measure(target, golden, options, workers).values.max_absolute_error;
  }

  test::Scratch scratch;
  Workers workers{3};
  MeasurementCache cache;
};

TEST_F(Memo, DoesNotReadTheGoldenAgainForEqualBytes) {
  const TensorView golden = square("golden");
  EXPECT_EQ(largest_error(square("output", 5, 3), golden), 2);
  std::fstream(scratch.path("golden")).seekp(kElements - 1).put(100);
  EXPECT_EQ(largest_error(square("input", 5, 3), golden), 2);
}

TEST_F(Memo, SeesOneByteThatDiffersOnEitherSide) {
  EXPECT_EQ(largest_error(square("output"), square("golden")), 0);
  for (const std::int64_t position : {std::int64_t{0}, kElements / 2, kElements - 1}) {
    EXPECT_EQ(largest_error(square("input", position, 4), square("equal")), 3) << position;
    EXPECT_EQ(largest_error(square("equal"), square("other", position, 6)), 5) << position;
  }
}

TEST_F(Memo, TellsViewsAndOptionsApart) {
  const TensorView target = square("target", 1, 9);
  const TensorView golden = square("golden", 1, 7);
  EXPECT_TRUE(std::isnan(cache.measure(target, golden, {.kullback_leibler = false}, workers)
                             .values.kullback_leibler_divergence));
  EXPECT_NEAR(cache.measure(target, golden, {}, workers).values.kullback_leibler_divergence, 0, 1e-7);
  EXPECT_EQ(largest_error(target, golden), 2);
  EXPECT_EQ(largest_error(transposed(target, std::vector<std::size_t>{1, 0}), golden), 8);
  EXPECT_EQ(largest_error(target, golden, {.max_elements = 1}), 0);
}

TEST_F(Memo, MeasuresAgainIfTheFirstFileIsGoneOrWasCutShort) {
  const TensorView golden = square("golden");
  const TensorView output = square("output", 5, 3);
  ASSERT_EQ(::truncate(scratch.path("output").c_str(), kElements - 1), 0);
  EXPECT_THAT(test::error_of([&] { largest_error(output, golden); }), testing::HasSubstr("became shorter"));
  EXPECT_EQ(largest_error(square("input", 5, 3), golden), 2);
  ASSERT_EQ(::unlink(scratch.path("output").c_str()), 0);
  EXPECT_EQ(largest_error(square("input", 5, 3), golden), 2);
}

TEST_F(Memo, ServesThreadsThatAskAtOnce) {
  const TensorView golden = square("golden");
  std::vector<TensorView> copies(12);
  for (int i = 0; i < 12; ++i) copies[i] = square(std::to_string(i), 7, static_cast<char>(2 + i / 6));
  const std::vector<double> errors =
      workers.map(copies.size(), [&](std::size_t i) { return largest_error(copies[i], golden); });
  EXPECT_THAT(errors, testing::ElementsAre(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2));
}

}  // namespace
}  // namespace ascendtool::metrics
