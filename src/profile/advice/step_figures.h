#pragma once

#include "profile/advice/advice.h"
#include "profile/advice/ledger.h"

namespace ascendtool::profile {

/// Sets the parts of the step, its groups, its kernels' rates and its FLOPs. No rule may have run yet.
void describe_step(const Ledger& ledger, StepAdvice& advice);

/// Returns one note for each thing that the advice could not see or has left out.
std::vector<Warning> notes_on(const Ledger& ledger);

}  // namespace ascendtool::profile
