#include "profile/viewer/store_access/background_parser.h"

#include <chrono>

#include "profile/import/deferred.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile::viewer {
namespace {

/// This is not a std::exception, so that no reader mistakes it for a damaged file.
struct Stopped {};

constexpr auto kPauseForOtherWriter = std::chrono::milliseconds(200);

}  // namespace

BackgroundParser::BackgroundParser(std::string store_path, Job& job)
    : store_path_(std::move(store_path)), job_(job), thread_([this] { run(); }) {}

BackgroundParser::~BackgroundParser() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundParser::enqueue(const std::vector<std::int64_t>& entry_ids) {
  const std::scoped_lock lock(mutex_);
  for (const std::int64_t entry_id : entry_ids) {
    state_.shares_done.try_emplace(entry_id, 0);
    state_.failures.erase(entry_id);
  }
  changed_.notify_all();
}

ParsingState BackgroundParser::state() {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void BackgroundParser::run() {
  for (;;) {
    std::vector<std::int64_t> entry_ids;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !state_.shares_done.empty(); });
    if (is_stopping_) return;
    entry_ids.reserve(state_.shares_done.size());
    for (const auto& [entry_id, share] : state_.shares_done) entry_ids.push_back(entry_id);
    lock.unlock();
    parse(entry_ids);
  }
}

void BackgroundParser::parse(const std::vector<std::int64_t>& entry_ids) {
  const auto advance = [&](std::int64_t entry_id, double share) {
    if (is_stopping_) throw Stopped();
    const std::scoped_lock lock(mutex_);
    state_.shares_done[entry_id] = share;
  };
  try {
    parse_deferred(
        store_path_, entry_ids, job_.workers,
        {advance, [&](std::int64_t entry_id, const std::string& failure) { finish(entry_id, failure); }});
  } catch (const Stopped&) {
    return;
  } catch (const StoreIsBusy&) {
    return wait_for_other_writer();
  } catch (const std::exception& error) {
    const ParsingState now = state();
    for (const std::int64_t entry_id : entry_ids) {
      if (now.shares_done.contains(entry_id)) finish(entry_id, error.what());
    }
  }
  is_waiting_ = false;
}

void BackgroundParser::wait_for_other_writer() {
  std::unique_lock lock(mutex_);
  if (!is_waiting_)
    job_.inform("waiting to parse ranks until another process has finished writing to the store");
  is_waiting_ = true;
  changed_.wait_for(lock, kPauseForOtherWriter, [&] { return is_stopping_.load(); });
}

void BackgroundParser::finish(std::int64_t entry_id, const std::string& failure) {
  const std::scoped_lock lock(mutex_);
  state_.shares_done.erase(entry_id);
  if (failure.empty()) return;
  state_.failures[entry_id] = failure;
  job_.warn(failure);
}

}  // namespace ascendtool::profile::viewer
