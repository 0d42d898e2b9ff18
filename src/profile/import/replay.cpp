#include "profile/import/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text/text.h"
#include "profile/read/database/kernel_rows.h"
#include "profile/store/block_reader.h"

namespace ascendtool::profile {
namespace {

/// Copies the events of a rank file to a timeline. Texts and arguments keep their numbers.
class EventReplay {
 public:
  EventReplay(const std::string& path, TimelineWriter& timeline, Source source)
      : old_(path), blocks_(path), timeline_(timeline), is_database_(source == Source::kDatabase) {}

  void copy(bool keeps_overlap) {
    for (const std::string& text : old_.texts()) timeline_.file().add_text(text);
    copy_arguments();
    for (auto row = old_.rows(Table::kLane); row && row->next();) {
      if (keeps_overlap || text_at(*row, 1) != kOverlapProcess) copy_lane(*row);
    }
    for (auto row = old_.rows(Table::kCounterSeries); row && row->next();) {
      const std::uint32_t id =
          timeline_.counter_id(copy_process(*row), text_at(*row, 6), text_at(*row, 7), text_at(*row, 8));
      blocks_.for_each<SampleItem>({row->integer(0).value_or(0)}, {}, 0, [&](const SampleItem& sample) {
        timeline_.add_sample(id, sample.ts_ns, sample.value);
      });
    }
    for (sql::Statement block = old_.blocks(BlockKind::kFlows, {}, {}, {}); block.next();) {
      for (const FlowItem& flow : decode_block<FlowItem>(old_.block_data(block.integer(2).value_or(0))))
        copy_flow(checked_text(block.integer(0).value_or(0)), flow);
    }
  }

 private:
  std::string_view text_at(const sql::Statement& row, int column) {
    return old_.text(row.integer(column).value_or(0));
  }

  std::uint32_t checked_text(std::int64_t id) {
    old_.text(id);
    return static_cast<std::uint32_t>(id);
  }

  void copy_arguments() {
    for (sql::Statement block = old_.argument_blocks(); block.next();) {
      const std::string bytes = decompress(block.text(1));
      std::uint32_t count = 0;
      for (ByteReader in(bytes); !in.empty(); ++count) in.text();
      if (timeline_.file().add_argument_block(block.text(1), count) != block.integer(0)) fail_damaged_store();
    }
  }

  /// The tables of lanes and of counters both have the process in their columns 1 to 5.
  std::uint32_t copy_process(const sql::Statement& row) {
    const std::uint32_t id = timeline_.process_id(text_at(row, 2));
    timeline_.processes()[id] = {std::string(text_at(row, 2)), std::string(text_at(row, 1)),
                                 std::string(text_at(row, 3)), row.integer(4), row.integer(5)};
    return id;
  }

  void copy_lane(const sql::Statement& row) {
    const std::int64_t old_id = row.integer(0).value_or(0);
    const std::uint32_t id = lanes_[old_id] = timeline_.lane_id(copy_process(row), text_at(row, 7));
    timeline_.lanes()[id].name = text_at(row, 6);
    timeline_.lanes()[id].order = row.integer(8);
    const bool has_tasks = is_database_ && role_of_names(text_at(row, 1), "") == Role::kStream;
    for (sql::Statement block = old_.blocks(BlockKind::kSlices, {old_id, old_id}, {}, {}); block.next();) {
      for (const SliceItem& slice : decode_block<SliceItem>(old_.block_data(block.integer(2).value_or(0))))
        timeline_.add(Slice{slice.start_ns, slice.dur_ns, id,
                            has_tasks ? name_of_task(slice) : checked_text(slice.name),
                            checked_text(slice.category), static_cast<std::uint32_t>(slice.arguments)});
    }
  }

  /// Version 1 gave the tasks of a communication call the name of the call.
  std::uint32_t name_of_task(const SliceItem& slice) {
    const std::string_view name = old_.text(slice.name);
    if (!name.starts_with("hcom_") || is_kernel_of_collective(name)) return checked_text(slice.name);
    arguments_.parse(old_.arguments(slice.arguments).value_or(""));
    return timeline_.file().add_text(arguments_.text("Task Type"));
  }

  void copy_flow(std::uint32_t category, const FlowItem& flow) {
    ++flow_count_;
    for (const FlowEnd* const end : {&flow.from, &flow.to}) {
      const auto slice = blocks_.last_at_or_before<SliceItem>({end->lane, end->depth}, end->slice_start_ns);
      if (!slice || !lanes_.contains(end->lane)) fail_damaged_store();
      timeline_.add(
          FlowPoint{end->ts_ns, flow_count_, slice->dur_ns, lanes_[end->lane], category, end == &flow.to});
    }
  }

