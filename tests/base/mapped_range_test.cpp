#include "base/io/mapped_range.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using test::error_of;
using test::Scratch;

/// One at a time, since qemu does not resume an SVE memcpy rightly after a signal.
std::string bytes_of(const MappedRange& range, std::size_t size) {
  const auto* const bytes = reinterpret_cast<const volatile char*>(range.data());
  std::string text;
  for (std::size_t i = 0; i < size; ++i) text += bytes[i];
  return text;
}

TEST(MappedRange, StartsAnywhereAndStaysReadableOnceReleased) {
  const Scratch scratch;
  const auto file = File::open(scratch.write("file", std::string(70'001, 'x') + "wanted"));
  const auto range = MappedRange::map(file, 70'001, 6);
  ASSERT_NE(range, nullptr);
  EXPECT_EQ(bytes_of(*range, 6), "wanted");
  range->release(0, 6);
  EXPECT_EQ(bytes_of(*range, 6), "wanted");
  EXPECT_EQ(error_of([&] { range->check(); }), "no error");
}

TEST(MappedRange, SurvivesAndReportsAFileThatIsCutShort) {
  constexpr std::size_t kSize = 200'000;
  // A cut inside the last page raises no signal.
  for (const std::size_t kept : {std::size_t{0}, kSize / 2, kSize - 1}) {
    const Scratch scratch;
    const auto file = File::open(scratch.write("file", std::string(kSize, 'x')));
    const auto range = MappedRange::map(file, 0, kSize);
    ASSERT_NE(range, nullptr);
    ASSERT_EQ(::truncate(file->path().c_str(), static_cast<off_t>(kept)), 0);
    EXPECT_EQ(bytes_of(*range, kSize).find('\0'), kept);
    EXPECT_EQ(error_of([&] { range->check(); }),
              file->path() + ": became shorter while it was read; is it still being written?");
  }
}

TEST(MappedRange, CanBeMadeAnyNumberOfTimes) {
  const Scratch scratch;
  const auto file = File::open(scratch.write("file", "abc"));
  for (int i = 0; i < 3000; ++i) ASSERT_NE(MappedRange::map(file, 0, 3), nullptr) << i;
}

}  // namespace
}  // namespace ascendtool
