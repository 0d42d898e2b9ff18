#include "accuracy/compare/operators/element_listing.h"

#include <algorithm>
#include <bit>

#include "base/non_finite.h"

namespace ascendtool::compare::operators {
namespace {

constexpr std::int64_t kPartValues = 1 << 20;
constexpr std::size_t kMinCoordinates = 4;

/// This avoids a branch, which the zeros after a ReLU would make unpredictable.
double zero_unless_finite(double error) {
  const std::uint64_t mask = -static_cast<std::uint64_t>(error < kInfinity);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(error) & mask);
}

struct Ranking {
  ElementListing::Extremes extremes{kInfinity, 0};
  metrics::TopElements top;

  void add(double counted, double rank, const metrics::ElementPair& element) {
    if (counted < extremes.least) extremes.least = counted;
    if (counted > extremes.greatest) extremes.greatest = counted;
    top.offer(rank, element);
  }

  void merge(const Ranking& other) {
    extremes = {std::min(extremes.least, other.extremes.least),
                std::max(extremes.greatest, other.extremes.greatest)};
    top.merge(other.top);
  }
};

struct Rankings {
  Ranking absolute;
  Ranking relative;

  void add(std::int64_t first, std::span<const double> target, std::span<const double> golden) {
    for (std::size_t i = 0; i < target.size(); ++i) {
      const metrics::ElementPair element{first + static_cast<std::int64_t>(i), target[i], golden[i]};
      const double difference = element.absolute_error();
      absolute.add(zero_unless_finite(difference), std::isnan(difference) ? kInfinity : difference, element);
      // A golden of zero makes the relative error infinite, and says nothing of how wrong the element is.
      const double ratio = zero_unless_finite(element.relative_error());
      relative.add(ratio, ratio, element);
    }
  }
};

/// Elements pair up in row-major order. Before the tensors are transposed, both therefore take the shape of
/// the one that has named axes.
LogicalTensor common_form(const AlignedPair& aligned) {
  const auto has_named_axes = [](const LogicalTensor& tensor) {
    return can_transpose(tensor, tensor.layout);
  };
  return has_named_axes(aligned.target) && !has_named_axes(aligned.golden) ? aligned.target : aligned.golden;
}

Format listed_layout(const StoredTensor& target, const LogicalTensor& form) {
  const bool has_five = form.view.shape.size() == 5;
  if (has_five && (family_rank(form.layout) == 5 || target.format == Format::kNDC1HWC0))
    return Format::kNCDHW;
  if (target.format == Format::kFractalZ && family_rank(form.layout) == 4) return form.layout;
  return Format::kNCHW;
}

std::string spaced(std::string_view letters) {
  std::string text;
  for (const char letter : letters) text.append(text.empty() ? "" : " ") += letter;
  return text;
}

void rank_elements(ElementListing& listing, std::size_t top_count, Workers& workers) {
  const metrics::ElementReader reader(listing.target, listing.golden);
  const Ranking empty{.top = metrics::TopElements(top_count)};
  Rankings whole{empty, empty};
  // Extremes and rankings come out the same in any order of merging.
  std::mutex merging;
  workers.for_each(static_cast<std::size_t>(ceil_div(reader.count(), kPartValues)), [&](std::size_t index) {
    Rankings part{empty, empty};
    const std::int64_t start = static_cast<std::int64_t>(index) * kPartValues;
    reader.visit(start, std::min(kPartValues, reader.count() - start),
                 [&](std::int64_t first, auto target, auto golden) { part.add(first, target, golden); });
    const std::scoped_lock lock(merging);
    whole.absolute.merge(part.absolute);
    whole.relative.merge(part.relative);
  });
  listing.absolute = whole.absolute.extremes;
  listing.relative = whole.relative.extremes;
  listing.top_absolute = whole.absolute.top.elements();
  listing.top_relative = whole.relative.top.elements();
}

}  // namespace

ElementListing list_elements(const StoredTensor& target, const AlignedPair& aligned, std::size_t top_count,
                             Workers& workers) {
  const LogicalTensor form = common_form(aligned);
  const Format layout = listed_layout(target, form);
  const Shape shape = form.view.shape.empty() ? Shape{1} : form.view.shape;
  const auto transposed = [&](const TensorView& view) {
    return in_layout({reshaped(view, shape), form.layout}, layout).view;
  };
  ElementListing listing{transposed(aligned.target.view), transposed(aligned.golden.view),
                         target.view.shape.empty() ? "ID" : spaced(format_name(layout))};
  listing.grid = as_real(listing.target).shape;
  listing.grid.resize(std::max(listing.grid.size(), kMinCoordinates), 1);
  rank_elements(listing, top_count, workers);
  return listing;
}

}  // namespace ascendtool::compare::operators
