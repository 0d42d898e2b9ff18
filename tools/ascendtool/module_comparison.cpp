#include "accuracy/diagnosis/gate/baseline_files.h"
#include "accuracy/dump/framework/run_folder.h"
#include "accuracy/report/gate_output.h"
#include "accuracy/report/modules/dump_files.h"
#include "accuracy/report/modules/pages.h"
#include "accuracy/report/modules/table_files.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "module_options.h"
#include "outcome.h"

namespace ascendtool::cli {
namespace {

namespace modules = report::modules;
using compare::modules::View;

/// Users correct a suggested mapping by hand and then repeat the command, which would overwrite the edits.
void back_up_earlier_mapping(const std::string& path, const std::string& rules, Job& job) {
  if (!path_exists(path)) return;
  const File file(path);
  const std::string earlier = file.read(0, file.size());
  if (earlier.empty() || earlier == rules) return;
  std::string copy = path + ".bak";
  for (int number = 2; path_exists(copy); ++number) copy = fmt::format("{}.bak{}", path, number);
  job.warn(fmt::format("{}: the rules that it had are now in {}; -lm uses a file without replacing it", path,
                       write_file(copy, earlier)));
}

/// Writes the files that the options ask for. They get their final names only if the whole run succeeds.
class Outputs {
 public:
  explicit Outputs(const ModuleOptions& options) : options_(options) {
    if (options.request.view == View::kTable)
      tables_.emplace(options.output_folder, options.writes_workbooks);
    if (!options.page_path.empty()) pages_.emplace(options.page_path);
    if (options.writes_dumps) dumps_.emplace(options.output_folder);
  }

  void add(const modules::Result& result, Workers& workers) {
    for (const mapping::ModuleTree* side : {&result.target, &result.golden}) protect_dump(side->source.path);
    if (result.view == View::kGraph && !graph_) graph_.emplace(options_.output_folder);
    // The two writers run in parallel, because one waits for the disk while the other compresses.
    workers.for_each(2, [&](std::size_t writer) {
      if (writer == 0 && pages_) pages_->add(result, workers);
      if (writer == 1 && graph_) graph_->add(result, workers);
      if (writer == 1 && tables_) tables_->add(result, workers);
    });
    if (dumps_) dumps_->add(result);
    if (!options_.junit_path.empty()) suites_.push_back(modules::test_suite_of(result));
  }

  void publish(const modules::Run& run, modules::Written& written, Job& job) {
    written.files = write_all_or_none([&](Paths& files) {
      if (tables_) written.tables = tables_->publish(run, files);
      diagnosis::keep_from_baselines(options_.request.gates.baseline_path, files);
      if (pages_) pages_->publish(run, options_.request, written.warnings, files);
      if (graph_) files.push_back(graph_->publish(run, written));
      if (dumps_) dumps_->publish(files);
      if (!options_.junit_path.empty()) {
        if (run.gate) report::add_failures(*run.gate, suites_);
        files.push_back(write_file(options_.junit_path, junit_xml(suites_)));
      }
      if (run.layer_mapping && options_.request.suggests_mapping) {
        const std::string rules = mapping::mapping_yaml(*run.layer_mapping);
        back_up_earlier_mapping(options_.suggestion_path, rules, job);
        files.push_back(write_file(options_.suggestion_path, rules));
      }
    });
  }

 private:
  /// The options alone do not show which files of a run's folder are read.
  void protect_dump(const std::string& path) const {
    if (path.empty()) return;
    const std::string folder = parent_of(path);
    refuse_to_overwrite({options_.page_path, options_.junit_path, options_.suggestion_path},
                        {path, join_path(folder, "construct.json"), join_path(folder, "stack.json")});
  }

  const ModuleOptions& options_;
  std::optional<modules::TableFiles> tables_;
  std::optional<modules::Pages> pages_;
  std::optional<modules::GraphFile> graph_;
  std::optional<modules::DumpFiles> dumps_;
  std::vector<TestSuite> suites_;
};

report::GateSubject gate_subject(const modules::Run& run, View view) {
  report::GateSubject subject{.noun = view == View::kTable ? "row" : "node"};
  std::size_t matched = 0;
  std::size_t nodes = 0;
  for (const modules::Summary& summary : run.results) {
    matched += summary.compared();
    nodes += summary.compared() + summary.not_compared();
    subject.result_names.push_back(summary.label());
  }
  const modules::Summary& first = run.results.front();
  subject.coverage = first.has_golden    ? fmt::format("{} of {} matched", matched, count_of(nodes, "node"))
                     : first.is_judged() ? fmt::format("{} of {} replayed", matched, count_of(nodes, "call"))
                                         : count_of(nodes, "node") + " scanned";
  return subject;
}

std::string summary_text(const modules::Run& run, View view, const Paths& files) {
  Screen screen = make_screen();
  modules::show_run(run, view, screen);
  if (run.gate) report::show_gate(*run.gate, gate_subject(run, view), screen);
  list_written_files(files, screen);
  return screen.text();
}

}  // namespace

ExitStatus run_module_comparison(const ModuleOptions& options, const Processes& processes) {
  ConsoleJob job(options.common, ProgressUnit::kItems, processes);
  if (processes.is_worker_process()) {
    compare::modules::serve_comparison(job);
    return ExitStatus::kDone;
  }
  modules::Written written;
  job.warn = [&written, log = job.warn](const std::string& message) {
    written.warnings.push_back(message);
    log(message);
  };
  for (const std::string& warning : options.warnings) job.warn(warning);
  Outputs outputs(options);
  const modules::Run run = compare::modules::run_comparison(
      options.request, job, [&](const modules::Result& result) { outputs.add(result, job.workers); });
  outputs.publish(run, written, job);
  const ExitStatus status = report_unreadable(run.unreadable);
  print_result(options.common.json ? modules::summary_json(run, written)
                                   : summary_text(run, options.request.view, written.files));
  return exit_status(run.gate, status);
}

}  // namespace ascendtool::cli
