#include "accuracy/mapping/modules/suggest/vocabulary.h"

#include <algorithm>
#include <ranges>

#include "accuracy/mapping/modules/port/conventions.h"

namespace ascendtool::mapping {
namespace {

/// Returns the rows of the first embedding table, or 0.
std::int64_t input_vocabulary(const Outline& outline) {
  const auto table = std::ranges::find_if(outline, &Module::has_embedding);
  if (table == outline.end() || table->outputs.empty()) return 0;
  const auto width = static_cast<double>(std::max<std::int64_t>(table->outputs.front().last_extent, 1));
  return static_cast<std::int64_t>(table->largest_parameter.count / width);
}

/// Returns the width of the last layer that changes the width, or 0.
std::int64_t output_vocabulary(const Outline& outline) {
  for (const Module& module : std::views::reverse(outline)) {
    if (module.is_leaf() && !module.inputs.empty() && !module.outputs.empty() &&
        module.outputs.front().last_extent > std::max<std::int64_t>(module.inputs.front().last_extent, 1))
      return module.outputs.front().last_extent;
  }
  return 0;
}

/// Returns the number of elements that it has taken away.
double shrink(TensorFacts& facts, std::int64_t padded, std::int64_t plain) {
  const auto extent = std::ranges::find(facts.extents, padded);
  if (extent == facts.extents.end()) return 0;
  const double removed = facts.count / static_cast<double>(padded) * static_cast<double>(padded - plain);
  *extent = plain;
  std::ranges::sort(facts.extents);
  facts.count -= removed;
  if (facts.last_extent == padded) facts.last_extent = plain;
  facts.statistics.reset();
  return removed;
}

void shrink_layer(Outline& outline, std::size_t position, std::int64_t padded, std::int64_t plain) {
  TensorFacts weight = outline[position].largest_parameter;
  const double removed = shrink(weight, padded, plain);
  const bool is_head = !outline[position].has_embedding;
  for (std::size_t i = position; i < outline.size(); ++i) {
    Module& module = outline[i];
    if (i + 1 - module.size > position) continue;
    if (module.largest_parameter.count == weight.count + removed) module.largest_parameter = weight;
    module.parameter_count -= removed;
    module.parameters.reset();
    if (is_head && !module.outputs.empty()) shrink(module.outputs.front(), padded, plain);
  }
}

}  // namespace

void remove_vocabulary_padding(Outline& target, Outline& golden) {
  for (const bool is_input : {true, false}) {
    const auto size_of = is_input ? input_vocabulary : output_vocabulary;
    const auto [plain, padded] = std::minmax({size_of(target), size_of(golden)});
    if (!is_padded_size(plain, padded)) continue;
    Outline& outline = size_of(target) == padded ? target : golden;
    const auto is_head = [&, width = padded](const Module& module) {
      return module.is_leaf() && !module.outputs.empty() && module.outputs.front().last_extent == width;
    };
    const auto layer = is_input ? std::ranges::find_if(outline, &Module::has_embedding)
                                : std::ranges::find_if(std::views::reverse(outline), is_head).base() - 1;
    shrink_layer(outline, static_cast<std::size_t>(layer - outline.begin()), padded, plain);
  }
}

}  // namespace ascendtool::mapping
