#include "profile/import/upgrade.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <thread>

#include "base/io/output_file.h"
#include "profile/advice/cluster_rules.h"
#include "profile/analysis/cluster_steps.h"
#include "profile/analysis/step_lengths.h"
#include "profile/import/clusters.h"
#include "profile/import/replay.h"
#include "profile/model/ranks.h"
#include "profile/store/capture_record.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

/// Returns the calls with the times that steps are measured by. `owner` is `entry` or `cluster`.
std::vector<RankCall> select_call_times(sql::Database& catalogue, std::string_view table,
                                        std::string_view owner, std::int64_t id) {
  std::vector<RankCall> calls;
  sql::Statement row = catalogue.prepare(fmt::format(
      "SELECT rank, step, name, group_hash, start_ns, elapsed_ns FROM {} WHERE {} = ?", table, owner));
  for (row.bind(id); row.next();) {
    calls.push_back({row.integer(0).value_or(0),
                     {{std::string(row.text(1)), std::string(row.text(2)), std::string(row.text(3))},
                      {row.real(4).value_or(0) / 1e3, row.real(5).value_or(0) / 1e6}}});
  }
  return calls;
}

/// Version 1 left out the bytes that only SDMA lists. The catalogue does not have the calls as `Call::bytes`
/// needs them, so this repeats its rule, with its two bytes for rounding.
void correct_bytes(sql::Database& catalogue) {
  const auto bytes_of = [](std::string_view transport) {
    return fmt::format("ifnull(transports ->> '$.{}.bytes', 0)", transport);
  };
  const std::string missed =
      fmt::format("{} - {} - {} - {}", bytes_of("SDMA"), bytes_of("HCCS"), bytes_of("PCIE"), bytes_of("SIO"));
  for (const std::string_view table : {"communication", "cluster_total", "imported_communication"})
    catalogue.execute(fmt::format(
        "UPDATE {0} SET bytes = bytes + {1} WHERE json_valid(transports) AND {1} > 2", table, missed));
}

struct OldCapture {
  StoredCapture stored;
  RankCapture capture;
  std::vector<Call> calls;
  std::int64_t file_bytes = 0;
  PreparedCapture prepared;
  std::string damage;  ///< why its file could not be read
};

class Upgrade {
 public:
  /// The rank files are read from `source`, which is the store itself unless that is a copy.
  Upgrade(const std::string& path, std::string source)
      : folder_(path), store_(path), source_(std::move(source)) {}

  void run(Job& job) {
    Workers& workers = job.workers;
    if (store_.version() == kStoreVersion) return;
    std::vector<OldCapture> captures;
    for (const StoredCapture& stored : store_.stored_captures()) captures.push_back(load(stored));
    workers.for_each(captures.size(), [&](std::size_t i) { replay(captures[i], workers); });
    for (const OldCapture& old : captures) {
      if (!old.damage.empty()) job.warn(fmt::format("{}: {}", old.capture.path, old.damage));
    }
    catalogue_.execute("BEGIN IMMEDIATE");
    add_measure_columns(catalogue_);
    correct_bytes(catalogue_);
    for (OldCapture& old : captures) replace_capture(old);
    list_captures(captures);
    if (store_.is_complete()) replace_clusters();
    catalogue_.execute(fmt::format("PRAGMA user_version = {}; COMMIT", kStoreVersion));
    remove_unlisted_files(folder_, catalogue_);
  }

 private:
  OldCapture load(const StoredCapture& stored) {
    OldCapture old{stored, store_.load_capture(stored)};
    for (RankCall& one : select_call_times(catalogue_, "communication", "entry", stored.id))
      old.calls.push_back(std::move(one.call));
    old.file_bytes =
        catalogue_.number(fmt::format("SELECT file_bytes FROM entry_storage WHERE entry = {}", stored.id));
    return old;
  }

