#include "accuracy/diagnosis/gate/rules.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "accuracy/dump/path_hints.h"
#include "base/error.h"
#include "base/formats/yaml.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

/// Throws an Error that starts with `place`.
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

using Fields = std::map<std::string, YamlValue>;

std::vector<YamlValue> items_of(const Fields& fields, const std::string& key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::vector<YamlValue>() : found->second.items();
}

std::vector<Condition> read_conditions(const Fields& fields, const Vocabulary& vocabulary) {
  std::vector<Condition> conditions;
  for (const YamlValue& item : items_of(fields, "fail_if")) {
    conditions.push_back(parse_condition(item.text(), item.place(), vocabulary));
  }
  return conditions;
}

std::vector<std::string> read_globs(const Fields& fields, const std::string& key) {
  std::vector<std::string> globs;
  for (const YamlValue& item : items_of(fields, key)) globs.push_back(item.text());
  if (globs.empty() && fields.contains(key)) fields.at(key).fail(key + " is empty, so it matches nothing");
  return globs;
}

Override read_override(const YamlValue& value, const Vocabulary& vocabulary) {
  const Fields fields = value.fields({"operators", "types", "fail_if"});
  if (!fields.contains("operators") && !fields.contains("types"))
    value.fail("an override needs operators or types");
  if (!fields.contains("fail_if"))
    value.fail("an override needs fail_if; write `fail_if: []` to let its rows pass");
  return {value.place(), read_globs(fields, "operators"), read_globs(fields, "types"),
          read_conditions(fields, vocabulary)};
}

Rules read_gate_file(const std::string& path, const Vocabulary& vocabulary) {
  dump::refuse_folder("--gate", path, [](const std::string& name) {
    return name.ends_with(".yaml") || name.ends_with(".yml");
  });
  const Fields fields = YamlValue::read(path).fields({"fail_on", "fail_if", "overrides"});
  Rules rules{.fail_if = read_conditions(fields, vocabulary)};
  for (const YamlValue& item : items_of(fields, "fail_on"))
    rules.fail_on.merge(parse_events(item.text(), item.place(), vocabulary.events));
  for (const YamlValue& item : items_of(fields, "overrides"))
    rules.overrides.push_back(read_override(item, vocabulary));
  return rules;
}

bool matches_any(const std::vector<std::string>& globs, const std::string& text) {
  // As a glob, a name with brackets would not match itself, so it is also compared as plain text.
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

bool Override::matches(std::string_view name, std::string_view type) const {
  return matches_any(operators, std::string(name)) && matches_any(types, std::string(type));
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

}  // namespace ascendtool::diagnosis
