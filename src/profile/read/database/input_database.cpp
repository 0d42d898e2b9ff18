#include "profile/read/database/input_database.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/io/file.h"
#include "base/text/text.h"
#include "profile/read/database_logs.h"

namespace ascendtool::profile {
namespace {

constexpr std::size_t kRowsPerAdvance = 8192;

bool has_name(const std::vector<std::string>& names, std::string_view wanted) {
  return std::ranges::any_of(names,
                             [&](const std::string& name) { return equal_ignoring_case(name, wanted); });
}

/// Checks the file before SQLite opens it. This reports the system's reason for an unreadable file, and does
/// not block on a pipe.
std::string checked(const std::string& path) {
  constexpr std::uint64_t kSmallestPage = 512;
  constexpr std::size_t kPageSizeAt = 16;  // big-endian; the size 1 means 65,536
  const File file(path);
  if (file.size() == 0) throw FileError(path, "is empty");
  if (!file.head().starts_with("SQLite format 3")) throw FileError(path, "is not an SQLite database");
  // SQLite would silently pad an incomplete last page with zeros.
  const std::uint64_t page =
      file.size() < kSmallestPage
          ? 0
          : __builtin_bswap16(load_unaligned<std::uint16_t>(file.head().data() + kPageSizeAt));
  if (page == 0 || file.size() % (page == 1 ? 1 << 16 : page) != 0)
    throw FileError(path, "is cut short; was it copied whole?");
  refuse_unfinished_change(path);
  return path;
}

}  // namespace

InputDatabase::InputDatabase(const std::string& path, Advance advance)
    : damage_(check_wal(checked(path))),
      database_(path, wal_of(path) ? sql::Access::kWithWal : sql::Access::kImmutable, path),
      advance_(std::move(advance)) {
  for (Row table = database_.prepare("SELECT name FROM sqlite_master WHERE type = 'table'"); table.next();)
    tables_.emplace_back(table.text(0));
  if (tables_.empty()) throw FileError(path, "has no tables");
}

void InputDatabase::leave_out_row(std::string_view table) {
  if (left_out_rows_++ == 0) first_left_out_table_ = table;
}

void InputDatabase::warn(std::vector<Warning>& warnings) const {
  if (damage_) warn_once(warnings, *damage_);
  if (left_out_rows_ == 0) return;
  warn_once(warnings,
            {WarningCode::kBadCells, database_.shown_path(),
             fmt::format("left out {} whose time is missing, negative or no number; the first is in {}",
                         count_of(left_out_rows_, "row"), first_left_out_table_)});
}

bool InputDatabase::has_table(std::string_view table) const { return has_name(tables_, table); }

std::vector<std::string> InputDatabase::columns_of(std::string_view table) {
  std::vector<std::string> columns;
  if (!has_table(table)) return columns;
  const Row all = database_.prepare("SELECT * FROM " + sql::quoted_name(table));
  for (int column = 0; column < all.column_count(); ++column) columns.emplace_back(all.column_name(column));
  return columns;
}

bool InputDatabase::has_column(std::string_view table, std::string_view column) {
  return has_name(columns_of(table), column);
}

void InputDatabase::for_each_row(std::string_view table, const std::vector<std::string_view>& columns,
                                 const std::function<void(const Row&)>& visit) {
  if (!has_table(table)) return;
  const std::vector<std::string> present = columns_of(table);
  std::vector<std::string> selected;
  for (const std::string_view alternatives : columns) {
    const std::vector<std::string_view> names = split(alternatives, '|');
    const auto name =
        std::ranges::find_if(names, [&](std::string_view one) { return has_name(present, one); });
    selected.push_back(name == names.end() ? "NULL" : sql::quoted_name(*name));
  }
  const std::size_t page_bytes = database_.number("PRAGMA page_size");
  Row row =
      database_.prepare(fmt::format("SELECT {} FROM {}", join(selected, ", "), sql::quoted_name(table)));
  for (std::size_t count = 1; row.next(); ++count) {
    visit(row);
    if (count % kRowsPerAdvance == 0) advance_(database_.take_pages_read() * page_bytes);
  }
}

InputDatabase::Names InputDatabase::names_in(std::string_view table) {
  Names names;
  for_each_row(table, {"id", "name|value"}, [&](const Row& row) {
    if (const auto id = row.integer(0); id && !row.is_null(1)) names.emplace(*id, row.text(1));
  });
  return names;
}

std::string_view InputDatabase::text(std::optional<std::int64_t> id) {
  if (!texts_) texts_ = names_in("STRING_IDS");
  const auto found = id ? texts_->find(*id) : texts_->end();
  return found == texts_->end() ? std::string_view("N/A") : found->second;
}

bool is_number_at(const InputDatabase::Row& row, int column) {
  const sql::Value value = row.value(column);
  const std::optional<double> number =
      sql::real_in(value) ? sql::real_in(value) : parse_real(sql::text_in(value));
  return number && std::isfinite(*number);
}

std::optional<std::int64_t> id_at(const InputDatabase::Row& row, int column) {
  constexpr std::int64_t kNone = 4294967295;
  const std::optional<std::int64_t> id = row.integer(column);
  return id == kNone ? std::nullopt : id;
}

}  // namespace ascendtool::profile
