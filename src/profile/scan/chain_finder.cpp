#include "profile/scan/chain_finder.h"

#include <algorithm>
#include <bitset>

#include "base/text/sequence_pattern.h"

namespace ascendtool::profile {
namespace {

/// A stream is searched in pieces of this many kernels, which loses at most one chain in each.
constexpr std::size_t kSearchedKernels = 16384;
constexpr std::size_t kLongestUnnamedChain = 24;
constexpr std::size_t kMostChains = 10'000;
/// However small its tensors are, a fused kernel takes this long, or as long as the chain's slowest member.
constexpr double kSmallKernelNs = 10'000;

constexpr std::size_t kOperationCount = static_cast<std::size_t>(Operation::kElementwise) + 1;

struct ChainStep {
  std::bitset<kOperationCount> operations;
  std::size_t min_count = 1;
  std::size_t max_count = 1;

  bool accepts(Operation operation) const { return operations[static_cast<std::size_t>(operation)]; }
};

struct ChainPattern {
  const KnownChain* known = nullptr;
  std::vector<ChainStep> steps;
};

ChainStep chain_step_of(const PatternStep& parsed) {
  ChainStep step{{}, parsed.min_count, parsed.max_count};
  for (const std::string_view word : parsed.words) {
    for (std::size_t i = 0; i < kOperationCount; ++i) {
      const auto operation = static_cast<Operation>(i);
      if (word == "any" ? is_streaming(operation) : operation == operation_of_word(word))
        step.operations.set(i);
    }
  }
  return step;
}

/// Lists, for each operation, the patterns that can start with it.
std::array<std::vector<ChainPattern>, kOperationCount> index_patterns() {
  std::array<std::vector<ChainPattern>, kOperationCount> index;
  for (const KnownChain& known : known_chains()) {
    ChainPattern pattern{&known};
    std::bitset<kOperationCount> starts;
    bool may_start = true;
    for (const PatternStep& parsed : parse_sequence_pattern(known.shape)) {
      const ChainStep& step = pattern.steps.emplace_back(chain_step_of(parsed));
      if (may_start) starts |= step.operations;
      may_start = may_start && step.min_count == 0;
    }
    for (std::size_t i = 0; i < kOperationCount; ++i) {
      if (starts[i]) index[i].push_back(pattern);
    }
  }
  return index;
}

/// Returns the chain that the operations start with, and its length.
std::pair<const KnownChain*, std::size_t> match_known(std::span<const Operation> operations) {
  static const auto kPatterns = index_patterns();
  for (const ChainPattern& pattern : kPatterns[static_cast<std::size_t>(operations.front())]) {
    if (const auto length = match_sequence<ChainStep, Operation>(pattern.steps, operations))
      return {pattern.known, *length};
  }
  return {nullptr, 0};
}

/// A view that is not contiguous costs a copy before almost any operator, so patterns do not list these.
bool is_filler(Operation operation) { return operation == Operation::kCopy || operation == Operation::kFill; }

/// The fused call reads views directly, so the copies that made its inputs contiguous go too.
std::size_t leading_copies_of(const KnownChain& known) {
  const bool reads_views = known.cost == FusedCost::kPasses || known.cost == FusedCost::kProducts;
  return reads_views && !known.shape.starts_with("mm ") ? 2 : 0;
}

/// Returns the length after which the operations repeat, or their count.
std::size_t period_of(std::span<const Operation> operations) {
  for (std::size_t period = 2; period <= std::min(operations.size() / 2, kLongestUnnamedChain); ++period) {
    if (std::ranges::equal(operations.subspan(period), operations.first(operations.size() - period)))
      return period;
  }
  return operations.size();
}

}  // namespace

double Chain::kernel_ns() const {
  double sum_ns = 0;
  for (const auto& [group, ns] : ns_by_group) sum_ns += ns;
  return sum_ns;
}

ChainFinder::ChainFinder(std::span<const KernelGroup> groups, const RunRates& rates)
    : groups_(groups), rates_(rates) {}

void ChainFinder::add(std::int32_t stream, const Kernel& kernel) {
  std::vector<Kernel>& kernels = streams_[stream];
  kernels.push_back(kernel);
  if (kernels.size() == kSearchedKernels) search(kernels);
}

void ChainFinder::end_step() {
  for (auto& [stream, kernels] : streams_) search(kernels);
}

std::vector<Chain> ChainFinder::finish() && {
  end_step();
  std::vector<Chain> chains;
  for (auto& [key, chain] : chains_) {
    chain.family = key.first;
    if (key.first != kUnnamedFamily || chain.repeats > 1) chains.push_back(std::move(chain));
  }
  return chains;
}

void ChainFinder::search(std::vector<Kernel>& kernels) {
  std::vector<Operation> operations;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < kernels.size(); ++place) {
    if (is_filler(cost_of(kernels[place]).operation)) continue;
    operations.push_back(cost_of(kernels[place]).operation);
    places.push_back(place);
  }
  std::size_t done = 0;
  for (std::size_t i = 0; i < operations.size();) {
    const auto [known, length] = match_known(std::span(operations).subspan(i));
    if (known != nullptr) {
      const std::size_t fillers = places[i] - (i == 0 ? 0 : places[i - 1] + 1);
      const std::size_t first = places[i] - std::min(fillers, leading_copies_of(*known));
      add_leftovers(std::span(kernels).subspan(done, first - done));
      done = places[i + length - 1] + 1;
      add_known(*known, std::span(kernels).subspan(first, done - first));
    }
    i += std::max<std::size_t>(length, 1);
  }
  add_leftovers(std::span(kernels).subspan(done));
  kernels.clear();
}

