#pragma once

#include <chrono>

namespace ascendtool::server {

/// Detects that the client of a request has closed its connection, which httplib does not report.
class ClientWatch {
 public:
  ClientWatch(int own_port, int client_port) : own_port_(own_port), client_port_(client_port) {}

  /// This is cheap, because it checks only twice a second. Returns false if it cannot check.
  bool has_gone();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kPause = std::chrono::milliseconds(500);

  int own_port_;
  int client_port_;
  Clock::time_point next_look_ = Clock::now() + kPause;
  bool has_gone_ = false;
};

}  // namespace ascendtool::server
