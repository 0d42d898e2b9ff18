#include "tensor/storage_reader.h"

#include <algorithm>

#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;
/// Up to this size, one read is cheaper than creating and removing a map.
constexpr std::uint64_t kMinMappedBytes = kMiB / 4;
/// A map that is released while reading is used only if the span is at most this many times the needed
/// elements. The kernel maps up to 2 MiB around each page fault, so a sparse walk would make the whole file
/// resident.
constexpr std::int64_t kMaxMappedSpanRatio = 4;
/// Staging reads through gaps up to this size, which is cheaper than another system call.
constexpr std::int64_t kMaxGapBytes = 2048;
/// If the gaps would take more memory than this, the nest is staged in parts whose gaps have about this size.
constexpr std::int64_t kMaxStagedGapBytes = kMiB;

std::vector<Loop*> by_ascending_stride(Nest& nest, std::size_t side) {
  std::vector<Loop*> loops;
  loops.reserve(nest.loops.size());
  for (Loop& loop : nest.loops) loops.push_back(&loop);
  std::ranges::sort(loops, {}, [&](const Loop* loop) { return loop->stride[side]; });
  return loops;
}

/// The loops with the smallest strides form a run that is read in one piece. The other loops repeat it.
struct ReadPlan {
  std::int64_t length = 1;
  std::int64_t count = 1;
  std::vector<Loop*> repeats;  ///< innermost first
};

ReadPlan plan_reads(Nest& nest, std::size_t side, std::int64_t element_bytes) {
  ReadPlan runs;
  for (Loop* loop : by_ascending_stride(nest, side)) {
    if (runs.repeats.empty() && (loop->stride[side] - runs.length) * element_bytes <= kMaxGapBytes) {
      runs.length += (loop->extent - 1) * loop->stride[side];
    } else {
      runs.repeats.push_back(loop);
      runs.count *= loop->extent;
    }
  }
  return runs;
}

std::byte unpack(ElementType type, std::byte packed, std::int64_t position) {
  const int bits = std::to_integer<int>(packed);
  if (type == ElementType::kUInt1) return static_cast<std::byte>(bits >> (7 - position) & 1);
  const int nibble = bits >> (4 * position) & 0xF;
  return static_cast<std::byte>((nibble ^ 8) - 8);
}

}  // namespace

StorageReader::StorageReader(const TensorView& view, std::uint64_t resident_bytes)
    : storage_(view.storage), type_(traits(view.type)) {
  if (type_.bits < 8) return;
  memory_ = storage_.memory();
  if (memory_ != nullptr) return;
  if (storage_.size() <= std::min(kMinMappedBytes, resident_bytes)) {
    copy_ = std::make_unique_for_overwrite<std::byte[]>(storage_.size());
    storage_.read(0, {copy_.get(), storage_.size()});
    memory_ = copy_.get();
  } else if (storage_.file()) {
    map_ = MappedRange::map(storage_.file(), storage_.file_offset(), storage_.size());
    memory_ = map_ ? map_->data() : nullptr;
    releases_ = storage_.size() > resident_bytes;
  }
}

bool StorageReader::is_direct(const Nest& nest, std::size_t side) const {
  return memory_ != nullptr && (!releases_ || !is_sparse(nest, side));
}

const std::byte* StorageReader::fetch(Nest& nest, std::size_t side, std::vector<std::byte>& staging) const {
  if (is_direct(nest, side)) return memory_;
  const auto bytes = static_cast<std::int64_t>(type_.bytes());
  const ReadPlan runs = plan_reads(nest, side, bytes);
  const std::int64_t gap_bytes = (runs.length * runs.count - nest.count()) * bytes;
  if (gap_bytes <= kMaxStagedGapBytes) {
    stage(nest, side, staging);
  } else {
    stage_without_gaps(nest, side, ceil_div(gap_bytes, kMaxStagedGapBytes), staging);
  }
  return staging.data();
}

void StorageReader::finish(const Nest& nest, std::size_t side) const {
  if (!map_) return;
  if (releases_ && is_direct(nest, side)) {
    map_->release(static_cast<std::uint64_t>(nest.base[side]) * type_.bytes(),
                  static_cast<std::uint64_t>(nest.span(side)) * type_.bytes());
  }
  map_->check();
}

void StorageReader::stage(Nest& nest, std::size_t side, std::vector<std::byte>& staging) const {
  const auto bytes = static_cast<std::int64_t>(type_.bytes());
  const ReadPlan runs = plan_reads(nest, side, bytes);
  staging.resize(std::max(staging.size(), static_cast<std::size_t>(runs.length * runs.count * bytes)));
  for (std::int64_t i = 0; i < runs.count; ++i) {
    std::int64_t first = nest.base[side];
    std::int64_t rest = i;
    for (const Loop* loop : runs.repeats) {
      first += rest % loop->extent * loop->stride[side];
      rest /= loop->extent;
    }
    read_elements(first, runs.length, staging.data() + i * runs.length * bytes);
  }
  nest.base[side] = 0;
  std::int64_t stride = runs.length;
  for (Loop* loop : runs.repeats) {
    loop->stride[side] = stride;
    stride *= loop->extent;
  }
}

// This serves a tensor that is mostly padding, such as an image of one channel in NC1HWC0.
void StorageReader::stage_without_gaps(Nest& nest, std::size_t side, std::int64_t part_count,
                                       std::vector<std::byte>& staging) const {
  Nest copy{.base = {nest.base[side], 0}};
  std::int64_t count = 1;
  for (Loop* loop : by_ascending_stride(nest, side)) {
    copy.loops.insert(copy.loops.begin(), {loop->extent, {loop->stride[side], count}});
    loop->stride[side] = count;
    count *= loop->extent;
  }
  nest.base[side] = 0;

  staging.resize(std::max(staging.size(), static_cast<std::size_t>(count) * type_.bytes()));
  const Tiling parts(std::move(copy), ceil_div(count, part_count));
  std::vector<std::byte> with_gaps;
  Nest part;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    parts.get(i, part);
    stage(part, 0, with_gaps);
    copy_nest(part, type_.bytes(), with_gaps.data(), staging.data());
  }
}

void StorageReader::read_elements(std::int64_t first, std::int64_t count, std::byte* out) const {
  if (type_.bits >= 8) {
    storage_.read(static_cast<std::uint64_t>(first) * type_.bytes(),
                  {out, static_cast<std::size_t>(count) * type_.bytes()});
    return;
  }
  const std::int64_t per_byte = 8 / type_.bits;
  const std::int64_t lead = first % per_byte;
  std::vector<std::byte> packed(static_cast<std::size_t>(ceil_div(lead + count, per_byte)));
  storage_.read(static_cast<std::uint64_t>(first / per_byte), packed);
  const int shift = type_.bits == 1 ? 3 : 1;
  for (std::int64_t i = lead; i < lead + count; ++i) {
    *out++ = unpack(type_.type, packed[static_cast<std::size_t>(i >> shift)], i & (per_byte - 1));
  }
}

bool is_sparse(const Nest& nest, std::size_t side) {
  return nest.span(side) > kMaxMappedSpanRatio * nest.count();
}

std::uint64_t resident_budget(unsigned jobs) { return std::max(128 * kMiB / jobs, kMiB); }

}  // namespace ascendtool
