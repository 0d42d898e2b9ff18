#include "outcome.h"

#include <filesystem>

#include "base/io/folder.h"

namespace ascendtool::cli {

void refuse_to_overwrite(const Paths& outputs, const Paths& inputs) {
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (is_same_file(output, input))
        throw FileError(output, "is an input of this run, and will not be overwritten");
    }
  }
}

Paths write_all_or_none(const std::function<void(Paths&)>& write) {
  Paths files;
  try {
    write(files);
  } catch (...) {
    std::error_code ignored;
    for (const std::string& path : files) std::filesystem::remove(path, ignored);
    throw;
  }
  return files;
}

ExitStatus exit_status(const std::optional<diagnosis::GateOutcome>& gate, ExitStatus otherwise) {
  return gate && !gate->passed() ? ExitStatus::kGateFailed : otherwise;
}

}  // namespace ascendtool::cli
