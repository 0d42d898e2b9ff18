#include "compare_options.h"

#include <algorithm>
#include <array>

#include "base/io/folder.h"
#include "commands.h"
#include "gate_options.h"
#include "outcome.h"
#include "processes.h"
#include "reading_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kCompareIntroduction =
    R"(Compares device dumps with golden tensors, and names the operator where the error starts.
It takes the options of `msaccucmp.py compare`, and writes the same files.

Usage: ascendtool compare -m TARGET [-g GOLDEN] [OPTION...]
       ascendtool compare -m offline_data -tp TARGET -gp GOLDEN [-fr|-cfr|-qfr JSON] [-o FOLDER]   (as msprobe)
       ascendtool compare -tp TARGET -gp GOLDEN   (dumps of PyTorch or MindSpore: see `compare -tp --help`)

Exit status: 0 done; 1 a gate failed; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kCompareExamples =
    R"(  ascendtool compare -m dump -g golden -f model.om -out out --report out/report.html
  ascendtool compare -m dump -g golden -f model.json -op conv1       one tensor, element by element
  ascendtool compare -m dump_new -g dump_old                         two device runs
  ascendtool compare -m target.npy -g golden.pt                      two files, or folders of them
  ascendtool compare -m converted_model -g original_model            two checkpoints: which weights differ?
  ascendtool compare -m dump                                         where does NaN or overflow start?
  ascendtool compare -m dump -g golden -f model.json --baseline last.csv --junit junit.xml
  mpirun -n 8 ascendtool compare --mpi -m dump -g golden -f model.json
)";

constexpr std::int64_t kMaxTopCount = 10'000;
constexpr std::int64_t kMinLinesPerFile = 10'000;

/// The options that msprobe spells differently. Messages use the first name of each.
struct Spelling {
  std::string_view target, golden, network, unfused, quantisation, output, output_tensor;
};
constexpr Spelling kMsaccucmp{"-m,--my_dump_path",           "-g,--golden_dump_path",
                              "-f,--fusion_rule_file",       "-cf,--close_fusion_rule_file",
                              "-q,--quant_fusion_rule_file", "-out,--output",
                              "-o,--output_tensor"};
constexpr Spelling kMsprobe{"-tp,--target_path",
                            "-gp,-g,--golden_dump_path,--golden_path",
                            "-fr,-f,--fusion_rule_file",
                            "-cfr,-cf,--close_fusion_rule_file",
                            "-qfr,-q,--quant_fusion_rule_file",
                            "-o,-out,--output,--output_path",
                            "--output_tensor"};

std::string_view first_name(std::string_view names) { return names.substr(0, names.find(',')); }

bool has_option(Arguments arguments, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(arguments, [&](std::string_view word) {
    return std::ranges::count(names, word.substr(0, word.find('='))) > 0;
  });
}

bool is_msprobe_spelling(Arguments arguments) { return has_option(arguments, {"-tp", "--target_path"}); }

bool asks_for_offline_data(Arguments arguments) {
  const auto is_mode = [](std::string_view name, std::string_view value) {
    return (name == "-m" || name == "--mode") && value == "offline_data";
  };
  return std::ranges::adjacent_find(arguments, is_mode) != arguments.end() ||
         std::ranges::any_of(arguments, [](std::string_view word) {
           return word == "-m=offline_data" || word == "--mode=offline_data";
         });
}

mapping::TensorKind tensor_kind_of(const Value& value) {
  if (value.text == "weights") return mapping::TensorKind::kWeights;
  if (value.text == "outputs") return mapping::TensorKind::kOutputs;
  value.reject("weights or outputs");
}

class CompareCommand final : public Command {
 public:
  explicit CompareCommand(bool as_msprobe)
      : Command("compare", kCompareIntroduction, kCompareExamples),
        spelling_(as_msprobe ? kMsprobe : kMsaccucmp),
        as_msprobe_(as_msprobe) {
    declare_inputs();
    declare_plain_files();
    declare_outputs();
    declare_measuring();
    declare_single_tensor();
    declare_gates();
    parsed_.common.declare(line);
    declare_mpi(line);
  }

  ExitStatus run(const Processes& processes) override {
    line.require(first_name(spelling_.target));
    if (as_msprobe_) line.require("-m");
    if (parsed_.is_scan()) check_scan();
    check_combinations();
    check_output_files();
    if (line.has("-op")) choose_single_tensor();
    parsed_.has_output_folder = line.has(first_name(spelling_.output));
    request_.details = !parsed_.report_path.empty();
    request_.detect_overflow = request_.detect_overflow || parsed_.advises;
    return run_operator_comparison(parsed_, processes);
  }

