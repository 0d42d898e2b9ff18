// What is found out element by element: rankings, where the error lies, and abnormal values.

#include <gmock/gmock.h>

#include <limits>

#include "accuracy/metrics/error_detail.h"
#include "accuracy/metrics/value_counts.h"
#include "tensor/encoding.h"

namespace ascendtool::metrics {
namespace {

using test::view_of;
using testing::ElementsAre;
using testing::FieldsAre;
using enum ElementType;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

auto at(std::int64_t index) { return testing::Field(&ElementPair::index, index); }

TEST(TopElements, BreaksTiesByDescendingIndexAcrossPruningAndMerging) {
  TopElements early(3);
  TopElements late(3);
  for (std::int64_t i = 0; i < 5000; ++i) (i < 2500 ? early : late).offer(i == 7 ? 2 : 1, {i});
  late.merge(early);
  EXPECT_THAT(late.elements(), ElementsAre(at(7), at(4999), at(4998)));
}

TEST(ErrorDetail, BinsErrorsAndFindsChannelsAndWorstElements) {
  Workers workers(1);
  const TensorView target = view_of(kFloat32, {3, 2}, {3, 4, 1.5, -kInf, kNan, 1});
  const TensorView golden = view_of(kFloat16, {3, 2}, {1, 4, 1, -kInf, 1, 1});
  const ErrorDetail detail = detail_errors(target, golden, 1, 6, workers);
  EXPECT_THAT(detail.histogram, FieldsAre(3, 1, -1, ElementsAre(1, 0, 1)));
  EXPECT_THAT(detail.channels.value(), FieldsAre(1, 1, ElementsAre(kInf, 0)));
  EXPECT_THAT(detail.worst, ElementsAre(at(4), at(0), at(2)));
  EXPECT_THAT(detail_errors(target, golden, 0, 1, workers).channels.value().errors, ElementsAre(2));
}

TEST(ErrorDetail, JoinsThePartsOfALargeTensor) {
  constexpr std::int64_t kChannels = 2048;
  constexpr std::int64_t kInner = 600;
  std::vector<double> values(kChannels * kInner, 1);
  const TensorView golden = view_of(kFloat32, {kChannels, kInner}, values);
  std::fill(values.end() - 2 * kInner, values.end(), 1.5);
  values[1] = 9;
  Workers workers(3);
  const ErrorDetail detail =
      detail_errors(view_of(kFloat32, golden.shape, values), golden, 0, golden.count(), workers);
  EXPECT_EQ(detail.histogram.exact, golden.count() - 2 * kInner - 1);
  EXPECT_EQ(detail.channels.value().width, 2);
  EXPECT_EQ(detail.channels.value().errors.back(), 0.5);
  EXPECT_THAT(std::span(detail.worst).first(2), ElementsAre(at(1), at(golden.count() - 1)));
}

TEST(AbnormalCounts, OnlyFloat16Saturates) {
  Workers workers(2);
  std::vector<double> values(300'000);
  values.insert(values.end(), {kNan, kInf, -kInf, 65504, -65504, 65504, 65472, 0});
  const auto counts = [&](ElementType type) {
    return count_abnormal(view_of(type, {std::ssize(values) / (traits(type).is_complex() ? 2 : 1)}, values),
                          workers);
  };
  EXPECT_THAT(counts(kFloat16), FieldsAre(1, 2, 3));
  for (const ElementType type : {kFloat32, kFloat64, kBFloat16, kComplex64})
    EXPECT_THAT(counts(type), FieldsAre(1, 2, 0));
  EXPECT_FALSE(counts(kInt32).any());
}

}  // namespace
}  // namespace ascendtool::metrics
