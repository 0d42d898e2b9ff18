#include "profile/cost/pipes.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

/// Returns the place in kPipes of the column's pipe, or the end. The Ascend 310B writes `mac_exe_ratio`.
std::size_t pipe_of_column(std::string_view column) {
  if (!column.ends_with("_ratio")) return kPipes.size();
  for (const std::string_view prefix : kCorePrefixes)
    column.remove_prefix(column.starts_with(prefix) ? prefix.size() : 0);
  const std::string_view word = column.substr(0, column.find('_'));
  const std::string_view rest = column.substr(word.size());
  if (rest != "_ratio" && rest != "_exe_ratio") return kPipes.size();
  return std::ranges::find(kPipes, word, &Pipe::word) - kPipes.begin();
}

double number_in(std::span<const ExtraCell> cells, std::string_view name) {
  const auto cell = std::ranges::find(cells, name, &ExtraCell::name);
  return cell == cells.end() ? 0 : parse_real(cell->value).value_or(0);
}

/// Returns the clock, from the cycles that all blocks of a kernel have counted together.
double mhz_of(double cycles, double core_us, std::int64_t blocks) {
  constexpr double kShortestUs = 5;
  return core_us >= kShortestUs && blocks > 0 ? cycles / core_us / static_cast<double>(blocks) : 0;
}

}  // namespace

void PipeUse::add(std::span<const ExtraCell> cells, std::int64_t dur_ns, std::int64_t blocks) {
  constexpr double kSlack = 1.1;
  const double cube_us = number_in(cells, "aicore_time(us)");
  const double vector_us = number_in(cells, "aiv_time(us)");
  if (std::max(cube_us, vector_us) > kSlack * static_cast<double>(dur_ns) / 1e3 + 1) return;
  std::array<double, kPipes.size()> ratios{};
  for (const ExtraCell& cell : cells) {
    const std::size_t pipe = pipe_of_column(cell.name);
    const double ratio = pipe < kPipes.size() ? parse_real(cell.value).value_or(0) : 0;
    if (ratio > 0 && ratio <= kSlack) ratios[pipe] = std::max(ratios[pipe], std::min(ratio, 1.0));
  }
  if (std::ranges::max(ratios) > 0) ++calls_;
  for (std::size_t pipe = 0; pipe < kPipes.size(); ++pipe) sums_[pipe] += ratios[pipe];
  mhz_ = cube_us > 0 ? mhz_of(number_in(cells, "aic_total_cycles"), cube_us, blocks)
                     : mhz_of(number_in(cells, "aiv_total_cycles"), vector_us, blocks);
}

const Pipe* PipeUse::busiest() const {
  return calls_ == 0 ? nullptr : &kPipes.at(std::ranges::max_element(sums_) - sums_.begin());
}

double PipeUse::ratio_of(const Pipe& pipe) const {
  return calls_ == 0 ? 0 : sums_.at(&pipe - kPipes.data()) / calls_;
}

bool PipeUse::has_limit() const {
  constexpr double kBusyRatio = 0.7;
  return calls_ > 0 && ratio_of(*busiest()) >= kBusyRatio;
}

}  // namespace ascendtool::profile
