#include "base/formats/csv_table.h"

#include <gmock/gmock.h>

#include "base/text/text.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CsvTable, FindsColumnsByAnyOfTheirNamesBelowATitle) {
  const Scratch scratch;
  CsvTable table(scratch.write("t.csv", "Run 1;;\nNAME;Time;Note\n\na;1,5;N/A\nb\nc;inf;\"x\ny\"\n"),
                 {{"Op Name", "Name"}});
  const CsvColumn time = table.find({"Duration", "time"});
  const CsvColumn note = table.find({"Note"});
  const CsvColumn absent = table.find({"Absent"});
  EXPECT_EQ(time, 1U);
  ASSERT_TRUE(table.next_row());
  EXPECT_EQ(table.line(), 4U);
  EXPECT_EQ(table.real(time), 1.5);
  EXPECT_FALSE(table.has_value(note));
  EXPECT_EQ(table.text(absent), "");
  ASSERT_TRUE(table.next_row());
  EXPECT_EQ(table.real(time), std::nullopt);
  ASSERT_TRUE(table.next_row());
  EXPECT_EQ(table.real(time), std::nullopt);
  EXPECT_EQ(table.text(note), "x\ny");
  EXPECT_FALSE(table.next_row());
  EXPECT_FALSE(table.is_truncated());
}

TEST(CsvTable, LeavesOutACutRowAndNamesAMissingColumn) {
  const Scratch scratch;
  for (const char* text : {"a,b\n1,2\n3", "a,b\n1,2\n3,\"4"}) {
    CsvTable table(scratch.write("t.csv", text), {{"a"}});
    EXPECT_TRUE(table.next_row());
    EXPECT_FALSE(table.next_row());
    EXPECT_TRUE(table.is_truncated());
  }
  const auto refusal = [&](const char* text) {
    return error_of([&] { const CsvTable table(scratch.write("t.csv", text), {{"a"}, {"time", "span"}}); });
  };
  EXPECT_THAT(refusal("a,b\n1,2\n"), HasSubstr("time or span"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
}

TEST(CsvTable, ReadsNamesAsPeopleTypeThemButOnlyPlainDigits) {
  const Scratch scratch;
  CsvTable table(scratch.write("t.csv", "Device Id,Aic Mac Ratio,Task Duration （μs）\n3,0.5,６２.050\n"),
                 {{"Task Duration(us)"}});
  ASSERT_TRUE(table.next_row());
  EXPECT_EQ(table.real(table.find({"Device_id"})), 3);
  EXPECT_EQ(table.real(table.find({"aic_mac_ratio"})), 0.5);
  EXPECT_EQ(table.find({"Device"}), std::nullopt);
  EXPECT_EQ(table.bad_cell_count(), 0U);
  EXPECT_EQ(table.real(table.find({"Task Duration(us)"})), std::nullopt);
  EXPECT_EQ(table.bad_cell_count(), 1U);
}

TEST(CsvTable, CountsTheRowsThatItLeavesOut) {
  const Scratch scratch;
  CsvTable table(scratch.write("t.csv", "Title\na,b,c\nx,1,\na,b,c\n\uFEFFa,b,c\n\nremark\ny,2\nTotal,3,\n"),
                 {{"b"}});
  std::string names;
  while (table.next_row()) names += table.text(0);
  EXPECT_EQ(names, "xy");
  EXPECT_THAT(table.left_out_warning(), testing::MatchesRegex("left out 4 rows .* line 4"));
  EXPECT_EQ(table.incomplete_row_count(), 1U);
}

TEST(CsvTable, RefusesBytesThatAreNotUtf8OnlyInAColumnThatIsUsed) {
  const Scratch scratch;
  // This GBK file has a title, a column of notes and a row of totals.
  const std::string path = scratch.write(
      "t.csv", "\xB1\xA8\xB8\xE6\nname,time,note,d,e\nx,1,,,\ny,2,\xC2\xFD,,\n\xBA\xCF\xBC\xC6,3,,,\n");
  CsvTable table(path, {{"name"}});
  const CsvColumn name = table.find({"name"});
  EXPECT_EQ(error_of([&] { table.find({"note"}); }), path + ": line 4 is not UTF-8 text; save it as UTF-8");
  std::string names;
  while (table.next_row()) names += table.text(name);
  EXPECT_EQ(names, "xy");
  EXPECT_THAT(table.left_out_warning(), HasSubstr("1 row"));
  // The first file has its header in Windows-1252. The last row of the second may be a total.
  for (const char* text : {"a,time(\xB5s)\nx,1\n", "a,time(us)\nx,1\n\xBA\xCF\xBC\xC6,1\n"}) {
    EXPECT_THAT(error_of([&] { const CsvTable other(scratch.write("t.csv", text), {{"time(us)"}}); }),
                HasSubstr("save it as UTF-8"));
  }
}

TEST(CsvTable, LeavesOutALastRowOfTotalsButNoOperatorOfThatName) {
  const Scratch scratch;
  for (const std::string totals :
       {"Total,,3", ",TOTAL:,3\n,,\n", "合计,3", "汇总,1,3", "Total time,1,3", "GrandTotal,1,3",
        "Grand_Total,1,3", "合计：,1,3", "Grand total（us）,1,3"}) {
    CsvTable table(scratch.write("t.csv", "a,b,c\nTotal,x,1\nSum,y,2\n" + totals), {{"a"}});
    EXPECT_TRUE(table.next_row());
    EXPECT_TRUE(table.next_row());
    EXPECT_FALSE(table.next_row()) << totals;
    EXPECT_FALSE(table.is_truncated());
    EXPECT_THAT(table.left_out_warning(), HasSubstr("left out 1 row"));
  }
}

std::vector<std::optional<double>> times_in(const std::string& text) {
  const Scratch scratch;
  CsvTable table(scratch.write("t.csv", text), {{"time"}});
  const CsvColumn time = table.find({"time"});
  std::vector<std::optional<double>> times;
  while (table.next_row()) {
    times.push_back(table.real(time));
    EXPECT_EQ(parse_real(table.number_text(time).value_or("")), times.back()) << text;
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
  EXPECT_THAT(error_of([&] { const CsvTable table(path, {{"a"}}); }), HasSubstr("limit of 10000 columns"));
}

}  // namespace
}  // namespace ascendtool::test
