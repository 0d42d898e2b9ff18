#include "base/io/folder.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using test::error_of;
using test::Scratch;
using Names = std::vector<std::string>;

TEST(ListFolder, SortsNamesAndFollowsLinksToFilesOnly) {
  const Scratch scratch;
  for (const char* name : {"b", "a", "sub/inner"}) scratch.write(name, "");
  ASSERT_EQ(::symlink("a", scratch.path("to_file").c_str()), 0);
  ASSERT_EQ(::symlink(".", scratch.path("loop").c_str()), 0);
  ASSERT_EQ(::symlink("absent", scratch.path("broken").c_str()), 0);

  const FolderListing listing = list_folder(scratch.path());
  EXPECT_EQ(listing.files, (Names{"a", "b", "broken", "to_file"}));
  EXPECT_EQ(listing.folders, Names{"sub"});
}

TEST(ListFolder, SaysWhyThereIsNone) {
  const Scratch scratch;
  const std::string file = scratch.write("file", "");
  EXPECT_EQ(error_of([&] { list_folder(file); }), file + ": is a file, not a folder");
  EXPECT_EQ(error_of([&] { list_folder(file + "s"); }), file + "s: no such folder");
}

TEST(CreateFolders, MakesEveryLevelOrSaysWhyNot) {
  const Scratch scratch;
  EXPECT_FALSE(path_exists(scratch.path("a/b")));
  create_folders(scratch.path("a/b"));
  create_folders(scratch.path("a/b/"));
  EXPECT_TRUE(is_folder(scratch.path("a/b")));

  const std::string file = scratch.write("file", "");
  EXPECT_TRUE(path_exists(file));
  EXPECT_FALSE(is_folder(file));
  EXPECT_EQ(error_of([&] { create_folders(file + "/c"); }),
            file + "/c: cannot create this folder: Not a directory");
}

TEST(Paths, AreJoinedAndSplit) {
  EXPECT_EQ(join_path("a", "b"), "a/b");
  EXPECT_EQ(join_path("a/", "b"), "a/b");
  EXPECT_EQ(join_path("", "b"), "b");
  EXPECT_EQ(join_path("a", "/b"), "/b");
  EXPECT_EQ(file_name_of("a/b.npy"), "b.npy");
  EXPECT_EQ(file_name_of("a/b//"), "b");
  EXPECT_EQ(file_name_of("b"), "b");
}

TEST(Paths, ClimbOutOfALinkAsTheSystemDoes) {
  const Scratch scratch;
  scratch.make_folder("far/inner");
  ASSERT_EQ(::symlink("far/inner", scratch.path("link").c_str()), 0);
  EXPECT_EQ(absolute_path(scratch.path("link/../file")), scratch.path("far/file"));
  EXPECT_EQ(absolute_path(scratch.path("link/./file")), scratch.path("link/file"));
  EXPECT_TRUE(absolute_path("relative").starts_with('/'));
}

}  // namespace
}  // namespace ascendtool
