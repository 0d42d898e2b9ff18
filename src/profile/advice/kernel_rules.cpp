// These rules judge single kernels.

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/advice/rules.h"
#include "profile/model/numbers.h"
#include "profile/model/tensor_list.h"

namespace ascendtool::profile {
namespace {

/// Returns an item about the groups, with the place of the longest.
AdviceItem item_about(const std::vector<std::size_t>& groups, const Ledger& ledger) {
  const std::vector<GroupUse>& uses = ledger.scan.uses;
  AdviceItem item{.time_ns = 0, .count = 0};
  std::map<TaskOrigin, double> ns_by_origin;
  for (const std::size_t group : groups) {
    *item.time_ns += ledger.per_step(uses[group].own_ns);
    *item.count += ledger.per_step(static_cast<double>(uses[group].calls));
    ns_by_origin[uses[group].origin] += uses[group].own_ns;
  }
  const std::size_t longest =
      std::ranges::max(groups, {}, [&](std::size_t group) { return uses[group].own_ns; });
  item.where = ledger.places_of(ns_by_origin);
  item.example = uses[longest].longest;
  item.kernel = ledger.scan.groups[longest].form;
  return item;
}

std::string ai_cpu_remedy(const KernelForm& form) {
  const std::string_view type = short_type_of(form);
  if (type.starts_with("Index") || type == "NonZero")
    return "Replace the indexing by torch.where, masked_fill or index_select, which run on the AI Core.";
  if (type == "ArgMin") return "Take the indices from torch.min(x, dim), which runs on the AI Core.";
  const std::string types = form.input_types + ";" + form.output_types;
  for (const std::string_view rare : {"DOUBLE", "COMPLEX", "UINT64", "INT64", "INT16"}) {
    if (contains(types, rare))
      return fmt::format("Give it float32 or int32 in place of {}, which the AI Core often cannot take.",
                         rare);
  }
  return "Give it float16, float32 or int32 inputs, or replace it by operators that run on the AI Core.";
}

bool is_slow(const KernelGroup& group, double expected_ns) {
  constexpr double kSlowShare = 0.6;
  // Starting a kernel and filling its pipes takes about this long, whatever its size.
  constexpr double kStartNs = 15'000;
  return expected_ns > 0 && group.cost.operation != Operation::kGroupedProduct &&
         group.mean_ns() > expected_ns / kSlowShare + kStartNs;
}

bool is_float32_among_halves(const KernelGroup& group, const RunRates& rates) {
  return group.cost.element_bytes >= 4 && rates.half_products > 0;
}

/// Slow kernels with one cause have one remedy, and so share an item.
std::string cause_of_slow(const KernelGroup& group, std::size_t place, const RunRates& rates) {
  if (is_float32_among_halves(group, rates)) return "float32";
  return group.cost.unaligned_size > 0 ? fmt::format("size {}", group.cost.unaligned_size)
                                       : std::to_string(place);
}

std::int64_t rounded_up(std::int64_t size, std::int64_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

std::string shape_remedy(const KernelGroup& group, const Ledger& ledger) {
  constexpr std::int64_t kGoodMultiple = 128;
  if (is_float32_among_halves(group, ledger.scan.rates))
    return "Run it in bfloat16 or float16, as the run's other products are, for example under "
           "torch.autocast.";
  if (const std::int64_t size = group.cost.unaligned_size; size > 0)
    return fmt::format("Pad the size {} to {}. It is no multiple of 16, and the fast kernels need that.",
                       size, rounded_up(size, kGoodMultiple));
  if (group.cost.operation == Operation::kAttention)
    return "Make the head size and the sequence length multiples of 128, and pass a causal mask by its flag.";
  if (group.cost.operation == Operation::kConvolution)
    return ledger.for_device("Make the channels multiples of 16, or use a larger batch.",
                             "Make the channels multiples of 8, and use torch.channels_last.");
  const std::string split = "If one size is far larger than the others, split the product along it.";
  if (ledger.is_on_gpu()) return "Make all sizes multiples of 64. " + split;
  // The Cube loads rows fastest if they are multiples of 512 bytes.
  constexpr std::int64_t kRowElements = 256;
  for (const KernelTensor& input : parse_tensors(group.form.input_shapes)) {
    const std::int64_t size = input.sizes.size() < 2 ? 0 : input.sizes.back();
    if (size > kRowElements && size % kRowElements != 0)
      return fmt::format("Pad the size {} to {}, so that its rows are multiples of 512 bytes. {}", size,
                         rounded_up(size, kRowElements), split);
  }
  return split + " A constant weight can be converted to NZ with torch_npu.npu_format_cast.";
}

std::string_view noun_of(Operation operation) {
  if (is_product(operation)) return "product";
  return operation == Operation::kAttention ? "attention" : "convolution";
}

AdviceItem slow_shape_item(const std::vector<std::size_t>& groups, Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  AdviceItem item = item_about(groups, ledger);
  item.saving_ns = 0;
  for (const std::size_t place : groups) {
    const double expected_share =
        scan.rates.expected_ns(scan.groups[place].cost) / scan.groups[place].mean_ns();
    double& left_ns = ledger.kernels_left[place];
    *item.saving_ns += take(left_ns, left_ns - expected_share * ledger.per_step(scan.uses[place].own_ns));
  }
  const KernelGroup& worst =
      scan.groups[std::ranges::max(groups, {}, [&](std::size_t group) { return scan.uses[group].own_ns; })];
  item.rule = noun_of(worst.cost.operation);
  item.title =
      fmt::format("The {} {} runs at {}", item.rule, label_of(worst.form), flop_rate_text(worst.flop_rate()));
  if (ledger.peak.tflops > 0)
    item.title += fmt::format(", {:.0f}% of the peak", 100 * ledger.peak.share_of(worst));
  item.evidence = {fmt::format(
      "{} {} in a step, in {}. The good kernels of this run would reach {} on it.",
      groups.size() == 1 ? "It runs"
                         : fmt::format("It and {} like it run", count_of(groups.size() - 1, "other")),
      times_text(*item.count), duration_text(*item.time_ns),
      flop_rate_text(worst.cost.flops / scan.rates.expected_ns(worst.cost)))};
  if (const std::string limit = limit_of(worst, ledger.peak); !limit.empty())
    item.evidence.push_back(fmt::format("Its limit: {}.", limit));
  item.remedy = shape_remedy(worst, ledger);
  return item;
}

}  // namespace

std::string limit_of(const KernelGroup& group, const Peak& peak) {
  const Pipe* const pipe = group.pipes.busiest();
  if (pipe == nullptr) return "";
  const double percent = 100 * group.pipes.ratio_of(*pipe);
  std::string limit = group.pipes.has_limit()
                          ? fmt::format("{}, {} ({:.0f}% busy)", pipe->name, pipe->job, percent)
                          : fmt::format("no pipe is full; {} is {:.0f}% busy", pipe->name, percent);
  const bool is_vector = group.form.core == "AI_VECTOR_CORE" || group.form.core == "MIX_AIV";
  const std::int64_t cores = is_vector ? peak.vector_cores : peak.cube_cores;
  if (group.form.blocks > 0 && 4 * group.form.blocks <= 3 * cores)
    limit += fmt::format("; it uses {} of {} cores", group.form.blocks, cores);
  return limit;
}

AdviceItems ai_cpu_kernels(Ledger& ledger) {
  std::map<std::string_view, std::vector<std::size_t>> by_type;
  for (std::size_t place = 0; place < ledger.scan.groups.size(); ++place) {
    const KernelGroup& group = ledger.scan.groups[place];
    if (group.cost.operation == Operation::kAiCpu && ledger.scan.uses[place].calls > 0)
      by_type[short_type_of(group.form)].push_back(place);
  }
  AdviceItems items;
  for (const auto& [type, groups] : by_type) {
    AdviceItem& item = items.emplace_back(item_about(groups, ledger));
    item.rule = "ai_cpu";
    item.title = fmt::format("{} runs on the AI CPU, {} in a step", type, times_text(*item.count));
    const std::string& types = item.kernel->input_types;
    item.evidence = {fmt::format("It takes {}{}.", duration_text(*item.time_ns),
                                 types.empty() ? "" : ", on inputs of " + types)};
    item.remedy = ai_cpu_remedy(*item.kernel);
    item.is_upper_bound = true;
    item.saving_ns = 0;
    for (const std::size_t place : groups) *item.saving_ns += std::exchange(ledger.kernels_left[place], 0);
  }
  return items;
}

AdviceItems slow_shapes(Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  std::map<std::string, std::vector<std::size_t>> by_cause;
  for (std::size_t place = 0; place < scan.groups.size(); ++place) {
    const KernelGroup& group = scan.groups[place];
    if (scan.uses[place].calls > 0 && is_slow(group, scan.rates.expected_ns(group.cost)))
      by_cause[cause_of_slow(group, place, scan.rates)].push_back(place);
  }
  AdviceItems items;
  for (const auto& [cause, groups] : by_cause) items.push_back(slow_shape_item(groups, ledger));
  return items;
}

/// A run without 16-bit products has no rate of its own to compare with. Chips run those about four times as
/// fast, so that is the most to expect.
AdviceItems float32_model(Ledger& ledger) {
  constexpr double kSavedShare = 0.75;
  const RankScan& scan = ledger.scan;
  std::vector<std::size_t> groups;
  for (std::size_t place = 0; place < scan.groups.size(); ++place) {
    const KernelCost& cost = scan.groups[place].cost;
    if (cost.flops == 0 || scan.uses[place].calls == 0) continue;
    if (cost.element_bytes > 0 && cost.element_bytes < 4) return {};
    if (cost.element_bytes == 4) groups.push_back(place);
  }
  if (groups.empty()) return {};
  AdviceItem item = item_about(groups, ledger);
  item.rule = "float32";
  item.title = "All products and convolutions run in float32";
  item.evidence = {fmt::format("They take {}. In 16 bits they can be up to four times as fast.",
                               duration_text(*item.time_ns))};
  item.remedy = "Run the model under torch.autocast with bfloat16, and check its accuracy.";
  item.is_upper_bound = true;
  item.saving_ns = 0;
  for (const std::size_t place : groups)
    *item.saving_ns += take(ledger.kernels_left[place], kSavedShare * ledger.kernels_left[place]);
  return {item};
}

}  // namespace ascendtool::profile
