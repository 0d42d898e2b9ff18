#include <algorithm>
#include <cmath>

#include "accuracy/replay/replay_fixture.h"
#include "base/non_finite.h"
#include "tensor/simd_targets.h"

namespace ascendtool::test {
namespace {

using metrics::PatternKind;
using testing::ElementsAre;

class ReplayProducts : public ReplayFixture {};

Array turned(const Array& matrix) {
  const std::int64_t rows = matrix.shape[0];
  const std::int64_t columns = matrix.shape[1];
  return array_of(
      {columns, rows}, [&](std::int64_t i) { return matrix[i % rows * columns + i / rows]; }, matrix.type);
}

TEST_F(ReplayProducts, FitOnEveryInstructionSetAndForAnyExtents) {
  for_each_simd_target([&] {
    for (int trial = 0; trial < 6; ++trial) {
      const ElementType type =
          dice.pick({ElementType::kBFloat16, ElementType::kFloat16, ElementType::kFloat32});
      const std::int64_t width = dice.pick<std::int64_t>({3, 16, 45, 801});
      const Array input = random({2, dice.between(3, 9), width}, type);
      const Array weight = random({dice.between(2, 40), width}, type);
      const Array output = linear_of(input, weight);
      EXPECT_TRUE(fits("Functional.linear", {{"0", input}, {"1", weight}}, output));
      EXPECT_TRUE(fits("Tensor.__matmul__", {{"0", input}, {"1", turned(weight)}}, output));
    }
  });
}

TEST_F(ReplayProducts, HaveTheirAddendsAndTheirNamesInBothFrameworks) {
  const Array input = random({9, 24});
  const Array weight = random({12, 24});
  const Array bias = random({12});
  const Array product = linear_of(input.as(ElementType::kFloat64), weight);
  const auto with = [&](double alpha, double beta) {
    return product.changed([&](std::int64_t i, double value) { return alpha * value + beta * bias[i % 12]; })
        .as(input.type);
  };
  for (const char* name : {"Module.Linear", "Cell.Dense", "Module.ColumnParallelLinear"})
    EXPECT_TRUE(fits(name, {{"input", input}, {"weight", weight}, {"bias", bias}}, with(1, 1)));
  EXPECT_TRUE(
      fits("Module.Conv1D", {{"input", input}, {"weight", turned(weight)}, {"bias", bias}}, with(1, 1)));
  EXPECT_TRUE(fits("Torch.addmm",
                   {{"0", bias}, {"1", input}, {"2", turned(weight)}, {"beta", "3"}, {"alpha", "0.5"}},
                   with(0.5, 3)));
  EXPECT_TRUE(
      fits("Tensor.baddbmm", {{"0", bias}, {"batch1", input}, {"batch2", turned(weight)}}, with(1, 1)));
  EXPECT_TRUE(fits("Primitive.MatMul", {{"0", input}, {"1", weight}}, with(1, 0)));

  const Named arguments{{"input", input}, {"weight", weight}, {"bias", bias}};
  EXPECT_GT(replayed(call("Module.Linear", arguments, with(1, 0))).residual, 0.1);
  EXPECT_TRUE(fits("Module.RowParallelLinear", arguments, with(1, 0)));
}

TEST_F(ReplayProducts, BroadcastTheirBatches) {
  const Array left = random({3, 1, 5, 8});
  const Array right = random({4, 8, 6});
  const Array output = array_of({3, 4, 5, 6}, [&](std::int64_t i) {
    double sum = 0;
    for (std::int64_t k = 0; k < 8; ++k)
      sum += left[(i / 120 * 5 + i / 6 % 5) * 8 + k] * right[(i / 30 % 4 * 8 + k) * 6 + i % 6];
    return sum;
  });
  EXPECT_TRUE(fits("Torch.matmul", {{"0", left}, {"1", right}}, output));
}

TEST_F(ReplayProducts, HaveAGradientForEachOperand) {
  const Array input = random({10, 16});
  const Array weight = random({16, 16});
  const Array gradient = random({10, 16});
  const Array of_weight = linear_of(turned(gradient), turned(input));
  const Array ones = array_of({1, 10}, [](std::int64_t) { return 1; });
  for (const Array& output :
       {linear_of(gradient, turned(weight)), of_weight, turned(of_weight), linear_of(ones, turned(gradient))})
    EXPECT_TRUE(fits("Functional.linear", {{"0", input}, {"1", weight}}, output, gradient));
}

TEST_F(ReplayProducts, TellTheShapeOfAFault) {
  const Array input = random({1, 70, 32});
  const Array weight = random({300, 32});
  const Array output = linear_of(input, weight);
  const auto pattern = [&](const std::function<double(std::int64_t, double)>& fault) {
    return replayed(call("Functional.linear", {{"0", input}, {"1", weight}}, output.changed(fault))).pattern;
  };
  const auto tile = pattern([](std::int64_t i, double value) { return i >= 70 * 300 - 16 ? 9 : value; });
  EXPECT_EQ(tile.kind, PatternKind::kRows);
  EXPECT_TRUE(tile.is_last_row);
  EXPECT_EQ(std::pair(tile.first_column, tile.last_column), std::pair(284L, 299L));
  const auto channel = pattern([](std::int64_t i, double value) { return i % 300 == 7 ? -value : value; });
  EXPECT_EQ(channel.kind, PatternKind::kChannels);
  EXPECT_THAT(channel.places, ElementsAre(7));
  EXPECT_THAT(pattern([](std::int64_t i, double value) { return i == 1234 ? kNaN : value; }).places,
              ElementsAre(1234));
  EXPECT_NEAR(pattern([](std::int64_t, double value) { return 0.97 * value; }).gain, 0.97, 0.002);
}

TEST_F(ReplayProducts, DoNotBlameAnOverflowOrTheRowOfANan) {
  const Array input = random({6, 16}, ElementType::kFloat16).changed([](std::int64_t i, double value) {
    return i == 3 ? kNaN : i / 16 == 1 ? 2e4 * value : value;
  });
  const Array weight = random({20, 16}, ElementType::kFloat16);
  const Array output = linear_of(input, weight).changed([](std::int64_t, double value) {
    return std::fabs(value) >= 65504 ? value * kInfinity : value;
  });
  EXPECT_TRUE(fits("Functional.linear", {{"0", input}, {"1", weight}}, output));
}

TEST_F(ReplayProducts, RepeatTheRoundingOfAW8A8Layer) {
  const Array input = random({9, 32}, ElementType::kFloat32);
  const Array steps = array_of({12, 32}, [&](std::int64_t) { return 120 * dice.bell(); }, ElementType::kInt8);
  const Array scale = array_of(
      {12, 1}, [](std::int64_t i) { return 0.01 + 0.001 * static_cast<double>(i); }, ElementType::kFloat32);
  const Array weight = steps.as(ElementType::kFloat32).changed([&](std::int64_t i, double step) {
    return step * scale[i / 32];
  });
  const auto largest_in = [&](std::int64_t first, std::int64_t count) {
    double largest = 0;
    for (std::int64_t i = first; i < first + count; ++i) largest = std::max(largest, std::fabs(input[i]));
    return largest;
  };
  const auto output = [&](const std::function<double(std::int64_t)>& step_at) {
    return linear_of(
        input.changed([&](std::int64_t i, double x) { return std::rint(x / step_at(i)) * step_at(i); }),
        weight);
  };
  Named arguments{{"input", input}, {"weight", steps}, {"weight_scale", scale}};
  EXPECT_TRUE(fits("Module.Linear", arguments, linear_of(input, weight)));
  EXPECT_TRUE(fits("Module.Linear", arguments,
                   output([&](std::int64_t i) { return largest_in(i / 32 * 32, 32) / 127; })));
  EXPECT_TRUE(
      fits("Module.Linear", arguments, output([&](std::int64_t) { return largest_in(0, 9 * 32) / 127; })));
  arguments.emplace_back("input_scale", array_of({1}, [](std::int64_t) { return 0.125; }));
  EXPECT_TRUE(fits("Module.Linear", arguments, output([](std::int64_t) { return 0.125; })));
}

struct Convolution {
  std::int64_t groups, inputs, outputs;  // the channels are those of one group
  std::int64_t side, filter, stride, padding, dilation;