  RankReader old_;
  BlockReader blocks_;
  TimelineWriter& timeline_;
  bool is_database_;
  std::map<std::int64_t, std::uint32_t> lanes_;
  SliceArguments arguments_;
  std::uint64_t flow_count_ = 0;
};

/// `texts` keeps the new names and values.
void convert_metrics(std::vector<ExtraCell>& extras, std::deque<std::string>& texts) {
  texts.clear();
  // Version 1 gave each run of a kernel in a graph the metrics of all its runs. They cannot be told apart.
  if (!extras.empty() && std::ranges::count(extras, extras.front().name, &ExtraCell::name) > 1)
    extras.clear();
  for (ExtraCell& cell : extras) {
    const MetricForm form = csv_form_of_metric(cell.name);
    cell = {texts.emplace_back(form.name),
            texts.emplace_back(fmt::format("{}", parse_real(cell.value).value_or(0) / form.divisor))};
  }
}

void copy_rows(RankReader& old, const TableSchema& schema, CaptureBuilder& builder) {
  std::optional<sql::Statement> row = old.rows(schema.table);
  if (!row) return;
  const bool has_kernels = schema.table == Table::kKernel || schema.table == Table::kCommunicationKernel;
  const bool is_database = builder.capture().source == Source::kDatabase;
  const int columns =
      std::min<int>(row->column_count() - (schema.is_from_csv() ? 2 : 1), std::ssize(schema.columns));
  std::vector<sql::Value> cells(schema.columns.size());
  std::deque<std::string> texts;
  while (row->next()) {
    for (int i = 0; i < columns; ++i)
      cells[i] = schema.columns[i].is_text() && !row->is_null(i) ? old.text(*row->integer(i)) : row->value(i);
    std::vector<ExtraCell> extras = old.extras(schema.is_from_csv() ? row->text(columns) : "");
    if (has_kernels && is_database) {
      convert_metrics(extras, texts);
      // Version 1 took the step from the kernel's own start, not from its launch.
      if (!builder.marks().empty()) cells[KernelColumn::kStep] = {};
    }
    has_kernels ? builder.kernels().add(cells, extras) : builder.tables().add(schema.table, cells, extras);
  }
}

/// Version 1 did not record that it had derived a step from the timeline.
bool has_derived_steps(const RankCapture& capture) {
  return capture.timeline && capture.timeline->slices_by_process.contains(std::string(kOverlapProcess)) &&
         std::ranges::all_of(capture.steps, [](const Step& step) {
           return !step.name && step.times_us[Step::kPreparing] == 0;
         });
}

}  // namespace

CaptureReadResult replay_rank_file(const std::string& path, const RankCapture& capture,
                                   std::vector<Call> calls, const CaptureBuilder::Options& options,
                                   Workers& workers) {
  RankReader old(path);
  const bool is_database = capture.source == Source::kDatabase;
  const bool has_table =
      is_database || old.row_count(Table::kKernel) + old.row_count(Table::kCommunicationKernel) > 0;
  const std::ptrdiff_t known_calls = std::ssize(calls);
  CaptureBuilder builder(capture, options);
  builder.calls() = std::move(calls);
  if (has_derived_steps(capture)) builder.capture().steps.clear();
  EventReplay(path, builder.timeline(), capture.source).copy(!is_database || options.is_timeline_only);
  builder.end_events(
      workers, has_table ? CaptureBuilder::Kernels::kFromTable : CaptureBuilder::Kernels::kFromTimeline);
  for (const TableSchema& schema : table_schemas()) {
    if (!schema.has(kFromTimeline)) copy_rows(old, schema, builder);
  }
  CaptureReadResult result = std::move(builder).finish();
  result.calls.erase(result.calls.begin(), result.calls.begin() + known_calls);
  // The rows do not show these as fully as the record does.
  if (capture.memory) result.capture.memory = capture.memory;
  if (known_calls > 0)
    std::tie(result.capture.communication, result.capture.call_totals) =
        std::tie(capture.communication, capture.call_totals);
  if (capture.timeline && result.capture.timeline)
    result.capture.timeline->loose_flow_ends = capture.timeline->loose_flow_ends;
  return result;
}

}  // namespace ascendtool::profile
