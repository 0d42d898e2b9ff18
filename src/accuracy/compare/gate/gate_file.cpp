#include "accuracy/compare/gate/rules.h"
#include "accuracy/dump/path_hints.h"
#include "base/formats/yaml.h"

namespace ascendtool::compare {
namespace {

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

}  // namespace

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

}  // namespace ascendtool::compare
