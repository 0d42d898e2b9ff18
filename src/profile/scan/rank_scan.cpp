#include "profile/scan/rank_scan.h"

#include <algorithm>
#include <set>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/store/sorter.h"

namespace ascendtool::profile {
namespace {

constexpr std::size_t kTasksInMemory = 1 << 19;

/// Returns the samples of the AI Core's clock in order. The profiler writes one only when the clock changes.
std::vector<SampleItem> read_clock(RankReader& file, std::int64_t device) {
  const TableSchema& schema = schema_of(Table::kCounterSeries);
  std::vector<SampleItem> samples;
  for (std::optional<sql::Statement> row = file.rows(Table::kCounterSeries); row && row->next();) {
    const auto cell = [&](std::string_view column) {
      return row->integer(static_cast<int>(schema.index(column)));
    };
    if (file.text(cell("name").value_or(0)) != "AI Core Freq" ||
        (device >= 0 && cell("device").value_or(device) != device))
      continue;
    const std::int64_t series = cell("series").value_or(0);
    for (sql::Statement block = file.blocks(BlockKind::kSamples, {series, series}, {}, {}); block.next();) {
      const std::vector<SampleItem> items =
          decode_block<SampleItem>(file.block_data(block.integer(2).value_or(0)));
      samples.insert(samples.end(), items.begin(), items.end());
    }
    break;
  }
  return samples;
}

std::int64_t count_sync_batch_norms(RankReader& file) {
  std::int64_t count = 0;
  StoredNumbers(file, Table::kSliceTotal, {"name", "count"}).for_each([&](StoredNumbers::Row row) {
    if (equal_ignoring_case(file.text(std::max<std::int64_t>(row[0], 0)), "SyncBatchNorm")) count += row[1];
  });
  return count;
}

/// Walks through the tasks of one device in the order of their starts.
class Sweep {
 public:
  /// `steps` has the numbered steps that tasks belong to. Without any, all tasks are one step, which begins
  /// `lead_ns` before the first.
  Sweep(RankScan& scan, RankReader& file, std::map<std::int64_t, const Step*> steps, std::int64_t lead_ns,
        std::int64_t device)
      : scan_(scan),

        steps_(std::move(steps)),
        lead_ns_(lead_ns),
        host_(file),
        idle_(host_),
        chains_(scan.groups, scan.rates),
        clock_(read_clock(file, device)) {
    scan.uses.resize(scan.groups.size());
    scan.has_host = !host_.empty();
    scan.has_framework = host_.has_framework();
  }

  void add(const Task& task) {
    if (task.kind == Task::kHostCopy || task.kind == Task::kDeviceCopy)
      return idle_.add_copy(task, busy_until_ns_);
    if (!enter_step(task)) return;
    add_exposed_until(task.time.start_ns);
    const IdleClassifier::LaunchCost launch = add_gap_until(task.time.start_ns, &task);
    busy_until_ns_ = std::max(busy_until_ns_, task.time.end_ns);
    scan_.has_sources = scan_.has_sources || task.origin.source != 0;
    const bool is_exchange =
        task.kind == Task::kKernel && scan_.groups[task.group].cost.operation == Operation::kExchange;
    task.kind == Task::kCall || is_exchange ? add_call(task) : add_kernel(task, launch);
  }

  /// Returns the time that the steps cover.
  double finish() {
    add_exposed_until(busy_until_ns_);
    if (has_begun_ && !steps_.empty()) add_gap_until(step_end_ns_, nullptr);
    scan_.idle = std::move(idle_.times());
    scan_.chains = std::move(chains_).finish();
    return has_begun_ ? static_cast<double>(busy_until_ns_ - first_ns_) - skipped_ns_ : 0;
  }

 private:
  static constexpr std::int64_t kEarliest = -2 * kLargestNs;

  void begin_at(std::int64_t ns) {
    if (has_begun_) skipped_ns_ += static_cast<double>(std::max<std::int64_t>(ns - busy_until_ns_, 0));
    if (!std::exchange(has_begun_, true)) first_ns_ = ns;
    busy_until_ns_ = std::max(busy_until_ns_, ns);
  }

