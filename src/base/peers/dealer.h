#pragma once

#include <span>

#include "base/peers/peers.h"

namespace ascendtool {

/// The leader's side of one shared map. `processes` are by number, and start with the leader.
void deal(const SharedItems& items, std::span<const Greeting> processes, Transport& transport,
          Correspondent& correspondent, Job& job);

}  // namespace ascendtool
