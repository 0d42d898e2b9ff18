// The README of examples/slow-rank, and the queries of the documentation on its store.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "profile/profile_fixture.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

class ProfileExample : public ProfileTest {
 protected:
  ProfileExample() {
    std::filesystem::copy(source_path("examples/slow-rank"), scratch.path(),
                          std::filesystem::copy_options::recursive);
  }

  std::vector<std::string> blocks_of(std::string_view page, std::string_view language) const {
    const std::string text = scratch.read(source_path(page));
    const std::string fence = fmt::format("```{}\n", language);
    std::vector<std::string> blocks;
    for (std::size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
      at += fence.size();
      blocks.push_back(text.substr(at, text.find("```", at) - at));
    }
    return blocks;
  }
};

TEST_F(ProfileExample, TheCommandsPrintWhatTheReadmeShows) {
  constexpr std::string_view kPrompt = "$ ascendtool ";
  constexpr std::string_view kStore = "/tmp/store";
  std::vector<int> statuses;
  for (std::string block : blocks_of("examples/slow-rank/README.md", "console")) {
    ASSERT_TRUE(block.starts_with(kPrompt)) << block;
    while (contains(block, kStore)) block.replace(block.find(kStore), kStore.size(), "store");
    const std::size_t end = block.find('\n');
    const std::string arguments = block.substr(kPrompt.size(), end - kPrompt.size());
    last = run_program(scratch, {"sh", "-c", "\"$0\" " + arguments, binary_path()});
    statuses.push_back(last.status);
    for (const std::string_view line : split(std::string_view(block).substr(end), '\n'))
      EXPECT_TRUE(line == "..." || contains(last.out, line)) << line << '\n' << last;
  }
  EXPECT_THAT(statuses, testing::ElementsAre(0, 0, 1));
  EXPECT_TRUE(has(imported("healthy").at("clusters"), R"([{"slow_ranks": [], "slow_links": []}])"));
}

TEST_F(ProfileExample, EveryDocumentedQueryRuns) {
  imported("slow");
  const std::vector<std::string> queries = blocks_of("docs/profile-queries.md", "sql");
  EXPECT_FALSE(queries.empty());
  for (const std::string& query : queries) EXPECT_NO_THROW(rows(query)) << query;
}

}  // namespace
}  // namespace ascendtool::test