/// Without shapes, the slowest member shows how long one kernel on these tensors takes. It makes up to three
/// passes.
double ChainFinder::ns_of_passes(double passes) const {
  double slowest_ns = 0;
  double elements = 0;
  for (const Kernel* const member : members_) {
    slowest_ns = std::max(slowest_ns, static_cast<double>(member->time.end_ns - member->time.start_ns));
    elements = std::max(elements, cost_of(*member).elements);
  }
  int element_bytes = 0;
  for (const Kernel* const member : members_) {
    const KernelCost& cost = cost_of(*member);
    // A mask has smaller elements than the tensors that the fused call reads.
    if (cost.elements == elements && cost.element_bytes > 1 &&
        (element_bytes == 0 || cost.element_bytes < element_bytes))
      element_bytes = cost.element_bytes;
  }
  if (element_bytes == 0 || rates_.bandwidth == 0) return slowest_ns * std::max(passes / 3, 1.0);
  return std::max(passes * elements * element_bytes / rates_.bandwidth, std::min(slowest_ns, kSmallKernelNs));
}

/// Fused attention reaches about half the rate of good products.
double ChainFinder::ns_of_products() const {
  double sum_ns = 0;
  for (const Kernel* const member : members_) {
    const KernelCost& cost = cost_of(*member);
    if (!is_product(cost.operation)) continue;
    const auto own_ns = static_cast<double>(member->time.end_ns - member->time.start_ns);
    const double rate = rates_.flop_rate_for(cost) / 2;
    sum_ns += cost.flops > 0 && rate > 0 ? std::min(own_ns, cost.flops / rate) : own_ns;
  }
  return sum_ns;
}

void ChainFinder::add_known(const KnownChain& known, std::span<const Kernel> kernels) {
  members_.clear();
  double sum_ns = 0;
  for (const Kernel& kernel : kernels) {
    if (cost_of(kernel).operation == Operation::kProduct) continue;
    members_.push_back(&kernel);
    sum_ns += static_cast<double>(kernel.time.end_ns - kernel.time.start_ns);
  }
  double fused_ns = 0;
  if (known.cost == FusedCost::kPasses) fused_ns = ns_of_passes(known.figure);
  if (known.cost == FusedCost::kProducts) fused_ns = ns_of_products();
  if (known.cost == FusedCost::kShare) fused_ns = known.figure * sum_ns;
  Chain& chain = chains_[{known.family, {}}];
  ++(known.is_backward ? chain.backward_repeats : chain.repeats);
  add_members(chain, fused_ns, known.cost != FusedCost::kOnce);
  if (!known.is_backward || chain.example.empty()) offer_example(chain);
}

