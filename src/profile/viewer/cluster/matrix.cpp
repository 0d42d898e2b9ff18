#include "profile/viewer/cluster/matrix.h"

#include <algorithm>
#include <set>

#include "base/text/text.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile::viewer {
namespace {

std::vector<GroupLink> summed(std::vector<GroupLink> links) {
  const auto key = [](const GroupLink& link) { return std::tuple(link.source, link.target, link.transport); };
  std::ranges::sort(links, {}, key);
  std::vector<GroupLink> sums;
  for (const GroupLink& link : links) {
    if (sums.empty() || key(sums.back()) != key(link)) {
      sums.push_back(link);
      continue;
    }
    sums.back().transfer.add(link.transfer);
    sums.back().gb_per_s = sums.back().transfer.gb_per_s();
  }
  return sums;
}

using Steps = std::set<StringPool::Id>;

/// Older versions of msprof-analyze write totals without a group. This adds up each group's links instead,
/// for the steps that have no total among the chosen groups.
void add_missing_totals(const Traffic& traffic, const TrafficChoice& choice, std::vector<GroupLink>& links) {
  const std::optional<StringPool::Id> total = traffic.texts().find(kTotalName);
  const auto add_totalled_steps = [&](const TrafficGroup& group, Steps& steps) {
    for (const GroupLink& link : group.links) {
      if (link.name == total) steps.insert(link.step);
    }
  };
  Steps of_no_group;
  for (const TrafficGroup& group : traffic.groups(choice)) {
    if (group.hash.empty()) add_totalled_steps(group, of_no_group);
  }
  for (const TrafficGroup& group : traffic.groups(choice)) {
    Steps totalled = of_no_group;
    add_totalled_steps(group, totalled);
    std::ranges::copy_if(group.links, std::back_inserter(links), [&](const GroupLink& link) {
      return !link.is_sample && !totalled.contains(link.step) &&
             (!choice.step || traffic.texts()[link.step] == *choice.step);
    });
  }
}

}  // namespace

Matrix matrix_of(const Traffic& traffic, const TrafficChoice& choice, std::string_view name) {
  const StringPool& texts = traffic.texts();
  const std::optional<StringPool::Id> step = choice.step ? texts.find(*choice.step) : std::nullopt;
  const std::optional<StringPool::Id> wanted = texts.find(name);
  Matrix matrix;
  std::vector<bool> is_named(texts.size());
  for (const TrafficGroup& group : traffic.groups(choice)) {
    matrix.ranks.insert(matrix.ranks.end(), group.ranks.begin(), group.ranks.end());
    for (const GroupLink& link : group.links) {
      if (choice.step && link.step != step) continue;
      if (matrix.names.empty()) matrix.names.emplace_back(kTotalName);
      if (!is_named[link.name] && texts[link.name] != kTotalName) matrix.names.emplace_back(texts[link.name]);
      is_named[link.name] = true;
      if (link.name == wanted) matrix.links.push_back(link);
    }
  }
  if (name == kTotalName) add_missing_totals(traffic, choice, matrix.links);
  matrix.links = summed(std::move(matrix.links));
  for (const GroupLink& link : matrix.links)
    matrix.ranks.insert(matrix.ranks.end(), {link.source, link.target});
  matrix.ranks = sorted_distinct(std::move(matrix.ranks));
  std::ranges::sort(matrix.names, natural_less);
  std::ranges::stable_partition(matrix.names, [](const std::string& one) { return one == kTotalName; });
  return matrix;
}

}  // namespace ascendtool::profile::viewer