  /// Returns false for a task that lies outside all steps.
  bool enter_step(const Task& task) {
    if (steps_.empty()) {
      if (!has_begun_) begin_at(task.time.start_ns - lead_ns_);
      return true;
    }
    if (has_begun_ && task.step == step_) return true;
    const auto step = steps_.find(task.step);
    if (step == steps_.end()) return has_begun_ && task.time.start_ns < step_end_ns_;
    if (has_begun_ && task.step < step_) return true;
    const std::int64_t start_ns = task.time.start_ns - step->second->measures.idle_preparing_ns;
    // A gap that reaches from one step into the next has one story, so it is cut only where time is left out.
    constexpr std::int64_t kRoundingNs = 100'000;
    if (!has_begun_ || start_ns > step_end_ns_ + kRoundingNs) {
      if (has_begun_) add_gap_until(step_end_ns_, nullptr);
      begin_at(start_ns);
    }
    chains_.end_step();
    step_ = task.step;
    step_end_ns_ = start_ns + step->second->measures.dur_ns;
    return true;
  }

  IdleClassifier::LaunchCost add_gap_until(std::int64_t ns, const Task* next) {
    if (ns <= busy_until_ns_) return {};
    add_exposed_until(busy_until_ns_);
    return idle_.add_gap({{std::exchange(busy_until_ns_, ns), ns}, last_kernel_, next, exposed_until_ns_});
  }

  /// Where calls overlap, the one that ends last keeps the device from going on.
  void add_exposed_until(std::int64_t ns) {
    const Interval exposed{std::max(exposed_until_ns_, computing_until_ns_), std::min(ns, calls_until_ns_)};
    const std::int64_t start_ns = std::max(exposed.start_ns, call_since_ns_);
    if (exposed.end_ns <= start_ns) return;
    if (last_call_) {
      scan_.calls[*last_call_].exposed_ns += exposed.end_ns - start_ns;
    } else {
      scan_.exchange_ns += static_cast<double>(exposed.end_ns - start_ns);
    }
    exposed_until_ns_ = exposed.end_ns;
  }

  void add_call(const Task& task) {
    const bool is_call = task.kind == Task::kCall;
    if (is_call) scan_.calls.push_back({task.time});
    if (task.time.end_ns <= calls_until_ns_) return;
    call_since_ns_ = task.time.start_ns;
    calls_until_ns_ = task.time.end_ns;
    last_call_ = is_call ? std::optional(scan_.calls.size() - 1) : std::nullopt;
  }

  void add_kernel(const Task& task, IdleClassifier::LaunchCost launch) {
    const std::int64_t own_ns =
        std::max<std::int64_t>(task.time.end_ns - std::max(task.time.start_ns, computing_until_ns_), 0);
    computing_until_ns_ = std::max(computing_until_ns_, task.time.end_ns);
    last_kernel_ = task;
    GroupUse& use = scan_.uses[task.group];
    use.ns += static_cast<double>(task.dur_ns());
    use.own_ns += static_cast<double>(own_ns);
    use.calls += task.is_helper ? 0 : 1;
    if (use.kernels++ == 0 || task.dur_ns() > use.longest.end_ns - use.longest.start_ns)
      std::tie(use.longest, use.origin) = std::pair(task.time, task.origin);
    chains_.add(task.stream, {task.time, own_ns, launch, task.group, task.origin});
    if (clock_.empty()) return;
    while (sample_ + 1 < clock_.size() && clock_[sample_ + 1].ts_ns <= task.time.start_ns) ++sample_;
    if (clock_[sample_].value > 0) scan_.ns_by_mhz[clock_[sample_].value] += static_cast<double>(own_ns);
  }

  RankScan& scan_;

  std::map<std::int64_t, const Step*> steps_;
  std::int64_t lead_ns_;
  HostTimeline host_;
  IdleClassifier idle_;
  ChainFinder chains_;
  std::vector<SampleItem> clock_;
  std::size_t sample_ = 0;

