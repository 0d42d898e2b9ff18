#include "profile/store/rank_writer.h"

#include <fmt/core.h>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/sql/batch_insert.h"
#include "profile/store/format.h"
#include "profile/store/rank_reader.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile {
namespace {

constexpr std::size_t kArgumentBlockBytes = 256 << 10;

constexpr std::string_view kFixedTables = R"(
  CREATE TABLE text (id INTEGER PRIMARY KEY, value TEXT);
  CREATE TABLE arguments (first INTEGER PRIMARY KEY, data BLOB);
  CREATE TABLE block (kind, series, depth, level, number, first_ns, last_ns, resolution_ns, data BLOB);
  CREATE INDEX block_place ON block (kind, series, depth, level, number, first_ns, last_ns, resolution_ns);
)";

std::string definition_of(const TableSchema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.columns.size() + 1);
  for (const ColumnSchema& column : schema.columns) names.push_back(sql::quoted_name(column.name));
  if (schema.is_from_csv()) names.emplace_back("extra");
  return fmt::format("CREATE TABLE {} ({})", schema.name, join(names, ", "));
}

}  // namespace

struct RankWriter::OpenFile {
  explicit OpenFile(const std::string& folder)
      : output(folder.empty() ? nullptr
                              : std::make_unique<OutputFile>(folder, audience_of_rank_files(folder))),
        database(output ? output->temporary_path() : "",
                 output ? sql::Access::kScratch : sql::Access::kTemporary,
                 output ? folder : temporary_folder()) {
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN; {}",
                                 kApplicationId, kStoreVersion, kFixedTables));
  }

  sql::BatchInsert& rows_of(const TableSchema& schema) {
    if (!inserts.has_begun(schema.name)) database.execute(definition_of(schema));
    return inserts.into(schema.name);
  }

  std::unique_ptr<OutputFile> output;
  sql::Database database;
  sql::Inserts inserts{database};
  ArgumentReader arguments{database};
};

RankWriter::RankWriter(std::string folder) : folder_(std::move(folder)) { texts_.add(""); }
RankWriter::~RankWriter() = default;

RankWriter::OpenFile& RankWriter::open() {
  is_empty_ = false;
  if (!open_) open_ = std::make_unique<OpenFile>(folder_);
  return *open_;
}

void RankWriter::add_row(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras) {
  is_empty_ = false;
  const TableSchema& schema = schema_of(table);
  if (folder_.empty()) {
    if (!schema.has(kFromTimeline) && table != Table::kKernel && table != Table::kCommunicationKernel) return;
    extras = {};
  }
  row_.assign(cells.begin(), cells.end());
  for (sql::Value& cell : row_) {
    if (const auto* const text = std::get_if<std::string_view>(&cell)) cell = std::int64_t{add_text(*text)};
  }
  extras_.clear();
  for (const ExtraCell& cell : extras) {
    extras_.number(add_text(cell.name));
    extras_.text(cell.value);
  }
  if (schema.is_from_csv()) row_.push_back(extras.empty() ? sql::Value() : sql::Blob{extras_.bytes()});
  const std::scoped_lock lock(mutex_);
  open().rows_of(schema).add(row_);
}

void RankWriter::add_block(const BlockHeader& header, std::string_view data) {
  const std::scoped_lock lock(mutex_);
  // SQLite numbers the rows of a table from 1.
  ++block_count_;
  if (header.level == 0)
    rows_[{header.kind, header.row.series, header.row.depth}].push_back({header.first_ns, block_count_});
  open().inserts.into("block").add_cells(static_cast<int>(header.kind), header.row.series, header.row.depth,
                                         header.level, header.number, header.first_ns, header.last_ns,
                                         header.resolution_ns, sql::Blob{data});
}

std::uint32_t RankWriter::add_arguments(std::string_view json) {
  if (arguments_.bytes().size() >= kArgumentBlockBytes) flush_arguments();
  arguments_.text(json);
  ++unwritten_arguments_;
  return next_arguments_++;
}

std::uint32_t RankWriter::add_argument_block(std::string_view data, std::uint32_t count) {
  flush_arguments();
  if (count > 0) write_arguments(next_arguments_, data);
  return std::exchange(next_arguments_, next_arguments_ + count);
}

void RankWriter::flush_arguments() {
  if (unwritten_arguments_ == 0) return;
  write_arguments(next_arguments_ - std::exchange(unwritten_arguments_, 0), compress(arguments_.bytes()));
  arguments_.clear();
}

void RankWriter::write_arguments(std::uint32_t first, std::string_view data) {
  const std::scoped_lock lock(mutex_);
  open().inserts.into("arguments").add_cells(first, sql::Blob{data});
}

void RankWriter::flush() {
  flush_arguments();
  if (open_) open_->inserts.flush();
}

std::span<const RankWriter::WrittenBlock> RankWriter::blocks_of(BlockKind kind, RowKey row) const {
  const auto found = rows_.find({kind, row.series, row.depth});
  return found == rows_.end() ? std::span<const WrittenBlock>() : found->second;
}

std::string RankWriter::block_data(const WrittenBlock& block) {
  return select_block(open().database, block.id);
}

std::string_view RankWriter::arguments(std::int64_t number) {
  return open().arguments.find(number).value_or("");
}

sql::Database& RankWriter::finish() {
  flush_arguments();
  OpenFile& file = open();
  for (TextId id = 0; id < texts_.size(); ++id) file.inserts.into("text").add_cells(id, texts_[id]);
  file.inserts.flush();
  file.database.execute("COMMIT");
  return file.database;
}

void RankWriter::publish(const std::string& name) {
  finish();
  open().output->publish(name);
}

}  // namespace ascendtool::profile
