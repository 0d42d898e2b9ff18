#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/diagnosis/omission.h"
#include "accuracy/metrics/measurement.h"
#include "accuracy/replay/judge.h"
#include "base/text/text.h"
#include "tensor/align.h"

// Operator dumps and framework dumps both end at a Comparison. The locator, the NaN search and the gates
// read nothing else, so none of them asks which kind of dump it has.

namespace ascendtool::diagnosis {

/// One output of a step.
struct StepOutput {
  StepIndex step = kNoStep;
  std::int64_t index = 0;

  auto operator<=>(const StepOutput&) const = default;
};

/// What a step decides by comparing scores, so that rounding can change its result outright.
enum class Choice : std::uint8_t { kNone, kRouting, kSampling };

/// An operator, or one call of a module or an API. Its texts belong to the dump that it describes.
struct Step {
  std::size_t id = 0;  ///< its position in the network or in the module tree
  std::string_view name;
  std::string_view type;
  StepIndex parent = kNoStep;         ///< the module call that contains it
  std::vector<StepOutput> producers;  ///< empty unless a network file says what feeds it
  std::size_t first_pair = 0;
  std::size_t pair_count = 0;
  bool is_gradient = false;
  bool is_api = false;              ///< its name is its number among the calls, and not a place in the model
  bool is_selected = true;          ///< false if the user left it out
  bool is_listed = false;           ///< whether the result has a row for it
  bool is_call = true;              ///< false for a mere collection of calls
  bool is_constant = false;         ///< it holds weights
  bool is_shifted = false;          ///< its partner has its name, but is another call
  bool has_checked_calls = false;   ///< it calls other steps, and all of those were compared
  bool is_routed_gradient = false;  ///< it is a gradient inside a block that has a router
  Choice choice = Choice::kNone;
  StepIndex choice_end = kNoStep;  ///< the steps after this one and before that one work on what it chose
};

enum class Role : std::uint8_t { kInput, kParameter, kOutput, kGradient };

/// This is metrics::ErrorTraits in less memory.
struct ErrorShape {
  float elements = 0;
  float norm_change = 0;
  float peak = 0;
  float peak_share = 0;
  /// From statistics: how far the extremes are from where the change of the norm alone would put them.
  float extremes_drift = 0;
};

inline ErrorShape shape_of(const metrics::ErrorTraits& traits) {
  return {static_cast<float>(traits.elements), static_cast<float>(traits.norm_change),
          static_cast<float>(traits.peak), static_cast<float>(traits.peak_share)};
}

/// One tensor of a step, together with its golden if it has one.
struct Pair {
  StepIndex step = kNoStep;
  /// The step whose error this pair shows. That is its own step, except that an input stands in for an
  /// output of its producer that was not dumped. It is kNoStep if the pair says nothing about any step.
  StepIndex counts_for = kNoStep;
  StepIndex producer = kNoStep;  ///< known for an input, if there is a network file
  std::uint32_t index = 0;       ///< among the step's inputs or outputs, as `Step::producers` counts them
  /// The relative Euclidean distance, or an estimate of it from statistics. It is never NaN.
  std::optional<double> error;
  ErrorShape shape;
  /// It is set if the call that made this tensor was computed again from its inputs.
  const replay::Judgement* replay = nullptr;
  float weight_limit = 0;  ///< for a parameter, the error that its types explain
  Role role = Role::kOutput;
  bool is_estimate = false;       ///< the error comes from statistics or checksums
  bool has_other_size = false;    ///< the two sides have different numbers of elements
  bool has_stray_nan = false;     ///< the target has NaN or +Inf, and the golden has not
  bool is_dequantised = false;    ///< the error is that of an int8 weight times its scale
  bool is_sampled_token = false;  ///< an input of the model that its earlier call chose
  bool is_discrete = false;       ///< an index or a mask, which any rounding before it can change
  bool is_model_input = false;    ///< the data that the user fed to the model
  bool is_attended = false;       ///< it comes from an attention that no replay could check
  bool is_inferred = false;       ///< its statistics agree, but the rows that it looks up differ
  bool is_abnormal = false;       ///< the target holds NaN or Inf, or is saturated

