#include "profile/store/store_writer.h"

#include <algorithm>

#include "base/error.h"
#include "base/io/folder.h"
#include "profile/store/capture_record.h"
#include "profile/store/events.h"

namespace ascendtool::profile {
namespace {

// A commit waits for the disk, so small captures share one. An interruption loses at most this much work.
constexpr auto kLongestTransaction = std::chrono::milliseconds(500);
constexpr std::int64_t kLargeFileBytes = 1 << 20;

std::int64_t size_of(const std::string& folder, std::string_view name) {
  return static_cast<std::int64_t>(size_of_file(join_path(folder, name)));
}

/// An NFS client remembers that a name was missing, until it lists the folder.
bool has_file(const std::string& folder, const std::string& name) {
  return path_exists(join_path(folder, name)) ||
         (is_folder(folder) && std::ranges::binary_search(list_folder(folder).files, name));
}

/// The first release ignored the base time of a GPU trace. Its markers move with the events.
void move_markers_to_date(sql::Database& catalogue, std::int64_t id, std::int64_t first_ns) {
  if (first_ns < kEarliestDateNs) return;
  catalogue
      .prepare(R"(
    UPDATE marker SET start_ns = start_ns + ?1 - first_ns, end_ns = end_ns + ?1 - first_ns FROM entry
    WHERE entry = ?2 AND first_ns < ?3 AND start_ns BETWEEN 2 * first_ns - last_ns AND 2 * last_ns - first_ns)")
      .run(first_ns, id, kEarliestDateNs);
}

}  // namespace

PreparedCapture prepare_capture(const CaptureKey& key, const RankCapture& capture,
                                std::span<const Call> calls, RankWriter* file) {
  PreparedCapture prepared{.record = encode_capture(capture)};
  prepared.calls.reserve(calls.size());
  for (const Call& call : calls) prepared.calls.push_back(row_of(call));
  if (file == nullptr) return prepared;
  prepared.file_name = fmt::format("{}-{}.db", key.id, key.fingerprint);
  // The same files may be read again with a worse result, which must not overwrite the earlier one.
  for (int number = 2; path_exists(join_path(file->folder(), prepared.file_name)); ++number)
    prepared.file_name = fmt::format("{}-{}-{}.db", key.id, key.fingerprint, number);
  file->publish(prepared.file_name);
  prepared.file_bytes = size_of(file->folder(), prepared.file_name);
  return prepared;
}

StoreWriter::StoreWriter(const std::string& path, const Audience& of_new_store)
    : folder_(path, of_new_store), store_(path) {
  for (sql::Statement row = catalogue_.prepare(
           "SELECT entry, location, fingerprint, file, file_bytes FROM entry_storage ORDER BY entry");
       row.next();) {
    last_id_ = row.integer(0).value_or(0);
    taken_ids_.insert(last_id_);
    // A power cut can leave a file incomplete.
    const bool is_whole = row.is_null(3) || size_of(folder_.rank_folder(), row.text(3)) == row.integer(4);
    stored_[std::string(row.text(1))] = {last_id_, std::string(is_whole ? row.text(2) : ""),
                                         std::string(row.text(3)), is_whole};
  }
  // An interrupted first import leaves gaps in the ids. Filling them gives the ids that it would have given.
  if (!store_.is_complete() && store_.ended_imports() == 0) last_id_ = 0;
  remove_unlisted_files(folder_, catalogue_);
}

void StoreWriter::note_move(const std::string& old_location, const std::string& new_location) {
  const auto old = stored_.extract(old_location);
  if (!old) return;
  old.mapped().fingerprint.clear();
  stored_[new_location] = old.mapped();
}

CaptureKey StoreWriter::key_for(std::string location, std::string fingerprint) {
  const auto stored = stored_.find(location);
  return {stored == stored_.end() ? next_id() : stored->second.id, std::move(location),
          std::move(fingerprint)};
}

std::int64_t StoreWriter::next_id() {
  while (taken_ids_.contains(++last_id_)) {
  }
  return last_id_;
}

bool StoreWriter::has(const CaptureKey& key) const {
  const auto stored = stored_.find(key.location);
  return stored != stored_.end() && stored->second.fingerprint == key.fingerprint;
}

std::optional<RankCapture> StoreWriter::unchanged(const CaptureKey& key) {
  return has(key) ? earlier(key) : std::nullopt;
}

std::optional<RankCapture> StoreWriter::earlier(const CaptureKey& key) {
  if (!stored_.contains(key.location)) return std::nullopt;
  std::string record;
  {
    const std::scoped_lock lock(mutex_);
    sql::Statement row = catalogue_.prepare("SELECT record FROM entry_storage WHERE entry = ?");
    if (row.bind(key.id).next()) record = row.text(0);
  }
  return decode_capture(record);
}

std::optional<std::string> StoreWriter::earlier_file(const CaptureKey& key) const {
  const auto stored = stored_.find(key.location);
  if (stored == stored_.end() || !stored->second.is_whole) return std::nullopt;
  return store_.path_of_rank_file(stored->second.file_name);
}

void StoreWriter::begin() {
  if (begun_) return;
  catalogue_.execute("BEGIN IMMEDIATE; INSERT OR REPLACE INTO property VALUES ('is_complete', 0)");
  begun_ = Clock::now();
  delete_clusters(catalogue_);  // They were built from the earlier captures.
}

void StoreWriter::commit() {
  inserts_.flush();
  catalogue_.execute("COMMIT");
  begun_.reset();
  committed_ = Clock::now();
}

void StoreWriter::replace(const CaptureKey& key, const RankCapture& capture,
                          const PreparedCapture& prepared) {
  if (stored_.contains(key.location)) {
    if (capture.timeline) move_markers_to_date(catalogue_, key.id, capture.timeline->first_ns);
    delete_capture_rows(catalogue_, key.id);
  }
  insert_capture(inserts_, key, capture, prepared);
}

void insert_capture(sql::Inserts& catalogue, const CaptureKey& key, const RankCapture& capture,
                    const PreparedCapture& prepared) {
  const sql::Value null;
  catalogue.into("entry").add_cells(
      key.id, capture.rank, capture.capture_number, word_for(capture.kind), word_for(capture.source),
      capture.path, capture.host ? capture.host->name : null, capture.host ? capture.host->uid : null,
      capture.timeline ? capture.timeline->first_ns : null,
      capture.timeline ? capture.timeline->last_ns : null);
  catalogue.into("entry_storage")
      .add_cells(key.id, key.location, key.fingerprint, sql::text_or_null(prepared.file_name),
                 prepared.file_bytes, sql::Blob{prepared.record});
  insert_capture_rows(catalogue, key.id, capture, prepared.calls);
}

void StoreWriter::put(const CaptureKey& key, const RankCapture& capture, const PreparedCapture& prepared) {
  if (!prepared.file_name.empty() && !has_file(folder_.rank_folder(), prepared.file_name))
    throw FileError(folder_.path(),
                    "lacks a file that another node wrote to it; it must be on a shared file system");
  const std::scoped_lock lock(mutex_);
  // After a failure the transaction may hold part of a capture, or be gone. Another thread reports that
  // error.
  if (std::exchange(has_failed_, true)) return;
  begin();
  replace(key, capture, prepared);
  // After a large capture the next may take long to come, unless many threads or nodes are working.
  const Clock::time_point since = prepared.file_bytes >= kLargeFileBytes ? committed_ : *begun_;
  if (Clock::now() - since >= kLongestTransaction) commit();
  has_failed_ = false;
}

void StoreWriter::put_parsed(const CaptureKey& key, const RankCapture& capture,
                             const PreparedCapture& prepared, std::span<const Warning> earlier) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(has_failed_, true))
    throw FileError(folder_.path(), "could not take the rank before this one");
  catalogue_.execute("BEGIN IMMEDIATE");
  replace(key, capture, prepared);
  for (const Warning& warning : earlier)
    catalogue_.prepare("DELETE FROM warning WHERE code = ? AND path = ?")
        .run(word_for(warning.code), warning.path);
  insert_warnings(capture.warnings);
  commit();
  has_failed_ = false;
}

