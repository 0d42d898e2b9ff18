#include "tensor/shape.h"

#include <algorithm>
#include <numeric>

namespace ascendtool {
namespace {

/// This limit leaves room to multiply a count by the bits of any element type.
constexpr std::int64_t kMaxElements = std::int64_t{1} << 54;

}  // namespace

std::optional<std::int64_t> checked_element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || extent > kMaxElements / count) return std::nullopt;
    count *= std::max<std::int64_t>(extent, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : count;
}

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Shape without_ones(const Shape& shape) {
  Shape kept = shape;
  std::erase(kept, 1);
  return kept;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies<>());
  return strides;
}

Shape coordinates_of(std::int64_t index, const Shape& shape) {
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

std::string shape_text(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t extent : shape) {
    if (text.size() > 1) text += ',';
    text += std::to_string(extent);
  }
  return text + ']';
}

}  // namespace ascendtool