  /// Returns whether the model was fed this tensor, by the user or by its own sampling.
  bool is_fed() const { return is_model_input || is_sampled_token; }
  /// Returns whether the pair was measured, and says something about a step.
  bool is_evidence() const { return error && counts_for != kNoStep; }
};

/// The steps of one run in execution order, and their tensors. The pairs of a step are neighbours.
struct Execution {
  std::vector<Step> steps;
  std::vector<Pair> pairs;

  std::span<const Pair> pairs_of(const Step& step) const {
    return std::span(pairs).subspan(step.first_pair, step.pair_count);
  }

  /// Appends a pair, and makes it one of its step's.
  void add(const Pair& pair) {
    Step& step = steps[pair.step];
    if (step.pair_count++ == 0) step.first_pair = pairs.size();
    pairs.push_back(pair);
  }
};

/// Counts the calls that compute floats, and that have no dumped calls inside.
struct ReplayCoverage {
  std::size_t replayed = 0;
  std::map<std::string, std::size_t> not_replayed;  ///< by the name of the function or the class

  std::size_t total() const {
    std::size_t count = replayed;
    for (const auto& [kind, calls] : not_replayed) count += calls;
    return count;
  }
};

/// What limits a verdict.
struct Coverage {
  std::size_t checked = 0;  ///< the steps that could be compared
  std::size_t total = 0;    ///< the steps that should have been
  std::string_view noun;    ///< for a step: "operator"
  std::string_view verb;    ///< for the checked ones: "could be checked"

  std::size_t rewritten =
      0;  ///< unchecked steps inside one that was checked, and that a port computes in its own way
  bool is_selection = false;     ///< the user chose some steps only
  bool is_partial = false;       ///< the user says that only some steps were dumped
  bool ordered_by_name = false;  ///< nothing told the execution order

  /// With so little checked, it means little that no divergence was found.
  bool is_thin() const { return checked == 0 || (!is_partial && 2 * checked < total - rewritten); }

  /// Returns a phrase such as "only 3 of 18 operators could be checked".
  std::string shortfall() const {
    return fmt::format("only {} of {} {}", checked, count_of(total, noun), verb);
  }
};

/// What a baseline keeps of a pair.
struct Distance {
  double value = 0;
  double resolution = 0;  ///< how far the rounding of the dump's own figures can move it
};

/// A word of --fail-on.
enum class Event : std::uint8_t { kDivergence, kOverflow, kUnmatched, kError, kWarning };

/// A row of the written result, which is also a JUnit case, and the name to show for it.
struct Place {
  std::size_t row = 0;
  std::string name;
};

/// A place where an Event happened.
struct Incident {
  Place place;
  std::string detail;
  double severity = 0;  ///< larger for one that should be listed earlier
};

/// How messages refer to a step.
struct StepLabel {
  std::string title;   ///< "conv1 (Conv2D)"
  std::string module;  ///< for an API, the path of the module that called it
  std::string call;    ///< for a call, where it is in the model: "linear in layers.7.mlp.down_proj"
  std::string moment;  ///< "decode step 3", if the model is generating

  /// Adds the moment to a text that names the step.
  std::string timed(const std::string& name) const {
    return moment.empty() ? name : fmt::format("{} ({})", name, moment);
  }
  /// An API's own name does not say where in the model it is, so this adds the module.
  std::string located() const { return timed(module.empty() ? title : title + " in " + module); }
  /// Returns how a sentence refers to the step.
  const std::string& subject() const { return call.empty() ? title : call; }
};

/// A step whose tensors are right, and that may still be why a later tensor is wrong.
struct EarlierSuspect {
  StepIndex step = kNoStep;
  bool is_guilty = false;  ///< if not, the dump cannot tell
  std::string detail;
};

/// The step of training that last changed the weights. It had no divergence.
struct TrainingStep {
  std::uint64_t number = 0;
  double largest_error = 0;
};

/// How far a generation had come, if it began in the dumps of earlier steps.
struct Generation {
  std::size_t decode_steps = 0;
  double largest_error = 0;
  bool have_tokens_parted = false;
};

struct OpenPair {
  AlignedPair tensors;
  std::int64_t elements = 0;  ///< how many of them were measured, in row-major order
};

/// One run against its golden. A kind of dump fills in the data, and answers the questions that are too
/// costly to answer for every pair in advance. It is a view, so it must not outlive the result that it shows.
class Comparison : public Execution {
 public:
  explicit Comparison(Execution execution = {}) : Execution(std::move(execution)) {}
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;
  virtual ~Comparison() = default;

