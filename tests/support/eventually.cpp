#include "support/eventually.h"

#include <chrono>
#include <thread>

namespace ascendtool::test {

bool eventually(const std::function<bool()>& is_met) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!is_met()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace ascendtool::test
