#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ascendtool {

struct TestCase {
  std::string name;
  std::string class_name;
  std::vector<std::string> failures;
  std::optional<std::string> skipped;  ///< the reason; ignored if there are failures
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases;
};

std::string junit_xml(std::span<const TestSuite> suites);

}  // namespace ascendtool
