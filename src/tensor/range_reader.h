#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "tensor/storage_reader.h"
#include "tensor/view.h"

namespace ascendtool {

/// Reads ranges of a view in its row-major order, from any thread. It counts real values, two for a complex
/// element. Reading throws a FileError if the file has been cut short.
class RangeReader {
 public:
  explicit RangeReader(const TensorView& view, std::uint64_t resident_bytes = 0);

  std::int64_t count() const { return view_.count(); }
  /// Returns the type of the values that `read_raw` writes.
  ElementType value_type() const { return traits(view_.type).read_as; }

  /// Writes little-endian values of `value_type()`.
  void read_raw(std::int64_t first, std::int64_t count, std::byte* out) const;
  void read(std::int64_t first, std::span<double> out) const;

 private:
  TensorView view_;
  StorageReader storage_;
};

/// Returns all values of the view as `RangeReader::read_raw` writes them. This needs memory for the whole
/// tensor.
std::string read_whole(const TensorView& view);

/// Returns the view with `grid == shape`. It copies the values only if a blocked tensor was reshaped across
/// its blocks.
TensorView with_plain_grid(TensorView view);

void swap_byte_order(std::byte* values, std::size_t count, std::size_t value_bytes);

}  // namespace ascendtool
