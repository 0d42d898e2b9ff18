#include "accuracy/mapping/modules/rules/name_mapping.h"

#include <algorithm>
#include <array>

#include "base/formats/yaml.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::ItemGroup;
using Fields = std::map<std::string, YamlValue>;
using Rename = std::pair<std::string_view, std::string_view>;

/// MindSpore and PyTorch name these APIs differently in more than the family.
constexpr auto kRenamedApis = std::to_array<Rename>({
    {"Functional.bidense", "Functional.bilinear"},
    {"Functional.dense", "Functional.linear"},
    {"Functional.equal", "Torch.eq"},
    {"Functional.swapaxes", "Torch.transpose"},
    {"Tensor.asnumpy", "Tensor.numpy"},
    {"Tensor.cauchy", "Tensor.cauchy_"},
    {"Tensor.equal", "Tensor.eq"},
    {"Tensor.fill_diagonal", "Tensor.fill_diagonal_"},
    {"Tensor.gather_elements", "Tensor.gather"},
    {"Tensor.swapaxes", "Tensor.transpose"},
});

std::string golden_api(std::string_view stem, const std::unordered_set<std::string_view>& golden_stems) {
  const std::string_view family = stem.substr(0, stem.find('.'));
  const std::string function(stem.substr(family.size()));
  if (family == "Mint") return "Torch" + function;
  if (family == "MintFunctional") return "Functional" + function;
  const auto* const renamed = std::ranges::find(kRenamedApis, stem, &Rename::first);
  if (renamed != kRenamedApis.end()) return std::string(renamed->second);
  // mindspore.ops holds the functions that PyTorch divides between torch and torch.nn.functional.
  return family == "Functional" && !golden_stems.contains(stem) ? "Torch" + function : std::string(stem);
}

std::vector<std::pair<std::string, std::string>> read_flat_map(const std::string& path) {
  std::vector<std::pair<std::string, std::string>> pairs;
  if (path.empty()) return pairs;
  for (const auto& [key, value] : YamlValue::read(path).entries()) pairs.emplace_back(key, value.text());
  return pairs;
}

void read_item_lists(const YamlValue& entry, const Fields& fields, const std::string& word, ItemGroup group,
                     ApiRule& rule) {
  const auto list = [&](const std::string& key) {
    return fields.contains(key) ? fields.at(key).items() : std::vector<YamlValue>();
  };
  const std::vector<YamlValue> targets = list("ms_" + word);
  const std::vector<YamlValue> goldens = list("pt_" + word);
  if (targets.size() != goldens.size())
    entry.fail("ms_" + word + " and pt_" + word + " must be equally long");
  for (std::size_t i = 0; i < targets.size(); ++i) rule.items[group][targets[i].text()] = goldens[i].text();
}

std::map<std::string, ApiRule, std::less<>> read_api_rules(const std::string& path) {
  std::map<std::string, ApiRule, std::less<>> rules;
  for (const YamlValue& entry : path.empty() ? std::vector<YamlValue>() : YamlValue::read(path).items()) {
    const Fields fields = entry.fields({"ms_api", "pt_api", "ms_args", "pt_args", "ms_outputs", "pt_outputs",
                                        "ms_output", "pt_output", "ms_parameters", "pt_parameters",
                                        "ms_parameters_grad", "pt_parameters_grad"});
    if (!fields.contains("ms_api") || !fields.contains("pt_api"))
      entry.fail("each rule needs ms_api and pt_api");
    const std::string api = fields.at("ms_api").text();
    if (rules.contains(api)) entry.fail(api + " has a rule already");
    ApiRule& rule = rules[api] = {fields.at("pt_api").text()};
    read_item_lists(entry, fields, "args", ItemGroup::kInput, rule);
    read_item_lists(entry, fields, "outputs", ItemGroup::kOutput, rule);
    read_item_lists(entry, fields, "output", ItemGroup::kOutput, rule);
    read_item_lists(entry, fields, "parameters", ItemGroup::kParameter, rule);
    read_item_lists(entry, fields, "parameters_grad", ItemGroup::kGradient, rule);
  }
  return rules;
}

}  // namespace

