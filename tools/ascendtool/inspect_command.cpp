#include "accuracy/report/convert/documents.h"
#include "accuracy/report/convert/summary.h"
#include "commands.h"
#include "reading_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kInspectIntroduction =
    R"(Shows what device dumps and .npy, .npz, .pt and .safetensors files hold: each tensor's type, layout and
shape; the minimum, maximum and mean of its finite values; and how many are NaN, infinite or zero. Of a model
(.om, ATC's JSON, a GE dump or ONNX) it shows the chip, the inputs and outputs, and the operators. Folders are
searched at any depth.

Usage: ascendtool inspect PATH... [OPTION...]

Exit status: 0 done; 2 bad usage or nothing readable; 3 done, but some file was unreadable.
)";

constexpr const char* kInspectExamples =
    R"(  ascendtool inspect dump/Conv2D.conv1.4.3.1700000000004000
  ascendtool inspect target.npy golden.pt
  ascendtool inspect model.safetensors
  ascendtool inspect extra-info/data-dump/0 --dtype float32
  ascendtool inspect model.om
  ascendtool inspect dump --json
)";

std::string summary_text(const convert::Inspection& inspection) {
  Screen screen = make_screen();
  report::show_inspection(inspection, screen);
  return screen.text();
}

struct InspectCommand final : Command {
  std::vector<std::string> paths;
  dump::ReadOptions reading;
  CommonOptions common;

  InspectCommand() : Command("inspect", kInspectIntroduction, kInspectExamples) {
    line.positionals(paths);
    declare_reading(line, reading);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (paths.empty()) fail("inspect needs a file or folder; see `ascendtool inspect --help`");

    ConsoleJob job(common);
    const convert::Inspection inspection = convert::inspect_files(paths, reading, job);
    const ExitStatus status = report_unreadable(inspection.unreadable);
    print_result(common.json ? report::summary_json(inspection) : summary_text(inspection));
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace ascendtool::cli
