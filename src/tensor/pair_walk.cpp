#include "tensor/pair_walk.h"

#include <algorithm>

#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

constexpr std::int64_t kChunkValues = 1 << 20;

/// A slab is gathered at once and then passed on in tiles. It is so large that, beside 16 blocked channels, a
/// plain side has long rows, which can be read in place.
constexpr std::int64_t kSlabValues = 1 << 14;
constexpr std::int64_t kMinRowInPlace = 512;

/// Holds one side of a slab as contiguous rows. Both sides are in the order of the slab's loops.
struct Rows {
  ElementType type;
  const std::byte* start;
  std::size_t length;
  std::size_t stride;  ///< counted in values, not bytes

  Tile tile(std::size_t position, std::size_t count, CacheLines upcoming) const {
    return {type, start + (position / length * stride + position % length) * traits(type).bytes(), count,
            upcoming};
  }
};

bool has_long_rows(const Nest& slab) {
  return !slab.loops.empty() && slab.loops.back().extent >= kMinRowInPlace;
}

/// Calls `visit(position, count, upcoming)` for each tile. The tiles depend only on the slab and not on which
/// side had to be copied, so that sums are repeatable.
template <class Visit>
void split_into_tiles(const Nest& slab, CacheLines upcoming, const Visit& visit) {
  const auto count = static_cast<std::size_t>(slab.count());
  const std::size_t row = has_long_rows(slab) ? static_cast<std::size_t>(slab.loops.back().extent) : count;
  for (std::size_t at = 0, size = 0; at < count; at += size) {
    size = std::min(kTileValues, row - at % row);
    visit(at, size,
          upcoming.first(upcoming.size() * (at + size) / count).subspan(upcoming.size() * at / count));
  }
}

/// Calls `visit(slab, upcoming)` for each slab. `upcoming` lists the cache lines of the next slab. The
/// slabs follow from `chunk`, because the strides of `fetched` depend on the memory that each thread may use.
template <class Visit>
void split_into_slabs(const Nest& chunk, Nest fetched, Lookahead& lookahead, const Visit& visit) {
  Tiling slabs(chunk, kSlabValues);
  slabs.move_to(std::move(fetched));
  Nest slab;
  Nest next;
  slabs.get(0, next);
  for (std::int64_t i = 0; i < slabs.size(); ++i) {
    std::swap(slab, next);
    const bool is_last = i + 1 == slabs.size();
    if (!is_last) slabs.get(i + 1, next);
    visit(slab, is_last ? CacheLines() : lookahead.lines_of(next));
  }
}

/// Small nests share a chunk, so that a small tensor is one piece of work whatever its layout.
std::vector<std::vector<Nest>> split_into_chunks(const std::vector<Nest>& nests) {
  std::vector<std::vector<Nest>> chunks;
  std::int64_t room = 0;
  for (const Nest& nest : nests) {
    const Tiling parts(nest, kChunkValues);
    for (std::int64_t i = 0; i < parts.size(); ++i) {
      Nest part;
      parts.get(i, part);
      if (part.count() > room) {
        chunks.emplace_back();
        room = kChunkValues;
      }
      room -= part.count();
      chunks.back().push_back(std::move(part));
    }
  }
  return chunks;
}

/// Replaces both sides of each nest by `side`, and sorts the loops in that side's storage order.
std::vector<Nest> single_side_nests(std::vector<Nest> nests, std::size_t side) {
  for (Nest& nest : nests) {
    nest.base.fill(nest.base[side]);
    for (Loop& loop : nest.loops) loop.stride.fill(loop.stride[side]);
    nest.sort_by_storage();
  }
  return nests;
}

/// Each thread keeps its buffers, because the page faults of new ones for every chunk would cost more than
/// the read.
std::vector<std::byte>& staging(std::size_t side) {
  thread_local std::array<std::vector<std::byte>, 2> buffers;
  return buffers[side];
}

/// The buffer is aligned, because a vector that spans two cache lines takes twice as long to load.
struct alignas(64) SlabBuffer : std::array<std::byte, kSlabValues * sizeof(double)> {};

class SlabGatherer {
 public:
  SlabGatherer(std::size_t side, ElementType type, bool big_endian, const std::byte* memory)
      : side_(side), type_(type), bytes_(traits(type).bytes()), big_endian_(big_endian), memory_(memory) {}

  Rows gather(const Nest& slab) {
    const auto count = static_cast<std::size_t>(plan_copy(slab));
    const std::byte* const start = memory_ + static_cast<std::size_t>(copy_.base[0]) * bytes_;
    const bool aligned = (reinterpret_cast<std::uintptr_t>(start) & (bytes_ - 1)) == 0;
    if (aligned && !big_endian_ && is_readable_in_place(slab)) {
      return {type_, start, static_cast<std::size_t>(copy_.loops.back().extent),
              static_cast<std::size_t>(copy_.loops.front().stride[0])};
    }
    // The buffers are on the heap, because they are too large for the stack of a thread that a library user
    // started.
    thread_local const auto kBuffers = std::make_unique_for_overwrite<SlabBuffer[]>(2);
    std::byte* const buffer = kBuffers[side_].data();
    copy_nest(copy_, bytes_, memory_, buffer);
    if (big_endian_) swap_byte_order(buffer, count, bytes_);
    return {type_, buffer, count, 0};
  }

 private:
  bool is_readable_in_place(const Nest& slab) const {
    const std::vector<Loop>& loops = copy_.loops;
    if (loops.empty() || loops.back().stride[0] != 1) return false;
    return loops.size() == 1 || (loops.size() == 2 && has_long_rows(slab));
  }

