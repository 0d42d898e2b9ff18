#include "profile/import/deferred.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/error.h"
#include "profile/import/clusters.h"
#include "profile/import/import_items.h"
#include "profile/read/discovery.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

struct Deferred {
  StoredEntry stored;
  RankCapture entry;
};

/// By the path that it was listed under, since its names tell what it is, and those behind a link may not.
/// Throws a FileError.
EntryFiles files_of(const StoredEntry& stored) {
  Discovery found = discover({stored.path});
  if (found.entries.size() != 1 || location_of(found.entries.front().path) != stored.location)
    throw FileError(stored.path, "no longer holds the profile that was listed; open the folder again");
  return std::move(found.entries.front());
}

/// What the import was asked for, which is not the entry's source if its database was unreadable.
Source preference_of(const Deferred& deferred, const EntryFiles& files) {
  const bool was_database =
      fingerprint_of(files, Source::kDatabase).text == fingerprint_of_files(deferred.stored.fingerprint);
  return was_database ? Source::kDatabase : deferred.entry.source;
}

std::string cause_of_emptiness(const RankCapture& entry) {
  const auto loss = std::ranges::find_if(entry.warnings, &Warning::is_loss);
  return loss == entry.warnings.end() ? entry.path + ": has no profile data" : loss->text();
}

struct ParseOutcome {
  std::string failure;
  /// Its files have changed since they were listed, or it has steps now, which an entry without a step table
  /// derives from its timeline.
  bool changes_clusters = false;
};

ParseOutcome parse(const Deferred& deferred, StoreWriter& store, Workers& workers,
                   const ParsingListener& listener) {
  const auto& [stored, before] = deferred;
  EntryFiles files;
  try {
    files = files_of(stored);
  } catch (const FileError& error) {
    return {error.what()};
  }
  const Source preferred = preference_of(deferred, files);
  const Fingerprint fingerprint = fingerprint_of(files, preferred);
  double done_bytes = 0;
  // Sorting takes time too, so the share is held back a little.
  const auto advance = [&, id = stored.id](std::size_t bytes) {
    done_bytes += static_cast<double>(bytes);
    listener.advanced(id, 0.875 * std::min(done_bytes / static_cast<double>(fingerprint.bytes + 1), 1.0));
  };
  const EntryKey key{stored.id, stored.location, fingerprint.text};
  auto [entry, prepared] =
      import_item({.files = std::move(files), .key = key},
                  {.store_path = store.folder().path(), .preferred = preferred}, workers, advance);
  if (!prepared) return {cause_of_emptiness(entry)};
  entry.capture = before.capture;
  store.put_parsed(key, entry, *prepared, before.warnings);
  return {.changes_clusters = fingerprint.text != fingerprint_of_files(stored.fingerprint) ||
                              entry.source != before.source || entry.steps.size() != before.steps.size()};
}

/// An imported cluster stays as it is, and covers the entries beside it.
void derive_clusters_again(StoreWriter& writer) {
  Store& store = writer.store();
  if (store.catalogue().number("SELECT count(*) FROM cluster WHERE origin = 'imported'") > 0) return;
  Profile profile{.entries = store.entries(), .warnings = store.warnings()};
  std::erase_if(profile.warnings,
                [](const Warning& warning) { return warning.code == WarningCode::kPartialCluster; });
  add_clusters({}, Source::kDatabase, profile);
  std::vector<std::int64_t> ids;
  for (const StoredEntry& stored : store.stored_entries()) ids.push_back(stored.id);
  writer.finish(profile, ids);
}

}  // namespace

void parse_deferred(const std::string& store_path, const std::vector<std::int64_t>& entries, Workers& workers,
                    const ParsingListener& listener) {
  StoreWriter writer(store_path);
  std::set<std::int64_t> others(entries.begin(), entries.end());
  std::vector<Deferred> wanted;
  for (const StoredEntry& stored : writer.store().stored_entries()) {
    if (is_deferred(stored.fingerprint) && others.erase(stored.id) > 0)
      wanted.push_back({stored, writer.store().entry(stored)});
  }
  for (const std::int64_t id : others) listener.ended(id, "");
  std::atomic<bool> are_clusters_stale = false;
  std::atomic<std::size_t> unfinished = wanted.size();
  workers.for_each(wanted.size(), [&](std::size_t i) {
    constexpr double kBegun = 0.01;
    listener.advanced(wanted[i].stored.id, kBegun);
    const ParseOutcome outcome = parse(wanted[i], writer, workers, listener);
    if (outcome.changes_clusters) are_clusters_stale = true;
    // Before the last has ended, so that whoever waits for that finds all there.
    if (--unfinished == 0 && are_clusters_stale) derive_clusters_again(writer);
    listener.ended(wanted[i].stored.id, outcome.failure);
  });
}

}  // namespace ascendtool::profile
