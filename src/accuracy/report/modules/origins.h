#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/modules/run.h"
#include "base/report/json_text.h"

namespace ascendtool::report::modules {

/// Says in which dump of a run the error and the NaN began. The run must outlive it.
class Origins {
 public:
  explicit Origins(const compare::modules::Run& run);

  /// Returns the sentences to show with one of the run's results.
  std::vector<std::string> notes_for(const compare::modules::Summary& summary) const;

  /// Returns an object with the key `origin`, and with `overflow_origin` if overflows were looked for.
  Json json() const;

 private:
  const compare::modules::Run& run_;
  const compare::modules::Summary* error_;
  const compare::modules::Summary* overflow_;
};

}  // namespace ascendtool::report::modules