void StoreWriter::insert_warnings(std::span<const Warning> warnings) {
  for (const Warning& warning : warnings)
    inserts_.into("warning").add_cells(word_for(warning.code), sql::text_or_null(warning.path),
                                       warning.message);
}

void StoreWriter::note_inputs(std::span<const ProfileInput> inputs) {
  begin();
  catalogue_.execute("DELETE FROM property WHERE key GLOB 'stamp of *' OR key GLOB 'location of *'");
  sql::Statement insert = catalogue_.prepare("INSERT OR REPLACE INTO property VALUES (? || ?, ?)");
  for (const ProfileInput& input : inputs) {
    insert.run(std::string_view("stamp of "), input.location, input.stamp);
    if (input.is_cluster) insert.run(std::string_view("location of "), input.path, input.location);
  }
}

std::size_t StoreWriter::finish(const Profile& profile, std::span<const std::int64_t> capture_ids) {
  begin();
  inserts_.flush();
  const std::set<std::int64_t> kept(capture_ids.begin(), capture_ids.end());
  std::size_t dropped = 0;
  for (const auto& [location, stored] : stored_) {
    if (kept.contains(stored.id)) continue;
    delete_capture_rows(catalogue_, stored.id);
    ++dropped;
  }
  update_listing(catalogue_, profile.captures, capture_ids);
  for (std::int64_t i = 0; i < std::ssize(profile.clusters); ++i)
    insert_cluster(inserts_, i + 1, profile.clusters[i], capture_ids);
  catalogue_.execute("DELETE FROM warning; UPDATE property SET value = 1 WHERE key = 'is_complete'");
  catalogue_.prepare("INSERT OR REPLACE INTO property VALUES ('imports', ?)").run(store_.ended_imports() + 1);
  insert_warnings(profile.warnings);
  commit();
  remove_unlisted_files(folder_, catalogue_);
  return dropped;
}

void remove_unlisted_files(const StoreFolder& folder, sql::Database& catalogue) {
  std::set<std::string> listed;
  for (sql::Statement row = catalogue.prepare("SELECT file FROM entry_storage"); row.next();)
    listed.emplace(row.text(0));
  folder.remove_all_but(listed);
}

}  // namespace ascendtool::profile
