#include "profile/read/csv_table.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CsvTable, FindsColumnsByAnyOfTheirNamesBelowATitle) {
  const Scratch scratch;
  profile::CsvTable table(scratch.write("t.csv", "Run 1;;\nNAME;Time;Note\n\na;1,5;N/A\nb\nc;inf;\"x\ny\"\n"),
                          {{"Op Name", "Name"}});
  const profile::Column time = table.find({"Duration", "time"});
  const profile::Column note = table.find({"Note"});
  const profile::Column absent = table.find({"Absent"});
  EXPECT_EQ(time, 1U);
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.line(), 4U);
  EXPECT_EQ(table.real(time), 1.5);
  EXPECT_FALSE(table.has_value(note));
  EXPECT_EQ(table.text(absent), "");
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.real(time), std::nullopt);
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.real(time), std::nullopt);
  EXPECT_EQ(table.text(note), "x\ny");
  EXPECT_FALSE(table.next());
  EXPECT_FALSE(table.is_truncated());
}

TEST(CsvTable, LeavesOutACutRowAndNamesAMissingColumn) {
  const Scratch scratch;
  for (const char* text : {"a,b\n1,2\n3", "a,b\n1,2\n3,\"4"}) {
    profile::CsvTable table(scratch.write("t.csv", text), {{"a"}});
    EXPECT_TRUE(table.next());
    EXPECT_FALSE(table.next());
    EXPECT_TRUE(table.is_truncated());
  }
  const auto refusal = [&](const char* text) {
    return error_of(
        [&] { const profile::CsvTable table(scratch.write("t.csv", text), {{"a"}, {"time", "span"}}); });
  };
  EXPECT_THAT(refusal("a,b\n1,2\n"), HasSubstr("time or span"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
}

TEST(CsvTable, ReadsNamesAndNumbersAsPeopleTypeThem) {
  const Scratch scratch;
  profile::CsvTable table(
      scratch.write("t.csv", "Device Id,Aic Mac Ratio,Task Duration （μs）\n３,０．５,６２.050\n"),
      {{"Task Duration(us)"}});
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.integer(table.find({"Device_id"})), 3);
  EXPECT_EQ(table.real(table.find({"aic_mac_ratio"})), 0.5);
  EXPECT_EQ(table.scaled(table.find({"Task Duration(us)"}), 3), 62'050);
  EXPECT_EQ(table.find({"Device"}), std::nullopt);
  EXPECT_EQ(table.bad_cell_count(), 0U);
}

TEST(CsvTable, LeavesOutALastRowOfTotalsButNoOperatorOfThatName) {
  const Scratch scratch;
  for (const std::string totals :
       {"Total,,3", ",TOTAL:,3\n,,\n", "合计,3", "汇总,1,3", "Total time,1,3", "Grand total（us）,1,3"}) {
    profile::CsvTable table(scratch.write("t.csv", "a,b,c\nTotal,x,1\nSum,y,2\n" + totals), {{"a"}});
    EXPECT_TRUE(table.next());
    EXPECT_TRUE(table.next());
    EXPECT_FALSE(table.next()) << totals;
    EXPECT_FALSE(table.is_truncated());
  }
}

std::vector<std::optional<double>> times_in(const std::string& text) {
  const Scratch scratch;
  profile::CsvTable table(scratch.write("t.csv", text), {{"time"}});
  const profile::Column time = table.find({"time"});
  std::vector<std::optional<double>> times;
  while (table.next()) {
    times.push_back(table.real(time));
    EXPECT_EQ(table.scaled(time, 3).has_value(), times.back().has_value()) << text;
  }
  return times;
}

TEST(CsvTable, LeavesOutMostlyEmptyRowsOfTotalsAnywhere) {
  for (const std::string totals : {"Total,,9,,\nAverage,,3,,\n", ",,9,,\n", ",Sum,9,,\n"}) {
    EXPECT_THAT(times_in("name,type,time,core,x\nSum,Sum,1,,\n" + totals + "TotalNorm,,2,,\n"),
                ElementsAre(1, 2))
        << totals;
  }
}

TEST(CsvTable, TakesNoSeparatorOfThousandsForADecimalSign) {
  const auto none = std::nullopt;
  EXPECT_THAT(times_in("a\ttime\nx\t2,197\ny\t145\n"), ElementsAre(none, 145));
  EXPECT_THAT(times_in("a;time\nx;2.197\ny;145\n"), ElementsAre(none, 145));
  EXPECT_THAT(times_in("a;time\nx;2,197\ny;1,234,567\n"), ElementsAre(none, none));
  EXPECT_THAT(times_in("a\ttime\nx\t2.197\ny\t1.234,5\n"), ElementsAre(none, none));
}

TEST(CsvTable, TakesTheDecimalSignThatOtherCellsOrTheSeparatorShow) {
  EXPECT_THAT(times_in("a\ttime\nx\t2,197\ny\t0,125\n"), ElementsAre(2.197, 0.125));
  EXPECT_THAT(times_in("a;time\nx;2.197\n1234.567;3\n"), ElementsAre(2.197, 3));
  EXPECT_THAT(times_in("a;time\nx;2,197\n"), ElementsAre(2.197));
  EXPECT_THAT(times_in("a\ttime\nx\t2.197\n"), ElementsAre(2.197));
}

TEST(CsvTable, RefusesTooManyColumns) {
  const Scratch scratch;
  const std::string path = scratch.write("t.csv", "a" + std::string(10'000, ',') + "\n1\n");
  EXPECT_THAT(error_of([&] { const profile::CsvTable table(path, {{"a"}}); }),
              HasSubstr("limit of 10000 columns"));
}

}  // namespace
}  // namespace ascendtool::test
