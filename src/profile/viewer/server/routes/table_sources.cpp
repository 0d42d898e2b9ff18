#include "base/text/text.h"
#include "profile/viewer/server/routes/routes.h"
#include "profile/viewer/tables/card_tables.h"
#include "profile/viewer/tables/cluster_tables.h"
#include "profile/viewer/tables/expert_tables.h"
#include "profile/viewer/tables/query_table.h"
#include "profile/viewer/tables/slice_tables.h"

namespace ascendtool::server {
namespace {

using profile::Table;
using view::ResultTable;

/// Returns the row whose `word` equals the field.
template <class Row, std::size_t Count>
const Row& chosen(const std::array<Row, Count>& rows, const Field& field) {
  std::array<std::string_view, Count> words;
  std::ranges::transform(rows, words.begin(), &Row::word);
  return rows[field.choice(words)];
}

/// Wraps the `source` of a table request, and reads the members that most sources have.
struct Source {
  const Asking& asking;
  const Field& field;

  Field operator[](const std::string& key) const { return field[key]; }
  const view::Card& card() const { return asking.card(field["card"]); }
  OpenCard open() const { return asking.open(card()); }
  Range span() const { return span_in(field, asking.state.store.origin_ns(card())); }
  std::shared_ptr<const view::Traffic> traffic() const { return asking.traffic(field); }

  std::vector<view::Scope> scopes() const {
    std::vector<view::Scope> all;
    for (const Field& scope : field["scopes"].items(kLongestList)) {
      const view::Card& own = asking.card(scope["card"]);
      if (!own.entry.timeline) continue;
      const OpenCard opened = asking.open(own);
      all.push_back(
          {own.id, opened.timeline, lanes_in(scope, *opened.timeline), span_in(scope, opened.origin_ns)});
    }
    return all;
  }
};

ResultTable hits(const Source& source) {
  const OpenCard open = source.open();
  return hits_table(open.card.id, *open.timeline, *source.asking.hits(open, source["search"]));
}

ResultTable summary(const Source& source) {
  const auto role = static_cast<view::Role>(1 + source["of"].choice(std::span(view::kRoleWords).subspan(1)));
  return role_summary(*source.open().timeline, role, source.span());
}

ResultTable kernels(const Source& source) {
  view::CellFilter filter;
  for (const std::string column : {"name", "type", "core", "input_shapes"}) {
    if (source.field.has(column)) filter[column] = source[column].text_if_any();
  }
  return kernels_table(source.card(),
                       source["communication"].flag() ? Table::kCommunicationKernel : Table::kKernel, filter,
                       source.span());
}

ResultTable operators(const Source& source) {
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
  const Grouping by = chosen(kGroupings, source["by"]);
  const std::vector<std::string_view> columns = split(by.columns, ' ');
  return operators_table(source.card(), by.table, {columns.begin(), columns.end()},
                         source["top"] ? source["top"].integer(1) : INT64_MAX);
}

ResultTable stored(const Source& source) {
  std::vector<std::string_view> names;
  for (const profile::TableSchema& schema : profile::table_schemas()) {
    if (schema.table <= Table::kSuggestion) names.push_back(schema.name);
  }
  return stored_table(source.card(), static_cast<Table>(source["table"].choice(names)));
}

ResultTable allocations(const Source& source, Table table) {
  view::AllocationFilter filter{source["name"].text_if_any().value_or("")};
  if (source["min_bytes"]) filter.bytes.first = source["min_bytes"].time_ns(true);
  if (source["max_bytes"]) filter.bytes.last = source["max_bytes"].time_ns();
  filter.alive = table == Table::kStaticAllocation ? span_in(source.field, 0) : source.span();
  return allocations_table(source.card(), table, filter);
}

ResultTable query(const Source& source) {
  const Asking& asking = source.asking;
  ResultTable table = view::query_table(asking.state.store.path(), source["text"].text(), asking.is_unwanted);
  if (const auto& cards = asking.listing->cards; cards.size() == 1) table.card = cards.front()->id;
  return table;
}

struct Kind {
  std::string_view word;
  ResultTable (*make)(const Source& source);
};

constexpr auto kKinds = std::to_array<Kind>({
    {"slice_totals", [](const Source& s) { return view::slice_totals(s.scopes()); }},
    {"slices", [](const Source& s) { return view::slices_table(s.scopes(), s["name"].text_if_any()); }},
    {"hits", hits},
    {"overall", [](const Source& s) { return overall_times(*s.open().timeline, s.span()); }},
    {"summary", summary},
    {"kernels", kernels},
    {"ai_cpu", [](const Source& s) { return ai_cpu_kernels(s.card(), s.span()); }},
    {"fusible", [](const Source& s) { return fusible_sequences(s.card(), s.span()); }},
    {"dispatch", [](const Source& s) { return dispatch_delays(s.card(), *s.open().timeline, s.span()); }},
    {"operators", operators},
    {"stored", stored},
    {"allocations", [](const Source& s) { return allocations(s, Table::kAllocation); }},
    {"static_allocations", [](const Source& s) { return allocations(s, Table::kStaticAllocation); }},
    {"memory_peaks", [](const Source& s) { return memory_peaks(s.card()); }},
    {"rank_times",
     [](const Source& s) { return view::rank_times(*s.asking.summary(s.field), s["step"].text_if_any()); }},
    {"rank_steps",
     [](const Source& s) { return view::rank_steps(*s.asking.summary(s.field), s["rank"].integer()); }},
    {"late_calls",
     [](const Source& s) {
       return late_calls_table(s.asking.cluster(s.field), *s.traffic(), choice_in(s.field),
                               s["rank"].integer());
     }},
    {"calls", [](const Source& s) { return calls_table(*s.traffic(), choice_in(s.field)); }},
    {"rank_calls",
     [](const Source& s) {
       return rank_calls(s.asking.cluster(s.field), *s.traffic(), choice_in(s.field),
                         s["name"].text_if_any());
     }},
    {"sql", query},
});

}  // namespace

ResultTable table_from(const Asking& asking, const Field& source) {
  return chosen(kKinds, source["kind"]).make({asking, source});
}

}  // namespace ascendtool::server
