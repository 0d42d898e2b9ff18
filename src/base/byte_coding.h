#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

// This writes variable-length numbers, and texts that follow their lengths. Profile stores keep these bytes,
// so the encoding must not change.

namespace ascendtool {

class ByteWriter {
 public:
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void signed_number(std::int64_t value) {
    number(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }
  /// A round number has zeros in its low bytes. Swapping the bytes makes its encoding short.
  void real(double value) { number(__builtin_bswap64(std::bit_cast<std::uint64_t>(value))); }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }

  const std::string& bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

/// Calls `Origin::fail()`, which must throw, for bytes that a ByteWriter cannot have written.
template <class Origin>
class BasicByteReader {
 public:
  explicit BasicByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    Origin::fail();
  }
  std::int64_t signed_number() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
  }
  /// Reads the number of items that follow. Each item must take at least one byte.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > rest_.size()) Origin::fail();
    return value;
  }
  double real() { return std::bit_cast<double>(__builtin_bswap64(number())); }
  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace ascendtool
