#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/model/cluster.h"
#include "profile/sql/database.h"

namespace ascendtool::profile {

/// Names the file that holds a capture's timeline and tables.
struct RankFile {
  std::int64_t capture_id = 0;
  std::optional<Rank> rank;
  std::string path;
};

/// Holds what the catalogue says about a capture without decoding its record.
struct StoredCapture {
  std::int64_t id = 0;
  std::int64_t capture_number = 0;
  std::string path;
  std::string location;
  std::string fingerprint;
  std::string file;          ///< the path of the rank file; empty if there is none
  std::optional<Rank> rank;  ///< The import may have given it one that its files do not have.
};

/// Identifies a capture, or an output of msprof-analyze, that an import has found.
struct ProfileInput {
  std::string path;      ///< as the user reached it
  std::string location;  ///< empty for a cluster that the first release imported
  std::string stamp;     ///< made of the sizes and times of its files; empty if the first release imported it
  /// These stand in for a missing stamp. A found capture has one for each --prefer, and a cluster has none.
  std::vector<std::string> fingerprints;
  bool is_cluster = false;
};

/// A fingerprint starts with this if only the capture's steps, communication and metadata were read.
inline constexpr std::string_view kDeferred = "deferred-";
inline bool is_deferred(std::string_view fingerprint) { return fingerprint.starts_with(kDeferred); }
inline std::string_view fingerprint_of_files(std::string_view fingerprint) {
  return fingerprint.substr(is_deferred(fingerprint) ? kDeferred.size() : 0);
}

/// Returns the message that says what a store with this many deferred captures lacks.
std::string unparsed_caveat(std::size_t captures);

/// Returns whether the folder has a store's catalogue, of any version.
bool is_store(const std::string& folder);

/// Reads an existing store. A store needs nothing outside its folder.
class Store {
 public:
  /// Throws a FileError if the folder is not a store, or is a store of a later release. The tables of an
  /// earlier release are as that release left them; `CurrentStore` upgrades them.
  explicit Store(std::string folder);

  const std::string& folder() const { return folder_; }
  sql::Database& catalogue() { return catalogue_; }
  std::int64_t version() { return catalogue_.number("PRAGMA user_version"); }

  /// Returns false if an import is running or was interrupted. Even then, each capture in the store is
  /// complete.
  bool is_complete();
  bool is_writable();
  /// Returns how many times the clusters have been written, which is the last step of an import.
  std::int64_t ended_imports();
  std::size_t deferred_captures();
  /// These three lists are sorted by rank and capture number.
  std::vector<RankFile> rank_files();
  std::vector<StoredCapture> stored_captures();
  std::vector<RankCapture> captures();
  RankCapture load_capture(const StoredCapture& stored);
  /// Returns what the captures, and then the imported clusters, were read from.
  std::vector<ProfileInput> inputs();
  /// Returns the warnings of the last import that finished.
  std::vector<Warning> warnings();

  /// An empty name gives an empty path.
  std::string path_of_rank_file(std::string_view name) const;

 private:
  std::string folder_;
  sql::Database catalogue_;
};

}  // namespace ascendtool::profile
