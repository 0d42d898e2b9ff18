#include <cmath>

#include "base/text/text.h"
#include "commands.h"
#include "profile/report/outputs.h"
#include "profile_options.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kProfileDiffIntroduction =
    R"(Says what changed between two profiles: the time of each step, of each operator type, and the peak memory. Each
is a store, or anything that profile-import takes. Without steps, the kernels' time decides.

Usage: ascendtool profile-diff BEFORE AFTER [OPTION...]

Exit status: 0 done; 1 the gate failed; 2 bad usage or unusable input; 3 done, but some file was unreadable.
)";

constexpr const char* kProfileDiffExamples = R"(  ascendtool profile-diff last_week today
  ascendtool profile-diff baseline_store ./result_dir --fail-if-slower 5
)";

double percent_of(const Value& value) {
  const std::optional<double> percent =
      parse_real(value.text.substr(0, value.text.size() - (value.text.ends_with('%') ? 1 : 0)));
  if (!percent || !std::isfinite(*percent) || *percent < 0) value.reject("a percentage of 0 or more");
  return *percent;
}

struct ProfileDiffCommand final : Command {
  std::vector<std::string> paths;
  std::optional<double> max_percent;
  bool allows_partial = false;
  profile::Source preferred = profile::Source::kDatabase;
  CommonOptions common;

  ProfileDiffCommand() : Command("profile-diff", kProfileDiffIntroduction, kProfileDiffExamples) {
    line.positionals(paths);
    line.option("--fail-if-slower", "PERCENT",
                "exit with 1 if the mean step time grows by more than this, or a run is incomplete",
                [&](const Value& value) { max_percent = percent_of(value); });
    line.flag("--allow-partial",
              "let the gate pass although ranks, steps or kernels were left out on purpose", allows_partial);
    declare_preference(line, preferred);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (paths.size() != 2)
      fail("profile-diff needs two stores or profiles; see `ascendtool profile-diff --help`");
    if (allows_partial && !max_percent) fail("--allow-partial needs the gate --fail-if-slower");

    ConsoleJob job(common, ProgressUnit::kBytes);
    const profile::Diff diff =
        profile::diff_profiles({paths.front(), paths.back(), preferred, max_percent.has_value()}, job);
    const ExitStatus status = report_warnings(diff.warnings, job);
    const auto gate = max_percent ? std::optional(profile::judge_slowdown(diff, *max_percent, allows_partial))
                                  : std::nullopt;
    Screen screen = make_screen();
    profile::report::show_diff(diff, gate, screen);
    print_result(common.json ? profile::report::diff_json(diff, gate) : screen.text());
    return gate && !gate->passed() ? ExitStatus::kGateFailed : status;
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_diff_command() { return std::make_unique<ProfileDiffCommand>(); }

}  // namespace ascendtool::cli
