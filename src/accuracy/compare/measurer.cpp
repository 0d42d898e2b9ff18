#include "accuracy/compare/measurer.h"

#include <algorithm>

#include "accuracy/metrics/value_counts.h"

namespace ascendtool::compare {
namespace {

/// Lets a user's converter restore a device tensor in our place. Throws a PluginFailure.
void apply_converter(const plugin::Plugins& plugins, StoredTensor& tensor, const Origin& origin,
                     const Shape& partner) {
  if (!tensor.format || !origin.format || !plugins.has_converter(*tensor.format, *origin.format)) return;
  const Shape& known = tensor.original_shape.empty() ? origin.shape : tensor.original_shape;
  tensor.view = plugins.convert(tensor, *origin.format, known.empty() ? partner : known);
  tensor.format.reset();  // like a host array, it is now in the origin format
}

void run_plugins(const Measurer& measurer, const AlignedPair& aligned, Row& row) {
  for (const auto& [name, options] : measurer.columns.plugins()) {
    const std::int64_t elements = measurer.elements_measured(row, aligned.target.view);
    try {
      plugin::AlgorithmResult result = measurer.plugins->run_algorithm(
          name,
          {aligned.target.view, aligned.golden.view, elements, row.target_path, row.golden_path, options});
      row.plugin_cells.push_back(std::move(result.cell));
      row.add_note(result.note);
    } catch (const plugin::PluginFailure& failure) {
      row.plugin_cells.emplace_back("NaN");
      row.warnings.push_back(fmt::format("the plug-in {} failed: {}", name, failure.what()));
      row.add_note(row.warnings.back());
    }
  }
}

void measure_aligned(const Measurer& measurer, const AlignedPair& aligned, Row& row) {
  const metrics::MeasureOptions options{measurer.columns.needs_kullback_leibler(),
                                        measurer.elements_measured(row, aligned.target.view)};
  const metrics::Measurement& measurement = row.measurement.emplace(
      measurer.memo->measure(aligned.target.view, aligned.golden.view, options, measurer.workers));
  const Column* const cosine = measurer.columns.find_shown("CosineSimilarity");
  if (cosine != nullptr && cosine->metric != nullptr)
    row.add_note(metrics::cosine_note(measurement.cosine_case));
  run_plugins(measurer, aligned, row);
}

}  // namespace

std::optional<AlignedPair> Measurer::measure(TensorPair& pair) const {
  try {
    if (detect_overflow && pair.target && pair.target->view.type == ElementType::kFloat16) {
      pair.row.overflow = metrics::count_abnormal(pair.target->view, workers).overflowed();
    }
    std::optional<AlignedPair> aligned = align(pair);
    if (aligned) measure_aligned(*this, *aligned, pair.row);
    return aligned;
  } catch (const FileError& error) {
    pair.row.fail(error);
    return std::nullopt;
  }
}

std::optional<AlignedPair> Measurer::align(TensorPair& pair) const {
  if (!pair.target || !pair.golden) return std::nullopt;
  try {
    if (plugins != nullptr) {
      apply_converter(*plugins, *pair.golden, pair.origin, {});
      apply_converter(*plugins, *pair.target, pair.origin, pair.golden->view.shape);
    }
  } catch (const plugin::PluginFailure& failure) {
    pair.row.warnings.push_back(fmt::format("a format converter failed: {}", failure.what()));
    pair.row.fail(Cause::kLayoutUnknown, pair.row.warnings.back());
    return std::nullopt;
  }
  Alignment alignment = ascendtool::align(*pair.target, *pair.golden, pair.origin);
  if (const auto* failure = std::get_if<Misalignment>(&alignment)) {
    pair.row.fail(failure->layout_unknown ? Cause::kLayoutUnknown : Cause::kShapesDiffer, failure->reason);
    return std::nullopt;
  }
  auto& aligned = std::get<AlignedPair>(alignment);
  if (aligned.cropped_from) {
    pair.row.warnings.push_back(fmt::format("{}: cropped from {} to the shape {} of {}", pair.row.target_path,
                                            shape_text(*aligned.cropped_from),
                                            shape_text(aligned.golden.view.shape), pair.row.golden_path));
  }
  return std::move(aligned);
}

std::int64_t Measurer::elements_measured(const Row& row, const TensorView& view) const {
  if (most_bytes == 0) return view.count();
  return std::clamp<std::int64_t>(most_bytes / static_cast<std::int64_t>(traits(row.target_type).bytes()), 1,
                                  view.count());
}

}  // namespace ascendtool::compare
