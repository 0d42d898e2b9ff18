#include "accuracy/compare/pairing/selection.h"

#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

using Selects = std::function<bool(std::int64_t sequence)>;

Selects parse_range(const std::string& text, std::int64_t last) {
  const std::vector<std::string_view> parts = split(text, ',');
  const auto part = [&](std::size_t i, std::int64_t usual) {
    const auto number = parts.size() != 3        ? std::nullopt
                        : trim(parts[i]).empty() ? usual
                                                 : parse_integer(parts[i]);
    if (!number) fail("-r {}: expected start,end,step, such as 1,101,20", text);
    return *number;
  };
  const std::int64_t start = part(0, 1);
  const std::int64_t end = part(1, -1) == -1 ? last : part(1, -1);
  const std::int64_t step = part(2, 1);
  if (start < 1 || start > end || end > last) {
    fail("-r {}: needs 1 <= start <= end <= {}, the network's last operator", text, last);
  }
  if (step < 1 || step >= last) fail("-r {}: the step must be at least 1 and below {}", text, last);
  return [=](std::int64_t n) { return n == end || (n >= start && n < end && (n - start) % step == 0); };
}

Selects parse_list(const std::string& text, std::int64_t last, Job& job) {
  std::set<std::int64_t> within;
  std::set<std::int64_t> beyond;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<std::int64_t> sequence = parse_integer(part);
    if (!sequence || *sequence < 0)
      fail("-s {}: expected operator numbers joined by commas, such as 1,2,3", text);
    (*sequence <= last ? within : beyond).insert(*sequence);
  }
  if (within.empty()) fail("-s {}: the network's last operator is {}", text, last);
  if (!beyond.empty()) {
    job.warn(
        fmt::format("-s: skipping {}, as the network's last operator is {}", fmt::join(beyond, ","), last));
  }
  return [within](std::int64_t sequence) { return within.contains(sequence); };
}

}  // namespace

std::optional<std::vector<bool>> select_groups(const mapping::Network& network, const Request& request,
                                               Job& job) {
  if (request.range.empty() && request.select.empty()) return std::nullopt;
  const std::vector<mapping::Operator>& operators = network.operators();
  const std::int64_t last = operators.empty() ? 0 : operators[network.execution_order().back()].sequence;
  const Selects selects =
      request.range.empty() ? parse_list(request.select, last, job) : parse_range(request.range, last);
  std::vector<bool> selected(network.groups().size());
  for (const mapping::Operator& op : operators) {
    if (selects(op.sequence)) selected[op.group] = true;
  }
  return selected;
}

}  // namespace ascendtool::compare
