#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "profile/profile_fixture.h"
#include "profile/viewer/server/api/viewer.h"

namespace ascendtool::test {

/// What the moments of these tests count from.
inline constexpr std::int64_t kEpochNs = 1'700'000'000'000'000'000;
/// Matches the header row of a table, where only the other rows matter.
inline constexpr auto kHeader = testing::_;

/// Writes a trace. Its lanes are numbered in the order in which they are begun.
class Trace {
 public:
  /// What follows is of this process, or on this lane of it.
  Trace& process(std::string_view name, int pid);
  Trace& lane(std::string_view name);

  Trace& slice(std::string_view name, std::int64_t start_ns, std::int64_t dur_ns,
               std::string_view category = "", std::string_view arguments = "{}");
  Trace& sample(std::string_view counter, std::int64_t ts_ns, std::int64_t value);
  Trace& flow_start(std::string_view type, std::int64_t id, std::int64_t ts_ns);
  Trace& flow_end(std::string_view type, std::int64_t id, std::int64_t ts_ns);

  std::string text() const { return "[" + events_ + "]"; }

 private:
  Trace& add(std::string_view phase, std::string_view members);

  std::string events_;
  int pid_ = 1;
  int tid_ = 0;
};

/// Asks a viewer of the folder `store` in this process.
class ViewerTest : public ProfileTest {
 protected:
  /// Imports the folder `in`. With `defers`, no rank is parsed.
  void import(bool defers = false);
  /// Starts the viewer, or starts it again.
  void open(std::optional<profile::viewer::Baseline> baseline = std::nullopt);
  void import_and_open();

  /// The request is expected to succeed.
  nlohmann::json ask(std::string_view route, std::string_view request = "{}");
  /// "STATUS MESSAGE", or "200".
  std::string refusal(std::string_view route, std::string_view request);
  /// The page for a source. `rest` has further members of the request, each behind a comma.
  nlohmann::json page(std::string_view source, std::string_view rest = "");
  /// Its header and rows, with `|` between the cells, `-` for null, and fractions to four digits.
  Rows table(std::string_view source, std::string_view rest = "");

  /// One step of 100 us with every kind of lane, which begins `lead_ns` after the epoch.
  void write_step(int rank, std::int64_t lead_ns = 0) const;

  Job job{2};
  std::unique_ptr<profile::viewer::Viewer> viewer;
};

}  // namespace ascendtool::test
