#include "profile/store/catalogue_tables.h"

#include <fmt/ranges.h>

#include "base/text/text.h"
#include "profile/model/json_builder.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/store/format.h"

namespace ascendtool::profile {
namespace {

using sql::text_or_null;
using sql::value_of;
using Values = std::vector<sql::Value>;

// Rows are keyed by their owner and number, so their order does not depend on which worker finished first.
constexpr std::string_view kTables = R"(
  CREATE TABLE property (key TEXT PRIMARY KEY, value);
  CREATE TABLE marker (marker INTEGER PRIMARY KEY, name TEXT, colour TEXT, start_ns INTEGER NOT NULL, end_ns INTEGER);
  CREATE TABLE warning (code TEXT, path TEXT, message TEXT);
  CREATE TABLE entry (entry INTEGER PRIMARY KEY, rank INTEGER, capture INTEGER, kind TEXT, source TEXT, path TEXT,
                      host TEXT, host_uid TEXT, first_ns INTEGER, last_ns INTEGER);
  CREATE TABLE entry_storage (entry INTEGER PRIMARY KEY, location TEXT UNIQUE, fingerprint TEXT, file TEXT,
                              file_bytes INTEGER, record BLOB);
  CREATE TABLE step (entry INTEGER, number INTEGER, rank INTEGER, step TEXT, device INTEGER, {step},
                     PRIMARY KEY (entry, number)) WITHOUT ROWID;
  CREATE TABLE communication (entry INTEGER, {call}, PRIMARY KEY (entry, number)) WITHOUT ROWID;

