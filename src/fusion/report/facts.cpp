#include "fusion/report/facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::fusion::report {
namespace {

using Tensor = ModelFacts::Tensor;

constexpr std::size_t kTensorsShown = 12;
constexpr std::size_t kTypesShown = 12;

void add_rows(std::string_view role, std::span<const Tensor> tensors, std::vector<TableRow>& rows) {
  const std::size_t shown = std::min(tensors.size(), kTensorsShown);
  for (const Tensor& tensor : tensors.first(shown))
    rows.push_back({std::string(role), tensor.name, tensor.description});
  if (shown < tensors.size())
    rows.push_back({std::string(role), fmt::format("and {} more", tensors.size() - shown), ""});
}

std::string most_common_types(const ModelFacts& facts) {
  std::vector<std::pair<std::string, std::size_t>> types(facts.types.begin(), facts.types.end());
  sort_stably(types, [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> texts;
  texts.reserve(types.size());
  for (const auto& [type, count] : types) texts.push_back(fmt::format("{} {}", count, type));
  return list_first(texts, kTypesShown);
}

Json tensor_json(const Tensor& tensor) {
  return {{"name", tensor.name}, {"description", tensor.description}};
}

}  // namespace

std::string origin_text(const ModelFacts& facts) {
  std::string text(model::format_title(facts.format));
  if (!facts.soc_version.empty()) text += " for " + facts.soc_version;
  if (!facts.atc_version.empty()) text += ", from ATC " + facts.atc_version;
  return text;
}

std::string size_text(const ModelFacts& facts) {
  std::string text = count_of(facts.operators, "operator");
  if (facts.graphs > 1) text += fmt::format(" in {} graphs", facts.graphs);
  if (facts.fused_operators > 0) text += fmt::format(", {} of them fused already", facts.fused_operators);
  return text + "; " + count_of(facts.edges, "edge");
}

void show_model(const ModelFacts& facts, Screen& screen) {
  screen.line("  " + origin_text(facts));
  screen.line("  " + size_text(facts));
  std::vector<TableRow> rows;
  add_rows("input", facts.inputs, rows);
  add_rows("output", facts.outputs, rows);
  screen.table({}, rows, "lll");
  screen.paragraph(most_common_types(facts), Tone::kPlain, 2);
}

Json facts_json(const ModelFacts& facts) {
  return {{"format", model::format_word(facts.format)},
          {"soc_version", text_or_null(facts.soc_version)},
          {"atc_version", text_or_null(facts.atc_version)},
          {"graphs", facts.graphs},
          {"operators", facts.operators},
          {"edges", facts.edges},
          {"control_edges", facts.control_edges},
          {"fused_operators", facts.fused_operators},
          {"types", facts.types},
          {"inputs", list_of(facts.inputs, tensor_json)},
          {"outputs", list_of(facts.outputs, tensor_json)}};
}

}  // namespace ascendtool::fusion::report
