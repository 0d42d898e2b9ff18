#include "base/io/path_search.h"

#include <gmock/gmock.h>

#include "support/scratch.h"

namespace ascendtool {
namespace {

bool is_om_file(const std::string& name) { return name.ends_with(".om"); }

TEST(PathSearch, ListsFilesNearestFirstAndSkipsHiddenOnes) {
  const test::Scratch scratch;
  for (const char* name : {"a/b/c/4.om", "a/b/3.om", "z/2.om", "z/2.txt", "z/.2.om", ".git/2.om"})
    scratch.write(name, "");
  EXPECT_THAT(files_below(scratch.path(), 3, is_om_file),
              testing::ElementsAre(scratch.path("z/2.om"), scratch.path("a/b/3.om")));
  EXPECT_THAT(files_below(scratch.path("absent"), 3, is_om_file), testing::IsEmpty());
  EXPECT_THAT(files_near(scratch.path(), is_om_file), testing::ElementsAre(scratch.path("z/2.om")));
}

TEST(PathSearch, LooksAboveAPathThatIsTooLow) {
  const test::Scratch scratch;
  for (const char* name : {"a/net.om", "a/b/c/d/log"}) scratch.write(name, "");
  EXPECT_THAT(files_near(scratch.path("a/b"), is_om_file), testing::ElementsAre(scratch.path("a/net.om")));
  EXPECT_THAT(files_above(scratch.path("a/b/c"), 1, is_om_file),
              testing::ElementsAre(scratch.path("a/net.om")));
  EXPECT_THAT(files_above(scratch.path("a/b/c/d"), 1, is_om_file), testing::IsEmpty());
}

TEST(PathSearch, FindsFoldersButNotThoseInsideThem) {
  const test::Scratch scratch;
  for (const char* name : {"a/store/store/x", "store/b/x"}) scratch.write(name, "");
  const auto is_wanted = [](const std::string& path) { return file_name_of(path) == "store"; };
  EXPECT_THAT(folders_below(scratch.path(), 3, is_wanted),
              testing::ElementsAre(scratch.path("store"), scratch.path("a/store")));
  EXPECT_EQ(folder_above(scratch.path("store/b/x"), 2, is_wanted), scratch.path("store"));
  EXPECT_EQ(folder_above(scratch.path("store/b/x"), 1, is_wanted), std::nullopt);
}

}  // namespace
}  // namespace ascendtool
