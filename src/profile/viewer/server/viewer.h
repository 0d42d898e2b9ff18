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

namespace ascendtool::server {

/// Another profile, to set this one against.
struct Baseline {
  std::string name;
  profile::Overview overview;
  std::vector<profile::Warning> warnings;
};

struct ViewerOptions {
  std::string store_path;
  std::string name;  ///< for the page's title
  std::optional<Baseline> baseline;
};

struct Answer {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  /// Only if `body` is the start of a long one: gives the next piece at each call, and then an empty one.
  std::function<std::string()> next_piece;
};

Answer refusal(int status, std::string_view message);

struct ViewerState;

/// Answers the routes under api/v1/, which src/web/viewer/api describes. Safe on any thread.
class Viewer {
 public:
  /// Cards are parsed on the job's workers, and it is told what the store lacks. Throws an Error.
  Viewer(ViewerOptions options, Job& job);
  ~Viewer();

  /// `request` is JSON. Only with `may_change` does it take a route that changes anything. A query, which may
  /// be endless, stops once `is_unwanted`. It never throws.
  Answer answer(
      std::string_view route, std::string_view request, bool may_change,
      const std::function<bool()>& is_unwanted = [] { return false; });

  /// Makes the queries that are running fail, and all later ones.
  void cancel_queries();

 private:
  std::unique_ptr<ViewerState> state_;
  std::future<void> reading_ahead_;
};

}  // namespace ascendtool::server
