#include "base/io/text_file.h"

#include <simdjson.h>

#include <cstdint>
#include <optional>

#include "base/error.h"
#include "base/io/encodings.h"
#include "base/io/file.h"

namespace ascendtool {
namespace {

static_assert(kTextPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::uint64_t kMaxTextBytes = std::uint64_t{2} << 30;

/// Without a mark, UTF-16 shows in the zero half of a first character that is ASCII.
std::optional<std::endian> utf16_order(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != '\0' && bytes[1] == '\0')) return std::endian::little;
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == '\0' && bytes[1] != '\0')) return std::endian::big;
  return std::nullopt;
}

/// Of UTF-16 that is still being written.
std::string_view without_cut_character(std::string_view bytes, std::endian order) {
  bytes.remove_suffix(bytes.size() % 2);
  const auto high_byte =
      static_cast<unsigned char>(bytes[bytes.size() - (order == std::endian::little ? 1 : 2)]);
  const bool starts_a_pair = (high_byte & 0xFC) == 0xD8;
  return bytes.substr(0, bytes.size() - (starts_a_pair ? 2 : 0));
}

/// Chinese characters in common use take two high bytes in GBK, while an accented Western letter mostly
/// stands alone between ASCII ones, which GBK would swallow as its second half.
bool looks_like_gbk(std::string_view bytes) {
  const auto is_high = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  std::ptrdiff_t paired_less_lone = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!is_high(bytes[i])) continue;
    ++i;
    paired_less_lone += i < bytes.size() && is_high(bytes[i]) ? 1 : -1;
  }
  return paired_less_lone > 0;
}

std::string decode(std::string bytes, const std::string& path) {
  if (const std::optional<std::endian> order = utf16_order(bytes)) {
    if (auto text = from_utf16(without_cut_character(bytes, *order), *order)) return std::move(*text);
    throw FileError(path, "is not a text file");
  }
  if (simdjson::validate_utf8(bytes)) return bytes;
  if (auto text = from_damaged_utf8(bytes)) return std::move(*text);
  if (looks_like_gbk(bytes)) {
    if (auto text = from_gb18030(bytes)) return std::move(*text);
  }
  return from_windows_1252(bytes);
}

}  // namespace

std::string read_text_file(const std::string& path) {
  const File file(path);
  if (file.size() > kMaxTextBytes) throw FileError(path, "is larger than the limit of 2 GiB for a text file");
  std::string bytes;
  bytes.reserve(file.size() + kTextPadding);
  bytes.resize(file.size());
  file.read(0, std::as_writable_bytes(std::span(bytes)));
  std::string text = decode(std::move(bytes), path);
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  text.reserve(text.size() + kTextPadding);
  return text;
}

}  // namespace ascendtool
