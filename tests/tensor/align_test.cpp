#include "tensor/align.h"

#include <gtest/gtest.h>

#include <numeric>

#include "tensor/encoding.h"

namespace ascendtool {
namespace {

using enum Format;
using test::values_of;
using Values = std::vector<double>;

constexpr Format kFractalZZ{28};

/// Each element holds its own index in storage.
TensorView counting(const Shape& shape) {
  Values values(element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return test::view_of(ElementType::kInt32, shape, values);
}

StoredTensor device(Format format, const Shape& stored, const Shape& original = {}, std::int64_t groups = 1) {
  return {.path = "dump",
          .view = counting(stored),
          .format = format,
          .original_shape = original,
          .groups = groups};
}

StoredTensor host(const Shape& shape) { return {.path = "array", .view = counting(shape)}; }

AlignedPair aligned(const StoredTensor& target, const StoredTensor& golden, const Origin& origin = {}) {
  return std::get<AlignedPair>(align(target, golden, origin));
}

/// Where in my storage the partners of the golden's elements are.
Values partners(const StoredTensor& target, const StoredTensor& golden, const Origin& origin = {}) {
  return values_of(aligned(target, golden, origin).target.view);
}

Misalignment refusal(const StoredTensor& target, const StoredTensor& golden, const Origin& origin = {}) {
  return std::get<Misalignment>(align(target, golden, origin));
}

TEST(Restore, TakesChannelsOutOfTheirBlocks) {
  EXPECT_EQ(partners(device(kNC1HWC0, {1, 2, 1, 2, 2}), host({1, 3, 1, 2}), {kNCHW}),
            (Values{0, 2, 1, 3, 4, 6}));
  EXPECT_EQ(partners(device(kNC1HWC0, {1, 2, 1, 2, 2}), host({1, 1, 2, 3}), {kNHWC}),
            (Values{0, 1, 4, 2, 3, 6}));
  EXPECT_EQ(partners(device(kNDC1HWC0, {1, 2, 2, 1, 1, 2}), host({1, 3, 2, 1, 1}), {kNCDHW}),
            (Values{0, 4, 1, 5, 2, 6}));
}

TEST(Restore, TakesMatricesOutOfFractalNz) {
  EXPECT_EQ(partners(device(kFractalNZ, {2, 2, 2, 2}), host({3, 3})), (Values{0, 1, 8, 2, 3, 10, 4, 5, 12}));
  EXPECT_EQ(partners(device(kFractalNZ, {2, 1, 2, 2}), host({3})), (Values{0, 1, 4}));
}

TEST(Restore, NeedsOnlyTheProductOfTheLeadingAxesOfFractalNz) {
  EXPECT_EQ(partners(device(kFractalNZ, {4, 1, 1, 2, 2}), host({2, 2, 1, 1})), (Values{0, 4, 8, 12}));
  EXPECT_FALSE(refusal(device(kFractalNZ, {4, 1, 1, 2, 2}), host({3, 1, 1})).layout_unknown);
}

TEST(Restore, FindsTheGroupsOfAFilterAlongTheDiagonal) {
  EXPECT_EQ(partners(device(kFractalZ, {2, 1, 2, 2}), host({2, 3, 1, 1}), {kNCHW}),
            (Values{0, 1, 4, 2, 3, 6}));
  // Depthwise: two groups share a block, and the third starts another.
  EXPECT_EQ(partners(device(kFractalZ, {2, 1, 2, 2}, {}, 3), host({3, 1, 1, 1}), {kNCHW}), (Values{0, 3, 4}));
  EXPECT_EQ(partners(device(kFractalZ3D, {2, 1, 2, 2}, {}, 2), host({2, 1, 1, 1, 2}), {kDHWCN}),
            (Values{0, 3, 4, 7}));
}

TEST(Restore, TriesTheHeadersShapeThenTheNetworksThenTheGoldens) {
  const Shape stored{1, 1, 1, 1, 16};
  const StoredTensor golden = host({1, 3, 1, 1});
  const Origin origin{kNCHW, {1, 4, 1, 1}};
  EXPECT_EQ(aligned(device(kNC1HWC0, stored, {1, 5, 1, 1}), golden, origin).cropped_from,
            (Shape{1, 5, 1, 1}));
  EXPECT_EQ(aligned(device(kNC1HWC0, stored, {1, 17, 1, 1}), golden, origin).cropped_from,
            (Shape{1, 4, 1, 1}));
  EXPECT_EQ(aligned(device(kNC1HWC0, stored, {1, 0, 1, 1}), golden, {kNCHW, {-1, 4, 1, 1}}).cropped_from,
            std::nullopt);
}

TEST(Restore, TriesTheOriginFormatBeforeTheRestOfItsFamily) {
  const StoredTensor cube = device(kNC1HWC0, {1, 1, 2, 2, 2}, {1, 2, 2, 2});
  EXPECT_EQ(partners(cube, host({1, 2, 2, 2}), {kNHWC}), (Values{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(partners(cube, host({1, 2, 2, 2})), (Values{0, 2, 4, 6, 1, 3, 5, 7}));
  EXPECT_EQ(aligned(device(kNC1HWC0, {1, 1, 2, 3, 16}), host({1, 2, 3, 5})).target.layout, kNHWC);
}

TEST(Restore, FindsTheChannelsOfAShapeOfLowerRankFromItsCount) {
  EXPECT_EQ(partners(device(kNC1HWC0, {1, 2, 1, 2, 2}), host({2, 3}), {kNCHW}), (Values{0, 2, 1, 3, 4, 6}));
}

TEST(Restore, GivesABlockedGoldenMyShape) {
  EXPECT_EQ(values_of(aligned(device(kND, {1, 3}), device(kFractalNZ, {2, 1, 2, 2})).golden.view),
            (Values{0, 1, 4}));
}

TEST(Align, ComparesAsStoredWhatCannotBeRestoredButIsStoredAlike) {
  for (const Format format : {kFractalZZ, kFractalNZ}) {
    EXPECT_EQ(aligned(device(format, {1, 1, 2, 2}), device(format, {1, 1, 2, 2})).target.view.shape,
              (Shape{1, 1, 2, 2}));
  }
}

TEST(Align, NamesALayoutThatItCannotConvert) {
  const Misalignment failure = refusal(device(kFractalZZ, {1, 1, 2, 2}), host({2, 2}));
  EXPECT_TRUE(failure.layout_unknown);
  EXPECT_EQ(failure.reason,
            "cannot convert the layout FRACTAL_ZZ: dump (FRACTAL_ZZ [1,1,2,2]) against array ([2,2])");
}

TEST(Align, TransposesMineWithinAFamily) {
  EXPECT_EQ(partners(device(kNHWC, {1, 1, 2, 2}), host({1, 2, 1, 2}), {kNCHW}), (Values{0, 2, 1, 3}));
  EXPECT_EQ(partners(device(kNCDHW, {2, 2, 1, 1, 1}), device(kDHWCN, {1, 1, 1, 2, 2})), (Values{0, 2, 1, 3}));
}

TEST(Align, TakesAFamilysNameOnAnotherRankAsNd) {
  EXPECT_EQ(partners(device(kNHWC, {2, 1, 2}), host({2, 1, 2}), {kNCHW}), (Values{0, 1, 2, 3}));
  EXPECT_EQ(partners(device(kNCHW, {2, 1, 2}), host({4}), {kNCHW}), (Values{0, 1, 2, 3}));
}

TEST(Align, TriesTheOtherChannelOrderIfThatMakesTheShapesEqual) {
  EXPECT_EQ(partners(device(kNCHW, {1, 2, 1, 3}), host({1, 1, 3, 2}), {kNCHW}), (Values{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(partners(device(kNHWC, {1, 1, 3, 2}), host({1, 2, 1, 3}), {kNHWC}), (Values{0, 2, 4, 1, 3, 5}));
}

TEST(Align, IgnoresAxesOfOne) {
  EXPECT_EQ(partners(device(kNCHW, {1, 3, 1, 1}), host({3}), {kNCHW}), (Values{0, 1, 2}));
  EXPECT_EQ(partners(device(kND, {}), host({1, 1})), Values{0});
}

TEST(Align, MatchesEqualCountsOnlyIfTheAxesHaveNoMeaning) {
  const StoredTensor target = device(kNCHW, {1, 2, 2, 1});
  EXPECT_EQ(partners(target, host({4}), {kND}), (Values{0, 1, 2, 3}));
  EXPECT_EQ(partners(target, host({4})), (Values{0, 1, 2, 3}));
  EXPECT_EQ(refusal(target, host({4}), {kNCHW}).reason,
            "shapes differ: [1,2,2,1] from dump against array ([4])");
}

TEST(Align, CropsMineButNeverTheGolden) {
  const AlignedPair pair = aligned(device(kND, {3, 3}), host({2, 2}));
  EXPECT_EQ(values_of(pair.target.view), (Values{0, 1, 3, 4}));
  EXPECT_EQ(pair.cropped_from, (Shape{3, 3}));
  EXPECT_FALSE(refusal(device(kND, {3, 1}), host({2, 2})).layout_unknown);
  EXPECT_FALSE(refusal(device(kND, {3, 3}), host({2})).layout_unknown);
}

TEST(Align, CropsAShapeThatCutsAcrossTheBlocks) {
  EXPECT_EQ(partners(device(kNC1HWC0, {1, 2, 1, 2, 2}, {2, 3}), host({2, 2})), (Values{0, 2, 3, 4}));
}

TEST(Align, RefusesComplexAgainstReal) {
  const StoredTensor complex{.path = "dump", .view = test::view_of(ElementType::kComplex64, {1}, {1, 2})};
  EXPECT_EQ(refusal(complex, host({2})).reason, "only one of dump and array is complex");
}

}  // namespace
}  // namespace ascendtool
