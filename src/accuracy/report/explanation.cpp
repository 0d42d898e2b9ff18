#include "accuracy/report/explanation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/stable_sort.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

using diagnosis::Cause;
using diagnosis::Explanation;
using metrics::ErrorPattern;
using metrics::PatternKind;

std::string percent(double share) {
  return share < 0.001 ? fmt::format("{:.1g}%", 100 * share)
                       : fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0);
}

/// Returns "channel 3 is" or "channels 3, 4 and 9 are".
std::string places_are(const ErrorPattern& pattern, std::string_view noun) {
  constexpr std::size_t kShown = 4;
  std::vector<std::string> places;
  places.reserve(pattern.places.size());
  for (const std::int64_t place : pattern.places) places.push_back(std::to_string(place));
  if (pattern.count == 1) return fmt::format("{} {} is", noun, places.front());
  places.resize(std::min(places.size(), kShown));
  return fmt::format("{}s {}{} are", noun, join(places, ", "),
                     pattern.count > std::ssize(places) ? " and more" : "");
}

/// Returns a clause about a tensor, which is empty if its error has no shape.
std::string describe_pattern(const ErrorPattern& pattern) {
  switch (pattern.kind) {
    case PatternKind::kGain:
      return pattern.gain > 0.5 && pattern.gain < 1.5
                 ? fmt::format("all values are about {} too {}", percent(std::fabs(pattern.gain - 1)),
                               pattern.gain > 1 ? "large" : "small")
                 : fmt::format("all values are about {} times what they should be", brief(pattern.gain));
    case PatternKind::kChannels: return places_are(pattern, "channel") + " off";
    case PatternKind::kRows:
      return fmt::format("{} off{}", pattern.is_last_row ? "the last row is" : places_are(pattern, "row"),
                         pattern.is_whole_rows ? ""
                                               : fmt::format(", in columns {} to {}", pattern.first_column,
                                                             pattern.last_column));
    case PatternKind::kElements:
      return pattern.count == 1 ? places_are(pattern, "element") + " off"
                                : "a few scattered elements are off";
    case PatternKind::kTransposed: return "the matrix is transposed";
    case PatternKind::kPermuted:
      return fmt::format("the rows are in another order, as row {} is the golden's row {}", pattern.places[0],
                         pattern.places[1]);
    case PatternKind::kNone: break;
  }
  return "";
}

std::string with_clause(std::string start, const std::string& clause) {
  if (start.starts_with("the ")) start.front() = 'T';
  return clause.empty() ? start + "." : fmt::format("{}: {}.", start, clause);
}

std::string describe_training(const Explanation& explanation) {
  if (!explanation.trained_in) return "";
  const auto [step, error] = *explanation.trained_in;
  return fmt::format(" The weights differ after step {}, whose gradients {}.", step,
                     error == 0 ? "were equal" : fmt::format("agreed to within {}", brief(error)));
}

const char* cause_word(Cause cause) {
  constexpr std::array kWords{"unknown", "kernel", "weights", "arguments", "between", "inputs"};
  return kWords[static_cast<std::size_t>(cause)];
}

const char* choice_word(diagnosis::Choice choice) {
  return choice == diagnosis::Choice::kRouting ? "routing" : "sampling";
}

}  // namespace

std::string describe_error(const ErrorPattern& pattern, double size, const char* what) {
  if (std::string shape = describe_pattern(pattern); !shape.empty()) return shape;
  if (!std::isfinite(size)) return "";
  return size < 1 ? fmt::format("the {} are about {} off", what, percent(size))
                  : fmt::format("the {} are far off", what);
}

Json pattern_json(const ErrorPattern& pattern) {
  switch (pattern.kind) {
    case PatternKind::kGain: return {{"kind", "gain"}, {"factor", json_real(pattern.gain)}};
    case PatternKind::kChannels: return {{"kind", "channels"}, {"channels", pattern.places}};
    case PatternKind::kRows:
      return {{"kind", "rows"},
              {"rows", pattern.places},
              {"columns", {pattern.first_column, pattern.last_column}}};
    case PatternKind::kElements: return {{"kind", "elements"}, {"elements", pattern.places}};
    case PatternKind::kTransposed: return {{"kind", "transposed"}};
    case PatternKind::kPermuted:
      return {{"kind", "permuted"}, {"row", pattern.places[0]}, {"golden_row", pattern.places[1]}};
    case PatternKind::kNone: break;
  }
  return nullptr;
}

