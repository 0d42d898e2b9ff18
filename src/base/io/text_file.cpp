#include "base/io/text_file.h"

#include <simdjson.h>

#include <cstdint>

#include "base/error.h"
#include "base/io/file.h"

namespace ascendtool {
namespace {

static_assert(kTextPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::uint64_t kMaxTextBytes = std::uint64_t{2} << 30;

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

void fail_not_utf8(const std::string& path, std::size_t line) {
  fail_file(path, "{}is not UTF-8 text; {}", line == 0 ? "" : fmt::format("line {} ", line), kSaveAsUtf8);
}

std::string_view without_byte_order_mark(std::string_view bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return bytes.substr(bytes.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view text_in_file(std::string_view bytes, const std::string& path) {
  // In UTF-16, every second byte of ASCII text is zero, which would pass as valid UTF-8.
  const bool has_zero_halves =
      bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[2] == 0) != (bytes[3] == 0);
  if (has_zero_halves || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) fail_not_utf8(path);
  return without_byte_order_mark(bytes);
}

std::string read_text_file(const std::string& path) {
  const File file(path);
  if (file.size() > kMaxTextBytes) throw FileError(path, "is larger than the limit of 2 GiB for a text file");
  std::string bytes;
  bytes.reserve(file.size() + kTextPadding);
  bytes.resize(file.size());
  file.read(0, std::as_writable_bytes(std::span(bytes)));
  bytes.erase(0, bytes.size() - text_in_file(bytes, path).size());
  return bytes;
}

}  // namespace ascendtool
