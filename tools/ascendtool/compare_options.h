#pragma once

#include <string>

#include "accuracy/compare/request.h"
#include "accuracy/report/operators/element_files.h"
#include "command_line.h"
#include "console.h"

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
