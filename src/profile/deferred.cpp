#include "profile/deferred.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/error.h"
#include "profile/clusters.h"
#include "profile/import.h"
#include "profile/read/discovery.h"
#include "profile/read/entry_reader.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

struct Deferred {
  StoredEntry stored;
  Entry entry;
};

/// Throws a FileError.
EntryFiles files_of(const StoredEntry& stored) {
  Discovery found = discover({stored.location});
  if (found.entries.size() != 1 || location_of(found.entries.front().path) != stored.location)
    throw FileError(stored.location, "no longer holds the profile that was listed; open the folder again");
  return std::move(found.entries.front());
}

/// Returns whether the entry has gained steps, which one without a step table derives from its timeline.
bool parse(const Deferred& deferred, const EntryFiles& files, StoreWriter& store, Workers& workers,
           const ParsingListener& listener) {
  const auto& [stored, before] = deferred;
  const Fingerprint fingerprint = fingerprint_of(files, before.source);
  double done_bytes = 0;
  // Sorting takes time too, so the share is held back a little.
  const auto advance = [&, id = stored.id](std::size_t bytes) {
    done_bytes += static_cast<double>(bytes);
    listener.advanced(id, 0.875 * std::min(done_bytes / static_cast<double>(fingerprint.bytes + 1), 1.0));
  };
  const ImportRequest usual;
  ReadEntry read = read_entry(files, {before.source,
                                      {store.folder().rank_folder(), usual.most_sorted_records},
                                      {workers, advance, usual.chunk_bytes}});
  read.entry.capture = before.capture;
  store.put_parsed({stored.id, stored.location, fingerprint.text}, read.entry, read.calls, read.file.get());
  return read.entry.steps.size() != before.steps.size();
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
  std::atomic<bool> has_new_steps = false;
  workers.for_each(wanted.size(), [&](std::size_t i) {
    constexpr double kBegun = 0.01;
    const std::int64_t id = wanted[i].stored.id;
    listener.advanced(id, kBegun);
    EntryFiles files;
    try {
      files = files_of(wanted[i].stored);
    } catch (const FileError& error) {
      return listener.ended(id, error.what());
    }
    if (parse(wanted[i], files, writer, workers, listener)) has_new_steps = true;
    listener.ended(id, "");
  });
  if (has_new_steps) derive_clusters_again(writer);
}

}  // namespace ascendtool::profile
