#include "base/text/sequence_pattern.h"

#include "base/text/text.h"

namespace ascendtool {

std::vector<PatternStep> parse_sequence_pattern(std::string_view text) {
  std::vector<PatternStep> steps;
  for (const std::string_view part : split(text, ' ')) {
    const std::string_view words = part.substr(0, part.find_first_of("?{"));
    PatternStep& step = steps.emplace_back(PatternStep{split(words, '|')});
    if (part.ends_with('?')) step.min_count = 0;
    if (part.ends_with('}')) {
      const auto counts = split(part.substr(words.size() + 1, part.size() - words.size() - 2), ',');
      step.min_count = parse_integer(counts[0]).value();
      step.max_count = parse_integer(counts[1]).value();
    }
  }
  return steps;
}

}  // namespace ascendtool
