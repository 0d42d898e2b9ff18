#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ascendtool {

/// A shape lists extents, outermost first. A scalar has none.
using Shape = std::vector<std::int64_t>;

/// Readers refuse more dimensions than this, which is NumPy's own limit.
inline constexpr std::size_t kMaxRank = 64;

/// Use this for a shape from a file. Returns nothing if an extent is negative or the count is too large for
/// any real file.
std::optional<std::int64_t> checked_element_count(const Shape& shape);
/// The shape must have passed `checked_element_count`.
std::int64_t element_count(const Shape& shape);

Shape without_ones(const Shape& shape);
Shape row_major_strides(const Shape& shape);
/// Returns the coordinates of the element at `index` in row-major order.
Shape coordinates_of(std::int64_t index, const Shape& shape);

/// Returns a text such as `[1,24,12,12]`.
std::string shape_text(const Shape& shape);

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

}  // namespace ascendtool
