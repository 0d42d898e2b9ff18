#include "base/io/encodings.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <vector>

#include "base/io/file.h"
#include "base/text/text.h"

namespace ascendtool {

namespace embedded {
/// The characters of GB 18030-2000's two-byte codes, in their order, as UTF-16LE.
std::string_view gb18030_pairs();
}  // namespace embedded

namespace {

constexpr char32_t kFirstNonAscii = 0x80;
constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr char32_t kSurrogatesPerKind = 0x400;
constexpr char32_t kPlaneSize = 0x10000;
constexpr char32_t kLastCharacter = 0x10FFFF;

/// From 0x80 to 0x9F. Every other byte is its own code point.
constexpr std::array<char16_t, 32> kWindowsSigns{
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

/// 0 beyond the end.
unsigned byte_at(std::string_view bytes, std::size_t at) {
  return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
}

bool is_surrogate(char32_t unit) { return unit - kHighSurrogates < 2 * kSurrogatesPerKind; }

char16_t gb18030_pair(std::size_t number) {
  return load_unaligned<char16_t>(embedded::gb18030_pairs().data() + 2 * number);
}

/// The first four-byte codes count through the characters below U+10000 that have no shorter code.
std::vector<char16_t> gb18030_leftovers() {
  std::bitset<kPlaneSize> has_pair;
  for (std::size_t i = 0; i < embedded::gb18030_pairs().size() / 2; ++i) has_pair.set(gb18030_pair(i));
  std::vector<char16_t> leftovers;
  for (char32_t character = kFirstNonAscii; character < kPlaneSize; ++character) {
    if (!has_pair[character] && !is_surrogate(character))
      leftovers.push_back(static_cast<char16_t>(character));
  }
  return leftovers;
}

std::optional<char32_t> gb18030_quadruple(std::size_t number) {
  constexpr std::size_t kFirstOfHigherPlanes = 189'000;
  static const std::vector<char16_t> kLeftovers = gb18030_leftovers();
  if (number < kLeftovers.size()) return kLeftovers[number];
  if (number - kFirstOfHigherPlanes > kLastCharacter - kPlaneSize) return std::nullopt;
  return static_cast<char32_t>(number - kFirstOfHigherPlanes + kPlaneSize);
}

/// Takes one character off `bytes`. A code has a lead byte and a trail byte, or two lead bytes with a digit
/// after each.
std::optional<char32_t> take_gb18030(std::string_view& bytes) {
  constexpr unsigned kLeads = 126;
  constexpr unsigned kTrails = 190;
  const auto lead = [code = bytes](std::size_t at) { return byte_at(code, at) - 0x81; };
  const auto digit = [code = bytes](std::size_t at) { return byte_at(code, at) - '0'; };
  const unsigned first = byte_at(bytes, 0);
  const unsigned trail = byte_at(bytes, 1);
  if (first <= kFirstNonAscii) {
    bytes.remove_prefix(1);
    return first == kFirstNonAscii ? U'€' : first;  // as in the GBK of Windows
  }
  if (lead(0) < kLeads && trail >= 0x40 && trail != 0x7F && trail != 0xFF) {
    bytes.remove_prefix(2);
    return gb18030_pair(lead(0) * kTrails + trail - (trail < 0x7F ? 0x40 : 0x41));
  }
  if (lead(0) >= kLeads || digit(1) > 9 || lead(2) >= kLeads || digit(3) > 9) return std::nullopt;
  bytes.remove_prefix(4);
  return gb18030_quadruple(((lead(0) * 10 + digit(1)) * kLeads + lead(2)) * 10 + digit(3));
}

}  // namespace

void append_utf8(char32_t character, std::string& text) {
  constexpr std::array<unsigned, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
  const int tails = character < 0x80 ? 0 : character < 0x800 ? 1 : character < kPlaneSize ? 2 : 3;
  text += static_cast<char>(kLeads[tails] | character >> (6 * tails));
  for (int tail = tails - 1; tail >= 0; --tail)
    text += static_cast<char>(0x80 | (character >> (6 * tail) & 0x3F));
}

std::optional<std::string> from_damaged_utf8(std::string_view bytes) {
  // About one in seven characters of GBK is well-formed UTF-8 by chance.
  constexpr std::size_t kLeastSoundPerStray = 4;
  const bool is_marked = bytes.starts_with(kUtf8Mark);
  std::size_t sound = 0;
  std::size_t stray = 0;
  std::string text;
  for (std::size_t length = 0; !bytes.empty(); bytes.remove_prefix(std::max<std::size_t>(length, 1))) {
    length = utf8_length(bytes);
    text += length == 0 ? "\uFFFD" : bytes.substr(0, length);
    sound += length > 1 ? length : 0;
    stray += length == 0 ? 1 : 0;
  }
  if (!is_marked && sound <= kLeastSoundPerStray * stray) return std::nullopt;
  return text;
}

std::optional<std::string> from_utf16(std::string_view bytes, std::endian order) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const std::size_t high = order == std::endian::little ? 1 : 0;
  const auto unit = [&](std::size_t at) {
    return byte_at(bytes, at + high) << 8 | byte_at(bytes, at + 1 - high);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (is_surrogate(character)) {
      at += 2;
      if (character >= kLowSurrogates || unit(at) - kLowSurrogates >= kSurrogatesPerKind) return std::nullopt;
      character = kPlaneSize + (character - kHighSurrogates) * kSurrogatesPerKind + unit(at) - kLowSurrogates;
    }
    append_utf8(character, text);
  }
  return text;
}

std::optional<std::string> from_gb18030(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::optional<char32_t> character = take_gb18030(bytes);
    if (!character) return std::nullopt;
    append_utf8(*character, text);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const unsigned sign = byte_at(bytes, at) - kFirstNonAscii;
    append_utf8(sign < kWindowsSigns.size() ? kWindowsSigns[sign] : byte_at(bytes, at), text);
  }
  return text;
}

}  // namespace ascendtool
