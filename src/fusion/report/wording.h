#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fusion/advice.h"

// The terminal summary, the JSON document and the page of `advise` share these sentences.

namespace ascendtool::fusion::report {

struct Explanation {
  std::string_view word;  ///< the name in JSON output
  std::string_view title;
  std::string_view text;
};

std::span<const Explanation> block_reasons();
std::span<const Explanation> finding_kinds();
const Explanation& explain(BlockReason reason);
const Explanation& explain(FindingKind kind);

/// Returns a text such as "Conv2D+Mul+AscendQuant".
std::string types_text(std::span<const std::string_view> types);
/// These two return "-" for an unknown value.
std::string bytes_text(std::optional<std::uint64_t> bytes);
std::string time_text(std::optional<double> time_us);

/// Returns a text such as "33 x Conv2D+Mul+AscendQuant: saves an estimated ...".
std::string total_text(const Total& total);
std::string headline(const Advice& advice, std::span<const Total> totals);
/// Returns what the reader must know to judge the advice.
std::vector<std::string> caveats(const Advice& advice);
/// Returns what the user should do about these recommendations.
std::vector<std::string> next_steps(const Total& total, const ModelFacts& facts);

}  // namespace ascendtool::fusion::report
