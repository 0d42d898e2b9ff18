#include "profile/query/query.h"

#include <sqlite3.h>

#include "base/error.h"
#include "base/text/text.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kOnlyReads = "a query may only read the store";

/// SQLite counts these actions as reading, although they could reach other files or turn writing on.
int authorise(void*, int action, const char* name, const char*, const char*, const char*) {
  if (action == SQLITE_PRAGMA)
    return equal_ignoring_case(name, "table_info") || equal_ignoring_case(name, "table_xinfo") ? SQLITE_OK
                                                                                               : SQLITE_DENY;
  return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
                 action == SQLITE_SAVEPOINT
             ? SQLITE_DENY
             : SQLITE_OK;
}

std::string caveat_for(Store& store) {
  if (!store.is_complete())
    return "its import is running or was cut off, so ranks and the cluster may be missing";
  const std::size_t deferred = store.deferred_captures();
  return deferred == 0 ? "" : unparsed_caveat(deferred);
}

}  // namespace

// The catalogue is still opened for writing, because only then can SQLite roll back an interrupted import.
Queries::Queries(const std::string& store_path, std::string where_to_look)
    : store_(store_path),
      snapshot_(store_),
      where_to_look_(std::move(where_to_look)),
      caveat_(caveat_for(store_)),
      virtual_tables_(store_) {
  store_.catalogue().execute("PRAGMA query_only = ON");
  sqlite3_set_authorizer(store_.catalogue().handle(), authorise, nullptr);
}

sql::Statement Queries::prepare(const std::string& text) {
  sqlite3* const database = store_.catalogue().handle();
  sqlite3_stmt* handle = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(database, text.c_str(), -1, &handle, &rest) != SQLITE_OK) fail_preparing();
  sql::Statement statement(store_.catalogue(), handle);
  if (handle == nullptr) fail("the query is empty");
  if (sqlite3_stmt_readonly(handle) == 0) fail("{}", kOnlyReads);
  sqlite3_stmt* second = nullptr;
  const bool is_alone =
      sqlite3_prepare_v2(database, rest, -1, &second, nullptr) == SQLITE_OK && second == nullptr;
  sqlite3_finalize(second);
  if (!is_alone) fail("give one SQL statement at a time");
  return statement;
}

void Queries::stop_when(std::function<bool()> should_stop) {
  constexpr int kStepsBetweenChecks = 1000;
  should_stop_ = std::move(should_stop);
  const auto check = [](void* self) { return static_cast<Queries*>(self)->should_stop_() ? 1 : 0; };
  sqlite3_progress_handler(store_.catalogue().handle(), kStepsBetweenChecks, check, this);
}

void Queries::limit_cells(int max_bytes) {
  sqlite3_limit(store_.catalogue().handle(), SQLITE_LIMIT_LENGTH, max_bytes);
}

void Queries::fail_preparing() {
  sqlite3* const database = store_.catalogue().handle();
  const std::string cause = sqlite3_errmsg(database);
  if (sqlite3_errcode(database) == SQLITE_AUTH || cause.ends_with("may not be modified"))
    fail("{}", kOnlyReads);
  const bool lacks_table = cause.starts_with("no such table");
  if (!lacks_table && !cause.starts_with("no such column")) fail("the query is not valid: {}", cause);
  std::vector<std::string> names;
  for (const TableListing& table : tables()) {
    const std::vector<std::string> own = lacks_table ? std::vector{table.name} : table.columns;
    names.insert(names.end(), own.begin(), own.end());
  }
  const std::string hint =
      suggest_nearest(cause.substr(cause.find_last_of(" .") + 1), sorted_distinct(names));
  fail("{}{}", cause, hint.empty() && !where_to_look_.empty() ? "; " + where_to_look_ : hint);
}

std::vector<TableListing> Queries::tables() {
  std::vector<TableListing> listings;
  for (const RankTable& table : rank_tables()) listings.push_back({std::string(table.name)});
  for (sql::Statement row = store_.catalogue().prepare("SELECT name FROM sqlite_master WHERE type = 'table' "
                                                       "AND name NOT IN ('property', 'entry_storage')");
       row.next();)
    listings.push_back({std::string(row.text(0))});
  for (TableListing& listing : listings) {
    // Unlike `SELECT *`, this names the hidden columns too.
    const std::string pragma = fmt::format("PRAGMA table_xinfo({})", sql::quoted_name(listing.name));
    for (sql::Statement column = store_.catalogue().prepare(pragma); column.next();)
      listing.columns.emplace_back(column.text(1));
  }
  return listings;
}

}  // namespace ascendtool::profile
