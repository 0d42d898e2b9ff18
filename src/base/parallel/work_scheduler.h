#pragma once

#include <span>

#include "base/parallel/peers.h"

namespace ascendtool {

/// A bundle lists the items that one thread gets at a time.
using Bundle = std::vector<std::size_t>;

/// Puts every item in one bundle, with the largest items first. Early bundles are large, which saves
/// messages. Late bundles are small, so that the threads finish together.
std::vector<Bundle> make_bundles(std::span<const std::uint64_t> item_bytes, std::size_t threads);

/// Runs the coordinator's side of one shared map. `processes` are ordered by number, and start with the
/// coordinator.
void run_on_all_processes(const SharedItems& items, std::span<const Greeting> processes, Transport& transport,
                          MessageThread& message_thread, Job& job);

}  // namespace ascendtool
