#include "profile/diff/early_end.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "profile/diff/damage.h"
#include "profile/diff/pairing.h"

namespace ascendtool::profile {
namespace {

/// A loss of less than this share of the kernels' time is within the noise of a measurement.
constexpr double kNegligibleShare = 0.01;
/// The computing time of a step varies by a few percent, so less than this share of it is a real change.
constexpr double kShorterShare = 0.9;

struct KernelWork {
  double calls = 0;
  double ns = 0;

  /// Adds calls of this type, each with its mean duration.
  void add(const KernelTotal& total, std::int64_t count) {
    calls += static_cast<double>(count);
    ns += static_cast<double>(count) * static_cast<double>(total.total_ns) / static_cast<double>(total.count);
  }
};

double kernel_ns_of(const CaptureOverview& capture) {
  KernelWork all;
  for (const KernelTotal& total : capture.kernels) all.add(total, total.count);
  return all.ns;
}

/// The kernels together take at least the computing time of the timeline, unless their table was cut.
double listed_share_of(const CaptureOverview& capture) {
  const double computing_ns = computing_ns_of(capture);
  return computing_ns > kernel_ns_of(capture) ? kernel_ns_of(capture) / computing_ns : 1;
}

/// Pairs each call of AFTER with the earliest free call of its type in BEFORE. The tail is what follows the
/// last paired call of BEFORE.
class CallMatch {
 public:
  CallMatch(const KernelOrder& order, const CaptureOverview& before, const CaptureOverview& after)
      : types_(order.types.size()) {
    for (const KernelTotal& total : before.kernels) {
      if (const auto id = order.types.find(total.type)) types_[*id].before = &total;
    }
    for (const KernelTotal& total : after.kernels) {
      const auto id = order.types.find(total.type);
      const std::int64_t earlier = id && types_[*id].before != nullptr ? types_[*id].before->count : 0;
      added_.add(total, std::max<std::int64_t>(total.count - earlier, 0));
      if (earlier > 0) types_[*id].after_calls = total.count;
    }
    count_unpaired(order.calls, find_tail(order.calls));
  }

  /// Leaves out the types that AFTER has dropped altogether, if they ran before the tail too.
  const KernelWork& tail() const { return tail_; }

  /// Fusion replaces many calls by a few new ones. New calls that only make up for lost calls before the
  /// tail, as after a change of type, do not count.
  bool is_tail_replaced() const {
    constexpr double kShareOfCalls = 0.1;
    constexpr double kShareOfTime = 0.25;
    const double calls = added_.calls - lost_before_tail_.calls;
    return calls > 0 && (calls >= kShareOfCalls * tail_.calls ||
                         added_.ns - lost_before_tail_.ns >= kShareOfTime * tail_.ns);
  }

 private:
  struct TypeMatch {
    const KernelTotal* before = nullptr;  // null for a communication kernel
    std::int64_t after_calls = 0;
  };

  std::size_t find_tail(std::span<const StringPool::Id> calls) const {
    std::vector<std::int64_t> seen(types_.size());
    std::size_t tail = 0;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (++seen[calls[i]] <= types_[calls[i]].after_calls) tail = i + 1;
    }
    return tail;
  }

  void count_unpaired(std::span<const StringPool::Id> calls, std::size_t tail) {
    std::vector<std::int64_t> seen(types_.size());
    for (const StringPool::Id id : calls.first(tail)) ++seen[id];
    for (std::size_t id = 0; id < types_.size(); ++id) {
      const auto& [before, after_calls] = types_[id];
      if (before == nullptr) continue;
      lost_before_tail_.add(*before, std::max<std::int64_t>(seen[id] - after_calls, 0));
      if (after_calls > 0 || seen[id] == 0) tail_.add(*before, before->count - seen[id]);
    }
  }

