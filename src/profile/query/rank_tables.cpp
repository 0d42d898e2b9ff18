#include "profile/query/rank_tables.h"
#include "profile/store/self_time.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kSqlInteger = "INTEGER";
constexpr std::string_view kSqlText = "TEXT";
constexpr double kByTime = 1000;
constexpr double kByRow = 10;

template <class Item>
class BlockRows : public Rows {
 public:
  BlockRows(RankReader& file, Range series, Range depths, Range time_ns)
      : file_(file), blocks_(file.blocks(Item::kKind, series, depths, time_ns)), time_ns_(time_ns) {}

  bool next() override {
    do {
      if (items_ && ++at_ < items_->size() && item().first_ns() <= time_ns_.last) continue;
      if (!next_block()) return false;
    } while (item().last_ns() < time_ns_.first || item().first_ns() > time_ns_.last);
    return true;
  }

  std::int64_t number() const override { return blocks_.integer(2).value_or(0) * kItemsPerBlock + at_; }

 protected:
  RankReader& file() { return file_; }
  const Item& item() const { return (*items_)[at_]; }
  RowKey row() const { return row_; }

  sql::Value text(std::int64_t id) { return sql::text_or_null(file_.text(id)); }

  /// Returns a text column of the current series, from the table that lists the series.
  sql::Value listed(Table table, std::string_view column) {
    const auto& cells = file_.listed(table, row_.series);
    const std::optional<std::int64_t> id =
        cells.empty() ? std::nullopt : cells.at(schema_of(table).index(column));
    return id ? text(*id) : sql::Value();
  }

 private:
  bool next_block() {
    do {
      if (!blocks_.next()) return false;
      items_ = file_.template items<Item>(blocks_.integer(2).value_or(0));
    } while (items_->empty());
    row_ = {blocks_.integer(0).value_or(0), blocks_.integer(1).value_or(0)};
    // Flows can cross each other. All other items end in the order in which they start.
    const auto is_over = [&](const Item& one) {
      return Item::kKind != BlockKind::kFlows && one.last_ns() < time_ns_.first;
    };
    at_ = std::min<std::size_t>(std::ranges::partition_point(*items_, is_over) - items_->begin(),
                                items_->size() - 1);
    return true;
  }

  RankReader& file_;
  sql::Statement blocks_;
  Range time_ns_;
  RowKey row_;
  std::shared_ptr<const std::vector<Item>> items_;
  std::size_t at_ = 0;
};

class SliceRows final : public BlockRows<SliceItem> {
 public:
  enum Column : std::uint8_t {
    kName,
    kStart,
    kDuration,
    kProcess,
    kThread,
    kLane,
    kDepth,
    kCategory,
    kArguments,
    kSelfTime
  };

  static std::vector<RankColumn> columns() {
    return {{"name", kSqlText},
            {"start_ns", kSqlInteger, kByTime},
            {"dur_ns", kSqlInteger},
            {"process", kSqlText},
            {"thread", kSqlText},
            {"lane", kSqlInteger, kByRow},
            {"depth", kSqlInteger, kByRow},
            {"category", kSqlText},
            {"args", kSqlText},
            // It is costly, so `*` leaves it out.
            {"self_ns", "INTEGER HIDDEN"}};
  }

  SliceRows(RankReader& reader, std::span<const Range> bounds)
      : BlockRows(reader, bounds[kLane], bounds[kDepth], bounds[kStart]) {}

  sql::Value cell(std::size_t column) override {
    switch (static_cast<Column>(column)) {
      case kName: return file().text(item().name);
      case kStart: return item().start_ns;
      case kDuration: return item().dur_ns;
      case kProcess: return listed(Table::kLane, "process");
      case kThread: return listed(Table::kLane, "thread");
      case kLane: return row().series;
      case kDepth: return row().depth;
      case kCategory: return text(item().category);
      case kSelfTime: return (self_times_ ? *self_times_ : self_times_.emplace(file())).of(row(), item());
      case kArguments: break;
    }
    return sql::value_of(file().arguments(item().arguments));
  }

 private:
  std::optional<SelfTimes> self_times_;
};

class CounterRows final : public BlockRows<SampleItem> {
 public:
  enum Column : std::uint8_t { kProcess, kName, kUnit, kMember, kTime, kValue, kSeries };

  static std::vector<RankColumn> columns() {
    return {{"process", kSqlText},           {"name", kSqlText},
            {"unit_id", kSqlText},           {"member", kSqlText},
            {"ts_ns", kSqlInteger, kByTime}, {"value", "REAL"},
            {"series", kSqlInteger, kByRow}};
  }