  std::string name;  ///< tells the results of a run apart; it may be empty if there is only one
  Coverage coverage;
  std::vector<Omission> omissions;
  std::optional<ReplayCoverage> replays;  ///< empty if the dump has nothing to replay calls from
  bool has_golden = true;
  double rounding = 0;          ///< the error that one rounding gives in the run's coarsest float type
  bool is_quantised = false;    ///< its types or names say so
  bool is_plain_files = false;  ///< outputs alone, without a network; they may hide a quantisation
  /// Steps are calls with their own inputs, which the code of the module around them computed.
  bool has_nested_calls = false;
  bool is_structure_only = false;  ///< the user dumped names and nesting, and no values
  bool from_statistics = false;    ///< the errors are estimates
  bool has_input_errors = false;   ///< inputs have errors too, so inherited error can be told from new error
  /// The pair that holds the model's result. Without it, the last forward step stands for the result.
  std::optional<std::size_t> final_output;
  std::vector<StepIndex> decode_starts;  ///< the first step of each call of the model on sampled tokens
  Generation generation;
  std::optional<TrainingStep> trained_in;
  std::string dropout;  ///< says where values are dropped at random: "the target, first at ..."

  virtual Place place_of(std::size_t pair) const = 0;

  /// Returns the place that stands for the whole step of which `pair` is the worst.
  virtual Place place_of_step(std::size_t pair) const { return place_of(pair); }

  virtual StepLabel label_of(StepIndex step) const { return {std::string(steps[step].name)}; }

  /// Returns the line of the model's code that made a call, if the dump tells it.
  virtual std::string source_of(StepIndex /*step*/) const { return ""; }

  /// Says how a scalar, a shape or a mask that a step was given differs. It is empty if none does.
  virtual std::string differing_argument(StepIndex /*step*/) const { return ""; }

  /// Says how the values or the size of a pair that the model was fed differ. It may be empty.
  virtual std::string differing_input(std::size_t /*pair*/) const { return ""; }

  /// Returns a fused layer whose parts may lie in a wrong order, if that would explain the error of a pair.
  virtual std::optional<EarlierSuspect> fused_suspect(std::size_t /*pair*/) const { return std::nullopt; }

  /// Says why a pair has no error.
  virtual std::string note_of(std::size_t /*pair*/) const { return ""; }

  /// Returns a column of the vendor's table, or nothing if a gate must not judge it for this pair.
  virtual std::optional<double> metric_of(std::size_t /*pair*/, const std::string& /*metric*/) const {
    return std::nullopt;
  }

  /// Returns whether `metric_of` gives nothing because the dump lacks a figure, and not by a rule.
  virtual bool lacks_metric(std::size_t /*pair*/, const std::string& /*metric*/) const { return false; }

  virtual std::optional<Distance> distance_of(std::size_t /*pair*/) const { return std::nullopt; }

  /// Returns the incidents of any event but a divergence, which is the locator's to find.
  virtual std::vector<Incident> incidents_of(Event event) const = 0;

  /// Opens the files of a pair again. Returns nothing if it has none, or if they cannot be paired. It is
  /// safe on any thread, and throws a FileError.
  virtual std::optional<OpenPair> open(std::size_t /*pair*/) const { return std::nullopt; }
};

}  // namespace ascendtool::diagnosis
