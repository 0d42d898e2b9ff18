#include "base/io/folder.h"
#include "base/text/text.h"
#include "commands.h"
#include "outcome.h"
#include "processes.h"
#include "profile/report/advice.h"
#include "profile/report/cluster_output.h"
#include "profile/report/outputs.h"
#include "profile_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kProfileImportIntroduction =
    R"(Reads the output of Ascend's profilers, or PyTorch's traces of GPUs, from one rank or a cluster, into a store. It
says where the time went and which ranks and links are slow. Each PATH is searched at any depth, and is never
written to. Importing again skips what has not changed. If the store has profiles that the PATHs do not hold, the
import is refused. A profile whose files have less data now, or are from another run, stays as it was.

Usage: ascendtool profile-import PATH... -o STORE [OPTION...]

Exit status: 0 done; 2 bad usage, no usable profile, or a store that would lose profiles; 3 done, but some file
was unreadable, cut short or raw, or a profile stayed as it was.
)";

constexpr const char* kProfileImportExamples = R"(  ascendtool profile-import ./result_dir -o store
  ascendtool profile-import node0 node1 -o store --cluster-output .     also as msprof-analyze would
  ascendtool profile-import trace_view.json -o store --json
  mpirun -n 8 ascendtool profile-import --mpi /shared/run -o /shared/store
)";

void log_earlier_imports(const profile::Import& import, Job& job) {
  if (import.unchanged_captures > 0)
    job.inform(fmt::format("skipped {} that the store has unchanged",
                           count_of(import.unchanged_captures, "profile")));
  if (import.dropped_captures > 0)
    job.inform(fmt::format("dropped {} from the store that the input no longer has",
                           count_of(import.dropped_captures, "profile")));
}

std::string why_none_was_derived(const profile::Profile& profile) {
  if (profile.clusters.empty()) return "no cluster was derived from two or more ranks";
  return profile.clusters.front().imported_from +
         " was imported instead; move it away to have the cluster derived";
}

/// The store has been written, so a failure here must not make the import look failed.
profile::StepAdvice advice_on(const std::string& store_path, Job& job) {
  try {
    return profile::advise({store_path}, job.workers);
  } catch (const Error& error) {
    job.warn(fmt::format("there is no advice: {}", error.what()));
    return {};
  }
}

std::string summary_text(const profile::Profile& profile, const profile::StepAdvice& advice,
                         const std::string& store_path, Paths files) {
  Screen screen = make_screen();
  profile::report::show_profile(profile, screen);
  profile::report::show_top_advice(advice, store_path, screen);
  files.insert(files.begin(), store_path);
  list_written_files(files, screen);
  return screen.text();
}

struct ProfileImportCommand final : Command {
  profile::ImportRequest request;
  std::string cluster_folder;
  CommonOptions common;

  ProfileImportCommand() : Command("profile-import", kProfileImportIntroduction, kProfileImportExamples) {
    line.positionals(request.paths);
    line.option("-o,--output", "STORE", "a new or empty folder, or a store to bring up to date",
                request.store_path);
    line.flag("--replace", "drop from the store whatever the PATHs do not hold now; markers stay",
              request.may_drop);
    declare_preference(line, request.preferred);
    line.option("--cluster-output", "FOLDER",
                "also write FOLDER/cluster_analysis_output, in msprof-analyze's format", cluster_folder);
    common.declare(line);
    declare_mpi(line);
  }

  ExitStatus run(const Processes& processes) override {
    if (request.paths.empty())
      fail("profile-import needs a folder or file of a profile; see `ascendtool profile-import --help`");
    line.require("-o");
    if (path_exists(cluster_folder) && !is_folder(cluster_folder))
      throw FileError(cluster_folder, "is a file; --cluster-output names a folder");

    ConsoleJob job(common, ProgressUnit::kBytes, processes);
    if (processes.is_worker_process()) {
      profile::help_import(request, job);
      return ExitStatus::kDone;
    }
    // A large cluster is slow to free piece by piece, and the process is about to end.
    static const profile::Import& import = *new profile::Import(profile::import_profiles(request, job));
    log_earlier_imports(import, job);
    const ExitStatus status = report_warnings(import.profile.warnings, job);
    Paths files;
    if (!cluster_folder.empty() && import.kept_captures > 0) {
      job.warn("--cluster-output wrote nothing: it needs the files that each rank was imported from");
    } else if (!cluster_folder.empty()) {
      files = write_all_or_none([&](Paths& written) {
        profile::report::write_cluster_outputs(import.profile, import.input_files, cluster_folder, job,
                                               written);
      });
      if (files.empty()) job.warn("--cluster-output wrote nothing: " + why_none_was_derived(import.profile));
    }
    const profile::StepAdvice advice = advice_on(request.store_path, job);
    print_result(common.json ? profile::report::profile_json(import.profile, advice, files)
                             : summary_text(import.profile, advice, request.store_path, files));
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_import_command() { return std::make_unique<ProfileImportCommand>(); }

}  // namespace ascendtool::cli
