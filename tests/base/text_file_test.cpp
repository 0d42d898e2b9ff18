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

TEST(ReadTextFile, GivesUtf8WithoutAMark) {
  for (const std::string_view bytes : {"x卷"sv, "\xEF\xBB\xBFx卷"sv, "\xFF\xFEx\0\x77\x53"sv, "x\0\x77\x53"sv,
                                       "\xFE\xFF\0x\x53\x77"sv, "\0x\x53\x77"sv, "x\xBE\xED"sv}) {
    EXPECT_EQ(decoded(bytes), "x卷") << testing::PrintToString(bytes);
  }
  EXPECT_EQ(decoded(""), "");
}

TEST(ReadTextFile, TellsWesternLettersFromGbk) { EXPECT_EQ(decoded("r\xE9seau \x80"), "réseau €"); }

TEST(ReadTextFile, KeepsUtf8ThatIsDamagedInOnePlace) {
  EXPECT_EQ(decoded("卷积,卷积,\xE5\x8D"), "卷积,卷积,\uFFFD\uFFFD");
  EXPECT_EQ(decoded("\xEF\xBB\xBFName,\xB5s"), "Name,\uFFFDs");
}

TEST(ReadTextFile, TakesGbkThatIsPartlyUtf8ByChanceForGbk) { EXPECT_EQ(decoded("\xC4\xA3\xD0\xCD"), "模型"); }

TEST(ReadTextFile, LosesOnlyTheCharacterInWhichUtf16IsCut) {
  for (const std::string_view bytes :
       {"\xFF\xFEx\0y"sv, "\xFF\xFEx\0\x3D\xD8"sv, "\xFE\xFF\0x\xD8\x3D\xDE"sv})
    EXPECT_EQ(decoded(bytes), "x");
}

TEST(ReadTextFile, RefusesBrokenUtf16) {
  const test::Scratch scratch;
  const std::string path = scratch.write("text", "\xFF\xFE\x3D\xD8y\0"sv);
  EXPECT_EQ(test::error_of([&] { read_text_file(path); }), path + ": is not a text file");
}

}  // namespace
}  // namespace ascendtool
