#include "accuracy/compare/modules/tensor_sources.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "accuracy/dump/plain_files.h"
#include "base/io/folder.h"
#include "tensor/range_reader.h"

namespace ascendtool::compare::modules {
namespace {

/// Returns the elements in row-major order and little-endian. Only a view that was saved with strides is
/// copied.
Storage dense_bytes(const TensorView& view) {
  const Segment& whole = view.segments.front();
  const bool is_dense = !view.big_endian && view.segments.size() == 1 && whole.base == 0 &&
                        std::ranges::equal(whole.axes, row_major_strides(view.shape), {}, &Axis::stride);
  const auto bytes = static_cast<std::uint64_t>(view.count()) * traits(view.type).bits / 8;
  return is_dense ? view.storage.first(bytes) : Storage(read_whole(view));
}

void require_like_first(const StoredTensor& part, const Shape& shape, const StoredTensor& first,
                        const Shape& expected) {
  const ElementTraits& type = traits(part.view.type);
  if (shape != expected || part.view.type != first.view.type || type.bits < 8 || type.is_complex() ||
      part.view.count() == 0)
    fail_file(part.path, "does not have the type and shape that dump.json gives it");
}

TensorView joined_view(std::span<const StoredTensor> parts, std::size_t axis, std::int64_t groups) {
  const auto without_axis = [&](const StoredTensor& part) {
    Shape shape = part.view.shape;
    if (axis >= shape.size() || shape[axis] % groups != 0)
      fail_file(part.path, "does not have the shape that dump.json gives it");
    shape[axis] = 0;
    return shape;
  };
  Shape shape = without_axis(parts.front());
  std::vector<Storage> shards;
  for (const StoredTensor& part : parts) {
    require_like_first(part, without_axis(part), parts.front(), without_axis(parts.front()));
    shape[axis] += part.view.shape[axis];
    shards.push_back(dense_bytes(part.view));
  }
  const std::int64_t rounds =
      groups * element_count(Shape(shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(axis)));
  return dense_view(parts.front().view.type,
                    Storage::joined(std::move(shards), static_cast<std::uint64_t>(rounds)), shape);
}

TensorView summed_view(std::span<const StoredTensor> terms) {
  constexpr std::int64_t kBlock = 1 << 14;
  const std::int64_t count = terms.front().view.count();
  std::vector<RangeReader> readers;
  for (const StoredTensor& term : terms) {
    if (term.view.shape != terms.front().view.shape || traits(term.view.type).is_complex())
      fail_file(term.path, "does not have the type and shape that dump.json gives it");
    readers.emplace_back(term.view);
  }
  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(count) * sizeof(float));
  std::vector<double> values;
  std::vector<float> sums;
  for (std::int64_t first = 0; first < count; first += kBlock) {
    values.resize(static_cast<std::size_t>(std::min(kBlock, count - first)));
    sums.assign(values.size(), 0);
    for (const RangeReader& reader : readers) {
      reader.read(first, values);
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += static_cast<float>(values[i]);
    }
    bytes.append(reinterpret_cast<const char*>(sums.data()), sums.size() * sizeof(float));
  }
  return dense_view(ElementType::kFloat32, Storage(std::move(bytes)), terms.front().view.shape);
}

TensorView in_shape(TensorView view, const Shape& shape) {
  return with_plain_grid(reshaped(std::move(view), shape));
}

TensorView without_padding(TensorView view, const Shape& shape) {
  const Shape padded = without_ones(view.shape);
  return cropped(in_shape(std::move(view), padded), shape);
}

/// Returns the summed difference of a few pieces from all over the tensors.
double sampled_difference(const AlignedPair& pair) {
  constexpr std::int64_t kPieces = 13;
  constexpr std::int64_t kPieceLength = 32;
  const RangeReader target(pair.target.view);
  const RangeReader golden(pair.golden.view);
  double sum = 0;
  for (std::int64_t piece = 0; piece < kPieces; ++piece) {
    const std::int64_t first = target.count() * piece / kPieces;
    std::vector<double> own(static_cast<std::size_t>(std::min(kPieceLength, target.count() - first)));
    std::vector<double> other(own.size());
    target.read(first, own);
    golden.read(first, other);
    for (std::size_t i = 0; i < own.size(); ++i)
      sum += std::isfinite(own[i] - other[i]) ? std::fabs(own[i] - other[i]) : 0;
  }
  return sum;
}

}  // namespace