  CREATE TABLE cluster (cluster INTEGER PRIMARY KEY, origin TEXT, path TEXT, distributed_args TEXT);
  CREATE TABLE cluster_rank (cluster INTEGER, rank INTEGER, entry INTEGER, stage INTEGER);
  CREATE TABLE cluster_step (cluster INTEGER, rank INTEGER, stage_ranks TEXT, step TEXT, dp_index INTEGER,
                             pp_index INTEGER, tp_index INTEGER, {step});
  CREATE TABLE cluster_group (cluster INTEGER, group_hash TEXT, class TEXT, group_id TEXT, name TEXT, ranks TEXT,
                              observed_ranks TEXT);
  CREATE TABLE cluster_total (cluster INTEGER, {call});
  CREATE TABLE imported_communication (cluster INTEGER, {call});
  CREATE TABLE link (cluster INTEGER, step TEXT, name TEXT, group_hash TEXT, source INTEGER, target INTEGER,
                     transport TEXT, is_sample INTEGER, operator TEXT, bytes INTEGER, dur_ns INTEGER, gb_per_s REAL);
  CREATE TABLE slow_rank (cluster INTEGER, rank INTEGER, {delay});
  CREATE TABLE slow_stage (cluster INTEGER, ranks TEXT, {delay});
  CREATE TABLE slow_link (cluster INTEGER, source INTEGER, target INTEGER, transport TEXT, gb_per_s REAL,
                          typical_gb_per_s REAL, steps TEXT, judged_steps INTEGER);
)";
constexpr std::string_view kCallColumns =
    "number INTEGER, rank INTEGER, step TEXT, name TEXT, group_hash TEXT, class TEXT, start_ns INTEGER, "
    "elapsed_ns INTEGER, transit_ns INTEGER, wait_ns INTEGER, sync_ns INTEGER, idle_ns INTEGER, bytes "
    "INTEGER, transports TEXT";
constexpr std::string_view kDelayColumns =
    "delay_ns INTEGER, ratio REAL, cause TEXT, steps TEXT, judged_steps INTEGER";
constexpr auto kClusterTables = std::to_array<std::string_view>(
    {"cluster", "cluster_rank", "cluster_step", "cluster_group", "cluster_total", "imported_communication",
     "link", "slow_rank", "slow_stage", "slow_link"});

constexpr auto kMeasureColumns = std::to_array<std::string_view>(
    {"dur_ns", "idle_preparing_ns", "unknown_preparing_ns", "exchange_ns", "tail_ns"});

std::string step_columns(std::string_view type) {
  std::vector<std::string> columns;
  columns.reserve(Step::kTimeNames.size() + kMeasureColumns.size());
  for (const StepTimeName& name : Step::kTimeNames)
    columns.push_back(fmt::format("{}{}", name.in_store, type));
  for (const std::string_view name : kMeasureColumns) columns.push_back(fmt::format("{}{}", name, type));
  return fmt::format("{}", fmt::join(columns, ", "));
}

std::string_view class_word(bool is_p2p) { return is_p2p ? "p2p" : "collective"; }
std::string ranks_json(const Ranks& ranks) { return fmt::format("[{}]", fmt::join(ranks, ",")); }

/// Returns the step's name as the table `step` has it, so that the two can be joined.
sql::Value step_of(const CallKey& key) {
  return text_or_null(std::string_view(key.step).substr(key.step.starts_with("step") ? 4 : 0));
}

std::string steps_text(const StepNames& steps) {
  std::vector<std::string_view> names;
  for (const std::optional<std::string>& step : steps) names.push_back(step ? std::string_view(*step) : "");
  return fmt::format("{}", fmt::join(names, ","));
}

StepNames steps_in(std::string_view text) {
  StepNames steps;
  for (const std::string_view name : split(text, ','))
    steps.push_back(name.empty() ? std::nullopt : std::optional(std::string(name)));
  return steps;
}

/// The profiler's bubble lacks some calls, and two other columns are computed from it.
std::int64_t corrected_ns(const Step& step, Step::Time time) {
  const std::int64_t missed_ns = step.measures.bubble_ns - step.ns(Step::kBubble);
  if (time == Step::kBubble) return step.measures.bubble_ns;
  const bool lacks_bubble = time == Step::kStage || time == Step::kExposedLessReceive;
  return lacks_bubble && missed_ns > 0 ? std::max<std::int64_t>(step.ns(time) - missed_ns, 0) : step.ns(time);
}

void insert_step(sql::BatchInsert& insert, Values values, const Step& step) {
  for (std::size_t i = 0; i < step.times_us.size(); ++i)
    values.push_back(step.times_us[i] ? corrected_ns(step, static_cast<Step::Time>(i)) : sql::Value());
  const StepMeasures& measures = step.measures;
  values.insert(values.end(), {measures.dur_ns, measures.idle_preparing_ns, measures.unknown_preparing_ns,
                               value_of(measures.exchange_ns), measures.tail_ns});
  insert.add(values);
}

/// The row has the step's name in column `first`, and then the `step_columns`.
Step step_in_row(const sql::Statement& row, int first) {
  Step step;
  if (!row.is_null(first)) step.name = row.text(first);
  int column = first;
  for (std::optional<double>& time_us : step.times_us) {
    if (const std::optional<double> ns = row.real(++column)) time_us = *ns / 1000;
  }
  step.measures = {row.integer(column + 1).value_or(0),
                   row.integer(column + 2).value_or(0),
                   row.integer(column + 3).value_or(0),
                   step.ns(Step::kBubble),
                   row.integer(column + 4),
                   row.integer(column + 5).value_or(0)};
  return step;
}

/// Lists only the transports that carried data.
std::string transports_json(const Call& call) {
  JsonBuilder all;
  JsonBuilder packets;
  for (const Transport& transport : call.transports) {
    if (transport.size_mb == 0 && transport.time_ms == 0) continue;
    for (const PacketSize& packet : transport.packets)
      packets.add_json(std::to_string(scaled_decimal(packet.size_mb, 6).value_or(0)),
                       fmt::format("[{},{}]", packet.count, ns_of_ms(packet.time_ms)));
    all.add_json(transport.name,
                 fmt::format(R"({{"bytes":{},"dur_ns":{},"packets":{}}})", bytes_of_mb(transport.size_mb),
                             ns_of_ms(transport.time_ms), packets.finish()));
  }
  return all.finish();
}

void insert_call(sql::BatchInsert& insert, std::int64_t owner, std::size_t number, std::optional<Rank> rank,
                 const CallRow& row) {
  insert.add_cells(owner, number, rank, step_of(row.key), row.key.name, row.key.group,
                   class_word(row.key.is_p2p), row.start_ns, row.elapsed_ns, row.transit_ns, row.wait_ns,
                   row.sync_ns, row.idle_ns, row.bytes, row.transports);
}

void insert_ranks(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster,
                  std::span<const std::int64_t> capture_ids) {
  std::map<Rank, std::size_t> stages;
  for (std::size_t stage = 0; stage < cluster.stages.size(); ++stage) {
    for (const Rank rank : cluster.stages[stage]) stages[rank] = stage;
  }
  sql::BatchInsert& insert = catalogue.into("cluster_rank");
  for (std::size_t i = 0; i < cluster.ranks.size(); ++i) {
    const Rank rank = cluster.ranks[i];
    sql::Value capture;
    if (!cluster.is_imported()) capture = capture_ids[cluster.members[i]];
    if (cluster.capture_of_rank.contains(rank)) capture = capture_ids[cluster.capture_of_rank.at(rank)];
    insert.add_cells(id, rank, capture, stages.contains(rank) ? value_of(stages[rank]) : sql::Value());
  }
}

void insert_steps(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster) {
  sql::BatchInsert& insert = catalogue.into("cluster_step");
  const sql::Value null;
  for (const auto& [rank, step, index] : cluster.rank_steps) {
    insert_step(insert,
                {id, rank, null, value_of(step.name), index ? index->data : null,
                 index ? index->pipeline : null, index ? index->tensor : null},
                step);
  }
  for (const auto& [ranks, step] : cluster.stage_steps)
    insert_step(insert, {id, null, ranks_json(ranks), value_of(step.name), null, null, null}, step);
}

void insert_communication(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster) {
  sql::BatchInsert& groups = catalogue.into("cluster_group");
  for (const CommunicationGroup& group : cluster.groups) {
    groups.add_cells(id, text_or_null(group.hash), class_word(group.is_p2p), text_or_null(group.id),
                     text_or_null(group.name), ranks_json(group.members), ranks_json(group.observed));
  }
  for (const auto& [table, calls] : {std::pair("cluster_total", &cluster.call_totals),
                                     std::pair("imported_communication", &cluster.imported_calls)}) {
    for (std::size_t i = 0; i < calls->size(); ++i)
      insert_call(catalogue.into(table), id, i, (*calls)[i].rank, row_of((*calls)[i].call));
  }
  sql::BatchInsert& links = catalogue.into("link");
  for (const Link& link : cluster.links) {
    links.add_cells(id, step_of(link.key), link.key.name, link.key.group, link.source, link.target,
                    link.transport, link.is_sample(), text_or_null(link.call_name), bytes_of_mb(link.size_mb),
                    ns_of_ms(link.time_ms), link.gb_per_s);
  }
}

void insert_findings(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster) {
  const auto insert_delay = [&](std::string_view table, const sql::Value& ranks, const Delay& delay) {
    catalogue.into(table).add_cells(id, ranks, delay.delay_ns, delay.ratio, delay.cause(),
                                    steps_text(delay.steps), delay.judged_steps);
  };
  for (const Delay& delay : cluster.slow_ranks) insert_delay("slow_rank", delay.ranks.front(), delay);
  for (const Delay& delay : cluster.slow_stages) insert_delay("slow_stage", ranks_json(delay.ranks), delay);
  sql::BatchInsert& insert = catalogue.into("slow_link");
  for (const SlowLink& link : cluster.slow_links)
    insert.add_cells(id, link.source, link.target, link.transport, link.gb_per_s, link.typical_gb_per_s,
                     steps_text(link.steps), link.judged_steps);
}

}  // namespace

