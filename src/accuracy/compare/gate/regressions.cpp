#include "accuracy/compare/gate/regressions.h"

#include <cmath>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/formats/csv.h"
#include "base/non_finite.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

/// Covers the six decimals that a baseline was written with.
constexpr double kSlack = 1e-5;
constexpr std::string_view kCondition = "baseline";

std::string operator_of(const std::string& tensor) {
  const std::size_t before_index = tensor.rfind(':');
  return tensor.substr(0, before_index == 0 ? 0 : tensor.rfind(':', before_index - 1));
}

/// A name as it comes back from a CSV.
std::string as_read(std::string_view name) { return std::string(unguard_text_cell(trim(name))); }

std::string factor_remedy(double factor) {
  return fmt::format("--baseline-factor {:.10g} would have passed", round_above(factor));
}

/// One result against its baseline.
class Join {
 public:
  Join(const BaselineGate& gate, const Result& result, std::size_t position, Findings& findings)
      : gate_(gate), result_(result), position_(position), findings_(findings) {
    for (std::size_t i = 0; i < result.rows.size(); ++i)
      rows_[as_read(result.rows[i].tensor_name())].push_back(i);
    for (const OperatorInfo& op : result.subject.operators) {
      if (!op.selected) unselected_.insert(as_read(op.name));
    }
  }

  /// Returns whether there was anything to judge.
  bool judge(const BaselineRow& earlier) {
    const std::optional<std::size_t> row = take_row(earlier.tensor);
    if (!earlier.distance) return false;
    if (!row) return judge_vanished(earlier.tensor);
    const Row& now = result_.rows[*row];
    if (!now.counts_for) return false;
    if (now.measurement) {
      judge_distance(*row, earlier.tensor, *earlier.distance);
    } else {
      add_lost(row, earlier.tensor);
    }
    return true;
  }

 private:
  /// --pairs can list one tensor twice; the two sides then pair up in order.
  std::optional<std::size_t> take_row(const std::string& tensor) {
    const auto found = rows_.find(tensor);
    if (found == rows_.end() || found->second.empty()) return std::nullopt;
    const std::size_t row = found->second.front();
    found->second.erase(found->second.begin());
    return row;
  }

  bool judge_vanished(const std::string& tensor) {
    const std::string op = operator_of(tensor);
    if (unselected_.contains(op)) return false;
    const auto bare = rows_.find(op);
    add_lost(bare == rows_.end() || bare->second.empty() ? std::nullopt : std::optional(bare->second.front()),
             tensor);
    return true;
  }

  void add_lost(std::optional<std::size_t> row, const std::string& tensor) {
    const std::string cause = row ? result_.rows[*row].note : "this run has no such tensor";
    findings_.add({.result = position_,
                   .row = row,
                   .tensor = tensor,
                   .condition = std::string(kCondition),
                   .detail = "had metrics, and has none now: " + cause},
                  kInfinity, factor_remedy);
  }

  void judge_distance(std::size_t row, const std::string& tensor, double earlier) {
    const double now = gate_.distance.value(result_.rows[row]);
    const bool became_nan = std::isnan(now) && !std::isnan(earlier);
    if (!became_nan && !(now > gate_.factor * earlier + kSlack)) return;
    findings_.add({position_, row, tensor, std::string(kCondition), now,
                   fmt::format("{}, was {}", brief(now), brief(earlier))},
                  became_nan || earlier <= 0 ? kInfinity : (now - kSlack) / earlier, factor_remedy);
  }

  const BaselineGate& gate_;
  const Result& result_;
  std::size_t position_;
  Findings& findings_;
  std::unordered_map<std::string, std::vector<std::size_t>> rows_;
  std::unordered_set<std::string> unselected_;
};

}  // namespace

void find_regressions(const BaselineGate& gate, const std::vector<Result>& results, Findings& findings) {
  std::unordered_map<std::string, std::deque<std::size_t>> unjoined;
  for (std::size_t i = 0; i < results.size(); ++i) unjoined[results[i].subject.name].push_back(i);
  bool judged = false;
  for (const Baseline& baseline : gate.baselines) {
    std::deque<std::size_t>& positions = unjoined[baseline.name];
    if (positions.empty()) {
      if (gate.is_partial_batch) continue;
      findings.add({.result = results.size() - 1,
                    .tensor = baseline.name,
                    .condition = std::string(kCondition),
                    .detail = "the baseline has this result, and this run has not"},
                   kInfinity, factor_remedy);
      continue;
    }
    Join join(gate, results[positions.front()], positions.front(), findings);
    positions.pop_front();
    for (const BaselineRow& earlier : baseline.rows) judged = join.judge(earlier) || judged;
  }
  if (!judged) findings.add_idle("--baseline has no tensor with metrics in common with this run");
}

}  // namespace ascendtool::compare
