#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/diagnosis/omission.h"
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
  bool is_selected = true;  ///< false if the user left it out
  bool is_listed = false;   ///< whether the result has a row for it
};

enum class Role : std::uint8_t { kInput, kParameter, kOutput, kGradient };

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
  Role role = Role::kOutput;
  bool is_discrete = false;     ///< an index or a mask, which any rounding before it can change
  bool is_model_input = false;  ///< the data that the user fed to the model
  bool is_abnormal = false;     ///< the target holds NaN or Inf, or is saturated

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

/// The coarsest arithmetic in a run, which decides how much error is normal.
enum class Precision : std::uint8_t { kUsual, kBFloat16, kEightBit, kQuantised };

/// What limits a verdict.
struct Coverage {
  std::size_t checked = 0;  ///< the steps that could be compared
  std::size_t total = 0;    ///< the steps that should have been
  std::string_view noun;    ///< for a step: "operator"
  std::string_view verb;    ///< for the checked ones: "could be checked"

  bool is_selection = false;     ///< the user chose some steps only
  bool is_partial = false;       ///< the user says that only some steps were dumped
  bool ordered_by_name = false;  ///< nothing told the execution order

  /// With so little checked, it means little that no divergence was found.
  bool is_thin() const { return checked == 0 || (!is_partial && 2 * checked < total); }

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

  /// An API's own name does not say where in the model it is, so this adds the module.
  std::string located() const { return module.empty() ? title : title + " in " + module; }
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
  Precision precision = Precision::kUsual;
  bool is_structure_only = false;  ///< the user dumped names and nesting, and no values
  bool from_statistics = false;    ///< the errors are estimates
  bool has_input_errors = false;   ///< inputs have errors too, so inherited error can be told from new error
  /// The pair that holds the model's result. Without it, the last forward step stands for the result.
  std::optional<std::size_t> final_output;

  virtual Place place_of(std::size_t pair) const = 0;

  /// Returns the place that stands for the whole step of which `pair` is the worst.
  virtual Place place_of_step(std::size_t pair) const { return place_of(pair); }

  virtual StepLabel label_of(StepIndex step) const { return {std::string(steps[step].name)}; }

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
