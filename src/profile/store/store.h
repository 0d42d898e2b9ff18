#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/sql/database.h"

namespace ascendtool::profile {

/// Where the bulk of an entry is.
struct RankFile {
  std::int64_t entry = 0;
  std::optional<Rank> rank;
  std::string path;
};

/// What the catalogue knows of an entry without decoding its record.
struct StoredEntry {
  std::int64_t id = 0;
  std::int64_t capture = 0;
  std::string path;
  std::string location;
  std::string fingerprint;
  std::string file;  ///< its path; empty if there is none
};

/// Starts the fingerprint of an entry of which only steps, communication and metadata were read.
inline constexpr std::string_view kDeferred = "deferred-";
inline bool is_deferred(std::string_view fingerprint) { return fingerprint.starts_with(kDeferred); }
inline std::string_view fingerprint_of_files(std::string_view fingerprint) {
  return fingerprint.substr(is_deferred(fingerprint) ? kDeferred.size() : 0);
}

/// What a store lacks that has so many deferred entries.
std::string unparsed_caveat(std::size_t entries);

/// Whether the folder has a catalogue of ours, of any version.
bool is_store(const std::string& folder);

/// A store that exists. It needs nothing outside its folder.
class Store {
 public:
  /// Throws a FileError for what is no store, or one of a later release.
  explicit Store(std::string folder);

  const std::string& folder() const { return folder_; }
  sql::Database& catalogue() { return catalogue_; }

  /// False if an import is running or was cut off. The entries that it has are whole even then.
  bool is_complete();
  bool is_writable() const;
  /// How often its clusters have been written.
  std::int64_t ended_imports();
  std::size_t deferred_entries();
  /// By rank and capture.
  std::vector<RankFile> rank_files();
  std::vector<StoredEntry> stored_entries();
  std::vector<RankCapture> entries();
  RankCapture entry(const StoredEntry& stored);
  /// Of the last import that ended.
  std::vector<Warning> warnings();

 private:
  std::string path_of_rank_file(std::string_view name) const;

  std::string folder_;
  sql::Database catalogue_;
};

}  // namespace ascendtool::profile
