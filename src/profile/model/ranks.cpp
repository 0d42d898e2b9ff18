#include "profile/model/ranks.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text/text.h"

namespace ascendtool::profile {

Ranks parse_ranks(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const char* const end = text.data() + text.size();
  Ranks ranks;
  for (const char* at = std::find_if(text.data(), end, is_digit); at != end;) {
    Rank rank = 0;
    const auto [behind, error] = std::from_chars(at, end, rank);
    if (error == std::errc()) ranks.push_back(rank);
    // The decimals of "8.0" are not a rank.
    const bool has_point = behind != end && *behind == '.';
    at = std::find_if(has_point ? std::find_if_not(behind + 1, end, is_digit) : behind, end, is_digit);
  }
  return sorted_distinct(std::move(ranks));
}

std::string ranks_text(const Ranks& ranks) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] - 1 == ranks[last]) ++last;
    runs.push_back(first == last ? std::to_string(ranks[first])
                                 : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  return join(runs, ", ");
}

}  // namespace ascendtool::profile
