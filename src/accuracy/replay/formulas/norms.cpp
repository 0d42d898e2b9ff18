#include <algorithm>
#include <cmath>

#include "accuracy/replay/formulas/formulas.h"

namespace ascendtool::replay {
namespace {

/// A larger epsilon than any model has would pass for a kernel whose results are too small.
double epsilon_among(const Inputs& inputs, std::initializer_list<double> usual) {
  return inputs.dial({"epsilon", inputs.setting("eps", usual), 1e-8, 0.011});
}

double epsilon_of(const Inputs& inputs) { return epsilon_among(inputs, {1e-5, 1e-6, 1e-12, 1e-3, 1e-4}); }

/// Divides each row by its root mean square, after taking away its mean if it is to be centred.
Values normalise_rows(Values values, std::int64_t rows, double epsilon, bool is_centred) {
  auto table = Eigen::ArrayXXf::Map(values.data(), values.size() / rows, rows);
  for (auto row : table.colwise()) {
    if (is_centred) row -= static_cast<float>(row.cast<double>().mean());
    row *= static_cast<float>(1 / std::sqrt(row.cast<double>().square().mean() + epsilon));
  }
  return values;
}

/// The weight and the bias must broadcast to the input.
Residual check_centred(const Inputs& inputs, const TensorView& output, const TensorView& input,
                       std::int64_t rows, const TensorView& weight, const TensorView& bias) {
  const double epsilon = epsilon_of(inputs);
  return check_rows(inputs, output, rows,
                    {input, broadcast(weight, input.shape), broadcast(bias, input.shape)},
                    [&](const Block& block) -> Expected {
                      return {normalise_rows(block[0], block.rows, epsilon, true) * block[1] + block[2],
                              block[2].abs() / 2 + block[1].abs() / 8};
                    });
}

/// Returns the input with three axes: images, channels and positions.
TensorView by_channel(const TensorView& view) {
  return with_shape(view, {extent_of(view, 0), extent_of(view, 1), -1});
}

/// The mean of each channel, and the sums of the products of the deviations from those means.
struct ChannelMoments {
  double count = 0;
  Eigen::ArrayXd input_mean;
  Eigen::ArrayXd output_mean;
  Eigen::ArrayXd input_squares;
  Eigen::ArrayXd products;
};

ChannelMoments channel_moments(const Inputs& inputs) {
  const TensorView input = by_channel(inputs.tensor("input"));
  const std::int64_t channels = input.shape[1];
  const std::int64_t area = input.shape[2];
  const std::int64_t rows = input.shape[0] * channels;
  const std::int64_t step = ceil_div(1 << 14, area);
  FloatReader input_reader(input);
  FloatReader output_reader(inputs.output);
  Eigen::ArrayX4d sums = Eigen::ArrayX4d::Zero(channels, 4);
  for (std::int64_t first = 0; first < rows; first += step) {
    const std::int64_t count = std::min(step, rows - first);
    const Eigen::ArrayXd given = input_reader.read(first * area, count * area).cast<double>();
    const Eigen::ArrayXd gave = output_reader.read(first * area, count * area).cast<double>();
    for (std::int64_t row = 0; row < count; ++row) {
      const auto x = given.segment(row * area, area);
      const auto y = gave.segment(row * area, area);
      sums.row((first + row) % channels) += Eigen::Array4d(x.sum(), y.sum(), (x * x).sum(), (x * y).sum());
    }
  }
  const auto count = static_cast<double>(input.shape[0] * area);
  return {count, sums.col(0) / count, sums.col(1) / count,
          (sums.col(2) - sums.col(0).square() / count).max(0),
          sums.col(3) - sums.col(0) * sums.col(1) / count};
}

/// For each channel, output = (input - centre) slope + level.
enum LinePart : std::uint8_t { kCentre, kSlope, kLevel, kSpread };
/// It has a value for each channel in each LinePart. Only fitted lines have the last part, which is the root
/// of the summed squared deviations of the inputs that they were fitted on.
using Lines = std::vector<Values>;

Values of_channels(const Inputs& inputs, std::string_view name, float otherwise) {
  return read_all(broadcast(inputs.operand(name, otherwise), {extent_of(inputs.output, 1)}));
}

Lines normalising_lines(const Inputs& inputs, const Values& mean, const Values& variance) {
  require_fit(mean.size() == extent_of(inputs.output, 1));
  return {mean, of_channels(inputs, "weight", 1) / (variance + static_cast<float>(epsilon_of(inputs))).sqrt(),
          of_channels(inputs, "bias", 0)};
}

Lines lines_of_batch(const Inputs& inputs, const ChannelMoments& moments) {
  return normalising_lines(inputs, moments.input_mean.cast<float>(),
                           (moments.input_squares / moments.count).cast<float>());
}

/// A dump has no running statistics of a module, so a straight line is fitted to each channel. In training
/// each side uses its own batch's statistics instead, and then the mean of each channel's output is its bias.
/// Running statistics can come that close too, so the line remains as a second guess.
Lines lines_of_module(const Inputs& inputs) {
  constexpr double kMinValuesForFit = 4;
  constexpr double kMeanOfTraining = 0.01;
  Lines& fitted = inputs.guesses.fitted;
  if (!fitted.empty()) return fitted;
  const ChannelMoments moments = channel_moments(inputs);
  require_fit(moments.count >= kMinValuesForFit && moments.output_mean.size() == extent_of(inputs.output, 1));
  const Values level = moments.output_mean.cast<float>();
  const Values bias = of_channels(inputs, "bias", 0);
  const Values allowed = kMeanOfTraining * (of_channels(inputs, "weight", 1).abs() + bias.abs());
  if (((level - bias).abs() <= allowed).all() && inputs.pick_setting(2) == 0)
    return lines_of_batch(inputs, moments);
  fitted = {moments.input_mean.cast<float>(), (moments.products / moments.input_squares).cast<float>(), level,
            moments.input_squares.sqrt().cast<float>()};
  return fitted;
}

Lines batch_norm_lines(const Inputs& inputs) {
  if (inputs.hides_settings) return lines_of_module(inputs);
  if (inputs.flag("training")) return lines_of_batch(inputs, channel_moments(inputs));
  return normalising_lines(inputs, read_all(inputs.tensor("running_mean")),
                           of_channels(inputs, "running_var", 1));
}

/// Returns the value of each row's channel for all elements of the row.
Values spread_over(const Block& block, const Values& of_channel) {
  const std::int64_t area = block[0].size() / block.rows;
  Values values(block[0].size());
  for (std::int64_t row = 0; row < block.rows; ++row)
    values.segment(row * area, area) = of_channel[(block.first_row + row) % of_channel.size()];
  return values;
}

}  // namespace

Residual check_layer_norm(const Inputs& inputs) {
  TensorView input = inputs.tensor("input");
  TensorView output = inputs.output;
  const TensorView weight = inputs.operand("weight", 1);
  const bool may_be_channels_first =
      inputs.hides_settings && input.shape.size() > 2 && weight.shape == Shape{input.shape[1]};
  if (may_be_channels_first && (input.shape.back() != input.shape[1] || inputs.pick_setting(2) == 1)) {
    input = move_to_end(input, {1});
    output = move_to_end(output, {1});
  }
  const Shape given = inputs.integers("normalized_shape");
  const Shape shape = !given.empty()          ? given
                      : !weight.shape.empty() ? weight.shape
                                              : Shape{extent_of(input, -1)};
  const std::int64_t width = checked_element_count(shape).value_or(0);
  require_fit(width > 0);
  return check_centred(inputs, output, input, input.count() / width, weight, inputs.operand("bias", 0));
}

Residual check_rms_norm(const Inputs& inputs) {
  const TensorView& input = inputs.tensor("input");
  const TensorView weight = inputs.operand("weight", 1);
  // torch_npu's default is 1e-6. PyTorch's is the epsilon of float32, which it computes in.
  const double usual = inputs.has("normalized_shape") ? 0x1p-23 : 1e-6;
  const double epsilon = epsilon_among(inputs, {usual, 1e-5, 0x1p-23});
  // Gemma stores its weights less one.
  const auto offset = static_cast<float>(inputs.setting("weight_offset", {0, 1}));
  const Shape given = inputs.integers("normalized_shape");
  const std::int64_t width = given.empty() ? extent_of(input, -1) : checked_element_count(given).value_or(0);
  require_fit(width > 0);
  return check_rows(
      inputs, inputs.output, input.count() / width,
      {input, broadcast(inputs.operand("residual", 0), input.shape), broadcast(weight, input.shape)},
      [&](const Block& block) -> Expected {
        return normalise_rows(block[0] + block[1], block.rows, epsilon, false) * (block[2] + offset);
      });
}

Residual check_group_norm(const Inputs& inputs) {
  const TensorView input = by_channel(inputs.tensor("input"));
  const std::int64_t channels = input.shape[1];
  const auto groups =
      static_cast<std::int64_t>(inputs.hides_settings ? inputs.setting("num_groups", {32, 1, 8, 16, 4, 2})
                                                      : inputs.integer("num_groups", 0));
  require_fit(groups > 0 && channels % groups == 0);
  const auto by_row = [&](std::string_view name, float otherwise) {
    return with_shape(inputs.operand(name, otherwise), {-1, 1});
  };
  return check_centred(inputs, inputs.output, input, input.shape[0] * groups, by_row("weight", 1),
                       by_row("bias", 0));
}

Residual check_batch_norm(const Inputs& inputs) {
  const TensorView& input = inputs.tensor("input");
  require_fit(input.shape == inputs.output.shape);
  const Lines lines = batch_norm_lines(inputs);
  require_fit(lines[kCentre].size() == extent_of(input, 1));
  // A kernel may fold the mean into the bias, and the two sides may hold that mean in different types.
  const Values offsets = (lines[kCentre] * lines[kSlope]).abs() / 2 + lines[kLevel].abs() / 2;
  return check_rows(
      inputs, inputs.output, input.shape[0] * input.shape[1], {input}, [&](const Block& block) -> Expected {
        const Values deviation = block[0] - spread_over(block, lines[kCentre]);
        Values terms = spread_over(block, offsets);
        // A fitted line is less certain far from the values that it was fitted on.
        if (lines.size() > kSpread) terms *= 1 + 2 * deviation.abs() / spread_over(block, lines[kSpread]);
        return {deviation * spread_over(block, lines[kSlope]) + spread_over(block, lines[kLevel]), terms};
      });
}

}  // namespace ascendtool::replay
