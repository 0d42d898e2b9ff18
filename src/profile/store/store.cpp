#include "profile/store/store.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/store/capture_record.h"
#include "profile/store/format.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kCapturesInOrder =
    "FROM entry JOIN entry_storage USING (entry) ORDER BY rank IS NULL, rank, capture, path";

std::string checked_catalogue(const std::string& folder) {
  if (!path_exists(folder))
    throw FileError(folder, "no such store; `ascendtool profile-import FOLDER -o STORE` makes one");
  if (!is_store(folder)) {
    fail_file(folder, "is no profile store; {}",
              store_path_hint(folder).value_or(
                  fmt::format("`ascendtool profile-import {} -o STORE` makes one of a profile", folder)));
  }
  return join_path(folder, kCatalogueName);
}

}  // namespace

std::string unparsed_caveat(std::size_t captures) {
  return fmt::format(
      "the timeline, kernels and memory of {} are not parsed yet; profile-view does that on request",
      count_of(captures, "rank"));
}

bool is_store(const std::string& folder) {
  constexpr std::size_t kApplicationIdAt = 68;  // a big-endian field of SQLite's header
  const std::string path = join_path(folder, kCatalogueName);
  if (!path_exists(path) || is_folder(path)) return false;
  const std::string header = sql::Database(path, sql::Access::kImmutable, path).header();
  return header.starts_with("SQLite format 3") && big_endian_at(header, kApplicationIdAt) == kApplicationId;
}

Store::Store(std::string folder)
    : folder_(std::move(folder)), catalogue_(checked_catalogue(folder_), sql::Access::kShared, folder_) {
  if (version() > kStoreVersion) {
    fail_file(folder_, "is a store of version {}, from a newer ascendtool; this one reads up to version {}",
              version(), kStoreVersion);
  }
}

bool Store::is_complete() {
  return catalogue_.number("SELECT value FROM property WHERE key = 'is_complete'") != 0;
}

std::int64_t Store::ended_imports() {
  return catalogue_.number("SELECT value FROM property WHERE key = 'imports'");
}

std::size_t Store::deferred_captures() {
  return std::ranges::count_if(stored_captures(), is_deferred, &StoredCapture::fingerprint);
}

// SQLite keeps its journal beside the catalogue, so the folder must be writable too.
bool Store::is_writable() {
  // What is written to a temporary copy would be lost.
  if (catalogue_.number("SELECT value FROM property WHERE key = 'is_copy'") != 0) return false;
  return ::access(folder_.c_str(), W_OK) == 0 &&
         ::access(join_path(folder_, kCatalogueName).c_str(), W_OK) == 0;
}

std::string Store::path_of_rank_file(std::string_view name) const {
  return name.empty() ? "" : join_path(rank_folder_of(folder_), file_name_of(name));
}

std::vector<RankFile> Store::rank_files() {
  std::vector<RankFile> files;
  for (sql::Statement row = catalogue_.prepare(fmt::format("SELECT entry, rank, file {}", kCapturesInOrder));
       row.next();) {
    if (row.is_null(2)) continue;
    files.push_back({row.integer(0).value_or(0), row.integer(1), path_of_rank_file(row.text(2))});
  }
  return files;
}

std::vector<StoredCapture> Store::stored_captures() {
  std::vector<StoredCapture> captures;
  for (sql::Statement row = catalogue_.prepare(fmt::format(
           "SELECT entry, capture, path, location, fingerprint, file, rank {}", kCapturesInOrder));
       row.next();) {
    captures.push_back({row.integer(0).value_or(0), row.integer(1).value_or(0), std::string(row.text(2)),
                        std::string(row.text(3)), std::string(row.text(4)), path_of_rank_file(row.text(5)),
                        row.integer(6)});
  }
  return captures;
}

std::vector<RankCapture> Store::captures() {
  std::vector<RankCapture> captures;
  for (const StoredCapture& stored : stored_captures()) captures.push_back(load_capture(stored));
  return captures;
}

RankCapture Store::load_capture(const StoredCapture& stored) {
  sql::Statement row = catalogue_.prepare("SELECT record FROM entry_storage WHERE entry = ?");
  RankCapture capture = decode_capture(row.bind(stored.id).next() ? row.text(0) : "", version());
  capture.rank = stored.rank;
  capture.capture_number = stored.capture_number;
  capture.path = stored.path;
  return capture;
}

std::vector<ProfileInput> Store::inputs() {
  std::vector<ProfileInput> inputs;
  for (sql::Statement row = catalogue_.prepare(R"(
         SELECT path, location, (SELECT value FROM property WHERE key = 'stamp of ' || location), fingerprint
         FROM (SELECT path, location, fingerprint FROM entry JOIN entry_storage USING (entry)
               UNION ALL
               SELECT path, (SELECT value FROM property WHERE key = 'location of ' || path), NULL
               FROM cluster WHERE origin = 'imported'))");
       row.next();) {
    inputs.push_back(
        {std::string(row.text(0)), std::string(row.text(1)), std::string(row.text(2)), {}, row.is_null(3)});
    if (!row.is_null(3)) inputs.back().fingerprints.emplace_back(fingerprint_of_files(row.text(3)));
  }
  return inputs;
}

std::vector<Warning> Store::warnings() {
  std::vector<Warning> warnings;
  for (sql::Statement row = catalogue_.prepare("SELECT code, path, message FROM warning"); row.next();)
    warnings.push_back({warning_code_of(row.text(0)), std::string(row.text(1)), std::string(row.text(2))});
  return warnings;
}

}  // namespace ascendtool::profile
