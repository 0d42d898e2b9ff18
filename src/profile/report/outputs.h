#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/report/json_text.h"
#include "base/report/screen.h"
#include "profile/diff/diff.h"
#include "profile/diff/slowdown_gate.h"
#include "profile/import/import.h"

// These functions write the results of `profile-import` and `profile-diff`.

namespace ascendtool::profile::report {

void show_profile(const Profile& profile, Screen& screen);
std::string profile_json(const Profile& profile, std::span<const std::string> files);

void show_diff(const Diff& diff, const std::optional<SlowdownGate>& gate, Screen& screen);
std::string diff_json(const Diff& diff, const std::optional<SlowdownGate>& gate);

Json warnings_json(std::span<const Warning> warnings);

/// Returns a text such as "812 ns", "4.31 us", "129.9 ms" or "2.50 s".
std::string duration_text(double ns);

}  // namespace ascendtool::profile::report
