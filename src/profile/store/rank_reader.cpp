#include "profile/store/rank_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "profile/model/json_builder.h"
#include "profile/store/bytes.h"

namespace ascendtool::profile {

RankReader::RankReader(const std::string& path)
    : database_(opened_.emplace(path, sql::Access::kImmutable, path)) {}

const std::vector<std::string>& RankReader::texts() {
  if (texts_.empty()) {
    for (sql::Statement all = database_.prepare("SELECT value FROM text ORDER BY id"); all.next();)
      texts_.emplace_back(all.text(0));
  }
  return texts_;
}

std::string_view RankReader::text(std::int64_t id) {
  if (id < 0 || id >= std::ssize(texts())) fail_damaged_store();
  return texts_[id];
}

// No row is ever deleted, so the last id is the count.
std::int64_t RankReader::row_count(Table table) {
  return rows(table) ? database_.number(fmt::format("SELECT max(rowid) FROM {}", schema_of(table).name)) : 0;
}

std::optional<sql::Statement> RankReader::rows(Table table) {
  const std::string_view name = schema_of(table).name;
  if (!database_.prepare("SELECT 1 FROM sqlite_master WHERE name = ?").bind(name).next()) return std::nullopt;
  return database_.prepare(fmt::format("SELECT *, rowid FROM {}", name));
}

std::optional<sql::Statement> RankReader::rows(Table table, std::size_t column, Range values) {
  const TableSchema& schema = schema_of(table);
  const std::string index = fmt::format("{}_by_{}", schema.name, column);
  if (!indices_.contains(index)) {
    if (!rows(table)) return std::nullopt;
    database_.execute(
        fmt::format("CREATE TEMP TABLE {0} (value, id, PRIMARY KEY (value, id)) WITHOUT ROWID; INSERT INTO "
                    "{0} SELECT {1}, rowid FROM {2} WHERE {1} IS NOT NULL ORDER BY 1",
                    index, sql::quoted_name(schema.columns[column].name), schema.name));
    indices_.insert(index);
  }
  sql::Statement found = database_.prepare(fmt::format(
      "SELECT t.*, i.id FROM {} i CROSS JOIN {} t ON t.rowid = i.id WHERE i.value BETWEEN ? AND ?", index,
      schema.name));
  found.bind(values.first, values.last);
  return found;
}

sql::Statement RankReader::row(Table table, std::int64_t id) {
  sql::Statement found =
      database_.prepare(fmt::format("SELECT *, rowid FROM {} WHERE rowid = ?", schema_of(table).name));
  found.bind(id);
  return found;
}

const std::vector<std::optional<std::int64_t>>& RankReader::listed(Table table, std::int64_t number) {
  const auto [listing, is_new] = listings_.try_emplace(table);
  for (std::optional<sql::Statement> all = is_new ? rows(table) : std::nullopt; all && all->next();) {
    auto& cells = listing->second[all->integer(0).value_or(0)];
    for (int column = 0; column < all->column_count(); ++column) cells.push_back(all->integer(column));
  }
  return listing->second[number];
}

std::string select_block(sql::Database& rank_file, std::int64_t block_id) {
  sql::Statement block = rank_file.prepare("SELECT data FROM block WHERE rowid = ?");
  return std::string(block.bind(block_id).next() ? block.text(0) : "");
}

std::vector<ExtraCell> RankReader::extras(std::string_view cell) {
  std::vector<ExtraCell> cells;
  for (ByteReader in(cell); !in.empty();)
    cells.push_back({text(static_cast<std::int64_t>(in.number())), in.text()});
  return cells;
}

std::string RankReader::extras_json(std::string_view cell) {
  JsonBuilder json;
  for (const auto& [name, value] : extras(cell)) json.add_number_or_text(name, value);
  return json.finish();
}

sql::Statement RankReader::blocks(BlockKind kind, Range series, Range depths, Range time_ns) {
  sql::Statement found = database_.prepare(
      "SELECT series, depth, rowid FROM block INDEXED BY block_place WHERE kind = ? AND series BETWEEN "
      "? AND ? AND "
      "depth BETWEEN ? AND ? AND level = 0 AND last_ns >= ? AND first_ns <= ?");
  found.bind(static_cast<int>(kind), series.first, series.last, depths.first, depths.last, time_ns.first,
             time_ns.last);
  return found;
}

std::vector<StoredBlock> RankReader::all_blocks() {
  std::vector<StoredBlock> blocks;
  sql::Statement row = database_.prepare(
      "SELECT kind, series, depth, level, number, first_ns, last_ns, resolution_ns, rowid FROM block ORDER "
      "BY 1, 2, 3, 4, 5");
  const auto at = [&](int column) { return row.integer(column).value_or(0); };
  while (row.next())
    blocks.push_back(
        {{static_cast<BlockKind>(at(0)), {at(1), at(2)}, at(3), at(4), at(5), at(6), at(7)}, at(8)});
  return blocks;
}

}  // namespace ascendtool::profile
