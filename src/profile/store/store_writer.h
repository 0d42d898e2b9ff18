#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "profile/store/catalogue_tables.h"
#include "profile/store/rank_writer.h"
#include "profile/store/store.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile {

/// What tells an entry from the others, and from itself with other files.
struct EntryKey {
  std::int64_t id = 0;
  std::string location;
  std::string fingerprint;
};

/// An entry with all done that needs no catalogue, and so could be done by any thread or process.
struct PreparedEntry {
  std::string file_name;  ///< empty if it has none
  std::int64_t file_bytes = 0;
  std::string record;
  std::vector<CallRow> calls;
};

/// Publishes `file`, which may be null.
PreparedEntry prepare_entry(const EntryKey& key, const RankCapture& entry, std::span<const Call> calls,
                            RankWriter* file);

/// One import into a store. However it ends, the store has whole entries only: an entry's file is complete
/// before the catalogue names it, and its rows go in with one transaction. Every failure is a FileError.
class StoreWriter {
 public:
  explicit StoreWriter(const std::string& path);

  const StoreFolder& folder() const { return folder_; }
  /// Not while another thread writes.
  Store& store() { return store_; }

  /// An entry keeps its number from one import to the next.
  EntryKey key_for(std::string location, std::string fingerprint);

  // Safe on any thread.
  /// Whether it had an entry of the same files at the start.
  bool has(const EntryKey& key) const;
  /// That entry.
  std::optional<RankCapture> unchanged(const EntryKey& key);
  /// Replaces any entry of that location.
  void put(const EntryKey& key, const RankCapture& entry, const PreparedEntry& prepared);

  /// The same for an entry that was deferred. It is committed at once, with its warnings in place of the
  /// `earlier` ones, and the clusters stay as they are.
  void put_parsed(const EntryKey& key, const RankCapture& entry, const PreparedEntry& prepared,
                  std::span<const Warning> earlier);

  /// Makes the store that of this profile, whose entries have these numbers. Markers stay. Returns how many
  /// entries of earlier imports it dropped.
  std::size_t finish(const Profile& profile, std::span<const std::int64_t> entry_ids);

 private:
  using Clock = std::chrono::steady_clock;

  struct Stored {
    std::int64_t id = 0;
    std::string fingerprint;
  };

  std::int64_t next_id();
  void replace(const EntryKey& key, const RankCapture& entry, const PreparedEntry& prepared);
  void insert_warnings(std::span<const Warning> warnings);
  void begin();
  void commit();
  void remove_unlisted_files();

  StoreFolder folder_;
  Store store_;
  sql::Database& catalogue_ = store_.catalogue();
  sql::Inserts inserts_{catalogue_};
  std::map<std::string, Stored> stored_;  // at the start, by location
  std::set<std::int64_t> taken_ids_;      // likewise
  std::int64_t last_id_ = 0;
  std::mutex mutex_;
  std::optional<Clock::time_point> begun_;  // of the open transaction
  Clock::time_point committed_;
  bool has_failed_ = false;
};

}  // namespace ascendtool::profile
