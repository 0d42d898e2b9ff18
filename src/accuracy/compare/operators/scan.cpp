#include "accuracy/compare/operators/scan.h"

#include <algorithm>

#include "accuracy/compare/operators/comparison.h"
#include "accuracy/compare/operators/run.h"
#include "accuracy/diagnosis/gate/gate.h"
#include "accuracy/diagnosis/nan_search.h"
#include "accuracy/dump/operator_dump.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/network_rows.h"
#include "accuracy/metrics/result_fields.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"
#include "tensor/align.h"

namespace ascendtool::dump {

ASCENDTOOL_ALL_FIELDS(ConvertedTensor, dump_path, path, real_name)
ASCENDTOOL_ALL_FIELDS(DumpEntry, stem, type, timestamp, paths, may_be_sharded, earlier_paths, converted)

std::vector<std::string> input_files(const DumpEntry& entry) { return entry.main_files(); }

}  // namespace ascendtool::dump

namespace ascendtool::compare::operators {

ASCENDTOOL_ALL_FIELDS(ScannedTensor, direction, index, type, stored_shape, counts)

struct ScannedDump {
  std::vector<ScannedTensor> tensors;
  std::size_t scanned = 0;  ///< the tensors of all the operator's runs
  bool has_untyped = false;
  bool has_unjoined = false;
  std::vector<FileError> unreadable;
};
ASCENDTOOL_ALL_FIELDS(ScannedDump, tensors, scanned, has_untyped, has_unjoined, unreadable)

namespace {

constexpr diagnosis::OmissionCause kUntypedDump{
    GapKind::kUnjudged,
    "the dump of {} holds bytes without a type; give --dtype with a type that fits their size"};
constexpr diagnosis::OmissionCause kUnjoinedDump{GapKind::kUnjudged, "the shards of {} cannot be joined"};

/// Reading in storage order is faster, so the padding is left out only where something was found.
metrics::AbnormalCounts count_without_padding(const StoredTensor& tensor, Workers& workers) {
  const metrics::AbnormalCounts stored = metrics::count_abnormal(tensor.view, workers);
  if (!stored.any() || is_plain(tensor.format.value_or(Format::kND))) return stored;
  const std::optional<LogicalTensor> restored = restore(tensor, {&tensor.original_shape, 1}, std::nullopt);
  return restored ? metrics::count_abnormal(restored->view, workers) : stored;
}

std::vector<ScannedTensor> scan_run(const dump::OperatorDump& run, Workers& workers, ScannedDump& scanned) {
  std::vector<ScannedTensor> found;
  for (const Direction direction : {Direction::kInput, Direction::kOutput}) {
    const std::vector<StoredTensor>& tensors = direction == Direction::kInput ? run.inputs : run.outputs;
    for (std::uint32_t i = 0; i < tensors.size(); ++i) {
      const StoredTensor& tensor = tensors[i];
      if (tensor.is_untyped) {
        scanned.has_untyped = true;
      } else if (tensor.skip_reason.empty()) {
        found.push_back(
            {direction, i, tensor.view.type, tensor.view.shape, count_without_padding(tensor, workers)});
      } else if (direction == Direction::kOutput && !tensor.is_empty() && !tensor.is_opaque) {
        scanned.has_unjoined = true;
      }
    }
  }
  scanned.scanned += found.size();
  return found;
}

/// An operator may have run several times. Its first abnormal run stands for it, or else its last.
ScannedDump scan_entry(dump::DumpEntry entry, const dump::ReadOptions& options, Workers& workers) {
  ScannedDump scanned;
  for (bool has_run = true; has_run;) {
    dump::OperatorDump run;
    try {
      run = dump::read_operator_dump(entry, options);
      std::ranges::copy(run.damage, std::back_inserter(scanned.unreadable));
      std::vector<ScannedTensor> found = scan_run(run, workers, scanned);
      const auto is_abnormal = [](const ScannedTensor& tensor) { return tensor.counts.any(); };
      if (scanned.tensors.empty() || std::ranges::any_of(found, is_abnormal))
        scanned.tensors = std::move(found);
    } catch (const FileError& error) {
      scanned.unreadable.push_back(error);
    }
    has_run = dump::drop_latest_run(entry, run);
  }
  return scanned;
}

/// The operators of a run in execution order, each with its dump or with null.
struct ScanPlan {
  std::vector<OperatorInfo> operators;
  std::vector<const dump::DumpEntry*> dumps;
};

/// Without a network, the dumps' timestamps give the order.
ScanPlan plan_scan(const dump::DumpFolder& folder, const Request& request, Workers& workers) {
  ScanPlan plan;
  if (request.network_path.empty()) {
    for (const dump::DumpEntry& entry : folder.dumps()) {
      plan.operators.push_back({entry.stem, entry.type});
      plan.dumps.push_back(&entry);
    }
    return plan;
  }
  plan.operators = describe_operators(
      mapping::read_network(request.network_path, request.reading.keep_slices, workers), folder);
  for (const OperatorInfo& op : plan.operators) plan.dumps.push_back(folder.find_dump(op.name));
  return plan;
}

bool has_scanned_output(const ScannedOperator& op) {
  return !op.tensors.empty() && op.tensors.back().direction == Direction::kOutput;
}

/// The result still has the operators without tensors, so that it can be read beside the plan.
Scan run_scan(const ScanPlan& plan, const dump::ReadOptions& options, Job& job) {
  std::vector<dump::DumpEntry> entries;
  for (const dump::DumpEntry* entry : plan.dumps) {
    if (entry != nullptr) entries.push_back(*entry);
  }
  std::vector<ScannedDump> dumps = map_shared(
      job, entries, [&](const dump::DumpEntry& entry) { return scan_entry(entry, options, job.workers); },
      job.progress);

  Scan scan;
  std::vector<diagnosis::Omission>& omissions = scan.omissions;
  auto next = dumps.begin();
  for (std::size_t i = 0; i < plan.operators.size(); ++i) {
    ScannedOperator& op =
        scan.operators.emplace_back(ScannedOperator{plan.operators[i].name, plan.operators[i].type});
    if (plan.operators[i].lacks_dump) omissions.push_back({diagnosis::kNotInTarget, op.name});
    if (plan.dumps[i] == nullptr) continue;
    ScannedDump& dump = *next++;
    std::ranges::copy(dump.unreadable, std::back_inserter(scan.unreadable));
    if (dump.has_untyped) omissions.push_back({kUntypedDump, op.name});
    if (dump.has_unjoined) omissions.push_back({kUnjoinedDump, op.name});
    op.tensors = std::move(dump.tensors);
    op.has_known_inputs = !plan.operators[i].producers.empty() ||
                          std::ranges::count(op.tensors, Direction::kInput, &ScannedTensor::direction) > 0;
    scan.scanned += dump.scanned;
    for (const ScannedTensor& tensor : op.tensors) scan.abnormal += tensor.counts.any() ? 1 : 0;
  }
  diagnosis::add_unreadable(scan.unreadable, omissions);
  // A dump of a crash has only inputs. With a NaN in them, the lack of outputs is not what the user must
  // hear.
  if (omissions.empty() && scan.abnormal == 0 && std::ranges::none_of(scan.operators, has_scanned_output))
    omissions.push_back({diagnosis::kNoOutputInTarget, "any operator"});
  return scan;
}

/// Shows a scan as a Comparison whose pairs have no goldens.
class ScanComparison : public diagnosis::Comparison {
 public:
  ScanComparison(const ScanPlan& plan, const Scan& scan) : scan_(scan) {
    steps = steps_of(plan.operators);
    omissions = scan.omissions;
    for (diagnosis::StepIndex step = 0; step < steps.size(); ++step) {
      for (const ScannedTensor& tensor : scan.operators[step].tensors) {
        add({.step = step,
             .index = tensor.index,
             .role =
                 tensor.direction == Direction::kInput ? diagnosis::Role::kInput : diagnosis::Role::kOutput,
             .is_abnormal = tensor.counts.any()});
      }
    }
  }

