#include <gmock/gmock.h>

#include <limits>

#include "base/report/json_text.h"
#include "base/report/junit.h"
#include "base/report/screen.h"

namespace ascendtool::report {
namespace {

TEST(Junit, CountsCasesAndEscapesAllText) {
  const std::vector<TestSuite> suites{{"s&", {{"a<\x01\xFF", "\"c\""}, {"b", "c", {"x>1", "y"}, "hidden"}}},
                                      {"t", {{"d", "c", {}, "no\ndump"}}}};
  EXPECT_EQ(junit_xml(suites), R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ascendtool" tests="3" failures="1" errors="0" skipped="1">
  <testsuite name="s&amp;" tests="2" failures="1" errors="0" skipped="0">
    <testcase name="a&lt;??" classname="&quot;c&quot;"/>
    <testcase name="b" classname="c"><failure message="x&gt;1; y">x&gt;1; y</failure></testcase>
  </testsuite>
  <testsuite name="t" tests="1" failures="0" errors="0" skipped="1">
    <testcase name="d" classname="c"><skipped message="no?dump"/></testcase>
  </testsuite>
</testsuites>
)");
}

TEST(JsonText, KeepsWhatJsonLacksAsText) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(Json({json_real(0.5), json_real(-kInfinity), json_real(kInfinity * 0)}).dump(),
            R"([0.5,"-inf","nan"])");
  EXPECT_EQ(json_document("a\xFF"), "\"a\xEF\xBF\xBD\"\n");
}

TEST(JsonText, NoNameEndsTheScriptOfAPage) {
  EXPECT_EQ(page_with_data("<script>__ASCENDTOOL_DATA__</script>", "</script>__ASCENDTOOL_DATA__"),
            R"(<script>"\u003c/script>__ASCENDTOOL_DATA__"</script>)");
}

TEST(Screen, HasNoControlCodesButItsOwnColours) {
  for (const bool colour : {false, true}) {
    Screen screen(colour);
    screen.line("a\x1b[2J\n", Tone::kBad);
    EXPECT_EQ(screen.text(), colour ? "\x1b[1;31ma?[2J?\x1b[0m\n" : "a?[2J?\n");
  }
}

TEST(Screen, AlignsTablesByDisplayWidth) {
  Screen screen(false);
  screen.table({"name", "n"}, std::vector<TableRow>{{"卷积层", "10"}}, "lr");
  EXPECT_EQ(screen.text(), "  name     n\n  卷积层  10\n");
}

TEST(Screen, WrapsParagraphsBetweenWords) {
  const std::string word(120, 'w');
  Screen screen(false);
  screen.paragraph("a " + word + " b c");
  EXPECT_EQ(screen.text(), "a\n" + word + "\nb c\n");
}

}  // namespace
}  // namespace ascendtool::report
