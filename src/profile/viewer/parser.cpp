#include "profile/viewer/parser.h"

#include <chrono>

#include "profile/import/deferred.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile::view {
namespace {

/// This is not a std::exception, so that no reader mistakes it for a damaged file.
struct Stopped {};

constexpr auto kPauseForOtherWriter = std::chrono::milliseconds(200);

}  // namespace

Parser::Parser(std::string store_path, Job& job)
    : store_path_(std::move(store_path)), job_(job), thread_([this] { serve(); }) {}

Parser::~Parser() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Parser::want(const std::vector<std::int64_t>& cards) {
  const std::scoped_lock lock(mutex_);
  for (const std::int64_t card : cards) {
    state_.shares_done.try_emplace(card, 0);
    state_.failures.erase(card);
  }
  changed_.notify_all();
}

ParsingState Parser::state() {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Parser::serve() {
  for (;;) {
    std::vector<std::int64_t> cards;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !state_.shares_done.empty(); });
    if (is_stopping_) return;
    cards.reserve(state_.shares_done.size());
    for (const auto& [card, share] : state_.shares_done) cards.push_back(card);
    lock.unlock();
    parse(cards);
  }
}

void Parser::parse(const std::vector<std::int64_t>& cards) {
  const auto advance = [&](std::int64_t card, double share) {
    if (is_stopping_) throw Stopped();
    const std::scoped_lock lock(mutex_);
    state_.shares_done[card] = share;
  };
  try {
    parse_deferred(store_path_, cards, job_.workers,
                   {advance, [&](std::int64_t card, const std::string& failure) { end(card, failure); }});
  } catch (const Stopped&) {
    return;
  } catch (const StoreIsBusy&) {
    return wait_for_other_writer();
  } catch (const std::exception& error) {
    const ParsingState now = state();
    for (const std::int64_t card : cards) {
      if (now.shares_done.contains(card)) end(card, error.what());
    }
  }
  is_waiting_ = false;
}

void Parser::wait_for_other_writer() {
  std::unique_lock lock(mutex_);
  if (!is_waiting_)
    job_.inform("waiting to parse cards until another process has finished writing to the store");
  is_waiting_ = true;
  changed_.wait_for(lock, kPauseForOtherWriter, [&] { return is_stopping_.load(); });
}

void Parser::end(std::int64_t card, const std::string& failure) {
  const std::scoped_lock lock(mutex_);
  state_.shares_done.erase(card);
  if (failure.empty()) return;
  state_.failures[card] = failure;
  job_.warn(failure);
}

}  // namespace ascendtool::profile::view