  std::vector<TypeMatch> types_;
  KernelWork added_;
  KernelWork lost_before_tail_;
  KernelWork tail_;
};

/// Returns std::nullopt if the types or their order are not known.
std::optional<std::int64_t> lost_tail_of(const CaptureOverview& before, const CaptureOverview& after) {
  if (!has_types(before) || !has_types(after)) return std::nullopt;
  const std::shared_ptr<const KernelOrder>& order = before.kernel_order;
  if (!order) return std::nullopt;
  const CallMatch match(*order, before, after);
  const bool is_lost = match.tail().ns > kNegligibleShare * kernel_ns_of(before) && !match.is_tail_replaced();
  return is_lost ? static_cast<std::int64_t>(match.tail().calls) : 0;
}

/// A loop that ends early costs all its types some calls, and an optimisation only a few types. This finds
/// the early end even if one type has gained so many calls that it seems to reach the end of BEFORE.
bool have_most_types_shrunk(const CaptureOverview& before, const CaptureOverview& after) {
  constexpr int kFewestTypes = 4;
  int common = 0;
  int shrunk = 0;
  for (const KernelTotal& total : after.kernels) {
    const auto earlier = std::ranges::find(before.kernels, total.type, &KernelTotal::type);
    if (earlier == before.kernels.end()) continue;
    ++common;
    shrunk += total.count < earlier->count ? 1 : 0;
  }
  return shrunk >= kFewestTypes && 4 * shrunk > 3 * common;
}

struct LastStep {
  double computing_ns = 0;
  double shortest_other_ns = 0;  ///< the same as `computing_ns` if there is no other step
  double calls_per_step = 0;     ///< 0 without a kernel table
};

LastStep last_step_of(const CaptureOverview& capture) {
  std::vector<StepOverview> steps = steps_of_run({&capture});
  LastStep last{.computing_ns = steps.back().computing_ns};
  if (has_kernels(capture))
    last.calls_per_step = static_cast<double>(calls_of(capture)) / static_cast<double>(steps.size());
  if (steps.size() > 1) steps.pop_back();
  last.shortest_other_ns = std::ranges::min(steps, {}, &StepOverview::computing_ns).computing_ns;
  return last;
}

/// An only step has no others to be set against, so its kernels must show the cut.
bool is_only_step_cut(const CaptureOverview& before, const CaptureOverview& after) {
  if (has_damaged_kernels(after)) return false;
  if (before.has_chosen_steps || after.has_chosen_steps) {
    // The order of the chosen steps' kernels is not known, so all lost calls count as the tail.
    const LastStep earlier = last_step_of(before);
    const LastStep later = last_step_of(after);
    return later.computing_ns < kShorterShare * earlier.computing_ns &&
           later.calls_per_step < earlier.calls_per_step;
  }
  return !has_several_steps(before.steps) &&
         computing_ns_of(after) < kShorterShare * computing_ns_of(before) && lost_tail_of(before, after) > 0;
}

}  // namespace

std::int64_t calls_of(const CaptureOverview& capture) {
  std::int64_t calls = 0;
  for (const KernelTotal& total : capture.kernels) calls += total.count;
  return has_kernels(capture) ? calls : capture.device_tasks;
}

std::int64_t lost_calls_of(const CaptureOverview& before, const CaptureOverview& after) {
  const std::int64_t fewer = calls_of(before) - calls_of(after);
  if (fewer <= 0 || has_kernels(before) != has_kernels(after)) return 0;
  if (has_kernels(after) && listed_share_of(after) < (1 - kNegligibleShare) * listed_share_of(before))
    return fewer;
  const bool has_many_fewer =
      static_cast<double>(fewer) > kNegligibleShare * static_cast<double>(calls_of(before));
  if (has_many_fewer && have_most_types_shrunk(before, after)) return fewer;
  return lost_tail_of(before, after).value_or(has_many_fewer ? fewer : 0);
}

bool is_last_step_cut(const CaptureOverview& before, const CaptureOverview& after) {
  constexpr double kHalf = 0.5;
  constexpr double kTenth = 0.1;
  if (after.has_chosen_steps) {
    if (!after.whole) return false;
    if (has_several_steps(after.whole->steps)) return is_last_step_cut(before, *after.whole);
  }
  if (!has_several_steps(after.steps)) return is_only_step_cut(before, after);
  const LastStep earlier = last_step_of(before);
  const LastStep later = last_step_of(after);
  const double usual_share =
      earlier.computing_ns < earlier.shortest_other_ns ? earlier.computing_ns / earlier.shortest_other_ns : 1;
  const double expected_ns = std::min(earlier.computing_ns, usual_share * later.shortest_other_ns);
  // A last step of another kind, such as a decode after a prefill, can be made faster on its own.
  if (usual_share < kHalf) return later.computing_ns < kTenth * expected_ns;
  const bool has_fewer_calls = has_kernels(after) && later.calls_per_step < earlier.calls_per_step;
  return later.computing_ns < (has_fewer_calls ? kShorterShare : kHalf) * expected_ns;
}

}  // namespace ascendtool::profile
