#include "accuracy/report/modules/table_files.h"
#include "commands.h"
#include "module_options.h"
#include "processes.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kCompareModulesIntroduction =
    R"(Compares two PyTorch or MindSpore dumps item by item, and names the layer where the error starts.
It takes the options of `msprobe compare`, and writes the same table. Without a golden, it computes
each call of a tensor dump again from the call's own inputs, and names a kernel that is wrong.

Usage: ascendtool compare -tp TARGET [-gp GOLDEN] [OPTION...]
       ascendtool compare -i compare.json [OPTION...]

Exit status: 0 done; 1 a gate failed; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kCompareModulesExamples = R"(  ascendtool compare -tp npu_dump -gp gpu_dump -o out
  ascendtool compare -tp npu_dump --fail-on divergence
  ascendtool compare -tp npu_dump/step0 -gp gpu_dump/step0 --rank 0,1 --xlsx
  ascendtool compare -tp npu_dump -gp gpu_dump --suggest-mapping mapping.yaml --report out/report.html
  ascendtool compare -tp npu_dump -gp gpu_dump --fail-on divergence --fail-if 'NormRelativeErr>0.05'
)";

void declare_name_mappings(CommandLine& line, compare::modules::Request& request) {
  line.option("-dm,--data_mapping", "FILE.yaml", "pair these items, by their full names",
              [&request](const Value& value) { request.data_mapping = value.text; });
  line.option_or_flag("-cm,--cell_mapping", "[FILE.yaml]",
                      "MindSpore's cells with PyTorch's modules, renamed as FILE says", request.cell_mapping);
  line.option_or_flag("-am,--api_mapping", "[FILE.yaml]",
                      "MindSpore's APIs with PyTorch's, and those in FILE", request.api_mapping);
}

void warn_of_unused_mappings(ModuleOptions& options) {
  const compare::modules::Request& request = options.request;
  const bool joins_by_name = !request.layer_mapping && !request.suggests_mapping && !request.fuzzy;
  if (!joins_by_name && (request.cell_mapping || request.api_mapping))
    options.warnings.emplace_back(
        "-cm and -am rename nothing, as -lm, -fm or --suggest-mapping matches the nodes");
}

void declare_legacy_options(CommandLine& line) {
  const auto refuse = [](const Value& value) { fail("{} is not supported", value.option); };
  line.section("For old scripts");
  line.option("-m,--mode", "auto", "has no effect; torchair, atb and offline_model are not supported",
              [](const Value& value) {
                if (value.text != "auto")
                  fail("-m {} is not supported; the modes are auto and offline_data", value.text);
              });
  line.flag("-da,--diff_analyze", "has no effect: the first divergence is always reported");
  line.flag("-s,--stack_mode", "has no effect: stacks are listed if there is a stack.json");
  line.flag("-c,--compare_only", "has no effect");
  line.flag("-hl,--highlight", "has no effect: a workbook is always coloured");
  line.flag("--consistent_check", "is not supported");
  line.option("--backend", "NAME", "is not supported", refuse);
}

struct CompareModulesCommand final : Command {
  ModuleOptions options;

  CompareModulesCommand() : Command("compare", kCompareModulesIntroduction, kCompareModulesExamples) {
    options.request.view = compare::modules::View::kTable;
    options.output_folder = "./output";
    options.declare_inputs(line);
    line.section("Output");
    line.option("-o,--output_path", "FOLDER", "where the results go (default: ./output)",
                options.output_folder);
    line.flag("--xlsx", "also write each table as a workbook", options.writes_workbooks);
    line.option("--report", "FILE.html", "also write the page of graph-visualize", options.page_path);
    options.declare_matching(line);
    declare_name_mappings(line, options.request);
    options.declare_gates_and_general(line);
    declare_mpi(line);
    declare_legacy_options(line);
  }

  ExitStatus run(const Processes& processes) override {
    if (line.has("--consistent_check")) fail("--consistent_check is not supported");
    if (options.writes_workbooks) report::modules::require_workbooks();
    options.complete(line);

    if (!options.request.parallelism.empty()) fail("parallel_merge is for graph-visualize");
    warn_of_unused_mappings(options);
    return run_module_comparison(options, processes);
  }
};

}  // namespace

std::unique_ptr<Command> make_compare_modules_command() { return std::make_unique<CompareModulesCommand>(); }

}  // namespace ascendtool::cli
