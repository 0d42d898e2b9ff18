#include "accuracy/diagnosis/gate/baseline.h"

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

constexpr OmissionCause kNotInBaseline{GapKind::kMissing, "the baseline lacks {}"};
constexpr OmissionCause kNeverFinite{GapKind::kUncompared,
                                     "neither the baseline nor this run has a finite distance for {}"};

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
  BaselineJoin(const Comparison& comparison, std::size_t result, double factor, double floor,
               FailureList& failures)
      : comparison_(comparison), result_(result), factor_(factor), floor_(floor), failures_(failures) {
    pairs_.reserve(comparison.pairs.size());
    for (std::size_t i = 0; i < comparison.pairs.size(); ++i)
      pairs_[as_read(comparison.place_of(i).name)].push_back(i);
    for (const Step& step : comparison.steps) {
      if (!step.is_selected) unselected_.insert(as_read(step.name));
    }
  }

  /// Returns whether there was anything to judge.
  bool judge(const std::vector<BaselineRow>& rows) {
    bool has_judged = false;
    for (const BaselineRow& earlier : rows) has_judged = judge_row(earlier) || has_judged;
    return has_judged;
  }

  /// A model may gain some tensors, but a baseline that knows under half of them is of another run, or cut.
  std::vector<Omission> omissions() && {
    const auto all = std::ranges::count_if(comparison_.pairs, &Pair::is_evidence);
    if (joined_ > 0 && 2 * joined_ < all)
      omissions_.push_back(
          {kNotInBaseline, fmt::format("{} of the {} compared tensors", all - joined_, all)});
    return std::move(omissions_);
  }

 private:
  bool judge_row(const BaselineRow& earlier) {
    const std::optional<std::size_t> pair = take_pair(earlier.tensor);
    if (!earlier.distance) return false;
    if (!pair) return judge_vanished(earlier.tensor);
    if (comparison_.pairs[*pair].counts_for == kNoStep) return false;
    const std::optional<Distance> now = comparison_.distance_of(*pair);
    if (!now) {
      add_lost(pair, earlier.tensor);
    } else if (std::isfinite(*earlier.distance)) {
      largest_before_ = std::max(largest_before_, *earlier.distance);
      judge_distance(*pair, earlier.tensor, *now, *earlier.distance, "was");
    } else {
      judge_without_distance(*pair, earlier.tensor, *now);
    }
    joined_ += now ? 1 : 0;
    return true;
  }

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

  void judge_distance(std::size_t pair, const std::string& tensor, const Distance& now, double earlier,
                      std::string_view earlier_is) {
    const double growing = now.value - kSlack - now.resolution;
    if (growing <= factor_ * earlier) return;
    failures_.add({result_, comparison_.place_of(pair).row, tensor, kBaselineCondition, now.value,
                   fmt::format("{}, {} {}", brief(now.value), earlier_is, brief(earlier))},
                  std::isnan(growing) || earlier <= 0 ? kInfinity : growing / earlier, factor_remedy);
  }

  /// A result has `nan` for a tensor with infinities, such as an attention mask, even if both sides agree on
  /// them. The tensors before it show how far off its other elements may be.
  void judge_without_distance(std::size_t pair, const std::string& tensor, const Distance& now) {
    if (!std::isfinite(now.value)) {
      omissions_.push_back({kNeverFinite, tensor, comparison_.pairs[pair].step});
    } else if (now.value > floor_) {
      judge_distance(pair, tensor, now, largest_before_,
                     "was no number, and the tensors before it had up to");
    }
  }

  const Comparison& comparison_;
  std::size_t result_;
  double factor_;
  double floor_;
  FailureList& failures_;
  std::unordered_map<std::string, std::vector<std::size_t>> pairs_;
  std::unordered_set<std::string> unselected_;
  double largest_before_ = 0;  // among the finite distances of the baseline's rows so far
  std::ptrdiff_t joined_ = 0;
  std::vector<Omission> omissions_;
};

}  // namespace

std::vector<Omission> BaselineGate::judge(const Comparison& comparison, std::size_t result, double floor,
                                          FailureList& failures) {
  const auto baseline = std::ranges::find(waiting_, comparison.name, &Baseline::name);
  if (baseline == waiting_.end()) return {{kNotInBaseline, "this result"}};
  BaselineJoin join(comparison, result, factor_, floor, failures);
  has_judged_ = join.judge(baseline->rows) || has_judged_;
  waiting_.erase(baseline);
  return std::move(join).omissions();
}

void BaselineGate::finish(std::size_t last_result, FailureList& failures) const {
  for (const Baseline& baseline : waiting_) {
    failures.add({.result = last_result,
                  .tensor = baseline.name,
                  .condition = kBaselineCondition,
                  .detail = "the baseline has this result, and this run has not"},
                 kInfinity, factor_remedy);
  }
}

}  // namespace ascendtool::diagnosis
