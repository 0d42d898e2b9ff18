#include "base/formats/csv.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Rows rows_of(std::string_view text) {
  const test::Scratch scratch;
  Rows rows;
  for (const CsvRecord& record : read_csv(scratch.write("table.csv", text)).records)
    rows.push_back(record.cells);
  return rows;
}

TEST(ReadCsv, TakesATableAsAnyProgramSavesIt) {
  for (const std::string_view text :
       {"a,b\n1,2\n", "a,b\r\n1,2", "a,b\r1,2\r", "a;b\n1;2\n", "a\tb\n1\t2\n", "a|b\n1|2\n",
        "sep=;\r\na;b\r\n1;2", "\xEF\xBB\xBF\"a\", \"b\"\n 1 , 2 \n", "\na,b\n\n,\n1,2\n \n"}) {
    EXPECT_EQ(rows_of(text), (Rows{{"a", "b"}, {"1", "2"}})) << text;
  }
  EXPECT_EQ(rows_of(""), Rows{});
}

TEST(ReadCsv, DoesNotTakeDecimalCommasForSeparators) {
  EXPECT_EQ(rows_of("op;error\nadd;0,5\nmul;1,5\n"), (Rows{{"op", "error"}, {"add", "0,5"}, {"mul", "1,5"}}));
}

TEST(ReadCsv, KeepsWhatIsQuoted) {
  EXPECT_EQ(rows_of("\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",\n"),
            (Rows{{"a,b", "say \"hi\"", "two\nlines", ""}}));
}

TEST(ReadCsv, NumbersRecordsByTheLineThatTheyStartIn) {
  const test::Scratch scratch;
  const CsvFile table = read_csv(scratch.write("table.csv", "sep=;\na;\"b\nc\"\n\nd;e\n"));
  EXPECT_EQ(table.separator, ';');
  ASSERT_EQ(table.records.size(), 2U);
  EXPECT_EQ(table.records[0].line, 2U);
  EXPECT_EQ(table.records[1].line, 5U);
}

TEST(ReadCsv, NamesTheLineOfAQuoteThatIsNeverClosed) {
  const test::Scratch scratch;
  const std::string path = scratch.write("table.csv", "a,b\nc,\"d\ne,f\n");
  EXPECT_EQ(test::error_of([&] { read_csv(path); }), path + ": line 2: a quote is never closed");
}

TEST(CsvWriter, QuotesOnlyWhereNeeded) {
  CsvWriter writer;
  for (const std::string_view cell : {"", "plain text", "[1,2]", "a\"b", "a\nb"}) writer.cell(cell);
  writer.end_row();
  writer.cell("next");
  writer.end_row();
  EXPECT_EQ(writer.text(), ",plain text,\"[1,2]\",\"a\"\"b\",\"a\nb\"\r\nnext\r\n");
}

TEST(CsvWriter, GuardsCopiedTextThatLooksLikeAFormula) {
  CsvWriter writer("\n");
  for (const std::string_view text : {"=1+1", "+a", "-b", "@c", "d=e", ""}) writer.text_cell(text);
  writer.cell("-inf");
  writer.end_row();
  EXPECT_EQ(writer.text(), "'=1+1,'+a,'-b,'@c,d=e,,-inf\n");
  EXPECT_EQ(unguard_text_cell("'=1+1"), "=1+1");
  EXPECT_EQ(unguard_text_cell("'quoted'"), "'quoted'");
  EXPECT_EQ(unguard_text_cell("'"), "'");
}

}  // namespace
}  // namespace ascendtool