/// A profile does not show which kernel reads which, so neighbours on tensors of one size count as a chain.
void ChainFinder::add_leftovers(std::span<const Kernel> kernels) {
  const auto may_join = [&](const Kernel& kernel) {
    const Operation operation = cost_of(kernel).operation;
    return is_streaming(operation) && operation != Operation::kIndex && operation != Operation::kNll;
  };
  while (!kernels.empty()) {
    std::size_t length = 1;
    while (length < kernels.size() && may_join(kernels.front()) && may_join(kernels[length]) &&
           cost_of(kernels[length]).elements == cost_of(kernels.front()).elements)
      ++length;
    add_run(kernels.first(length));
    kernels = kernels.subspan(length);
  }
}

void ChainFinder::add_run(std::span<const Kernel> run) {
  const auto only_moves = [&](const Kernel& kernel) { return is_movement(cost_of(kernel).operation); };
  if (run.size() == 1 || std::ranges::all_of(run, only_moves)) {
    for (const Kernel& kernel : run) add_conversion(kernel);
    return;
  }
  std::vector<Operation> operations;
  operations.reserve(run.size());
  for (const Kernel& kernel : run) operations.push_back(cost_of(kernel).operation);
  const std::size_t period = std::min(period_of(operations), kLongestUnnamedChain);
  for (std::size_t first = 0; first + 1 < run.size(); first += period)
    add_unnamed(run.subspan(first, std::min(period, run.size() - first)));
}

void ChainFinder::add_unnamed(std::span<const Kernel> kernels) {
  ChainKey key{kUnnamedFamily, {}};
  members_.clear();
  // The chain reads one tensor and writes one. Each member with two large inputs may read a further one.
  double passes = 2;
  for (const Kernel& kernel : kernels) {
    const KernelCost& cost = cost_of(kernel);
    key.second.push_back(cost.operation);
    members_.push_back(&kernel);
    passes += is_elementwise(cost.operation) ? std::max(cost.large_inputs - 1, 0) : 0;
  }
  if (chains_.size() >= kMostChains && !chains_.contains(key)) return;
  Chain& chain = chains_[std::move(key)];
  ++chain.repeats;
  add_members(chain, ns_of_passes(passes), true);
  offer_example(chain);
}

void ChainFinder::add_conversion(const Kernel& kernel) {
  const Operation operation = cost_of(kernel).operation;
  if (operation != Operation::kCast && operation != Operation::kCopy && operation != Operation::kTransData)
    return;
  std::string_view family = kTransDataFamily;
  if (operation != Operation::kTransData) family = operation == Operation::kCast ? kCastFamily : kCopyFamily;
  members_.assign({&kernel});
  Chain& chain = chains_[{family, {}}];
  ++chain.repeats;
  add_members(chain, 0, false);
  offer_example(chain);
}

void ChainFinder::add_members(Chain& chain, double fused_ns, bool keeps_first_launch) {
  double sum_ns = 0;
  double own_ns = 0;
  const Kernel* slowest = members_.front();
  for (const Kernel* const member : members_) {
    sum_ns += static_cast<double>(member->time.end_ns - member->time.start_ns);
    own_ns += static_cast<double>(member->own_ns);
    chain.ns_by_group[member->group] += static_cast<double>(member->own_ns);
    chain.elements = std::max(chain.elements, cost_of(*member).elements);
    if (member->own_ns > slowest->own_ns) slowest = member;
    if (keeps_first_launch && member == members_.front()) continue;
    chain.dispatch_ns += static_cast<double>(member->launch.dispatch_ns);
    chain.pause_ns += static_cast<double>(member->launch.pause_ns);
  }
  chain.kernels += std::ssize(members_);
  chain.fused_ns += sum_ns > 0 ? std::min(fused_ns / sum_ns, 1.0) * own_ns : 0;
  chain.by_origin[slowest->origin] += own_ns;
}

void ChainFinder::offer_example(Chain& chain) const {
  double own_ns = 0;
  for (const Kernel* const member : members_) own_ns += static_cast<double>(member->own_ns);
  if (own_ns <= chain.example_ns && !chain.example.empty()) return;
  chain.example_ns = own_ns;
  chain.longest = {members_.front()->time.start_ns, members_.back()->time.end_ns};
  chain.example.clear();
  for (const Kernel* const member : members_) chain.example.push_back(member->group);
}

}  // namespace ascendtool::profile
