#include "accuracy/convert/relayout.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "tensor/range_reader.h"
#include "tensor/tile_kernels.h"

namespace ascendtool::convert {
namespace {

constexpr std::int64_t kFilterBlock = 16;

/// ATC also writes NCHW for tensors that do not have four dimensions. There it means no more than ND.
Format effective_format(const StoredTensor& tensor) {
  const Format format = tensor.format.value_or(Format::kND);
  return is_plain(format) && family_rank(format) != tensor.view.shape.size() ? Format::kND : format;
}

[[noreturn]] void fail_unsupported(const StoredTensor& tensor, Format to) {
  fail_file(tensor.path,
            "{0} cannot be converted to {1}; -c takes a script format_convert/convert_{0}_to_{1}.py",
            format_name(effective_format(tensor)), format_name(to));
}

/// Returns the NC(D)HW shape, with padding, if the channels are stored in blocks. Otherwise the result is
/// empty.
Shape padded_channels_first(const StoredTensor& tensor) {
  const Shape& s = tensor.view.shape;
  if (tensor.format == Format::kNC1HWC0 && s.size() == 5) return {s[0], s[1] * s[4], s[2], s[3]};
  if (tensor.format == Format::kNDC1HWC0 && s.size() == 6) return {s[0], s[2] * s[5], s[1], s[3], s[4]};
  return {};
}

LogicalTensor without_blocks(const StoredTensor& tensor, const LayoutChange& change) {
  const std::array shapes{change.shape.value_or(Shape()), tensor.original_shape};
  std::optional<LogicalTensor> restored = restore(tensor, shapes, change.layout);
  Shape channels_first = padded_channels_first(tensor);
  const bool lacks_axes = restored && restored->layout == Format::kND && change.layout != Format::kND;
  if (!channels_first.empty() && (!restored || lacks_axes)) {
    // An original shape with fewer dimensions still says how many channels are not padding.
    if (restored) channels_first[1] = restored->view.count() / (tensor.view.count() / channels_first[1]);
    restored = restore(tensor, {&channels_first, 1}, layout_family(channels_first.size()).front());
  }
  if (restored) return *std::move(restored);
  const Shape& tried = change.shape ? *change.shape : tensor.original_shape;
  fail_file(
      tensor.path, "{} {} {}; give its shape with -s", format_name(effective_format(tensor)),
      shape_text(tensor.view.shape),
      tried.empty() ? "has no original shape in its header" : "cannot hold the shape " + shape_text(tried));
}

/// Copies each element to the place that a reader of the blocks expects. The padding is zero.
TensorView in_filter_blocks(const StoredTensor& tensor, const LogicalTensor& filter) {
  const std::optional<Shape> stored = stored_filter_shape(filter, tensor.groups, kFilterBlock);
  if (!stored)
    fail_file(tensor.path, "a filter {} cannot have {} groups", shape_text(filter.view.shape), tensor.groups);
  const ElementTraits& own = traits(filter.view.type);
  const ElementType type = own.bits < 8 ? own.read_as : own.type;
  const std::optional<std::int64_t> count = checked_element_count(*stored);
  if (!count || static_cast<std::uint64_t>(*count) > kMaxBlockedFilterBytes / own.bytes()) {
    fail_file(tensor.path, "as FRACTAL_Z {} it would pass the limit of {} MiB", shape_text(*stored),
              kMaxBlockedFilterBytes >> 20);
  }
  const StoredTensor blocked{
      .view = dense_view(type, {}, *stored), .format = Format::kFractalZ, .groups = tensor.groups};
  const TensorView places = as_real(restore(blocked, {&filter.view.shape, 1}, filter.layout).value().view);
  const TensorView dense = as_real(dense_view(type, {}, filter.view.shape));
  const std::string values = read_whole(filter.view);
  std::string blocks(static_cast<std::size_t>(*count) * own.bytes(), '\0');
  for (const Nest& nest : pair_nests(dense, places, {Shape(dense.grid.size(), 0), dense.grid})) {
    copy_nest(nest, traits(dense.type).bytes(), reinterpret_cast<const std::byte*>(values.data()),
              reinterpret_cast<std::byte*>(blocks.data()));
  }
  return dense_view(type, Storage(std::move(blocks)), *stored);
}

LogicalTensor by_built_in_rules(const StoredTensor& tensor, const LayoutChange& change) {
  const Format from = effective_format(tensor);
  const Format to = change.layout;
  if (from == to || (from == Format::kND && is_plain(to))) return {tensor.view, from};
  if (family_rank(from) == 4 && to == Format::kFractalZ)
    return {in_filter_blocks(tensor, {tensor.view, from}), to};
  if (!is_restorable(from) || !is_plain(to)) fail_unsupported(tensor, to);
  LogicalTensor plain = is_plain(from) ? LogicalTensor{tensor.view, from} : without_blocks(tensor, change);
  if (to == Format::kND || from == Format::kFractalNZ) return {std::move(plain.view), to};
  if (!can_transpose(plain, to)) fail_unsupported(tensor, to);
  return in_layout(std::move(plain), to);
}

bool can_crop(const TensorView& view, const Shape& shape) {
  return !shape.empty() && std::ranges::equal(view.shape, shape, std::greater_equal()) &&
         std::ranges::min(shape) > 0;
}

/// A script may return the tensor with its padding, which we then crop.
TensorView by_plugin(const StoredTensor& tensor, const LayoutChange& change, const plugin::Plugins& plugins) {
  StoredTensor named = tensor;
  named.format = effective_format(tensor);
  const Shape shape = change.shape.value_or(tensor.original_shape);
  try {
    TensorView view = plugins.convert(named, change.layout, shape);
    return can_crop(view, shape) ? cropped(std::move(view), shape) : view;
  } catch (const plugin::PluginFailure& failure) {
    fail_file(tensor.path, "the converter of -c failed: {}", failure.what());
  }
}

}  // namespace

bool keeps_padding(const StoredTensor& tensor, const LayoutChange& change, const plugin::Plugins* plugins) {
  if (change.shape || !is_plain(change.layout) || padded_channels_first(tensor).empty()) return false;
  if (plugins != nullptr && plugins->has_converter(effective_format(tensor), change.layout)) return false;
  return !restore(tensor, {&tensor.original_shape, 1}, change.layout);
}

LogicalTensor change_layout(const StoredTensor& tensor, const LayoutChange& change,
                            const plugin::Plugins* plugins) {
  if (plugins != nullptr && plugins->has_converter(effective_format(tensor), change.layout))
    return {by_plugin(tensor, change, *plugins), change.layout};
  LogicalTensor result = by_built_in_rules(tensor, change);
  // -s only says where padding ends, and a tensor that had no blocks has none.
  const bool had_blocks = !is_plain(effective_format(tensor)) && is_plain(result.layout);
  if (!change.shape || !had_blocks) return result;
  const bool restored_it = restore(tensor, {&*change.shape, 1}, change.layout).has_value();
  if (restored_it && result.view.count() == element_count(*change.shape)) return result;
  if (!can_crop(result.view, *change.shape)) {
    fail_file(tensor.path, "as {} it has the shape {}, which does not hold -s {}", format_name(result.layout),
              shape_text(result.view.shape), shape_text(*change.shape));
  }
  return {cropped(with_plain_grid(std::move(result.view)), *change.shape), result.layout};
}

}  // namespace ascendtool::convert
