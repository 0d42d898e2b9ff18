#include <gmock/gmock.h>

#include <random>

#include "base/formats/json.h"
#include "base/text/text.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Members = std::vector<std::string>;

/// The reader's chunks are at least this large.
constexpr std::size_t kChunk = 1 << 18;

MemberVisitor collect(Members& members) {
  return [&members](std::string_view key, const JsonValue& value) {
    members.push_back(std::string(key) + "=" + value.compact());
  };
}

/// The members of "data", and then the rest of the file.
Members streamed(std::string_view text, std::string_view main_key = "data") {
  const test::Scratch scratch;
  Members members;
  const JsonDocument rest(read_json_members(scratch.write("a.json", text), main_key, collect(members)),
                          "a.json");
  members.push_back(rest.root().compact());
  return members;
}

std::string refusal(const std::string& text) {
  return test::error_of([&] { streamed(text); });
}

TEST(JsonMembers, VisitsTheMainObjectAndReturnsTheRest) {
  EXPECT_THAT(streamed(R"({"a": {"data": {"x": 0}}, "data" : {"k": [1, {}], "data": {}}, "z": "data"})"),
              ElementsAre("k=[1,{}]", "data={}", R"({"a":{"data":{"x":0}},"data":{},"z":"data"})"));
  EXPECT_THAT(streamed(R"( {"k": null})", ""), ElementsAre("k=null", "{}"));
  EXPECT_THAT(streamed("[{}]", ""), ElementsAre("[{}]"));
}

TEST(JsonMembers, RefusesASecondMainObject) {
  for (const char* text : {R"({"data": {"a": 1}, "data": {"b": 2}})", R"({"data": null, "data": {"b": 2}})"})
    EXPECT_THAT(refusal(text), HasSubstr("the key data is given twice")) << text;
}

TEST(JsonMembers, ReadsWhatEditorsSave) {
  EXPECT_THAT(streamed("\uFEFF{\r\n\"é\":\t1\r\n}\r\n", ""), ElementsAre("é=1", "{}"));
}

TEST(JsonMembers, RefusesOtherEncodings) {
  // In GBK, the second byte of a character may be a backslash.
  for (const std::string& text : {std::string("\xFF\xFE{\0}\0", 6),
                                  {"{\"data\": {\"\xBE\xED\": 1}}"},
                                  {"{\"data\": {\"\xD5\x5C\": 1, \"b\": 2}}"},
                                  {"{\"\xBE\xED\": 1, \"data\": {}}"}})
    EXPECT_THAT(refusal(text), HasSubstr("a.json: is not UTF-8 text; save it as UTF-8")) << text;
}

TEST(JsonMembers, AChunkMayFillUpAnywhere) {
  const std::string start = R"({"data": {"padding": 0,)";
  const std::string tricky = R"("a\\": "\"},{NaN 层😀\\", "b": [NaN,-Infinity, Infinity]}})";
  for (std::size_t inside = 0; inside <= tricky.size() + 1; ++inside) {
    std::string text = start;
    text.append(kChunk - start.size() - inside, ' ').append(tricky);
    ASSERT_THAT(streamed(text), ElementsAre("padding=0", R"(a\="\"},{NaN 层😀\\")",
                                            R"(b=["nan","-inf","inf"])", R"({"data":{}})"))
        << inside;
  }
}

TEST(JsonMembers, EveryCutFileIsRefused) {
  const std::string text = R"({"task": NaN, "data": {"a\"": [-Infinity, {"b": 1.5}], "c": null}, "z": 1})";
  for (std::size_t size = 0; size < text.size(); ++size)
    EXPECT_THAT(refusal(text.substr(0, size)), HasSubstr("a.json: is not valid JSON")) << size;
}

TEST(JsonMembers, DamageIsRefusedAtTheEndOfAChunkToo) {
  for (const std::size_t length : {std::size_t{1}, kChunk}) {
    const std::string start = "{\n\"data\": {\n\"a\": \"" + std::string(length, 'x') + '"';
    for (const char* end : {",}}", ",,\"b\": 1}}", "]}", ", \"b\": Nan}}", ", \"b\": NaNa}}", "}}}"})
      EXPECT_THAT(refusal(start + end), HasSubstr("is not valid JSON")) << end;
    EXPECT_THAT(refusal(start + ",\n\"b\": 1,\n\"c\": ?}}"), HasSubstr("line 5"));
  }
}

TEST(JsonMembers, NamesTheLimitThatItPasses) {
  EXPECT_THAT(refusal(R"({"traceEvents": [")" + std::string(17 << 20, 'x') + R"("]})"),
              HasSubstr("limit of 16 MiB outside its main object"));
  EXPECT_THAT(refusal(R"({"data": {"a": ")" + std::string(201 << 20, 'x') + R"("}})"),
              HasSubstr("limit of 200 MiB"));
}

/// `@` stands for a NaN, which only one of the two readers takes bare.
std::string random_value(std::mt19937& random, int depth) {
  constexpr std::array kLeaves{"@",          "-1.5e3",           "null", R"("\\")",
                               R"("\"],{")", R"("层NaN\u0022")", "{}",   "[ ]"};
  if (depth == 0 || random() % 3 == 0) return kLeaves[random() % kLeaves.size()];
  const std::string first = random_value(random, depth - 1);
  const std::string second = random_value(random, depth - 1);
  return random() % 2 == 0 ? "[" + first + ",\n" + second + "]"
                           : R"({"data":)" + first + R"(, "}":)" + second + "}";
}

TEST(JsonMembers, AgreesWithAParseOfTheWholeFile) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    std::string text = R"({"data": {"first": 0)";
    while (text.size() < 3 * kChunk)
      text.append(",\"" + std::to_string(text.size()) + "\":").append(random_value(random, 5));
    text += "}}";
    Members expected;
    JsonDocument(replace_all(text, "@", "\"nan\""), "whole")
        .root()["data"]
        .for_each_member(collect(expected));
    expected.emplace_back(R"({"data":{}})");
    EXPECT_TRUE(streamed(replace_all(text, "@", "NaN")) == expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace ascendtool
