#include "module_options.h"

#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/text/text.h"
#include "gate_options.h"
#include "outcome.h"

namespace ascendtool::cli {
namespace {

std::vector<std::uint64_t> whole_numbers(const Value& value) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view part : split(value.text, ',')) {
    const std::int64_t number = parse_integer(part).value_or(-1);
    if (number < 0) value.reject("whole numbers joined by commas, such as 0,1");
    numbers.push_back(static_cast<std::uint64_t>(number));
  }
  return numbers;
}

/// Throws a FileError if the path is a folder. The message suggests the files in it.
void refuse_folder(std::string_view option, const std::string& path, std::string_view extension,
                   std::string_view otherwise = "") {
  constexpr std::size_t kFilesShown = 3;
  if (!is_folder(path)) return;
  const std::vector<std::string> files =
      files_below(path, 1, [&](const std::string& name) { return name.ends_with(extension); });
  fail_file(path, "is a folder, but {} takes a file{}{}", option,
            files.empty() ? "" : ", such as " + list_first(files, kFilesShown), otherwise);
}

}  // namespace

void ModuleOptions::declare_inputs(CommandLine& line) {
  line.section("Input");
  line.option("-tp,--target_path", "PATH", "the target dumps: a run, a step, a rank, or one dump.json",
              request.target_path);
  line.option("-gp,--golden_path", "PATH", "the golden dumps, at the same level", request.golden_path);
  line.option("-i,--input_path", "compare.json", "npu_path and bench_path, in place of those two",
              input_file_);
  line.option("--step", "N,N,...", "only these steps",
              [this](const Value& value) { request.steps = whole_numbers(value); });
  line.option("--rank", "N,N,...", "only these ranks",
              [this](const Value& value) { request.ranks = whole_numbers(value); });
}

void ModuleOptions::declare_matching(CommandLine& line) {
  line.section("Matching (default: by name)");
  line.option("--suggest-mapping", "FILE.yaml",
              "infer which layers are the same, write that to FILE, and use it", suggestion_path);
  line.option_or_flag("-lm,--layer_mapping", "[FILE.yaml]",
                      "by each layer's place in the model, renamed as FILE says", request.layer_mapping);
  line.flag("-fm,-f,--fuzzy_match", "APIs by their order in a module, so that extra calls do no harm",
            request.fuzzy);
}

void ModuleOptions::declare_gates_and_general(CommandLine& line) {
  diagnosis::GateRequest& gates = request.gates;
  line.section("Gates, which fail with exit status 1, as they do on a run that is incomplete");
  line.repeated("--fail-on", "LIST",
                "any of error, warning (which includes error), unmatched, divergence, overflow. A dump of "
                "statistics shows only large faults; --baseline and --fail-if can be stricter",
                gates.fail_on);
  line.repeated("--fail-if", "CONDITION",
                "on a column of the table, such as 'Cosine<0.999' or 'NormRelativeErr>0.01'; tensor dumps "
                "also have RelativeEuclideanDistance",
                gates.fail_if);
  line.option("--gate", "FILE.yaml", "conditions from a file, with exceptions for some nodes",
              gates.gate_path);
  declare_baseline_and_partial(line, gates);
  line.option("--tolerance", "X",
              "no error up to X is a divergence (default: from the run's own noise, at least 0.0078)",
              [this](const Value& value) { request.tolerance = value.positive_real(); });
  line.option("--junit", "FILE.xml", "also write JUnit XML", junit_path);
  common.declare(line);
  line.flag("-tensor_log,--is_print_compare_log", "log each pair of tensors", request.logs_tensors);
}

void ModuleOptions::complete(const CommandLine& line) {
  if (input_file_.empty()) {
    line.require("-tp");
  } else if (line.has("-tp") || line.has("-gp")) {
    fail("-i stands in place of -tp and -gp, so it excludes them");
  } else {
    refuse_folder("-i", input_file_, "compare.json", "; pass dumps with -tp and -gp");
    compare::modules::read_input_file(input_file_, request, warnings);
  }
  request.suggests_mapping = !suggestion_path.empty();
  if (request.suggests_mapping && request.layer_mapping) fail("--suggest-mapping and -lm exclude each other");
  if (request.suggests_mapping && !request.has_golden()) fail("--suggest-mapping needs a golden (-gp)");
  check_gate_options(line);
  check_input_files();
  check_outputs();
}

void ModuleOptions::check_input_files() const {
  refuse_folder("stack_path", request.stack_path, "stack.json");
  refuse_folder("--gate", request.gates.gate_path, ".yaml");
  refuse_folder("-lm", request.layer_mapping.value_or(""), ".yaml");
  refuse_folder("-dm", request.data_mapping.value_or(""), ".yaml");
  refuse_folder("-cm", request.cell_mapping.value_or(""), ".yaml");
  refuse_folder("-am", request.api_mapping.value_or(""), ".yaml");
}

void ModuleOptions::check_outputs() const {
  if (path_exists(output_folder) && !is_folder(output_folder))
    throw FileError(output_folder, "is a file; -o names a folder");
  for (const auto& [output, example] :
       {std::pair(page_path, "report.html"), std::pair(junit_path, "junit.xml"),
        std::pair(suggestion_path, "mapping.yaml")}) {
    if (is_folder(output) || output.ends_with('/'))
      fail_file(output, "is a folder; name a file to be written, such as {}", join_path(output, example));
    refuse_to_overwrite({output}, {input_file_, request.target_path, request.golden_path, request.stack_path,
                                   request.gates.gate_path, request.gates.baseline_path,
                                   request.layer_mapping.value_or(""), request.data_mapping.value_or(""),
                                   request.cell_mapping.value_or(""), request.api_mapping.value_or("")});
  }
}

}  // namespace ascendtool::cli
