#include "base/io/encodings.h"

#include <gtest/gtest.h>
#include <iconv.h>

#include <array>
#include <cstdint>

namespace ascendtool {
namespace {

using namespace std::string_view_literals;

/// The system's converter, as a reference.
class Iconv {
 public:
  Iconv(const char* from, const char* to) : converter_(::iconv_open(to, from)) {}
  ~Iconv() {
    if (is_open()) ::iconv_close(converter_);
  }

  bool is_open() const { return reinterpret_cast<std::intptr_t>(converter_) != -1; }

  std::optional<std::string> operator()(std::string character) const {
    std::array<char, 16> converted{};
    char* in = character.data();
    char* out = converted.data();
    std::size_t in_left = character.size();
    std::size_t out_left = converted.size();
    ::iconv(converter_, &in, &in_left, &out, &out_left);
    return in_left == 0 ? std::optional(std::string(converted.data(), out)) : std::nullopt;
  }

 private:
  iconv_t converter_;
};

TEST(Encodings, AgreeWithIconvOnEveryCharacter) {
  const Iconv to_gb18030("UTF-8", "GB18030");
  const Iconv to_little("UTF-8", "UTF-16LE");
  const Iconv to_big("UTF-8", "UTF-16BE");
  const Iconv to_windows("UTF-8", "WINDOWS-1252");
  if (!to_gb18030.is_open()) GTEST_SKIP() << "this system has no converters";
  int moved_by_later_editions = 0;
  for (char32_t character = 1; character <= 0x10FFFF; character += character < 0x10100 ? 1 : 257) {
    if (character >= 0xD800 && character < 0xE000) continue;
    std::string text;
    append_utf8(character, text);
    ASSERT_EQ(from_utf16(to_little(text).value(), std::endian::little), text);
    ASSERT_EQ(from_utf16(to_big(text).value(), std::endian::big), text);
    if (const auto byte = to_windows(text); byte && !byte->empty()) {
      ASSERT_EQ(from_windows_1252(*byte), text);
    }
    if (const auto code = to_gb18030(text)) moved_by_later_editions += from_gb18030(*code) == text ? 0 : 1;
  }
  // The editions of 2005 and 2022 gave public code points to 19 private characters, and 6 more beyond U+FFFF.
  EXPECT_LE(moved_by_later_editions, 2 * 19 + 6);
}

TEST(Encodings, ReadTheCodesOfEveryLength) {
  EXPECT_EQ(from_gb18030("a\xBE\xED\xBB\xFD\x80\x81\x30\x84\x36\x94\x39\xFC\x36"), "a卷积€¥😀");
}

TEST(Encodings, RefuseWhatIsCutShortOrOutOfRange) {
  for (const std::string_view bytes : {"\xBE"sv, "\xBE\x7F"sv, "\xBE\x20"sv, "\xFF\xA1"sv, "\x81\x30\x81"sv,
                                       "\x85\x30\x81\x30"sv, "\xFE\x39\xFE\x39"sv})
    EXPECT_EQ(from_gb18030(bytes), std::nullopt) << testing::PrintToString(bytes);
  for (const std::string_view bytes : {"a"sv, "\xD8\x3D"sv, "\xD8\x3D\0x"sv, "\xDE\0\xDE\0"sv})
    EXPECT_EQ(from_utf16(bytes, std::endian::big), std::nullopt) << testing::PrintToString(bytes);
}

}  // namespace
}  // namespace ascendtool
