// This file loads the slices of the host, and the flows that their connection ids give.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "profile/read/database/main_database.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;
using ByConnection = std::unordered_map<std::int64_t, SliceRef>;

// These are values of PYTORCH_API.type.
constexpr std::int64_t kQueue = 50002;
constexpr std::int64_t kPythonCall = 50003;
constexpr std::int64_t kMark = 50004;

std::string_view category_of(std::optional<std::int64_t> type, std::string_view name) {
  if (type == kQueue) return name.starts_with("Dequeue") ? "dequeue" : "enqueue";
  return type == kPythonCall ? "python_function" : type == kMark ? "mstx" : "cpu_op";
}

class HostLoader {
 public:
  HostLoader(InputDatabase& database, const DeviceWork& work, SliceWriter& slices)
      : database_(database), work_(work), slices_(slices) {}

  void load() {
    load_framework();
    load_cann();
    load_marks();
    for_each_call("OSRT_API", {"name"}, [&](Span span, std::int64_t thread, const Row& row) {
      slices_.add(slices_.thread_lane("OS Runtime API", thread), span, database_.text(row.integer(kFirst)));
    });
    for_each_call("GC_RECORD", {}, [&](Span span, std::int64_t thread, const Row&) {
      slices_.add(slices_.thread_lane("Python GC", thread), span, "Python GC");
    });
  }

 private:
  /// The `columns` of `for_each_call` start at this index of the row.
  static constexpr int kFirst = 3;

  template <class Visit>
  void for_each_call(std::string_view table, std::vector<std::string_view> columns, const Visit& visit) {
    columns.insert(columns.begin(), {"startNs", "endNs", "globalTid"});
    database_.for_each_row(table, columns, [&](const Row& row) {
      if (const std::optional<Span> span = span_at(row)) visit(*span, row.integer(2).value_or(0), row);
    });
  }

  void add_flows_to(std::string_view category, const ByConnection& calls,
                    const std::vector<ConnectedSlice>& targets) {
    for (const auto& [connection, target] : targets) {
      if (const auto call = calls.find(connection); call != calls.end())
        slices_.add_flow(category, call->second, target);
    }
  }

  /// Adds a flow from each call to the next call in time that has the same connection.
  void add_chains(std::string_view category, std::vector<ConnectedSlice> calls) {
    std::ranges::sort(calls, {},
                      [](const ConnectedSlice& call) { return std::tie(call.connection, call.slice); });
    for (std::size_t i = 1; i < calls.size(); ++i) {
      if (calls[i - 1].connection == calls[i].connection)
        slices_.add_flow(category, calls[i - 1].slice, calls[i].slice);
    }
  }

  void load_cann() {
    const InputDatabase::Names levels = database_.names_in("ENUM_API_TYPE");
    ByConnection calls;
    for_each_call(
        "CANN_API", {"name", "connectionId", "type"}, [&](Span span, std::int64_t thread, const Row& row) {
          const std::optional<std::int64_t> connection = id_at(row, kFirst + 1);
          if (const auto level = levels.find(row.integer(kFirst + 2).value_or(-1)); level != levels.end())
            slices_.arguments().add_text("level", level->second);
          slices_.arguments().add("connection_id", connection);
          const SliceRef slice =
              slices_.add(slices_.thread_lane("CANN", thread), span, database_.text(row.integer(kFirst)));
          if (connection) calls.try_emplace(*connection, slice);
        });
    add_flows_to("HostToDevice", calls, work_.targets);
  }

  void load_marks() {
    ByConnection marks;
    for_each_call("MSTX_EVENTS", {"message", "connectionId", "domainId"},
                  [&](Span span, std::int64_t thread, const Row& row) {
                    const std::optional<std::int64_t> domain = row.integer(kFirst + 2);
                    const std::string_view known = database_.text(domain);
                    const std::string domain_name = !domain          ? ""
                                                    : known == "N/A" ? std::to_string(*domain)
                                                                     : std::string(known);
                    const SliceRef slice = slices_.add(slices_.thread_lane("MSTX", thread, domain_name), span,
                                                       database_.text(row.integer(kFirst)));
                    if (const auto connection = id_at(row, kFirst + 1)) marks.try_emplace(*connection, slice);
                  });
    add_flows_to("MsTx", marks, work_.tasks);
  }

