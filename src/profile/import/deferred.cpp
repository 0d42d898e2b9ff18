#include "profile/import/deferred.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/error.h"
#include "base/io/folder.h"
#include "profile/import/clusters.h"
#include "profile/import/import_items.h"
#include "profile/import/inputs.h"
#include "profile/read/discovery.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

struct Deferred {
  StoredCapture stored;
  RankCapture capture;
};

/// Finds the files under the path that was listed, not under the resolved one: the names in the path tell
/// what kind of capture it is. Throws a FileError.
CaptureFiles files_of(const StoredCapture& stored) {
  Discovery found = discover({stored.path});
  if (found.captures.size() != 1 || location_of(found.captures.front().path) != stored.location)
    throw FileError(stored.path, "no longer holds the profile that was listed; open the folder again");
  return std::move(found.captures.front());
}

/// Returns the source that the import was asked to prefer. It differs from the capture's source if the
/// database was unreadable.
Source preference_of(const Deferred& deferred, const CaptureFiles& files) {
  const bool was_database =
      fingerprint_of(files, Source::kDatabase).text == fingerprint_of_files(deferred.stored.fingerprint);
  return was_database ? Source::kDatabase : deferred.capture.source;
}

std::string reason_for_no_data(const RankCapture& capture) {
  const auto loss = std::ranges::find_if(capture.warnings, &Warning::is_loss);
  return loss == capture.warnings.end() ? capture.path + ": has no profile data" : loss->text();
}

struct ParseOutcome {
  std::string failure;
  /// This is true if the files have changed since they were listed, or if the timeline and the kernels have
  /// changed the steps.
  bool changes_clusters = false;
};

ParseOutcome parse(const Deferred& deferred, StoreWriter& store, Workers& workers,
                   const ParsingListener& listener) {
  const auto& [stored, before] = deferred;
  CaptureFiles files;
  try {
    files = files_of(stored);
  } catch (const FileError& error) {
    return {error.what()};
  }
  const Source preferred = preference_of(deferred, files);
  const Fingerprint fingerprint = fingerprint_of(files, preferred);
  double done_bytes = 0;
  // Sorting follows the reading, so the reported share stays a little behind.
  const auto advance = [&, id = stored.id](std::size_t bytes) {
    done_bytes += static_cast<double>(bytes);
    listener.advanced(id, 0.875 * std::min(done_bytes / static_cast<double>(fingerprint.bytes + 1), 1.0));
  };
  const CaptureKey key{stored.id, stored.location, fingerprint.text};
  auto [capture, prepared] =
      import_item({.files = std::move(files), .key = key},
                  {.store_path = store.folder().path(), .preferred = preferred}, workers, advance);
  if (!prepared) return {reason_for_no_data(capture)};
  capture.capture_number = before.capture_number;
  if (!capture.rank) capture.rank = before.rank;
  store.put_parsed(key, capture, *prepared, before.warnings);
  return {.changes_clusters =
              fingerprint.text != fingerprint_of_files(stored.fingerprint) ||
              capture.source != before.source ||
              !std::ranges::equal(capture.steps, before.steps, {}, &Step::measures, &Step::measures)};
}

/// Imported clusters are read again, since the captures may now show that one is stale. Does nothing if one
/// of them has changed or is gone, because the store may have the only copy.
void derive_clusters_again(StoreWriter& writer) {
  Store& store = writer.store();
  Paths outputs;
  for (const ProfileInput& input : store.inputs()) {
    if (!input.is_cluster) continue;
    if (!path_exists(input.path) || input_of_cluster_output(input.path).stamp != input.stamp) return;
    outputs.push_back(input.path);
  }
  Profile profile{.captures = store.captures(), .warnings = store.warnings()};
  std::erase_if(profile.warnings, [](const Warning& warning) {
    return warning.code == WarningCode::kPartialCluster || warning.code == WarningCode::kStaleClusterOutput;
  });
  add_clusters(outputs, Source::kDatabase, profile);
  if (std::ranges::count_if(profile.clusters, &Cluster::is_imported) < std::ssize(outputs)) return;
  std::vector<std::int64_t> ids;
  for (const StoredCapture& stored : store.stored_captures()) ids.push_back(stored.id);
  writer.finish(profile, ids);
}

/// The failure, if any, of each capture whose end the listener has not been told yet.
using Endings = std::map<std::int64_t, std::string>;

Endings parse_all(const std::string& store_path, const std::vector<std::int64_t>& capture_ids,
                  Workers& workers, const ParsingListener& listener) {
  StoreWriter writer(store_path);
  Endings untold;
  for (const std::int64_t id : capture_ids) untold.try_emplace(id);
  std::vector<Deferred> wanted;
  for (const StoredCapture& stored : writer.store().stored_captures()) {
    if (is_deferred(stored.fingerprint) && untold.erase(stored.id) > 0)
      wanted.push_back({stored, writer.store().load_capture(stored)});
  }
  std::atomic<bool> are_clusters_stale = false;
  std::atomic<std::size_t> unfinished = wanted.size();
  workers.for_each(wanted.size(), [&](std::size_t i) {
    constexpr double kStartedShare = 0.01;
    listener.advanced(wanted[i].stored.id, kStartedShare);
    const ParseOutcome outcome = parse(wanted[i], writer, workers, listener);
    if (outcome.changes_clusters) are_clusters_stale = true;
    if (--unfinished > 0) return listener.ended(wanted[i].stored.id, outcome.failure);
    untold[wanted[i].stored.id] = outcome.failure;
  });
  if (are_clusters_stale) derive_clusters_again(writer);
  return untold;
}

}  // namespace

void parse_deferred(const std::string& store_path, const std::vector<std::int64_t>& capture_ids,
                    Workers& workers, const ParsingListener& listener) {
  // Whoever waits for the last call of `ended` must find the clusters too, and a store that is free.
  const Endings last = parse_all(store_path, capture_ids, workers, listener);
  for (const auto& [id, failure] : last) listener.ended(id, failure);
}

}  // namespace ascendtool::profile
