#include "accuracy/compare/operators/measurer.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "accuracy/metrics/result_fields.h"
#include "accuracy/metrics/value_counts.h"
#include "base/parallel/job.h"
#include "base/parallel/shared_map.h"

namespace ascendtool::mapping {

ASCENDTOOL_ALL_FIELDS(Port, direction, index)
ASCENDTOOL_ALL_FIELDS(Source, op, output)
ASCENDTOOL_ALL_FIELDS(Row, item, index, sequence, op_type, operator_name, target_label, golden_label, port,
                      owner, source, counts_for, target_path, golden_path, target_type, golden_type,
                      target_address, golden_address, shape, measurement, plugin_cells, overflow,
                      is_non_finite, is_untyped, lacks_output, cause, note, warnings, unreadable)

}  // namespace ascendtool::mapping

namespace ascendtool::compare::operators {
namespace {

using mapping::Pairing;
using mapping::Pairings;
using mapping::SideNames;
using mapping::TensorPair;

/// Each process makes the plan for itself, so an item travels as its position in the plan.
struct SharedItem {
  std::size_t pairing = 0;
  std::size_t position = 0;
  std::size_t plan_digest = 0;
  std::vector<std::string> files;
};

ASCENDTOOL_ALL_FIELDS(SharedItem, pairing, position, plan_digest, files)
const std::vector<std::string>& input_files(const SharedItem& item) { return item.files; }

/// The digest differs if another machine sees other files, as it may while they are being written.
std::size_t digest_of(const Pairing& pairing) {
  const SideNames target = pairing.target_names();
  const SideNames golden = pairing.golden_names();
  return std::hash<std::string>()(
      encode_record(std::array{target.expected, target.found, golden.expected, golden.found}));
}

/// Workers compare the digest and the files to check that they built the same plan. A single process skips
/// this.
void add_checks(const Pairing& pairing, std::vector<SharedItem>& items) {
  const std::size_t digest = digest_of(pairing);
  for (SharedItem& item : items) {
    item.plan_digest = digest;
    item.files = pairing.main_files(item.position);
  }
}

std::vector<Row> rows_of(const Pairing& pairing, std::size_t item, const Measurer* measurer) {
  std::vector<Row> rows;
  pairing.visit(item, [&](TensorPair& pair) {
    const std::optional<AlignedPair> aligned = measurer == nullptr ? std::nullopt : measurer->measure(pair);
    if (aligned && pairing.subject.paired_by != mapping::PairedBy::kStem)
      pair.row.shape = aligned->golden.view.shape;
    pair.row.item = item;
    rows.push_back(std::move(pair.row));
  });
  return rows;
}

/// Restores a device tensor with the user's converter, if there is one for its format. Throws a
/// PluginFailure.
void apply_converter(const plugin::Plugins& plugins, StoredTensor& tensor, const Origin& origin,
                     const Shape& partner) {
  if (!tensor.format || !origin.format || !plugins.has_converter(*tensor.format, *origin.format)) return;
  const Shape& known = tensor.original_shape.empty() ? origin.shape : tensor.original_shape;
  tensor.view = plugins.convert(tensor, *origin.format, known.empty() ? partner : known);
  tensor.format.reset();  // It is now in the origin format, as a host array is.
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
      measurer.cache->measure(aligned.target.view, aligned.golden.view, options, measurer.workers));
  const Column* const cosine = measurer.columns.find_shown("CosineSimilarity");
  if (cosine != nullptr && cosine->metric != nullptr)
    row.add_note(metrics::cosine_note(measurement.cosine_case));
  run_plugins(measurer, aligned, row);
}

/// The column OverFlow is for float16 alone, but the gate also fails on NaN and Inf in any other type.
void find_overflow(const Measurer& measurer, const TensorView& stored, Row& row) {
  const std::optional<metrics::Measurement>& measured = row.measurement;
  const bool is_finite =
      measured && measurer.max_bytes == 0 && std::isfinite(measured->values.max_absolute_error);
  const bool is_half = stored.type == ElementType::kFloat16;
  if (is_finite && !is_half) return;
  const metrics::AbnormalCounts counts = metrics::count_abnormal(stored, measurer.workers);
  if (is_half) row.overflow = counts.overflowed();
  if (is_finite) return;  // Any NaN that was counted lies in the padding.
  const bool is_mask = measured && measured->finite_values;
  row.is_non_finite = counts.nan > 0 || (counts.infinite > 0 && !is_mask);
}

}  // namespace

std::optional<AlignedPair> Measurer::measure(TensorPair& pair) const {
  try {
    // A converter may replace the target's view, and overflow is judged on what the device stored.
    const std::optional<TensorView> stored =
        detect_overflow && pair.target ? std::optional(pair.target->view) : std::nullopt;
    std::optional<AlignedPair> aligned = align(pair);
    if (aligned) measure_aligned(*this, *aligned, pair.row);
    if (stored) find_overflow(*this, *stored, pair.row);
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
    pair.row.fail(mapping::Cause::kLayoutUnknown, pair.row.warnings.back());
    return std::nullopt;
  }
  Alignment alignment = ascendtool::align(*pair.target, *pair.golden, pair.origin);
  if (const auto* failure = std::get_if<Misalignment>(&alignment)) {
    pair.row.fail(failure->layout_unknown ? mapping::Cause::kLayoutUnknown : mapping::Cause::kShapesDiffer,
                  failure->reason);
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
  if (max_bytes == 0) return view.count();
  return std::clamp<std::int64_t>(max_bytes / static_cast<std::int64_t>(traits(row.target_type).bytes()), 1,
                                  view.count());
}

std::vector<std::vector<Row>> measure_items(const Pairings& pairings, std::size_t position,
                                            const Measurer* measurer, Job& job) {
  const Pairing& pairing = *pairings[position];
  std::vector<SharedItem> items(pairing.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = {position, i};
  if (job.peers != nullptr) add_checks(pairing, items);
  return map_shared(
      job, items, [&](const SharedItem& item) { return rows_of(pairing, item.position, measurer); },
      job.progress);
}

void serve_items(const Pairings& pairings, const Measurer* measurer, Job& job) {
  const std::vector<std::size_t> digests =
      job.workers.map(pairings.size(), [&](std::size_t i) { return digest_of(*pairings[i]); });
  serve_shared<SharedItem>(job, [&](const SharedItem& item) {
    if (item.pairing >= digests.size() || digests[item.pairing] != item.plan_digest) {
      const mapping::Subject& subject = pairings.front()->subject;
      fail_not_shared(subject.target_path + " or " + subject.golden_path);
    }
    return rows_of(*pairings[item.pairing], item.position, measurer);
  });
}

}  // namespace ascendtool::compare::operators