  std::int64_t plan_copy(const Nest& slab) {
    copy_.base = {slab.base[side_], 0};
    copy_.loops.resize(slab.loops.size());
    std::int64_t count = 1;
    for (std::size_t i = slab.loops.size(); i-- > 0; count *= slab.loops[i].extent) {
      copy_.loops[i] = {slab.loops[i].extent, {slab.loops[i].stride[side_], count}};
    }
    copy_.simplify();
    return count;
  }

  std::size_t side_;
  ElementType type_;
  std::size_t bytes_;
  bool big_endian_;
  const std::byte* memory_;
  Nest copy_;
};

}  // namespace

PairWalk::PairWalk(const TensorView& first, const TensorView& second, std::int64_t count,
                   std::uint64_t resident_bytes)
    : value_count_(traits(first.type).is_complex() ? 2 * count : count),
      types_{traits(first.type).read_as, traits(second.type).read_as},
      big_endian_{first.big_endian, second.big_endian} {
  TensorView a = as_real(first);
  TensorView b = as_real(second);
  if (a.grid != b.grid) b = reshaped(std::move(b), a.grid);
  if (a.grid != b.grid) a = reshaped(std::move(a), b.grid);
  if (a.grid == b.grid) {
    for (const Box& box : boxes_of_range(a.grid, 0, value_count_))
      std::ranges::move(pair_nests(a, b, box), std::back_inserter(nests_));
    chunks_ = split_into_chunks(nests_);
    storages_.reserve(2);
    for (const TensorView* view : {&a, &b}) storages_.emplace_back(*view, resident_bytes);
  } else {
    for (const TensorView* view : {&a, &b}) ranges_.emplace_back(*view, resident_bytes);
  }
}

std::size_t PairWalk::count_of(const Chunks& chunks) const {
  return ranges_.empty() ? chunks.size() : static_cast<std::size_t>(ceil_div(value_count_, kChunkValues));
}

std::size_t PairWalk::chunk_count() const { return count_of(chunks_); }

bool PairWalk::is_scattered() const {
  return chunks_.size() > 1 && (is_sparse(chunks_[0][0], 0) || is_sparse(chunks_[0][0], 1));
}

void PairWalk::visit(std::size_t chunk, const Visitor& visitor) const {
  if (ranges_.empty()) {
    for (const Nest& nest : chunks_[chunk]) visit_nest(nest, visitor);
  } else {
    const std::array tiles{read_range(0, chunk), read_range(1, chunk)};
    for (std::size_t i = 0; i < tiles[0].size(); ++i) visitor(tiles[0][i], tiles[1][i]);
  }
}

void PairWalk::visit_nest(const Nest& chunk, const Visitor& visitor) const {
  Nest fetched = chunk;
  const std::array memory{storages_[0].fetch(fetched, 0, staging(0)),
                          storages_[1].fetch(fetched, 1, staging(1))};
  SlabGatherer first(0, types_[0], big_endian_[0], memory[0]);
  SlabGatherer second(1, types_[1], big_endian_[1], memory[1]);
  Lookahead lookahead(memory, {traits(types_[0]).bytes(), traits(types_[1]).bytes()});
  split_into_slabs(chunk, std::move(fetched), lookahead, [&](const Nest& slab, CacheLines upcoming) {
    const std::array rows{first.gather(slab), second.gather(slab)};
    split_into_tiles(slab, upcoming, [&](std::size_t at, std::size_t count, CacheLines share) {
      visitor(rows[0].tile(at, count, share), rows[1].tile(at, count, share));
    });
  });
  storages_[0].finish(chunk, 0);
  storages_[1].finish(chunk, 1);
}

std::vector<Tile> PairWalk::read_range(std::size_t side, std::size_t chunk) const {
  const std::int64_t first = static_cast<std::int64_t>(chunk) * kChunkValues;
  const auto count = static_cast<std::size_t>(std::min(kChunkValues, value_count_ - first));
  const std::size_t bytes = traits(types_[side]).bytes();
  std::vector<std::byte>& values = staging(side);
  values.resize(std::max(values.size(), count * bytes));
  ranges_[side].read_raw(first, static_cast<std::int64_t>(count), values.data());
  std::vector<Tile> tiles;
  for (std::size_t at = 0; at < count; at += kTileValues)
    tiles.push_back({types_[side], &values[at * bytes], std::min(kTileValues, count - at)});
  return tiles;
}

SideWalk::SideWalk(const PairWalk& pair, std::size_t side)
    : pair_(pair), side_(side), chunks_(split_into_chunks(single_side_nests(pair.nests_, side))) {}

void SideWalk::visit(std::size_t chunk, const Visitor& visitor) const {
  if (pair_.ranges_.empty()) {
    for (const Nest& nest : chunks_[chunk]) visit_nest(nest, visitor);
  } else {
    for (const Tile& tile : pair_.read_range(side_, chunk)) visitor(tile);
  }
}

void SideWalk::visit_nest(const Nest& chunk, const Visitor& visitor) const {
  const StorageReader& storage = pair_.storages_[side_];
  const ElementType type = pair_.types_[side_];
  Nest fetched = chunk;
  const std::byte* const memory = storage.fetch(fetched, 0, staging(side_));
  SlabGatherer gatherer(0, type, pair_.big_endian_[side_], memory);
  Lookahead lookahead({memory, nullptr}, {traits(type).bytes(), 0});
  split_into_slabs(chunk, std::move(fetched), lookahead, [&](const Nest& slab, CacheLines upcoming) {
    const Rows rows = gatherer.gather(slab);
    split_into_tiles(slab, upcoming, [&](std::size_t at, std::size_t count, CacheLines share) {
      visitor(rows.tile(at, count, share));
    });
  });
  storage.finish(chunk, 0);
}

}  // namespace ascendtool
