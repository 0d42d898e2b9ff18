#include "accuracy/dump/output_folder.h"

#include <gmock/gmock.h>

#include "support/scratch.h"

namespace ascendtool {
namespace {

TEST(OutputFolder, ListsNothingWhileNamesFit) {
  const test::Scratch scratch;
  OutputFolder folder(scratch.path(), "list.csv");
  const std::string name(254, 'n');
  EXPECT_EQ(folder.fitting_name(name), name);
  EXPECT_EQ(folder.write_list(), std::nullopt);
}

TEST(OutputFolder, ALaterRunKnowsAShortenedFileByItsFullName) {
  const test::Scratch scratch;
  const std::string name = "=a,b" + std::string(247, 'n') + ".csv";
  OutputFolder first(scratch.path(), "list.csv");
  const std::string short_name = first.fitting_name(name);
  EXPECT_THAT(short_name, testing::MatchesRegex("[0-9]+\\.csv"));
  scratch.write(short_name, "");
  EXPECT_EQ(first.write_list(), scratch.path("list.csv"));

  OutputFolder(scratch.path(), "list.csv").remove_files([&](std::string_view full) { return full == name; });
  EXPECT_THAT(scratch.list(), testing::ElementsAre("list.csv"));
}

}  // namespace
}  // namespace ascendtool