CallRow row_of(const Call& call) {
  const double start_us = call.time(Call::kStartUs);
  return {.key = call.key,
          .start_ns = start_us == 0 ? std::nullopt : std::optional(ns_of_us(start_us)),
          .elapsed_ns = ns_of_ms(call.time(Call::kElapsedMs)),
          .transit_ns = ns_of_ms(call.time(Call::kTransitMs)),
          .wait_ns = ns_of_ms(call.time(Call::kWaitMs)),
          .sync_ns = ns_of_ms(call.time(Call::kSyncMs)),
          .idle_ns = ns_of_ms(call.time(Call::kIdleMs)),
          .bytes = call.bytes(),
          .transports = transports_json(call)};
}

void create_catalogue_tables(sql::Database& catalogue) {
  catalogue.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN; {}; COMMIT", kApplicationId,
                  kStoreVersion,
                  fmt::format(kTables, fmt::arg("step", step_columns(" INTEGER")),
                              fmt::arg("call", kCallColumns), fmt::arg("delay", kDelayColumns))));
}

void insert_capture_rows(sql::Inserts& catalogue, std::int64_t id, const RankCapture& capture,
                         std::span<const CallRow> calls) {
  sql::BatchInsert& steps = catalogue.into("step");
  for (std::size_t i = 0; i < capture.steps.size(); ++i) {
    const Step& step = capture.steps[i];
    insert_step(steps, {id, value_of(i), value_of(capture.rank), value_of(step.name), value_of(step.device)},
                step);
  }
  sql::BatchInsert& insert = catalogue.into("communication");
  for (std::size_t i = 0; i < calls.size(); ++i) insert_call(insert, id, i, capture.rank, calls[i]);
}

