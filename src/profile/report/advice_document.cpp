#include <algorithm>

#include "profile/report/advice.h"
#include "profile/report/outputs.h"

namespace ascendtool::profile::report {
namespace {

Json positive_or_null(double number) { return number > 0 ? Json(number) : Json(); }

Json kernel_form_json(const KernelForm& form) {
  return {{"type", form.type}, {"input_shapes", text_or_null(form.input_shapes)}};
}

/// A moment since 1970 exceeds what a reader's double holds, so it is text.
Json example_json(Interval time) {
  return {{"start_ns", std::to_string(time.start_ns)}, {"dur_ns", time.end_ns - time.start_ns}};
}

Json item_json(const AdviceItem& item) {
  return {{"kind", item.kind},
          {"rule", item.rule},
          {"saving_ns", whole_or_null(item.saving_ns)},
          {"is_upper_bound", item.is_upper_bound},
          {"title", item.title},
          {"evidence", item.evidence},
          {"remedy", item.remedy},
          {"where", item.where},
          {"ranks", item.ranks},
          {"time_ns", whole_or_null(item.time_ns)},
          {"count", value_or_null(item.count)},
          {"example", item.example ? example_json(*item.example) : Json()},
          {"kernel", item.kernel ? kernel_form_json(*item.kernel) : Json()}};
}

Json part_json(const StepPart& part) {
  return {{"cause", part.cause},
          {"label", part.label},
          {"activity", part.activity},
          {"time_ns", whole_or_null(part.ns)}};
}

Json group_json(const GroupTime& group) {
  return {{"group", text_or_null(group.name)},
          {"transfer_ns", whole_or_null(group.transfer_ns)},
          {"wait_ns", whole_or_null(group.wait_ns)},
          {"unsplit_ns", whole_or_null(group.unsplit_ns)}};
}

Json pipes_json(const PipeUse& pipes) {
  if (pipes.busiest() == nullptr) return nullptr;
  Json ratios = Json::object();
  for (const Pipe& pipe : kPipes) ratios[std::string(pipe.word)] = pipes.ratio_of(pipe);
  return ratios;
}

Json rate_json(const KernelRate& kernel) {
  const KernelGroup& group = kernel.group;
  Json json = kernel_form_json(group.form);
  json.update({{"label", label_of(group.form)},
               {"name", group.form.name},
               {"calls", kernel.calls},
               {"time_ns", whole_or_null(kernel.time_ns)},
               {"flops", positive_or_null(group.cost.flops)},
               {"bytes", positive_or_null(group.cost.bytes)},
               {"tflops", positive_or_null(group.flop_rate() / 1e3)},
               {"gb_per_s", positive_or_null(group.byte_rate())},
               {"pipe", group.pipes.has_limit() ? Json(group.pipes.busiest()->word) : Json()},
               {"limit", text_or_null(kernel.limit)},
               {"pipes", pipes_json(group.pipes)}});
  return json;
}

}  // namespace

Json step_advice_json(const StepAdvice& advice, std::span<const Warning> warnings) {
  std::vector<Warning> all(warnings.begin(), warnings.end());
  all.insert(all.end(), advice.notes.begin(), advice.notes.end());
  const double products = std::max(advice.rates.half_products, advice.rates.single_products);
  return {{"step_ns", whole_or_null(advice.step_ns > 0 ? std::optional(advice.step_ns) : std::nullopt)},
          {"advice", list_of(advice.items, item_json)},
          {"small_advice", list_of(advice.small_items, item_json)},
          {"rank", value_or_null(advice.rank)},
          {"entry", value_or_null(advice.entry)},
          {"rank_count", advice.rank_count},
          {"steps", advice.steps},
          {"parts", list_of(advice.parts, part_json)},
          {"groups", list_of(advice.groups, group_json)},
          {"flops", positive_or_null(advice.flops)},
          {"has_all_flops", advice.has_all_flops},
          {"mfu", value_or_null(advice.mfu())},
          {"peak",
           {{"tflops", positive_or_null(advice.peak.tflops)},
            {"gb_per_s", positive_or_null(advice.peak.gb_per_s)},
            {"basis", text_or_null(advice.peak.basis)}}},
          {"reached",
           {{"tflops", positive_or_null(products / 1e3)},
            {"gb_per_s", positive_or_null(advice.rates.bandwidth)}}},
          {"kernels", list_of(advice.kernels, rate_json)},
          {"warnings", warnings_json(all)}};
}

Json top_advice_json(const StepAdvice& advice) {
  return list_of(std::span(advice.items).first(std::min(advice.items.size(), kTopAdviceItems)), item_json);
}

}  // namespace ascendtool::profile::report
