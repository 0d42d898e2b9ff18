#include "accuracy/compare/operators/advisor.h"
#include "accuracy/diagnosis/gate/baseline_files.h"
#include "accuracy/report/gate_output.h"
#include "accuracy/report/operators/documents.h"
#include "accuracy/report/operators/summary.h"
#include "accuracy/report/operators/tables.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"
#include "compare_options.h"
#include "outcome.h"

namespace ascendtool::cli {
namespace {

/// Tests the nearest folder that exists, so that a run that fails later has not created any folder.
void require_writable(std::string folder) {
  while (!path_exists(folder) && folder != ".") folder = parent_of(folder);
  const OutputFile trial(folder);
}

/// A comparison of files gives its answer on the terminal, and writes a table only if it is asked to.
bool writes_result_table(const CompareArguments& arguments) {
  return is_folder(arguments.request.target_path) || arguments.has_output_folder;
}

/// This is checked first, so that a long run does not fail at its end because it cannot write.
void require_writable_outputs(const CompareArguments& arguments) {
  if (writes_result_table(arguments)) require_writable(arguments.output_folder);
  for (const std::string* path : {&arguments.report_path, &arguments.junit_path}) {
    if (!path->empty()) require_writable(parent_of(*path));
  }
}

void write_tables(const compare::operators::Run& run, const CompareArguments& arguments, Job& job,
                  Paths& files) {
  const std::string& folder = arguments.output_folder;
  if (run.elements) {
    files = report::operators::write_element_files(run.leading_result().rows.front(), *run.elements,
                                                   arguments.element_files, folder, job);
  }
  for (const compare::operators::Result& result : run.results) {
    if (arguments.request.map_only) files.push_back(report::operators::write_mapping_csv(result, folder));
    if (result.diagnosis && writes_result_table(arguments))
      files.push_back(report::operators::write_result_csv(run, result, folder, job.workers));
  }
  diagnosis::keep_from_baselines(arguments.request.gates.baseline_path, files);
  if (arguments.advises)
    files.push_back(report::operators::write_advice(compare::operators::advise(run), folder));
}

Paths write_results(const compare::operators::Run& run, const CompareArguments& arguments, Job& job) {
  return write_all_or_none([&](Paths& files) {
    write_tables(run, arguments, job, files);
    if (!arguments.report_path.empty())
      files.push_back(write_file(arguments.report_path, report::operators::report_page(run)));
    if (!arguments.junit_path.empty())
      files.push_back(write_file(arguments.junit_path, report::operators::junit_of(run)));
  });
}

Paths write_results(const compare::operators::Scan& scan, const CompareArguments& arguments) {
  return write_all_or_none([&](Paths& files) {
    files.push_back(report::operators::write_scan_csv(scan, arguments.output_folder));
    if (!arguments.junit_path.empty())
      files.push_back(write_file(arguments.junit_path, report::operators::junit_of(scan)));
  });
}

std::string summary_text(const compare::operators::Run& run, const CompareArguments& arguments,
                         const Paths& files) {
  Screen screen = make_screen();
  if (arguments.request.map_only) {
    report::operators::show_mapping(run, screen);
  } else if (run.leading_result().diagnosis) {
    report::operators::show_run(run, screen);
  } else {
    report::operators::show_single_tensor(run, screen);
  }
  if (run.gate) {
    const std::string coverage =
        fmt::format("{} of {} compared", run.compared(), count_of(run.row_count(), "tensor"));
    report::show_gate(*run.gate, {coverage, "tensor", run.result_names()}, screen);
  }
  list_written_files(files, screen);
  return screen.text();
}

ExitStatus compare_sides(const CompareArguments& arguments, Job& job) {
  const compare::operators::Run run = compare::operators::run_comparison(arguments.request, job);
  const Paths files = write_results(run, arguments, job);
  if (run.elements && run.leading_result().rows.front().overflow.value_or(false)) {
    job.warn(run.leading_result().rows.front().tensor_name() + " overflows float16");
  }
  const ExitStatus status = report_unreadable(run.unreadable);
  print_result(arguments.common.json ? report::operators::summary_json(run, files)
                                     : summary_text(run, arguments, files));
  return exit_status(run.gate, status);
}

std::string summary_text(const compare::operators::Scan& scan, const Paths& files) {
  Screen screen = make_screen();
  report::operators::show_scan(scan, screen);
  if (scan.gate)
    report::show_gate(*scan.gate, {count_of(scan.scanned, "tensor") + " scanned", "tensor"}, screen);
  list_written_files(files, screen);
  return screen.text();
}

ExitStatus scan_target(const CompareArguments& arguments, Job& job) {
  const compare::operators::Scan scan = compare::operators::scan_dumps(arguments.request, job);
  const Paths files = write_results(scan, arguments);
  const ExitStatus status = report_unreadable(scan.unreadable);
  print_result(arguments.common.json ? report::operators::summary_json(scan, files)
                                     : summary_text(scan, files));
  return exit_status(scan.gate, status);
}

}  // namespace

ExitStatus run_operator_comparison(const CompareArguments& arguments, const Processes& processes) {
  ConsoleJob job(arguments.common, ProgressUnit::kItems, processes);
  if (processes.is_worker_process()) {
    (arguments.is_scan() ? compare::operators::serve_scan : compare::operators::serve_comparison)(
        arguments.request, job);
    return ExitStatus::kDone;
  }
  require_writable_outputs(arguments);
  return arguments.is_scan() ? scan_target(arguments, job) : compare_sides(arguments, job);
}

}  // namespace ascendtool::cli
