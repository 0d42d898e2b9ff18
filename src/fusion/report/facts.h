#pragma once

#include <string>

#include "base/report/json_text.h"
#include "base/report/screen.h"
#include "fusion/facts.h"

namespace ascendtool::fusion::report {

/// Returns a text such as "offline model for Ascend310P3, from ATC 7.1.0.3.220".
std::string origin_text(const ModelFacts& facts);
/// Returns a text such as "332 operators, 60 of them fused already; 395 edges".
std::string size_text(const ModelFacts& facts);

/// Prints all the facts, indented, for `inspect`.
void show_model(const ModelFacts& facts, Screen& screen);

Json facts_json(const ModelFacts& facts);

}  // namespace ascendtool::fusion::report