  bool has_begun_ = false;
  std::int64_t first_ns_ = 0;
  double skipped_ns_ = 0;  // between steps that do not follow each other
  std::int64_t step_ = 0;
  std::int64_t step_end_ns_ = 0;
  std::int64_t busy_until_ns_ = kEarliest;
  std::int64_t computing_until_ns_ = kEarliest;
  std::int64_t call_since_ns_ = kEarliest;
  std::int64_t calls_until_ns_ = kEarliest;
  std::int64_t exposed_until_ns_ = kEarliest;
  Task last_kernel_;
  std::optional<std::size_t> last_call_;  // none for an exchange
};

/// Holds what must be known about all tasks before the sweep.
struct TaskSurvey {
  std::map<std::int32_t, double> ns_by_device;
  std::int64_t kernels = 0;
  std::int64_t kernels_with_step = 0;
  std::set<std::int64_t> steps;

  void add(const Task& task) {
    if (task.kind != Task::kKernel) return;
    ns_by_device[task.device] += static_cast<double>(task.dur_ns());
    ++kernels;
    if (task.step == Task::kUnknown) return;
    ++kernels_with_step;
    steps.insert(steps.end(), task.step);
  }

  std::optional<std::int64_t> device_among_several() const {
    if (ns_by_device.size() < 2) return std::nullopt;
    return std::ranges::max_element(ns_by_device, {}, [](const auto& one) { return one.second; })->first;
  }
};

std::vector<const Step*> steps_of_device(std::span<const Step> steps, std::optional<std::int64_t> device) {
  if (!device && !steps.empty()) device = steps.front().device;
  std::vector<const Step*> own;
  for (const Step& step : steps) {
    if (step.measures.dur_ns > 0 && (!step.device || step.device == device)) own.push_back(&step);
  }
  return own;
}

void set_step_length(const std::vector<const Step*>& steps, double covered_ns, RankScan& scan) {
  double sum_ns = 0;
  for (const Step* const step : steps) sum_ns += static_cast<double>(step->measures.dur_ns);
  scan.step_ns = steps.empty() ? covered_ns : sum_ns / static_cast<double>(steps.size());
  // Kernels without step numbers may cover more time than the step table does.
  if (scan.step_ns > 0) scan.steps = std::max(sum_ns, covered_ns) / scan.step_ns;
}

}  // namespace

RankScan scan_rank(const std::string& rank_file, std::span<const Step> steps) {
  RankScan scan{.has_steps = has_named_step(steps)};
  if (rank_file.empty()) {
    set_step_length(steps_of_device(steps, std::nullopt), 0, scan);
    return scan;
  }
  RankReader file(rank_file);
  TaskTable table(file);
  Sorter<Task> tasks({temporary_folder(), kTasksInMemory});
  TaskSurvey survey;
  table.read([&](const Task& task) {
    survey.add(task);
    tasks.add(task);
  });
  tasks.finish();
  table.describe_groups();
  scan.groups = std::move(table.groups());
  scan.rates = rates_of(scan.groups);
  scan.device = survey.device_among_several();
  scan.has_starts = !table.lacks_starts();

  const std::vector<const Step*> own = steps_of_device(steps, scan.device);
  std::map<std::int64_t, const Step*> numbered;
  for (const Step* const step : own) {
    if (step->number() && scan.has_starts && 2 * survey.kernels_with_step > survey.kernels)
      numbered[*step->number()] = step;
  }
  Sweep sweep(scan, file, std::move(numbered), own.empty() ? 0 : own.front()->measures.idle_preparing_ns,
              scan.device.value_or(-1));
  while (scan.has_kernels() && !tasks.empty()) {
    const Task task = tasks.pop_front();
    if (!scan.device || task.device < 0 || task.device == scan.device) sweep.add(task);
  }
  set_step_length(own, sweep.finish(), scan);
  // A kernel table without a step table still numbers its steps.
  if (own.empty() && survey.kernels_with_step == survey.kernels && !survey.steps.empty()) {
    scan.steps = static_cast<double>(survey.steps.size());
    scan.step_ns /= scan.steps;
    scan.has_steps = true;
  }
  scan.sync_batch_norms = count_sync_batch_norms(file);
  scan.texts = file.texts();
  return scan;
}

}  // namespace ascendtool::profile
