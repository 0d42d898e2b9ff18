#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the user asked to be judged, for operator dumps and framework dumps alike.

namespace ascendtool::compare {

struct GateRequest {
  std::vector<std::string> fail_on;
  std::vector<std::string> fail_if;
  std::string gate_path;
  std::string baseline_path;
  double baseline_factor = 2;

  bool empty() const {
    return fail_on.empty() && fail_if.empty() && gate_path.empty() && baseline_path.empty();
  }
};

/// A word of --fail-on.
enum class Event : std::uint8_t { kDivergence, kOverflow, kUnmatched, kError, kWarning };

std::string_view event_name(Event event);

/// The words that rules may use with one kind of dump.
struct Vocabulary {
  std::vector<Event> events;
  /// A metric's proper name. Throws an Error that starts with `place` if it is unknown, or no number.
  std::function<std::string(std::string_view name, std::string_view place)> metric;
};

/// Reads words joined by commas. Throws an Error that starts with `place`.
std::set<Event> parse_events(std::string_view list, std::string_view place, std::span<const Event> known);

/// "CosineSimilarity<0.999"
struct Condition {
  std::string text;
  std::string metric;
  bool below = false;
  bool or_equal = false;
  double threshold = 0;

  /// NaN meets every condition.
  bool is_met_by(double value) const;
};

/// Throws an Error that starts with `place`.
Condition parse_condition(std::string_view text, std::string_view place, const Vocabulary& vocabulary);

/// Other conditions for some rows.
struct Override {
  std::string place;
  // Globs. Where both lists are given, a row must match both.
  std::vector<std::string> operators;
  std::vector<std::string> types;
  std::vector<Condition> fail_if;

  bool matches(const std::string& name, const std::string& type) const;
};

struct Rules {
  std::set<Event> fail_on;
  std::vector<Condition> fail_if;
  std::vector<Override> overrides;

  bool fails_on(Event event) const { return fail_on.contains(event); }
  bool has_conditions() const;
};

// Both throw an Error that names the option, or the file and line.

Rules read_gate_file(const std::string& path, const Vocabulary& vocabulary);
/// Those of the gate file and of the options together.
Rules read_rules(const GateRequest& request, const Vocabulary& vocabulary);

}  // namespace ascendtool::compare
