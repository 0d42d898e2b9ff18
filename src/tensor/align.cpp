#include "tensor/align.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tensor/range_reader.h"

namespace ascendtool {
namespace {

std::optional<LogicalTensor> restore_with_hints(const StoredTensor& tensor, const Origin& origin,
                                                const std::optional<LogicalTensor>& partner) {
  const std::array shapes{tensor.original_shape, origin.shape, partner ? partner->view.shape : Shape{}};
  return restore(tensor, shapes, origin.format);
}

std::string describe(const StoredTensor& tensor) {
  const std::string format = tensor.format ? format_name(*tensor.format) + " " : "";
  return fmt::format("{} ({}{})", tensor.path, format, shape_text(tensor.view.shape));
}

Alignment align_as_stored(const StoredTensor& target, const StoredTensor& golden, const Origin& origin) {
  const auto format_of = [&](const StoredTensor& tensor) {
    return tensor.format ? tensor.format : origin.format;
  };
  if (format_of(target) == format_of(golden) && target.view.shape == golden.view.shape) {
    return AlignedPair{{target.view}, {golden.view}};
  }
  for (const StoredTensor* tensor : {&target, &golden}) {
    if (tensor->format && !is_restorable(*tensor->format)) {
      return Misalignment{
          true, fmt::format("cannot convert the layout {}: {} against {}", format_name(*tensor->format),
                            describe(target), describe(golden))};
    }
  }
  return Misalignment{false, fmt::format("shapes differ: {} against {}", describe(target), describe(golden))};
}

/// The network often says NCHW for a golden that is NHWC, or the reverse. The shapes then show which is
/// right.
void try_other_channel_order(LogicalTensor& target, LogicalTensor& golden) {
  if (target.view.shape.size() != 4 || golden.view.shape.size() != 4) return;
  if (target.view.shape == golden.view.shape) return;
  if (golden.layout != Format::kNCHW && golden.layout != Format::kNHWC) return;
  const Format other = golden.layout == Format::kNCHW ? Format::kNHWC : Format::kNCHW;
  LogicalTensor reordered = in_layout({target.view, golden.layout}, other);
  if (reordered.view.shape != golden.view.shape) return;
  target = std::move(reordered);
  golden.layout = other;
}

/// A layout such as NCHW means no more than ND if neither tensor has its number of dimensions.
bool axes_have_meaning(const Origin& origin, const Shape& target, const Shape& golden) {
  if (!origin.format || *origin.format == Format::kND) return false;
  const std::size_t rank = family_rank(*origin.format);
  return rank == 0 || rank == target.size() || rank == golden.size();
}

bool shapes_match(const Shape& target, const Shape& golden, const Origin& origin) {
  if (target == golden || without_ones(target) == without_ones(golden)) return true;
  return element_count(target) == element_count(golden) && !axes_have_meaning(origin, target, golden);
}

bool covers(const Shape& target, const Shape& golden) {
  return std::ranges::equal(target, golden, std::greater_equal());
}

Alignment match(AlignedPair pair, const Origin& origin) {
  pair.target = in_layout(std::move(pair.target), pair.golden.layout);
  try_other_channel_order(pair.target, pair.golden);
  const Shape& golden_shape = pair.golden.view.shape;
  if (shapes_match(pair.target.view.shape, golden_shape, origin)) return pair;
  if (!covers(pair.target.view.shape, golden_shape))
    return Misalignment{false, shape_text(pair.target.view.shape)};
  pair.cropped_from = pair.target.view.shape;
  pair.target.view = cropped(with_plain_grid(std::move(pair.target.view)), golden_shape);
  return pair;
}

}  // namespace

Alignment align(const StoredTensor& target, const StoredTensor& golden, const Origin& origin) {
  if (traits(target.view.type).is_complex() != traits(golden.view.type).is_complex()) {
    return Misalignment{false, fmt::format("only one of {} and {} is complex", target.path, golden.path)};
  }
  std::optional<LogicalTensor> logical_golden = restore_with_hints(golden, origin, std::nullopt);
  std::optional<LogicalTensor> logical_target = restore_with_hints(target, origin, logical_golden);
  if (!logical_golden) logical_golden = restore_with_hints(golden, origin, logical_target);
  if (!logical_target || !logical_golden) return align_as_stored(target, golden, origin);

  Alignment alignment = match({std::move(*logical_target), std::move(*logical_golden)}, origin);
  if (auto* failure = std::get_if<Misalignment>(&alignment)) {
    failure->reason =
        fmt::format("shapes differ: {} from {} against {}", failure->reason, target.path, describe(golden));
  }
  return alignment;
}

}  // namespace ascendtool
