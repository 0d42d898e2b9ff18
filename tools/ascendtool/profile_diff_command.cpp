#include <cmath>

#include "base/text/text.h"
#include "commands.h"
#include "profile/report/outputs.h"
#include "profile_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kProfileDiffIntroduction =
    R"(Says what changed between two profiles: the time of each step, and of each operator type, shape, framework
operator, module, host call and collective, and the peak memory. Each is a store, or anything that profile-import
takes, such as a GPU's trace. Without steps, the kernels' time decides.

Usage: ascendtool profile-diff BEFORE AFTER [OPTION...]

Exit status: 0 done; 1 the gate failed; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kProfileDiffExamples = R"(  ascendtool profile-diff last_week today
  ascendtool profile-diff gpu.pt.trace.json ./result_dir --by module --top 30
  ascendtool profile-diff store store --before-steps 2-4 --after-steps 9
  ascendtool profile-diff baseline_store ./result_dir --fail-if-slower 5
)";

double percent_of(const Value& value) {
  const std::optional<double> percent =
      parse_real(value.text.substr(0, value.text.size() - (value.text.ends_with('%') ? 1 : 0)));
  if (!percent || !std::isfinite(*percent) || *percent < 0) value.reject("a percentage of 0 or more");
  return *percent;
}

profile::StepChoice steps_of(const Value& value) {
  profile::StepChoice steps;
  for (const std::string_view part : split(value.text, ',')) {
    const std::vector<std::string_view> ends = split(part, '-');
    const std::optional<std::int64_t> first = parse_integer(ends.front());
    const std::optional<std::int64_t> last = parse_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) value.reject("step numbers such as 3 or 3,5-7");
    steps.ranges.push_back({*first, *last});
  }
  return steps;
}

profile::Grouping grouping_of(const Value& value) {
  const auto* const names = std::ranges::find(profile::kGroupings, value.text, &profile::GroupingNames::word);
  if (names == profile::kGroupings.end()) value.reject("shape, operator, module, host or collective");
  return names->grouping;
}

struct ProfileDiffCommand final : Command {
  std::vector<std::string> paths;
  std::optional<double> max_percent;
  bool allows_partial = false;
  profile::DiffRequest request;
  profile::StepChoice steps;
  profile::report::DiffView view;
  std::size_t max_rows = 0;
  CommonOptions common;

  ProfileDiffCommand() : Command("profile-diff", kProfileDiffIntroduction, kProfileDiffExamples) {
    line.positionals(paths);
    line.option("--fail-if-slower", "PERCENT",
                "exit with 1 if the mean step time grows by more than this, or a run is incomplete",
                [&](const Value& value) { max_percent = percent_of(value); });
    line.flag("--allow-partial",
              "let the gate pass although ranks, steps or kernels were left out on purpose", allows_partial);
    line.option("--steps", "LIST", "compare only these steps, such as 3,5-7",
                [&](const Value& value) { steps = steps_of(value); });
    line.option("--base_step,--before-steps", "LIST", "the steps of BEFORE alone",
                [&](const Value& value) { request.before_steps = steps_of(value); });
    line.option("--comparison_step,--after-steps", "LIST", "the steps of AFTER alone",
                [&](const Value& value) { request.after_steps = steps_of(value); });
    line.option("--by", "shape|operator|module|host|collective", "print only this list, with more rows",
                [&](const Value& value) { view.grouping = grouping_of(value); });
    declare_top(line, "how many rows of each list to print", max_rows);
    declare_preference(line, request.preferred);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (paths.size() != 2)
      fail("profile-diff needs two stores or profiles; see `ascendtool profile-diff --help`");
    if (allows_partial && !max_percent) fail("--allow-partial needs the gate --fail-if-slower");

    ConsoleJob job(common, ProgressUnit::kBytes);
    std::tie(request.before, request.after) = std::pair(paths.front(), paths.back());
    request.is_for_gate = max_percent.has_value();
    for (profile::StepChoice* const own : {&request.before_steps, &request.after_steps}) {
      if (own->ranges.empty()) *own = steps;
    }
    if (max_rows > 0) view.max_rows = max_rows;
    const profile::Diff diff = profile::diff_profiles(request, job);
    const ExitStatus status = report_warnings(diff.warnings, job);
    const auto gate = max_percent ? std::optional(profile::judge_slowdown(diff, *max_percent, allows_partial))
                                  : std::nullopt;
    Screen screen = make_screen();
    profile::report::show_diff(diff, gate, view, screen);
    print_result(common.json ? profile::report::diff_json(diff, gate) : screen.text());
    return gate && !gate->passed() ? ExitStatus::kGateFailed : status;
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_diff_command() { return std::make_unique<ProfileDiffCommand>(); }

}  // namespace ascendtool::cli
