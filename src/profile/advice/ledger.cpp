#include "profile/advice/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/stable_sort.h"
#include "base/text/number_text.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// Returns at most three, and none that is far smaller than the first.
std::vector<std::pair<std::string, double>> largest_of(const std::map<std::string, double>& ns_by_name) {
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastShare = 0.1;
  std::vector<std::pair<std::string, double>> all(ns_by_name.begin(), ns_by_name.end());
  sort_stably(all, std::greater(), &std::pair<std::string, double>::second);
  all.resize(std::min(all.size(), kMostNamed));
  while (!all.empty() && (all.back().second <= 0 || all.back().second < kLeastShare * all.front().second))
    all.pop_back();
  return all;
}

std::map<std::string, double> sums_by(const Ledger& ledger, const std::map<TaskOrigin, double>& ns_by_origin,
                                      std::int32_t TaskOrigin::* member) {
  std::map<std::string, double> sums;
  for (const auto& [origin, ns] : ns_by_origin) {
    const std::int32_t id = origin.*member;
    if (id > 0 && id < std::ssize(ledger.scan.texts)) sums[ledger.scan.texts[id]] += ledger.per_step(ns);
  }
  return sums;
}

}  // namespace

std::optional<std::string> Ledger::variable(const std::string& name) const {
  const auto found = capture.metadata.environment.find(name);
  return found == capture.metadata.environment.end() ? std::nullopt : std::optional(found->second);
}

double Ledger::share_left(std::size_t group) const {
  const double all_ns = per_step(scan.uses[group].own_ns);
  return all_ns > 0 ? kernels_left[group] / all_ns : 0;
}

double Ledger::take_waiting(double wanted_ns) {
  double taken_ns = 0;
  for (const auto time : {&GroupTime::wait_ns, &GroupTime::unsplit_ns}) {
    for (ExposedGroup& group : groups_left) taken_ns += take(group.*time, wanted_ns - taken_ns);
  }
  return taken_ns + take(exchange_left, wanted_ns - taken_ns);
}

std::vector<std::string> Ledger::places_of(const std::map<TaskOrigin, double>& ns_by_origin) const {
  std::vector<std::string> places;
  for (const auto member : {&TaskOrigin::source, &TaskOrigin::module}) {
    for (auto& [place, ns] : largest_of(sums_by(*this, ns_by_origin, member)))
      places.push_back(std::move(place));
    if (!places.empty()) break;
  }
  return places;
}

std::vector<std::string> Ledger::operators_of(const std::map<TaskOrigin, double>& ns_by_origin) const {
  std::vector<std::string> names;
  for (auto& [name, ns] : largest_of(sums_by(*this, ns_by_origin, &TaskOrigin::framework_operator)))
    names.push_back(std::move(name));
  return names;
}

std::string Ledger::operators_text(const std::map<TaskOrigin, double>& ns_by_origin) const {
  return largest_text(sums_by(*this, ns_by_origin, &TaskOrigin::framework_operator));
}

std::vector<std::size_t> Ledger::vector_groups_of_size(double elements) const {
  std::vector<std::size_t> groups;
  for (std::size_t group = 0; group < scan.groups.size(); ++group) {
    const KernelCost& cost = scan.groups[group].cost;
    if (elements > 0 && cost.elements == elements && !is_matrix_work(cost.operation)) groups.push_back(group);
  }
  return groups;
}

double take(double& left_ns, double wanted_ns) {
  const double taken_ns = std::max(std::min(left_ns, wanted_ns), 0.0);
  left_ns -= taken_ns;
  return taken_ns;
}

std::string times_text(double count) {
  if (std::round(count) == 2) return "twice";
  return std::round(count) <= 1 ? "once" : fmt::format("{:.0f} times", count);
}

std::string rounded_count_of(double count, std::string_view noun) {
  return count_of(static_cast<std::size_t>(std::clamp(std::round(count), 1.0, 1e18)), noun);
}

std::string size_text(double bytes) {
  return byte_size(static_cast<std::uint64_t>(std::clamp(bytes, 0.0, 1e18)));
}

std::string flop_rate_text(double rate) {
  return fmt::format("{:.{}f} TFLOPS", rate / 1e3, rate < 1e3 ? 3 : 1);
}

std::string largest_text(const std::map<std::string, double>& ns_by_name) {
  std::vector<std::string> parts;
  for (const auto& [name, ns] : largest_of(ns_by_name))
    parts.push_back(fmt::format("{} ({})", name, duration_text(ns)));
  return join(parts, ", ");
}

}  // namespace ascendtool::profile