  void load_framework() {
    // A call's `connectionId` is not a connection itself. CONNECTION_IDS maps it to any number of
    // connections.
    std::unordered_multimap<std::int64_t, std::int64_t> connections;
    database_.for_each_row("CONNECTION_IDS", {"id", "connectionId"}, [&](const Row& row) {
      if (const auto connection = id_at(row, 1); connection && !row.is_null(0))
        connections.emplace(*row.integer(0), *connection);
    });
    database_.for_each_row("PYTORCH_CALLCHAINS", {"id", "stackDepth", "stack"}, [&](const Row& row) {
      stacks_[row.integer(0).value_or(-1)].emplace_back(row.integer(1).value_or(0),
                                                        row.integer(2).value_or(-1));
    });
    std::vector<ConnectedSlice> queued;
    std::vector<ConnectedSlice> operators;
    for_each_call("PYTORCH_API",
                  {"name", "connectionId", "type", "sequenceNumber", "fwdThreadId", "inputShapes",
                   "inputDtypes", "callchainId"},
                  [&](Span span, std::int64_t thread, const Row& row) {
                    const SliceRef slice = add_framework_call(span, thread, row);
                    if (row.is_null(kFirst + 1)) return;
                    for (auto [at, end] = connections.equal_range(*row.integer(kFirst + 1)); at != end; ++at)
                      (row.integer(kFirst + 2) == kQueue ? queued : operators).push_back({at->second, slice});
                  });
    add_chains("async_task_queue", std::move(queued));
    link_operators(std::move(operators));
  }

  SliceRef add_framework_call(Span span, std::int64_t thread, const Row& row) {
    JsonBuilder& arguments = slices_.arguments();
    arguments.add("Sequence number", row.integer(kFirst + 3));
    arguments.add("Fwd thread id", row.integer(kFirst + 4));
    if (const auto shapes = row.integer(kFirst + 5)) arguments.add_text("Input Dims", database_.text(shapes));
    if (const auto types = row.integer(kFirst + 6)) arguments.add_text("Input type", database_.text(types));
    if (const auto stack = row.integer(kFirst + 7)) arguments.add_text("Call stack", stack_text(*stack));
    const std::string_view name = database_.text(row.integer(kFirst));
    return slices_.add(slices_.thread_lane("Python", thread), span, name,
                       category_of(row.integer(kFirst + 2), name));
  }

  std::string stack_text(std::int64_t id) {
    auto& frames = stacks_[id];
    std::ranges::sort(frames);
    std::string text;
    for (const auto& [depth, frame] : frames)
      text.append(text.empty() ? "" : ";\r\n").append(database_.text(frame));
    return text;
  }

  /// A connection leads either to the device, or from a forward operator to its backward operator.
  void link_operators(std::vector<ConnectedSlice> operators) {
    ByConnection first_calls;
    for (const auto& [connection, slice] : operators) first_calls.try_emplace(connection, slice);
    add_flows_to("async_npu", first_calls, work_.targets);
    std::unordered_set<std::int64_t> on_device;
    for (const ConnectedSlice& target : work_.targets) on_device.insert(target.connection);
    std::erase_if(operators, [&](const ConnectedSlice& call) { return on_device.contains(call.connection); });
    add_chains("fwdbwd", std::move(operators));
  }

  InputDatabase& database_;
  const DeviceWork& work_;
  SliceWriter& slices_;
  // Each call chain is a list of depths and frames.
  std::unordered_map<std::int64_t, std::vector<std::pair<std::int64_t, std::int64_t>>> stacks_;
};

}  // namespace

void load_host_calls(InputDatabase& database, const DeviceWork& work, SliceWriter& slices) {
  HostLoader(database, work, slices).load();
}

}  // namespace ascendtool::profile
