#include "accuracy/diagnosis/omission.h"

#include <algorithm>
#include <unordered_set>

#include "base/text/text.h"

namespace ascendtool::diagnosis {

void add_unreadable(std::span<const FileError> errors, std::vector<Omission>& omissions) {
  std::unordered_set<std::string> seen;
  for (const FileError& error : errors) {
    if (seen.insert(error.path()).second) omissions.push_back({kFileUnreadable, error.path()});
  }
}

std::vector<Gap> gaps_of(std::span<const Omission> omissions) {
  constexpr std::size_t kMaxNamesShown = 2;
  struct Group {
    OmissionCause cause;
    std::vector<std::string> names;
  };
  std::vector<Group> groups;
  for (const Omission& omission : omissions) {
    auto group = std::ranges::find(groups, omission.cause.clause,
                                   [](const Group& known) { return known.cause.clause; });
    if (group == groups.end()) group = groups.insert(group, {omission.cause});
    group->names.push_back(omission.name);
  }
  std::vector<Gap> gaps;
  gaps.reserve(groups.size());
  for (const Group& group : groups) {
    gaps.push_back(
        {group.cause.kind, replace_all(group.cause.clause, "{}", list_first(group.names, kMaxNamesShown))});
  }
  return gaps;
}

}  // namespace ascendtool::diagnosis
