#include "base/text/text.h"
#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/tables/cluster_tables.h"
#include "profile/viewer/tables/query_table.h"
#include "profile/viewer/tables/rank_tables.h"
#include "profile/viewer/tables/slice_tables.h"

namespace ascendtool::profile::viewer {
namespace {

/// Returns the row whose `word` equals the field.
template <class Row, std::size_t Count>
const Row& row_named_by(const std::array<Row, Count>& rows, const Field& field) {
  std::array<std::string_view, Count> words;
  std::ranges::transform(rows, words.begin(), &Row::word);
  return rows[field.choice(words)];
}

/// Wraps the `source` of a table request, and reads the members that most sources have.
struct TableSource {
  const RequestContext& context;
  const Field& field;

  Field operator[](const std::string& key) const { return field[key]; }
  const ListedRank& rank() const { return context.rank(field["card"]); }
  OpenRank open() const { return context.open(rank()); }
  Range span() const { return span_in(field, context.state.store.origin_ns(rank())); }
  std::shared_ptr<const Traffic> traffic() const { return context.traffic(field); }

  std::vector<Scope> scopes() const {
    std::vector<Scope> all;
    for (const Field& scope : field["scopes"].items(kLongestList)) {
      const ListedRank& own = context.rank(scope["card"]);
      if (!own.capture.timeline) continue;
      const OpenRank opened = context.open(own);
      all.push_back(
          {own.id, opened.timeline, lanes_in(scope, *opened.timeline), span_in(scope, opened.origin_ns)});
    }
    return all;
  }
};

ResultTable hits(const TableSource& source) {
  const OpenRank open = source.open();
  return hits_table(open.rank.id, *open.timeline, *source.context.hits(open, source["search"]));
}

ResultTable summary(const TableSource& source) {
  return role_summary(*source.open().timeline, row_named_by(kApiRoles, source["of"]).role, source.span());
}

ResultTable kernels(const TableSource& source) {
  CellFilter filter;
  for (const std::string column : {"name", "type", "core", "input_shapes"}) {
    if (source.field.has(column)) filter[column] = source[column].text_if_any();
  }
  return kernels_table(source.rank(),
                       source["communication"].flag() ? Table::kCommunicationKernel : Table::kKernel, filter,
                       source.span());
}

ResultTable operators(const TableSource& source) {
  struct Grouping {
    std::string_view word;
    Table table;
    std::string_view columns;
  };
  constexpr auto kGroupings = std::to_array<Grouping>({
      {"kernel", Table::kKernel, "name type core"},
      {"type", Table::kKernel, "type"},
      {"shape", Table::kKernel, "name input_shapes core"},
      {"core", Table::kKernel, "core"},
      {"communication", Table::kCommunicationKernel, "name type"},
      {"communication_type", Table::kCommunicationKernel, "type"},
  });
  const Grouping by = row_named_by(kGroupings, source["by"]);
  const std::vector<std::string_view> columns = split(by.columns, ' ');
  return operators_table(source.rank(), by.table, {columns.begin(), columns.end()},
                         source["top"] ? source["top"].integer(1) : INT64_MAX);
}

ResultTable stored(const TableSource& source) {
  std::vector<std::string_view> names;
  std::vector<Table> tables;
  for (const TableSchema& schema : table_schemas()) {
    if (schema.has(kFromTimeline)) continue;
    names.push_back(schema.name);
    tables.push_back(schema.table);
  }
  return stored_table(source.rank(), tables[source["table"].choice(names)]);
}

ResultTable allocations(const TableSource& source, Table table) {
  AllocationFilter filter{source["name"].text_if_any().value_or("")};
  if (source["min_bytes"]) filter.bytes.first = source["min_bytes"].time_ns(true);
  if (source["max_bytes"]) filter.bytes.last = source["max_bytes"].time_ns();
  filter.alive = table == Table::kStaticAllocation ? span_in(source.field, 0) : source.span();
  return allocations_table(source.rank(), table, filter);
}

ResultTable query(const TableSource& source) {
  const RequestContext& context = source.context;
  ResultTable table = query_table(context.state.store.path(), source["text"].text(), context.should_stop);
  if (const auto& ranks = context.listing->ranks; ranks.size() == 1) table.entry_id = ranks.front()->id;
  return table;
}

struct SourceKind {
  std::string_view word;
  ResultTable (*make)(const TableSource& source);
};

constexpr auto kSourceKinds = std::to_array<SourceKind>({
    {"slice_totals", [](const TableSource& s) { return slice_totals(s.scopes()); }},
    {"slices", [](const TableSource& s) { return slices_table(s.scopes(), s["name"].text_if_any()); }},
    {"hits", hits},
    {"overall", [](const TableSource& s) { return overall_times(*s.open().timeline, s.span()); }},
    {"summary", summary},
    {"kernels", kernels},
    {"operators", operators},
    {"stored", stored},
    {"allocations", [](const TableSource& s) { return allocations(s, Table::kAllocation); }},
    {"static_allocations", [](const TableSource& s) { return allocations(s, Table::kStaticAllocation); }},
    {"memory_peaks", [](const TableSource& s) { return memory_peaks(s.rank()); }},
    {"rank_times",
     [](const TableSource& s) { return rank_times(*s.context.summary(s.field), s["step"].text_if_any()); }},
    {"rank_steps",
     [](const TableSource& s) { return rank_steps(*s.context.summary(s.field), s["rank"].integer()); }},
    {"late_calls",
     [](const TableSource& s) {
       return late_calls_table(s.context.cluster(s.field), *s.traffic(), choice_in(s.field),
                               s["rank"].integer());
     }},
    {"calls", [](const TableSource& s) { return calls_table(*s.traffic(), choice_in(s.field)); }},
    {"rank_calls",
     [](const TableSource& s) {
       return rank_calls(s.context.cluster(s.field), *s.traffic(), choice_in(s.field),
                         s["name"].text_if_any());
     }},
    {"sql", query},
});

}  // namespace

ResultTable table_from(const RequestContext& context, const Field& source) {
  return row_named_by(kSourceKinds, source["kind"]).make({context, source});
}

}  // namespace ascendtool::profile::viewer
