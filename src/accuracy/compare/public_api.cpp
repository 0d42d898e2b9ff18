#include "accuracy/compare/run.h"
#include "ascendtool/compare.h"

namespace ascendtool {
namespace {

void add_verdict(const compare::Result& result, CompareResult& summary) {
  if (!result.judgement) return;
  summary.verdict = result.judgement->verdict;
  if (const compare::OperatorError* first = result.first_divergence()) {
    summary.first_divergence = result.operator_of(*first).name;
  }
  for (const std::size_t suspect : result.judgement->suspects) {
    summary.suspects.push_back(result.operator_of(result.judgement->errors[suspect]).name);
  }
}

}  // namespace

CompareResult compare_dumps(const CompareOptions& options) {
  if (options.tolerance && !(*options.tolerance > 0)) throw Error("the tolerance must be above 0");
  CompareResult summary;
  Job job(options.jobs);
  job.warn = [&](const std::string& message) { summary.warnings.push_back(message); };
  const compare::Run run = compare::run_comparison({.target_path = options.my_path,
                                                    .golden_path = options.golden_path,
                                                    .network_path = options.network_path,
                                                    .unfused_path = options.unfused_path,
                                                    .quantisation_path = options.quantisation_path,
                                                    .tolerance = options.tolerance},
                                                   job);
  add_verdict(run.leading_result(), summary);
  for (const compare::Result& result : run.results) {
    for (const compare::Row& row : result.rows) {
      const auto metrics = row.measurement ? std::optional(row.measurement->values) : std::nullopt;
      summary.tensors.push_back({row.tensor_name(), metrics, row.note});
    }
  }
  for (const FileError& error : run.unreadable) summary.unreadable_files.push_back(error.path());
  return summary;
}

}  // namespace ascendtool
