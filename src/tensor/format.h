#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ascendtool {

/// Identifies a layout by its number in a device dump. Any number is valid; only those that the code uses
/// have names.
enum class Format : std::int32_t {
  kNCHW = 0,
  kNHWC = 1,
  kND = 2,
  kNC1HWC0 = 3,
  kFractalZ = 4,
  kHWCN = 16,
  kNDHWC = 27,
  kFractalNZ = 29,
  kNCDHW = 30,
  kDHWCN = 31,
  kNDC1HWC0 = 32,
  kFractalZ3D = 33,
};

std::string format_name(Format format);
std::optional<Format> format_by_name(std::string_view name);

/// A family is the plain layouts of four dimensions, or of five. Returns them in the order in which they are
/// tried, or none for another number of dimensions. The name of each layout spells its axes.
std::span<const Format> layout_family(std::size_t rank);

/// Returns 4 or 5 for a member of a family, and otherwise 0.
std::size_t family_rank(Format format);

/// A plain layout has no blocks and no padding. It is ND or a member of a family.
inline bool is_plain(Format format) { return format == Format::kND || family_rank(format) != 0; }

}  // namespace ascendtool