std::string tensor_path(const ModuleTree& tree, const dump::Item& item) {
  return item.has_file() && item.form->derivation == dump::Derivation::kNone
             ? join_path(tree.source.tensor_folder, item.text)
             : "";
}

TensorSource source_of(const ModuleTree& tree, const dump::Item& item, const PartLayout* layout) {
  const dump::ItemForm& form = *item.form;
  if (form.derivation == dump::Derivation::kNone) return {{tensor_path(tree, item)}};
  const bool is_laid_out = form.derivation == dump::Derivation::kJoined && layout != nullptr;
  TensorSource source{{}, form.derivation, form.joined_axis, {}, is_laid_out ? layout->groups : 1};
  for (std::size_t i = 0; i < form.part_files.size(); ++i) {
    const std::size_t part = is_laid_out ? layout->order[i] : i;
    source.paths.push_back(join_path(tree.source.tensor_folder, form.part_files[part]));
    if (form.derivation == dump::Derivation::kJoined) source.lengths.push_back(form.part_lengths[part]);
  }
  return source;
}

StoredTensor open_source(const TensorSource& source) {
  if (source.derivation == dump::Derivation::kNone) return dump::read_plain_tensor(source.paths.front());
  std::vector<StoredTensor> parts;
  for (const std::string& path : source.paths) {
    if (!parts.emplace_back(dump::read_plain_tensor(path)).skip_reason.empty()) return parts.back();
  }
  StoredTensor whole = parts.front();
  whole.view = source.derivation == dump::Derivation::kSum
                   ? summed_view(parts)
                   : joined_view(parts, source.joined_axis, source.groups);
  return whole;
}

std::vector<AlignedPair> split_into_parts(const AlignedPair& pair, const TensorSource& joined,
                                          std::size_t axis) {
  const Shape& shape = pair.target.view.shape;
  const std::int64_t length = std::reduce(joined.lengths.begin(), joined.lengths.end());
  if (shape.size() < 2 || axis >= shape.size() || pair.golden.view.count() != pair.target.view.count() ||
      shape[axis] != length)
    return {};
  Shape grouped = shape;
  grouped[axis] /= joined.groups;
  grouped.insert(grouped.begin() + static_cast<std::ptrdiff_t>(axis), joined.groups);
  std::vector<AlignedPair> parts;
  std::int64_t start = 0;
  for (const std::int64_t own : joined.lengths) {
    Shape piece = grouped;
    piece[axis + 1] = own / joined.groups;
    const auto piece_of = [&](const TensorView& whole) {
      TensorView view = cropped(in_shape(whole, grouped), piece);
      for (Segment& segment : view.segments) segment.base += start * segment.axes[axis + 1].stride;
      return view;
    };
    parts.push_back({{piece_of(pair.target.view)}, {piece_of(pair.golden.view)}});
    start += piece[axis + 1];
  }
  return parts;
}

std::optional<AlignedPair> align_views(TensorView target, TensorView golden,
                                       const mapping::ShapeRules& rules) {
  if (traits(target.type).is_complex() != traits(golden.type).is_complex()) return std::nullopt;
  if (!rules.is_port && !rules.is_transposed && without_ones(target.shape) == without_ones(golden.shape))
    return AlignedPair{{std::move(target)}, {std::move(golden)}};
  const std::optional<mapping::ShapeFit> fit = mapping::fit_shapes(target.shape, golden.shape, rules);
  if (!fit) return std::nullopt;
  if (!fit->is_cropped && fit->orders.size() == 1 && std::ranges::is_sorted(fit->orders.front()))
    return AlignedPair{{std::move(target)}, {std::move(golden)}};

  target = without_padding(std::move(target), fit->target);
  golden = without_padding(std::move(golden), fit->golden);
  std::optional<AlignedPair> best;
  double least = 0;
  for (const mapping::AxisOrder& order : fit->orders) {
    const TensorView permuted =
        transposed(in_shape(fit->permutes_target ? target : golden, fit->permuted), order);
    const TensorView other = reshaped(fit->permutes_target ? golden : target, permuted.shape);
    AlignedPair pair =
        fit->permutes_target ? AlignedPair{{permuted}, {other}} : AlignedPair{{other}, {permuted}};
    const double difference = fit->orders.size() == 1 ? 0 : sampled_difference(pair);
    if (best && difference >= least) continue;
    best = std::move(pair);
    least = difference;
  }
  return best;
}

}  // namespace ascendtool::compare::modules
