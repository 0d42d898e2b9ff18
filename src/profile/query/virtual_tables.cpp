#include "profile/query/virtual_tables.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr std::size_t kFilesKeptOpen = 8;
constexpr int kRankColumn = 0;
constexpr int kCaptureIdColumn = 1;
constexpr int kOwnColumns = 2;

struct VirtualTable : sqlite3_vtab {
  VirtualTables::Source source;
};

struct Cursor : sqlite3_vtab_cursor {
  std::vector<Range> bounds;
  std::size_t next_file = 0;
  const RankFile* file = nullptr;
  std::shared_ptr<RankReader> reader;
  std::unique_ptr<Rows> rows;  ///< null after the last row

  const VirtualTables::Source& source() const { return static_cast<const VirtualTable*>(pVtab)->source; }

  void advance() {
    const std::vector<RankFile>& files = source().owner->files();
    while (!rows || !rows->next()) {
      rows.reset();
      if (next_file == files.size()) return;
      file = &files[next_file++];
      if (!bounds[kCaptureIdColumn].holds(file->capture_id) ||
          (file->rank && !bounds[kRankColumn].holds(*file->rank)))
        continue;
      reader = source().owner->open(*file);
      rows = source().table->open(*reader, std::span(bounds).subspan(kOwnColumns));
    }
  }
};

/// No exception may pass through SQLite.
template <class Step>
int guarded(sqlite3_vtab* table, const Step& step) noexcept {
  try {
    step();
    return SQLITE_OK;
  } catch (const std::exception& error) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}

int connect(sqlite3* database, void* source, int, const char* const*, sqlite3_vtab** out, char**) {
  auto table = std::make_unique<VirtualTable>();
  table->source = *static_cast<const VirtualTables::Source*>(source);
  std::string columns = "rank INTEGER, entry INTEGER";
  for (const RankColumn& column : table->source.table->columns)
    columns += fmt::format(", {} {}", sql::quoted_name(column.name), column.type);
  const int result = sqlite3_declare_vtab(database, fmt::format("CREATE TABLE x({})", columns).c_str());
  if (result == SQLITE_OK) *out = table.release();
  return result;
}

bool is_lower_bound(int operation) {
  return operation == SQLITE_INDEX_CONSTRAINT_EQ || operation == SQLITE_INDEX_CONSTRAINT_GE ||
         operation == SQLITE_INDEX_CONSTRAINT_GT;
}

bool is_upper_bound(int operation) {
  return operation == SQLITE_INDEX_CONSTRAINT_EQ || operation == SQLITE_INDEX_CONSTRAINT_LE ||
         operation == SQLITE_INDEX_CONSTRAINT_LT;
}

/// The plan holds "COLUMN OPERATION " for each argument that `filter` will get. SQLite still checks every
/// row.
int choose_plan(sqlite3_vtab* base, sqlite3_index_info* info) {
  constexpr double kAllRows = 1e9;
  const VirtualTables::Source& source = static_cast<VirtualTable*>(base)->source;
  std::string plan;
  int arguments = 0;
  info->estimatedCost = kAllRows;
  for (int i = 0; i < info->nConstraint; ++i) {
    const auto& constraint = info->aConstraint[i];
    if (constraint.usable == 0 || constraint.iColumn < 0 ||
        (!is_lower_bound(constraint.op) && !is_upper_bound(constraint.op)))
      continue;
    const double selectivity = constraint.iColumn < kOwnColumns
                                   ? 1 + static_cast<double>(source.owner->files().size())
                                   : source.table->columns[constraint.iColumn - kOwnColumns].selectivity;
    if (selectivity <= 1) continue;
    info->aConstraintUsage[i].argvIndex = ++arguments;
    info->estimatedCost /= constraint.op == SQLITE_INDEX_CONSTRAINT_EQ ? selectivity : 2;
    plan += fmt::format("{} {} ", constraint.iColumn, constraint.op);
  }
  info->estimatedRows = static_cast<sqlite3_int64>(info->estimatedCost) + 1;
  info->idxStr = sqlite3_mprintf("%s", plan.c_str());
  info->needToFreeIdxStr = 1;
  return SQLITE_OK;
}

int filter(sqlite3_vtab_cursor* base, int, const char* plan, int count, sqlite3_value** arguments) {
  return guarded(base->pVtab, [&] {
    Cursor& cursor = *static_cast<Cursor*>(base);
    cursor.bounds.assign(kOwnColumns + cursor.source().table->columns.size(), Range());
    const std::vector<std::string_view> words = split(plan == nullptr ? "" : plan, ' ');
    for (int i = 0; i < count; ++i) {
      if (sqlite3_value_type(arguments[i]) != SQLITE_INTEGER) continue;
      Range& bounds = cursor.bounds[parse_integer(words[2 * i]).value()];
      const int operation = static_cast<int>(parse_integer(words[2 * i + 1]).value());
      const std::int64_t value = sqlite3_value_int64(arguments[i]);
      if (is_lower_bound(operation)) bounds.first = std::max(bounds.first, value);
      if (is_upper_bound(operation)) bounds.last = std::min(bounds.last, value);
    }
    cursor.rows.reset();
    cursor.next_file = 0;
    cursor.advance();
  });
}

void set_result(sqlite3_context* context, const sql::Value& value) {
  if (const auto* const number = std::get_if<std::int64_t>(&value)) sqlite3_result_int64(context, *number);
  if (const auto* const real = std::get_if<double>(&value)) sqlite3_result_double(context, *real);
  if (const auto* const text = std::get_if<std::string_view>(&value))
    sqlite3_result_text64(context, text->empty() ? "" : text->data(), text->size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);
}

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  return guarded(base->pVtab, [&] {
    const Cursor& cursor = *static_cast<Cursor*>(base);
    set_result(context, column == kRankColumn        ? sql::value_of(cursor.file->rank)
                        : column == kCaptureIdColumn ? cursor.file->capture_id
                                                     : cursor.rows->cell(column - kOwnColumns));
  });
}

/// Without `xCreate`, a table exists under its module's name, and nothing is written to the catalogue.
sqlite3_module make_module() {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xBestIndex = choose_plan;
  module.xFilter = filter;
  module.xColumn = read_column;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<VirtualTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    return guarded(table, [&] { *out = new Cursor(); });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    return guarded(cursor->pVtab, [&] { static_cast<Cursor*>(cursor)->advance(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->rows ? 0 : 1; };
  module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* out) {
    constexpr int kRowBits = 44;
    const Cursor& cursor = *static_cast<Cursor*>(base);
    *out = static_cast<sqlite3_int64>(cursor.next_file) << kRowBits | cursor.rows->number();
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

VirtualTables::VirtualTables(Store& store) : files_(store.rank_files()) {
  static const sqlite3_module kModule = make_module();
  sources_.reserve(rank_tables().size());
  for (const RankTable& table : rank_tables()) {
    Source& source = sources_.emplace_back(Source{this, &table});
    if (sqlite3_create_module(store.catalogue().handle(), std::string(table.name).c_str(), &kModule,
                              &source) != SQLITE_OK)
      store.catalogue().fail();
  }
}

std::shared_ptr<RankReader> VirtualTables::open(const RankFile& file) {
  const auto known = std::ranges::find(open_, file.capture_id, &decltype(open_)::value_type::first);
  if (known == open_.end()) {
    open_.emplace_front(file.capture_id, std::make_shared<RankReader>(file.path));
    if (open_.size() > kFilesKeptOpen) open_.pop_back();
  } else {
    open_.splice(open_.begin(), open_, known);
  }
  return open_.front().second;
}

}  // namespace ascendtool::profile
