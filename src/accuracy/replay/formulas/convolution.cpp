#include <algorithm>
#include <memory>

#include "accuracy/replay/core/projection.h"
#include "accuracy/replay/formulas/formulas.h"
#include "accuracy/replay/formulas/quantisation.h"

// A convolution is a product of each image's patches and the filters, so it is projected like any other.

namespace ascendtool::replay {
namespace {

constexpr std::int64_t kOutside = -1;

enum class Padding : std::uint8_t { kZeros, kReflect, kReplicate, kCircular };

/// How a filter slides along one axis.
struct Window {
  std::int64_t input = 1;
  std::int64_t filter = 1;
  std::int64_t output = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding = 0;  ///< before the first position

  std::int64_t reach() const { return dilation * (filter - 1) + 1; }
  /// Returns the padding on both ends together that the extents need at least.
  std::int64_t needed_padding() const { return (output - 1) * stride + reach() - input; }
};

struct Geometry {
  std::vector<Window> windows;
  Padding padding = Padding::kZeros;
  bool is_transposed = false;

  /// Returns the input position that a tap of the filter reads for an output position, or kOutside.
  std::int64_t source(const Window& window, std::int64_t tap, std::int64_t position) const {
    const std::int64_t last = window.input - 1;
    std::int64_t place = position * window.stride - window.padding + tap * window.dilation;
    if (is_transposed) {
      const std::int64_t spread = position + window.padding - tap * window.dilation;
      place = spread % window.stride == 0 ? spread / window.stride : kOutside;
    }
    if (padding == Padding::kReflect) place = last - std::abs(last - std::abs(place));
    if (padding == Padding::kReplicate) place = std::clamp<std::int64_t>(place, 0, last);
    if (padding == Padding::kCircular) place = (place + window.input) % window.input;
    return place >= 0 && place <= last ? place : kOutside;
  }
};

/// Holds for each position of some axes, and for each tap of their filter, the offset that is read.
using Sources = Eigen::Array<std::int64_t, Eigen::Dynamic, Eigen::Dynamic>;

Sources sources_of(const Geometry& geometry, std::span<const Window> windows) {
  Sources outer = Sources::Zero(1, 1);
  for (const Window& window : windows) {
    require_fit(outer.size() * window.output <= kMaxValuesHeld / window.filter);
    Sources all(outer.rows() * window.output, outer.cols() * window.filter);
    for (std::int64_t tap = 0; tap < all.cols(); ++tap) {
      for (std::int64_t position = 0; position < all.rows(); ++position) {
        const std::int64_t before = outer(position / window.output, tap / window.filter);
        const std::int64_t own = geometry.source(window, tap % window.filter, position % window.output);
        all(position, tap) = before == kOutside || own == kOutside ? kOutside : before * window.input + own;
      }
    }
    outer = std::move(all);
  }
  return outer;
}

/// Unfolds a channel of an image into a row for each tap, with a column for each output position.
class Unfolder {
 public:
  explicit Unfolder(const Geometry& geometry)
      : lines_(sources_of(geometry, std::span(geometry.windows).first(geometry.windows.size() - 1))),
        columns_(sources_of(geometry, std::span(geometry.windows).last(1))),
        line_length_(geometry.windows.back().input) {}

  std::int64_t taps() const { return lines_.cols() * columns_.cols(); }
  std::int64_t positions() const { return lines_.rows() * columns_.rows(); }

  void unfold(const float* channel, float* out) const {
    for (std::int64_t tap = 0; tap < taps(); ++tap) {
      const auto columns = columns_.col(tap % columns_.cols());
      for (const std::int64_t line : lines_.col(tap / columns_.cols())) {
        for (const std::int64_t column : columns)
          *out++ = line == kOutside || column == kOutside ? 0 : channel[line * line_length_ + column];
      }
    }
  }

