#include "accuracy/convert/overflow.h"

#include <algorithm>

#include "base/io/folder.h"
#include "base/stable_sort.h"

namespace ascendtool::convert {
namespace {

/// Outside FFTS+, a record has this value for its context and thread.
constexpr std::uint64_t kNoId = 65535;

std::uint64_t timestamp_of(const Source& source) { return source.device_name()->timestamp; }

Overflow read_overflow(const Source& source) {
  Overflow overflow{source.path, timestamp_of(source)};
  for (const dump::OpDebugRecord& record : dump::op_debug_records(read_source(source, {})))
    std::ranges::copy_if(record.units, std::back_inserter(overflow.units), &dump::UnitReport::overflowed);
  if (overflow.units.empty()) throw FileError(source.path, "is an overflow record in which no status is set");
  return overflow;
}

bool agrees(const std::vector<std::uint64_t>& reported, std::optional<std::uint64_t> named) {
  return reported.empty() || reported.front() == kNoId || !named || reported.front() == *named;
}

bool is_report_for(const dump::UnitReport& unit, const dump::DeviceName& name) {
  return name.task == unit.task() && name.stream.value_or(unit.stream()) == unit.stream() &&
         agrees(unit.words("context_id"), name.ffts_context) &&
         agrees(unit.words("thread_id"), name.ffts_thread);
}

/// Task numbers repeat between steps and between devices. So the dump must be in the record's folder, and we
/// take the nearest in time. Returns null if there is none.
const Source* find_operator_dump(const Source& record, const dump::UnitReport& unit,
                                 const std::vector<Source>& dumps) {
  const std::string folder = record.folder();
  const auto distance = [time = timestamp_of(record)](const Source& dump) {
    return std::max(time, timestamp_of(dump)) - std::min(time, timestamp_of(dump));
  };
  const Source* nearest = nullptr;
  for (const Source& dump : dumps) {
    if (dump.folder() != folder || !is_report_for(unit, *dump.device_name())) continue;
    if (nearest == nullptr || distance(dump) < distance(*nearest)) nearest = &dump;
  }
  return nearest;
}

void add_overflow(const Source& record, const std::vector<Source>& dumps, Job& job,
                  OverflowAnalysis& analysis) {
  Overflow& overflow = analysis.overflows.emplace_back(read_overflow(record));
  // The core is the last of the old layout's three units, and it is the one that runs operators.
  const Source* const dump = find_operator_dump(record, overflow.units.back(), dumps);
  if (dump == nullptr) return job.warn(record.path + ": no dump of its task and stream lies beside it");
  overflow.operator_dump = describe_file(*dump, {}, job.workers);
  std::ranges::copy(overflow.operator_dump->damage, std::back_inserter(analysis.unreadable));
}

std::vector<std::string> dumps_of(const Overflow& overflow) {
  if (!overflow.operator_dump) return {overflow.record_path};
  return {overflow.record_path, overflow.operator_dump->path};
}

/// Devices that run in lockstep can give their files the same names, and results are named after the files.
void separate_equal_names(std::vector<Overflow>& overflows) {
  std::map<std::string, std::string> paths_by_name;
  const auto has_taken_name = [&](const std::string& path) {
    return paths_by_name.try_emplace(std::string(file_name_of(path)), path).first->second != path;
  };
  for (std::size_t i = 0; i < overflows.size(); ++i) {
    if (std::ranges::count_if(dumps_of(overflows[i]), has_taken_name) > 0)
      overflows[i].subfolder = fmt::format("overflow_{}", i + 1);
  }
}

}  // namespace

std::map<std::string, std::vector<std::string>> OverflowAnalysis::dump_paths() const {
  std::map<std::string, std::vector<std::string>> paths;
  for (const Overflow& overflow : overflows)
    std::ranges::copy(dumps_of(overflow), std::back_inserter(paths[overflow.subfolder]));
  return paths;
}

OverflowAnalysis analyse_overflows(const std::string& folder, std::size_t max_count, Job& job) {
  if (path_exists(folder) && !is_folder(folder))
    fail_file(folder, "is a file; pass its folder: -d {}", parent_of(folder));
  OverflowAnalysis analysis;
  std::vector<Source> records;
  std::vector<Source> dumps;
  for (Source& source : sources_below(folder, analysis.unreadable)) {
    if (source.device_name())
      (dump::is_op_debug_name(source.real_name) ? records : dumps).push_back(std::move(source));
  }
  analysis.record_count = records.size();
  sort_stably(records, {}, timestamp_of);
  for (const Source& record : records) {
    if (analysis.overflows.size() == max_count) break;
    try {
      add_overflow(record, dumps, job, analysis);
    } catch (const FileError& error) {
      analysis.unreadable.push_back(error);
    }
  }
  if (analysis.overflows.empty() && !analysis.unreadable.empty())
    fail_with_causes("no overflow record could be read:", analysis.unreadable);
  separate_equal_names(analysis.overflows);
  return analysis;
}

}  // namespace ascendtool::convert
