#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/workers.h"
#include "profile/analysis/overlap.h"
#include "profile/cost/rates.h"
#include "profile/model/capture.h"

// Advice says why a step is slow. docs/slow-step.md describes the rules and their limits. All times are means
// for one step of one rank.

namespace ascendtool::profile {

struct AdviceItem {
  std::string_view kind;  ///< The table of rules sets it.
  std::string rule;       ///< a word that tells the items of one kind apart
  std::string title;
  std::vector<std::string> evidence;  ///< whole sentences
  std::string remedy;
  /// No two items claim the same time.
  std::optional<double> saving_ns;
  bool is_upper_bound = false;     ///< The saving is all the time that the cause takes, and a part will stay.
  std::optional<double> time_ns;   ///< the time of the kernels, calls or gaps that the item is about
  std::optional<double> count;     ///< how often the cause occurs
  std::vector<std::string> where;  ///< source lines, or else modules or host operators
  Ranks ranks;
  std::optional<Interval> example;  ///< the longest case on the timeline
  std::optional<KernelForm> kernel;
  bool is_always_listed = false;  ///< It is a fault, however small its saving is.
};

struct StepPart {
  std::string_view cause;
  std::string_view label;
  std::string_view activity;  ///< computing, communication, copy or idle
  double ns = 0;
};

/// Describes the calls of one kernel with one set of shapes.
struct KernelRate {
  KernelGroup group;
  double calls = 0;
  double time_ns = 0;
  std::string limit;  ///< what keeps it from being faster, or empty
};

/// Holds the exposed communication of all groups of one name.
struct GroupTime {
  std::string name;  ///< such as "dp"; empty if it is unknown
  double transfer_ns = 0;
  double wait_ns = 0;
  double unsplit_ns = 0;  ///< the time of which the profile does not show what was waiting
};

struct StepAdvice {
  std::optional<Rank> rank;           ///< the rank whose step is described
  std::optional<std::int64_t> entry;  ///< its capture in the store
  std::size_t rank_count = 0;
  double step_ns = 0;     ///< 0 if the profile has no work of a device
  std::size_t steps = 0;  ///< 0 if the whole capture stands for a step

  std::vector<AdviceItem> items;        ///< by their savings; those without an estimate come last
  std::vector<AdviceItem> small_items;  ///< Each saves less than 1% of the step.
  std::vector<StepPart> parts;          ///< They add up to the step.
  std::vector<KernelRate> kernels;      ///< longest first
  std::vector<GroupTime> groups;
  RunRates rates;
  Peak peak;
  double flops = 0;
  bool has_all_flops = true;  ///< false if the shapes of some matrix work do not show its FLOPs

  std::vector<Warning> notes;                  ///< what the advice could not see
  std::vector<std::int64_t> unparsed_entries;  ///< the deferred captures that would improve it

  /// Returns the model FLOPS utilisation, from 0 to 1.
  std::optional<double> mfu() const;
};

struct AdviceRequest {
  std::string store_path;
  /// Without these, the advice is for the newest run, and for the rank that the others wait for.
  std::optional<Rank> rank;
  std::optional<std::int64_t> capture_number;
  std::optional<std::int64_t> entry;
  std::optional<double> peak_tflops;
  std::optional<double> peak_gb_per_s;
};

/// The store must be of today's version. Throws an Error if it is damaged, or lacks the chosen rank.
StepAdvice advise(const AdviceRequest& request, Workers& workers);

}  // namespace ascendtool::profile