  void replay(OldCapture& old, Workers& workers) const {
    RankCapture& capture = old.capture;
    measure_steps(capture.steps,
                  {.source = capture.source, .calls = old.calls, .groups = capture.metadata.groups});
    if (old.stored.file.empty()) return;
    // A damaged file stays, with a size that shows the damage to the viewer and to the next import.
    old.prepared = {std::string(file_name_of(old.stored.file)), -1};
    const std::string path = join_path(rank_folder_of(source_), old.prepared.file_name);
    if (static_cast<std::int64_t>(size_of_file(path)) != old.file_bytes) {
      old.damage = path + " is cut short or missing";
      return;
    }
    const bool is_timeline_only =
        capture.kernels.empty() && capture.steps.empty() &&
        (capture.kind == CaptureKind::kMsmonitor || is_from_filter_db(old.stored.location));
    try {
      CaptureReadResult read = replay_rank_file(
          path, capture, std::move(old.calls),
          {.sorting = {folder_.rank_folder()}, .is_timeline_only = is_timeline_only}, workers);
      old.prepared = prepare_capture({old.stored.id, "", old.stored.fingerprint}, read.capture, read.calls,
                                     read.file.get());
      capture = std::move(read.capture);
    } catch (const FileError& error) {
      if (error.path() != path) throw;
      old.damage = error.what();
    } catch (const Error& error) {
      old.damage = error.what();
    }
  }

  void replace_capture(OldCapture& old) {
    const std::int64_t id = old.stored.id;
    if (old.capture.communication && old.prepared.calls.empty())
      old.capture.communication->bytes =
          catalogue_.number(fmt::format("SELECT total(bytes) FROM communication WHERE entry = {}", id));
    old.prepared.record = encode_capture(old.capture);
    for (const std::string_view table : {"entry", "entry_storage", "step"})
      catalogue_.prepare(fmt::format("DELETE FROM {} WHERE entry = ?", table)).run(id);
    insert_capture(inserts_, {id, old.stored.location, old.stored.fingerprint}, old.capture, old.prepared);
    inserts_.flush();
  }

  void list_captures(std::vector<OldCapture>& captures) {
    std::vector<RankCapture*> all;
    all.reserve(captures.size());
    for (OldCapture& old : captures) all.push_back(&old.capture);
    if (number_ranks(all) > 0) number_captures(all);
    std::ranges::sort(captures, is_listed_before, &OldCapture::capture);
    for (OldCapture& old : captures) {
      indices_[old.stored.id] = ids_.size();
      ids_.push_back(old.stored.id);
      profile_.captures.push_back(std::move(old.capture));
    }
    update_listing(catalogue_, profile_.captures, ids_);
  }

  /// Derived clusters are derived again. An imported one has only its rows, which stay.
  void replace_clusters() {
    std::vector<bool> is_covered(ids_.size());
    for (sql::Statement row =
             catalogue_.prepare("SELECT entry FROM cluster_rank JOIN cluster USING (cluster) GROUP BY entry "
                                "HAVING entry IS NOT NULL AND max(origin = 'derived') = 0");
         row.next();)
      is_covered[indices_.at(*row.integer(0))] = true;
    delete_clusters(catalogue_, true);
    std::map<std::int64_t, std::string> imported;
    for (sql::Statement row = catalogue_.prepare("SELECT cluster, path FROM cluster"); row.next();)
      imported[row.integer(0).value_or(0)] = row.text(1);
    for (const auto& [id, path] : imported) judge_imported_again(id, path);
    for (std::int64_t id = 0; const Cluster& cluster : derive_clusters(is_covered, profile_)) {
      while (imported.contains(++id)) continue;
      insert_cluster(inserts_, id, cluster, ids_);
    }
    inserts_.flush();
  }

