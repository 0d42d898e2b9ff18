#include "profile/diff/side_details.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/record.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"
#include "profile/store/bytes.h"
#include "profile/store/stored_rows.h"

namespace ascendtool::profile {

ASCENDTOOL_ALL_FIELDS(TotalKey, name, shapes)
ASCENDTOOL_ALL_FIELDS(TimeTotal, calls, ns)
ASCENDTOOL_ALL_FIELDS(CaptureTotals, by_type, by_grouping)

namespace {

std::shared_ptr<const KernelOrder> read_kernel_order(RankReader& file) {
  KernelOrderBuilder order;
  StoredNumbers rows(file, Table::kKernel, {"type", "start_ns"});
  rows.for_each([&](StoredNumbers::Row row) { order.add(rows.text(row[0]), StoredNumbers::if_any(row[1])); });
  return std::make_shared<KernelOrder>(std::move(order).finish());
}

void require_steps(const std::string& path, const Overview& overview, const StepChoice& steps) {
  std::vector<std::int64_t> numbers;
  for (const StepOverview& step : overview.steps) {
    if (const std::optional<std::int64_t> number = parse_integer(step.name.value_or("")))
      numbers.push_back(*number);
  }
  numbers = sorted_distinct(std::move(numbers));
  for (const Range range : steps.ranges) {
    std::int64_t wanted = range.first;
    while (wanted < range.last && std::ranges::binary_search(numbers, wanted)) ++wanted;
    if (!std::ranges::binary_search(numbers, wanted))
      fail_file(path, "lacks step {}; it has {}", wanted,
                numbers.empty() ? "no numbered steps" : ranks_text(numbers));
  }
}

}  // namespace

bool SideDetails::is_chosen(const std::optional<std::string>& step) const {
  return steps_->ranges.empty() || steps_->holds(Step{.name = step}.number().value_or(-1));
}

void SideDetails::add_call(std::string_view step, std::string_view name, double ns,
                           TimeTotals& totals) const {
  if (name.starts_with("Total") || !is_chosen(std::string(step))) return;
  totals[{std::string(kind_of_call(name))}] += {1, ns};
}

void SideDetails::add(const RankCapture& capture, std::span<const Call> calls, RankReader* file) {
  TimeTotals totals;
  for (const Call& call : steps_ ? calls : calls.first(0))
    add_call(call.key.step, call.key.name, static_cast<double>(ns_of_ms(call.time(Call::kElapsedMs))),
             totals);
  add_file(capture, std::move(totals), file);
}

void SideDetails::add_stored(Store& store, std::span<const RankCapture> captures, Workers& workers) {
  std::map<std::int64_t, TimeTotals> calls;
  for (sql::Statement row =
           store.catalogue().prepare("SELECT entry, step, name, elapsed_ns FROM communication");
       steps_ && row.next();)
    add_call(row.text(1), row.text(2), row.real(3).value_or(0), calls[row.integer(0).value_or(0)]);
  const std::vector<StoredCapture> stored = store.stored_captures();
  workers.for_each(std::min(stored.size(), captures.size()), [&](std::size_t i) {
    const auto own = calls.find(stored[i].id);
    std::optional<RankReader> file;
    try {
      add_file(captures[i], own == calls.end() ? TimeTotals() : own->second,
               stored[i].file.empty() ? nullptr : &file.emplace(stored[i].file));
    } catch (const Error&) {
      // The catalogue alone gives the verdict, and without the order the gate is only stricter.
      return;
    }
  });
}

void SideDetails::add_file(const RankCapture& capture, TimeTotals calls, RankReader* file) {
  Details details;
  // Several steps show an early end by themselves, and the order would cost memory for each of their kernels.
  if (file != nullptr && !has_several_steps(capture.steps)) details.order = read_kernel_order(*file);
  if (steps_) {
    CaptureTotals totals = file == nullptr ? CaptureTotals() : kernel_totals_of(*file, *steps_);
    if (file != nullptr) totals[Grouping::kHostCall] = host_totals_of(*file, *steps_);
    if (!calls.empty()) totals[Grouping::kCollective] = std::move(calls);
    details.totals = compress(encode_record(totals));
  }
  const std::scoped_lock lock(mutex_);
  by_path_[capture.path] = std::move(details);
}

CaptureTotals SideDetails::totals_of(const CaptureOverview& capture) const {
  const auto details = by_path_.find(capture.path);
  if (details == by_path_.end() || !steps_) return {};
  return decode_record<CaptureTotals, StoredBytes>(decompress(details->second.totals));
}

void SideDetails::keep_chosen_steps(Overview& overview) const {
  const auto is_left_out = [&](const Step& step) { return !is_chosen(step.name); };
  std::erase_if(overview.captures, [&](const CaptureOverview& capture) {
    return !capture.steps.empty() && std::ranges::all_of(capture.steps, is_left_out);
  });
  for (CaptureOverview& capture : overview.captures) {
    if (!capture.steps.empty() && is_chosen(steps_of_run({&capture}).back().name))
      capture.whole = std::make_shared<CaptureOverview>(capture);
    capture.has_chosen_steps = true;
    if (std::erase_if(capture.steps, is_left_out) == 0) continue;
    KernelTotals kernels;
    for (const auto& [key, total] : totals_of(capture).by_type)
      kernels.add(key.name, std::llround(total.calls), std::llround(total.ns));
    capture.kernels = kernels.sorted();
  }
}

void SideDetails::apply_to(const std::string& path, Overview& overview) const {
  for (CaptureOverview& capture : overview.captures) {
    if (const auto details = by_path_.find(capture.path); details != by_path_.end())
      capture.kernel_order = details->second.order;
  }
  if (!steps_ || steps_->ranges.empty()) return;
  require_steps(path, overview, *steps_);
  keep_chosen_steps(overview);
}

}  // namespace ascendtool::profile
