#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace ascendtool::profile::viewer {

/// Tracks the SQL queries that can be cancelled. It is thread-safe.
class RunningQueries {
 public:
  /// The query counts as running as long as the caller holds the returned flag.
  std::shared_ptr<const std::atomic<bool>> start(std::string name) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(queries_, [](const Query& query) {
      return query.is_cancelled.use_count() == 1 || *query.is_cancelled;
    });
    if (queries_.size() == kMaxAtOnce) *queries_.front().is_cancelled = true;
    const bool is_cancelled = std::erase(cancelled_early_, name) > 0 || is_closed_;
    return queries_.emplace_back(Query{std::move(name), std::make_shared<std::atomic<bool>>(is_cancelled)})
        .is_cancelled;
  }

  /// A cancellation may arrive before its query, because the two use different connections.
  void cancel(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    for (const Query& query : queries_) {
      if (query.name == name) *query.is_cancelled = true;
    }
    if (name.empty() || std::ranges::count(queries_, name, &Query::name) > 0) return;
    cancelled_early_.emplace_back(name);
    if (cancelled_early_.size() > kMaxRemembered) cancelled_early_.pop_front();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    for (const Query& query : queries_) *query.is_cancelled = true;
  }

 private:
  /// A proxy may hide that the page of an endless query was closed, so a further query cancels the oldest.
  /// One browser sends at most six requests at once.
  static constexpr std::size_t kMaxAtOnce = 8;
  static constexpr std::size_t kMaxRemembered = 64;

  struct Query {
    std::string name;
    std::shared_ptr<std::atomic<bool>> is_cancelled;
  };

  std::mutex mutex_;
  std::list<Query> queries_;  // the oldest first
  std::list<std::string> cancelled_early_;
  bool is_closed_ = false;
};

}  // namespace ascendtool::profile::viewer
