#include "base/text/number_text.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "base/non_finite.h"

namespace ascendtool {
namespace {

std::string printed(double value) {
  std::array<char, kMaxFixedLength> text{};
  return {text.data(), static_cast<std::size_t>(std::snprintf(text.data(), text.size(), "%.6f", value))};
}

TEST(Fixed6, WritesWhatPrintfDoes) {
  for (const double value : {0.0, -0.0, -1e-9, 0.9999995, 999'999.9999999, 1e6, 0.0078125, 5e-324, kInfinity,
                             -kInfinity, std::numeric_limits<double>::lowest()}) {
    EXPECT_EQ(fixed6(value), printed(value));
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double tie = (static_cast<double>(random() >> (22 + i % 40)) + 0.5) / 1e6;
    const double any = std::ldexp(static_cast<double>(random()), -40 - i % 50);
    for (const double value : {tie, std::nextafter(tie, 0), -std::nextafter(tie, kInfinity), any}) {
      ASSERT_EQ(fixed6(value), printed(value));
    }
  }
}

TEST(Fixed6, GivesNanNoSign) {
  EXPECT_EQ(fixed6(std::nan("")), "nan");
  EXPECT_EQ(fixed6(-std::nan("")), "nan");
}

TEST(Brief, ShowsThreeSignificantDigits) {
  EXPECT_EQ(brief(0), "0");
  EXPECT_EQ(brief(0.00041234), "0.000412");
  EXPECT_EQ(brief(0.53), "0.53");
  EXPECT_EQ(brief(1.2e-7), "1.2e-07");
  EXPECT_EQ(brief(-65504), "-65504");
  EXPECT_EQ(brief(1'234'567), "1.23e+06");
  EXPECT_EQ(brief(kInfinity), "inf");
  EXPECT_EQ(brief(-std::nan("")), "nan");
}

TEST(ByteSize, HasThreeDigitsAndABinaryPrefix) {
  EXPECT_EQ(byte_size(1023), "1023 B");
  EXPECT_EQ(byte_size(1536), "1.50 KiB");
  EXPECT_EQ(byte_size(75 << 19), "37.5 MiB");
  EXPECT_EQ(byte_size(UINT64_MAX), "16.0 EiB");
}

}  // namespace
}  // namespace ascendtool
