#include "accuracy/report/modules/origins.h"

#include "accuracy/compare/modules/origin.h"
#include "base/text/text.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::Onset;
using OnsetOf = std::optional<Onset> Summary::*;

Onset onset_of(const Summary& summary, OnsetOf which) { return (summary.*which).value_or(Onset{}); }

/// Returns a sentence on the other ranks of the step, which is empty if none has received the error or the
/// NaN.
std::string describe_receivers(const Run& run, const Summary& origin, OnsetOf which) {
  constexpr std::size_t kRanksShown = 8;
  std::vector<std::string> ranks;
  bool has_other_ranks = false;
  const Onset first = onset_of(origin, which);
  bool is_shared = false;
  for (const Summary& summary : run.results) {
    if (summary.step != origin.step || &summary == &origin) continue;
    has_other_ranks = true;
    is_shared = is_shared || onset_of(summary, which).node == first.node;
    if (onset_of(summary, which).is_received) ranks.push_back(std::to_string(summary.rank.value_or(0)));
  }
  if (has_other_ranks && first.is_received)
    return "It came to this rank from outside. It began in that transfer, or in a place that no dump shows.";
  if (is_shared && first.hides_calls && !first.has_own_cause) {
    return "Other ranks show it first at the same module, so it may have begun on any of them. If that "
           "module communicates, a dump of the level mix tells on which.";
  }
  if (ranks.empty()) return "";
  return fmt::format("{} {} only received it.", ranks.size() == 1 ? "Rank" : "Ranks",
                     list_first(ranks, kRanksShown));
}

Json origin_json(const Summary* origin, OnsetOf which) {
  if (origin == nullptr) return nullptr;
  return {{"step", value_or_null(origin->step)},
          {"rank", value_or_null(origin->rank)},
          {"node", onset_of(*origin, which).node}};
}

}  // namespace

Origins::Origins(const Run& run)
    : run_(run),
      error_(compare::modules::find_origin(run.results)),
      overflow_(compare::modules::find_overflow_origin(run.results)) {}

std::vector<std::string> Origins::notes_for(const Summary& summary) const {
  std::vector<std::string> notes;
  if (&summary == error_) {
    notes.push_back(describe_receivers(run_, summary, &Summary::error_onset));
  } else if (summary.error_onset) {
    notes.push_back(fmt::format("The run's first error is in {}, at {}. Look there first.", error_->label(),
                                onset_of(*error_, &Summary::error_onset).node));
  }
  if (overflow_ != nullptr) {
    notes.push_back(fmt::format("{} {}{}.", kOverflowStart,
                                onset_of(*overflow_, &Summary::overflow_onset).node,
                                run_.results.size() > 1 ? ", in " + overflow_->label() : ""));
    if (&summary == overflow_ && &summary != error_)
      notes.push_back(describe_receivers(run_, summary, &Summary::overflow_onset));
  } else if (summary.is_overflow_checked) {
    notes.emplace_back("No dumped call turns normal values into NaN or Inf.");
  }
  std::erase(notes, "");
  return notes;
}

Json Origins::json() const {
  // Statistics may show a fault without its place, and then the origin is not known.
  const bool is_located = error_ != nullptr && error_->diagnosis.first_divergence;
  Json json{{"origin", origin_json(is_located ? error_ : nullptr, &Summary::error_onset)}};
  if (run_.results.front().is_overflow_checked)
    json["overflow_origin"] = origin_json(overflow_, &Summary::overflow_onset);
  return json;
}

}  // namespace ascendtool::report::modules