void delete_capture_rows(sql::Database& catalogue, std::int64_t id) {
  for (const std::string_view table : {"entry", "entry_storage", "step", "communication"})
    catalogue.prepare(fmt::format("DELETE FROM {} WHERE entry = ?", table)).run(id);
}

void update_listing(sql::Database& catalogue, std::span<const RankCapture> captures,
                    std::span<const std::int64_t> capture_ids) {
  sql::Statement has_rank = catalogue.prepare("SELECT 1 FROM entry WHERE entry = ? AND rank IS ?");
  sql::Statement update =
      catalogue.prepare("UPDATE entry SET rank = ?, capture = ?, path = ? WHERE entry = ?");
  for (std::size_t i = 0; i < captures.size(); ++i) {
    const RankCapture& capture = captures[i];
    if (!has_rank.bind(capture_ids[i], capture.rank).next()) {
      for (const std::string_view table : {"step", "communication"})
        catalogue.prepare(fmt::format("UPDATE {} SET rank = ? WHERE entry = ?", table))
            .run(capture.rank, capture_ids[i]);
    }
    update.run(capture.rank, capture.capture_number, capture.path, capture_ids[i]);
  }
}

void delete_clusters(sql::Database& catalogue, bool keeps_imported) {
  const std::string_view condition =
      keeps_imported ? "WHERE cluster NOT IN (SELECT cluster FROM cluster WHERE origin = 'imported')" : "";
  for (const std::string_view table : kClusterTables)
    catalogue.execute(fmt::format("DELETE FROM {} {}", table, condition));
}

void replace_steps_and_delays(sql::Database& catalogue, std::int64_t id, const Cluster& cluster) {
  for (const std::string_view table : {"cluster_step", "slow_rank", "slow_stage"})
    catalogue.prepare(fmt::format("DELETE FROM {} WHERE cluster = ?", table)).run(id);
  sql::Inserts inserts(catalogue);
  insert_steps(inserts, id, cluster);
  insert_findings(inserts, id, {.slow_ranks = cluster.slow_ranks, .slow_stages = cluster.slow_stages});
  inserts.flush();
}

