#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// A sequence pattern describes consecutive operators, in a model or in a profile. Spaces separate its steps.
// A step lists words between bars, and may end in `?` or `{min,max}`, as in "Cast? Mul|Div{1,2} Add".

namespace ascendtool {

struct PatternStep {
  std::vector<std::string_view> words;
  std::size_t min_count = 1;
  std::size_t max_count = 1;
};

/// The text must be well formed, and outlive the steps.
std::vector<PatternStep> parse_sequence_pattern(std::string_view text);

/// Matches the steps against the start of `items`, and returns how many items they take. Each step takes as
/// many as the later steps allow. With `takes_all`, no item may be left. A Step has `min_count`, `max_count`
/// and `accepts(item)`.
template <class Step, class Item>
std::optional<std::size_t> match_sequence(std::span<const Step> steps, std::span<const Item> items,
                                          bool takes_all = false) {
  if (steps.empty()) return takes_all && !items.empty() ? std::nullopt : std::optional<std::size_t>(0);
  const Step& step = steps.front();
  std::size_t most = 0;
  while (most < step.max_count && most < items.size() && step.accepts(items[most])) ++most;
  for (std::size_t taken = most + 1; taken-- > step.min_count;) {
    if (const auto rest = match_sequence(steps.subspan(1), items.subspan(taken), takes_all))
      return taken + *rest;
  }
  return std::nullopt;
}

}  // namespace ascendtool
