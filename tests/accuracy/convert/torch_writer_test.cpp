
#include <gtest/gtest.h>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/torch_file.h"
#include "accuracy/dump/formats/torch_pickle.h"
#include "accuracy/dump/plain_files.h"
#include "support/scratch.h"
#include "support/tensor_files.h"
#include "tensor/range_reader.h"

namespace ascendtool::dump {
namespace {

StoredTensor written_and_read(const TensorView& view, const test::Scratch& scratch) {
  OutputFile out(scratch.path());
  write_torch_tensor(view, out);
  return read_plain_tensor(out.publish("tensor.pt"));
}

TEST(TorchWriter, KeepsTheValuesOfEveryTypeAndTheTypeWherePyTorchHasIt) {
  const test::Scratch scratch;
  for (const ElementTraits& type : element_types()) {
    SCOPED_TRACE(type.name);
    const double other = type.type == ElementType::kFloat8E8M0 ? 2 : 0;  // That type has no zero.
    const std::vector<double> values{1, other, other, 1, 1, 1, other, 1};
    const Shape shape{2, type.is_complex() ? 2 : 4};
    const Storage bytes(test::raw_bytes({.values = values, .type = type.type}));
    const TensorView read = written_and_read(dense_view(type.type, bytes, shape), scratch).view;
    EXPECT_EQ(read.type, torch_type_of(type.type) != nullptr ? type.type : numpy_type(type.type));
    ASSERT_EQ(read.shape, shape);
    std::vector<double> found(values.size());
    RangeReader(read).read(0, found);
    EXPECT_EQ(found, values);
  }
}

TEST(TorchWriter, WritesScalarsAndEmptyTensors) {
  const test::Scratch scratch;
  const Storage bytes(test::raw_bytes({{2.5}}));
  const TensorView scalar = written_and_read(dense_view(ElementType::kFloat32, bytes, {}), scratch).view;
  EXPECT_EQ(scalar.shape, Shape());
  EXPECT_EQ(read_whole(scalar), test::raw_bytes({{2.5}}));
  EXPECT_EQ(written_and_read({.shape = {3, 0}}, scratch).view.shape, (Shape{3, 0}));
}

}  // namespace
}  // namespace ascendtool::dump
