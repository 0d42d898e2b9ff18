#include "accuracy/compare/modules/result.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

constexpr auto kReasons = std::to_array<ReasonTraits>({
    {"noPartner", Status::kWarning, "the golden has no such item"},
    {"oneIsNull", Status::kWarning, "only one side is None"},
    {"checksum", Status::kError, "the checksums differ"},
    {"notFinite", Status::kError, "the target has NaN or Inf, and the golden has not"},
    {"dtype", Status::kError, "the dtypes differ"},
    {"shape", Status::kError, "the shapes differ"},
    {"requiresGrad", Status::kError, "requires_grad differs"},
    {"value", Status::kError, "the values differ"},
    {"normJumps", Status::kError, "the norm is over 50% off, while those of the inputs are within 10%"},
    {"normGrows", Status::kWarning, "the norm is over ten times further off than those of the inputs"},
    {"ratioFalls", Status::kError,
     "under 60% of the elements are within a thousandth, against over 90% in the inputs"},
    {"cosineFalls", Status::kWarning, "the cosine is over 0.1 below those of the inputs"},
    {"unreadable", Status::kWarning, "a tensor file is unreadable"},
    {"noValues", Status::kWarning, "the dump has no values for it, so it was not compared"},
    {"failsReplay", Status::kError, "it does not follow from the call's own inputs"},
    {"mayFailReplay", Status::kWarning,
     "it does not follow from the call's own inputs, if our formula for the call is right"},
    {"startsHere", Status::kPass, "the error starts here"},
    {"otherLayout", Status::kPass, "the layouts differ, and were aligned"},
    {"padded", Status::kPass, "one side's vocabulary is padded, and the padding was left out"},
    {"comparedTogether", Status::kPass, "it is compared as a part of a sum, or of a fused layer"},
    {"otherCall", Status::kWarning,
     "the two calls need not do the same work, so the module around them decides"},
});

}  // namespace

std::string_view status_name(Status status) {
  constexpr auto kNames = std::to_array<std::string_view>({"pass", "warning", "error", "unmatched"});
  return kNames[static_cast<std::size_t>(status)];
}

std::span<const ReasonTraits> reason_table() { return kReasons; }

void ItemPair::mark(Reason reason) {
  note(reason);
  status = std::max(status, kReasons[static_cast<std::size_t>(reason)].status);
}

std::vector<std::string> ItemPair::reason_texts() const {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < kReasons.size(); ++i) {
    if (has(static_cast<Reason>(i))) texts.emplace_back(kReasons[i].text);
  }
  return texts;
}

std::string DumpNumbers::label() const {
  std::vector<std::string> parts;
  if (step) parts.push_back(fmt::format("step {}", *step));
  if (rank) parts.push_back(fmt::format("rank {}", *rank));
  return join(parts, ", ");
}

const replay::Judgement* Result::replay_inside(NodeId id) const {
  const replay::Judgement* worst = nullptr;
  std::vector<NodeId> calls = target[id].children;
  calls.push_back(id);
  for (const NodeId call : calls) {
    for (const dump::Item& item : target[call].items) {
      const replay::Judgement* const judged = replay_of(item);
      if (judged != nullptr && (worst == nullptr || judged->outcome > worst->outcome)) worst = judged;
    }
  }
  return worst;
}

const Node* module_around(const ModuleTree& tree, NodeId id) {
  const Node& node = tree[id];
  const bool is_inside = node.kind == mapping::NodeKind::kApi && node.parent != kNoNode &&
                         tree[node.parent].kind == mapping::NodeKind::kModule;
  return is_inside ? &tree[node.parent] : nullptr;
}

}  // namespace ascendtool::compare::modules
