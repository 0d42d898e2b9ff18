#include "tensor/range_reader.h"

#include <algorithm>

#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

constexpr std::int64_t kChunkElements = 1 << 20;
constexpr std::int64_t kTileElements = 1 << 13;

void copy_in_tiles(const Nest& nest, std::size_t value_bytes, const std::byte* source,
                   std::byte* destination) {
  const Tiling tiles(nest, kTileElements);
  Nest tile;
  for (std::int64_t i = 0; i < tiles.size(); ++i) {
    tiles.get(i, tile);
    copy_nest(tile, value_bytes, source, destination);
  }
}

}  // namespace

RangeReader::RangeReader(const TensorView& view, std::uint64_t resident_bytes)
    : view_(as_real(view)), storage_(view_, resident_bytes) {}

void RangeReader::read_raw(std::int64_t first, std::int64_t count, std::byte* out) const {
  const std::size_t value_bytes = traits(view_.type).bytes();
  const TensorView destination =
      strided_view(view_.type, {}, view_.grid, row_major_strides(view_.grid), -first);
  std::vector<std::byte> staging;
  Nest chunk;
  for (const Box& box : boxes_of_range(view_.grid, first, count)) {
    for (Nest& nest : pair_nests(view_, destination, box)) {
      const Tiling chunks(std::move(nest), kChunkElements);
      for (std::int64_t i = 0; i < chunks.size(); ++i) {
        chunks.get(i, chunk);
        Nest fetched = chunk;
        const std::byte* const source = storage_.fetch(fetched, 0, staging);
        copy_in_tiles(fetched, value_bytes, source, out);
        storage_.finish(chunk, 0);
      }
    }
  }
  if (view_.big_endian) swap_byte_order(out, static_cast<std::size_t>(count), value_bytes);
}

void RangeReader::read(std::int64_t first, std::span<double> out) const {
  const auto raw = std::make_unique_for_overwrite<std::byte[]>(out.size() * traits(view_.type).bytes());
  read_raw(first, std::ssize(out), raw.get());
  decode(value_type(), raw.get(), out.size(), out.data());
}

std::string read_whole(const TensorView& view) {
  const RangeReader reader(view);
  std::string bytes(static_cast<std::size_t>(view.count()) * traits(view.type).bytes(), '\0');
  reader.read_raw(0, reader.count(), reinterpret_cast<std::byte*>(bytes.data()));
  return bytes;
}

TensorView with_plain_grid(TensorView view) {
  if (view.grid == view.shape) return view;
  const ElementTraits& type = traits(view.type);
  return dense_view(type.bits < 8 ? type.read_as : view.type, Storage(read_whole(view)), view.shape);
}

void swap_byte_order(std::byte* values, std::size_t count, std::size_t value_bytes) {
  for (std::size_t i = 0; i < count; ++i)
    std::reverse(values + i * value_bytes, values + (i + 1) * value_bytes);
}

}  // namespace ascendtool
