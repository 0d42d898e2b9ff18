#include "accuracy/mapping/modules/rules/layer_mapping.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/formats/yaml.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

constexpr std::string_view kOldTopLayer = "Cell";

/// Quotes the text if any version of YAML could read it as a number, a boolean or syntax.
std::string yaml_scalar(const std::string& text) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == kJoiningSign;
  };
  const bool starts_as_name =
      !text.empty() && (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '_');
  const bool is_word =
      std::ranges::any_of(kWords, [&](std::string_view word) { return equal_ignoring_case(word, text); });
  if (starts_as_name && !is_word && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "\"";
  for (const char c : text) {
    const bool needs_code = c == '"' || c == '\\' || std::iscntrl(static_cast<unsigned char>(c)) != 0;
    quoted += needs_code ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

/// Turns "self.q + self.k" into "self.q+k", so that the list is one field of the path.
std::string with_joined_field(const std::string& path, const YamlValue& rule) {
  const std::vector<std::string_view> layers = split(path, kJoiningSign);
  if (layers.size() < 2) return path;
  std::string joined(trim(layers.front()));
  const std::string outer(dump::without_last_fields(joined, 1));
  std::set<std::string_view> names;
  for (const std::string_view written : layers) {
    const std::string_view layer = trim(written);
    const std::string_view name = dump::last_field(layer);
    if (name.empty() || !names.insert(name).second ||
        (name != layer && layer != dump::join_fields(outer, name)))
      rule.fail(
          fmt::format("`{}` must list different layers of one module, as in q_proj+k_proj+v_proj", path));
    if (names.size() > 1) joined.append(1, kJoiningSign).append(name);
  }
  return joined;
}

/// msprobe's own mappings put a class in brackets after the path.
std::string read_golden_path(const std::string& key, const YamlValue& value) {
  if (value.is_null()) value.fail(fmt::format("{} needs the golden's name for it behind the colon", key));
  if (value.is_map())
    value.fail(fmt::format("{} has rules inside it; only a class has, and no class is indented", key));
  if (value.is_list())
    value.fail(fmt::format("{} has a list; join several layers with +, as in q_proj+k_proj+v_proj", key));
  const std::string text = value.text();
  return with_joined_field(std::string(trim(std::string_view(text).substr(0, text.find('(')))), value);
}

}  // namespace

bool LayerMapping::has_rule(std::string_view class_name, std::string_view key) const {
  const auto rules = by_class_.find(class_name);
  return rules != by_class_.end() && rules->second.contains(key);
}

void LayerMapping::add(Rule rule) {
  longest_key_ = std::max(longest_key_, rule.key.size());
  if (by_class_[rule.class_name].try_emplace(rule.key, rules_.size()).second)
    rules_.push_back(std::move(rule));
}

const Rule* LayerMapping::find_rule(std::string_view class_name, std::string_view rest) const {
  // Trying every prefix of `rest` would make the time grow with the cube of the model's depth.
  if (rest.size() > longest_key_) rest = dump::without_last_fields(rest.substr(0, longest_key_ + 1), 1);
  const auto rules = by_class_.find(class_name);
  for (; rules != by_class_.end() && !rest.empty(); rest = dump::without_last_fields(rest, 1)) {
    if (const auto rule = rules->second.find(rest); rule != rules->second.end()) return &rules_[rule->second];
  }
  return nullptr;
}

std::string LayerMapping::translate(std::string_view scope, const Scopes& target,
                                    std::vector<Step>* steps) const {
  if (rules_.empty() && steps == nullptr) return std::string(scope);
  std::string written;
  for (std::size_t start = 0, consumed = 0; start < scope.size(); start = consumed + 1) {
    const std::string class_name = class_at(scope.substr(0, consumed), target);
    const std::string_view rest = scope.substr(start);
    const Rule* const rule = find_rule(class_name, rest);
    if (steps != nullptr) steps->push_back({consumed, written.size(), class_name, rule});
    const std::string_view taken =
        rule != nullptr ? std::string_view(rule->key) : rest.substr(0, rest.find('.'));
    const std::string_view fields = rule != nullptr ? std::string_view(rule->value) : taken;
    written.append(written.empty() || fields.empty() ? "" : ".").append(fields);
    consumed = start + taken.size();
  }
  return written;
}

std::string class_at(std::string_view path, const Scopes& target) {
  if (path.empty()) return std::string(kTopLayer);
  const auto module = target.classes().find(std::string(path));
  return module != target.classes().end() ? module->second : std::string(dump::last_field(path));
}

MappingFile read_layer_mapping(const std::string& path) {
  const YamlValue document = YamlValue::read(path);
  MappingFile file;
  for (const auto& [written_class, rules] : document.entries()) {
    if (!rules.is_null() && !rules.is_map() && !rules.is_list()) {
      rules.fail(
          fmt::format("`{}: {}` is under no class; indent a rule `target's name: golden's name` below "
                      "a class of the target, or below TopLayer",
                      written_class, rules.text()));
    }
    const std::string class_name = written_class == kOldTopLayer ? std::string(kTopLayer) : written_class;
    file.class_names.push_back(class_name);
    for (const auto& [key, value] : rules.entries())
      file.mapping.add({class_name, with_joined_field(key, value), read_golden_path(key, value)});
  }
  file.is_blank = file.mapping.rules().empty() && (document.is_null() || !file.class_names.empty());
  return file;
}

std::string mapping_yaml(const LayerMapping& mapping) {
  std::vector<std::string> classes;
  std::map<std::string, std::string> lines;
  for (const Rule& rule : mapping.rules()) {
    if (!lines.contains(rule.class_name)) classes.push_back(rule.class_name);
    lines[rule.class_name] += fmt::format("  {}: {}{}{}\n", yaml_scalar(rule.key), yaml_scalar(rule.value),
                                          rule.doubt.empty() ? "" : "  # ", printable(rule.doubt));
  }
  std::string text =
      "# Inferred by ascendtool. Under each class of the target: its name for a layer, and the golden's.\n";
  for (const std::string& name : classes) text += fmt::format("\n{}:\n{}", yaml_scalar(name), lines[name]);
  return classes.empty() ? text + "# No layer was found that the two models name differently.\n{}\n" : text;
}

}  // namespace ascendtool::mapping
