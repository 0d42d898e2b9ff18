#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "profile/advice/advice.h"
#include "profile/advice/ledger.h"

// A rule finds one cause of a slow step, and claims the time that removing it would save. A new rule is a
// function, a row in the table below, and a row in docs/slow-step.md.

namespace ascendtool::profile {

using AdviceItems = std::vector<AdviceItem>;

// setting_rules.cpp
AdviceItems blocking_launches(Ledger& ledger);
AdviceItems verbose_logs(Ledger& ledger);
AdviceItems lowered_clock(Ledger& ledger);

// imbalance_rules.cpp
AdviceItems uneven_experts(Ledger& ledger);
AdviceItems slow_ranks(Ledger& ledger);
AdviceItems slow_stages(Ledger& ledger);

// kernel_rules.cpp
AdviceItems ai_cpu_kernels(Ledger& ledger);
AdviceItems slow_shapes(Ledger& ledger);
AdviceItems float32_model(Ledger& ledger);

// fusion_rules.cpp
AdviceItems unfused_chains(Ledger& ledger);

// communication_rules.cpp
AdviceItems slow_links(Ledger& ledger);
AdviceItems retransmissions(Ledger& ledger);
AdviceItems exposed_transfers(Ledger& ledger);
AdviceItems synchronised_batch_norms(Ledger& ledger);
AdviceItems waits_for_ranks(Ledger& ledger);

// host_rules.cpp
AdviceItems slow_input(Ledger& ledger);
AdviceItems exposed_copies(Ledger& ledger);
AdviceItems host_syncs(Ledger& ledger);
AdviceItems host_work(Ledger& ledger);
AdviceItems short_kernels(Ledger& ledger);

struct AdviceRule {
  std::string_view kind;
  AdviceItems (*find)(Ledger& ledger);
};

/// Where two rules could claim the same time, the earlier gets it. So a fault comes before a trait of the
/// model, and a precise remedy before a general one.
inline constexpr auto kAdviceRules = std::to_array<AdviceRule>({
    {"setting", blocking_launches},
    {"setting", verbose_logs},
    {"frequency", lowered_clock},
    {"imbalance", uneven_experts},
    {"imbalance", slow_ranks},
    {"aicpu", ai_cpu_kernels},
    {"fusion", unfused_chains},
    {"shape", slow_shapes},
    {"shape", float32_model},
    {"imbalance", slow_stages},
    {"communication", slow_links},
    {"communication", retransmissions},
    {"communication", exposed_transfers},
    {"communication", synchronised_batch_norms},
    {"imbalance", waits_for_ranks},
    {"input", slow_input},
    {"copy", exposed_copies},
    {"sync", host_syncs},
    {"host_work", host_work},
    {"launch", short_kernels},
});

/// Says in words what keeps a kernel from being faster. It is empty without the AI Core's metrics.
std::string limit_of(const KernelGroup& group, const Peak& peak);

}  // namespace ascendtool::profile
