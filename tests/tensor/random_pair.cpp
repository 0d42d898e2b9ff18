#include "tensor/random_pair.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tensor/align.h"
#include "tensor/encoding.h"
#include "tensor/placement.h"
#include "tensor/random_values.h"

namespace ascendtool::test {
namespace {

/// A tensor as the network knows it.
struct Logical {
  Shape shape;
  Format layout = Format::kND;
  std::int64_t groups = 1;

  bool has_letters() const { return layout != Format::kND; }
};

Shape random_shape(Dice& dice, std::int64_t rank, std::int64_t size) {
  Shape shape;
  for (; rank > 1; --rank) {
    const auto even_share = std::llround(std::pow(size, 1.0 / static_cast<double>(rank)));
    shape.push_back(dice.one_in(5) ? 1 : std::min(size, dice.between(1, 3 * even_share)));
    size /= shape.back();
  }
  if (rank == 1) shape.insert(shape.begin() + dice.between(0, std::ssize(shape)), size);
  return shape;
}

Logical random_logical(Dice& dice, std::int64_t size) {
  if (dice.one_in(3)) return {random_shape(dice, dice.between(size == 1 ? 0 : 1, 6), size)};
  const std::int64_t rank = dice.between(4, 5);
  Logical logical{.layout = dice.pick_from(layout_family(rank)),
                  .groups = dice.one_in(2) ? 1 : dice.between(1, std::min<std::int64_t>(size, 40))};
  logical.shape = random_shape(dice, rank, size / logical.groups);
  logical.shape[format_name(logical.layout).find('N')] *= logical.groups;
  return logical;
}

/// The same count in at most three axes, mostly cut across the old ones.
Shape random_factors(Dice& dice, std::int64_t count) {
  Shape shape(dice.between(1, 3), 1);
  for (std::int64_t factor = 2; count > 1; ++factor) {
    for (; count % factor == 0; count /= factor) shape[dice.between(0, std::ssize(shape) - 1)] *= factor;
  }
  return shape;
}

Logical random_crop(Dice& dice, Logical logical) {
  for (std::int64_t& extent : logical.shape) {
    if (dice.one_in(2)) extent = dice.between(ceil_div(extent, 2), extent);
  }
  logical.groups = 1;
  return logical;
}

enum class Arrangement : std::uint8_t { kHost, kFortran, kPlain, kFractalNZ, kChannelBlocks, kFilter };

/// One of the two tensors, from its plan to its bytes.
struct Side {
  Logical logical;
  ElementType type;
  bool big_endian;
  Arrangement arrangement;
  Placement placement;
};

Arrangement random_arrangement(Dice& dice, const Logical& logical) {
  using enum Arrangement;
  if (logical.shape.empty()) return dice.pick({kHost, kPlain});
  if (!logical.has_letters()) return dice.pick({kHost, kFortran, kPlain, kFractalNZ, kFractalNZ});
  return dice.pick({kHost, kFortran, kPlain, kFractalNZ, kChannelBlocks, kChannelBlocks, kFilter, kFilter});
}

Placement random_placement(Dice& dice, const Logical& logical, Arrangement arrangement) {
  const std::string letters = format_name(logical.layout);
  // Large blocks around a long, thin tensor would be nearly all padding, and slow to fill.
  const auto random_block = [&] {
    return element_count(logical.shape) > 100'000 ? dice.pick({2, 4}) : dice.pick({1, 3, 8, 16, 16, 32});
  };
  const std::int64_t outer = random_block();
  const std::int64_t inner = random_block();
  switch (arrangement) {
    case Arrangement::kFortran: return place_column_major(logical.shape);
    case Arrangement::kFractalNZ: return place_fractal_nz(logical.shape, outer, inner);
    case Arrangement::kChannelBlocks: return place_channel_blocks(logical.shape, letters, inner);
    case Arrangement::kFilter: return place_filter(logical.shape, letters, logical.groups, outer, inner);
    default: return place_row_major(logical.shape, logical.layout);
  }
}

ElementType random_type(Dice& dice, bool complex) {
  using enum ElementType;
  if (complex) return dice.pick({kComplex64, kComplex128});
  if (dice.one_in(2)) return dice.pick({kFloat16, kFloat32, kFloat32, kBFloat16});
  const ElementTraits type = dice.pick_from(element_types());
  return type.is_complex() ? type.read_as : type.type;
}

Side random_side(Dice& dice, const Logical& logical, bool complex) {
  Side side{logical, random_type(dice, complex), dice.one_in(6), random_arrangement(dice, logical), {}};
  side.placement = random_placement(dice, logical, side.arrangement);
  return side;
}

std::string garbage(Dice& dice, std::int64_t size) {
  std::string bytes;
  while (std::ssize(bytes) < size) {
    const std::uint64_t bits = dice.bits();
    bytes.append(reinterpret_cast<const char*>(&bits), sizeof bits);
  }
  bytes.resize(size);
  return bytes;
}

/// The stored bytes. Each of `values` becomes the one that the element type could hold.
std::string encode(Dice& dice, const Side& side, std::vector<double>& values) {
  const ElementTraits& type = traits(side.type);
  std::string bytes = garbage(dice, ceil_div(element_count(side.placement.stored_shape) * type.bits, 8));
  const std::int64_t parts = type.is_complex() ? 2 : 1;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = put_value(side.type, values[i], side.placement.indices[i / parts] * parts + i % parts, bytes);
  }
  const auto width = static_cast<std::ptrdiff_t>(traits(type.read_as).bytes());
  for (auto value = bytes.begin(); side.big_endian && value != bytes.end(); value += width) {
    std::reverse(value, value + width);
  }
  return bytes;
}

Storage in_memory_or_file(Dice& dice, const std::string& bytes, const Scratch& scratch) {
  if (dice.one_in(3)) return Storage(bytes);
  const std::string header = garbage(dice, dice.pick({0, 3, 128, 8191, 10'001}));
  const std::string path = scratch.write(std::to_string(dice.bits()), header + bytes);
  return {File::open(path), header.size(), bytes.size()};
}

Storage in_shards(Dice& dice, const std::string& bytes, const Shape& shape, const Scratch& scratch) {
  const std::int64_t axis = dice.between(0, std::ssize(shape) - 1);
  const std::int64_t turns = element_count(Shape(shape.begin(), shape.begin() + axis));
  const std::int64_t slice_bytes = std::ssize(bytes) / turns / shape[axis];
  std::vector<Storage> shards;
  for (std::int64_t first = 0; first < shape[axis];) {
    const std::int64_t slices = dice.between(1, shape[axis] - first);
    std::string shard;
    for (std::int64_t turn = 0; turn < turns; ++turn) {
      shard.append(bytes, (turn * shape[axis] + first) * slice_bytes, slices * slice_bytes);
    }
    shards.push_back(in_memory_or_file(dice, shard, scratch));
    first += slices;
  }
  return Storage::joined(std::move(shards), turns);
}

StoredTensor store(Dice& dice, const Side& side, std::vector<double>& values, const Scratch& scratch) {
  const Shape& stored_shape = side.placement.stored_shape;
  const std::string bytes = encode(dice, side, values);
  const bool sharded = traits(side.type).bits >= 8 && !stored_shape.empty() && dice.one_in(6);
  const Storage storage =
      sharded ? in_shards(dice, bytes, stored_shape, scratch) : in_memory_or_file(dice, bytes, scratch);

  StoredTensor tensor{.view = dense_view(side.type, storage, stored_shape)};
  if (side.arrangement == Arrangement::kFortran) {
    Shape strides = row_major_strides(stored_shape);
    std::ranges::reverse(strides);
    tensor.view = strided_view(side.type, storage, side.logical.shape, strides);
  } else if (side.arrangement != Arrangement::kHost) {
    tensor.format = side.placement.format;
    tensor.original_shape = side.logical.shape;
    tensor.groups = side.logical.groups;
  }
  tensor.view.big_endian = side.big_endian;
  return tensor;
}

std::string describe(const Side& side) {
  return fmt::format("{}{} {} {} in {} groups, stored as {} {}", side.big_endian ? "big-endian " : "",
                     traits(side.type).name, format_name(side.logical.layout), shape_text(side.logical.shape),
                     side.logical.groups, format_name(side.placement.format),
                     shape_text(side.placement.stored_shape));
}

struct Plan {
  Side target;
  Side golden;
  Origin origin;
};

/// The golden has the network's layout, and target another of its family or a blocked one.
Plan plan_same_axes(Dice& dice, const Logical& logical, bool complex) {
  const Logical kept = dice.one_in(5) ? random_crop(dice, logical) : logical;
  Plan plan{random_side(dice, logical, complex), random_side(dice, kept, complex), {logical.layout, {}}};
  Placement& target = plan.target.placement;
  if (plan.target.arrangement == Arrangement::kPlain && logical.has_letters()) {
    target = place_transposed(logical.shape, format_name(logical.layout),
                              dice.pick_from(layout_family(logical.shape.size())));
  }
  target.indices = leading_part(target.indices, logical.shape, kept.shape);
  return plan;
}

/// Without an origin format only the counts have to agree, and a blocked tensor is taken as channels first.
Plan plan_reshape(Dice& dice, Logical logical, bool complex) {
  if (logical.has_letters()) logical = {logical.shape, layout_family(logical.shape.size())[0]};
  return {random_side(dice, logical, complex),
          random_side(dice, {random_factors(dice, element_count(logical.shape))}, complex), Origin{}};
}

}  // namespace

RandomPair random_pair(Dice& dice, std::int64_t size, const Scratch& scratch) {
  const bool complex = dice.one_in(12);
  const Logical logical = random_logical(dice, size);
  const Plan plan =
      dice.one_in(4) ? plan_reshape(dice, logical, complex) : plan_same_axes(dice, logical, complex);
  ValuePair values = random_values(dice, plan.golden.placement.indices.size() * (complex ? 2 : 1));
  const std::string description =
      fmt::format("{}\nagainst {}\n{}", describe(plan.target), describe(plan.golden), values.description);

  const StoredTensor target = store(dice, plan.target, values.target, scratch);
  const StoredTensor golden = store(dice, plan.golden, values.golden, scratch);
  const Alignment alignment = align(target, golden, plan.origin);
  const auto* const pair = std::get_if<AlignedPair>(&alignment);
  if (pair == nullptr) throw std::logic_error(std::get<Misalignment>(alignment).reason + "\n" + description);
  return {{pair->target.view, std::move(values.target)},
          {pair->golden.view, std::move(values.golden)},
          description};
}

}  // namespace ascendtool::test
