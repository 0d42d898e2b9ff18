#include "cli/gate_gaps.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"

namespace ascendtool::test {

std::string gaps_in(const Finished& run) {
  std::vector<std::string> found;
  const nlohmann::json gate = nlohmann::json::parse(run.out).at("gate");
  for (const char* key : {"missing", "unreadable", "not_compared", "nothing_to_judge"}) {
    for (const std::string& cause : gate.value(key, std::vector<std::string>()))
      found.push_back(fmt::format("{}: {}", key, cause));
  }
  EXPECT_EQ(run.status, found.empty() ? 0 : 1) << run;
  return join(found, "; ");
}

}  // namespace ascendtool::test
