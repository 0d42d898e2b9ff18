#pragma once

#include "base/parallel/peers.h"

namespace ascendtool {

/// A helper's side of all shared maps. Returns when it is dismissed.
void answer_orders(const Answerer& answer, Transport& transport, MessageThread& correspondent,
                   Workers& workers);

}  // namespace ascendtool
