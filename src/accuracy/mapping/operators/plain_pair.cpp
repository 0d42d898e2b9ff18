#include "accuracy/mapping/operators/plain_pair.h"

#include <array>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/plain_files.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

/// A raw file is only bytes until its partner or the options give it a type.
struct PlainSide {
  const PlainTensor& source;
  std::optional<ElementType> given_type;
  std::shared_ptr<const File> raw;
  std::optional<StoredTensor> tensor;

  std::string name() const {
    return source.is_named() ? fmt::format("{} in {}", source.name, source.path) : source.path;
  }
  std::optional<ElementType> stated_type() const {
    return tensor && !raw && !tensor->is_untyped ? std::optional(tensor->view.type) : std::nullopt;
  }
};

using PlainSides = std::array<PlainSide, 2>;

void open_side(PlainSide& side) {
  if (side.source.listed) {
    side.tensor = side.source.listed->open();
  } else if (dump::plain_kind(side.source.path) == dump::PlainKind::kRaw) {
    side.raw = File::open(side.source.path);
  } else {
    side.tensor = dump::read_npy(side.source.path);
  }
}

/// NumPy would have named a type of its own, so only one that it lacks can come from the partner.
void type_array(PlainSide& side, const PlainSide& partner) {
  const std::optional<ElementType> of_partner = partner.stated_type();
  if (!side.given_type && of_partner && traits(*of_partner).npy_code.empty()) side.given_type = of_partner;
  if (side.tensor) side.tensor = dump::with_required_type(*std::move(side.tensor), side.given_type);
}

/// Values of one type that we cannot decode are still equal if their bytes are.
void compare_as_bytes(PlainSides& sides, Row& row) {
  for (const PlainSide& side : sides) {
    if (!side.tensor || !side.tensor->is_opaque || side.tensor->view.storage.size() == 0) return;
  }
  const std::string& type = sides[0].source.listed->type_name;
  if (type != sides[1].source.listed->type_name ||
      sides[0].tensor->original_shape != sides[1].tensor->original_shape)
    return;
  for (PlainSide& side : sides) side.tensor->skip_reason.clear();
  row.add_note(fmt::format("values of type {} were compared by their codes", printable(type)));
}

void type_raw_file(PlainSide& side, const PlainSide& partner, const RawOptions& options, Row& row) {
  if (!side.given_type) side.given_type = partner.raw ? partner.given_type : partner.stated_type();
  if (!side.given_type) return;
  side.tensor = dump::interpret_raw(side.raw, *side.given_type, options.shape);
  const std::uint64_t unused = side.tensor ? side.raw->size() - side.tensor->view.storage.size() : 0;
  if (unused > 0) {
    row.add_note(fmt::format("the last {} of {} lie beyond --shape, and were not compared",
                             count_of(unused, "byte"), side.source.path));
  }
}

/// If a side is unreadable, the row says why.
PlainSides open_sides(const PlainTensor& target, const PlainTensor& golden, const RawOptions& options,
                      Row& row) {
  PlainSides sides{{{target, options.target_type}, {golden, options.golden_type}}};
  const auto for_each_side = [&](const auto& step) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      try {
        step(sides[i], sides[1 - i]);
      } catch (const FileError& error) {
        row.fail(error);
      }
    }
    return row.cause != Cause::kUnreadable;
  };
  const auto give_types = [&](PlainSide& side, const PlainSide& partner) {
    side.raw ? type_raw_file(side, partner, options, row) : type_array(side, partner);
  };
  if (for_each_side([](PlainSide& side, const PlainSide&) { open_side(side); }) && for_each_side(give_types))
    compare_as_bytes(sides, row);
  return sides;
}

bool shapes_match(const TensorView& target, const TensorView& golden) {
  if (traits(target.type).is_complex() != traits(golden.type).is_complex()) return false;
  const Shape a = without_ones(target.shape);
  const Shape b = without_ones(golden.shape);
  return a == b || ((a.size() <= 1 || b.size() <= 1) && checked_element_count(a) == checked_element_count(b));
}

bool sides_match(const StoredTensor& target, const StoredTensor& golden, bool is_strict) {
  const auto lacks_values = [](const StoredTensor& tensor) {
    return !tensor.skip_reason.empty() && tensor.is_opaque;
  };
  return lacks_values(target) || lacks_values(golden) ||
         (shapes_match(target.view, golden.view) && (!is_strict || target.view.shape == golden.view.shape));
}

std::string describe_side(const PlainSide& side, const RawOptions& options) {
  if (side.raw && side.given_type) {
    return fmt::format("{} ({} bytes, read as {}{})", side.name(), side.raw->size(),
                       traits(*side.given_type).name, options.shape ? " " + shape_text(*options.shape) : "");
  }
  if (!side.tensor) return side.name();
  const TensorView& view = side.tensor->view;
  return fmt::format("{} ({} {}, {} bytes)", side.name(), traits(view.type).name, shape_text(view.shape),
                     checked_element_count(view.shape).value_or(0) * traits(view.type).bits / 8);
}

std::string describe_mismatch(const PlainSides& sides, const RawOptions& options) {
  const auto& [target, golden] = sides;
  if (target.raw && golden.raw && !target.given_type) {
    return fmt::format("{} and {} are both raw: give their type with `compare --dtype`", target.name(),
                       golden.name());
  }
  const char* const hint = target.raw && golden.raw
                               ? "; --dtype and --shape describe a .bin, and --golden-dtype "
                                 "gives the golden another type"
                           : target.raw || golden.raw ? "; --dtype and --shape describe a .bin"
                                                      : "";
  return fmt::format("{} does not match {}{}", describe_side(target, options), describe_side(golden, options),
                     hint);
}

void give_one_shape(StoredTensor& target, StoredTensor& golden) {
  if (!target.skip_reason.empty() || !golden.skip_reason.empty()) return;
  const Shape shape =
      target.view.shape.size() > golden.view.shape.size() ? target.view.shape : golden.view.shape;
  for (StoredTensor* tensor : {&target, &golden}) tensor->view = reshaped(std::move(tensor->view), shape);
}

}  // namespace

void open_plain_pair(const PlainTensor& target, const PlainTensor& golden, const RawOptions& options,
                     TensorPair& pair) {
  PlainSides sides = open_sides(target, golden, options, pair.row);
  if (pair.row.cause == Cause::kUnreadable) return;
  std::optional<StoredTensor>& first = sides[0].tensor;
  std::optional<StoredTensor>& second = sides[1].tensor;
  const bool is_strict = options.needs_equal_shapes && !sides[0].raw && !sides[1].raw;
  if (!first || !second || !sides_match(*first, *second, is_strict)) {
    pair.row.note.clear();
    return pair.row.fail(Cause::kShapesDiffer, describe_mismatch(sides, options));
  }
  give_one_shape(*first, *second);
  pair.row.port = Port{};
  pair.set_target(*std::move(first));
  pair.set_golden(*std::move(second));
}

std::optional<ViewPair> open_plain_views(const PlainTensor& target, const PlainTensor& golden,
                                         const RawOptions& options) {
  Row row;
  const PlainSides sides = open_sides(target, golden, options, row);
  const std::optional<StoredTensor>& first = sides[0].tensor;
  const std::optional<StoredTensor>& second = sides[1].tensor;
  if (row.cause == Cause::kUnreadable || !first || !second || !first->skip_reason.empty() ||
      !second->skip_reason.empty())
    return std::nullopt;
  return ViewPair{first->view, second->view};
}

}  // namespace ascendtool::mapping
