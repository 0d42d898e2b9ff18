#include "accuracy/compare/pairing/plain_pair.h"

#include <array>

#include "accuracy/dump/plain_files.h"

namespace ascendtool::compare {
namespace {

/// A raw file is only bytes until its partner or the options give it a type.
struct Side {
  std::string path;
  std::shared_ptr<const File> raw;
  std::optional<StoredTensor> tensor;
};

Side open_side(const std::string& path, Row& row) {
  try {
    if (dump::plain_kind(path) == dump::PlainKind::kRaw) return {path, File::open(path)};
    return {path, nullptr, dump::read_described_tensor(path)};
  } catch (const FileError& error) {
    row.fail(error);
    return {path};
  }
}

/// Nothing unless the size fits exactly.
std::optional<StoredTensor> interpret_raw(const Side& side, ElementType type,
                                          const std::optional<Shape>& given) {
  const std::uint64_t size = side.raw->size();
  const auto count = static_cast<std::int64_t>(size / traits(type).bytes());
  const Shape shape = given.value_or(Shape{count});
  if (size % traits(type).bytes() != 0 || checked_element_count(shape) != count) return std::nullopt;
  if (count == 0)
    return StoredTensor{
        .path = side.path, .view = {.type = type, .shape = shape}, .obstacle = "the file is empty"};
  return StoredTensor{side.path, dense_view(type, Storage(side.raw, 0, size), shape)};
}

bool match(const TensorView& target, const TensorView& golden) {
  if (traits(target.type).is_complex() != traits(golden.type).is_complex()) return false;
  const Shape a = without_ones(target.shape);
  const Shape b = without_ones(golden.shape);
  return a == b || ((a.size() <= 1 || b.size() <= 1) && checked_element_count(a) == checked_element_count(b));
}

std::string describe(const Side& side, ElementType raw_type, const PlainRequest& request) {
  if (side.raw) {
    return fmt::format("{} ({} bytes, read as {}{})", side.path, side.raw->size(), traits(raw_type).name,
                       request.raw_shape ? " " + shape_text(*request.raw_shape) : "");
  }
  if (!side.tensor) return side.path;
  const TensorView& view = side.tensor->view;
  return fmt::format("{} ({} {}, {} bytes)", side.path, traits(view.type).name, shape_text(view.shape),
                     checked_element_count(view.shape).value_or(0) * traits(view.type).bits / 8);
}

void give_one_shape(StoredTensor& target, StoredTensor& golden) {
  const Shape shape =
      target.view.shape.size() > golden.view.shape.size() ? target.view.shape : golden.view.shape;
  for (StoredTensor* tensor : {&target, &golden}) {
    if (tensor->obstacle.empty()) tensor->view = reshaped(std::move(tensor->view), shape);
  }
}

}  // namespace

void open_plain_pair(const std::string& target_path, const std::string& golden_path,
                     const PlainRequest& request, TensorPair& pair) {
  Side target = open_side(target_path, pair.row);
  Side golden = open_side(golden_path, pair.row);
  if (pair.row.cause == Cause::kUnreadable) return;

  std::optional<ElementType> raw_type = request.raw_type;
  for (const Side* side : {&target, &golden}) {
    if (!raw_type && side->tensor) raw_type = side->tensor->view.type;
  }
  if (!raw_type) {
    return pair.row.fail(Cause::kShapesDiffer,
                         fmt::format("{} and {} are both raw: give their type with `compare --dtype`",
                                     target_path, golden_path));
  }
  for (Side* side : {&target, &golden}) {
    if (side->raw) side->tensor = interpret_raw(*side, *raw_type, request.raw_shape);
  }
  if (!target.tensor || !golden.tensor || !match(target.tensor->view, golden.tensor->view)) {
    return pair.row.fail(
        Cause::kShapesDiffer,
        fmt::format("{} does not match {}{}", describe(target, *raw_type, request),
                    describe(golden, *raw_type, request),
                    target.raw || golden.raw ? "; --dtype and --shape describe a .bin" : ""));
  }
  give_one_shape(*target.tensor, *golden.tensor);
  pair.row.port = Port{};
  pair.set_target(std::move(*target.tensor));
  pair.set_golden(std::move(*golden.tensor));
}

}  // namespace ascendtool::compare
