#include "accuracy/compare/modules/part_layouts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "accuracy/compare/modules/tensor_sources.h"
#include "accuracy/dump/plain_files.h"
#include "tensor/range_reader.h"

namespace ascendtool::compare::modules {
namespace {

using Line = std::vector<double>;

/// One value for each feature is enough to tell a layout. These are a column of the weights, or else the
/// outputs for the first token.
struct Sample {
  Line fused;
  std::vector<Line> parts;

  /// Calls `visit(part, its value, the fused layer's value)` for each feature.
  template <class Visit>
  void walk(const PartLayout& layout, const Visit& visit) const {
    const auto groups = static_cast<std::size_t>(layout.groups);
    auto next = fused.begin();
    for (std::size_t group = 0; group < groups; ++group) {
      for (const std::size_t part : layout.order) {
        const std::size_t length = parts[part].size() / groups;
        for (std::size_t i = 0; i < length; ++i) visit(part, parts[part][group * length + i], *next++);
      }
    }
  }
};

double norm_of(const Line& line) {
  return std::sqrt(std::inner_product(line.begin(), line.end(), line.begin(), 0.0));
}

/// A cosine does not mind the scale of a quantised weight.
double cosine_in(const PartLayout& layout, const Sample& sample) {
  double dot = 0;
  double squares = 0;
  sample.walk(layout, [&](std::size_t, double own, double fused) {
    dot += own * fused;
    squares += own * own;
  });
  return dot / std::sqrt(squares) / norm_of(sample.fused);
}

std::optional<std::size_t> find_worst_part(const PartLayout& layout, const Sample& sample) {
  constexpr double kStandsOut = 3;
  Line errors(sample.parts.size());
  sample.walk(layout, [&](std::size_t part, double own, double fused) {
    errors[part] += (own - fused) * (own - fused);
  });
  for (std::size_t part = 0; part < errors.size(); ++part)
    errors[part] = std::sqrt(errors[part]) / norm_of(sample.parts[part]);
  const auto worst = std::ranges::max_element(errors);
  const auto near_worst =
      std::ranges::count_if(errors, [&](double error) { return !(kStandsOut * error < *worst); });
  return near_worst == 1 ? std::optional(static_cast<std::size_t>(worst - errors.begin())) : std::nullopt;
}

/// Returns nothing if no layout fits, as when the weights are unrelated.
std::optional<PartLayout> find_best_layout(const Sample& sample) {
  constexpr std::size_t kMaxPermutedParts = 4;
  double best_cosine = 0.5;
  std::optional<PartLayout> best;
  std::size_t divisible = 0;
  for (const Line& part : sample.parts) divisible = std::gcd(divisible, part.size());
  PartLayout layout{std::vector<std::size_t>(sample.parts.size())};
  std::iota(layout.order.begin(), layout.order.end(), 0);
  for (bool has_next = true; has_next; has_next = layout.order.size() <= kMaxPermutedParts &&
                                                  std::ranges::next_permutation(layout.order).found) {
    for (std::size_t groups = 1; groups <= divisible; ++groups) {
      layout.groups = static_cast<std::int64_t>(groups);
      const double cosine = divisible % groups == 0 ? cosine_in(layout, sample) : 0;
      if (cosine > best_cosine + 1e-9) std::tie(best, best_cosine) = std::pair(layout, cosine);
    }
  }
  if (best) best->worst_part = find_worst_part(*best, sample);
  return best;
}

std::optional<Sample> read_sample(const Result& result, const ItemPair& pair) {
  const bool is_target_joined = pair.target->form->derivation == dump::Derivation::kJoined;
  const dump::Item& joined = is_target_joined ? *pair.target : *pair.golden;
  const dump::Item& fused = is_target_joined ? *pair.golden : *pair.target;
  if (joined.form->derivation != dump::Derivation::kJoined || !joined.has_file() || !fused.has_file())
    return std::nullopt;
  const std::size_t axis = joined.form->joined_axis;
  const Shape& shape = fused.form->extents;
  const bool is_transposed =
      joined.form->group == dump::ItemGroup::kParameter && shape != joined.form->extents;
  const bool is_last = (axis + 1 == joined.form->extents.size()) != is_transposed;
  Sample sample{read_line(tensor_path(is_target_joined ? result.golden : result.target, fused),
                          is_last ? shape.size() - 1 : 0)};
  std::size_t length = 0;
  for (const std::string& path :
       source_of(is_target_joined ? result.target : result.golden, joined, nullptr).paths)
    length += sample.parts.emplace_back(read_line(path, axis)).size();
  return length == sample.fused.size() && length > 0 ? std::optional(std::move(sample)) : std::nullopt;
}

std::optional<PartLayout> find_layout(const Result& result, NodeId id) {
  for (const ItemPair& pair : result[id].pairs) {
    // A bias is often all zeros.
    if (!pair.is_of_tensors() || pair.target->form->extents.size() < 2) continue;
    try {
      const std::optional<Sample> sample = read_sample(result, pair);
      if (std::optional<PartLayout> layout = sample ? find_best_layout(*sample) : std::nullopt) return layout;
    } catch (const FileError&) {
      continue;  // Measuring the pair reports the file.
    }
  }
  return std::nullopt;
}

}  // namespace

const Node* joined_side(const Result& result, NodeId id) {
  const NodeId partner = result.partners[id];
  if (partner == kNoNode) return nullptr;
  return result.target[id].is_joined()        ? &result.target[id]
         : result.golden[partner].is_joined() ? &result.golden[partner]
                                              : nullptr;
}

const PartLayout* layout_of(const Result& result, NodeId id) {
  const Node* const joined = joined_side(result, id);
  const auto found =
      joined == nullptr ? result.part_layouts.end() : result.part_layouts.find(joined->parts.path);
  return found == result.part_layouts.end() ? nullptr : &found->second;
}

std::vector<double> read_line(const std::string& path, std::size_t axis) {
  const StoredTensor tensor = dump::read_plain_tensor(path);
  const TensorView& view = tensor.view;
  if (!tensor.skip_reason.empty() || axis >= view.shape.size() || view.count() == 0 ||
      traits(view.type).is_complex())
    return {};
  Shape shape(view.shape.size(), 1);
  shape[axis] = view.shape[axis];
  Line line(static_cast<std::size_t>(shape[axis]));
  RangeReader(cropped(view, shape)).read(0, line);
  return line;
}

void find_part_layouts(Result& result, Workers& workers) {
  std::vector<NodeId> first_calls;
  std::set<std::string_view> paths;
  for (const NodeId id : result.target.dump_order) {
    const Node* const joined = joined_side(result, id);
    if (joined != nullptr && joined->is_forward_module() && paths.insert(joined->parts.path).second)
      first_calls.push_back(id);
  }
  std::vector<std::optional<PartLayout>> layouts =
      workers.map(first_calls.size(), [&](std::size_t i) { return find_layout(result, first_calls[i]); });
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (std::optional<PartLayout>& layout = layouts[i])
      result.part_layouts.emplace(joined_side(result, first_calls[i])->parts.path, std::move(*layout));
  }
}

}  // namespace ascendtool::compare::modules
