#include "accuracy/convert/relayout.h"

#include <gmock/gmock.h>

#include <numeric>

#include "support/errors.h"
#include "support/tensor_files.h"
#include "tensor/placement.h"
#include "tensor/range_reader.h"

namespace ascendtool::convert {
namespace {

using test::Placement;
using testing::HasSubstr;

/// The elements are numbered from 1 in logical order; padding is 0.
std::vector<double> placed_values(const Placement& placement) {
  std::vector<double> values(static_cast<std::size_t>(element_count(placement.stored_shape)));
  double number = 0;
  for (const std::int64_t index : placement.indices) values[index] = ++number;
  return values;
}

StoredTensor stored(const Placement& placement, const Shape& original_shape = {}, std::int64_t groups = 1) {
  const Storage bytes(test::raw_bytes({placed_values(placement)}));
  return {"dump", dense_view(ElementType::kFloat32, bytes, placement.stored_shape), placement.format,
          original_shape, groups};
}

void expect_placed(const LogicalTensor& tensor, const Placement& expected) {
  EXPECT_EQ(tensor.layout, expected.format);
  ASSERT_EQ(tensor.view.shape, expected.stored_shape);
  std::vector<double> values(static_cast<std::size_t>(tensor.view.count()));
  RangeReader(tensor.view).read(0, values);
  EXPECT_EQ(values, placed_values(expected));
}

std::string refusal(const StoredTensor& tensor, const LayoutChange& change) {
  return test::error_of([&] { change_layout(tensor, change, nullptr); });
}

TEST(Relayout, ReachesEachPlainLayoutFromEachOtherAndFromBlocks) {
  const Shape shape{18, 19, 2, 3};
  std::vector<Placement> sources{test::place_channel_blocks(shape, "NCHW", 16),
                                 test::place_filter(shape, "NCHW", 1, 16, 16)};
  for (const Format from : layout_family(4)) sources.push_back(test::place_transposed(shape, "NCHW", from));
  for (const Placement& source : sources) {
    for (const Format target : layout_family(4)) {
      SCOPED_TRACE(format_name(source.format) + " to " + format_name(target));
      expect_placed(change_layout(stored(source, shape), {target}, nullptr),
                    test::place_transposed(shape, "NCHW", target));
    }
  }
}

TEST(Relayout, PutsFiltersIntoBlocksWithZerosForPadding) {
  const Shape shape{24, 19, 2, 3};
  for (const std::int64_t groups : {1, 3, 24}) {
    for (const Format from : layout_family(4)) {
      const StoredTensor filter = stored(test::place_transposed(shape, "NCHW", from), {}, groups);
      expect_placed(change_layout(filter, {Format::kFractalZ}, nullptr),
                    test::place_filter(shape, "NCHW", groups, 16, 16));
    }
  }
}

TEST(Relayout, RestoresFiveDimensionsAndMatrices) {
  const Shape volume{2, 17, 3, 4, 5};
  const StoredTensor blocked = stored(test::place_channel_blocks(volume, "NCDHW", 16), volume);
  for (const Format target : {Format::kNCDHW, Format::kND})
    expect_placed(change_layout(blocked, {target}, nullptr), test::place_row_major(volume, target));
  const Shape matrices{2, 3, 17, 33};
  for (const Format target : {Format::kND, Format::kNCHW, Format::kNHWC}) {
    expect_placed(
        change_layout(stored(test::place_fractal_nz(matrices, 16, 16)), {target, matrices}, nullptr),
        test::place_row_major(matrices, target));
  }
}

TEST(Relayout, TakesTheChannelCountFromWhatIsKnown) {
  const Placement blocks = test::place_channel_blocks({2, 19, 1, 1}, "NCHW", 16);
  EXPECT_EQ(change_layout(stored(blocks), {Format::kNHWC}, nullptr).view.shape, (Shape{2, 1, 1, 32}));
  EXPECT_EQ(change_layout(stored(blocks, {2, 19}), {Format::kNHWC}, nullptr).view.shape,
            (Shape{2, 1, 1, 19}));
  expect_placed(change_layout(stored(blocks), {Format::kNCHW, Shape{1, 3, 1, 1}}, nullptr),
                test::place_row_major({1, 3, 1, 1}, Format::kNCHW));
}

TEST(Relayout, LeavesATensorWithoutNamedAxesAsItIs) {
  expect_placed(change_layout(stored(test::place_row_major({2, 3}, Format::kNCHW)), {Format::kNHWC}, nullptr),
                test::place_row_major({2, 3}));
}

TEST(Relayout, SaysWhyItCannot) {
  const StoredTensor matrix = stored(test::place_fractal_nz({3, 5}, 16, 16));
  EXPECT_THAT(refusal(matrix, {Format::kND}), HasSubstr("give its shape with -s"));
  EXPECT_THAT(refusal(matrix, {Format::kND, Shape{3, 17}}), HasSubstr("cannot hold the shape [3,17]"));
  EXPECT_THAT(refusal(matrix, {Format::kNC1HWC0}), HasSubstr("convert_FRACTAL_NZ_to_NC1HWC0.py"));
  const StoredTensor filter = stored(test::place_row_major({4, 1, 1, 1}, Format::kNCHW), {}, 3);
  EXPECT_THAT(refusal(filter, {Format::kFractalZ}), HasSubstr("cannot have 3 groups"));
  const StoredTensor vast{"dump", dense_view(ElementType::kFloat32, {}, {1, 1, 2048, 2048}), Format::kNCHW};
  EXPECT_THAT(refusal(vast, {Format::kFractalZ}), HasSubstr("limit of 1024 MiB"));
}

}  // namespace
}  // namespace ascendtool::convert
