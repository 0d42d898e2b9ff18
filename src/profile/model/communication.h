#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// These types hold the profiler's communication analysis of one rank. The figures stay the doubles that the
// profiler wrote, so that they can be written back unchanged.

namespace ascendtool::profile {

using Rank = std::int64_t;
/// The ranks are distinct and in ascending order.
using Ranks = std::vector<Rank>;

inline constexpr std::string_view kTotalName = "Total Op Info";

/// All ranks that take part in a call have the same key for it.
struct CallKey {
  std::string step;  ///< "step50", or "step" without a schedule
  std::string name;
  std::string group;  ///< the hash of the group's id, in decimal
  bool is_p2p = false;

  auto operator<=>(const CallKey&) const = default;
  bool is_total() const { return name.starts_with("Total"); }
  /// Returns "NAME@GROUP".
  std::string text() const { return group.empty() ? name : name + "@" + group; }
};

/// Splits "NAME@GROUP", and recognises point-to-point calls by their names.
CallKey parse_call_key(std::string_view step, std::string_view text);
/// Returns the KIND of a name such as `hcom_KIND__1_2_3` or `nccl_KIND`.
std::string_view kind_of_call(std::string_view name);
bool has_p2p_name(std::string_view name);
/// Returns whether the call waits for data from one other rank, as `receive` and `batchSendRecv` do.
bool has_receiving_name(std::string_view name);
std::string group_hash(std::string_view group_id);

struct PacketSize {
  std::string size_mb;  ///< as the profiler wrote it
  std::int64_t count = 0;
  double time_ms = 0;
};

struct Transport {
  std::string name;  ///< SDMA is the sum of HCCS, PCIE, SIO and any other link inside a host.
  double size_mb = 0;
  double time_ms = 0;
  double gb_per_s = 0;
  std::optional<double> large_packet_ratio;
  std::vector<PacketSize> packets;
};

struct CallTimeName {
  std::string_view in_json;
  std::string_view in_database;  ///< alternatives, separated by `|`
};

struct Call {
  enum Time : std::uint8_t {
    kStartUs,
    kElapsedMs,
    kTransitMs,
    kWaitMs,
    kSyncMs,
    kIdleMs,
    kWaitRatio,
    kSyncRatio
  };
  /// Time indexes this table.
  static constexpr auto kTimeNames = std::to_array<CallTimeName>({
      {"Start Timestamp(us)", "start_timestamp"},
      {"Elapse Time(ms)", "elapse_time|elapsed_time"},
      {"Transit Time(ms)", "transit_time"},
      {"Wait Time(ms)", "wait_time"},
      {"Synchronization Time(ms)", "synchronization_time"},
      {"Idle Time(ms)", "idle_time"},
      {"Wait Time Ratio", "wait_time_ratio"},
      {"Synchronization Time Ratio", "synchronization_time_ratio"},
  });

  CallKey key;
  std::array<std::optional<double>, kTimeNames.size()> times;
  std::vector<Transport> transports;

  double time(Time which) const { return times[which].value_or(0); }
  std::int64_t bytes() const;
  void derive_ratios();
};

struct RankCall {
  Rank rank = 0;
  Call call;
};

/// Returns one call named kTotalName for each step and group. With `by_class`, point-to-point and collective
/// calls have separate totals.
std::vector<Call> totals_of(std::span<const Call> calls, bool by_class);

/// A Link is one cell of the communication matrix.
struct Link {
  /// The name is that of a call, or KIND-total, or that of a sample, such as KIND-top1 or KIND-middle.
  CallKey key;
  /// In a rank's own file, these two are positions in the group. In a cluster they are ranks.
  std::int64_t source = 0;
  std::int64_t target = 0;
  std::string transport;
  std::string call_name;  ///< set only for a sample
  double size_mb = 0;
  double time_ms = 0;
  double gb_per_s = 0;

  /// A sample repeats traffic that another link already counts.
  bool is_sample() const;
};

/// Turns one link for each call into a total and a few samples for each kind of call.
std::vector<Link> to_totals_and_samples(std::vector<Link> links);

}  // namespace ascendtool::profile
