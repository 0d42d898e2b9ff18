#pragma once

#include <string>

#include "command_line.h"
#include "compare/request.h"
#include "console.h"
#include "report/compare/element_files.h"

namespace ascendtool::cli {

struct CompareArguments {
  compare::Request request;
  CommonOptions common;
  std::string output_folder = ".";
  std::string report_path;
  std::string junit_path;
  bool advises = false;
  report::ElementFileOptions element_files;

  bool is_scan() const { return request.golden_path.empty(); }
};

/// Whether the line is for the dumps of PyTorch or MindSpore, where several options mean other things.
bool names_framework_dumps(Arguments arguments);

/// Throws as `CommandLine::parse` does.
CompareArguments parse_compare_arguments(Arguments arguments);

}  // namespace ascendtool::cli
