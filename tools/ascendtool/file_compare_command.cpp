#include "accuracy/report/operators/documents.h"
#include "accuracy/report/operators/summary.h"
#include "accuracy/report/operators/tables.h"
#include "base/io/folder.h"
#include "commands.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kFileCompareIntroduction =
    R"(Compares two .npy, .npz, .pt or .safetensors files, and saves eight metrics of each tensor in
file_result_TIME.txt.
It takes the options of `msaccucmp.py file_compare`. `ascendtool compare` has more metrics, and gates.

Usage: ascendtool file_compare -m TARGET -g GOLDEN [OPTION...]

Exit status: 0 done; 2 bad usage, an unreadable file, or shapes that differ; 3 done, but some tensor was
unreadable.
)";

constexpr const char* kFileCompareExamples =
    "  ascendtool file_compare -m target.npy -g golden.npy -out out\n";

/// These are all the metrics except KullbackLeiblerDivergence and StandardDeviation.
constexpr const char* kMetricNumbers = "0,1,2,3,6,7,8,9";

std::string summary_text(const compare::operators::Run& run, const std::vector<std::string>& files) {
  Screen screen = make_screen();
  (run.leading_result().diagnosis ? report::operators::show_run : report::operators::show_single_tensor)(
      run, screen);
  list_written_files(files, screen);
  return screen.text();
}

struct FileCompareCommand final : Command {
  compare::operators::Request request;
  std::string output_folder = ".";
  CommonOptions common;

  FileCompareCommand() : Command("file_compare", kFileCompareIntroduction, kFileCompareExamples) {
    request.algorithms = {kMetricNumbers};
    line.option("-m,--my_dump_path", "FILE", "the target tensor", request.target_path);
    line.option("-g,--golden_dump_path", "FILE", "the golden tensor", request.golden_path);
    line.option("-out,--output", "FOLDER", "where the result goes (default: .)", output_folder);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    line.require("-m");
    line.require("-g");
    for (const std::string* path : {&request.target_path, &request.golden_path}) {
      if (is_folder(*path)) throw FileError(*path, "is a folder; `ascendtool compare` takes folders");
    }

    ConsoleJob job(common);
    const compare::operators::Run run = compare::operators::run_comparison(request, job);
    const std::vector files{report::operators::write_file_result(run, output_folder)};
    const ExitStatus status = report_unreadable(run.unreadable);
    print_result(common.json ? report::operators::summary_json(run, files) : summary_text(run, files));
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_file_compare_command() { return std::make_unique<FileCompareCommand>(); }

}  // namespace ascendtool::cli
