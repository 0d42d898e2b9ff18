#include "accuracy/compare/operators/run.h"
#include "ascendtool/compare.h"

namespace ascendtool {
namespace {

void add_verdict(const compare::operators::Result& result, CompareResult& summary) {
  if (!result.diagnosis) return;
  summary.verdict = result.diagnosis->verdict;
  if (const diagnosis::Finding* first = result.first_divergence()) summary.first_divergence = first->name;
  for (const diagnosis::Finding& suspect : result.diagnosis->suspects)
    summary.suspects.push_back(suspect.name);
}

}  // namespace

CompareResult compare_dumps(const CompareOptions& options) {
  if (options.tolerance && !(*options.tolerance > 0)) throw Error("the tolerance must be above 0");
  CompareResult summary;
  Job job(options.jobs);
  job.warn = [&](const std::string& message) { summary.warnings.push_back(message); };
  compare::operators::Request request{{options.my_path, options.golden_path, options.network_path,
                                       options.unfused_path, options.quantisation_path}};
  request.tolerance = options.tolerance;
  const compare::operators::Run run = compare::operators::run_comparison(request, job);
  add_verdict(run.leading_result(), summary);
  for (const compare::operators::Result& result : run.results) {
    for (const mapping::Row& row : result.rows) {
      const auto metrics = row.measurement ? std::optional(row.measurement->values) : std::nullopt;
      summary.tensors.push_back({row.tensor_name(), metrics, row.note});
    }
  }
  for (const FileError& error : run.unreadable) summary.unreadable_files.push_back(error.path());
  return summary;
}

}  // namespace ascendtool