std::optional<std::string> ApiRule::golden_suffix(const dump::ItemForm& form) const {
  const auto group = items.find(form.group);
  if (group == items.end()) return form.suffix;
  // A gradient's suffix is like ".weight". Any other suffix starts with its group, as in ".input.0.1".
  const std::size_t start = form.group == ItemGroup::kGradient ? 1 : form.suffix.find('.', 1) + 1;
  const std::string_view name = std::string_view(form.suffix).substr(start);
  for (std::string_view key = name; !key.empty(); key = dump::without_last_fields(key, 1)) {
    const auto partner = group->second.find(std::string(key));
    if (partner != group->second.end())
      return form.suffix.substr(0, start).append(partner->second).append(name.substr(key.size()));
  }
  return std::nullopt;
}

void MappingKeys::drop_found(const ModuleTree& target) {
  std::unordered_set<std::string_view> stems;
  for (NodeId id = 0; id < target.size() && !(items.empty() && cells.empty() && apis.empty()); ++id) {
    const Node& node = target[id];
    for (const dump::Item& item : node.items) items.erase(node.name + item.form->suffix);
    const std::string_view stem = node.parts.stem;
    if (!stems.insert(stem).second) continue;
    apis.erase(std::string(stem));
    const std::string_view name = stem.substr(stem.find('.') + 1);
    if (!node.parts.is_api) std::erase_if(cells, [&](const std::string& key) { return contains(name, key); });
  }
}

NameMapping::NameMapping(const std::optional<std::string>& data, const std::optional<std::string>& cells,
                         const std::optional<std::string>& apis) {
  for (auto& pair : read_flat_map(data.value_or(""))) items_.insert(std::move(pair));
  if (cells) cells_ = read_flat_map(*cells);
  if (apis) apis_ = read_api_rules(*apis);
}

std::string NameMapping::golden_stem(const Node& node,
                                     const std::unordered_set<std::string_view>& golden_stems) const {
  if (const ApiRule* rule = api_rule(node)) return rule->golden_stem;
  if (!node.parts.is_api) return golden_module(node.parts.stem);
  return apis_ ? golden_api(node.parts.stem, golden_stems) : std::string(node.parts.stem);
}

std::string NameMapping::golden_module(std::string_view stem) const {
  const std::size_t dot = stem.find('.');
  if (!cells_ || dot == std::string_view::npos) return std::string(stem);
  const std::string family = stem.starts_with("Cell.") ? "Module." : std::string(stem.substr(0, dot + 1));
  std::string name(stem.substr(dot + 1));
  for (const auto& [key, value] : *cells_) {
    if (key == name) return family + value;
  }
  for (const auto& [key, value] : *cells_) {
    if (const std::size_t at = name.find(key); at != std::string::npos) name.replace(at, key.size(), value);
  }
  return family + name;
}

const ApiRule* NameMapping::api_rule(const Node& node) const {
  if (!apis_) return nullptr;
  const auto rule = apis_->find(node.parts.stem);
  return rule == apis_->end() ? nullptr : &rule->second;
}

MappingKeys NameMapping::keys() const {
  MappingKeys keys;
  for (const auto& [target, golden] : items_) keys.items.insert(target);
  if (cells_) {
    for (const auto& [target, golden] : *cells_) keys.cells.insert(target);
  }
  if (apis_) {
    for (const auto& [target, rule] : *apis_) keys.apis.insert(target);
  }
  return keys;
}

const std::string* NameMapping::golden_item(const Node& node, const dump::Item& item) const {
  const auto named = items_.empty() ? items_.end() : items_.find(node.name + item.form->suffix);
  return named == items_.end() ? nullptr : &named->second;
}

}  // namespace ascendtool::mapping
