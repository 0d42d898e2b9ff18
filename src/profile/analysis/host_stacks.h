#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "profile/model/slice_arguments.h"
#include "profile/store/row_cursor.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

/// Says what on the host started a task of the device. A text that is unknown has the id 0.
struct Launch {
  using TextId = RankWriter::TextId;
  static constexpr std::int64_t kNoTime = std::numeric_limits<std::int64_t>::min();

  std::int64_t call_ns = kNoTime;     ///< the start of the runtime's call
  std::int64_t request_ns = kNoTime;  ///< when the framework asked for the task, perhaps through a queue
  TextId call = 0;
  TextId outer_operator = 0;  ///< the one that the user's code called, such as `aten::linear`
  TextId inner_operator = 0;  ///< the one that launched the task, such as `aten::addmm`
  std::uint32_t inner_arguments = 0;
  TextId module = 0;  ///< the modules from the outermost on, with `/` between them
  TextId source = 0;

  /// Returns the earliest time at which the host is known to have asked for the task.
  std::optional<std::int64_t> host_ns() const;
  /// Takes what `other` knows and this launch does not.
  void complete_with(const Launch& other);
};

/// Tells what a host thread was doing at some time. It is fast if the times of each thread come in order.
class HostStacks {
 public:
  /// The timeline's events must have been written.
  explicit HostStacks(TimelineWriter& timeline) : timeline_(timeline), threads_(timeline.lanes().size()) {}

  /// Describes the slice at `place`, and the slices around it.
  Launch launch_at(const FlowEnd& place);
  /// Gives a backward operator the module and the source line of its forward operator.
  void link_backward(const FlowItem& flow);

  HostEvent event_of(const SliceItem& slice);

 private:
  using TextId = Launch::TextId;

  struct Origin {
    TextId module = 0;
    TextId source = 0;
  };

  struct Thread {
    std::vector<RowCursor<SliceItem>> rows;
    std::map<std::int64_t, Origin> backward_origins;  ///< by the start of the backward operator
  };

  void add_frame(const SliceItem& slice, Launch& launch, std::int64_t& outer_arguments);
  TextId module_path(TextId parent, TextId name);
  TextId source_in_arguments(std::int64_t arguments);

  TimelineWriter& timeline_;
  RankWriter& file_ = timeline_.file();
  std::vector<Thread> threads_;
  std::vector<std::optional<HostEvent>> events_;  // by the id of the name
  std::map<std::pair<TextId, TextId>, TextId> module_paths_;
  SliceArguments arguments_;
  std::pair<std::int64_t, TextId> last_source_;  // with the number of the arguments that it is from
  std::int64_t operators_without_stack_ = 0;
  bool has_call_stacks_ = false;
};

}  // namespace ascendtool::profile
