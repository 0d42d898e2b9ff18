#include "base/io/file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using test::error_of;
using test::Scratch;

TEST(File, ReadsInsideAcrossAndBeyondItsHead) {
  const Scratch scratch;
  std::string content;
  for (int i = 0; content.size() < 30'000; ++i) content += std::to_string(i);
  const File file(scratch.write("numbers", content));

  EXPECT_EQ(file.size(), content.size());
  EXPECT_TRUE(content.starts_with(file.head()));
  for (const std::size_t offset : {std::size_t{0}, file.head().size() - 50, content.size() - 100}) {
    EXPECT_EQ(file.read(offset, 100), content.substr(offset, 100)) << offset;
  }
}

TEST(File, MayBeEmpty) {
  const Scratch scratch;
  const File file(scratch.write("empty", ""));
  EXPECT_EQ(file.size(), 0U);
  EXPECT_EQ(file.read(0, 0), "");
}

TEST(File, RefusesARangeBeyondItsEndBeforeAllocating) {
  const Scratch scratch;
  const File file(scratch.write("short", "abcd"));
  const std::string expected = file.path() + ": is cut short at 4 bytes";
  EXPECT_EQ(error_of([&] { file.read(2, 3); }), expected);
  EXPECT_EQ(error_of([&] { file.read(5, 0); }), expected);
  EXPECT_EQ(error_of([&] { file.read(2, SIZE_MAX); }), expected);
}

TEST(File, SaysWhyItCannotBeOpened) {
  const Scratch scratch;
  ASSERT_EQ(::mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  const auto failure = [&](std::string_view name) {
    return error_of([&] { File::open(scratch.path(name)); });
  };
  EXPECT_EQ(failure("absent"), scratch.path("absent") + ": No such file or directory");
  EXPECT_EQ(failure("pipe"), scratch.path("pipe") + ": is not a regular file");
  EXPECT_EQ(failure(""), scratch.path() + ": is a folder, not a file");
}

TEST(File, NoticesThatItBecameShorter) {
  const Scratch scratch;
  const File file(scratch.write("shrinking", std::string(100'000, 'x')));
  ASSERT_EQ(::truncate(file.path().c_str(), 50'000), 0);
  EXPECT_EQ(error_of([&] { file.read(49'000, 2000); }),
            file.path() + ": became shorter while it was read; is it still being written?");
}

TEST(Descriptor, IsClosedByItsLastOwner) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Descriptor other_end(ends[1]);
  {
    Descriptor last;
    {
      Descriptor first(ends[0]);
      last = std::move(first);
    }
    EXPECT_NE(::fcntl(ends[0], F_GETFD), -1);
  }
  EXPECT_EQ(::fcntl(ends[0], F_GETFD), -1);
}

}  // namespace
}  // namespace ascendtool
