// The readers of JSON and YAML.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/formats/json.h"
#include "base/formats/yaml.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

YamlValue yaml(std::string_view text) { return YamlValue::read(test::Scratch().write("a.yaml", text)); }

TEST(Json, WhatIsAbsentOrOfAnotherKindIsNone) {
  const JsonDocument document(R"({"n": [1, "-2", true, 0.5, null], "s": "\u00e9"})", "a.json");
  const JsonValue root = document.root();
  std::vector<std::optional<std::int64_t>> numbers;
  for (const JsonValue& item : root["n"].items()) numbers.push_back(item.integer());
  EXPECT_THAT(numbers, testing::ElementsAre(1, -2, 1, std::nullopt, std::nullopt));
  EXPECT_EQ(root["s"].text(), "é");
  EXPECT_EQ(root["n"].text(), std::nullopt);
  EXPECT_THAT(root["absent"]["deeper"].items(), IsEmpty());
}

TEST(Json, NamesWhatOtherLanguagesAllow) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\"a\": [1,\n]}", "line 2; remove the comma before the bracket"},
      {"{\n// note\n}", "line 2; JSON has no comments"},
      {"{'a': 1}", "line 1; use straight double quotes"},
      {"{“a”: 1}", "line 1; use straight double quotes"},
      {"{\"a\"：1}", "line 1; use plain punctuation and spaces"},
      {"{\"a\": True}", "line 1; write true, false and null"},
      {"{\"a\": ?}", "unexpected text on line 1"}};
  for (const auto& c : cases)
    EXPECT_THAT(test::error_of([&] { const JsonDocument document(c.first, "a.json"); }), EndsWith(c.second));
}

TEST(Yaml, IsReadHoweverItWasSaved) {
  for (const char* text : {"a: [x]", "a: x", "---\nA:\n  - 'x'  # note\n...\n---\n", "\uFEFFa:\r\n- x\r\n",
                           "a:\r- x\r", "a:\u00A0x", "a:\n\u00A0\u00A0-\u00A0x", R"({"a": ["x"]})"}) {
    const std::vector<YamlValue> items = yaml(text).fields({"a"}).at("a").items();
    ASSERT_EQ(items.size(), 1U) << text;
    EXPECT_EQ(items[0].text(), "x");
  }
  EXPECT_THAT(yaml("# nothing").entries(), IsEmpty());
  EXPECT_THAT(yaml("\n\na: x").entries().at(0).second.place(), EndsWith("a.yaml: line 3"));
}

TEST(Yaml, OnlyCommentsMayHaveBytesThatAreNotUtf8) {
  EXPECT_EQ(yaml("# \xBE\xED\xBB\xFD\na: 卷积  # \xD5\x5C r\xE9seau\n").fields({"a"}).at("a").text(), "卷积");
  for (const char* text :
       {"a: 1\nb: \xBE\xED", "a: 1\n\xBE\xED: 2", "a: 1\nb: \"\xD5\x5C\"\n", "a: 1\nb\xA3\xBA 2\nc: 3"})
    EXPECT_THAT(test::error_of([&] { yaml(text); }), HasSubstr("line 2 is not UTF-8 text; save it as UTF-8"));
}

TEST(Yaml, SaysWhereItIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a: 1\na: 2", "line 2: the key a is given twice"},
      {"a: 1\nA: 2", "given twice"},
      {"a: 1\nb: 2", "line 2: unknown key b"},
      {"a: [1]", "single value"},
      {"text", "key: value"},
      {"a: [1", "not valid YAML"},
      {",", "not valid YAML"},
      {"{a: 1}\n,", "line 2: is not valid YAML"},
      {"a:\n\tb: 1", "(line 2 is indented with a tab; use spaces)"},
      {"a:\n\u3000b: 1", "(line 2 is indented with a full-width space; use plain spaces)"},
      {"# 注意：\na：1", "(line 2 has a full-width colon; use a plain one, and a space after it)"},
      {"a: [“x”]", "(line 1 has curly quotes; use straight ones)"},
      {"My rules\n# of today\na: 1", "line 1 is not `key: value`; start a title with #"},
      {"a: 1\n---\na: 2", "several"}};
  for (const auto& c : cases) {
    EXPECT_THAT(test::error_of([&] { yaml(c.first).fields({"a"}).at("a").text(); }), HasSubstr(c.second));
  }
}

TEST(Yaml, MergesDefaultsAsPyYamlDoes) {
  const YamlValue root = yaml("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc:\n  <<: [*a, *b]\n  x: 5");
  std::map<std::string, std::string> texts;
  const YamlValue merged = root.fields({"a", "b", "c"}).at("c");
  for (const auto& [key, value] : merged.entries()) texts[key] = value.text();
  EXPECT_EQ(texts, (std::map<std::string, std::string>{{"x", "5"}, {"y", "2"}, {"z", "4"}}));
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST(Yaml, NamesTheLimitThatItPasses) {
  std::string laughs = "a0: &a0 [x]\n";
  for (int i = 1; i < 30; ++i) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {laughs, "limit of 200,000 values"},
      {"[" + repeated("1,", 300'000) + "]", "limit of 200,000 values"},
      {"a: &a " + std::string(1 << 20, 'x') + "\nb: [" + repeated("*a,", 20) + "]", "limit of 16 MiB"},
      {std::string(17 << 20, '#'), "limit of 16 MiB"},
      {"a: &a [*a]", "line 1: an alias stands inside its own anchor"},
      {std::string(100'000, '['), "limit of 100 levels"},
      {repeated("- ", 101) + "x", "limit of 100 levels"}};
  for (const auto& c : cases) EXPECT_THAT(test::error_of([&] { yaml(c.first); }), HasSubstr(c.second));
}

}  // namespace
}  // namespace ascendtool
