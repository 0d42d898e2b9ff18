#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/diagnosis/comparison.h"

// The rules say what the user asked a gate to judge.

namespace ascendtool::diagnosis {

struct GateRequest {
  std::vector<std::string> fail_on;
  std::vector<std::string> fail_if;
  std::string gate_path;
  std::string baseline_path;
  double baseline_factor = 2;
  bool allows_partial = false;

  bool empty() const {
    return fail_on.empty() && fail_if.empty() && gate_path.empty() && baseline_path.empty();
  }
};

std::string_view event_name(Event event);

/// The words that rules may use with one kind of dump.
struct Vocabulary {
  std::vector<Event> events;  ///< in the order in which the failures of one row are listed
  /// Returns a metric's name in its proper spelling. Throws an Error that starts with `place` if the metric
  /// is unknown, or is not one number.
  std::function<std::string(std::string_view name, std::string_view place)> metric;
};

/// Reads words joined by commas. Throws an Error that starts with `place`.
std::set<Event> parse_events(std::string_view list, std::string_view place, std::span<const Event> known);

/// A condition of --fail-if, such as "CosineSimilarity<0.999".
struct Condition {
  std::string text;
  std::string metric;
  bool below = false;
  bool or_equal = false;
  double threshold = 0;

  /// NaN meets every condition.
  bool is_met_by(double value) const;
};

/// An override gives some steps other conditions than the rest.
struct Override {
  std::string place;
  // These are globs. Where both lists are given, a step must match both.
  std::vector<std::string> operators;
  std::vector<std::string> types;
  std::vector<Condition> fail_if;

  bool matches(std::string_view name, std::string_view type) const;
};

struct Rules {
  std::set<Event> fail_on;
  std::vector<Condition> fail_if;
  std::vector<Override> overrides;

  bool fails_on(Event event) const { return fail_on.contains(event); }
  bool has_conditions() const;
};

/// Joins the rules of the gate file and those of the options. Throws an Error that names the option, or the
/// file and line.
Rules read_rules(const GateRequest& request, const Vocabulary& vocabulary);

}  // namespace ascendtool::diagnosis