 private:
  Sources lines_;
  Sources columns_;
  std::int64_t line_length_;
};

/// `channels` has a row for each channel of one image. The result has a row for each output position.
Matrix patches_of(const Matrix& channels, const Unfolder& unfolder) {
  require_fit(!channels.is_transposed);
  const auto open = [channels, &unfolder]() -> Matrix::RowReader {
    return [read = channels.open(), area = channels.stored_columns, &unfolder](
               std::int64_t first, std::int64_t count, float* out) {
      const std::int64_t taps = unfolder.taps();
      require_fit(count / taps * area <= kMaxValuesHeld);
      Values values(count / taps * area);
      read(first / taps, count / taps, values.data());
      for (std::int64_t i = 0; i < count / taps; ++i)
        unfolder.unfold(values.data() + i * area, out + i * taps * unfolder.positions());
    };
  };
  return {channels.stored_rows * unfolder.taps(), unfolder.positions(), open, true, 1, unfolder.taps()};
}

std::vector<Window> windows_of(const Inputs& inputs) {
  const TensorView& weight = inputs.tensor("weight");
  std::vector<Window> windows;
  for (std::int64_t axis = 2 - std::ssize(weight.shape); axis < 0; ++axis)
    windows.push_back(
        {extent_of(inputs.tensor("input"), axis), extent_of(weight, axis), extent_of(inputs.output, axis)});
  require_fit(!windows.empty());
  return windows;
}

void read_argument(const Inputs& inputs, std::string_view name, std::int64_t Window::* member,
                   std::vector<Window>& windows) {
  const std::vector<std::int64_t> list = inputs.integers(name);
  require_fit(list.size() <= 1 || list.size() == windows.size());
  for (std::size_t i = 0; i < windows.size() && !list.empty(); ++i)
    windows[i].*member = list[i % list.size()];
}

Geometry given_geometry(const Inputs& inputs, bool is_transposed) {
  std::vector<Window> windows = windows_of(inputs);
  read_argument(inputs, "stride", &Window::stride, windows);
  read_argument(inputs, "dilation", &Window::dilation, windows);
  const std::string_view word = inputs.word("pad_mode", inputs.word("padding", ""));
  if (word != "same" && word != "valid") read_argument(inputs, "padding", &Window::padding, windows);
  for (Window& window : windows) {
    require_fit(window.stride > 0 && window.dilation > 0);
    if (word == "same") window.padding = std::max<std::int64_t>(window.needed_padding(), 0) / 2;
  }
  return {std::move(windows), Padding::kZeros, is_transposed};
}

/// Lists the settings that give the output's shape, if all axes have the same stride and dilation.
std::vector<Geometry> possible_geometries(const std::vector<Window>& windows) {
  constexpr std::int64_t kMaxStride = 64;
  constexpr std::int64_t kMaxDilation = 36;
  const bool is_pointwise = std::ranges::all_of(windows, [](const Window& each) { return each.filter == 1; });
  std::vector<Geometry> possible;
  const auto offer = [&](std::int64_t stride, std::int64_t dilation, auto padding_of) {
    std::vector<Window> tried = windows;
    for (Window& window : tried) {
      window.stride = stride;
      window.dilation = dilation;
      window.padding = padding_of(window);
      // A module pads both ends alike, except that "same" may add one more at the end.
      const std::int64_t spare = 2 * window.padding - window.needed_padding();
      if (spare < (stride == 1 && window.output == window.input ? -1 : 0) || spare >= stride) return;
    }
    possible.push_back({std::move(tried)});
  };
  for (std::int64_t dilation = 1; dilation <= (is_pointwise ? 1 : kMaxDilation); ++dilation) {
    const std::size_t before = possible.size();
    for (std::int64_t stride = 1; stride <= kMaxStride && possible.size() < before + 4; ++stride) {
      offer(stride, dilation, [](const Window& window) { return (window.reach() - 1) / 2; });
      if (!is_pointwise) offer(stride, dilation, [](const Window&) { return 0; });
    }
  }
  return possible;
}

Geometry guessed_geometry(const Inputs& inputs) {
  const std::vector<Geometry> possible = possible_geometries(windows_of(inputs));
  require_fit(!possible.empty());
  Geometry geometry = possible[inputs.pick_setting(possible.size())];
  if (std::ranges::any_of(geometry.windows, [](const Window& window) { return window.padding > 0; }))
    geometry.padding = static_cast<Padding>(inputs.pick_setting(4));
  return geometry;
}

/// `filters` has a row for each output channel.
Residual check_filters(const Inputs& inputs, const Geometry& geometry, const TensorView& filters) {
  const std::int64_t channel_axis = -1 - std::ssize(geometry.windows);
  const Unfolder unfolder(geometry);
  const std::int64_t channels = extent_of(inputs.tensor("input"), channel_axis);
  const TensorView output = with_shape(inputs.output, {-1, filters.shape[0], unfolder.positions()});
  const TensorView images = with_shape(inputs.tensor("input"), {output.shape[0], channels, -1});
  std::int64_t area = 1;
  for (const Window& window : geometry.windows) area *= window.input;
  require_fit(images.shape[2] == area);

  Matrix weight = dequantised(matrix_of(filters), inputs);
  weight.groups = channels * unfolder.taps() / filters.shape[1];
  require_fit(!weight.is_transposed && weight.groups > 0 && filters.shape[0] % weight.groups == 0);
  const RowChange rounding = has_integer_weight(inputs) ? pick_input_rounding(inputs) : RowChange();
  const auto patches = [&](std::int64_t image) {
    const Matrix stored = matrix_of(matrix_at(images, image));
    return patches_of(rounding ? with_changed_rows(stored, rounding) : stored, unfolder);
  };
  Product product{swap_last_axes(output), patches, [&](std::int64_t) { return weight.transposed(); }, true};
  if (inputs.has("bias")) product.addend = inputs.tensor("bias");
  Residual residual = check_product(inputs, product);
  if (rounding) residual.slack = kQuantisedSlack;
  return residual;
}

}  // namespace

Residual check_convolution(const Inputs& inputs) {
  const TensorView& weight = inputs.tensor("weight");
  return check_filters(inputs,
                       inputs.hides_settings ? guessed_geometry(inputs) : given_geometry(inputs, false),
                       with_shape(weight, {extent_of(weight, 0), -1}));
}

Residual check_transposed_convolution(const Inputs& inputs) {
  const TensorView& weight = inputs.tensor("weight");
  const std::int64_t groups = inputs.integer("groups", 1);
  require_fit(!inputs.hides_settings && groups > 0);
  const TensorView by_group =
      with_shape(weight, {groups, extent_of(weight, 0) / groups, extent_of(weight, 1), -1});
  const TensorView turned = permute(by_group, {0, 2, 1, 3});
  return check_filters(
      inputs, given_geometry(inputs, true),
      view_of_values(read_all(turned), {groups * turned.shape[1], turned.shape[2] * turned.shape[3]}));
}

}  // namespace ascendtool::replay
