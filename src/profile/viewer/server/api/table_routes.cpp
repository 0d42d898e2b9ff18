// These routes serve any table, sorted, in pages or as CSV.

#include "base/text/text.h"
#include "profile/query/query.h"
#include "profile/report/query_result.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/tables/rank_tables.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::int64_t kDefaultPage = 100;
constexpr std::int64_t kLargestPage = 20'000;
constexpr std::size_t kMaxTextMib = 256;
constexpr std::size_t kPieceBytes = 1 << 20;

/// These columns have a kind by name. The kind of any other follows from its suffix or its cells.
constexpr auto kColumnKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"moment",
     "start_ns ts_ns end_ns release_ns active_release_ns launch_ns forward_start_ns backward_end_ns"},
    {"count", "count ranks blocks"},
    {"id", "rank last_rank stage step device stream task graph first_node last_node iteration model_id"},
    {"share", "share wait_ratio sync_ratio"},
    {"card", "entry"},
    {"text", "name type core process thread component input_shapes input_types part of group"},
});

std::string_view kind_of(const ResultTable& table, std::size_t column) {
  if (table.shows_all_columns) return "any";
  const std::string& name = table.names()[column];
  for (const auto& [kind, names] : kColumnKinds) {
    if (std::ranges::count(split(names, ' '), name) > 0) return kind;
  }
  if (name.ends_with("_ns")) return "duration";
  if (name.ends_with("bytes")) return "bytes";
  return table.has_text(column) ? "text" : "real";
}

Json cell_json(const sql::Value& value) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  if (const auto number = sql::integer_in(value))
    return *number > kLargestExact || *number < -kLargestExact ? Json(std::to_string(*number))
                                                               : Json(*number);
  if (const auto real = sql::real_in(value)) return json_real(*real);
  return std::holds_alternative<std::monostate>(value) ? Json() : Json(sql::text_in(value));
}

/// Uses a table's columns to locate its rows on the timeline.
class Places {
 public:
  Places(const ResultTable& table, const Listing& listing) : table_(table), listing_(listing) {
    for (const char* const name : {"start_ns", "ts_ns", "from_ns"}) {
      if (!moment_) moment_ = table.column(name);
    }
  }

  const ListedRank* rank_of(std::size_t row) const {
    const auto id = entry_ ? integer_at(row, entry_) : table_.entry_id;
    if (const auto found = listing_.ranks_by_id.find(id.value_or(-1)); found != listing_.ranks_by_id.end())
      return found->second;
    const auto number = entry_ ? std::nullopt : integer_at(row, rank_);
    if (!number) return nullptr;
    // If the rank has several captures, take the one that was running at that time.
    const ListedRank* best = nullptr;
    for (const auto& rank : listing_.ranks) {
      if (rank->capture.rank != number) continue;
      if (best == nullptr ||
          (rank->capture.timeline && rank->capture.timeline->first_ns <= integer_at(row, moment_)))
        best = rank.get();
    }
    return best;
  }

  Json json_of(std::size_t row) const {
    const std::optional<std::int64_t> ns = integer_at(row, moment_);
    const ListedRank* const rank = ns ? rank_of(row) : nullptr;
    if (rank == nullptr || (rank->is_parsed() && !rank->capture.timeline) ||
        !Range{-kLargestNs, kLargestNs}.holds(*ns))
      return nullptr;
    Json place{{"card", rank->id}, {"raw_ns", raw_json(ns)}};
    for (const char* const name : {"dur_ns", "lane", "depth"}) {
      if (const auto number = integer_at(row, table_.column(name))) place[name] = *number;
    }
    const std::string_view name = name_ ? sql::text_in(table_.cell(row, *name_)) : "";
    if (!name.empty()) place["name"] = name;
    return place;
  }

 private:
  using Column = std::optional<std::size_t>;

  std::optional<std::int64_t> integer_at(std::size_t row, Column column) const {
    return column ? sql::integer_in(table_.cell(row, *column)) : std::nullopt;
  }

  const ResultTable& table_;
  const Listing& listing_;
  Column moment_;
  Column entry_ = table_.column("entry");
  Column rank_ = table_.column("rank");
  Column name_ = table_.column("name");
};

struct SortedTable {
  std::shared_ptr<const ResultTable> table;
  std::shared_ptr<const std::vector<std::uint32_t>> order;  ///< null for the table's own order

  std::size_t row_at(std::size_t place) const { return order ? (*order)[place] : place; }
};

SortedTable sorted_table(RequestContext context) {
  const Field& request = context.request;
  const Field source = request["source"];
  const bool is_query = source["kind"].text() == "sql";
  // A query can be cancelled even while it waits for another request of the same query.
  if (is_query) {
    context.should_stop =
        [is_cancelled = context.state.queries.start(request["job"].text_if_any().value_or("")),
         has_client_gone = context.should_stop] { return *is_cancelled || has_client_gone(); };
  }
  const int marker_changes = is_query ? context.state.marker_changes.load() : 0;
  const std::string key = fmt::format("{} {} {} {}", context.listing->revision, marker_changes,
                                      request["hide_python"].flag(), source.compact());
  const auto cached =
      context.state.tables.get(key, [&] { return ViewerState::CachedTable{table_from(context, source)}; });
  SortedTable sorted{{cached, &cached->table}};
  if (!request["sort"]) return sorted;
  const SortOrder order{static_cast<std::size_t>(request["sort"]["column"].integer(
                            0, static_cast<std::int64_t>(sorted.table->shown_columns()) - 1)),
                        request["sort"]["descending"].flag()};
  sorted.order = cached->orders.get(request["sort"].compact(), [&] { return cached->table.rows_in(order); });
  return sorted;
}

