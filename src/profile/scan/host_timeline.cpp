#include "profile/scan/host_timeline.h"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "base/text/text.h"
#include "profile/store/bytes.h"
#include "profile/store/stored_rows.h"

namespace ascendtool::profile {
namespace {

/// The first part that the name of a runtime's call contains decides.
constexpr auto kRuntimeWork = std::to_array<std::pair<std::string_view, HostWork>>({
    {"Synchronize", HostWork::kSync},
    {"Memcpy", HostWork::kCopy},
    {"MemCopySync", HostWork::kCopy},
    {"Compile", HostWork::kCompile},
    {"ModuleLoad", HostWork::kCompile},
    {"LibraryLoad", HostWork::kCompile},
    {"Malloc", HostWork::kAllocator},
    {"Free", HostWork::kAllocator},
    {"HostAlloc", HostWork::kAllocator},
    {"MapMem", HostWork::kAllocator},
    {"UnmapMem", HostWork::kAllocator},
    {"cuMem", HostWork::kAllocator},
});

bool is_loading(std::string_view name) {
  return name.starts_with("enumerate(Data") ||
         (contains(name, "dataloader.py") && name.ends_with("__next__"));
}

bool is_collecting(std::string_view category, std::string_view name) {
  return equal_ignoring_case(category, "gc") || name == "Python GC" || name == "<built-in function collect>";
}

bool feeds_device(std::string_view name) {
  if (contains(name, "emcpy")) return false;
  return step_number_of(name) || contains(name, "aunch") || name.starts_with("aclnn") ||
         contains(name, "queue@");
}

/// Returns the lanes of the threads that launch kernels or run the steps. A thread may have one lane for the
/// framework and one for the runtime.
std::vector<bool> find_feeding_lanes(RankReader& file, const std::vector<std::int64_t>& thread_ids) {
  std::set<std::int64_t> threads;
  StoredNumbers totals(file, Table::kSliceTotal, {"lane", "name"});
  totals.for_each([&](StoredNumbers::Row row) {
    if (row[0] < 0 || row[0] >= std::ssize(thread_ids) || thread_ids[row[0]] < 0) return;
    if (!threads.contains(thread_ids[row[0]]) && feeds_device(totals.text(row[1])))
      threads.insert(thread_ids[row[0]]);
  });
  std::vector<bool> feeds(thread_ids.size());
  for (std::size_t lane = 0; lane < feeds.size(); ++lane)
    feeds[lane] = threads.empty() || threads.contains(thread_ids[lane]);
  return feeds;
}

}  // namespace

HostWork host_work_of(Role lane, std::string_view category, std::string_view name) {
  if (is_collecting(category, name)) return HostWork::kCollector;
  if (role_of_slice(lane, category) == Role::kRuntime) {
    const auto* const known =
        std::ranges::find_if(kRuntimeWork, [&](const auto& one) { return contains(name, one.first); });
    return known == kRuntimeWork.end() ? HostWork::kRuntimeCall : known->second;
  }
  if (is_loading(name)) return HostWork::kLoader;
  if (name.ends_with("(dynamo_timed)")) return HostWork::kCompile;
  const HostEvent event = host_event_of(category, name);
  if (event == HostEvent::kUserFrame) return HostWork::kUserFrame;
  if (event == HostEvent::kOperator) return HostWork::kOperator;
  if (event == HostEvent::kBackward || name.starts_with("aclnn")) return HostWork::kRuntimeCall;
  // torch_npu records annotations as operators without a namespace.
  const bool is_named_range = category == "user_annotation" || category == "cpu_op";
  return is_named_range && event != HostEvent::kStep ? HostWork::kAnnotation : HostWork::kOther;
}

const SliceItem* SliceCursor::first_ending_after(std::int64_t ns) {
  for (;;) {
    while (at_ < items_.size() && items_[at_].last_ns() <= ns) ++at_;
    if (at_ < items_.size()) return &items_[at_];
    while (next_block_ < blocks_.size() && blocks_[next_block_].last_ns <= ns) ++next_block_;
    if (next_block_ == blocks_.size()) return nullptr;
    items_ = decode_block<SliceItem>(file_->block_data(blocks_[next_block_++].id));
    at_ = 0;
  }
}

HostTimeline::HostTimeline(RankReader& file) : file_(file) {
  constexpr std::int64_t kMostLanes = 1 << 24;
  const TableSchema& schema = schema_of(Table::kLane);
  std::vector<std::int64_t> thread_ids;  // by lane; negative for a lane of no host
  for (std::optional<sql::Statement> row = file.rows(Table::kLane); row && row->next();) {
    const auto text = [&](std::string_view column) {
      return file.text(row->integer(static_cast<int>(schema.index(column))).value_or(0));
    };
    const std::int64_t lane = row->integer(0).value_or(0);
    if (lane < 0 || lane > kMostLanes) fail_damaged_store();
    roles_.resize(std::max<std::size_t>(roles_.size(), lane + 1));
    thread_ids.resize(roles_.size(), -1);
    roles_[lane] = role_of_word(text("role"));
    if (is_on_host(roles_[lane]) || text("process").starts_with("Python GC"))
      thread_ids[lane] = row->integer(static_cast<int>(schema.index("tid"))).value_or(0);
    has_framework_ = has_framework_ || roles_[lane] == Role::kFramework;
  }
  if (roles_.empty()) return;
  // Without the framework, the main thread shows no launches, since another thread makes them for it.
  feeds_ = has_framework_ ? find_feeding_lanes(file, thread_ids) : std::vector<bool>(roles_.size(), true);
  for (const StoredBlock& block : file.all_blocks()) {
    const auto [lane, depth] = block.header.row;
    if (block.header.kind != BlockKind::kSlices || block.header.level > 0) continue;
    if (lane < 0 || lane >= std::ssize(thread_ids) || thread_ids[lane] < 0) continue;
    if (rows_.empty() || rows_.back().row().series != lane || rows_.back().row().depth != depth)
      rows_.emplace_back(file, block.header.row);
    rows_.back().add_block(block);
  }
  next_starts_ns_.resize(rows_.size(), std::numeric_limits<std::int64_t>::min());
}

HostWork HostTimeline::work_of(const SliceCursor& row, const SliceItem& slice) {
  if (slice.name < 0 || slice.name >= std::ssize(file_.texts())) fail_damaged_store();
  works_.resize(file_.texts().size());
  std::optional<HostWork>& work = works_[slice.name];
  if (!work)
    work = host_work_of(roles_[row.row().series], file_.text(slice.category), file_.text(slice.name));
  return *work;
}

void HostTimeline::collect(Interval time, std::vector<HostSlice>& slices) {
  slices.clear();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (next_starts_ns_[i] >= time.end_ns) continue;
    SliceCursor& row = rows_[i];
    const SliceItem* slice = row.first_ending_after(time.start_ns);
    for (; slice != nullptr && slice->start_ns < time.end_ns; slice = row.first_ending_after(time.start_ns)) {
      // The collector stops all threads, whichever runs it.
      if (const HostWork work = work_of(row, *slice);
          work == HostWork::kCollector || (work != HostWork::kOther && feeds_[row.row().series]))
        slices.push_back({{slice->start_ns, slice->last_ns()}, static_cast<std::int32_t>(slice->name), work});
      if (slice->last_ns() > time.end_ns) break;
      row.pop_front();
    }
    next_starts_ns_[i] = slice == nullptr ? std::numeric_limits<std::int64_t>::max() : slice->start_ns;
  }
}

}  // namespace ascendtool::profile
