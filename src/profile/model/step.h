#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::profile {

/// This limit of four months leaves room to add and multiply step times without checking for overflow.
inline constexpr std::int64_t kLongestStepNs = 10'000'000'000'000'000;

struct StepTimeName {
  std::string_view in_csv;
  std::string_view in_database;
  std::string_view in_store;
};

/// Holds what the import works out about a step, because the profiler's step table does not say it.
struct StepMeasures {
  std::int64_t dur_ns = 0;             ///< from the start of the step to the start of the next
  std::int64_t idle_preparing_ns = 0;  ///< the part of the preparing time in which the device was idle
  /// The device may have been idle in this part of the preparing time too, but the profile cannot show it.
  std::int64_t unknown_preparing_ns = 0;
  std::int64_t bubble_ns = 0;  ///< the time spent waiting for other stages of a pipeline
  /// The time in which only the dispatch and combine kernels of experts ran. It is unknown without kernels.
  std::optional<std::int64_t> exchange_ns;

  /// The host or the device worked on for this long behind the last step. That may be part of the step.
  std::int64_t tail_ns = 0;

  bool operator==(const StepMeasures&) const = default;
};

/// Splits a step into four parts that do not overlap.
struct StepParts {
  std::int64_t computing_ns = 0;
  std::int64_t exposed_ns = 0;
  std::int64_t free_ns = 0;
  std::int64_t preparing_ns = 0;
};

/// Holds one row of the profiler's step table.
struct Step {
  enum Time : std::uint8_t {
    kComputing,
    kExposed,
    kOverlapped,
    kCommunication,
    kFree,
    kStage,
    kBubble,
    kExposedLessReceive,
    kPreparing
  };
  /// Time indexes this table.
  static constexpr auto kTimeNames = std::to_array<StepTimeName>({
      {"Computing", "computing", "computing_ns"},
      {"Communication(Not Overlapped)", "communication_not_overlapped", "exposed_ns"},
      {"Overlapped", "overlapped", "overlapped_ns"},
      {"Communication", "communication", "communication_ns"},
      {"Free", "free", "free_ns"},
      {"Stage", "stage", "stage_ns"},
      {"Bubble", "bubble", "bubble_ns"},
      {"Communication(Not Overlapped and Exclude Receive)",
       "communication_not_overlapped_and_exclude_receive", "exposed_less_receive_ns"},
      {"Preparing", "preparing", "preparing_ns"},
  });
  /// A row that lacks one of these is left out. Counting it as 0 would make the other ranks look slow.
  static constexpr std::array kNeededTimes{kComputing, kCommunication, kFree};

  std::optional<std::string> name;
  std::optional<std::int64_t> device;
  std::array<std::optional<double>, kTimeNames.size()>
      times_us;  ///< std::nullopt for an absent column or cell

  StepMeasures measures;

  /// Returns 0 if the column is absent. Clock skew can make the preparing time negative, which counts as 0.
  std::int64_t ns(Time which) const;
  /// Returns whether a time is negative. Only the times that are sums of intervals count:
  /// the others are differences, and real profiles have a negative preparing time.
  bool is_negative() const;
  /// Computes the time from two other columns if its own is absent.
  std::int64_t exposed_ns() const {
    return times_us[kExposed] ? ns(kExposed) : ns(kCommunication) - ns(kOverlapped);
  }
  /// Returns the time that the row covers, which starts with the device's first task of the step.
  std::int64_t span_ns() const { return ns(kComputing) + exposed_ns() + ns(kFree); }
  /// The exchange between experts counts as communication here, although the profiler books it as computing.
  StepParts parts() const;
  std::optional<std::int64_t> number() const;
};

/// A step without a name is std::nullopt.
using StepNames = std::vector<std::optional<std::string>>;

/// Returns the name without the prefix "step", or std::nullopt if nothing is left.
std::optional<std::string> bare_step(const std::optional<std::string>& name);
bool has_named_step(std::span<const Step> steps);
/// The rows of several devices for one step count as one step.
bool has_several_steps(std::span<const Step> steps);
/// Removes duplicates, and sorts by length and then by text, so that numbers are in order.
StepNames in_step_order(StepNames names);

}  // namespace ascendtool::profile
