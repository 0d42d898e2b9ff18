#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fusion/totals.h"

// The sentences of `advise`, which the terminal, the JSON and the page share.

namespace ascendtool::fusion::report {

struct Explanation {
  std::string_view word;  ///< in JSON
  std::string_view title;
  std::string_view text;
};

std::span<const Explanation> block_reasons();
std::span<const Explanation> finding_kinds();
const Explanation& explain(fusion::BlockReason reason);
const Explanation& explain(fusion::FindingKind kind);

/// "Conv2D+Mul+AscendQuant"
std::string types_text(std::span<const std::string_view> types);
/// "-" for none.
std::string bytes_text(std::optional<std::uint64_t> bytes);
std::string time_text(std::optional<double> time_us);

/// "33 x Conv2D+Mul+AscendQuant: saves an estimated ..."
std::string total_text(const fusion::Total& total);
std::string headline(const fusion::Advice& advice, std::span<const fusion::Total> totals);
/// What the reader must know to weigh the advice.
std::vector<std::string> caveats(const fusion::Advice& advice);
/// What to do.
std::vector<std::string> next_steps(const fusion::Total& total, const fusion::ModelFacts& facts);

}  // namespace ascendtool::fusion::report