  std::int64_t output_side() const { return (side + 2 * padding - dilation * (filter - 1) - 1) / stride + 1; }

  /// Calls `visit(output, input, weight)` with the indexes of each term.
  template <class Visit>
  void for_each_term(const Visit& visit) const {
    const Shape terms{2, groups, outputs, output_side(), output_side(), inputs, filter, filter};
    for (std::int64_t term = 0; term < element_count(terms); ++term) {
      const Shape at = coordinates_of(term, terms);
      const std::int64_t y = at[3] * stride - padding + at[6] * dilation;
      const std::int64_t x = at[4] * stride - padding + at[7] * dilation;
      if (std::min(x, y) < 0 || std::max(x, y) >= side) continue;
      visit(term / (inputs * filter * filter),
            (((at[0] * groups + at[1]) * inputs + at[5]) * side + y) * side + x,
            (((at[1] * outputs + at[2]) * inputs + at[5]) * filter + at[6]) * filter + at[7]);
    }
  }
};

TEST_F(ReplayProducts, ConvolveWithAnySettingsThatAreGivenOrUsual) {
  for (int trial = 0; trial < 12; ++trial) {
    Convolution c{dice.between(1, 3),
                  dice.between(1, 3),
                  dice.between(1, 4),
                  dice.between(8, 11),
                  dice.pick<std::int64_t>({1, 3}),
                  dice.between(1, 3),
                  0,
                  dice.between(1, 2)};
    c.padding = dice.one_in(2) ? c.dilation * (c.filter - 1) / 2 : 0;
    const Array input = random({2, c.groups * c.inputs, c.side, c.side});
    const Array weight = random({c.groups * c.outputs, c.inputs, c.filter, c.filter});
    Array output{{2, c.groups * c.outputs, c.output_side(), c.output_side()}};
    output.values.resize(static_cast<std::size_t>(element_count(output.shape)));
    c.for_each_term(
        [&](std::int64_t o, std::int64_t i, std::int64_t w) { output.values[o] += input[i] * weight[w]; });
    output = output.as(input.type);
    Named arguments{{"input", input}, {"weight", weight}};
    EXPECT_TRUE(fits("Module.Conv2d", arguments, output)) << "trial " << trial;
    for (const auto& [key, value] : {std::pair("stride", c.stride),
                                     {"padding", c.padding},
                                     {"dilation", c.dilation},
                                     {"groups", c.groups}})
      arguments.emplace_back(key, std::to_string(value));
    EXPECT_TRUE(fits("Functional.conv2d", arguments, output)) << "trial " << trial;

    // A transposed convolution has the same terms, with the roles of the input and the output exchanged.
    Array spread{input.shape, std::vector<double>(input.values.size())};
    c.for_each_term(
        [&](std::int64_t o, std::int64_t i, std::int64_t w) { spread.values[i] += output[o] * weight[w]; });
    arguments.front().second = output;
    EXPECT_TRUE(fits("Functional.conv_transpose2d", arguments, spread.as(input.type))) << "trial " << trial;
  }
}

}  // namespace
}  // namespace ascendtool::test