 private:
  void declare_inputs() {
    line.section("Input");
    if (as_msprobe_) {
      parsed_.output_folder = "./output";
      line.option("-m,--mode", "offline_data", "compare operator dumps", [](const Value& value) {
        if (value.text != "offline_data") value.reject("offline_data");
      });
    }
    line.option(spelling_.target, "PATH",
                "the device's dump folder, or any folder above it; or plain tensor files",
                request_.target_path);
    line.option(spelling_.golden, "PATH",
                "the golden tensors; without it, the target is scanned for NaN, Inf and saturation",
                request_.golden_path);
    line.option(spelling_.network, "MODEL",
                "the network: the .om that ran, or its JSON; a folder of them compares a whole batch",
                request_.network_path);
    line.option(spelling_.unfused, "MODEL", "the network of the golden side, a device run with fusion off",
                request_.unfused_path);
    line.option(spelling_.quantisation, "JSON",
                "AMCT's quantisation file, if the target is quantised and the golden is not",
                request_.quantisation_path);
    line.option("--device", "N", "the device, if there are the dumps of several",
                [this](const Value& value) { request_.directory_filter.device = value.integer(0); });
    line.option("--step", "N", "the step, if there are the dumps of several",
                [this](const Value& value) { request_.directory_filter.step = value.integer(0); });
    declare_reading(line, request_.reading);
    line.option("--golden-dtype", "TYPE", "the same for the golden, if it has another type",
                [this](const Value& value) { request_.golden_type = element_type_of(value); });
    line.flag("-ffts,--ffts", "compare the manual shards of FFTS+ one by one", request_.reading.keep_slices);
    line.option("-r,--range", "START,END,STEP", "only these operators, by their numbers in -f",
                request_.range);
    line.option("-s,--select", "N,N,...", "only the operators with these numbers in -f", request_.select);
  }

  void declare_plain_files() {
    line.section("Plain files and checkpoints: .npy, .npz, .pt, .pth, .safetensors and .bin");
    line.option("--pairs", "CSV", "lines `target file,golden file`, in execution order",
                request_.plain.pairs_path);
    line.option("--tensors", "weights|outputs",
                "judge each tensor by itself, or find where the error starts (default: by their names)",
                [this](const Value& value) { request_.plain.kind = tensor_kind_of(value); });
    line.option("--shape", "N,N,...", "the shape of .bin files, which may be longer (default: flat)",
                [this](const Value& value) { request_.plain.raw_shape = value.shape(); });
  }

  void declare_outputs() {
    line.section("Output");
    line.option(spelling_.output, "FOLDER",
                fmt::format("where the results go (default: {})", parsed_.output_folder),
                parsed_.output_folder);
    line.option("--report", "FILE.html", "also write a page that shows where the error starts",
                parsed_.report_path);
    line.option("--junit", "FILE.xml", "also write JUnit XML, with a test for each tensor",
                parsed_.junit_path);
    line.flag("-map,--mapping", "only list each tensor's two files", request_.map_only);
    line.flag("-advisor,--advisor", "also write advisor_summary.txt", parsed_.advises);
  }

  void declare_measuring() {
    line.section("Metrics");
    line.words(
        "-alg,--algorithm", "LIST",
        "all (default), or some of: 0 CosineSimilarity, 1 MaxAbsoluteError, 2 AccumulatedRelativeError, "
        "3 RelativeEuclideanDistance, 4 KullbackLeiblerDivergence, 5 StandardDeviation, 6 MeanAbsoluteError, "
        "7 RootMeanSquareError, 8 MaxRelativeError, 9 MeanRelativeError, and your plug-ins",
        request_.algorithms);
    line.option("--tolerance", "X",
                "no error up to X is a divergence (default: from the run's own noise, at least 0.0078)",
                [this](const Value& value) { request_.tolerance = value.positive_real(); });
    line.flag("-overflow_detection,--overflow_detection",
              "add the column OverFlow: does a float16 reach 65504?", request_.detect_overflow);
    line.option("-max,--max_cmp_size", "BYTES",
                "measure only the start of each tensor (default: 0, all of it)",
                [this](const Value& value) { request_.max_bytes = value.integer(0); });
    line.option("-c,--custom_script_path", "FOLDER",
                "Python plug-ins: algorithm/alg_NAME.py and format_convert/convert_SRC_to_DST.py",
                request_.plugin_folder);
    line.option("-a,--algorithm_options", "TEXT", "options for plug-ins: 'NAME:key=value,key=value;NAME:...'",
                request_.algorithm_options);
    line.option("--plugin-timeout", "SECONDS",
                "give up on one call of a plug-in after this long (default: 60)",
                [this](const Value& value) { request_.plugin_timeout_seconds = value.positive_real(); });
  }

  void declare_single_tensor() {
    line.section("One tensor, element by element");
    line.option("-op,--op_name", "NAME", "the operator", single_.operator_name);
    line.option(spelling_.output_tensor, "N", "its output (default: 0)", [this](const Value& value) {
      single_.port = {mapping::Direction::kOutput, value.integer(0)};
    });
    line.option("-i,--input_tensor", "N", "or its input", [this](const Value& value) {
      single_.port = {mapping::Direction::kInput, value.integer(0)};
    });
    line.option("-n,--topn", "N", "how many of the largest errors to list, up to 10000 (default: 20)",
                [this](const Value& value) {
                  single_.top_count = static_cast<std::size_t>(value.integer(1, kMaxTopCount));
                });
    line.option("-ml,--max_line", "N", "lines in each CSV, 10000 to 1000000 (default)",
                [this](const Value& value) {
                  parsed_.element_files.lines_per_file =
                      value.integer(kMinLinesPerFile, report::operators::kMaxLinesPerFile);
                });
    line.flag("--ignore_single_op_result", "do not list every element", omits_listing_);
  }

