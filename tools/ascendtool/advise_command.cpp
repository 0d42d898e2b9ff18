#include <algorithm>
#include <array>

#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"
#include "commands.h"
#include "fusion/input_paths.h"
#include "fusion/report/outputs.h"
#include "outcome.h"
#include "profile/import/opened_profile.h"
#include "profile/report/advice.h"
#include "profile_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kAdviseIntroduction =
    R"(Says what to change first, and what it would save. The input is never changed.

A PROFILE is a store, or anything that profile-import takes. The advice says why a step is slow: data loading,
the host, unfused kernels, slow shapes, communication, or a slow rank.

A MODEL is an .om file, ATC's JSON, a ge_proto or ge_onnx dump, or ONNX. The advice lists the Cube and Vector
operators that could run as one kernel but do not. ATC's fusion_result.json is read too.

Usage: ascendtool advise PROFILE... [OPTION...]
       ascendtool advise MODEL [OPTION...]

Exit status: 0 done, with advice or without; 2 bad usage or unusable input; 3 done, but some file of the
profile was unreadable.
)";

constexpr const char* kAdviseExamples = R"(  ascendtool advise ./result_dir
  ascendtool advise store --rank 3 --peak-tflops 313
  ascendtool advise model.om

  ascendtool advise model.om -o out                       also out/report.html and out/advice.json
  ascendtool advise model.om --profile PROF_000001        rank by measured time
  ascendtool advise model.om --patterns my_kernels.yaml    with lines such as these:
      classes: {MyGelu: elementwise}
      patterns: [{name: conv_act_pool, chain: [Conv2D, elementwise, [MaxPool, MaxPoolV3]]}]
)";

constexpr auto kModelOptions = std::to_array<std::string_view>({"--profile", "--patterns"});
constexpr auto kProfileOptions =
    std::to_array<std::string_view>({"--rank", "--capture", "--peak-tflops", "--peak-bandwidth", "--prefer"});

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
  std::vector<std::string> inputs;
  fusion::Request request;
  profile::AdviceRequest step_request;
  profile::Source preferred = profile::Source::kDatabase;
  std::string output_folder;
  std::size_t max_rows = 10;
  CommonOptions common;

  AdviseCommand() : Command("advise", kAdviseIntroduction, kAdviseExamples) {
    line.positionals(inputs);
    line.option("-o,--output", "FOLDER", "write advice.json there, and for a model also report.html",
                output_folder);
    declare_top(line, "how many rows of each list to print (default: 10)", max_rows);
    common.declare(line);
    line.section("For a profile");
    line.option("--rank", "N", "advise on this rank (default: the one that the others wait for)",
                [this](const Value& value) { step_request.rank = value.integer(0); });
    line.option("--capture", "N", "which of a rank's repeated captures, from 0 (default: the newest)",
                [this](const Value& value) { step_request.capture_number = value.integer(0); });
    line.option("--peak-tflops", "X", "the chip's peak for 16-bit floats (default: from the profile)",
                [this](const Value& value) { step_request.peak_tflops = value.positive_real(); });
    line.option("--peak-bandwidth", "GB/S", "the peak of its memory (default: from the profile)",
                [this](const Value& value) { step_request.peak_gb_per_s = value.positive_real(); });
    declare_preference(line, preferred);
    line.section("For a model");
    line.option("--profile", "PATH",
                "an op_summary or kernel_details CSV of this model, or a folder above some",
                request.profile_path);
    line.option("--patterns", "FILE", "your own patterns and classes of operators, in YAML",
                request.patterns_path);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (inputs.size() == 1 && fusion::is_pass_record(inputs.front())) return show_passes();
    if (!inputs.empty() && std::ranges::all_of(inputs, profile::looks_like_profile))
      return advise_on_profile();
    if (inputs.size() != 1)
      fail("advise needs one model or a profile, and was given {}; see `ascendtool advise --help`",
           list_first(inputs, 3));
    return advise_on_model();
  }

  void refuse_options(std::span<const std::string_view> names, std::string_view input) const {
    for (const std::string_view name : names) {
      if (line.has(name)) fail("{} does not apply to {}, which is read as {}", name, inputs.front(), input);
    }
  }

  /// Writes the document if there is an output folder, and prints it or the summary.
  void finish(const std::string& document, Screen& screen) const {
    if (!output_folder.empty()) {
      const std::string path = join_path(output_folder, "advice.json");
      refuse_to_overwrite({path}, inputs);
      list_written_files(Paths{write_file(path, document)}, screen);
    }
    print_result(common.json ? document : screen.text());
  }

  ExitStatus show_passes() const {
    for (const auto options : {std::span<const std::string_view>(kModelOptions), {kProfileOptions}})
      refuse_options(options, "ATC's record of its passes");
    const fusion::PassRecord record = fusion::read_pass_record(inputs.front());
    Screen screen = make_screen();
    fusion::report::show_pass_record(record, max_rows, screen);
    finish(fusion::report::pass_record_json(record), screen);
    return ExitStatus::kDone;
  }

  profile::OpenedProfile open_profile(Job& job) const {
    try {
      return {inputs, preferred, job};
    } catch (const Error&) {
      if (is_folder(inputs.front()) && !profile::holds_profile(inputs.front()))
        fusion::refuse_folder_of_models(inputs.front());
      throw;
    }
  }

  ExitStatus advise_on_profile() {
    refuse_options(kModelOptions, "a profile");
    ConsoleJob job(common, ProgressUnit::kBytes);
    const profile::OpenedProfile opened = open_profile(job);
    step_request.store_path = opened.store_path();
    const profile::StepAdvice advice = profile::advise(step_request, job.workers);
    const std::vector<profile::Warning> warnings = opened.warnings();
    const ExitStatus status = report_warnings(warnings, job);
    Screen screen = make_screen();
    profile::report::show_step_advice(advice, max_rows, screen);
    const bool needs_document = common.json || !output_folder.empty();
    finish(needs_document ? json_document(profile::report::step_advice_json(advice, warnings)) : "", screen);
    return status;
  }

  ExitStatus advise_on_model() {
    if (path_exists(inputs.front())) refuse_options(kProfileOptions, "a model");
    request.model_path = inputs.front();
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
