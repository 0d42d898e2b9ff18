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
  std::string page_path;  ///< It is empty if no page is wanted.
  std::string junit_path;
  std::string suggestion_path;
  bool writes_workbooks = false;
  bool writes_dumps = false;
  std::vector<std::string> warnings;  ///< warnings about the options, logged when the job starts

  void declare_inputs(CommandLine& line);
  void declare_matching(CommandLine& line);
  void declare_gates_and_general(CommandLine& line);

  /// Call this after parsing. It reads compare.json, and throws an Error for options that conflict.
  void complete(const CommandLine& line);

 private:
  void check_input_files() const;
  void check_outputs() const;

  std::string input_file_;
};

/// Compares the dumps, writes the results and prints the summary.
ExitStatus run_module_comparison(const ModuleOptions& options, const Processes& processes = {});

}  // namespace ascendtool::cli
