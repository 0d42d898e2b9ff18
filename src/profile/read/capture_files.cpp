#include "profile/read/capture_files.h"

#include <algorithm>
#include <array>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/read/trace_header.h"

namespace ascendtool::profile {
namespace {

struct TableFile {
  Table table;
  std::string_view stem;
};

/// A framework names these files STEM.csv, and msprof names them STEM_TIME.csv.
constexpr auto kTableFiles = std::to_array<TableFile>({
    {Table::kKernel, "kernel_details"},
    {Table::kKernel, "op_summary"},
    {Table::kMemoryRecord, "memory_record"},
    {Table::kAllocation, "operator_memory"},
    {Table::kStaticAllocation, "static_op_mem"},
    {Table::kModuleMemory, "npu_module_mem"},
    {Table::kOpStatistic, "op_statistic"},
    {Table::kApiStatistic, "api_statistic"},
    {Table::kOperatorDetail, "operator_details"},
    {Table::kTaskTime, "task_time"},
    {Table::kFusionOp, "fusion_op"},
    {Table::kStepTrace, "step_trace"},
});

/// Returns the part of the name between the prefix and the suffix, if the name has both.
std::optional<std::string_view> between(std::string_view name, std::string_view prefix,
                                        std::string_view suffix) {
  if (name.size() < prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix))
    return std::nullopt;
  return name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
}

/// Returns the numbers in a text such as "_1_20", or std::nullopt if the text has another form.
std::optional<std::vector<std::int64_t>> numbers_in(std::optional<std::string_view> text) {
  if (!text || (!text->empty() && !text->starts_with('_'))) return std::nullopt;
  std::vector<std::int64_t> numbers;
  for (const std::string_view part :
       text->empty() ? std::vector<std::string_view>() : split(text->substr(1), '_')) {
    const std::optional<std::int64_t> number = parse_integer(part);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// Lists a folder. A missing folder counts as empty.
class Folder {
 public:
  explicit Folder(std::string path) : path_(std::move(path)) {
    if (is_folder(path_)) listing_ = list_folder(path_);
    listing_.folders.insert(listing_.folders.end(), listing_.linked_folders.begin(),
                            listing_.linked_folders.end());
  }

  Folder inner(std::string_view name) const { return Folder(path_of(name)); }
  std::string path_of(std::string_view name) const { return join_path(path_, name); }
  const std::vector<std::string>& files() const { return listing_.files; }
  const std::vector<std::string>& folders() const { return listing_.folders; }

  Paths named(std::string_view name) const {
    return std::ranges::binary_search(files(), name) ? Paths{path_of(name)} : Paths();
  }

  /// Each export of msprof adds a file STEM_TIME, or a file STEM_slice_K_TIME for each K. If the newest file
  /// is a slice, this returns the newest file for each K.
  Paths newest_export(std::string_view stem, std::string_view extension) const {
    constexpr std::int64_t kWhole = -1;
    std::map<std::int64_t, std::pair<std::int64_t, std::string>> newest;  // by K
    for (const std::string& name : files()) {
      const auto slice = numbers_in(between(name, std::string(stem) + "_slice", extension));
      const auto numbers = slice ? slice : numbers_in(between(name, stem, extension));
      if (!numbers || (slice && slice->empty())) continue;
      auto& known = newest[slice ? slice->front() : kWhole];
      known = std::max(known, {numbers->empty() ? 0 : numbers->back(), path_of(name)});
    }
    const auto latest =
        std::ranges::max_element(newest, {}, [](const auto& one) { return one.second.first; });
    if (latest != newest.end() && latest->first == kWhole) return {latest->second.second};
    newest.erase(kWhole);
    Paths paths;
    for (const auto& [slice, file] : newest) paths.push_back(file.second);
    return paths;
  }

  /// An old msprof exports each model and iteration to its own STEM_DEVICE_MODEL_ITERATION, which may go on
  /// with a slice and a time. This returns the newest file of each.
  Paths old_exports(std::string_view stem, std::string_view extension) const {
    constexpr std::int64_t kSmallestTime = 10'000'000'000'000;
    std::map<std::vector<std::int64_t>, std::string> newest;
    for (const std::string& name : files()) {
      auto numbers = numbers_in(between(replace_all(name, "_slice", ""), stem, extension));
      if (!numbers) continue;
      std::erase_if(*numbers, [](std::int64_t number) { return number >= kSmallestTime; });
      newest[*numbers] = path_of(name);
    }
    Paths paths;
    for (const auto& [numbers, path] : newest) paths.push_back(path);
    return paths;
  }

 private:
  std::string path_;
  FolderListing listing_;
};

/// Sets the kind and the rank that a database's name gives. Returns false for any other name.
bool read_database_name(std::string_view name, CaptureFiles& files) {
  for (const auto& [prefix, kind] : {std::pair("ascend_pytorch_profiler", CaptureKind::kPytorch),
                                     std::pair("ascend_mindspore_profiler", CaptureKind::kMindspore),
                                     std::pair("msmonitor", CaptureKind::kMsmonitor)}) {
    const auto numbers = numbers_in(between(name, prefix, ".db"));
    if (!numbers || (kind == CaptureKind::kMsmonitor ? numbers->size() != 3 : numbers->size() > 1)) continue;
    files.kind = kind;
    if (!numbers->empty()) files.named_rank = numbers->back();
    return true;
  }
  return false;
}

bool is_trace_name(std::string_view name) {
  for (const std::string_view stem : {"msprof", "msprof_slice"}) {
    if (const auto numbers = numbers_in(between(name, stem, ".json")); numbers && !numbers->empty())
      return true;
  }
  return name == "trace_view.json";
}

/// msprof-analyze's filter_db leaves enough data only for the timeline.
CaptureFiles empty_capture(const std::string& path, CaptureKind kind) {
  return {.path = path, .kind = kind, .is_timeline_only = contains(absolute_path(path) + "/", "/filter_db/")};
}

Paths first_of(const Paths& preferred, const Paths& other) { return preferred.empty() ? other : preferred; }

void add_communication(const Folder& folder, CaptureFiles& files) {
  files.calls = folder.named("communication.json");
  files.matrix = folder.named("communication_matrix.json");
  files.analysis_database = first_of(folder.named("analysis.db"), folder.named("communication_analyzer.db"));
}

void add_old_exports(const Folder& top, CaptureFiles& files) {
  const auto append = [](const Paths& more, Paths& paths) {
    paths.insert(paths.end(), more.begin(), more.end());
  };
  for (const std::string& name : top.folders()) {
    if (!name.starts_with("device_")) continue;
    append(top.inner(name).inner("timeline").old_exports("msprof", ".json"), files.trace);
    const Folder summary = top.inner(name).inner("summary");
    for (const auto& [table, stem] : kTableFiles) {
      if (const Paths paths = summary.old_exports(stem, ".csv"); !paths.empty())
        append(paths, files.tables[table]);
    }
  }
  // This trace merges those of the devices and of the host.
  files.trace = first_of(top.inner("timeline").old_exports("msprof", ".json"), files.trace);
}

}  // namespace

Paths CaptureFiles::all() const {
  Paths paths;
  for (const Paths* role : {&main_database, &analysis_database, &trace, &marks, &frequency_trace, &iterations,
                            &steps, &calls, &matrix, &metadata, &device_info})
    paths.insert(paths.end(), role->begin(), role->end());
  for (const auto& [table, role] : tables) paths.insert(paths.end(), role.begin(), role.end());
  return paths;
}

bool CaptureFiles::has_text() const {
  const bool has_main_table = std::ranges::any_of(
      tables, [](const auto& files) { return schema_of(files.first).has(kFeedsSummary); });
  return has_main_table || !trace.empty() || !steps.empty() || !calls.empty() || !matrix.empty();
}

bool is_msprof_database(std::string_view name) {
  const auto numbers = numbers_in(between(name, "msprof", ".db"));
  return numbers && numbers->size() == 1;
}

CaptureFiles framework_files(const std::string& folder) {
  const Folder top(folder);
  const Folder output = top.inner(kFrameworkOutput);
  CaptureFiles files = empty_capture(folder, CaptureKind::kPytorch);
  for (const std::string& name : output.files()) {
    if (name.starts_with("ascend_") && files.main_database.empty() && read_database_name(name, files))
      files.main_database = {output.path_of(name)};
  }
  if (file_name_of(absolute_path(folder)).ends_with("ascend_ms")) files.kind = CaptureKind::kMindspore;
  for (const std::string& name : top.files()) {
    const auto numbers = numbers_in(between(name, "profiler_info", ".json"));
    if (numbers && numbers->size() == 1) files.named_rank = numbers->front();
  }
  for (const auto& [table, stem] : kTableFiles) {
    if (Paths paths = output.named(std::string(stem) + ".csv"); !paths.empty())
      files.tables.emplace(table, std::move(paths));
  }
  for (const std::string& name : top.folders()) {
    if (name.starts_with("PROF_") && files.frequency_trace.empty())
      files.frequency_trace = top.inner(name).inner(kMsprofOutput).newest_export("msprof", ".json");
  }
  files.trace = first_of(output.named("trace_view.json"), output.named("trace_view.json.gz"));
  files.steps = output.named("step_trace_time.csv");
  files.metadata = top.named("profiler_metadata.json");
  add_communication(output, files);
  return files;
}

CaptureFiles msprof_files(const std::string& folder) {
  const Folder top(folder);
  const Folder output = top.inner(kMsprofOutput);
  CaptureFiles files = empty_capture(folder, CaptureKind::kMsprof);
  files.main_database = first_of(top.newest_export("msprof", ".db"), output.newest_export("msprof", ".db"));
  files.trace = output.newest_export("msprof", ".json");
  files.marks = output.newest_export("msprof_tx", ".json");
  for (const auto& [table, stem] : kTableFiles) {
    if (Paths paths = output.newest_export(stem, ".csv"); !paths.empty())
      files.tables.emplace(table, std::move(paths));
  }
  if (Paths paths = output.newest_export("prof_rule", ".json"); !paths.empty())
    files.tables[Table::kSuggestion] = std::move(paths);
  for (const std::string& name : top.folders()) {
    if (const auto device = between(name, "device_", ""); device && files.device_info.empty())
      files.device_info = top.inner(name).named("info.json." + std::string(*device));
  }
  if (output.files().empty()) add_old_exports(top, files);
  if (!files.tables.contains(Table::kStepTrace))
    files.iterations = output.newest_export("step_trace", ".json");
  add_communication(top.inner("analyze"), files);
  return files;
}

std::optional<CaptureFiles> single_file(const std::string& path, bool is_named_by_user) {
  std::string name = is_named_by_user ? lower_case(file_name_of(path)) : std::string(file_name_of(path));
  if (name.ends_with(".json.gz")) name.resize(name.rfind('.'));
  if (!name.ends_with(".db") && !name.ends_with(".json") && !name.ends_with(".csv")) return std::nullopt;
  CaptureFiles files =
      empty_capture(path, is_msprof_database(name) ? CaptureKind::kMsprof : CaptureKind::kFile);
  if (is_msprof_database(name) || read_database_name(name, files)) {
    files.main_database = {path};
    files.is_timeline_only = files.is_timeline_only || files.kind == CaptureKind::kMsmonitor;
  } else if (name.ends_with(".json")) {
    const bool is_of_ascend = is_trace_name(name);
    if (!is_of_ascend && !name.starts_with('.') &&
        (name.ends_with(".pt.trace.json") || start_of_json_file(path) == TraceStart::kKineto))
      files.kind = CaptureKind::kKineto;
    if (is_named_by_user || is_of_ascend || files.kind == CaptureKind::kKineto) files.trace = {path};
  }
  for (const auto& [table, stem] : kTableFiles) {
    if (is_named_by_user && schema_of(table).has(kReadableAlone) && between(name, stem, ".csv"))
      files.tables[table] = {path};
  }
  return files.all().empty() ? std::nullopt : std::optional(files);
}

}  // namespace ascendtool::profile
