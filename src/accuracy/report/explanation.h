#pragma once

#include <string>

#include "accuracy/diagnosis/diagnosis.h"
#include "base/report/json_text.h"

// These functions say why the error starts where it does, and what to try next.

namespace ascendtool::report {

/// Returns a clause such as "the values are about 3% off". It is empty for an infinite error without a shape.
std::string describe_error(const metrics::ErrorPattern& pattern, double size, const char* what);
Json pattern_json(const metrics::ErrorPattern& pattern);

/// The diagnosis must have a first divergence.
std::string explain_cause(const diagnosis::Diagnosis& diagnosis);
std::string suggest_next_step(const diagnosis::Diagnosis& diagnosis);

/// Says how well the final outputs agree.
std::string describe_final_error(const diagnosis::FinalError& error);

std::string explain_parting(const diagnosis::Parting& parting);

/// Returns a sentence such as "Replayed 40 of 43 calls. Not replayed: pad (2), cat (1)."
std::string describe_replays(const diagnosis::ReplayCoverage& replays);

/// Returns an object with the keys `cause`, `pattern`, `explanation`, `parted` and `final_output`.
Json explanation_json(const diagnosis::Diagnosis& diagnosis);

}  // namespace ascendtool::report
