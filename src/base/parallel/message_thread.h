#pragma once

#include <exception>
#include <functional>

#include "base/parallel/workers.h"

namespace ascendtool {

/// The thread that waits for messages. It is made before a job's Workers, which take all threads that a limit
/// allows.
class MessageThread {
 public:
  bool exists() const { return pair_.jobs() == 2; }

  /// Runs both to their ends. Other processes are waiting for them, so an exception that leaves either aborts
  /// this one, at which the launcher ends the job.
  void beside(const std::function<void()>& work, const std::function<void()>& correspond) {
    pair_.for_each(2, [&](std::size_t side) {
      try {
        (side == 0 ? work : correspond)();
      } catch (...) {
        std::terminate();
      }
    });
  }

 private:
  Workers pair_{2};
};

}  // namespace ascendtool
