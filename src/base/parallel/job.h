#pragma once

#include <functional>
#include <string>

#include "base/parallel/workers.h"

namespace ascendtool {

class Peers;

/// What a long library call works with, and how it tells its caller what happens: the library never prints.
struct Job {
  /// Never called by two threads at once.
  using Listener = std::function<void(const std::string& message)>;

  explicit Job(unsigned jobs) : workers(jobs) {}

  Workers workers;
  Peers* peers = nullptr;  ///< the other processes of a job that spans several; see base/shared_map.h
  Progress progress;
  Listener explain = [](const std::string&) {};  ///< what only someone who is debugging wants to read
  Listener inform = [](const std::string&) {};
  Listener warn = [](const std::string&) {};
};

}  // namespace ascendtool
