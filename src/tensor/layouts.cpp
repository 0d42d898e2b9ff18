#include "tensor/layouts.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "tensor/range_reader.h"

namespace ascendtool {
namespace {

using Restored = std::optional<LogicalTensor>;

/// Looks up the extents of a shape by axis letter. An axis that the layout lacks has extent 1.
struct NamedShape {
  const Shape& shape;
  std::string letters;

  std::int64_t operator[](char letter) const {
    const std::size_t axis = letters.find(letter);
    return axis == std::string::npos ? 1 : shape[axis];
  }
};

/// Holds the address formula for each of the axes N, C, D, H and W.
struct NamedAxes {
  Axis n, c, d, h, w;

  std::vector<Axis> in_order(std::string_view letters) const {
    const std::array axes{n, c, d, h, w};
    std::vector<Axis> ordered;
    ordered.reserve(letters.size());
    for (const char letter : letters) ordered.push_back(axes[std::string_view("NCDHW").find(letter)]);
    return ordered;
  }
};

LogicalTensor over_storage_of(const StoredTensor& tensor, const Shape& shape, Format layout,
                              std::vector<Segment> segments) {
  const TensorView& stored = tensor.view;
  return {{stored.type, stored.big_endian, stored.storage, shape, shape, std::move(segments)}, layout};
}

Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

/// Tries the origin format first, then the rest of the family of the shape's rank.
template <class Attempt>
Restored try_layouts(const Shape& shape, Format origin, Attempt attempt) {
  if (family_rank(origin) == shape.size()) {
    if (Restored restored = attempt(origin)) return restored;
  }
  for (const Format layout : layout_family(shape.size())) {
    if (layout == origin) continue;
    if (Restored restored = attempt(layout)) return restored;
  }
  return std::nullopt;
}

/// Describes NDC1HWC0. NC1HWC0 is the case D = 1.
struct ChannelBlocks {
  std::int64_t n, d, c1, h, w, c0;

  Restored restore(const StoredTensor& tensor, const Shape& shape, Format layout) const {
    const NamedShape size{shape, format_name(layout)};
    if (size['N'] != n || size['D'] != d || size['H'] != h || size['W'] != w) return std::nullopt;
    if (ceil_div(size['C'], c0) != c1) return std::nullopt;
    const std::int64_t plane = h * w * c0;
    const NamedAxes axes{
        .n = {d * c1 * plane}, .c = {1, c0, plane}, .d = {c1 * plane}, .h = {w * c0}, .w = {c0}};
    return over_storage_of(tensor, shape, layout, {{whole(shape), 0, axes.in_order(size.letters)}});
  }

