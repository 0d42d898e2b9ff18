#include <algorithm>

#include "accuracy/report/convert/documents.h"
#include "accuracy/report/convert/summary.h"
#include "base/io/audience.h"
#include "base/io/folder.h"
#include "commands.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kOverflowIntroduction =
    R"(Reads the Opdebug files that the device writes with overflow detection on, and shows the operators that
overflowed first. It takes the options of `msaccucmp.py overflow`, and writes the same files.

Usage: ascendtool overflow -d FOLDER [OPTION...]

Exit status: 0 done, overflow or not; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kOverflowExamples =
    R"(  ascendtool overflow -d dump -out out           the first overflow, with its operator's tensors as .npy
  ascendtool overflow -d dump -out out -n 5      the first five
)";

/// Files that turn out to be unreadable while they are converted are added to the analysis.
std::vector<std::string> write_results(convert::OverflowAnalysis& analysis, const std::string& folder,
                                       Job& job) {
  if (analysis.overflows.empty()) return {};
  std::vector<std::string> files;
  const auto dumps_by_subfolder = analysis.dump_paths();
  AudienceFinder finder(folder);
  Audience audience;
  for (const auto& [subfolder, dumps] : dumps_by_subfolder) audience &= finder.of_all(dumps);
  for (const auto& [subfolder, dumps] : dumps_by_subfolder) {
    const convert::Conversion conversion =
        convert::convert_dumps({.paths = dumps,
                                .output_folder = subfolder.empty() ? folder : join_path(folder, subfolder),
                                .keeps_earlier_failure_list = true},
                               job);
    for (const FileError& error : conversion.errors()) {
      if (std::ranges::count(analysis.unreadable, error.path(), &FileError::path) == 0)
        analysis.unreadable.push_back(error);
    }
    std::ranges::copy(conversion.written(), std::back_inserter(files));
  }
  files.insert(files.begin(), report::write_overflow_summary(analysis, folder, audience));
  return files;
}

std::string summary_text(const convert::OverflowAnalysis& analysis, const std::vector<std::string>& files) {
  Screen screen = make_screen();
  report::show_overflows(analysis, screen);
  list_written_files(files, screen);
  return screen.text();
}

struct OverflowCommand final : Command {
  std::string dump_folder;
  std::string output_folder = ".";
  std::size_t max_overflows = 1;
  CommonOptions common;

  OverflowCommand() : Command("overflow", kOverflowIntroduction, kOverflowExamples) {
    line.option("-d,--dump_path", "FOLDER", "the device's dump folder, or any folder above it", dump_folder);
    line.option("-out,--output", "FOLDER", "where the results go (default: .)", output_folder);
    line.option("-n,--top_n", "N", "how many of the earliest overflows to show (default: 1)",
                [&](const Value& value) { max_overflows = static_cast<std::size_t>(value.integer(1)); });
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    line.require("-d");

    ConsoleJob job(common);
    convert::OverflowAnalysis analysis = convert::analyse_overflows(dump_folder, max_overflows, job);
    const std::vector<std::string> files = write_results(analysis, output_folder, job);
    const ExitStatus status = report_unreadable(analysis.unreadable);
    print_result(common.json ? report::summary_json(analysis, files) : summary_text(analysis, files));
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_overflow_command() { return std::make_unique<OverflowCommand>(); }

}  // namespace ascendtool::cli
