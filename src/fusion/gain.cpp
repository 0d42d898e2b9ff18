#include "fusion/gain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "model/data_types.h"

namespace ascendtool::fusion {
namespace {

/// Returns how many reads and writes of one tensor the fusion saves. `readers` are the tensor's edges.
std::uint64_t saved_transfers(const Node& producer, std::span<const Edge> readers, const Positions& members) {
  bool is_needed_outside = std::ranges::binary_search(producer.graph_outputs, readers.front().output);
  std::uint64_t reads = 0;
  std::optional<Position> previous;
  for (const Edge& edge : readers) {
    if (std::exchange(previous, edge.consumer) == edge.consumer) continue;
    if (std::ranges::binary_search(members, edge.consumer)) {
      ++reads;
    } else {
      is_needed_outside = true;
    }
  }
  return reads + (is_needed_outside ? 0 : 1);
}

std::optional<std::uint64_t> saved_bytes(const Dataflow& flow, const Positions& members) {
  std::uint64_t total = 0;
  for (const Position member : members) {
    const Node& node = flow.nodes[member];
    for (std::span<const Edge> rest = node.outgoing; !rest.empty();) {
      const Edge& first = rest.front();
      const std::span<const Edge> readers = node.readers_of(first.output);
      rest = rest.subspan(readers.size());
      const std::uint64_t transfers = first.is_data() ? saved_transfers(node, readers, members) : 0;
      if (transfers == 0) continue;
      const model::TensorDescription* const tensor = node.output(first.output);
      std::optional<std::uint64_t> bytes = tensor == nullptr ? std::nullopt : model::byte_count(*tensor);
      if (!bytes || __builtin_mul_overflow(*bytes, transfers, &*bytes) ||
          __builtin_add_overflow(total, *bytes, &total))
        return std::nullopt;
    }
  }
  return total;
}

/// Rounding keeps the last bits of a sum from deciding the ranking.
double rounded(double time_us) {
  constexpr double kScale = 1e6;
  return std::round(time_us * kScale) / kScale;
}

}  // namespace

Gain& Gain::operator+=(const Gain& other) {
  if (other.saved_bytes) {
    const std::uint64_t before = saved_bytes.value_or(0);
    saved_bytes = before + std::min(*other.saved_bytes, std::numeric_limits<std::uint64_t>::max() - before);
  }
  if (other.time_us) time_us = rounded(time_us.value_or(0) + *other.time_us);
  if (other.saved_us) saved_us = rounded(saved_us.value_or(0) + *other.saved_us);
  return *this;
}

Gain gain_of(const Dataflow& flow, const Positions& members, const Timings& timings) {
  Gain gain{.saved_bytes = saved_bytes(flow, members)};
  double sum_us = 0;
  double slowest_us = 0;
  for (const Position member : members) {
    const std::optional<Timing> timing = timings.of(*flow.nodes[member].op);
    if (!timing) return gain;
    sum_us += timing->duration_us;
    slowest_us = std::max(slowest_us, timing->duration_us);
  }
  gain.time_us = rounded(sum_us);
  gain.saved_us = rounded(sum_us - slowest_us);
  return gain;
}

bool is_greater(const Gain& a, const Gain& b) {
  return std::tie(a.saved_us, a.saved_bytes) > std::tie(b.saved_us, b.saved_bytes);
}

}  // namespace ascendtool::fusion
