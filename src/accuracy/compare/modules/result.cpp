#include "accuracy/compare/modules/result.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

constexpr auto kReasons = std::to_array<ReasonTraits>({
    {Status::kWarning, "the golden has no such item"},
    {Status::kWarning, "only one side is None"},
    {Status::kError, "the checksums differ"},
    {Status::kError, "the target has NaN or Inf, and the golden has not"},
    {Status::kError, "the dtypes differ"},
    {Status::kError, "the shapes differ"},
    {Status::kError, "requires_grad differs"},
    {Status::kError, "the values differ"},
    {Status::kError, "the norm is over 50% off, while those of the inputs are within 10%"},
    {Status::kWarning, "the norm is over ten times further off than those of the inputs"},
    {Status::kError, "under 60% of the elements are within a thousandth, against over 90% in the inputs"},
    {Status::kWarning, "the cosine is over 0.1 below those of the inputs"},
    {Status::kWarning, "a tensor file is unreadable"},
});

constexpr auto kAlwaysPassing =
    std::to_array<std::string_view>({"empty", "empty_like", "empty_with_format", "empty_strided", "new_empty",
                                     "new_empty_strided", "numpy", "to", "__setitem__"});

}  // namespace

std::string_view status_name(Status status) {
  constexpr auto kNames = std::to_array<std::string_view>({"pass", "warning", "error", "unmatched"});
  return kNames[static_cast<std::size_t>(status)];
}

std::span<const ReasonTraits> reason_table() { return kReasons; }

void ItemPair::mark(Reason reason) {
  reasons |= static_cast<std::uint16_t>(1U << static_cast<unsigned>(reason));
  status = std::max(status, kReasons[static_cast<std::size_t>(reason)].status);
}

std::vector<std::string> ItemPair::reason_texts() const {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < kReasons.size(); ++i) {
    if (has(static_cast<Reason>(i))) texts.emplace_back(kReasons[i].text);
  }
  return texts;
}

std::string Summary::label() const {
  std::vector<std::string> parts;
  if (step) parts.push_back(fmt::format("step {}", *step));
  if (rank) parts.push_back(fmt::format("rank {}", *rank));
  return join(parts, ", ");
}

bool always_passes(const Node& node) {
  return node.parts.is_api &&
         std::ranges::count(kAlwaysPassing, mapping::without_rank_mark(node.parts.class_name)) > 0;
}

}  // namespace ascendtool::compare::modules