void add_measure_columns(sql::Database& catalogue) {
  for (const std::string_view table : {"step", "cluster_step"}) {
    for (const std::string_view column : kMeasureColumns)
      catalogue.execute(fmt::format("ALTER TABLE {} ADD COLUMN {} INTEGER", table, column));
  }
}

void insert_cluster(sql::Inserts& catalogue, std::int64_t id, const Cluster& cluster,
                    std::span<const std::int64_t> capture_ids) {
  catalogue.into("cluster").add_cells(id, cluster.origin(), text_or_null(cluster.imported_from),
                                      text_or_null(cluster.distributed_args));
  insert_ranks(catalogue, id, cluster, capture_ids);
  insert_steps(catalogue, id, cluster);
  insert_communication(catalogue, id, cluster);
  insert_findings(catalogue, id, cluster);
}

std::vector<RankStep> select_rank_steps(sql::Database& catalogue, std::optional<std::int64_t> cluster) {
  std::vector<RankStep> steps;
  sql::Statement row = catalogue.prepare(fmt::format(
      "SELECT rank, dp_index, pp_index, tp_index, step, {} FROM cluster_step JOIN cluster USING (cluster) "
      "WHERE ifnull(cluster = ?, origin = 'imported') AND rank IS NOT NULL",
      step_columns("")));
  for (row.bind(cluster); row.next();) {
    RankStep& step = steps.emplace_back(RankStep{row.integer(0).value_or(0), step_in_row(row, 4)});
    if (!row.is_null(2))
      step.index = {row.integer(1).value_or(0), *row.integer(2), row.integer(3).value_or(0)};
  }
  return steps;
}

std::vector<StageStep> select_stage_steps(sql::Database& catalogue, std::int64_t cluster) {
  std::vector<StageStep> steps;
  sql::Statement row = catalogue.prepare(fmt::format(
      "SELECT stage_ranks, step, {} FROM cluster_step WHERE cluster = ? AND rank IS NULL", step_columns("")));
  for (row.bind(cluster); row.next();) steps.push_back({parse_ranks(row.text(0)), step_in_row(row, 1)});
  return steps;
}

std::vector<Ranks> select_stages(sql::Database& catalogue, std::int64_t cluster) {
  std::vector<Ranks> stages;
  sql::Statement row = catalogue.prepare(
      "SELECT group_concat(rank) FROM cluster_rank WHERE cluster = ? AND stage IS NOT NULL GROUP BY stage "
      "ORDER BY stage");
  for (row.bind(cluster); row.next();) stages.push_back(parse_ranks(row.text(0)));
  return stages;
}

void select_findings(sql::Database& catalogue, std::int64_t id, Cluster& cluster) {
  for (const auto& [table, delays] :
       {std::pair("slow_rank", &cluster.slow_ranks), std::pair("slow_stage", &cluster.slow_stages)}) {
    sql::Statement row =
        catalogue.prepare(fmt::format("SELECT * FROM {} WHERE cluster = ? ORDER BY rowid", table));
    for (row.bind(id); row.next();) {
      delays->push_back({parse_ranks(row.text(1)), row.integer(2).value_or(0), row.real(3).value_or(1),
                         row.text(4) == "compute", steps_in(row.text(5)),
                         static_cast<std::size_t>(row.integer(6).value_or(0))});
    }
  }
  sql::Statement row = catalogue.prepare("SELECT * FROM slow_link WHERE cluster = ? ORDER BY rowid");
  for (row.bind(id); row.next();) {
    cluster.slow_links.push_back({row.integer(1).value_or(0), row.integer(2).value_or(0),
                                  std::string(row.text(3)), row.real(4).value_or(0), row.real(5).value_or(0),
                                  steps_in(row.text(6)),
                                  static_cast<std::size_t>(row.integer(7).value_or(0))});
  }
}

}  // namespace ascendtool::profile