std::string explain_cause(const diagnosis::Diagnosis& diagnosis) {
  const diagnosis::Finding& first = *diagnosis.first_divergence;
  const Explanation& why = diagnosis.explanation;
  const std::string& subject = first.label.subject();
  const std::string error = describe_error(why.pattern, first.replay ? first.replay->residual : first.error,
                                           diagnosis.from_statistics ? "statistics" : "values");
  switch (why.cause) {
    case Cause::kKernel:
      return with_clause(
          fmt::format("{} computes wrongly from its own inputs{}", subject,
                      first.replay->has_guessed_settings ? ", or has other settings than it should" : ""),
          error);
    case Cause::kWeights:
      if (!why.detail.empty())
        return with_clause(fmt::format("{} has its weights in a wrong order", subject), why.detail);
      return with_clause(fmt::format("{} has different weights from the golden", subject), error) +
             describe_training(why);
    case Cause::kArguments:
      return with_clause(fmt::format("{} is given different arguments from the golden", subject), why.detail);
    case Cause::kBetween:
      if (why.is_before_call)
        return with_clause(fmt::format("{} is given wrong values by code that was not dumped", subject),
                           error);
      return with_clause(
          fmt::format("The error arises in the code of {} itself, {}", subject,
                      why.detail.empty() ? "after the calls that it makes" : "before it calls " + why.detail),
          error);
    case Cause::kInputs:
      return with_clause("The two runs were given different data",
                         why.detail.empty() ? describe_pattern(why.pattern) : why.detail);
    case Cause::kUnknown: break;
  }
  return with_clause("The error jumps at " + subject, error) + " The dump does not show why.";
}

std::string suggest_next_step(const diagnosis::Diagnosis& diagnosis) {
  switch (diagnosis.explanation.cause) {
    case Cause::kKernel:
      return "Run this call alone on its dumped inputs, or move it to the CPU, to confirm the fault.";
    case Cause::kWeights:
      if (diagnosis.explanation.trained_in)
        return "Check the optimiser: its learning rate and schedule, its weight decay, and how gradients are "
               "clipped and reduced.";
      return "Check the checkpoint, and how these weights are converted and loaded.";
    case Cause::kArguments: return "Check the model's configuration, and the code that makes this call.";
    case Cause::kBetween:
      return diagnosis.from_statistics || diagnosis.replays
                 ? "Read that code, or dump it with the task `tensor` and the level mix to see each call in "
                   "it."
                 : "";
    case Cause::kInputs: return "Feed both runs the same data; until then no other error means anything.";
    case Cause::kUnknown: break;
  }
  return diagnosis.from_statistics
             ? "Dump it with the task `tensor`, so that it can be replayed and its weights compared."
             : "";
}

std::string describe_final_error(const diagnosis::FinalError& error) {
  const std::string outputs =
      fmt::format("{}{}", error.is_estimate ? "statistics of the " : "",
                  error.is_last ? "final outputs" : "last outputs that could be compared");
  const std::string agreement = error.error == 0 ? (error.is_estimate ? "agree" : "are equal")
                                : std::isfinite(error.error)
                                    ? fmt::format("differ by {}%", brief(100 * error.error))
                                    : "differ in NaN, Inf or being all zero";
  return fmt::format("The {} {}, at {}.", outputs, agreement, error.name);
}

std::string explain_parting(const diagnosis::Parting& parting) {
  if (parting.kind == diagnosis::Choice::kSampling) {
    return fmt::format(
        "The two runs chose different tokens, first seen at {}{}{}. Rounding or chance decides between "
        "tokens that score nearly alike, so that is no fault. What follows from them was not compared.",
        parting.label.located(), parting.tokens.empty() ? "" : ": ", parting.tokens);
  }
  return fmt::format(
      "The two runs route some tokens differently, first at {}. Rounding decides between experts that "
      "score nearly alike, so that is no fault. What follows from it was not counted as error.",
      parting.label.located());
}

std::string describe_replays(const diagnosis::ReplayCoverage& replays) {
  constexpr std::size_t kKindsShown = 6;
  std::string replayed =
      fmt::format("Replayed {} of {}.", replays.replayed, count_of(replays.total(), "call"));
  if (replays.not_replayed.empty()) return replayed;
  std::vector<std::pair<std::string, std::size_t>> kinds(replays.not_replayed.begin(),
                                                         replays.not_replayed.end());
  sort_stably(kinds, std::greater(), [](const auto& kind) { return kind.second; });
  std::vector<std::string> texts;
  texts.reserve(kinds.size());
  for (const auto& [kind, count] : kinds) texts.push_back(fmt::format("{} ({})", kind, count));
  return fmt::format("{} Not replayed: {}.", replayed, list_first(texts, kKindsShown));
}

Json explanation_json(const diagnosis::Diagnosis& diagnosis) {
  const bool diverges = diagnosis.first_divergence.has_value();
  const std::optional<diagnosis::Parting>& parted = diagnosis.parted;
  const std::optional<diagnosis::FinalError>& last = diagnosis.final_error;
  return {{"cause", diverges ? Json(cause_word(diagnosis.explanation.cause)) : Json()},
          {"pattern", pattern_json(diagnosis.explanation.pattern)},
          {"explanation", diverges ? Json(explain_cause(diagnosis)) : Json()},
          {"parted", parted ? Json{{"kind", choice_word(parted->kind)}, {"node", parted->name}} : Json()},
          {"final_output",
           last && last->is_last ? Json{{"name", last->name}, {"error", json_real(last->error)}} : Json()}};
}

}  // namespace ascendtool::report
