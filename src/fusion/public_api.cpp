#include "ascendtool/advise.h"
#include "fusion/advice.h"

namespace ascendtool {

AdviseResult advise_fusions(const AdviseOptions& options) {
  AdviseResult result;
  Job job(1);
  job.warn = [&](const std::string& message) { result.warnings.push_back(message); };
  const fusion::Advice advice =
      fusion::advise({options.model_path, options.profile_path, options.patterns_path}, job);
  for (const fusion::Recommendation& recommendation : advice.recommendations) {
    const std::vector<std::string_view>& names = recommendation.names;
    const std::vector<std::string_view>& types = recommendation.types;
    result.recommendations.push_back({advice.graphs[recommendation.graph].flow.name,
                                      recommendation.group.pattern,
                                      {names.begin(), names.end()},
                                      {types.begin(), types.end()},
                                      recommendation.gain.saved_bytes,
                                      recommendation.gain.saved_us});
  }
  for (const FileError& error : advice.timings.unreadable) result.unreadable_files.push_back(error.path());
  return result;
}

}  // namespace ascendtool
