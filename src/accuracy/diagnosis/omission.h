#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/report/completeness.h"

namespace ascendtool::diagnosis {

/// A position among the steps. It is narrow because a dump can have millions of pairs.
using StepIndex = std::uint32_t;
inline constexpr StepIndex kNoStep = std::numeric_limits<StepIndex>::max();

/// Why something was not compared.
struct OmissionCause {
  GapKind kind = GapKind::kMissing;
  std::string_view clause;  ///< with `{}` in the place of the names
};

// Every kind of dump can have these.
inline constexpr OmissionCause kNotInTarget{GapKind::kMissing, "the target lacks {}"};
inline constexpr OmissionCause kNotInGolden{GapKind::kMissing, "the golden lacks {}"};
inline constexpr OmissionCause kNoOutputInTarget{GapKind::kMissing, "the target holds no output of {}"};
inline constexpr OmissionCause kFinalOutputAlone{GapKind::kMissing,
                                                 "the target's final output, of {}, has no partner"};
inline constexpr OmissionCause kShapesDiffer{GapKind::kUncompared, "the shapes differ for {}"};
inline constexpr OmissionCause kOnlyNan{GapKind::kUncompared, "both sides have only NaN for {}"};
inline constexpr OmissionCause kFileUnreadable{GapKind::kUnreadable, "{} could not be read"};

/// A step, a tensor or a file that should have been compared, and was not.
struct Omission {
  OmissionCause cause;
  std::string name;
  StepIndex step = kNoStep;  ///< set if an override of the gate may excuse it
};

/// Adds one omission for each file, however often it is listed.
void add_unreadable(std::span<const FileError> errors, std::vector<Omission>& omissions);

/// Returns a gap for each cause, which names the first of its omissions and counts the rest.
std::vector<Gap> gaps_of(std::span<const Omission> omissions);

}  // namespace ascendtool::diagnosis