  void judge_imported_again(std::int64_t id, const std::string& path) {
    Cluster cluster{.rank_steps = select_rank_steps(catalogue_, id),
                    .stage_steps = select_stage_steps(catalogue_, id),
                    .stages = select_stages(catalogue_, id),
                    .imported_calls = select_call_times(catalogue_, "imported_communication", "cluster", id)};
    sql::Statement row =
        catalogue_.prepare("SELECT rank, entry FROM cluster_rank WHERE cluster = ? ORDER BY rank");
    for (row.bind(id); row.next();) {
      cluster.ranks.push_back(row.integer(0).value_or(0));
      if (const auto entry = row.integer(1))
        cluster.capture_of_rank[cluster.ranks.back()] = indices_.at(*entry);
    }
    row = catalogue_.prepare(
        "SELECT class, group_hash, group_id, name, observed_ranks, ranks FROM cluster_group WHERE cluster = "
        "?");
    for (row.bind(id); row.next();)
      cluster.groups.push_back({row.text(0) == "p2p", std::string(row.text(1)), std::string(row.text(2)),
                                std::string(row.text(3)), parse_ranks(row.text(4)),
                                parse_ranks(row.text(5))});
    measure_imported_steps(cluster, path.ends_with(".db") ? Source::kDatabase : Source::kText,
                           profile_.captures);
    find_slow_ranks(cluster);
    replace_steps_and_delays(catalogue_, id, cluster);
  }

  StoreFolder folder_;
  Store store_;
  std::string source_;
  sql::Database& catalogue_ = store_.catalogue();
  sql::Inserts inserts_{catalogue_};
  Profile profile_;
  std::vector<std::int64_t> ids_;                // of the profile's captures
  std::map<std::int64_t, std::size_t> indices_;  // by id
};

/// Another user's new files could lock the owner out. A rank file that cannot be read now may come back, and
/// must then still fit the store.
bool may_upgrade_in_place(Store& store) {
  struct stat status{};
  if (!store.is_writable() || ::stat(join_path(store.folder(), kCatalogueName).c_str(), &status) != 0 ||
      status.st_uid != ::geteuid())
    return false;
  for (sql::Statement row =
           store.catalogue().prepare("SELECT file, file_bytes FROM entry_storage WHERE file IS NOT NULL");
       row.next();) {
    const std::string path = store.path_of_rank_file(row.text(0));
    if (::access(path.c_str(), R_OK) != 0 || static_cast<std::int64_t>(size_of_file(path)) != row.integer(1))
      return false;
  }
  return true;
}

}  // namespace

void upgrade_store(const std::string& store_path, Job& job) {
  if (Store(store_path).version() == kStoreVersion) return;
  Upgrade(store_path, store_path).run(job);
  job.inform(
      fmt::format("{}: was upgraded to version {} of the store; importing its profile again corrects the "
                  "rest of its figures",
                  store_path, kStoreVersion));
}

CurrentStore::CurrentStore(std::string store_path, Job& job) : path_(std::move(store_path)) {
  constexpr auto kPause = std::chrono::milliseconds(200);
  // A file may be missing because another process has just finished the upgrade, so the version is read
  // twice.
  if (Store store(path_);
      store.version() < kStoreVersion && !may_upgrade_in_place(store) && store.version() < kStoreVersion) {
    upgrade_copy(job);
    return;
  }
  for (bool is_first = true;; is_first = false) {
    try {
      upgrade_store(path_, job);
      return;
    } catch (const StoreIsBusy&) {
      if (is_first) job.inform(path_ + ": needs an upgrade; waiting for another process that writes to it");
      std::this_thread::sleep_for(kPause);
    }
  }
}

void CurrentStore::upgrade_copy(Job& job) {
  job.inform(path_ +
             ": is of an older version, and is read-only, another user's or not whole, so a temporary copy "
             "is upgraded");
  const std::string source = std::exchange(path_, copy_.emplace().path());
  Store(source).catalogue().prepare("VACUUM INTO ?").run(join_path(path_, kCatalogueName));
  Store(path_).catalogue().execute("INSERT OR REPLACE INTO property VALUES ('is_copy', 1)");
  create_folders(rank_folder_of(path_));
  Upgrade(path_, source).run(job);
}

}  // namespace ascendtool::profile
