#include "accuracy/mapping/operators/pairings.h"

#include <algorithm>

#include "accuracy/dump/path_hints.h"
#include "accuracy/mapping/operators/folders.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/stable_sort.h"
#include "base/text/text.h"
#include "model/reading.h"

namespace ascendtool::mapping {
namespace {

constexpr std::size_t kStepDepth = 4;  // device/model/model_id/step

struct NamedGraph {
  std::string name;
  std::string path;
};

void add_graphs(const std::string& path, std::vector<NamedGraph>& graphs, Job& job) {
  job.explain("reading the names of the graphs in " + path);
  for (const model::Graph& graph : model::read_model(path, {}, job.workers).graphs)
    graphs.push_back({graph.name, path});
}

std::string hint_at_networks(const std::string& folder) {
  const bool has_unreadable_ones = std::ranges::any_of(list_folder(folder).files, is_network_name);
  return has_unreadable_ones ? dump::describe_contents(folder)
                             : dump::suggest_folder("-f", folder, is_network_name);
}

/// JSON comes first, because the user may have made it when the `.om` beside it proved unreadable.
std::vector<NamedGraph> list_graphs(const std::string& folder, Job& job) {
  std::vector<std::string> names = list_folder(folder).files;
  std::erase_if(names, [](const std::string& name) { return name.starts_with("._"); });
  std::vector<NamedGraph> graphs;
  for (const std::string& name : names) {
    if (name.ends_with(".json")) add_graphs(join_path(folder, name), graphs, job);
  }
  for (const std::string& name : names) {
    try {
      if (name.ends_with(".om")) add_graphs(join_path(folder, name), graphs, job);
    } catch (const FileError& error) {
      job.warn(error.what());
    }
  }
  if (graphs.empty())
    fail_file(folder, "holds no network JSON and no readable .om file{}", hint_at_networks(folder));
  return graphs;
}

/// In `ge_default_20240101120000_11` the first number is the time of compiling, and the second the graph's.
std::optional<std::uint64_t> graph_number(std::string_view name) {
  std::vector<std::string_view> numbers;
  constexpr std::string_view kDigits = "0123456789";
  for (std::size_t start = name.find_first_of(kDigits); start != std::string_view::npos;) {
    const std::size_t end = name.find_first_not_of(kDigits, start);
    numbers.push_back(name.substr(start, end - start));
    start = name.find_first_of(kDigits, end);
  }
  return numbers.size() == 2 ? dump::parse_digits(numbers[1]) : std::nullopt;
}

const NamedGraph* graph_of(const std::string& model, const std::vector<NamedGraph>& graphs) {
  auto found = std::ranges::find(graphs, model, &NamedGraph::name);
  if (const auto number = graph_number(model); number && found == graphs.end()) {
    found =
        std::ranges::find(graphs, number, [](const NamedGraph& graph) { return graph_number(graph.name); });
  }
  return found == graphs.end() ? nullptr : &*found;
}

/// Returns the folder above `device/model/model_id/step`, if that is how `path` ends.
std::optional<std::string> batch_folder_above(const std::string& path) {
  std::string device = path;
  for (std::size_t level = 1; level < kStepDepth; ++level) device = parent_of(device);
  const auto is_numbered = [](const std::string& folder) {
    return is_digits(file_name_of(absolute_path(folder)));
  };
  if (!is_numbered(path) || !is_numbered(device)) return std::nullopt;
  return parent_of(device);
}

/// Either -m is at another level than a batch needs, or no batch was meant.
[[noreturn]] void fail_no_batch(const PairingRequest& request,
                                const std::vector<dump::DumpDirectory>& directories) {
  std::vector<std::string> batches;
  const auto add_batch = [&](const std::string& path) {
    if (std::optional<std::string> folder = batch_folder_above(path)) batches.push_back(std::move(*folder));
  };
  add_batch(request.target_path);
  for (const dump::DumpDirectory& directory : directories) add_batch(directory.path);
  std::vector<std::string> remedies{
      dump::choices_for("-m", batches),
      dump::choices_for("-f", files_near(request.network_path, is_network_name))};
  std::erase(remedies, "");
  fail_file(request.target_path,
            "a folder for -f selects batch mode, where -m holds device/model/model_id/step/{}",
            remedies.empty() ? dump::describe_contents(request.target_path)
                             : fmt::format("; did you mean {}?", join(remedies, ", or for one model ")));
}

std::vector<dump::DumpDirectory> step_folders(const PairingRequest& request) {
  const std::vector<dump::DumpDirectory> directories = dump::find_dump_directories(request.target_path);
  std::vector<dump::DumpDirectory> steps = directories;
  std::erase_if(steps, [](const dump::DumpDirectory& directory) {
    return directory.depth != kStepDepth || !is_digits(directory.step);
  });
  if (steps.empty()) fail_no_batch(request, directories);
  return steps;
}

std::vector<dump::DumpDirectory> last_steps(const std::vector<dump::DumpDirectory>& directories) {
  std::vector<dump::DumpDirectory> last;
  const auto run_of = [](const dump::DumpDirectory& directory) {
    return std::tie(directory.device, directory.model, directory.model_id);
  };
  for (const dump::DumpDirectory& directory : directories) {
    if (last.empty() || run_of(last.back()) != run_of(directory)) {
      last.push_back(directory);
    } else if (dump::parse_digits(directory.step) > dump::parse_digits(last.back().step)) {
      last.back() = directory;
    }
  }
  return last;
}

/// A device that died before its first operator, or before the step of --step, has a folder and no result.
void add_devices_without_dumps(const PairingRequest& request,
                               const std::vector<dump::DumpDirectory>& directories, std::vector<Gap>& gaps) {
  for (const std::string& device : list_folder(request.target_path).folders) {
    const bool is_selected =
        is_digits(device) && dump::DirectoryFilter{request.directory_filter.device}.keeps({.device = device});
    if (is_selected && std::ranges::count(directories, device, &dump::DumpDirectory::device) == 0)
      gaps.push_back({GapKind::kUnpaired, fmt::format("there is no dump of device {}", device)});
  }
}

/// The devices of one job run a model equally often, unless one of them died.
std::vector<Gap> devices_that_stop_early(const std::vector<dump::DumpDirectory>& last_steps) {
  std::vector<Gap> gaps;
  for (const dump::DumpDirectory& own : last_steps) {
    const auto later = std::ranges::find_if(last_steps, [&](const dump::DumpDirectory& other) {
      return other.model == own.model && other.model_id == own.model_id &&
             dump::parse_digits(other.step) > dump::parse_digits(own.step);
    });
    if (later == last_steps.end()) continue;
    gaps.push_back(
        {GapKind::kUnpaired, fmt::format("{} stops at step {} on device {}, but reaches step {} on device {}",
                                         own.model, own.step, own.device, later->step, later->device)});
  }
  return gaps;
}

}  // namespace

Batch find_batch(const PairingRequest& request, Job& job) {
  const std::vector<dump::DumpDirectory> directories = last_steps(
      dump::filter_directories(request.target_path, step_folders(request), request.directory_filter));
  const std::vector<NamedGraph> graphs = list_graphs(request.network_path, job);
  std::vector<BatchItem> items;
  std::vector<Gap> gaps = devices_that_stop_early(directories);
  add_devices_without_dumps(request, directories, gaps);
  for (const dump::DumpDirectory& directory : directories) {
    if (const NamedGraph* graph = graph_of(directory.model, graphs)) {
      items.push_back({fmt::format("{}_{}_{}", directory.device, directory.model, directory.step),
                       directory.path, graph->path});
    } else {
      gaps.push_back({GapKind::kMissing, fmt::format("{}: skipped, as no network in {} has a graph {}",
                                                     directory.path, request.network_path, directory.model)});
      job.warn(gaps.back().cause);
    }
  }
  if (items.empty())
    fail_file(request.target_path, "nothing was compared: none of its models has a network in {}",
              request.network_path);
  // The items are in the same order as the names of their result files.
  sort_stably(items, {}, [](const BatchItem& item) { return item.name + "_result"; });
  return {std::move(items), std::move(gaps)};
}

}  // namespace ascendtool::mapping
