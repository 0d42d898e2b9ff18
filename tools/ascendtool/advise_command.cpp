#include <limits>

#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"
#include "commands.h"
#include "fusion/report/outputs.h"
#include "outcome.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kAdviseIntroduction =
    R"(Finds the Cube and Vector operators that could run as one kernel in the Unified Buffer but do not, and ranks
them by their estimated gain. MODEL is an .om file, ATC's JSON, a ge_proto or ge_onnx dump, or ONNX. It is
never changed.

Usage: ascendtool advise MODEL [OPTION...]

Exit status: 0 done, with advice or without; 2 bad usage or unusable input; 3 done, but some file of the
profile was unreadable.
)";

constexpr const char* kAdviseExamples = R"(  ascendtool advise model.om
  ascendtool advise model.om -o out                       also out/report.html and out/advice.json
  ascendtool advise model.om --profile PROF_000001        rank by measured time
  ascendtool advise model.om --patterns my_kernels.yaml    with lines such as these:
      classes: {MyGelu: elementwise}
      patterns: [{name: conv_act_pool, chain: [Conv2D, elementwise, [MaxPool, MaxPoolV3]]}]
)";

Paths write_results(const fusion::Advice& advice, fusion::report::Totals totals, const std::string& document,
                    const std::string& folder, Job& job) {
  const std::string page_path = join_path(folder, "report.html");
  const std::string document_path = join_path(folder, "advice.json");
  const fusion::Request& request = advice.request;
  refuse_to_overwrite({page_path, document_path},
                      {request.model_path, request.profile_path, request.patterns_path});
  const std::string page = fusion::report::advice_page(advice, totals, job.workers);
  return write_all_or_none([&](Paths& files) {
    files.push_back(write_file(page_path, page));
    files.push_back(write_file(document_path, document));
  });
}

struct AdviseCommand final : Command {
  fusion::Request request;
  std::vector<std::string> models;
  std::string output_folder;
  std::size_t max_rows = 10;
  CommonOptions common;

  AdviseCommand() : Command("advise", kAdviseIntroduction, kAdviseExamples) {
    line.positionals(models);
    line.option("--profile", "PATH",
                "an op_summary or kernel_details CSV of this model, or a folder above some",
                request.profile_path);
    line.option("--patterns", "FILE", "your own patterns and classes of operators, in YAML",
                request.patterns_path);
    line.option("-o,--output", "FOLDER", "write report.html and advice.json there", output_folder);
    line.option("--top", "N|all", "how many rows of each list to print (default: 10)",
                [this](const Value& value) {
                  max_rows = value.text == "all" ? std::numeric_limits<std::size_t>::max() : value.integer(1);
                });
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (models.size() != 1)
      fail("advise needs one model, and was given {}; see `ascendtool advise --help`", list_first(models, 3));
    request.model_path = models.front();
    request.keeps_original_names = !output_folder.empty();

    ConsoleJob job(common);
    // Freeing a large model piece by piece takes a fifth of the run, and the process is about to end.
    static const fusion::Advice& advice = *new fusion::Advice(fusion::advise(request, job));
    const std::vector<fusion::Total> totals = fusion::totals_of(advice);
    const bool writes = !output_folder.empty();
    const std::string document = common.json || writes ? fusion::report::advice_json(advice, totals) : "";
    const Paths files = writes ? write_results(advice, totals, document, output_folder, job) : Paths();
    const ExitStatus status = report_unreadable(advice.timings.unreadable);
    if (common.json) {
      print_result(document);
      return status;
    }
    Screen screen = make_screen();
    fusion::report::show_advice(advice, totals, max_rows, screen);
    list_written_files(files, screen);
    print_result(screen.text());
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_advise_command() { return std::make_unique<AdviseCommand>(); }

}  // namespace ascendtool::cli
