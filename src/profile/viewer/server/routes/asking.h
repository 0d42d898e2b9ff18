#pragma once

#include <atomic>
#include <memory>

#include "profile/viewer/markers.h"
#include "profile/viewer/parser.h"
#include "profile/viewer/server/request.h"
#include "profile/viewer/server/running_queries.h"
#include "profile/viewer/server/viewer.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/detail.h"
#include "profile/viewer/timeline/search.h"
#include "profile/viewer/viewed_store.h"

namespace ascendtool::server {

namespace view = profile::view;
using profile::Range;

/// What lasts from one request to the next.
struct ViewerState {
  struct HitsByCard {
    mutable view::Recent<view::Hits> cards{300};
  };

  struct KeptTable {
    view::ResultTable table;
    mutable view::Recent<std::vector<std::uint32_t>> orders{2};

    std::size_t bytes() const { return table.bytes(); }
  };

  ViewerState(ViewerOptions given, Job& job)
      : options(std::move(given)),
        store(options.store_path),
        markers(options.store_path),
        parser(options.store_path, job),
        row_readers(std::min(job.workers.jobs(), 4U)) {}

  const ViewerOptions options;
  view::ViewedStore store;
  view::Markers markers;
  std::atomic<int> marker_changes = 0;
  view::Parser parser;
  Workers row_readers;  ///< not the job's, which parsing may keep busy
  RunningQueries queries;
  view::Recent<HitsByCard> searches{2};
  view::Recent<view::KernelIndex> kernels{16};
  view::Recent<KeptTable> tables{8, std::size_t{1} << 30};
  view::Recent<profile::Cluster> summaries{2};
};

/// A card with its timeline. Requests and answers count its moments from its origin.
struct OpenCard {
  const view::Card& card;
  std::shared_ptr<const view::Timeline> timeline;
  std::int64_t origin_ns = 0;
};

/// One request, and the store as it was when that came.
struct Asking {
  ViewerState& state;
  std::shared_ptr<const view::Listing> listing;
  Field request;
  std::function<bool()> is_unwanted;  ///< only for the thread of the request

  const view::Card& card(const Field& id) const { return listing->card(id.integer()); }
  std::vector<const view::Card*> cards(const Field& ids) const;
  /// In the layout that the request asks for.
  OpenCard open(const view::Card& card) const;
  std::shared_ptr<const view::Hits> hits(const OpenCard& card, const Field& search) const;

  const view::ListedCluster& cluster(const Field& holder) const {
    return listing->cluster(holder["cluster"].integer());
  }
  std::shared_ptr<const profile::Cluster> summary(const Field& holder) const;
  std::shared_ptr<const view::Traffic> traffic(const Field& holder) const {
    return state.store.traffic(*listing, cluster(holder));
  }
};

inline constexpr std::size_t kLongestList = 1 << 20;
/// Of one picture.
inline constexpr std::size_t kMostRows = 2000;

// What several routes have in their requests. `holder` is the object that has the members.

std::int64_t moment_in(const Field& field, std::int64_t origin_ns, bool rounds_up = false);
/// Of `from_ns` and `to_ns`; each that is absent is that of `otherwise`.
Range span_in(const Field& holder, std::int64_t origin_ns, Range otherwise = {});
/// Both ends must be there.
view::Window window_in(const Field& holder, std::int64_t origin_ns, std::int64_t width);
std::int64_t width_in(const Field& holder);
view::Search search_in(const Field& search);
view::TrafficChoice choice_in(const Field& holder);
/// Of `lanes`, or else all.
std::vector<std::int64_t> lanes_in(const Field& holder, const view::Timeline& timeline);

// And in their answers.

inline Json raw_json(const std::optional<std::int64_t>& ns) {
  return ns ? Json(std::to_string(*ns)) : Json();
}
Json span_json(const std::optional<Range>& span, std::int64_t origin_ns = 0);
Answer answer_with(const Json& json);

}  // namespace ascendtool::server
