#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/modules/request.h"
#include "command_line.h"
#include "console.h"

namespace ascendtool::cli {

/// The options that `graph-visualize` and `compare -tp` share.
class ModuleOptions {
 public:
  compare::modules::Request request;
  CommonOptions common;
  std::string output_folder;
  std::string page_path;  ///< empty for no page
  std::string junit_path;
  std::string suggestion_path;
  bool writes_workbooks = false;
  bool writes_dumps = false;
  std::vector<std::string> warnings;  ///< about the options, to be logged once the job has begun

  void declare_inputs(CommandLine& line);
  void declare_matching(CommandLine& line);
  void declare_gates_and_general(CommandLine& line);

  /// After parsing: reads compare.json, and throws an Error for what does not go together.
  void complete(const CommandLine& line);

 private:
  void check_input_files() const;
  void check_outputs() const;

  std::string input_file_;
};

/// Compares, writes, prints.
ExitStatus run_module_comparison(const ModuleOptions& options, const Processes& processes = {});

}  // namespace ascendtool::cli
