#pragma once

#include <string>

#include "accuracy/compare/operators/request.h"
#include "accuracy/report/operators/element_files.h"
#include "console.h"

namespace ascendtool::cli {

struct CompareArguments {
  compare::operators::Request request;
  CommonOptions common;
  std::string output_folder = ".";
  bool has_output_folder = false;  ///< the user named it
  std::string report_path;
  std::string junit_path;
  bool advises = false;
  report::operators::ElementFileOptions element_files;

  bool is_scan() const { return request.golden_path.empty(); }
};

/// Compares the dumps, or scans them if there is no golden. Writes the results and prints the summary.
ExitStatus run_operator_comparison(const CompareArguments& arguments, const Processes& processes);

}  // namespace ascendtool::cli