  diagnosis::Place place_of(std::size_t pair) const override {
    return {pair, operator_of(pair).tensor_name(tensor_of(pair))};
  }

  std::vector<diagnosis::Incident> incidents_of(diagnosis::Event /*overflow*/) const override {
    std::vector<diagnosis::Incident> incidents;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (pairs[i].is_abnormal)
        incidents.push_back(
            {place_of(i), describe_counts(tensor_of(i).counts), operator_of(i).is_source ? 1.0 : 0.0});
    }
    return incidents;
  }

 private:
  const ScannedOperator& operator_of(std::size_t pair) const { return scan_.operators[pairs[pair].step]; }
  const ScannedTensor& tensor_of(std::size_t pair) const {
    return operator_of(pair).tensors[pair - steps[pairs[pair].step].first_pair];
  }

  const Scan& scan_;
};

void diagnose(const ScanPlan& plan, const dump::DumpFolder& folder, const Request& request, Scan& scan,
              Job& job) {
  const ScanComparison comparison(plan, scan);
  const std::vector<diagnosis::NanRole> roles = trace_nans(comparison).roles;
  for (std::size_t i = 0; i < roles.size(); ++i)
    scan.operators[i].is_source = roles[i] == diagnosis::NanRole::kCreates;
  if (request.gates.fail_on.empty()) return;
  diagnosis::Gate gate(request.gates, {{diagnosis::Event::kOverflow}});
  for (const Gap& gap : mapping::nameless_gaps({&folder})) gate.add_gap(gap);
  gate.judge(comparison, nullptr);
  scan.gate = std::move(gate).finish(job);
}

void check_scan_request(const Request& request) {
  for (const std::string& list : request.gates.fail_on) {
    if (diagnosis::parse_events(list, "--fail-on", kEvents) != std::set{diagnosis::Event::kOverflow}) {
      fail("--fail-on {} needs goldens (-g); without them the only gate is --fail-on overflow", list);
    }
  }
  if (is_folder(request.network_path)) {
    fail("a folder for -f selects batch mode, which needs goldens (-g){}",
         dump::suggest_file("-f", request.network_path, mapping::is_network_name));
  }
  if (!path_exists(request.target_path) || is_folder(request.target_path)) return;
  fail_file(request.target_path, "is a file: {}, or look into it with `ascendtool inspect`",
            dump::parse_device_name(file_name_of(request.target_path))
                ? "scan its folder with -m " + parent_of(request.target_path)
                : "compare it with another through -g");
}

[[noreturn]] void fail_nothing_scanned(const Request& request, const Scan& scan) {
  std::string cause = request.network_path.empty()
                          ? "its dumps hold no values"
                          : "it has no dump with values of any operator in " + request.network_path;
  for (const Gap& gap : diagnosis::gaps_of(scan.omissions)) {
    if (gap.kind == GapKind::kUnjudged) cause = gap.cause;
  }
  if (!scan.unreadable.empty()) cause = scan.unreadable.front().what();
  fail_file(request.target_path, "nothing was scanned: {}", cause);
}

}  // namespace

