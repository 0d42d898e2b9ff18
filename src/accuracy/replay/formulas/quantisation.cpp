#include "accuracy/replay/formulas/quantisation.h"

#include <algorithm>

namespace ascendtool::replay {
namespace {

constexpr float kLargestInt8 = 127;

float largest_magnitude(const TensorView& view) {
  constexpr std::int64_t kStep = 1 << 16;
  FloatReader reader(view);
  float largest = 0;
  for (std::int64_t first = 0; first < view.count(); first += kStep)
    largest = std::max(largest, reader.read(first, std::min(kStep, view.count() - first)).abs().maxCoeff());
  return largest;
}

void round_to_int8(Eigen::Map<Values>& values, float step, float offset = 0) {
  if (step > 0)
    values = ((values / step + offset).rint().max(-kLargestInt8 - 1).min(kLargestInt8) - offset) * step;
}

/// Some layers repeat their one input scale for each channel.
float single_value(const TensorView& view) {
  const Values values = read_all(view);
  require_fit((values == values[0]).all());
  return values[0];
}

}  // namespace

bool has_integer_weight(const Inputs& inputs) {
  const TensorView* const weight = inputs.find_tensor("weight");
  return weight != nullptr && rounding_of(weight->type) == 0;
}

Matrix dequantised(const Matrix& weight, const Inputs& inputs) {
  if (!inputs.has("weight_scale")) {
    require_fit(!has_integer_weight(inputs));
    return weight;
  }
  const auto by_channel = [&](std::string_view name) {
    return read_all(broadcast(with_shape(inputs.operand(name, 0), {-1}), {weight.rows()}));
  };
  return with_changed_rows(
      weight, [scales = by_channel("weight_scale"), offsets = by_channel("weight_offset"),
               is_transposed = weight.is_transposed](std::int64_t row, Eigen::Map<Values> values) {
        if (is_transposed) {
          values = (values - offsets) * scales;
        } else {
          values = (values - offsets[row]) * scales[row];
        }
      });
}

RowChange pick_input_rounding(const Inputs& inputs) {
  if (const TensorView* scale = inputs.find_tensor("input_scale")) {
    return [step = single_value(*scale), offset = single_value(inputs.operand("input_offset", 0))](
               std::int64_t, Eigen::Map<Values> values) { round_to_int8(values, step, offset); };
  }
  enum class Step : std::uint8_t { kByToken, kByTensor, kNone };
  switch (static_cast<Step>(inputs.pick_method(3))) {
    case Step::kByToken:
      return [](std::int64_t, Eigen::Map<Values> values) {
        round_to_int8(values, values.abs().maxCoeff() / kLargestInt8);
      };
    case Step::kByTensor:
      return [step = largest_magnitude(inputs.tensor("input")) / kLargestInt8](
                 std::int64_t, Eigen::Map<Values> values) { round_to_int8(values, step); };
    case Step::kNone: break;
  }
  return [](std::int64_t, const Eigen::Map<Values>&) {};
}

}  // namespace ascendtool::replay
