#include "profile/sql/batch_insert.h"

#include "base/text/text.h"

namespace ascendtool::profile::sql {
namespace {

constexpr std::size_t kRowsPerBatch = 32;

std::string repeated(const std::string& text, std::size_t count) {
  return join(std::vector(count, text), ",");
}

}  // namespace

BatchInsert::BatchInsert(Database& database, std::string_view table) : database_(database), table_(table) {}

// Without `OR FAIL`, SQLite would copy every page that a batch changes, to be able to undo a partial batch.
Statement BatchInsert::prepare(std::size_t rows) const {
  return database_.prepare("INSERT OR FAIL INTO " + quoted_name(table_) + " VALUES " +
                           repeated("(" + repeated("?", columns_) + ")", rows));
}

void BatchInsert::add(std::span<const Value> row) {
  columns_ = row.size();
  bytes_.resize(kRowsPerBatch * columns_);
  for (const Value& value : row) {
    std::string& bytes = bytes_[values_.size()];
    Value& copy = values_.emplace_back(value);
    if (auto* const text = std::get_if<std::string_view>(&copy)) *text = bytes.assign(*text);
    if (auto* const blob = std::get_if<Blob>(&copy)) blob->bytes = bytes.assign(blob->bytes);
  }
  if (values_.size() < bytes_.size()) return;
  if (!many_) many_ = prepare(kRowsPerBatch);
  many_->bind_all(values_).next();
  values_.clear();
}

void BatchInsert::flush() {
  if (!one_ && !values_.empty()) one_ = prepare(1);
  for (std::size_t first = 0; first < values_.size(); first += columns_)
    one_->bind_all(std::span(values_).subspan(first, columns_)).next();
  values_.clear();
}

BatchInsert& Inserts::into(std::string_view table) {
  const auto known = tables_.find(table);
  return (known == tables_.end() ? tables_.try_emplace(std::string(table), database_, table).first : known)
      ->second;
}

void Inserts::flush() {
  for (auto& [table, rows] : tables_) rows.flush();
}

}  // namespace ascendtool::profile::sql
