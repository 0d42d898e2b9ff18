#include "accuracy/report/convert/documents.h"
#include "accuracy/report/convert/summary.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "commands.h"
#include "reading_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kConvertIntroduction =
    R"(Writes the tensors of device dumps as .npy, .pt or .bin files, as stored or in another layout.
It takes the options of `msaccucmp.py convert`, and writes the same files. It also splits .safetensors, .npz and
.pt files into a file for each tensor.

Usage: ascendtool convert -d DUMPS [OPTION...]

Exit status: 0 done; 2 bad usage or unusable input; 3 done, but some file or tensor could not be converted.
)";

constexpr const char* kConvertExamples =
    R"(  ascendtool convert -d dump -out npy                        every tensor, as stored
  ascendtool convert -d dump -out npy -f NCHW                without blocks and padding
  ascendtool convert -d dump -out pt -t pt                   for torch.load
  ascendtool convert -d dump/MatMul.fc.21.3.1700000000021000 -f ND -o 0 -s 1,10
)";

convert::FileType file_type_of(const Value& value) {
  if (value.text == "npy") return convert::FileType::kNpy;
  if (value.text == "bin") return convert::FileType::kRaw;
  if (value.text == "msnpy") return convert::FileType::kNpyNamedByLayout;
  if (value.text == "pt") return convert::FileType::kTorch;
  value.reject("npy, bin, msnpy or pt");
}

Format format_of(const Value& value) {
  const std::optional<Format> format = format_by_name(value.text);
  if (!format) value.reject("a layout such as NCHW, NHWC, HWCN, NCDHW, ND or FRACTAL_Z");
  return *format;
}

/// A path that exists is not split, because the name of a dump file contains an operator's name, which may
/// have commas.
std::vector<std::string> paths_of(const Value& value) {
  if (path_exists(value.text)) return {value.text};
  std::vector<std::string> paths;
  for (const std::string_view part : split(value.text, ',')) {
    if (!trim(part).empty()) paths.emplace_back(trim(part));
  }
  if (paths.empty()) value.reject("a file, files joined by commas, or a folder");
  return paths;
}

void declare_files(CommandLine& line, convert::ConvertRequest& request) {
  line.option("-d,--dump_file", "DUMPS",
              "a dump file, several joined by commas, or their folder or any above it",
              [&](const Value& value) { request.paths = paths_of(value); });
  line.option("-out,--output", "FOLDER", "where the files go (default: .)", request.output_folder);
  line.option("-t,--type", "npy|bin|msnpy|pt",
              "the kind of file (default: npy); msnpy is npy with the layout in its name",
              [&](const Value& value) { request.type = file_type_of(value); });
  declare_reading(line, request.reading);
}

void declare_layout(CommandLine& line, convert::ConvertRequest& request, convert::LayoutChange& change) {
  const auto choose = [&request](const char* role) {
    return [&request, role](const Value& value) {
      request.only = {role, static_cast<std::size_t>(value.integer(0))};
    };
  };
  line.section("Another layout");
  line.option("-f,--format", "LAYOUT", "NCHW, NHWC, HWCN, NCDHW, NDHWC, DHWCN, ND or FRACTAL_Z; with -c, any",
              [&](const Value& value) { change.layout = format_of(value); });
  line.option("-o,--output_tensor", "N", "only this output of the one dump", choose("output"));
  line.option("-i,--input_tensor", "N", "or this input", choose("input"));
  line.option("-s,--shape", "N,N,...",
              "its shape without padding (default: the original shape in its header)",
              [&](const Value& value) { change.shape = value.shape(); });
  line.option("-c,--custom_script_path", "FOLDER", "Python plug-ins: format_convert/convert_SRC_to_DST.py",
              request.plugin_folder);
  line.option("--plugin-timeout", "SECONDS", "give up on one call of a plug-in after this long (default: 60)",
              [&](const Value& value) { request.plugin_timeout_seconds = value.positive_real(); });
}

void check_combinations(const CommandLine& line) {
  line.require("-d");
  if (line.has("-i") && line.has("-o")) fail("-i and -o exclude each other");
  for (const char* const name : {"-o", "-i", "-s", "-c"}) {
    if (line.has(name) && !line.has("-f")) fail("{} needs -f", name);
  }
}

/// Scripts written for msaccucmp pass -o, -i and -s together with a folder, and still expect every tensor.
void drop_options_for_one_dump(convert::ConvertRequest& request, Job& job) {
  const bool is_one_dump = request.paths.size() == 1 && !is_folder(request.paths.front());
  if (is_one_dump || !request.layout || (!request.only && !request.layout->shape)) return;
  job.warn("-o, -i and -s are ignored unless -d is one file");
  request.only.reset();
  request.layout->shape.reset();
}

std::string summary_text(const convert::Conversion& conversion) {
  Screen screen = make_screen();
  report::show_conversion(conversion, screen);
  list_written_files(conversion.written(), screen);
  return screen.text();
}

struct ConvertCommand final : Command {
  convert::ConvertRequest request;
  convert::LayoutChange change;
  CommonOptions common;

  ConvertCommand() : Command("convert", kConvertIntroduction, kConvertExamples) {
    declare_files(line, request);
    declare_layout(line, request, change);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    check_combinations(line);
    if (line.has("-f")) request.layout = change;

    ConsoleJob job(common);
    drop_options_for_one_dump(request, job);
    const convert::Conversion conversion = convert::convert_dumps(request, job);
    const ExitStatus status = report_unreadable(conversion.errors());
    print_result(common.json ? report::summary_json(conversion) : summary_text(conversion));
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace ascendtool::cli
