#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/communication.h"
#include "profile/model/kernel_totals.h"
#include "profile/model/step.h"

// A RankCapture is one capture of one rank; SQL and the user's docs call it an entry. It holds only the
// summary, since the timeline and the tables are in the store. store/capture_record.h stores these types
// field by field.

namespace ascendtool::profile {

enum class CaptureKind : std::uint8_t { kPytorch, kMindspore, kMsprof, kMsmonitor, kFile, kKineto };
enum class Source : std::uint8_t { kText, kDatabase };

/// Stores hold these numbers, so a new code goes at the end.
enum class WarningCode : std::uint8_t {
  kUnreadable,
  kTruncated,
  kUnparsed,
  kUnterminated,
  kBadEvents,
  kPrecisionLost,
  kMemoryIncomplete,
  kPartialCluster,
  kStaleClusterOutput,
  kDamagedExtra,  ///< damage to a file on which no figure of the summary depends
  kNoData,
  kBadCells,
  // Only profile-diff gives the next two.
  kIncomplete,
  kLevelsDiffer,
  /// This is `bad_cells` in a table that still has all its kernels or steps. Only the warnings of a capture
  /// keep the difference in a store.
  kHarmlessBadCells,
  kUnsupported,  ///< the output of a tool that is not read
};

std::string_view word_for(CaptureKind kind);
std::string_view word_for(Source source);
std::string_view word_for(WarningCode code);
/// An unknown word gives a code that does not count as a loss.
WarningCode warning_code_of(std::string_view word);

struct Warning {
  WarningCode code = WarningCode::kUnreadable;
  std::string path;  ///< may be empty
  std::string message;

  /// Returns whether data was lost. The exit status reports that.
  bool is_loss() const {
    return code == WarningCode::kUnreadable || code == WarningCode::kTruncated ||
           code == WarningCode::kUnparsed;
  }
  std::string text() const { return path.empty() ? message : path + ": " + message; }
};

bool has_warning(std::span<const Warning> warnings, WarningCode code);

struct TimelineSummary {
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
  std::int64_t lanes = 0;
  std::int64_t slices = 0;
  std::int64_t slice_ns = 0;
  std::map<std::string, std::int64_t> slices_by_process;
  std::map<std::string, std::int64_t> flows_by_category;
  std::int64_t loose_flow_ends = 0;  ///< flow ends without a start, or without a slice at either point
  std::int64_t counters = 0;
  std::int64_t counter_samples = 0;
  std::int64_t stream_slices = 0;
};

/// A field is std::nullopt if its file or table is absent.
struct MemorySummary {
  std::optional<std::int64_t> peak_allocated_bytes;
  std::optional<std::int64_t> peak_reserved_bytes;
  std::optional<std::int64_t> allocations;
  std::optional<std::int64_t> static_operators;
};

struct CommunicationSummary {
  std::int64_t calls = 0;
  std::int64_t elapsed_ns = 0;
  std::int64_t transit_ns = 0;
  std::int64_t wait_ns = 0;
  std::int64_t bytes = 0;
};

struct ProcessGroup {
  std::string id;
  std::string name;  ///< "tp", "dp", "pp", ...
  Ranks ranks;
};

/// Holds what the training script recorded about itself.
struct Metadata {
  std::vector<ProcessGroup> groups;
  std::string distributed_args;  ///< a JSON object, or empty
  /// The profiler records only some variables. One that was not set has an empty value.
  std::map<std::string, std::string> environment;
};

/// Holds what the profile says about its device. A figure that is unknown is 0.
struct Chip {
  std::string name;  ///< Only a GPU's trace has it.
  std::int64_t cube_cores = 0;
  std::int64_t vector_cores = 0;
  std::int64_t rated_mhz = 0;
};

/// A size is 0 if the distributed arguments do not give it.
struct ParallelSizes {
  std::int64_t tensor = 0;
  std::int64_t data = 0;
  std::int64_t pipeline = 0;
  std::int64_t world = 0;
};

struct Host {
  std::string uid;
  std::string name;  ///< not always unique
};

struct RankCapture {
  std::string path;  ///< as reached from the path that the user gave
  CaptureKind kind = CaptureKind::kFile;
  Source source = Source::kText;
  std::optional<Rank> rank;
  std::int64_t capture_number = 0;  ///< the number among the captures of this kind and rank, from 0
  std::optional<Host> host;
  std::vector<std::int64_t> devices;
  std::vector<std::array<std::int64_t, 2>> rank_devices;  ///< the database's map from ranks to devices

  std::optional<TimelineSummary> timeline;
  std::vector<KernelTotal> kernels;  ///< longest first, then by type
  std::optional<MemorySummary> memory;
  std::vector<Step> steps;
  std::optional<CommunicationSummary> communication;
  std::vector<Call> call_totals;
  std::vector<Link> links;
  Metadata metadata;
  std::vector<Warning> warnings;
  std::vector<std::int64_t> iterations_ns;  ///< the durations in msprof's step trace
  std::string host_uid;  ///< It tells hosts apart even where their names are unknown. It may be empty.
  bool has_kernel_types = false;  ///< If this is false, the kernels' names stand in for their types.
  bool has_kernels_from_timeline = false;
  bool has_steps_from_timeline = false;
  std::optional<Chip> chip;
};

/// Returns whether filter_db made the capture, by reducing another one to a timeline.
bool is_from_filter_db(std::string_view capture_path);

/// Adds the warning unless the list has one with the same code and path.
void warn_once(std::vector<Warning>& warnings, Warning warning);

/// msprof often records no rank. If no capture of a kind has one, this numbers the devices that communicate
/// by host and device, as msprof-analyze does. Returns how many captures got a rank.
std::size_t number_ranks(const std::vector<RankCapture*>& captures);

/// Numbers the captures of each kind and rank in the order of the times in their names.
void number_captures(const std::vector<RankCapture*>& captures);

/// Orders by rank, then by capture number and path. Captures without a rank come last.
bool is_listed_before(const RankCapture& a, const RankCapture& b);

}  // namespace ascendtool::profile
