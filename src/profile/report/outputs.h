#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/report/json_text.h"
#include "base/report/screen.h"
#include "profile/advice/advice.h"
#include "profile/diff/diff.h"
#include "profile/diff/slowdown_gate.h"
#include "profile/import/import.h"

// These functions write the results of `profile-import` and `profile-diff`.

namespace ascendtool::profile::report {

void show_profile(const Profile& profile, Screen& screen);
std::string profile_json(const Profile& profile, const StepAdvice& advice,
                         std::span<const std::string> files);

/// Says how much of a diff to show. By default that is a few rows of each list.
struct DiffView {
  std::optional<Grouping> grouping;
  std::optional<std::size_t> max_rows;
};

void show_diff(const Diff& diff, const std::optional<SlowdownGate>& gate, const DiffView& view,
               Screen& screen);
std::string diff_json(const Diff& diff, const std::optional<SlowdownGate>& gate);

Json warnings_json(std::span<const Warning> warnings);
Json whole_or_null(std::optional<double> number);

}  // namespace ascendtool::profile::report
