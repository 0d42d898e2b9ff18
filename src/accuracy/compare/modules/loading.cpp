#include "accuracy/compare/modules/loading.h"

namespace ascendtool::compare::modules {
namespace {

using Dumps = std::vector<dump::DumpLocation>;

std::vector<mapping::RankTree> load_stage(const Dumps& shards, std::vector<std::string>& warnings,
                                          Workers& workers) {
  std::vector<std::vector<std::string>> own_warnings(shards.size());
  std::vector<mapping::RankTree> trees = workers.map(shards.size(), [&](std::size_t i) {
    dump::FrameworkDump dump = dump::read_framework_dump(shards[i].path, "");
    if (dump.mode != dump::DumpMode::kStatistics) {
      fail_file(dump.path, "is a dump of the mode {}; --rank_size merges statistics only",
                dump::mode_name(dump.mode));
    }
    return mapping::RankTree{shards[i].rank.value_or(0),
                             mapping::build_tree(std::move(dump), own_warnings[i])};
  });
  for (const std::vector<std::string>& own : own_warnings)
    warnings.insert(warnings.end(), own.begin(), own.end());
  mapping::merge_shards(trees);
  return trees;
}

mapping::ModuleTree load_side(const PlannedSide& side, const std::string& stack_path,
                              std::vector<std::string>& warnings, Workers& workers) {
  if (side.stages.empty()) return {};
  if (!side.parallelism)
    return mapping::build_tree(dump::read_framework_dump(side.first().path, stack_path), warnings);
  std::vector<std::vector<mapping::RankTree>> stages;
  stages.reserve(side.stages.size());
  for (const Dumps& shards : side.stages) stages.push_back(load_stage(shards, warnings, workers));
  return mapping::merge_stages(stages, side.parallelism->virtual_pipeline);
}

}  // namespace

Result load_result(const PlannedResult& planned, const Request& request, Workers& workers) {
  const dump::DumpLocation& location = planned.target.first();
  Result result{request.view,
                {location.step, location.rank, location.rank_folder, location.path, request.has_golden()}};
  std::vector<std::string> golden_warnings;
  workers.for_each(2, [&](std::size_t side) {
    if (side == 0) result.target = load_side(planned.target, request.stack_path, result.warnings, workers);
    if (side == 1) result.golden = load_side(planned.golden, "", golden_warnings, workers);
  });
  result.warnings.insert(result.warnings.end(), golden_warnings.begin(), golden_warnings.end());
  if (request.has_golden() && result.mode() != result.golden.source.mode) {
    fail("{} is a dump of the mode {}, but {} of the mode {}; dump both runs alike", location.path,
         dump::mode_name(result.mode()), result.golden.source.path,
         dump::mode_name(result.golden.source.mode));
  }
  return result;
}

}  // namespace ascendtool::compare::modules
