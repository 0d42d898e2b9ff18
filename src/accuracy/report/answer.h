#pragma once

#include <string>
#include <vector>

#include "accuracy/diagnosis/diagnosis.h"
#include "base/report/json_text.h"
#include "base/report/screen.h"

// A verdict is put into words here, once for every kind of dump and for the terminal, JSON and the pages.

namespace ascendtool::report {

struct Answer {
  std::string headline;
  Tone tone = Tone::kPlain;
  bool inconclusive = false;
  std::vector<std::string> notes;  ///< sentences that limit or explain the headline
  std::string explanation;         ///< says why the error starts at the first divergence, if there is one
};

Answer answer_of(const diagnosis::Diagnosis& diagnosis);

/// Returns the word that JSON has for the verdict.
const char* verdict_word(Verdict verdict);

/// Returns `verdict_word`, or "inconclusive", for a table of several results.
const char* overview_word(const diagnosis::Diagnosis& diagnosis);

/// Returns an object with the keys `verdict`, `first_divergence` and `suspects`, and those of the
/// explanation.
Json verdict_json(const diagnosis::Diagnosis& diagnosis);

void show_suspects(const diagnosis::Diagnosis& diagnosis, Screen& screen);

}  // namespace ascendtool::report
