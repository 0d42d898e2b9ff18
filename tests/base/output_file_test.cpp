#include "base/io/output_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using test::error_of;
using test::Scratch;
using Names = std::vector<std::string>;

TEST(OutputFile, ReplacesAResultOnlyWhenPublished) {
  const Scratch scratch;
  scratch.write("result", "old");
  OutputFile file(scratch.path());
  file.write("n");
  file.write("ew");
  EXPECT_EQ(scratch.read("result"), "old");
  EXPECT_EQ(file.publish("result"), scratch.path("result"));
  EXPECT_EQ(scratch.read("result"), "new");
  EXPECT_EQ(scratch.list(), Names{"result"});
}

TEST(OutputFile, LeavesNothingIfAbandonedOrInterrupted) {
  const Scratch scratch;
  OutputFile(scratch.path()).write("half");
  EXPECT_EQ(scratch.list(), Names{});

  const OutputFile open(scratch.path());
  EXPECT_EQ(scratch.list().size(), 1U);
  remove_unpublished_files();
  EXPECT_EQ(scratch.list(), Names{});
}

TEST(OutputFile, TakesTheNextFreeSecond) {
  const Scratch scratch;
  std::tm local{
      .tm_sec = 59, .tm_min = 4, .tm_hour = 13, .tm_mday = 2, .tm_mon = 0, .tm_year = 125, .tm_isdst = -1};
  const std::time_t time = std::mktime(&local);
  for (const char* content : {"first", "second"}) {
    OutputFile file(scratch.path());
    file.write(content);
    file.publish_timestamped("result_", ".csv", time);
  }
  EXPECT_EQ(scratch.list(), (Names{"result_20250102130459.csv", "result_20250102130500.csv"}));
  EXPECT_EQ(scratch.read("result_20250102130459.csv"), "first");
}

TEST(WriteFile, CreatesTheFolders) {
  const Scratch scratch;
  EXPECT_EQ(write_file(scratch.path("a/b/report"), "text"), scratch.path("a/b/report"));
  EXPECT_EQ(scratch.read("a/b/report"), "text");
}

TEST(WriteFile, ReplacesNothingButAFile) {
  const Scratch scratch;
  const Descriptor redirected(::open(scratch.write("log", "").c_str(), O_WRONLY));
  const std::string as_dev_stdout = "/proc/self/fd/" + std::to_string(redirected.get());
  ASSERT_EQ(::symlink(as_dev_stdout.c_str(), scratch.path("stdout").c_str()), 0);
  ASSERT_EQ(::mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  scratch.make_folder("folder");

  for (const char* name : {"folder", "folder/", "pipe", "stdout"}) {
    const std::string path = scratch.path(name);
    EXPECT_EQ(error_of([&] { write_file(path, "text"); }),
              path + ": is a folder, a device or a pipe; name a file for the result");
  }
  EXPECT_EQ(scratch.list(), (Names{"folder", "log", "pipe", "stdout"}));
  EXPECT_EQ(scratch.list("folder"), Names{});
}

}  // namespace
}  // namespace ascendtool
