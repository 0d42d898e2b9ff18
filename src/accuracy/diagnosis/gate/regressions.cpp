#include "accuracy/diagnosis/gate/regressions.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/formats/csv.h"
#include "base/non_finite.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

/// A baseline is written with six decimals, so a distance may exceed its limit by this much.
constexpr double kSlack = 1e-5;
constexpr const char* kBaselineCondition = "baseline";

/// Takes ":output:0" off a tensor's name.
std::string step_name_of(const std::string& tensor) {
  const std::size_t before_index = tensor.rfind(':');
  return tensor.substr(0, before_index == 0 ? 0 : tensor.rfind(':', before_index - 1));
}

/// Returns a name as it would come back from a CSV.
std::string as_read(std::string_view name) { return std::string(unguard_text_cell(trim(name))); }

std::string factor_remedy(double factor) {
  return fmt::format("--baseline-factor {:.10g} would have passed", round_above(factor));
}

/// Joins the rows of one baseline to the pairs of one comparison, by name.
class BaselineJoin {
 public:
  BaselineJoin(const Comparison& comparison, std::size_t result, double factor, FailureList& failures)
      : comparison_(comparison), result_(result), factor_(factor), failures_(failures) {
    for (std::size_t i = 0; i < comparison.pairs.size(); ++i)
      pairs_[as_read(comparison.place_of(i).name)].push_back(i);
    for (const Step& step : comparison.steps) {
      if (!step.is_selected) unselected_.insert(as_read(step.name));
    }
  }

  /// Returns whether there was anything to judge.
  bool judge(const BaselineRow& earlier) {
    const std::optional<std::size_t> pair = take_pair(earlier.tensor);
    if (!earlier.distance) return false;
    if (!pair) return judge_vanished(earlier.tensor);
    if (comparison_.pairs[*pair].counts_for == kNoStep) return false;
    if (const std::optional<double> now = comparison_.metric_of(*pair, metric_)) {
      judge_distance(*pair, earlier.tensor, *now, *earlier.distance);
    } else {
      add_lost(pair, earlier.tensor);
    }
    return true;
  }

 private:
  /// --pairs can list one tensor twice. The rows of the two runs then pair up in order.
  std::optional<std::size_t> take_pair(const std::string& tensor) {
    const auto found = pairs_.find(tensor);
    if (found == pairs_.end() || found->second.empty()) return std::nullopt;
    const std::size_t pair = found->second.front();
    found->second.erase(found->second.begin());
    return pair;
  }

  /// A step that has lost all of its tensors still has a row under its own name, which says why.
  bool judge_vanished(const std::string& tensor) {
    const std::string step = step_name_of(tensor);
    if (unselected_.contains(step)) return false;
    const auto bare = pairs_.find(step);
    add_lost(
        bare == pairs_.end() || bare->second.empty() ? std::nullopt : std::optional(bare->second.front()),
        tensor);
    return true;
  }

  void add_lost(std::optional<std::size_t> pair, const std::string& tensor) {
    const std::string cause = pair ? comparison_.note_of(*pair) : "this run has no such tensor";
    failures_.add({.result = result_,
                   .row = pair ? std::optional(comparison_.place_of(*pair).row) : std::nullopt,
                   .tensor = tensor,
                   .condition = kBaselineCondition,
                   .detail = "had metrics, and has none now: " + cause},
                  kInfinity, factor_remedy);
  }

  void judge_distance(std::size_t pair, const std::string& tensor, double now, double earlier) {
    const bool became_nan = std::isnan(now) && !std::isnan(earlier);
    if (!became_nan && !(now > factor_ * earlier + kSlack)) return;
    failures_.add({result_, comparison_.place_of(pair).row, tensor, kBaselineCondition, now,
                   fmt::format("{}, was {}", brief(now), brief(earlier))},
                  became_nan || earlier <= 0 ? kInfinity : (now - kSlack) / earlier, factor_remedy);
  }

  const Comparison& comparison_;
  std::size_t result_;
  double factor_;
  FailureList& failures_;
  std::string metric_{kBaselineMetric};
  std::unordered_map<std::string, std::vector<std::size_t>> pairs_;
  std::unordered_set<std::string> unselected_;
};

}  // namespace

void BaselineGate::judge(const Comparison& comparison, std::size_t result, FailureList& failures) {
  const auto baseline = std::ranges::find(waiting_, comparison.name, &Baseline::name);
  if (baseline == waiting_.end()) return;
  BaselineJoin join(comparison, result, factor_, failures);
  for (const BaselineRow& earlier : baseline->rows) has_judged_ = join.judge(earlier) || has_judged_;
  waiting_.erase(baseline);
}

void BaselineGate::finish(std::size_t last_result, FailureList& failures) const {
  if (!has_judged_) failures.add_unjudged("--baseline has no tensor with metrics in common with this run");
  if (is_partial_batch_) return;
  for (const Baseline& baseline : waiting_) {
    failures.add({.result = last_result,
                  .tensor = baseline.name,
                  .condition = kBaselineCondition,
                  .detail = "the baseline has this result, and this run has not"},
                 kInfinity, factor_remedy);
  }
}

}  // namespace ascendtool::diagnosis
