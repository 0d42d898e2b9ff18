#include "base/text/text.h"

#include <gtest/gtest.h>

namespace ascendtool {
namespace {

using Strings = std::vector<std::string>;

TEST(Text, IsSplitJoinedAndTrimmed) {
  EXPECT_EQ(split("a,,b,", ','), (std::vector<std::string_view>{"a", "", "b", ""}));
  EXPECT_EQ(split("", ','), std::vector<std::string_view>{""});
  EXPECT_EQ(join(Strings{"", "a", "b"}, ", "), ", a, b");
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim("  "), "");
}

TEST(Text, IsSearchedAndReplaced) {
  EXPECT_EQ(replace_all("a.b.", ".", ".."), "a..b..");
  EXPECT_EQ(replace_all("abc", "", "x"), "abc");
  EXPECT_TRUE(contains("conv1", "nv"));
  EXPECT_FALSE(contains("conv1", "Conv"));
  EXPECT_TRUE(equal_ignoring_case("ReLU6", "relu6"));
  EXPECT_FALSE(equal_ignoring_case("relu", "relu6"));
}

TEST(Text, IsANumberOnlyAsAWhole) {
  EXPECT_EQ(parse_integer(" +42 "), 42);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_real("-1.5e-3"), -0.0015);
  for (const std::string_view text : {"", " ", "+", "+-1", "1 2", "12px", "0x10", "1,5", "1e999"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
    EXPECT_EQ(parse_real(text), std::nullopt) << text;
    EXPECT_FALSE(is_digits(text)) << text;
  }
  EXPECT_EQ(parse_integer("9223372036854775808"), std::nullopt);
  EXPECT_TRUE(is_digits("007"));
}

TEST(NaturalLess, OrdersDigitsAsNumbers) {
  const Strings ordered{"", "a", "a07", "a7", "a7b", "a9", "a10", "a10.2", "a10.11", "a99999999999999999999",
                        "b"};
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    for (std::size_t j = 0; j < ordered.size(); ++j) {
      EXPECT_EQ(natural_less(ordered[i], ordered[j]), i < j) << ordered[i] << " " << ordered[j];
    }
  }
}

TEST(SuggestNearest, FindsTheWordThatWasMeant) {
  const Strings words{"convert", "compare", "advise", "block1/conv2d"};
  EXPECT_EQ(suggest_nearest("comapre", words), "; did you mean compare?");
  EXPECT_EQ(suggest_nearest("ADVISE", words), "; did you mean advise?");
  EXPECT_EQ(suggest_nearest("conv2d", words), "; did you mean block1/conv2d?");
  EXPECT_EQ(suggest_nearest("profile", words), "");
  EXPECT_EQ(suggest_nearest("", words), "");
}

TEST(Text, CountsAndLists) {
  EXPECT_EQ(list_first({}, 2), "none");
  EXPECT_EQ(list_first(Strings{"a", "b"}, 2), "a, b");
  EXPECT_EQ(list_first(Strings{"a", "b", "c"}, 2), "a, b and 1 more");
  EXPECT_EQ(count_of(0, "tensor"), "0 tensors");
  EXPECT_EQ(count_of(1, "tensor"), "1 tensor");
}

TEST(Utf8Length, IsZeroUnlessWellFormed) {
  EXPECT_EQ(utf8_length("ab"), 1U);
  EXPECT_EQ(utf8_length("é"), 2U);
  EXPECT_EQ(utf8_length("卷积"), 3U);
  EXPECT_EQ(utf8_length("\xF4\x8F\xBF\xBF"), 4U);
  for (const std::string_view text : {"", "\x80", "\xC0\x80", "\xE5\x8D", "\xE5z\x80", "\xE0\x9F\xBF",
                                      "\xED\xA0\x80", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80"}) {
    EXPECT_EQ(utf8_length(text), 0U) << testing::PrintToString(text);
  }
}

TEST(Printable, ReplacesControlCodesAndBrokenCharacters) {
  EXPECT_EQ(printable("卷积 é"), "卷积 é");
  EXPECT_EQ(printable("\x1B[31m\n\x7F\xC2\x9B\xEF\xBF\xBF\xFF."), "?[31m?????.");
}

}  // namespace
}  // namespace ascendtool
