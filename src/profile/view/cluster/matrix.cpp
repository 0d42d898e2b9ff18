#include "profile/view/cluster/matrix.h"

#include <algorithm>

#include "base/text.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile::view {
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
      if (!is_named[link.name]) matrix.names.emplace_back(texts[link.name]);
      is_named[link.name] = true;
      if (link.name == wanted) matrix.links.push_back(link);
    }
  }
  matrix.links = summed(std::move(matrix.links));
  for (const GroupLink& link : matrix.links)
    matrix.ranks.insert(matrix.ranks.end(), {link.source, link.target});
  matrix.ranks = sorted_distinct(std::move(matrix.ranks));
  std::ranges::sort(matrix.names, natural_less);
  std::ranges::stable_partition(matrix.names, [](const std::string& one) { return one == kTotalName; });
  return matrix;
}

}  // namespace ascendtool::profile::view
