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

/// Holds what is kept from one request to the next.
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
  Workers row_readers;  ///< separate from the job's workers, which parsing may keep busy
  RunningQueries queries;
  view::Recent<HitsByCard> searches{2};
  view::Recent<view::KernelIndex> kernels{16};
  view::Recent<KeptTable> tables{8, std::size_t{1} << 30};
  view::Recent<profile::Cluster> summaries{2};
};

/// Holds a rank with its timeline. Requests and answers count its times from `origin_ns`.
struct OpenCard {
  const view::Card& card;
  std::shared_ptr<const view::Timeline> timeline;
  std::int64_t origin_ns = 0;
};

/// Holds one request, and the listing of the store at the time when it arrived.
struct Asking {
  ViewerState& state;
  std::shared_ptr<const view::Listing> listing;
  Field request;
  std::function<bool()> is_unwanted;  ///< to be called only on the request's thread

  const view::Card& card(const Field& id) const { return listing->card(id.integer()); }
  std::vector<const view::Card*> cards(const Field& ids) const;
  /// Opens the timeline with or without Python stacks, as the request says.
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
/// One picture has at most this many rows.
inline constexpr std::size_t kMostRows = 2000;

// These functions read members that several routes share. `object` is the JSON object that has them.

std::int64_t moment_in(const Field& field, std::int64_t origin_ns, bool rounds_up = false);
/// Reads `from_ns` and `to_ns`. An absent one is taken from `otherwise`.
Range span_in(const Field& holder, std::int64_t origin_ns, Range otherwise = {});
/// Both `from_ns` and `to_ns` are required.
view::Window window_in(const Field& holder, std::int64_t origin_ns, std::int64_t width);
std::int64_t width_in(const Field& holder);
view::Search search_in(const Field& search);
view::TrafficChoice choice_in(const Field& holder);
/// Reads `lanes`. Without that member it returns all lanes.
std::vector<std::int64_t> lanes_in(const Field& holder, const view::Timeline& timeline);

// These functions write values that several answers share.

inline Json raw_json(const std::optional<std::int64_t>& ns) {
  return ns ? Json(std::to_string(*ns)) : Json();
}
Json span_json(const std::optional<Range>& span, std::int64_t origin_ns = 0);
Answer answer_with(const Json& json);

}  // namespace ascendtool::server
