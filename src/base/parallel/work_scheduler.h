#pragma once

#include <span>

#include "base/parallel/peers.h"

namespace ascendtool {

/// The leader's side of one shared map. `processes` are by number, and start with the leader.
void deal(const SharedItems& items, std::span<const Greeting> processes, Transport& transport,
          MessageThread& correspondent, Job& job);

}  // namespace ascendtool
