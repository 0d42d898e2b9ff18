#include "base/report/packing.h"

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

namespace ascendtool {
namespace {

using Bytes = std::vector<unsigned char>;

Bytes gzipped(std::string_view text) {
  constexpr int kGzipWindowBits = MAX_WBITS + 16;
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kPiece = std::size_t{1} << 30;  // zlib counts bytes in 32 bits.
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
  Bytes out(deflateBound(&stream, text.size()));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.next_out = out.data();
  for (int status = Z_OK; status == Z_OK;) {
    const std::size_t left = text.size() - stream.total_in;
    stream.avail_in = static_cast<uInt>(std::min(left, kPiece));
    stream.avail_out = static_cast<uInt>(std::min(out.size() - stream.total_out, kPiece));
    status = deflate(&stream, left <= kPiece ? Z_FINISH : Z_NO_FLUSH);
  }
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

std::string base64(const Bytes& bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint32_t{bytes[at + i]} << (16 - 8 * i);
    for (std::size_t i = 0; i <= count; ++i) text[at / 3 * 4 + i] = kDigits[bits >> (18 - 6 * i) & 63U];
  }
  return text;
}

}  // namespace

std::string packed(std::string_view text) { return base64(gzipped(text)); }

}  // namespace ascendtool
