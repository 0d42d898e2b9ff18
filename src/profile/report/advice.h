#pragma once

#include <cstddef>
#include <span>

#include "base/report/json_text.h"
#include "base/report/screen.h"
#include "profile/advice/advice.h"

namespace ascendtool::profile::report {

/// Shows at most `max_rows` items, and as many kernels.
void show_step_advice(const StepAdvice& advice, std::size_t max_rows, Screen& screen);
/// Shows the first few items in one line each, for the summary of an import.
void show_top_advice(const StepAdvice& advice, const std::string& store_path, Screen& screen);

/// `warnings` are those of reading the profile.
Json step_advice_json(const StepAdvice& advice, std::span<const Warning> warnings);
Json top_advice_json(const StepAdvice& advice);

inline constexpr std::size_t kTopAdviceItems = 3;

}  // namespace ascendtool::profile::report
