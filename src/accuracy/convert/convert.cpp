#include "accuracy/convert/convert.h"

#include <algorithm>
#include <map>
#include <memory>

#include "accuracy/convert/container_converter.h"
#include "accuracy/convert/dump_converter.h"
#include "accuracy/dump/dump_directories.h"
#include "accuracy/dump/path_hints.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::convert {
namespace {

std::vector<Source> dumps_in(const std::string& folder, const dump::ReadOptions& options, Job& job) {
  std::vector<Source> sources = sources_in(folder);
  std::erase_if(sources, [&](const Source& source) {
    const bool is_dump = looks_like_dump(source, options);
    if (!is_dump) job.explain(source.path + " is no device dump");
    return !is_dump;
  });
  return sources;
}

/// The dumps of several devices or steps would mix in one folder of results, so the user has to choose.
std::string only_directory_below(const std::string& folder) {
  std::vector<std::string> paths;
  for (dump::DumpDirectory& directory : dump::find_dump_directories(folder))
    paths.push_back(std::move(directory.path));
  if (paths.empty()) {
    const auto is_dump_name = [](const std::string& name) {
      return dump::parse_device_name(name).has_value();
    };
    fail_file(folder, "holds no device dump, at any depth{}",
              dump::suggest_folder("-d", folder, is_dump_name));
  }
  if (paths.size() > 1)
    fail_file(folder, "holds {} dump folders; pass one: {}", paths.size(), dump::choices_for("-d", paths));
  return paths.front();
}

std::vector<Source> sources_at(const std::string& path, const dump::ReadOptions& options, Job& job) {
  if (!is_folder(path)) return {named_source(path)};
  if (std::vector<Source> sources = dumps_in(path, options, job); !sources.empty()) return sources;
  std::vector<Source> containers = sources_in(path);
  std::erase_if(containers, [](const Source& source) { return !is_container(source); });
  if (!containers.empty() && dump::find_dump_directories(path).empty()) return containers;
  const std::string directory = only_directory_below(path);
  job.inform("using the dumps in " + directory);
  return dumps_in(directory, options, job);
}

std::vector<Source> find_sources(const ConvertRequest& request, Job& job) {
  std::vector<Source> sources;
  for (const std::string& path : request.paths)
    std::ranges::move(sources_at(path, request.reading, job), std::back_inserter(sources));
  return sources;
}

/// Results are named after their dump, so the results of two dumps with the same name would replace each
/// other.
std::vector<Source> with_distinct_names(std::vector<Source> sources) {
  std::map<std::string, std::string> paths_by_name;
  std::vector<Source> distinct;
  for (Source& source : sources) {
    const auto [known, is_new] =
        paths_by_name.try_emplace(std::string(file_name_of(source.path)), source.path);
    if (is_new) {
      distinct.push_back(std::move(source));
    } else if (absolute_path(known->second) != absolute_path(source.path)) {
      fail("{} and {} have one name, as their results would; convert them into different folders",
           known->second, source.path);
    }
  }
  return distinct;
}

/// The errors of the source are returned in the result. Only those of the destination are thrown.
ConvertedFile convert_source(const Source& source, const ConvertContext& context) {
  ConvertedFile result{source.path};
  try {
    const bool is_dump = !is_container(source) || looks_like_dump(source, context.request.reading);
    (is_dump ? convert_dump : convert_container)(source, context, result);
  } catch (const FileError& error) {
    if (error.path() != source.path) throw;
    result.errors.push_back(error);
  }
  return result;
}

std::vector<std::string> failure_lines(const Conversion& conversion) {
  std::vector<std::string> lines;
  for (const ConvertedFile& file : conversion.dumps) {
    if (file.errors.empty()) continue;
    std::string& line = lines.emplace_back(absolute_path(file.path));
    for (const std::string& tensor : file.failed_tensors) line.append(",") += tensor;
  }
  return lines;
}

}  // namespace

std::vector<std::string> Conversion::written() const {
  std::vector<std::string> paths = lists;
  for (const ConvertedFile& file : dumps) paths.insert(paths.end(), file.written.begin(), file.written.end());
  return paths;
}

std::vector<FileError> Conversion::errors() const {
  std::vector<FileError> all;
  for (const ConvertedFile& file : dumps) all.insert(all.end(), file.errors.begin(), file.errors.end());
  return all;
}

std::size_t Conversion::complete_count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(dumps, [](const ConvertedFile& file) { return file.errors.empty(); }));
}

Conversion convert_dumps(const ConvertRequest& request, Job& job) {
  const std::vector<Source> sources = with_distinct_names(find_sources(request, job));
  Destination destination(request.output_folder, sources);
  std::unique_ptr<plugin::Plugins> plugins;
  if (!request.plugin_folder.empty())
    plugins = std::make_unique<plugin::Plugins>(request.plugin_folder, request.plugin_timeout_seconds);
  if (plugins && plugins->empty())
    job.warn(request.plugin_folder + ": holds no format_convert/convert_SRC_to_DST.py");

  const ConvertContext context{request, plugins.get(), destination, job.workers};
  Conversion conversion{job.workers.map(
      sources.size(), [&](std::size_t i) { return convert_source(sources[i], context); }, job.progress)};
  for (const ConvertedFile& file : conversion.dumps) std::ranges::for_each(file.warnings, job.warn);
  if (conversion.written().empty()) fail_with_causes("nothing could be converted:", conversion.errors());
  if (!request.keeps_earlier_failure_list) destination.remove_earlier_failure_list();
  conversion.lists = destination.write_lists(failure_lines(conversion));
  return conversion;
}

}  // namespace ascendtool::convert
