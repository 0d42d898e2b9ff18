#include "tensor/nest.h"

#include <algorithm>
#include <numeric>

namespace ascendtool {
namespace {

/// Where possible, a nest is split at multiples of this, so that SIMD transposes get whole blocks.
constexpr std::int64_t kSplitMultiple = 16;

/// Addresses one axis of a segment by positions in the grid.
struct PlacedAxis {
  Axis axis;
  std::int64_t origin;

  std::int64_t offset(std::int64_t position) const { return axis.offset(position - origin); }
  std::int64_t period() const { return std::max<std::int64_t>(axis.block, 1); }
  /// Returns where the constant stride that starts at `position` ends, or `limit` if that comes first.
  std::int64_t run_end(std::int64_t position, std::int64_t limit) const {
    if (axis.block == 0) return limit;
    return std::min(limit, position + axis.block - (position - origin + axis.phase) % axis.block);
  }
};

using AxisPair = std::array<PlacedAxis, 2>;

/// Both sides reach these positions of one axis with two loops: one over periods, and one inside a block.
struct AxisRun {
  std::array<std::int64_t, 2> offset;
  Loop across;
  Loop along;
};

/// Adds the runs of [begin, end). Each is repeated `repeats` times, at intervals of that range's length.
void add_axis_runs(const AxisPair& axes, std::int64_t begin, std::int64_t end, std::int64_t repeats,
                   std::vector<AxisRun>& out) {
  if (repeats == 0) return;
  const auto& [a, b] = axes;
  const Loop across{repeats, {a.offset(end) - a.offset(begin), b.offset(end) - b.offset(begin)}};
  for (std::int64_t at = begin; at < end;) {
    const std::int64_t stop = std::min(a.run_end(at, end), b.run_end(at, end));
    out.push_back({{a.offset(at), b.offset(at)}, across, {stop - at, {a.axis.stride, b.axis.stride}}});
    at = stop;
  }
}

void find_axis_runs(const AxisPair& axes, std::int64_t begin, std::int64_t extent,
                    std::vector<AxisRun>& out) {
  out.clear();
  const std::int64_t period = std::lcm(axes[0].period(), axes[1].period());
  const bool blocked = axes[0].axis.block != 0 || axes[1].axis.block != 0;
  const std::int64_t periods = blocked ? extent / period : 0;
  add_axis_runs(axes, begin, begin + period, periods, out);
  add_axis_runs(axes, begin + periods * period, begin + extent, 1, out);
}

void extend(Nest& nest, const AxisRun& run) {
  nest.base[0] += run.offset[0];
  nest.base[1] += run.offset[1];
  if (run.across.extent > 1) nest.loops.push_back(run.across);
  if (run.along.extent > 1) nest.loops.push_back(run.along);
}

/// Adds one nest for each way to choose a run on every axis.
void add_nests(const Segment& first, const Segment& second, const Box& box, std::vector<Nest>& nests) {
  const std::size_t start = nests.size();
  nests.push_back({{first.base, second.base}, {}});
  std::vector<AxisRun> runs;
  for (std::size_t axis = 0; axis < box.extent.size(); ++axis) {
    const AxisPair axes{
        {{first.axes[axis], first.box.origin[axis]}, {second.axes[axis], second.box.origin[axis]}}};
    find_axis_runs(axes, box.origin[axis], box.extent[axis], runs);
    const std::size_t end = nests.size();
    for (std::size_t i = start; i < end; ++i) {
      for (std::size_t k = 1; k < runs.size(); ++k) extend(nests.emplace_back(Nest(nests[i])), runs[k]);
      extend(nests[i], runs[0]);
    }
  }
}

}  // namespace

std::int64_t Nest::count() const {
  std::int64_t product = 1;
  for (const Loop& loop : loops) product *= loop.extent;
  return product;
}

std::int64_t Nest::span(std::size_t side) const {
  std::int64_t length = 1;
  for (const Loop& loop : loops) length += (loop.extent - 1) * loop.stride[side];
  return length;
}

void Nest::simplify() {
  std::size_t kept = 0;
  for (const Loop loop : loops) {
    if (loop.extent == 1) continue;
    const std::array whole{loop.extent * loop.stride[0], loop.extent * loop.stride[1]};
    if (kept > 0 && loops[kept - 1].stride == whole) {
      loops[kept - 1] = {loops[kept - 1].extent * loop.extent, loop.stride};
    } else {
      loops[kept++] = loop;
    }
  }
  loops.resize(kept);
}

void Nest::sort_by_storage() {
  std::ranges::sort(loops, std::greater(),
                    [](const Loop& loop) { return std::array{loop.stride[1], loop.stride[0], loop.extent}; });
  simplify();
}

std::vector<Nest> pair_nests(const TensorView& first, const TensorView& second, const Box& box) {
  std::vector<Nest> nests;
  for (const Segment& a : first.segments) {
    const std::optional<Box> inside = intersection(a.box, box);
    if (!inside) continue;
    for (const Segment& b : second.segments) {
      if (const std::optional<Box> common = intersection(*inside, b.box)) add_nests(a, b, *common, nests);
    }
  }
  for (Nest& nest : nests) nest.sort_by_storage();
  return nests;
}

Tiling::Tiling(Nest nest, std::int64_t max_elements) : nest_(std::move(nest)) {
  const std::vector<Loop>& loops = nest_.loops;
  steps_.reserve(loops.size());
  for (const Loop& loop : loops) steps_.push_back(loop.extent);
  // We halve the loop that spans the most on its more compact side. That keeps the contiguous runs of both
  // sides long.
  const auto reach = [&](std::size_t i) {
    return steps_[i] == 1 ? 0 : steps_[i] * std::max<std::int64_t>(std::ranges::min(loops[i].stride), 1);
  };
  while (element_count(steps_) > max_elements) {
    std::size_t widest = 0;
    for (std::size_t i = 1; i < loops.size(); ++i) widest = reach(i) > reach(widest) ? i : widest;
    std::int64_t& step = steps_[widest];
    const std::int64_t fitting = max_elements / (element_count(steps_) / step);
    step = std::max(ceil_div(step, 2), fitting);
    if (step > kSplitMultiple) step -= step % kSplitMultiple;
  }
  for (std::size_t i = 0; i < loops.size(); ++i) size_ *= ceil_div(loops[i].extent, steps_[i]);
}

void Tiling::get(std::int64_t index, Nest& out) const {
  out = nest_;
  for (std::size_t i = out.loops.size(); i-- > 0;) {
    Loop& loop = out.loops[i];
    if (steps_[i] == loop.extent) continue;
    const std::int64_t parts = ceil_div(loop.extent, steps_[i]);
    const std::int64_t start = index % parts * steps_[i];
    index /= parts;
    loop.extent = std::min(steps_[i], loop.extent - start);
    out.base[0] += start * loop.stride[0];
    out.base[1] += start * loop.stride[1];
  }
}

}  // namespace ascendtool
