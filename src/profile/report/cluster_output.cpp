#include "profile/report/cluster_output.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/io/audience.h"
#include "base/io/folder.h"
#include "profile/import/capture_reader.h"
#include "profile/read/discovery.h"

namespace ascendtool::profile::report {
namespace {

constexpr auto kFileNames = std::to_array<std::string_view>(
    {kClusterDatabase, kClusterSteps, kClusterGroups, kClusterCalls, kClusterMatrix});

ClusterOutput output_of(const Cluster& cluster, const Profile& profile, Workers& workers) {
  ClusterOutput output{cluster};
  for (const std::size_t member : cluster.members) output.captures.push_back(&profile.captures[member]);
  auto calls = workers.map(output.captures.size(),
                           [&](std::size_t i) { return read_calls_again(*output.captures[i]); });
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (Call& call : std::exchange(calls[i], {}))
      output.calls.push_back({cluster.ranks[i], std::move(call)});
  }
  output.calls.insert(output.calls.end(), cluster.call_totals.begin(), cluster.call_totals.end());
  return output;
}

/// An old file of the other format would be read as a part of this output, or in place of it.
void note_earlier_files(const std::string& folder, const std::vector<std::string>& written, Job& job) {
  for (const std::string_view name : kFileNames) {
    if (const std::string path = join_path(folder, name);
        path_exists(path) && std::ranges::count(written, path) == 0)
      job.warn(path + ": is from an earlier run, and no part of this output; remove it");
  }
}

void refuse_input(const std::string& folder, const Profile& profile) {
  for (const std::string& input : profile.cluster_outputs) {
    if (is_same_file(folder, input) || is_same_file(join_path(folder, kClusterDatabase), input))
      throw FileError(folder, "is an input of this run, and will not be overwritten");
  }
}

}  // namespace

std::string tuple_text(const Ranks& ranks) {
  return fmt::format("({}{})", fmt::join(ranks, ", "), ranks.size() == 1 ? "," : "");
}

void write_cluster_outputs(const Profile& profile, const std::vector<std::string>& input_files,
                           const std::string& top, Job& job, std::vector<std::string>& written) {
  const bool has_several = std::ranges::count(profile.clusters, false, &Cluster::is_imported) > 1;
  const Audience audience = AudienceFinder(top).of_all(input_files);
  for (const Cluster& cluster : profile.clusters) {
    if (cluster.is_imported()) continue;
    const RankCapture& first = profile.captures[cluster.members.front()];
    const std::string folder = join_path(
        has_several ? join_path(top, fmt::format("{}_{}", word_for(first.kind), first.capture_number)) : top,
        kClusterOutput);
    refuse_input(folder, profile);
    const ClusterOutput output = output_of(cluster, profile, job.workers);
    // The folder is closed first, so that nobody else can open a file before that is closed too.
    audience.create_folder(folder);
    audience.narrow(folder);
    if (std::ranges::all_of(output.captures, [](const RankCapture* capture) {
          return capture->source == Source::kDatabase;
        })) {
      written.push_back(write_cluster_database(output, folder));
    } else {
      write_cluster_text(output, folder, written);
    }
    note_earlier_files(folder, written, job);
  }
  for (const std::string& path : written) audience.narrow(path);
}

}  // namespace ascendtool::profile::report
