#include "base/report/json_text.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <new>
#include <vector>

#include "base/text/text.h"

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

std::string json_document(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json json_real(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

Json paths_of(std::span<const FileError> unreadable) {
  Json paths = Json::array();
  for (const FileError& error : unreadable) {
    // The errors of one file are next to each other.
    if (paths.empty() || paths.back() != error.path()) paths.push_back(error.path());
  }
  return paths;
}

void append_json_string(std::string_view text, std::string& out) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text) += '"';
  } else {
    out += page_json(text);
  }
}

void append_json_real(double value, std::string& out) {
  constexpr int kDigits = 9;
  if (!std::isfinite(value)) {
    out += json_real(value).dump();
    return;
  }
  std::array<char, 32> text;
  const bool is_whole = value == std::floor(value);  // An index or a count is shown exactly.
  char* const end =
      is_whole
          ? std::to_chars(text.begin(), text.end(), value).ptr
          : std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, kDigits - 1).ptr;
  out.append(text.data(), end);
}

std::pair<std::string_view, std::string_view> around_data(std::string_view page) {
  constexpr std::string_view kPlaceholder = "__ASCENDTOOL_DATA__";
  const std::size_t at = page.find(kPlaceholder);
  return {page.substr(0, at), page.substr(at + kPlaceholder.size())};
}

// The result has no `<`, so no name can end the script element that holds the data.
std::string page_json(const Json& data) {
  return replace_all(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
}

std::string page_with_data(std::string_view page, const Json& data) {
  const auto [before, behind] = around_data(page);
  return std::string(before).append(page_json(data)).append(behind);
}

std::string packed(std::string_view text) { return base64(gzipped(text)); }

}  // namespace ascendtool