/// A table stores each text once, so one page of JSON may be far larger than the whole table.
void check_page_size(const SortedTable& sorted, std::size_t first, std::size_t end) {
  std::size_t bytes = 0;
  for (std::size_t column = 0; column < sorted.table->shown_columns(); ++column) {
    for (std::size_t place = first; place < end; ++place)
      bytes += sql::text_in(sorted.table->cell(sorted.row_at(place), column)).size();
  }
  if (bytes > kMaxTextMib << 20)
    throw BadRequest(fmt::format(
        "these rows hold more than {} MiB of text; ask for fewer, or shorten it with substr()", kMaxTextMib));
}

Answer table_route(const RequestContext& context) {
  const Field& request = context.request;
  const std::size_t offset = request["offset"] ? request["offset"].integer(0) : 0;
  const std::size_t limit = request["limit"] ? request["limit"].integer(0, kLargestPage) : kDefaultPage;
  const SortedTable sorted = sorted_table(context);
  const ResultTable& table = *sorted.table;
  const std::size_t end = std::min(offset + limit, table.rows());
  check_page_size(sorted, offset, end);
  Json page{{"columns", Json::array()},
            {"count", table.rows()},
            {"is_cut", table.is_cut},
            {"rows", Json::array()},
            {"places", Json::array()},
            {"totals", table.totals.empty() ? Json() : list_of(table.totals, cell_json)}};
  std::vector<std::string_view> kinds;
  for (std::size_t column = 0; column < table.shown_columns(); ++column)
    page["columns"].push_back(
        {{"name", table.names()[column]}, {"kind", kinds.emplace_back(kind_of(table, column))}});
  const Places places(table, *context.listing);
  for (std::size_t place = offset; place < end; ++place) {
    const std::size_t row = sorted.row_at(place);
    Json cells = Json::array();
    for (std::size_t column = 0; column < kinds.size(); ++column) {
      sql::Value value = table.cell(row, column);
      const ListedRank* const rank =
          kinds[column] == "moment" && sql::integer_in(value) ? places.rank_of(row) : nullptr;
      if (rank != nullptr)
        value = add_clamped(*sql::integer_in(value), -context.state.store.origin_ns(*rank));
      cells.push_back(cell_json(value));
    }
    page["rows"].push_back(std::move(cells));
    page["places"].push_back(places.json_of(row));
  }
  return answer_with(page);
}

/// Writes a table as CSV piece by piece, because the whole text may take gigabytes.
class CsvPieces {
 public:
  explicit CsvPieces(SortedTable sorted) : sorted_(std::move(sorted)) {}

  bool has_ended() const { return has_header_ && place_ == sorted_.table->rows(); }

  std::string operator()() {
    const ResultTable& table = *sorted_.table;
    const std::size_t columns = table.shown_columns();
    CsvWriter csv("\n");
    if (!std::exchange(has_header_, true)) {
      for (std::size_t column = 0; column < columns; ++column) csv.text_cell(table.names()[column]);
      csv.end_row();
    }
    for (; place_ < table.rows() && csv.text().size() < kPieceBytes; ++place_) {
      for (std::size_t column = 0; column < columns; ++column)
        report::add_csv_cell(table.cell(sorted_.row_at(place_), column), csv);
      csv.end_row();
    }
    return csv.text();
  }

 private:
  SortedTable sorted_;
  bool has_header_ = false;
  std::size_t place_ = 0;
};

Answer csv_route(const RequestContext& context) {
  CsvPieces pieces(sorted_table(context));
  Answer answer{.body = pieces(), .type = "text/csv; charset=utf-8"};
  if (!pieces.has_ended()) answer.next_piece = std::move(pieces);
  return answer;
}

Answer cancel_route(const RequestContext& context) {
  context.state.queries.cancel(context.request["job"].text());
  return answer_with(nullptr);
}

Answer tables_route(const RequestContext& context) {
  return answer_with(list_of(secondary_tables_of(context.rank(context.request["card"])),
                             [](Table table) { return schema_of(table).name; }));
}

Answer schema_route(const RequestContext& context) {
  return answer_with(list_of(Queries(context.state.store.path()).tables(), [](const TableListing& table) {
    return Json{{"name", table.name}, {"columns", table.columns}};
  }));
}

constexpr auto kTableRoutes = std::to_array<Route>({
    {"table", table_route},
    {"table.csv", csv_route},
    {"cancel", cancel_route, true},
    {"tables", tables_route},
    {"schema", schema_route},
});

}  // namespace

std::span<const Route> table_routes() { return kTableRoutes; }

}  // namespace ascendtool::profile::viewer
