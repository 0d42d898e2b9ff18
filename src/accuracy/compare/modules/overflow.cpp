#include "accuracy/compare/modules/overflow.h"

#include <algorithm>
#include <cmath>

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;

constexpr double kSuspiciousGrowth = 100;

constexpr auto kUninitialised =
    std::to_array<std::string_view>({"Torch.empty", "Torch.empty_like", "Torch.empty_strided"});

/// An API whose first argument is about to be overwritten, and so may hold anything.
struct BufferArgument {
  std::string_view api;
  std::string_view keyword;  ///< its suffix when it is passed by name
};

constexpr auto kBufferArguments = std::to_array<BufferArgument>({
    {"Tensor.masked_fill_", ""},
    {"Distributed.recv", ".input.tensor"},
    {"Distributed.all_gather", ""},
    {"Distributed.all_gather_into_tensor", ""},
    {"Distributed.reduce_scatter", ".input.output"},
    {"Distributed.reduce_scatter_tensor", ""},
    {"Distributed._reduce_scatter_base", ""},
});

struct Side {
  bool is_abnormal = false;
  std::optional<double> largest_norm;

  void add(const Item& item) {
    is_abnormal = is_abnormal || item.has_non_finite_extreme() || item.is_non_finite(Statistic::kMean);
    const std::optional<double> norm = item[Statistic::kNorm];
    if (!item.form->nested && norm && !std::isnan(*norm)) largest_norm = std::max(largest_norm, norm);
  }
};

}  // namespace

OverflowLevel overflow_level(const Node& node) {
  const std::string api = node.parts.is_api ? mapping::without_rank_mark(node.parts.stem) : "";
  if (std::ranges::count(kUninitialised, api) > 0) return OverflowLevel::kNone;
  const auto* const buffer = std::ranges::find(kBufferArguments, api, &BufferArgument::api);
  const auto is_buffer = [&](const std::string& suffix) {
    return buffer != kBufferArguments.end() &&
           (dump::starts_with_fields(suffix, ".input.0") || suffix == buffer->keyword);
  };
  Side inputs;
  Side outputs;
  for (const Item& item : node.items) {
    if (!item.form->is_tensor() || is_buffer(item.form->suffix)) continue;
    if (item.form->group == ItemGroup::kInput) inputs.add(item);
    if (item.form->group == ItemGroup::kOutput) outputs.add(item);
  }
  if (outputs.is_abnormal) return inputs.is_abnormal ? OverflowLevel::kHigh : OverflowLevel::kCritical;
  if (inputs.is_abnormal) return OverflowLevel::kMedium;
  if (!inputs.largest_norm || !outputs.largest_norm) return OverflowLevel::kNone;
  const double limit = kSuspiciousGrowth * (*inputs.largest_norm == 0 ? 1 : *inputs.largest_norm);
  return *outputs.largest_norm > limit ? OverflowLevel::kHigh : OverflowLevel::kNone;
}

}  // namespace ascendtool::compare::modules
