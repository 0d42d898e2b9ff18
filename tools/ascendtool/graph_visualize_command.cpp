#include "base/io/folder.h"
#include "commands.h"
#include "module_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kGraphVisualizeIntroduction =
    R"(Shows the module trees of two PyTorch or MindSpore dumps side by side, and names the layer where the error
starts. It takes the options of `msprobe graph_visualize`, and writes index.html, which needs no server,
and graph.json.

Usage: ascendtool graph-visualize -tp TARGET [-gp GOLDEN] -o FOLDER [OPTION...]

Exit status: 0 done; 1 a gate failed; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kGraphVisualizeExamples =
    R"(  ascendtool graph-visualize -tp npu_dump -gp gpu_dump -o out
  ascendtool graph-visualize -tp npu_dump -gp gpu_dump -o out --suggest-mapping mapping.yaml
  ascendtool graph-visualize -i compare.json -o out -lm mapping.yaml --fail-on divergence
  ascendtool graph-visualize -tp npu_dump -o out -oc                 where does NaN or Inf start?
  ascendtool graph-visualize -tp a -gp b -o out --rank_size 8 1 --tp 4 1 --pp 2 1
)";

/// Each list has a value for the target, and a second one for the golden if there is a golden.
struct MergeOptions {
  std::vector<std::string> rank_counts, tensor, pipeline, virtual_pipeline, orders;
  std::string file_type = "db";

  void declare(CommandLine& line) {
    line.section(
        "Merging the ranks of a Megatron model; each takes a value for the target, and one for the golden");
    line.words("--rank_size", "N [N]", "the number of ranks", rank_counts);
    line.words("--tp", "N [N]", "the tensor-parallel size", tensor);
    line.words("--pp", "N [N]", "the pipeline-parallel size", pipeline);
    line.words("--vpp", "N [N]", "the virtual pipeline's size (default: 1)", virtual_pipeline);
    line.words("--order", "ORDER [ORDER]", "of the ranks (default: tp-cp-ep-dp-pp)", orders);
    line.option("--file_type", "db|json", "json: also write the merged target as a dump",
                [this](const Value& value) {
                  if (value.text != "db" && value.text != "json") value.reject("db or json");
                  file_type = value.text;
                });
  }

  std::vector<mapping::Parallelism> parallelism(std::size_t sides) const {
    if (rank_counts.empty() && tensor.empty() && pipeline.empty() && virtual_pipeline.empty() &&
        orders.empty())
      return {};
    const auto value = [&](const char* option, const std::vector<std::string>& texts, std::size_t side) {
      if (texts.size() != sides)
        fail("merging needs {} with {}", option,
             sides == 1 ? "one value" : "two values: the target's and the golden's");
      return Value{option, texts[side]};
    };
    const auto size = [&](const char* option, const std::vector<std::string>& texts, std::size_t side) {
      return static_cast<std::size_t>(value(option, texts, side).integer(1, compare::modules::kMaxRanks));
    };
    std::vector<mapping::Parallelism> all;
    for (std::size_t side = 0; side < sides; ++side) {
      mapping::Parallelism& one = all.emplace_back(mapping::Parallelism{
          size("--rank_size", rank_counts, side), size("--tp", tensor, side), size("--pp", pipeline, side)});
      if (!virtual_pipeline.empty()) one.virtual_pipeline = size("--vpp", virtual_pipeline, side);
      if (!orders.empty()) one.order = value("--order", orders, side).text;
    }
    return all;
  }
};

struct GraphVisualizeCommand final : Command {
  ModuleOptions options;
  MergeOptions merge;

  GraphVisualizeCommand() : Command("graph-visualize", kGraphVisualizeIntroduction, kGraphVisualizeExamples) {
    options.declare_inputs(line);
    line.section("Output");
    line.option("-o,--output_path", "FOLDER", "where the results go", options.output_folder);
    line.flag("-oc,--overflow_check", "grade the nodes that make, pass on or swallow NaN and Inf",
              options.request.checks_overflow);
    options.declare_matching(line);
    merge.declare(line);
    options.declare_gates_and_general(line);
    line.flag("-progress_log,--is_print_progress_log", "the same as --verbose", options.common.verbose);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    line.require("-o");
    options.page_path = join_path(options.output_folder, "index.html");
    options.complete(line);
    compare::modules::Request& request = options.request;
    if (auto parallelism = merge.parallelism(request.has_golden() ? 2 : 1); !parallelism.empty())
      request.parallelism = std::move(parallelism);
    if (!request.parallelism.empty() && !request.ranks.empty())
      fail("--rank and --rank_size exclude each other: a merge needs every rank");
    options.writes_dumps = merge.file_type == "json" && !request.parallelism.empty();
    if (merge.file_type == "json" && !options.writes_dumps)
      options.warnings.emplace_back("--file_type json has no effect without --rank_size");
    return run_module_comparison(options);
  }
};

}  // namespace

std::unique_ptr<Command> make_graph_visualize_command() { return std::make_unique<GraphVisualizeCommand>(); }

}  // namespace ascendtool::cli
