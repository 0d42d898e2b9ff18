#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "profile/advice/advice.h"
#include "profile/viewer/server/api/request.h"
#include "profile/viewer/server/api/viewed_store.h"
#include "profile/viewer/server/api/viewer.h"
#include "profile/viewer/store_access/background_parser.h"
#include "profile/viewer/store_access/markers.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/detail.h"
#include "profile/viewer/timeline/search.h"

namespace ascendtool::profile::viewer {

struct ApiRole {
  std::string_view word;
  Role role;
};

/// The API names a role after its process on an NPU, whatever the device is.
inline constexpr auto kApiRoles = std::to_array<ApiRole>({{"python", Role::kFramework},
                                                          {"cann", Role::kRuntime},
                                                          {"hardware", Role::kStream},
                                                          {"communication", Role::kCommunication},
                                                          {"overlap", Role::kOverlap}});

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

/// Holds what is kept from one request to the next.
struct ViewerState {
  struct HitsByRank {
    mutable LruCache<Hits> ranks{300};
  };

  struct CachedTable {
    ResultTable table;
    mutable LruCache<std::vector<std::uint32_t>> orders{2};

    std::size_t bytes() const { return table.bytes(); }
  };

  ViewerState(ViewerOptions given, Job& job)
      : options(std::move(given)),
        store(options.store_path),
        markers(options.store_path),
        parser(options.store_path, job),
        row_readers(std::min(job.workers.jobs(), 4U)) {}

  const ViewerOptions options;
  ViewedStore store;
  Markers markers;
  std::atomic<int> marker_changes = 0;
  BackgroundParser parser;
  Workers row_readers;  ///< separate from the job's workers, which parsing may keep busy
  RunningQueries queries;
  LruCache<HitsByRank> searches{2};
  LruCache<KernelIndex> kernels{16};
  LruCache<CachedTable> tables{8, std::size_t{1} << 30};
  LruCache<Cluster> summaries{2};
  LruCache<StepAdvice> advice{8};
};

/// Holds a rank with its timeline. Requests and answers count its times from `origin_ns`.
struct OpenRank {
  const ListedRank& rank;
  std::shared_ptr<const Timeline> timeline;
  std::int64_t origin_ns = 0;
};

/// Holds one request, and the listing of the store at the time when it arrived.
struct RequestContext {
  ViewerState& state;
  std::shared_ptr<const Listing> listing;
  Field request;
  std::function<bool()> should_stop;  ///< to be called only on the request's thread

  const ListedRank& rank(const Field& id) const { return listing->rank(id.integer()); }
  std::vector<const ListedRank*> ranks(const Field& ids) const;
  /// Opens the timeline with or without Python stacks, as the request says.
  OpenRank open(const ListedRank& rank) const;
  std::shared_ptr<const Hits> hits(const OpenRank& opened, const Field& search) const;

  const ListedCluster& cluster(const Field& object) const {
    return listing->cluster(object["cluster"].integer());
  }
  std::shared_ptr<const Cluster> summary(const Field& object) const;
  std::shared_ptr<const Traffic> traffic(const Field& object) const {
    return state.store.traffic(*listing, cluster(object));
  }
};

inline constexpr std::size_t kLongestList = 1 << 20;
/// One picture has at most this many rows.
inline constexpr std::size_t kMaxRows = 2000;

// These functions read members that several routes share. `object` is the JSON object that has them.

std::int64_t moment_in(const Field& field, std::int64_t origin_ns, bool rounds_up = false);
/// Reads `from_ns` and `to_ns`. An absent one is taken from `otherwise`.
Range span_in(const Field& object, std::int64_t origin_ns, Range otherwise = {});
/// Both `from_ns` and `to_ns` are required.
Window window_in(const Field& object, std::int64_t origin_ns, std::int64_t width);
std::int64_t width_in(const Field& object);
Search search_in(const Field& search);
TrafficChoice choice_in(const Field& object);
/// Reads `lanes`. Without that member it returns all lanes.
std::vector<std::int64_t> lanes_in(const Field& object, const Timeline& timeline);

// These functions write values that several answers share.

inline Json raw_json(const std::optional<std::int64_t>& ns) {
  return ns ? Json(std::to_string(*ns)) : Json();
}
Json span_json(const std::optional<Range>& span, std::int64_t origin_ns = 0);
Answer answer_with(const Json& json);

/// A new route is a function and a row in the table at the end of one of the *_routes.cpp files.
struct Route {
  std::string_view name;
  Answer (*answer)(const RequestContext& context);
  bool changes_something = false;
};

std::span<const Route> profile_routes();
std::span<const Route> picture_routes();
std::span<const Route> slice_routes();
std::span<const Route> table_routes();
std::span<const Route> cluster_routes();

/// This is one of the picture routes.
Answer viewport_route(const RequestContext& context);

/// Builds the table that the `source` member of a request names.
ResultTable table_from(const RequestContext& context, const Field& source);

}  // namespace ascendtool::profile::viewer