std::string ScannedOperator::tensor_name(const ScannedTensor& tensor) const {
  return mapping::Port{tensor.direction, tensor.index}.name_in(name);
}

bool ScannedOperator::has_abnormal(Direction direction) const {
  return std::ranges::any_of(tensors, [&](const ScannedTensor& tensor) {
    return tensor.direction == direction && tensor.counts.any();
  });
}

const ScannedOperator* Scan::first_source() const {
  const auto found = std::ranges::find_if(operators, &ScannedOperator::is_source);
  return found == operators.end() ? nullptr : &*found;
}

std::string describe_counts(const metrics::AbnormalCounts& counts) {
  std::vector<std::string> parts;
  if (counts.nan > 0) parts.push_back(fmt::format("{} NaN", counts.nan));
  if (counts.infinite > 0) parts.push_back(fmt::format("{} Inf", counts.infinite));
  if (counts.saturated > 0) parts.push_back(fmt::format("{} saturated", counts.saturated));
  return join(parts, ", ");
}

Scan scan_dumps(const Request& request, Job& job) {
  check_scan_request(request);
  dump::DumpFolder given(request.target_path, request.reading);
  if (given.has_arrays() && dump::find_dump_directories(given.path()).empty()) {
    throw FileError(given.path(),
                    "holds host arrays: compare them with others through -g, or look into them with "
                    "`ascendtool inspect`");
  }
  const dump::DumpFolder folder = mapping::find_target_dumps(std::move(given), request, job);
  const ScanPlan plan = plan_scan(folder, request, job.workers);
  Scan scan = run_scan(plan, request.reading, job);
  stop_worker_processes(job);
  if (scan.scanned == 0) fail_nothing_scanned(request, scan);

  diagnose(plan, folder, request, scan, job);
  std::erase_if(scan.operators, [](const ScannedOperator& op) { return op.tensors.empty(); });
  return scan;
}

void serve_scan(const Request& request, Job& job) {
  serve_shared<dump::DumpEntry>(
      job, [&](const dump::DumpEntry& entry) { return scan_entry(entry, request.reading, job.workers); });
}

}  // namespace ascendtool::compare::operators
