#pragma once

#include <string>
#include <vector>

#include "accuracy/report/modules/summary.h"
#include "base/report/json_text.h"

namespace ascendtool::report::modules {

inline constexpr std::string_view kOverflowStart = "NaN or Inf starts at";

/// Says in which dump of a run the error and the NaN began. The run must outlive it.
class Origins {
 public:
  explicit Origins(const Run& run);

  /// Returns the sentences to show with one of the run's results.
  std::vector<std::string> notes_for(const Summary& summary) const;

  /// Returns an object with the key `origin`, and with `overflow_origin` if overflows were looked for.
  Json json() const;

 private:
  const Run& run_;
  const Summary* error_;
  const Summary* overflow_;
};

}  // namespace ascendtool::report::modules
