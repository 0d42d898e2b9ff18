#include "base/io/temporary_folder.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

TEST(TemporaryFolderTest, RemovesAllThatItHoldsButNothingThatALinkLeadsTo) {
  const Scratch scratch;
  const std::string kept = scratch.write("outside/kept", "x");
  std::string path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    for (int i = 0; i < 300; ++i) write_file(fmt::format("{}/ranks/file-{}", path, i), "x");
    std::filesystem::create_directory_symlink(scratch.path("outside"), path + "/link");
  }
  EXPECT_FALSE(path_exists(path));
  EXPECT_TRUE(path_exists(kept));
}

TEST(TemporaryFolderTest, CanBeRemovedByASignalHandler) {
  const TemporaryFolder folder;
  write_file(folder.path() + "/a/b", "x");
  remove_temporary_folders();
  EXPECT_FALSE(path_exists(folder.path()));
}

}  // namespace
}  // namespace ascendtool::test
