#pragma once

#include <functional>

namespace ascendtool::test {

/// Asks again and again until `is_met` says yes, for what another thread or process does. Returns false after
/// a deadline that only a fault reaches, however busy the machine is.
[[nodiscard]] bool eventually(const std::function<bool()>& is_met);

}  // namespace ascendtool::test
