#include "base/io/text_file.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using namespace std::string_view_literals;

std::string decoded(std::string_view bytes) {
  const test::Scratch scratch;
  std::string text = read_text_file(scratch.write("text", bytes));
  EXPECT_GE(text.capacity(), text.size() + kTextPadding);
  return text;
}

TEST(ReadTextFile, DropsAByteOrderMarkAndConvertsNothing) {
  EXPECT_EQ(decoded("\xEF\xBB\xBFx卷"), "x卷");
  for (const std::string_view bytes :
       {""sv, "x卷"sv, "x\xBE\xED"sv, "r\xE9seau"sv, "卷\xE5\x8D"sv, "\0\0\0\0"sv})
    EXPECT_EQ(decoded(bytes), bytes);
}

TEST(ReadTextFile, RefusesUtf16) {
  const test::Scratch scratch;
  for (const std::string_view bytes :
       {"\xFF\xFEx\0\x77\x53"sv, "\xFE\xFF\0x\x53\x77"sv, "x\0y\0"sv, "\0x\0y"sv}) {
    const std::string path = scratch.write("text", bytes);
    EXPECT_EQ(test::error_of([&] { read_text_file(path); }), path + ": is not UTF-8 text; save it as UTF-8");
  }
}

}  // namespace
}  // namespace ascendtool