  /// Handles a logical shape with fewer dimensions. C follows from the element count, and the channels-first
  /// result is then reshaped.
  Restored restore_flattened(const StoredTensor& tensor, const Shape& shape, std::size_t rank) const {
    const std::int64_t positions = n * d * h * w;
    if (element_count(shape) % positions != 0) return std::nullopt;
    const std::int64_t c = element_count(shape) / positions;
    Restored restored =
        restore(tensor, rank == 4 ? Shape{n, c, h, w} : Shape{n, c, d, h, w}, layout_family(rank)[0]);
    if (!restored) return std::nullopt;
    return LogicalTensor{reshaped(std::move(restored->view), shape), Format::kND};
  }
};

template <std::size_t Rank>
Restored restore_channel_blocks(const StoredTensor& tensor, const Shape& shape, Format origin) {
  Shape stored = tensor.view.shape;
  if (stored.size() != Rank + 1 || shape.size() > Rank) return std::nullopt;
  if (Rank == 4) stored.insert(stored.begin() + 1, 1);
  const ChannelBlocks blocks{stored[0], stored[1], stored[2], stored[3], stored[4], stored[5]};
  if (shape.size() < Rank) return blocks.restore_flattened(tensor, shape, Rank);
  return try_layouts(shape, origin, [&](Format layout) { return blocks.restore(tensor, shape, layout); });
}

/// The stored shape is [..., N1, M1, M0, N0]. A vector counts as one row.
Restored restore_fractal_nz(const StoredTensor& tensor, const Shape& shape, Format origin) {
  const Shape& stored = tensor.view.shape;
  if (stored.size() < 4) return std::nullopt;
  const auto [n1, m1, m0, n0] =
      std::array{stored.end()[-4], stored.end()[-3], stored.end()[-2], stored.back()};
  const bool is_vector = shape.size() == 1;
  const std::int64_t rows = is_vector ? 1 : shape.end()[-2];
  const std::int64_t columns = shape.back();
  const std::int64_t matrix = n1 * m1 * m0 * n0;
  if (ceil_div(rows, m0) != m1 || ceil_div(columns, n0) != n1) return std::nullopt;
  if (element_count(shape) / (rows * columns) != element_count(stored) / matrix) return std::nullopt;

  std::vector<Axis> axes;
  if (!is_vector) {
    for (const std::int64_t stride : row_major_strides(Shape(shape.begin(), shape.end() - 2))) {
      axes.push_back({stride * matrix});
    }
    axes.push_back({n0});
  }
  axes.push_back({1, n0, m1 * m0 * n0});
  return over_storage_of(tensor, shape, origin, {{whole(shape), 0, std::move(axes)}});
}

/// Returns how many groups of a filter share one set of blocks. They lie along its diagonal.
std::int64_t merged_groups(const NamedShape& size, std::int64_t groups, std::int64_t n0, std::int64_t c0) {
  return std::min(groups, std::lcm(c0 / std::gcd(size['C'], c0), n0 / std::gcd(size['N'] / groups, n0)));
}

/// The stored shape is [B, N1, N0, C0].
Restored restore_filter(const StoredTensor& tensor, const Shape& shape, Format layout) {
  const Shape& stored = tensor.view.shape;
  const auto [blocks, n1, n0, c0] = std::array{stored[0], stored[1], stored[2], stored[3]};
  const NamedShape size{shape, format_name(layout)};
  const std::int64_t groups = tensor.groups;
  if (size['N'] % groups != 0 || element_count(shape) > element_count(stored)) return std::nullopt;
  const std::int64_t rows = size['N'] / groups;
  const std::int64_t channels = size['C'];
  const std::int64_t merged = merged_groups(size, groups, n0, c0);
  const std::int64_t c1 = ceil_div(merged * channels, c0);
  const std::int64_t blocks_per_set = size['D'] * c1 * size['H'] * size['W'];
  if (n1 != ceil_div(merged * rows, n0) || blocks != ceil_div(groups, merged) * blocks_per_set) {
    return std::nullopt;
  }

  const std::int64_t block = n1 * n0 * c0;
  const std::int64_t plane = size['H'] * size['W'] * block;
  NamedAxes axes{.n = {c0}, .c = {1, c0, plane}, .d = {c1 * plane}, .h = {size['W'] * block}, .w = {block}};
  const std::size_t output_axis = size.letters.find('N');
  std::vector<Segment> segments;
  for (std::int64_t group = 0; group < groups; ++group) {
    Box box = whole(shape);
    box.origin[output_axis] = group * rows;
    box.extent[output_axis] = rows;
    axes.c.phase = group % merged * channels;
    const std::int64_t base = group / merged * blocks_per_set * block + group % merged * rows * c0;
    segments.push_back({std::move(box), base, axes.in_order(size.letters)});
  }
  return over_storage_of(tensor, shape, layout, std::move(segments));
}

template <std::size_t Rank>
Restored restore_fractal_z(const StoredTensor& tensor, const Shape& shape, Format origin) {
  if (tensor.view.shape.size() != 4 || shape.size() != Rank) return std::nullopt;
  return try_layouts(shape, origin, [&](Format layout) { return restore_filter(tensor, shape, layout); });
}

struct BlockedLayout {
  Format format;
  Restored (*restore)(const StoredTensor& tensor, const Shape& shape, Format origin);
};

constexpr std::array kBlockedLayouts{
    BlockedLayout{Format::kNC1HWC0, restore_channel_blocks<4>},
    BlockedLayout{Format::kNDC1HWC0, restore_channel_blocks<5>},
    BlockedLayout{Format::kFractalNZ, restore_fractal_nz},
    BlockedLayout{Format::kFractalZ, restore_fractal_z<4>},
    BlockedLayout{Format::kFractalZ3D, restore_fractal_z<5>},
};

}  // namespace

std::optional<LogicalTensor> restore(const StoredTensor& tensor, std::span<const Shape> logical_shapes,
                                     std::optional<Format> origin_format) {
  const Format origin = origin_format.value_or(Format::kND);
  if (!tensor.format || is_plain(*tensor.format))
    return LogicalTensor{tensor.view, tensor.format.value_or(origin)};
  const auto* const blocked = std::ranges::find(kBlockedLayouts, *tensor.format, &BlockedLayout::format);
  if (blocked == kBlockedLayouts.end()) return std::nullopt;
  for (const Shape& shape : logical_shapes) {
    if (shape.empty() || checked_element_count(shape).value_or(0) == 0) continue;
    if (Restored restored = blocked->restore(tensor, shape, origin)) return restored;
  }
  return std::nullopt;
}

std::optional<Shape> stored_filter_shape(const LogicalTensor& filter, std::int64_t groups,
                                         std::int64_t block) {
  const NamedShape size{filter.view.shape, format_name(filter.layout)};
  if (size['N'] % groups != 0) return std::nullopt;
  const std::int64_t merged = merged_groups(size, groups, block, block);
  const std::int64_t c1 = ceil_div(merged * size['C'], block);
  return Shape{ceil_div(groups, merged) * size['D'] * c1 * size['H'] * size['W'],
               ceil_div(merged * (size['N'] / groups), block), block, block};
}

bool is_restorable(Format format) {
  return is_plain(format) || std::ranges::count(kBlockedLayouts, format, &BlockedLayout::format) > 0;
}

bool can_transpose(const LogicalTensor& tensor, Format layout) {
  const std::size_t rank = family_rank(layout);
  return rank != 0 && rank == family_rank(tensor.layout) && rank == tensor.view.shape.size();
}

LogicalTensor in_layout(LogicalTensor tensor, Format layout) {
  if (tensor.layout == layout || !can_transpose(tensor, layout)) return tensor;
  const std::string from = format_name(tensor.layout);
  std::vector<std::size_t> order;
  for (const char letter : format_name(layout)) order.push_back(from.find(letter));
  return {transposed(with_plain_grid(std::move(tensor.view)), order), layout};
}

}  // namespace ascendtool
