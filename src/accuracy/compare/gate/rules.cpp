#include "accuracy/compare/gate/rules.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

bool matches_any(const std::vector<std::string>& globs, const std::string& text) {
  // A name with brackets in it is no glob for itself, but whoever copies it from the result means it.
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return glob == text || ::fnmatch(glob.c_str(), text.c_str(), 0) == 0;
         });
}

}  // namespace

std::string_view event_name(Event event) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"divergence", "overflow", "unmatched", "error", "warning"});
  return kNames[static_cast<std::size_t>(event)];
}

std::set<Event> parse_events(std::string_view list, std::string_view place, std::span<const Event> known) {
  std::vector<std::string> names;
  for (const Event event : known) names.emplace_back(event_name(event));
  std::set<Event> events;
  for (const std::string_view word : split(list, ',')) {
    const auto found = std::ranges::find_if(
        names, [&](const std::string& name) { return equal_ignoring_case(name, trim(word)); });
    if (found == names.end()) {
      fail("{}: '{}' is none of {} and {}", place, word, join(std::span(names).first(names.size() - 1), ", "),
           names.back());
    }
    events.insert(known[static_cast<std::size_t>(found - names.begin())]);
  }
  return events;
}

bool Condition::is_met_by(double value) const {
  if (std::isnan(value)) return true;
  return value == threshold ? or_equal : (value < threshold) == below;
}

Condition parse_condition(std::string_view text, std::string_view place, const Vocabulary& vocabulary) {
  const std::size_t sign = text.find_first_of("<>");
  const bool or_equal = sign != std::string_view::npos && text.substr(sign + 1).starts_with('=');
  const std::optional<double> threshold =
      sign == std::string_view::npos ? std::nullopt : parse_real(text.substr(sign + (or_equal ? 2 : 1)));
  if (!threshold || std::isnan(*threshold)) {
    fail("{}: '{}' is no condition; write it like 'CosineSimilarity<0.999', in quotes, with <, <=, > or >=",
         place, text);
  }
  return {std::string(trim(text)), vocabulary.metric(trim(text.substr(0, sign)), place), text[sign] == '<',
          or_equal, *threshold};
}

bool Override::matches(const std::string& name, const std::string& type) const {
  return matches_any(operators, name) && matches_any(types, type);
}

bool Rules::has_conditions() const {
  return !fail_if.empty() ||
         std::ranges::any_of(overrides, [](const Override& other) { return !other.fail_if.empty(); });
}

Rules read_rules(const GateRequest& request, const Vocabulary& vocabulary) {
  Rules rules = request.gate_path.empty() ? Rules() : read_gate_file(request.gate_path, vocabulary);
  for (const std::string& list : request.fail_on)
    rules.fail_on.merge(parse_events(list, "--fail-on", vocabulary.events));
  for (const std::string& text : request.fail_if) {
    Condition condition = parse_condition(text, "--fail-if", vocabulary);
    if (std::ranges::count(rules.fail_if, condition.text, &Condition::text) == 0)
      rules.fail_if.push_back(std::move(condition));
  }
  return rules;
}

}  // namespace ascendtool::compare
