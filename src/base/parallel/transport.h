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
  /// Waits until all that was sent has left.
  virtual ~Transport() = default;

  virtual int own_number() const = 0;
  virtual int process_count() const = 0;

  /// Never waits for the receiver. Safe on any thread.
  virtual void send(int receiver, std::string bytes) = 0;
  /// Waits for a message from anyone. They may overtake each other.
  virtual Message receive() = 0;
};

}  // namespace ascendtool
