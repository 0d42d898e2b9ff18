#pragma once

#include <functional>
#include <string>

#include "base/parallel/workers.h"

namespace ascendtool {

class Peers;

/// A Job holds the threads of a long library call, and the functions through which it reports. The library
/// itself never prints.
struct Job {
  /// A listener is never called by two threads at once.
  using Listener = std::function<void(const std::string& message)>;

  explicit Job(unsigned jobs) : workers(jobs) {}

  Workers workers;
  Peers* peers = nullptr;  ///< the other processes, if the job has any; see shared_map.h
  Progress progress;
  Listener explain = [](const std::string&) {};  ///< details for debugging
  Listener inform = [](const std::string&) {};
  Listener warn = [](const std::string&) {};
};

}  // namespace ascendtool
