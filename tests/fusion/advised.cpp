#include "fusion/advised.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text/text.h"
#include "fusion/report/outputs.h"
#include "support/model_files.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using Texts = std::vector<std::string>;

std::string value_text(const json& value) {
  if (value.is_array()) return join(value.get<Texts>(), "+");
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string column(const json& list, const char* key) {
  Texts cells;
  for (const json& item : list) cells.push_back(value_text(item.at(key)));
  return join(cells, " ");
}

std::string sorted(const json& list, std::string (*describe)(const json&)) {
  Texts texts;
  for (const json& item : list) texts.push_back(describe(item));
  std::ranges::sort(texts);
  return join(texts, " ");
}

std::string blocked_text(const json& edge) {
  return value_text(edge.at("producer")) + ">" + value_text(edge.at("consumer")) + ":" +
         value_text(edge.at("reason"));
}

std::string finding_text(const json& finding) {
  return value_text(finding.at("kind")) + ":" + value_text(finding.at("operators"));
}

}  // namespace

Advised advised(std::string_view outline, const AdviceInputs& inputs) {
  return advised_file(om_of(outline), inputs);
}

Advised advised_file(std::string_view bytes, const AdviceInputs& inputs) {
  const Scratch scratch;
  fusion::Request request{scratch.write("model", bytes)};
  if (!inputs.profile.empty()) request.profile_path = scratch.write("profile.csv", inputs.profile);
  if (!inputs.patterns.empty()) request.patterns_path = scratch.write("rules.yaml", inputs.patterns);
  std::string warnings;
  Job job(1);
  job.warn = [&](const std::string& message) { warnings += message + "\n"; };
  const fusion::Advice advice = fusion::advise(request, job);
  const json document = json::parse(fusion::report::advice_json(advice, fusion::totals_of(advice)));
  const json& list = document.at("recommendations");
  return {.groups = column(list, "operators"),
          .graphs = column(list, "graph"),
          .patterns = column(list, "pattern"),
          .saved_bytes = column(list, "saved_bytes"),
          .time_us = column(list, "time_us"),
          .saved_us = column(list, "saved_us"),
          .tried_by = column(list, "tried_by"),
          .blocked = sorted(document.at("blocked"), blocked_text),
          .findings = sorted(document.at("findings"), finding_text),
          .steps = column(document.at("totals"), "advice"),
          .warnings = warnings};
}

std::string relu_chain(int count) {
  std::string outline;
  for (int i = 1; i <= count; ++i) outline += fmt::format("; e{} Relu e{}", i, i - 1);
  return outline;
}

}  // namespace ascendtool::test
