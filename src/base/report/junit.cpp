#include "base/report/junit.h"

#include <fmt/core.h>

#include "base/report/markup.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

/// XML does not allow control codes.
std::string escaped(std::string_view text) { return escape_markup(printable(text)); }

struct Counts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t skipped = 0;

  void add(const TestCase& test) {
    ++tests;
    failures += test.failures.empty() ? 0 : 1;
    skipped += test.failures.empty() && test.skipped ? 1 : 0;
  }
  std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}")", tests, failures, skipped);
  }
};

std::string case_xml(const TestCase& test) {
  const std::string start =
      fmt::format(R"(    <testcase name="{}" classname="{}")", escaped(test.name), escaped(test.class_name));
  if (!test.failures.empty()) {
    return fmt::format("{0}><failure message=\"{1}\">{1}</failure></testcase>\n", start,
                       escaped(join(test.failures, "; ")));
  }
  if (test.skipped)
    return fmt::format("{}><skipped message=\"{}\"/></testcase>\n", start, escaped(*test.skipped));
  return start + "/>\n";
}

}  // namespace

std::string junit_xml(std::span<const TestSuite> suites) {
  Counts all;
  std::string body;
  for (const TestSuite& suite : suites) {
    Counts counts;
    std::string cases;
    for (const TestCase& test : suite.cases) {
      counts.add(test);
      all.add(test);
      cases += case_xml(test);
    }
    body += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", escaped(suite.name),
                        counts.attributes(), cases);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ascendtool\" {}>\n{}</testsuites>\n",
      all.attributes(), body);
}

}  // namespace ascendtool
