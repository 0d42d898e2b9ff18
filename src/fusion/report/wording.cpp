#include "fusion/report/wording.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::fusion::report {
namespace {

/// The rows are indexed by BlockReason.
constexpr auto kReasons = std::to_array<Explanation>({
    {"dynamic_shape", "Dynamic shape",
     "Most fusion passes need static shapes. Convert the model with fixed sizes (--input_shape) or gears "
     "(--dynamic_batch_size)."},
    {"reshape", "Reshaped in between",
     "The two see the tensor with different dimensions, the only trace of a Reshape. Move the Reshape behind "
     "the second operator."},
    {"broadcast", "Broadcast",
     "The second operator's result is larger than this tensor, so a fused kernel would compute the tensor "
     "again for each copy."},
    {"fan_out", "Too many readers", "More than 6 inputs read this tensor, which is the compiler's limit."},
    {"inputs", "Too many inputs",
     "One of the two has more than 6 inputs, which is the compiler's limit. Split it."},
    {"size", "Group too large",
     "Together they would be more than 28 operators, which is the compiler's limit."},
    {"cycle", "Would close a cycle",
     "Another path leads from the first to the second through operators outside the group, so the fused "
     "kernel would wait for itself."},
});

/// The rows are indexed by FindingKind.
constexpr auto kKinds = std::to_array<Explanation>({
    {"aicpu", "Runs on the AI CPU",
     "The AI CPU is far slower than the AI Core. Change the operator's data type (int64 and double are "
     "common causes), or replace it."},
    {"transdata_round_trip", "Layout converted there and back",
     "Only elementwise operators lie between the two TransData. Run them in the layout that the data already "
     "has, with their other inputs converted to it, and drop the pair."},
    {"aipp_first_layer", "Image converted by operators",
     "Let AIPP convert the image on its way into the first convolution (atc --insert_op_conf)."},
    {"compute_bound", "Bound by computing",
     "The Cube or Vector unit is busy for over 80% of the time. Try a lower precision."},
    {"memory_bound", "Bound by memory",
     "A transfer unit is busy for over 80% of the time. Fuse the operator with its neighbours, or move less "
     "data."},
    {"scalar_bound", "Bound by scalar code",
     "The scalar unit is busy for over 80% of the time. Simplify the kernel's control code."},
    {"low_utilization", "Low utilisation",
     "No unit is busy for more than 80% of the time. Tune the kernel's tiling, and use double buffering."},
});

/// Returns " in N of them", or the empty string if that is all the recommendations of the total.
std::string share_text(std::size_t some, const Total& total) {
  return some == total.ranks.size() ? "" : fmt::format(" in {} of them", some);
}

/// Returns the empty string if neither figure is known.
std::string savings_text(const Gain& gain) {
  std::vector<std::string> savings;
  if (gain.saved_us) savings.push_back(time_text(gain.saved_us));
  if (gain.saved_bytes) savings.push_back(bytes_text(gain.saved_bytes) + " of memory traffic");
  return savings.empty() ? "" : "an estimated " + join(savings, " and ");
}

std::string known_pass_step(const KnownPass& pass, std::size_t count, const Total& total, bool is_compiled) {
  const std::string limits = pass.limits.empty() ? "" : fmt::format(" ({})", pass.limits);
  return fmt::format("The compiler has a pass for this shape{}: {}{}. {}", share_text(count, total),
                     pass.name, limits,
                     is_compiled ? "See that --fusion_switch_file does not turn it off, and try a newer CANN."
                                 : "ATC will probably fuse these by itself.");
}

}  // namespace

std::span<const Explanation> block_reasons() { return kReasons; }
std::span<const Explanation> finding_kinds() { return kKinds; }
const Explanation& explain(BlockReason reason) { return kReasons[static_cast<std::size_t>(reason)]; }
const Explanation& explain(FindingKind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

std::string types_text(std::span<const std::string_view> types) {
  return fmt::format("{}", fmt::join(types, "+"));
}

std::string bytes_text(std::optional<std::uint64_t> bytes) { return bytes ? byte_size(*bytes) : "-"; }

std::string time_text(std::optional<double> time_us) {
  return time_us ? fmt::format("{:.1f} us", *time_us) : "-";
}

std::string total_text(const Total& total) {
  const std::string savings = savings_text(total.gain);
  return fmt::format("{} x {}{}", total.ranks.size(), types_text(total.types),
                     savings.empty() ? "" : ": saves " + savings);
}

std::string headline(const Advice& advice, std::span<const Total> totals) {
  if (totals.empty())
    return advice.uses_builtin ? "No operators were found that could be fused."
                               : "None of your patterns matches.";
  Gain sum;
  for (const Total& total : totals) sum += total.gain;
  const std::string savings = savings_text(sum);
  return fmt::format("{} of operators could be fused{}.", count_of(advice.recommendations.size(), "group"),
                     savings.empty() ? "" : fmt::format(", to save {} in each run", savings));
}

std::vector<std::string> caveats(const Advice& advice) {
  std::vector<std::string> texts;
  if (!advice.uses_builtin)
    texts.emplace_back("The built-in rules and findings are off: the patterns file has `builtin: false`.");
  if (advice.recommendations.empty()) return texts;
  if (!advice.facts.is_compiled) {
    texts.emplace_back(
        "This file names no kernels, so it is from before compilation or leaves them out. ATC will make many "
        "of these fusions by itself: run advise on the .om to see which remain.");
  }
  texts.emplace_back(
      "Gains are optimistic estimates: the traffic may have stayed in the L2 cache, and a fused kernel may "
      "not fit the Unified Buffer.");
  const auto lacking = [&](auto Gain::* figure) {
    return std::ranges::count_if(advice.recommendations, [&](const Recommendation& recommendation) {
      return !(recommendation.gain.*figure);
    });
  };
  if (const std::size_t count = lacking(&Gain::saved_bytes); count > 0)
    texts.push_back(fmt::format("No bytes are counted for {} with a tensor of unknown or dynamic size.",
                                count_of(count, "group")));
  if (advice.request.profile_path.empty()) {
    texts.emplace_back("The ranking is by bytes. With --profile it is by measured time.");
  } else if (const std::size_t count = lacking(&Gain::saved_us); count > 0) {
    texts.push_back(
        fmt::format("No time is counted for {} with an operator that has no duration in the profile.",
                    count_of(count, "group")));
  }
  return texts;
}

std::vector<std::string> next_steps(const Total& total, const ModelFacts& facts) {
  std::vector<std::string> steps;
  if (total.tried > 0) {
    steps.push_back(
        fmt::format("{} matched{}, and the fused kernel then seems to have failed to build, so a new pattern "
                    "alone will not help. Look for the pass in the log of atc --log=info.",
                    fmt::join(total.tried_by, " and "), share_text(total.tried, total)));
  }
  if (!total.user_patterns.empty())
    steps.push_back(
        fmt::format("Use the kernel behind your pattern {}.", fmt::join(total.user_patterns, " or ")));
  if (total.tried == total.ranks.size() || !total.user_patterns.empty()) return steps;
  for (const auto& [pass, count] : total.known_passes)
    steps.push_back(known_pass_step(*pass, count, total, facts.is_compiled));
  if (total.known_passes.empty())
    steps.emplace_back(
        facts.is_compiled
            ? "No pass that we know has this shape. Write a UB fusion pass for it, or one custom operator."
            : "Convert the model, and run advise on the .om to see whether these remain.");
  return steps;
}

}  // namespace ascendtool::fusion::report
