#include "profile/store/stored_rows.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/text/text.h"

// SQLite takes longer to hand out a row than to read it. So a function in the statement's condition collects
// the rows, and lets one through only when a batch is full.

namespace ascendtool::profile {
namespace {

constexpr std::size_t kRowsPerBatch = 256;

}  // namespace

StoredNumbers::StoredNumbers(const std::string& path, Table table,
                             const std::vector<std::string_view>& columns)
    : width_(columns.size()), batch_(kRowsPerBatch * width_) {
  if (path.empty()) return;
  file_ = &opened_.emplace(path);
  start(table, columns);
}

StoredNumbers::StoredNumbers(RankReader& file, Table table, const std::vector<std::string_view>& columns)
    : width_(columns.size()), batch_(kRowsPerBatch * width_), file_(&file) {
  start(table, columns);
}

void StoredNumbers::start(Table table, const std::vector<std::string_view>& columns) {
  if (!file_->rows(table)) return;
  sql::Database& database = file_->database();
  if (sqlite3_create_function(database.handle(), "take_row", static_cast<int>(width_),
                              SQLITE_UTF8 | SQLITE_DIRECTONLY, this, take_row, nullptr, nullptr) != SQLITE_OK)
    database.fail();
  std::vector<std::string> names;
  names.reserve(width_);
  for (const std::string_view column : columns) names.push_back(sql::quoted_name(column));
  scan_ = database.prepare(
      fmt::format("SELECT 1 FROM {} WHERE take_row({})", schema_of(table).name, join(names, ", ")));
}

void StoredNumbers::take_row(sqlite3_context* context, int count, sqlite3_value** cells) {
  auto& self = *static_cast<StoredNumbers*>(sqlite3_user_data(context));
  if (self.filled_ == self.batch_.size()) {
    sqlite3_result_error(context, "is damaged: a table is not as it was written", -1);
    return;
  }
  for (sqlite3_value* const cell : std::span(cells, count)) {
    const std::int64_t number = sqlite3_value_int64(cell);
    self.batch_[self.filled_++] = number == 0 && sqlite3_value_type(cell) == SQLITE_NULL ? kNull : number;
  }
  if (self.filled_ == self.batch_.size()) sqlite3_result_int(context, 1);
}

bool StoredNumbers::read_batch() {
  filled_ = 0;
  if (scan_ && !scan_->next()) scan_.reset();
  return filled_ > 0;
}

}  // namespace ascendtool::profile
