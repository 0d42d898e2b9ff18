#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/job.h"
#include "profile/analysis/overview.h"

namespace ascendtool::profile::viewer {

/// Holds another profile to compare this one with.
struct Baseline {
  std::string name;
  Overview overview;
  std::vector<Warning> warnings;
};

struct ViewerOptions {
  std::string store_path;
  std::string name;  ///< the page's title
  std::optional<Baseline> baseline;
};

struct Answer {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  /// If set, `body` is only the start. Each call returns the next piece, and an empty one at the end.
  std::function<std::string()> next_piece;
};

Answer error_answer(int status, std::string_view message);

struct ViewerState;

/// Answers the routes under api/v1/, which src/web/viewer/api describes. It is thread-safe.
class Viewer {
 public:
  /// Ranks are parsed on the job's workers, and missing data is reported to the job. Throws an Error.
  Viewer(ViewerOptions options, Job& job);
  ~Viewer();

  /// `request` is JSON. A route that changes something needs `may_change`. A query, which may be endless,
  /// ends once `should_stop` returns true. This function never throws.
  Answer answer(
      std::string_view route, std::string_view request, bool may_change,
      const std::function<bool()>& should_stop = [] { return false; });

  /// Makes all running and later queries fail.
  void cancel_queries();

 private:
  std::unique_ptr<ViewerState> state_;
  std::future<void> reading_ahead_;
};

}  // namespace ascendtool::profile::viewer
