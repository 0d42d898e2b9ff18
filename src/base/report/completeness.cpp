#include "base/report/completeness.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "base/report/json_text.h"

namespace ascendtool {
namespace {

struct GapWords {
  GapKind kind;
  const char* json_key;
  std::string_view lead;
  std::string_view advice;
};

constexpr auto kGapWords = std::to_array<GapWords>({
    {GapKind::kMissing, "missing", "The run is incomplete",
     "If these parts are left out on purpose, add --allow-partial."},
    {GapKind::kUnpaired, "missing", "The run is incomplete",
     "To judge only some dumps on purpose, choose them with --step and --rank (in a batch: --device)."},
    {GapKind::kUnreadable, "unreadable", "The input is damaged", ""},
    {GapKind::kUncompared, "not_compared", "Some values were not judged",
     "To accept that, give these operators or layers an override with `fail_if: []` in --gate."},
    {GapKind::kUnjudged, "nothing_to_judge", "A gate never passes on nothing", ""},
});

constexpr std::size_t kMaxGapsShown = 5;

}  // namespace

void Completeness::add(GapKind kind, std::string cause) {
  if (kind != GapKind::kMissing || !allows_partial_) gaps_.push_back({kind, std::move(cause)});
}

void Completeness::show(Screen& screen) const {
  for (const GapWords& words : kGapWords) {
    std::size_t count = 0;
    for (const Gap& gap : gaps_) {
      if (gap.kind == words.kind && ++count <= kMaxGapsShown)
        screen.line(fmt::format("{}: {}.", words.lead, gap.cause));
    }
    if (count > kMaxGapsShown) screen.line(fmt::format("  --json lists {} more.", count - kMaxGapsShown));
    if (count > 0 && !words.advice.empty()) screen.line(fmt::format("  {}", words.advice));
  }
}

void Completeness::add_to(Json& gate) const {
  for (const GapWords& words : kGapWords) {
    for (const Gap& gap : gaps_) {
      if (gap.kind == words.kind) gate[words.json_key].push_back(gap.cause);
    }
  }
}

}  // namespace ascendtool
