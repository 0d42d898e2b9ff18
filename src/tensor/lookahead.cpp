#include "tensor/lookahead.h"

#include <algorithm>

namespace ascendtool {
namespace {

constexpr std::int64_t kLineBytes = 64;
constexpr std::size_t kMaxLoops = 24;

}  // namespace

CacheLines Lookahead::lines_of(const Nest& slab) {
  if (count_ > 0 && slab.loops == last_.loops) {
    // Most slabs have the same loops as the previous one, and only start at another address.
    const std::span all(lines_.data(), count_);
    for (std::size_t side = 0; side < 2; ++side) {
      const std::int64_t shift =
          (slab.base[side] - last_.base[side]) * static_cast<std::int64_t>(element_bytes_[side]);
      for (const std::byte*& line : side == 0 ? all.first(first_side_count_) : all.subspan(first_side_count_))
        line += shift;
    }
  } else {
    count_ = 0;
    list_side(slab, 0);
    first_side_count_ = count_;
    list_side(slab, 1);
  }
  last_ = slab;
  return {lines_.data(), count_};
}

void Lookahead::list_side(const Nest& slab, std::size_t side) {
  if (memory_[side] == nullptr || slab.loops.size() > kMaxLoops) return;
  std::array<const Loop*, kMaxLoops> storage{};
  const std::span loops(storage.data(), slab.loops.size());
  std::ranges::transform(slab.loops, loops.begin(), [](const Loop& loop) { return &loop; });
  std::ranges::sort(loops, {}, [&](const Loop* loop) { return loop->stride[side]; });

  // The loops with the smallest strides form a run in which every cache line has a needed element.
  const auto bytes = static_cast<std::int64_t>(element_bytes_[side]);
  std::int64_t run_bytes = bytes;
  auto loop = loops.begin();
  for (; loop != loops.end() && (*loop)->stride[side] * bytes < run_bytes + kLineBytes; ++loop) {
    run_bytes += ((*loop)->extent - 1) * (*loop)->stride[side] * bytes;
  }
  const std::size_t first = count_;
  const std::byte* const start = memory_[side] + slab.base[side] * bytes;
  const auto into_line = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(start) % kLineBytes);
  for (std::int64_t at = 0; at < into_line + run_bytes && count_ < kMaxLines; at += kLineBytes) {
    lines_[count_++] = start + std::min(at, run_bytes - 1);
  }
  for (; loop != loops.end(); ++loop) repeat(first, **loop, (*loop)->stride[side] * bytes);
}

void Lookahead::repeat(std::size_t first, const Loop& loop, std::int64_t stride_bytes) {
  const std::size_t size = count_ - first;
  for (std::int64_t step = 1; step < loop.extent && count_ + size <= kMaxLines; ++step, count_ += size) {
    for (std::size_t i = 0; i < size; ++i) lines_[count_ + i] = lines_[first + i] + step * stride_bytes;
  }
}

}  // namespace ascendtool
