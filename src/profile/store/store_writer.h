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

/// The location distinguishes a capture from the others, and the fingerprint shows whether its files changed.
struct CaptureKey {
  std::int64_t id = 0;
  std::string location;
  std::string fingerprint;
};

/// Holds the result of all the work on a capture that needs no catalogue. Any thread or process can do that
/// work.
struct PreparedCapture {
  std::string file_name;  ///< empty if the capture has no file
  std::int64_t file_bytes = 0;
  std::string record;
  std::vector<CallRow> calls;
};

/// Publishes `file`, which may be null.
PreparedCapture prepare_capture(const CaptureKey& key, const RankCapture& capture,
                                std::span<const Call> calls, RankWriter* file);

void insert_capture(sql::Inserts& catalogue, const CaptureKey& key, const RankCapture& capture,
                    const PreparedCapture& prepared);
/// Removes the rank files that the catalogue does not name.
void remove_unlisted_files(const StoreFolder& folder, sql::Database& catalogue);

/// Runs one import into a store. However the import ends, the store has only complete captures: a capture's
/// file is complete before the catalogue names it, and its rows are added in one transaction. Every failure
/// is a FileError.
class StoreWriter {
 public:
  explicit StoreWriter(const std::string& path, const Audience& of_new_store = {});

  const StoreFolder& folder() const { return folder_; }
  /// The store must not be used while another thread writes.
  Store& store() { return store_; }

  /// The capture at the new location will be read again, and replace the one from the old location.
  void note_move(const std::string& old_location, const std::string& new_location);
  /// A capture keeps its id from one import to the next.
  CaptureKey key_for(std::string location, std::string fingerprint);

  // The next six functions are safe to call on any thread.
  /// Returns whether the store had a capture with the same files when this import started.
  bool has(const CaptureKey& key) const;
  /// Returns the stored capture if `has` is true for the key.
  std::optional<RankCapture> unchanged(const CaptureKey& key);
  /// Returns the stored capture at the key's location, whatever files it was read from.
  std::optional<RankCapture> earlier(const CaptureKey& key);
  /// Returns the path of that capture's file, which is empty if it has none. Returns nothing if there is no
  /// such capture, or if its file is damaged.
  std::optional<std::string> earlier_file(const CaptureKey& key) const;
  /// Replaces any capture that has the same location.
  void put(const CaptureKey& key, const RankCapture& capture, const PreparedCapture& prepared);

  /// Replaces a deferred capture and commits at once. Its warnings replace the `earlier` ones, and the
  /// clusters stay as they are.
  void put_parsed(const CaptureKey& key, const RankCapture& capture, const PreparedCapture& prepared,
                  std::span<const Warning> earlier);

  /// Records what `Store::inputs` will return. Call `finish` next.
  void note_inputs(std::span<const ProfileInput> inputs);
  /// Makes the store hold exactly this profile, whose captures have these ids. Markers are kept. Returns how
  /// many captures of earlier imports were dropped.
  std::size_t finish(const Profile& profile, std::span<const std::int64_t> capture_ids);

 private:
  using Clock = std::chrono::steady_clock;

  struct Stored {
    std::int64_t id = 0;
    std::string fingerprint;
    std::string file_name;
    bool is_whole = true;
  };

  std::int64_t next_id();
  void replace(const CaptureKey& key, const RankCapture& capture, const PreparedCapture& prepared);
  void insert_warnings(std::span<const Warning> warnings);
  void begin();
  void commit();

  StoreFolder folder_;
  Store store_;
  sql::Database& catalogue_ = store_.catalogue();
  sql::Inserts inserts_{catalogue_};
  std::map<std::string, Stored> stored_;  // the captures at the start, by location
  std::set<std::int64_t> taken_ids_;      // the ids of those captures
  std::int64_t last_id_ = 0;
  std::mutex mutex_;
  std::optional<Clock::time_point> begun_;  // when the open transaction began
  Clock::time_point committed_;
  bool has_failed_ = false;
};

}  // namespace ascendtool::profile
