#include "accuracy/compare/scan.h"

#include <algorithm>

#include "accuracy/compare/gate/findings.h"
#include "accuracy/compare/gate/gates.h"
#include "accuracy/compare/pairing/folders.h"
#include "accuracy/compare/pairing/network_rows.h"
#include "accuracy/dump/path_hints.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

struct ScanItem {
  ScannedOperator op;
  const dump::DumpEntry* entry = nullptr;
  std::vector<Source> producers;  ///< as positions among the items
  std::optional<FileError> unreadable;
};

std::vector<ScanItem> items_by_time(const dump::DumpFolder& folder) {
  std::vector<ScanItem> items;
  for (const dump::DumpEntry& entry : folder.dumps()) items.push_back({{entry.stem, entry.type}, &entry});
  return items;
}

std::vector<ScanItem> items_by_sequence(const dump::DumpFolder& folder, const mapping::Network& network) {
  const std::vector<std::size_t> positions = execution_positions(network);
  std::vector<ScanItem> items;
  for (const std::size_t index : network.execution_order()) {
    const mapping::Operator& op = network.operators()[index];
    ScanItem& item = items.emplace_back(ScanItem{{op.name, op.type}, folder.find_dump(op.name)});
    for (const mapping::Input& input : op.inputs) {
      if (input.producer) item.producers.push_back({positions[*input.producer], input.output});
    }
  }
  return items;
}

void scan_items(std::vector<ScanItem>& items, const Request& request, Job& job) {
  std::vector<ScanItem*> dumped;
  std::vector<dump::DumpEntry> entries;
  for (ScanItem& item : items) {
    if (item.entry == nullptr) continue;
    dumped.push_back(&item);
    entries.push_back(*item.entry);
  }
  std::vector<ScannedDump> scanned = scan_entries(entries, request.reading.version, job);
  for (std::size_t i = 0; i < dumped.size(); ++i) {
    dumped[i]->op.tensors = std::move(scanned[i].tensors);
    dumped[i]->unreadable = std::move(scanned[i].unreadable);
  }
}

bool is_fed_abnormal(const ScanItem& item, const std::vector<ScanItem>& items) {
  const std::vector<ScannedTensor>& tensors = item.op.tensors;
  if (!tensors.empty() && tensors.front().port.is_input()) return item.op.has_abnormal(Direction::kInput);
  return std::ranges::any_of(item.producers, [&](const Source& source) {
    return std::ranges::any_of(items[source.op].op.tensors, [&](const ScannedTensor& tensor) {
      return tensor.port == Port{Direction::kOutput, source.output} && tensor.counts.any();
    });
  });
}

Scan summarise(std::vector<ScanItem> items, const std::string& path) {
  for (ScanItem& item : items)
    item.op.is_source = item.op.has_abnormal(Direction::kOutput) && !is_fed_abnormal(item, items);
  Scan scan{path};
  for (ScanItem& item : items) {
    if (item.unreadable) scan.unreadable.push_back(*item.unreadable);
    scan.scanned += item.op.tensors.size();
    for (const ScannedTensor& tensor : item.op.tensors) scan.abnormal += tensor.counts.any() ? 1 : 0;
    if (!item.op.tensors.empty()) scan.operators.push_back(std::move(item.op));
  }
  return scan;
}

GateOutcome judge_scan(const Scan& scan) {
  Findings findings;
  std::size_t row = 0;
  for (const ScannedOperator& op : scan.operators) {
    for (const ScannedTensor& tensor : op.tensors) {
      if (tensor.counts.any()) {
        findings.add({.row = row,
                      .tensor = op.tensor_name(tensor),
                      .condition = std::string(event_name(Event::kOverflow)),
                      .detail = describe_counts(tensor.counts)},
                     op.is_source ? 1 : 0);
      }
      ++row;
    }
  }
  return std::move(findings).outcome();
}

void check_request(const Request& request) {
  for (const std::string& list : request.gates.fail_on) {
    if (parse_events(list, "--fail-on", kOperatorEvents) != std::set{Event::kOverflow}) {
      fail("--fail-on {} needs goldens (-g); without them the only gate is --fail-on overflow", list);
    }
  }
  if (is_folder(request.network_path)) {
    fail("a folder for -f selects batch mode, which needs goldens (-g){}",
         dump::suggest_file("-f", request.network_path, is_network_name));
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
  if (!scan.unreadable.empty()) cause = scan.unreadable.front().what();
  fail_file(request.target_path, "nothing was scanned: {}", cause);
}

}  // namespace

std::string ScannedOperator::tensor_name(const ScannedTensor& tensor) const {
  return fmt::format("{}:{}:{}", name, tensor.port.word(), tensor.port.index);
}

bool ScannedOperator::has_abnormal(Direction direction) const {
  return std::ranges::any_of(tensors, [&](const ScannedTensor& tensor) {
    return tensor.port.direction == direction && tensor.counts.any();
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
  check_request(request);
  dump::DumpFolder given(request.target_path, request.reading);
  if (given.has_arrays() && dump::find_dump_directories(given.path()).empty()) {
    throw FileError(given.path(),
                    "holds host arrays: compare them with others through -g, or look into them with "
                    "`ascendtool inspect`");
  }
  const dump::DumpFolder folder = find_my_dumps(std::move(given), request, job);
  std::vector<ScanItem> items =
      request.network_path.empty()
          ? items_by_time(folder)
          : items_by_sequence(folder, mapping::read_network(request.network_path, request.reading.keep_slices,
                                                            job.workers));
  scan_items(items, request, job);
  dismiss_helpers(job);
  Scan scan = summarise(std::move(items), folder.path());
  if (scan.scanned == 0) fail_nothing_scanned(request, scan);
  if (!request.gates.fail_on.empty()) scan.gate = judge_scan(scan);
  return scan;
}

void help_scan(const Request& request, Job& job) { serve_entries(request.reading.version, job); }

}  // namespace ascendtool::compare
