#pragma once

#include <fmt/core.h>

#include "profile/profile_fixture.h"

namespace ascendtool::test {

/// Starts with two ranks in in/, which are imported into store/.
class ProfileStore : public ProfileTest {
 protected:
  ProfileStore() {
    write_rank(0);
    write_rank(1);
    first = imported();
  }

  int query(const std::string& statement, std::string_view options = "") {
    std::vector<std::string> line = words(fmt::format("profile-query store {}", options));
    line.push_back(statement);
    last = run_tool(scratch, line);
    return last.status;
  }

  nlohmann::json first;
};

}  // namespace ascendtool::test
