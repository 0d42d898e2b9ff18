#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/result.h"
#include "base/report/screen.h"

namespace ascendtool::report {

/// A result's verdict in words, the same on the terminal and on the page.
struct Answer {
  std::string headline;
  Tone tone = Tone::kPlain;
  bool inconclusive = false;
  std::vector<std::string> notes;  ///< what limits or explains it
};

Answer answer_of(const compare::Result& result);

/// "conv1 (Conv2D)"
std::string name_and_type(const compare::OperatorInfo& op);

/// As in JSON.
const char* verdict_word(Verdict verdict);

}  // namespace ascendtool::report
