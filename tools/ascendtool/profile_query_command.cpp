#include "base/report/json_text.h"
#include "base/text/text.h"
#include "commands.h"
#include "profile/import/upgrade.h"
#include "profile/query/query.h"
#include "profile/report/query_result.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kProfileQueryIntroduction =
    R"(Runs one statement of SQLite's SQL over all ranks of a store. It can only read. Among the tables are slice,
counter, flow, kernel, step, memory, allocation and communication; times are in nanoseconds.

Usage: ascendtool profile-query STORE 'SQL' [--csv | --json]
       ascendtool profile-query STORE --tables

Exit status: 0 done; 2 bad usage, no store, or a query that fails.
)";

constexpr const char* kProfileQueryExamples =
    R"(  ascendtool profile-query store 'SELECT type, sum(dur_ns) AS ns FROM kernel GROUP BY 1 ORDER BY 2 DESC LIMIT 5'
  ascendtool profile-query store 'SELECT name, start_ns, dur_ns FROM slice WHERE rank = 3' --csv > rank3.csv
)";

std::string tables_text(const std::vector<profile::TableListing>& tables) {
  Screen screen = make_screen();
  for (const profile::TableListing& table : tables) {
    screen.line(table.name, Tone::kStrong);
    screen.paragraph(join(table.columns, ", "), Tone::kPlain, 2);
  }
  return screen.text();
}

std::string tables_json(const std::vector<profile::TableListing>& tables) {
  return json_document(list_of(tables, [](const profile::TableListing& table) {
    return Json{{"table", table.name}, {"columns", table.columns}};
  }));
}

struct ProfileQueryCommand final : Command {
  std::vector<std::string> words;
  bool as_csv = false;
  bool lists_tables = false;
  CommonOptions common;

  ProfileQueryCommand() : Command("profile-query", kProfileQueryIntroduction, kProfileQueryExamples) {
    line.positionals(words);
    line.flag("--csv", "print CSV instead of a table; --json prints an array of objects", as_csv);
    line.flag("--tables", "list the tables and their columns", lists_tables);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (words.size() != (lists_tables ? 1U : 2U))
      fail("profile-query needs a store, and then one SQL statement in quotes or --tables");
    if (as_csv && (common.json || lists_tables))
      fail("--csv and {} exclude each other", common.json ? "--json" : "--tables");

    ConsoleJob job(common);
    const profile::CurrentStore store(words.front(), job);
    profile::Queries queries(store.path(), "--tables lists what there is");
    if (!queries.caveat().empty()) job.warn(words.front() + ": " + queries.caveat());
    if (lists_tables) {
      print_result(common.json ? tables_json(queries.tables()) : tables_text(queries.tables()));
    } else {
      using profile::report::ResultForm;
      profile::sql::Statement query = queries.prepare(words.back());
      const ResultForm form = common.json ? ResultForm::kJson
                              : as_csv    ? ResultForm::kCsv
                                          : ResultForm::kTable;
      try {
        profile::report::write_result(query, form, prints_in_colour(), print_result);
      } catch (const FileError& error) {
        fail("the query failed on {}", error.what());
      }
    }
    return ExitStatus::kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_query_command() { return std::make_unique<ProfileQueryCommand>(); }

}  // namespace ascendtool::cli
