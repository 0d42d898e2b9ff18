#include "profile/viewer/tables/result_table.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>

#include "base/text/text.h"

namespace ascendtool::profile::viewer {
namespace {

/// Maps reals to integers that sort in the same order.
std::int64_t ordinal_of(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

}  // namespace

ResultTable::ResultTable(std::vector<std::string> names)
    : names_(std::move(names)), columns_(names_.size()) {}

std::size_t ResultTable::shown_columns() const {
  std::size_t count = names_.size();
  while (!shows_all_columns && count > 0 && names_[count - 1].starts_with('_')) --count;
  return count;
}

std::optional<std::size_t> ResultTable::column(std::string_view name) const {
  auto found = std::ranges::find(names_, "_" + std::string(name));
  if (found == names_.end()) found = std::ranges::find(names_, name);
  return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
}

sql::Value ResultTable::cell(std::size_t row, std::size_t column) const {
  const std::int64_t bits = columns_[column].bits[row];
  switch (columns_[column].types[row]) {
    case Type::kInteger: return bits;
    case Type::kReal: return std::bit_cast<double>(bits);
    case Type::kText: return texts_[static_cast<StringPool::Id>(bits)];
    default: return {};
  }
}

bool ResultTable::has_text(std::size_t column) const {
  return std::ranges::find(columns_[column].types, Type::kText) != columns_[column].types.end();
}

std::int64_t ResultTable::add_text(std::string_view text) {
  const std::size_t known = texts_.size();
  const StringPool::Id id = texts_.add(text);
  if (id == known) text_bytes_ += text.size();
  return id;
}

void ResultTable::append(const sql::Value& value, Cells& cells) {
  const auto put = [&](Type type, std::int64_t bits) {
    cells.types.push_back(type);
    cells.bits.push_back(bits);
  };
  if (const auto* const number = std::get_if<std::int64_t>(&value)) return put(Type::kInteger, *number);
  if (const auto* const text = std::get_if<std::string_view>(&value))
    return put(Type::kText, add_text(*text));
  if (const auto* const real = std::get_if<double>(&value))
    return put(Type::kReal, std::bit_cast<std::int64_t>(*real));
  if (std::holds_alternative<sql::Blob>(value)) return put(Type::kText, add_text(sql::printed(value)));
  put(Type::kNull, 0);
}

void ResultTable::add_row(std::span<const sql::Value> cells) {
  for (std::size_t i = 0; i < columns_.size(); ++i)
    append(i < cells.size() ? cells[i] : sql::Value(), columns_[i]);
  ++rows_;
}

void ResultTable::add_column(std::string name) {
  names_.push_back(std::move(name));
  columns_.push_back({std::vector(rows_, Type::kNull), std::vector<std::int64_t>(rows_)});
}

void ResultTable::drop_empty_columns() {
  for (auto i = std::ssize(columns_); rows_ > 0 && i > 0; --i) {
    if (std::ranges::any_of(columns_[i - 1].types, [](Type type) { return type != Type::kNull; })) continue;
    columns_.erase(columns_.begin() + i - 1);
    names_.erase(names_.begin() + i - 1);
  }
}

/// Returns the sort position of each text that the column uses, indexed by the text's id.
std::vector<std::int64_t> ResultTable::text_order(const Cells& cells) const {
  std::vector<std::int64_t> positions(texts_.size(), -1);
  std::vector<std::pair<std::string, std::int64_t>> used;
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::int64_t id = cells.bits[row];
    if (cells.types[row] == Type::kText && std::exchange(positions[id], 0) < 0)
      used.emplace_back(lower_case(texts_[static_cast<StringPool::Id>(id)]), id);
  }
  std::ranges::stable_sort(used, natural_less, &decltype(used)::value_type::first);
  for (std::int64_t position = 0; position < std::ssize(used); ++position)
    positions[used[position].second] = position;
  return positions;
}

std::vector<std::uint32_t> ResultTable::rows_in(SortOrder order) const {
  enum Class : std::uint8_t { kFirst, kSecond, kLast };
  const Cells& cells = columns_[order.column];
  const std::vector<std::int64_t> positions = text_order(cells);
  const bool has_reals = std::ranges::find(cells.types, Type::kReal) != cells.types.end();
  std::vector<std::tuple<Class, std::int64_t, std::uint32_t>> keys;
  keys.reserve(rows_);
  for (std::uint32_t row = 0; row < rows_; ++row) {
    const Type type = cells.types[row];
    std::int64_t key = type == Type::kText ? positions[cells.bits[row]] : cells.bits[row];
    if (has_reals && (type == Type::kInteger || type == Type::kReal))
      key = ordinal_of(*sql::real_in(cell(row, order.column)));
    keys.emplace_back(type == Type::kNull   ? kLast
                      : type == Type::kText ? kSecond
                                            : kFirst,
                      order.is_descending ? ~key : key, row);
  }
  std::ranges::sort(keys);
  std::vector<std::uint32_t> rows(rows_);
  std::ranges::transform(keys, rows.begin(), [](const auto& key) { return std::get<2>(key); });
  return rows;
}

ResultTable ResultTable::sorted(SortOrder order, std::size_t max_rows) const {
  ResultTable table = *this;
  const std::vector<std::uint32_t> rows = rows_in(order);
  table.rows_ = std::min(rows_, max_rows);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Cells& cells = table.columns_[i];
    cells.types.resize(table.rows_);
    cells.bits.resize(table.rows_);
    for (std::size_t row = 0; row < table.rows_; ++row) {
      cells.types[row] = columns_[i].types[rows[row]];
      cells.bits[row] = columns_[i].bits[rows[row]];
    }
  }
  return table;
}

}  // namespace ascendtool::profile::viewer
