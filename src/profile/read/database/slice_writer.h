#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "profile/model/json_builder.h"
#include "profile/read/database/input_database.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

struct Span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  auto operator<=>(const Span&) const = default;
  std::int64_t dur_ns() const { return end_ns - start_ns; }
};

/// Reads a span from a row's first two columns. Returns std::nullopt if the start is unusable. An end before
/// the start gives a span without length.
std::optional<Span> span_at(const InputDatabase::Row& row);

/// Identifies a slice, so that a flow can be attached to it.
struct SliceRef {
  Span span;
  std::uint32_t lane = 0;

  auto operator<=>(const SliceRef&) const = default;
};

/// Writes a database's rows to the processes and lanes that they would have in a trace.
class SliceWriter {
 public:
  explicit SliceWriter(TimelineWriter& timeline) : timeline_(timeline) {}

  TimelineWriter& timeline() { return timeline_; }

  /// `device` is std::nullopt for the host.
  std::uint32_t process(std::string_view name, std::optional<std::int64_t> device, std::int64_t pid = 0);
  /// A `global_tid` has the pid in its upper half.
  std::uint32_t thread_lane(std::string_view process_name, std::int64_t global_tid,
                            std::string_view domain = "");
  /// `group` distinguishes lanes that have the same name.
  std::uint32_t device_lane(std::string_view process_name, std::int64_t device, std::string_view name,
                            std::int64_t order, std::string_view group = "");

  /// Returns the builder for the arguments of the next slice.
  JsonBuilder& arguments() { return arguments_; }
  SliceRef add(std::uint32_t lane, Span span, std::string_view name, std::string_view category = "");
  void add_flow(std::string_view category, const SliceRef& from, const SliceRef& to);

 private:
  /// Lanes are cached by the arguments of `thread_lane` or `device_lane`, so that these are not formatted for
  /// every row.
  using LaneKey = std::tuple<std::int64_t, std::int64_t, std::string, std::string>;

  std::uint32_t add_lane(std::uint32_t process, std::string_view tid, std::string_view name,
                         std::int64_t order);

  TimelineWriter& timeline_;
  std::map<LaneKey, std::uint32_t, std::less<>> lanes_;
  JsonBuilder arguments_;
  std::uint64_t flows_ = 0;
};

}  // namespace ascendtool::profile
