#include "base/formats/yaml.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/formats/yaml_text.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kMergeKey = "<<";

}  // namespace

struct YamlValue::Source {
  std::string path;
  std::string typing_hint;  ///< ends every message, since such a slip can show as any fault, and lines later
};

YamlValue::YamlValue(const YAML::Node& node, std::shared_ptr<const Source> source, int line)
    : node_(std::make_shared<YAML::Node>(node)), source_(std::move(source)), line_(line) {}

YamlValue YamlValue::read(const std::string& path) {
  const std::string text = read_yaml_text(path);
  const auto source = std::make_shared<const Source>(Source{path, yaml_typing_hint(text)});
  try {
    check_yaml_limits(text, path);
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto has_content = [](const YAML::Node& document) { return !document.IsNull(); };
    const auto document = std::ranges::find_if(documents, has_content);
    if (std::ranges::count_if(documents, has_content) > 1) {
      if (document->IsScalar())
        fail_file(path, "line {} is not `key: value`; start a title with #", document->Mark().line + 1);
      throw FileError(path, "holds several YAML documents; keep one");
    }
    return {document == documents.end() ? YAML::Node() : *document, source, 1};
  } catch (const YAML::Exception& error) {
    fail_file(path, "line {}: is not valid YAML: {}{}", error.mark.line + 1, error.msg, source->typing_hint);
  }
}

bool YamlValue::is_null() const { return node_->IsNull(); }
bool YamlValue::is_list() const { return node_->IsSequence(); }
bool YamlValue::is_map() const { return node_->IsMap(); }

std::string YamlValue::text() const {
  if (!node_->IsScalar()) fail("expected a single value");
  return node_->Scalar();
}

YamlValue YamlValue::child(const YAML::Node& node, const YAML::Node& located) const {
  return {node, source_, located.Mark().is_null() ? line_ : located.Mark().line + 1};
}

std::vector<YamlValue> YamlValue::items() const {
  if (is_null()) return {};
  if (!is_list()) return {*this};
  std::vector<YamlValue> values;
  for (const auto& item : *node_) values.push_back(child(item, item));
  return values;
}

std::vector<std::pair<std::string, YamlValue>> YamlValue::entries() const {
  if (is_null()) return {};
  if (!is_map()) fail("expected lines of the form `key: value`");
  std::vector<std::pair<std::string, YamlValue>> values;
  std::set<std::string> seen;
  std::vector<YamlValue> merged;
  for (const auto& entry : *node_) {
    const std::string key = child(entry.first, entry.first).text();
    const YamlValue value = child(entry.second, entry.first);
    if (!seen.insert(key).second) value.fail(fmt::format("the key {} is given twice", key));
    if (key == kMergeKey) {
      merged = value.items();
    } else {
      values.emplace_back(key, value);
    }
  }
  for (const YamlValue& defaults : merged) {
    for (auto& entry : defaults.entries()) {
      if (seen.insert(entry.first).second) values.push_back(std::move(entry));
    }
  }
  return values;
}

std::map<std::string, YamlValue> YamlValue::fields(std::initializer_list<std::string_view> known) const {
  const std::vector<std::string> names(known.begin(), known.end());
  std::map<std::string, YamlValue> values;
  for (const auto& entry : entries()) {
    const auto name = std::ranges::find_if(
        names, [&](const std::string& other) { return equal_ignoring_case(entry.first, other); });
    if (name == names.end()) {
      entry.second.fail(fmt::format("unknown key {}; the keys here are {}", entry.first, join(names, ", ")));
    }
    if (!values.emplace(*name, entry.second).second)
      entry.second.fail(fmt::format("the key {} is given twice", *name));
  }
  return values;
}

std::string YamlValue::place() const { return fmt::format("{}: line {}", source_->path, line_); }

void YamlValue::fail(std::string_view cause) const {
  fail_file(source_->path, "line {}: {}{}", line_, cause, source_->typing_hint);
}

}  // namespace ascendtool