  void declare_gates() {
    diagnosis::GateRequest& gates = request_.gates;
    line.section("Gates, which fail with exit status 1, as they do on a run that is incomplete");
    line.repeated(
        "--fail-on", "LIST",
        "any of divergence, overflow, unmatched. divergence avoids false alarms, and so misses small faults "
        "in bfloat16 and most in a quantised run: for those use --baseline, or --fail-if on the outputs",
        gates.fail_on);
    line.repeated("--fail-if", "CONDITION", "such as 'CosineSimilarity<0.999'; may be repeated",
                  gates.fail_if);
    line.option("--gate", "FILE.yaml", "conditions from a file, with exceptions for some operators",
                gates.gate_path);
    declare_baseline_and_partial(line, gates);
  }

  void check_scan() const {
    const auto allowed = std::to_array<std::string_view>(
        {"-m", first_name(spelling_.target), first_name(spelling_.network), first_name(spelling_.output),
         "-v", "--dtype", "-ffts", "--device", "--step", "-overflow_detection", "--fail-on",
         "--allow-partial", "--junit", "--json", "--jobs", "--quiet", "--verbose", "--mpi"});
    for (const std::string& name : line.given()) {
      if (std::ranges::count(allowed, name) > 0) continue;
      fail("{} needs goldens ({}); without them the dumps are only scanned for NaN and overflow", name,
           first_name(spelling_.golden));
    }
  }

  void exclude(std::string_view name, std::initializer_list<std::string_view> others) const {
    for (const std::string_view other : others) {
      if (line.has(name) && line.has(other)) fail("{} and {} exclude each other", name, other);
    }
  }

  /// Throws an Error if one of the dependents is given without the option `name`.
  void require_for(std::string_view name, std::initializer_list<std::string_view> dependents) const {
    for (const std::string_view dependent : dependents) {
      if (line.has(dependent) && !line.has(name)) fail("{} needs {}", dependent, name);
    }
  }

  void check_combinations() {
    check_gate_options(line);
    const std::string_view output_tensor = first_name(spelling_.output_tensor);
    exclude("-op", {"-r", "-s", "-map"});
    exclude("-r", {"-s"});
    exclude("-i", {output_tensor});
    exclude("-map", {"--fail-on", "--fail-if", "--gate", "--baseline", "--junit", "--report"});
    require_for("-op", {output_tensor, "-i", "-n", "-ml", "--ignore_single_op_result"});

    const bool is_whole_run = !line.has("-op") && !line.has("-r") && !line.has("-s") && !request_.map_only &&
                              is_folder(request_.target_path);
    parsed_.advises = parsed_.advises && is_whole_run;
  }

  void check_output_files() const {
    if (path_exists(parsed_.output_folder) && !is_folder(parsed_.output_folder))
      fail_file(parsed_.output_folder, "is a file; {} names a folder", first_name(spelling_.output));
    if (line.has("--junit") && parsed_.junit_path == parsed_.report_path)
      fail("--report and --junit both name {}", parsed_.junit_path);
    for (const std::string* output : {&parsed_.report_path, &parsed_.junit_path}) {
      if (is_folder(*output) || output->ends_with('/'))
        throw FileError(*output, "is a folder; --report and --junit name a file");
      refuse_to_overwrite({*output},
                          {request_.target_path, request_.golden_path, request_.network_path,
                           request_.unfused_path, request_.quantisation_path, request_.plain.pairs_path,
                           request_.gates.gate_path, request_.gates.baseline_path});
    }
  }

  void choose_single_tensor() {
    request_.single = single_;
    request_.algorithms.clear();
    request_.max_bytes = 0;
    parsed_.element_files.lists_every_element = !omits_listing_;
  }

  const Spelling& spelling_;
  bool as_msprobe_;
  CompareArguments parsed_;
  compare::operators::Request& request_ = parsed_.request;
  mapping::SingleTensorRequest single_;
  bool omits_listing_ = false;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(false); }
std::unique_ptr<Command> make_compare_offline_data_command() {
  return std::make_unique<CompareCommand>(true);
}

bool selects_offline_data(Arguments arguments) {
  return is_msprobe_spelling(arguments) && asks_for_offline_data(arguments);
}

bool selects_framework_dumps(Arguments arguments) {
  if (is_msprobe_spelling(arguments)) return !asks_for_offline_data(arguments);
  return has_option(arguments, {"-i", "--input_path"}) &&
         !has_option(arguments, {"-g", "--golden_dump_path", "-op", "--op_name"});
}

}  // namespace ascendtool::cli
