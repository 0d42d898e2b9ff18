#include "accuracy/compare/operators/columns.h"

#include <algorithm>
#include <cmath>

#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::compare::operators {
namespace {

[[noreturn]] void fail_options(const std::string& text) {
  fail("-a {}: expected NAME:key=value,key=value;NAME:key=value", text);
}

}  // namespace

std::string Column::text(const Row& row) const {
  if (!row.measurement) return "NaN";
  return metric == nullptr ? row.plugin_cells[plugin_cell] : metrics::metric_text(*metric, *row.measurement);
}

std::optional<double> Column::value(const metrics::Measurement& measurement,
                                    const std::vector<std::string>& plugin_cells) const {
  if (metric == nullptr) return parse_real(plugin_cells[plugin_cell]).value_or(kNaN);
  if (measurement.is_all_nan) return kNaN;
  const double value = measurement.finite_values.value_or(measurement.values).*metric->value;
  if (metric->is_cosine() && measurement.cosine_case == metrics::CosineCase::kSingleElement &&
      !std::isnan(value))
    return std::nullopt;
  // The table has 0 for these against a golden of zeros, whatever the target holds.
  if (metric->is_relative() && value == 0 && measurement.cosine_case == metrics::CosineCase::kOneZero)
    return kInfinity;
  return value;
}

Columns::Columns(const Request& request, std::vector<std::string> plugin_names, Job& job)
    : plugin_names_(std::move(plugin_names)) {
  read_options(request.algorithm_options, job);
  read_algorithms(request.algorithms.empty() ? std::vector<std::string>{"all"} : request.algorithms, job);
}

std::vector<std::string> Columns::known_names() const {
  std::vector<std::string> names;
  for (const metrics::Metric& metric : metrics::metric_table()) names.emplace_back(metric.name);
  for (const std::string& name : plugin_names_) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::optional<std::string> Columns::proper_name(std::string_view name) const {
  if (std::ranges::count(plugin_names_, name) > 0) return std::string(name);
  if (const metrics::Metric* metric = metrics::find_metric(name)) return std::string(metric->name);
  for (const std::string& plugin : plugin_names_) {
    if (equal_ignoring_case(plugin, name)) return plugin;
  }
  return std::nullopt;
}

std::optional<Column> Columns::require(std::string_view name) {
  const std::optional<std::string> proper = proper_name(name);
  if (!proper) return std::nullopt;
  if (std::ranges::count(plugin_names_, *proper) == 0) {
    const metrics::Metric* const metric = metrics::find_metric(*proper);
    needs_kullback_leibler_ = needs_kullback_leibler_ || metric->is_kullback_leibler();
    return required_[*proper] = {*proper, metric};
  }
  const auto cell =
      static_cast<std::size_t>(std::ranges::find(plugins_, *proper, &PluginUse::name) - plugins_.begin());
  if (cell == plugins_.size()) plugins_.push_back({*proper, options_[*proper]});
  return required_[*proper] = {*proper, nullptr, cell};
}

const Column* Columns::find_shown(std::string_view name) const {
  const auto found = std::ranges::find(shown_, name, &Column::name);
  return found == shown_.end() ? nullptr : &*found;
}

bool Columns::show(std::string_view name) {
  const std::optional<Column> column = require(name);
  if (column && find_shown(column->name) == nullptr) shown_.push_back(*column);
  return column.has_value();
}

void Columns::read_algorithms(const std::vector<std::string>& words, Job& job) {
  const std::string all_words = join(words, ",");
  std::vector<std::string> unknown;
  for (const std::string_view entry : split(all_words, ',')) {
    const std::string_view name = trim(entry);
    if (equal_ignoring_case(name, "all")) {
      for (const std::string& known : known_names()) show(known);
    } else if (!name.empty() && !show(name)) {
      unknown.push_back(
          fmt::format("-alg: there is no algorithm {}{}", name, suggest_nearest(name, known_names())));
    }
  }
  if (shown_.empty()) fail("{}", unknown.empty() ? "-alg names no algorithm" : join(unknown, "; "));
  for (const std::string& message : unknown) job.warn(message);
}

void Columns::read_options(const std::string& text, Job& job) {
  for (const std::string_view entry : split(text, ';')) {
    if (trim(entry).empty()) continue;
    const std::size_t colon = entry.find(':');
    const std::string_view name = trim(entry.substr(0, colon));
    if (colon == std::string_view::npos || name.empty()) fail_options(text);
    const std::optional<std::string> proper = proper_name(name);
    if (!proper)
      job.warn(fmt::format("-a: there is no algorithm {}{}", name, suggest_nearest(name, known_names())));
    for (const std::string_view option : split(entry.substr(colon + 1), ',')) {
      const std::size_t equals = option.find('=');
      const std::string key(trim(option.substr(0, equals)));
      if (equals == std::string_view::npos || key.empty()) fail_options(text);
      if (proper) options_[*proper][key] = trim(option.substr(equals + 1));
    }
  }
}

}  // namespace ascendtool::compare::operators
