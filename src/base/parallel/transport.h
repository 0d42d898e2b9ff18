#pragma once

#include <string>

namespace ascendtool {

/// Carries bytes among the processes of one job, which are numbered from 0.
class Transport {
 public:
  struct Message {
    int sender = 0;
    std::string bytes;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  /// Waits until all messages have been sent.
  virtual ~Transport() = default;

  virtual int own_number() const = 0;
  virtual int process_count() const = 0;

  /// This never waits for the receiver, and is safe on any thread.
  virtual void send(int receiver, std::string bytes) = 0;
  /// Waits for a message from any process. Messages may arrive in any order.
  virtual Message receive() = 0;
};

}  // namespace ascendtool
