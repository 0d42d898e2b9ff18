#include "profile/sql/database.h"

#include <sqlite3.h>

#include <cctype>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/sql/read_only_vfs.h"

namespace ascendtool::profile::sql {
namespace {

constexpr int kBusyTimeoutMs = 10'000;

/// A path may contain `#`, `%` and `?`, which have a meaning in a URI.
std::string uri_of(const std::string& path) {
  std::string uri = "file://";
  for (const char c : absolute_path(path)) {
    const auto byte = static_cast<unsigned char>(c);
    uri += c == '/' || std::isalnum(byte) != 0 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

bool is_read_only(Access access) { return access == Access::kImmutable || access == Access::kWithWal; }

struct Binder {
  sqlite3_stmt* statement;
  int place;

  /// SQLite would bind a null pointer as NULL, not as an empty value.
  static const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(std::monostate) const { return sqlite3_bind_null(statement, place); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, place, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, place, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, place, start_of(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, place, start_of(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
  }
};

}  // namespace

Database::Database(const std::string& path, Access access, std::string shown_path)
    : access_(access), shown_path_(std::move(shown_path)) {
  const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                    (is_read_only(access) ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
  const std::string uri =
      access == Access::kTemporary ? "" : uri_of(path) + (access == Access::kImmutable ? "?immutable=1" : "");
  const char* const vfs = access == Access::kWithWal ? read_only_vfs() : nullptr;
  try {
    if (sqlite3_open_v2(uri.c_str(), &handle_, flags, vfs) != SQLITE_OK) fail();
    sqlite3_busy_timeout(handle_, kBusyTimeoutMs);
    if (access == Access::kWithWal) {
      sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
      // In this mode SQLite keeps the index of the log in memory, and needs no `-shm` file.
      execute("PRAGMA locking_mode = EXCLUSIVE");
    }
    if (access == Access::kScratch || access == Access::kTemporary)
      execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  } catch (...) {
    sqlite3_close(handle_);
    throw;
  }
}

Database::~Database() { sqlite3_close_v2(handle_); }

void Database::execute(const std::string& statements) {
  if (sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::string Database::header() {
  constexpr int kHeaderBytes = 100;
  std::string bytes(kHeaderBytes, '\0');
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  const bool is_whole = file->pMethods->xRead(file, bytes.data(), kHeaderBytes, 0) == SQLITE_OK;
  return is_whole ? bytes : "";
}

Statement Database::prepare(std::string_view statement) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(handle_, statement.data(), static_cast<int>(statement.size()), &handle, nullptr) !=
      SQLITE_OK)
    fail();
  return {*this, handle};
}

Statement Database::prepare_insert(std::string_view table) {
  const std::vector<std::string> marks(prepare("SELECT * FROM " + quoted_name(table)).column_count(), "?");
  return prepare(fmt::format("INSERT INTO {} VALUES ({})", quoted_name(table), join(marks, ", ")));
}

std::int64_t Database::number(std::string_view query) {
  Statement statement = prepare(query);
  return statement.next() ? statement.integer(0).value_or(0) : 0;
}

std::size_t Database::take_pages_read() {
  int pages = 0;
  int unused = 0;
  sqlite3_db_status(handle_, SQLITE_DBSTATUS_CACHE_MISS, &pages, &unused, 1);
  return pages;
}

void Database::fail() const {
  const int code = sqlite3_errcode(handle_);
  const int system_error = sqlite3_system_errno(handle_);
  std::string cause = sqlite3_errmsg(handle_);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0)
    cause += ": " + system_message(system_error);
  if (code == SQLITE_BUSY)
    cause =
        "is held by another process, such as a profile-query that is still printing; end that, and try again";
  if (!is_read_only(access_) && (code == SQLITE_FULL || code == SQLITE_IOERR))
    cause += "; make room on its disk, and try again";
  if (access_ == Access::kShared && code == SQLITE_READONLY)
    cause = "cannot be written to; get the permission, or work on a copy of it";
  if (access_ == Access::kShared && code == SQLITE_CORRUPT)
    cause = "is damaged; import the profile again into a new store";
  throw FileError(shown_path_, cause);
}

void Statement::Finalizer::operator()(sqlite3_stmt* handle) const { sqlite3_finalize(handle); }

Statement& Statement::bind_all(std::span<const Value> values) {
  sqlite3_reset(handle_.get());
  int place = 0;
  for (const Value& value : values) {
    if (std::visit(Binder{handle_.get(), ++place}, value) != SQLITE_OK) database_->fail();
  }
  return *this;
}

bool Statement::next() {
  const int result = sqlite3_step(handle_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_->fail();
  return result == SQLITE_ROW;
}

int Statement::column_count() const { return sqlite3_column_count(handle_.get()); }
std::string_view Statement::column_name(int column) const {
  return sqlite3_column_name(handle_.get(), column);
}
bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

Value Statement::value(int column) const {
  switch (sqlite3_column_type(handle_.get(), column)) {
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(handle_.get(), column)};
    case SQLITE_FLOAT: return sqlite3_column_double(handle_.get(), column);
    case SQLITE_TEXT: return text(column);
    case SQLITE_BLOB: return Blob{text(column)};
    default: return {};
  }
}

std::optional<std::int64_t> Statement::integer(int column) const {
  const std::int64_t number = sqlite3_column_int64(handle_.get(), column);
  return number == 0 && is_null(column) ? std::nullopt : std::optional(number);
}

std::optional<double> Statement::real(int column) const {
  if (is_null(column)) return std::nullopt;
  return sqlite3_column_double(handle_.get(), column);
}

std::string_view Statement::text(int column) const {
  const bool is_blob = sqlite3_column_type(handle_.get(), column) == SQLITE_BLOB;
  const void* const bytes =
      is_blob ? sqlite3_column_blob(handle_.get(), column) : sqlite3_column_text(handle_.get(), column);
  return {static_cast<const char*>(bytes),
          static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Snapshot::~Snapshot() { sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr); }

std::string quoted_name(std::string_view name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }

}  // namespace ascendtool::profile::sql