  CounterRows(RankReader& reader, std::span<const Range> bounds)
      : BlockRows(reader, bounds[kSeries], {}, bounds[kTime]) {}

  sql::Value cell(std::size_t column) override {
    switch (static_cast<Column>(column)) {
      case kProcess: return listed(Table::kCounterSeries, "process");
      case kName: return listed(Table::kCounterSeries, "name");
      case kUnit: return listed(Table::kCounterSeries, "unit_id");
      case kMember: return listed(Table::kCounterSeries, "member");
      case kTime: return item().ts_ns;
      case kValue: return item().value;
      case kSeries: break;
    }
    return row().series;
  }
};

class FlowRows final : public BlockRows<FlowItem> {
 public:
  static std::vector<RankColumn> columns() {
    return {{"category", kSqlText},      {"from_ns", kSqlInteger, kByTime}, {"from_lane", kSqlInteger},
            {"from_depth", kSqlInteger}, {"from_start_ns", kSqlInteger},    {"to_ns", kSqlInteger},
            {"to_lane", kSqlInteger},    {"to_depth", kSqlInteger},         {"to_start_ns", kSqlInteger}};
  }

  FlowRows(RankReader& reader, std::span<const Range> bounds) : BlockRows(reader, {}, {}, bounds[1]) {}

  sql::Value cell(std::size_t column) override {
    constexpr std::array kParts{&FlowEnd::ts_ns, &FlowEnd::lane, &FlowEnd::depth, &FlowEnd::slice_start_ns};
    if (column == 0) return file().text(row().series);
    return (column <= kParts.size() ? item().from : item().to).*kParts[(column - 1) % kParts.size()];
  }
};

template <class SomeRows>
RankTable table_of(std::string_view name) {
  return {name, SomeRows::columns(), [](RankReader& file, std::span<const Range> bounds) {
            return std::make_unique<SomeRows>(file, bounds);
          }};
}

/// Reads a table that the file stores as ordinary rows, with ids in place of texts.
class PlainRows final : public Rows {
 public:
  PlainRows(RankReader& file, const TableSchema& schema, sql::Statement rows)
      : file_(file), schema_(schema), rows_(std::move(rows)) {}

  bool next() override { return rows_.next(); }
  std::int64_t number() const override { return rows_.integer(rows_.column_count() - 1).value_or(0); }

  sql::Value cell(std::size_t column) override {
    const int place = static_cast<int>(column);
    if (rows_.is_null(place)) return {};
    if (column == schema_.columns.size()) return extras_ = file_.extras_json(rows_.text(place));
    return schema_.columns[column].is_text() ? file_.text(*rows_.integer(place)) : rows_.value(place);
  }

 private:
  RankReader& file_;
  const TableSchema& schema_;
  sql::Statement rows_;
  std::string extras_;
};

/// Returns whether queries join tables by this column.
bool is_key(const ColumnSchema& column) {
  return column.kind == ColumnKind::kTimestamp || column.name == "task" || column.name == "lane" ||
         column.name == "series";
}

std::optional<sql::Statement> rows_within(RankReader& file, const TableSchema& schema,
                                          std::span<const Range> bounds) {
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (bounds[column].first == bounds[column].last) return file.rows(schema.table, column, bounds[column]);
  }
  return file.rows(schema.table);
}

RankTable plain_table(const TableSchema& schema) {
  constexpr double kByKey = 100'000;
  RankTable table{schema.name};
  for (const ColumnSchema& column : schema.columns) {
    const std::string_view type = column.is_text()                   ? kSqlText
                                  : column.kind == ColumnKind::kReal ? "REAL"
                                                                     : kSqlInteger;
    table.columns.push_back({column.name, type, is_key(column) ? kByKey : 1});
  }
  if (schema.is_from_csv()) table.columns.push_back({"extra", kSqlText});
  table.open = [&schema](RankReader& file, std::span<const Range> bounds) -> std::unique_ptr<Rows> {
    std::optional<sql::Statement> rows = rows_within(file, schema, bounds);
    return rows ? std::make_unique<PlainRows>(file, schema, std::move(*rows)) : nullptr;
  };
  return table;
}

std::vector<RankTable> make_tables() {
  std::vector<RankTable> tables{table_of<SliceRows>("slice"), table_of<CounterRows>("counter"),
                                table_of<FlowRows>("flow")};
  for (const TableSchema& schema : table_schemas()) tables.push_back(plain_table(schema));
  return tables;
}

}  // namespace

std::span<const RankTable> rank_tables() {
  static const std::vector<RankTable> kTables = make_tables();
  return kTables;
}

}  // namespace ascendtool::profile
