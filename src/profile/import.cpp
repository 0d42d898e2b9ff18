#include "profile/import.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/folder.h"
#include "profile/clusters.h"
#include "profile/read/discovery.h"
#include "profile/read/entry_reader.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

struct Item {
  const EntryFiles* files = nullptr;
  EntryKey key;
  std::uint64_t bytes = 0;
};

struct Outcome {
  Entry entry;
  std::int64_t id = 0;
  bool has_data = false;
  bool is_unchanged = false;
};

/// The same folder may be reached by another path this time.
void move_to(const std::string& path, Entry& entry) {
  for (Warning& warning : entry.warnings) {
    const std::string_view rest =
        std::string_view(warning.path).substr(std::min(entry.path.size(), warning.path.size()));
    warning.path = rest.empty() ? path : join_path(path, rest.substr(rest.starts_with('/') ? 1 : 0));
  }
  entry.path = path;
}

class Importer {
 public:
  Importer(const ImportRequest& request, StoreWriter& store, Job& job)
      : request_(request), store_(store), job_(job) {}

  /// In the order of `entries`.
  std::vector<Outcome> import_all(const std::vector<EntryFiles>& entries) {
    std::vector<Item> items;
    items.reserve(entries.size());
    const auto timelines =
        static_cast<std::size_t>(std::ranges::count_if(entries, &EntryFiles::has_timeline));
    for (const EntryFiles& files : entries) {
      auto [fingerprint, bytes] = fingerprint_of(files, request_.preferred);
      items.push_back({&files, store_.key_for(location_of(files.path), std::move(fingerprint)), bytes});
      if (timelines > request_.most_timelines && files.has_timeline() && !store_.has(items.back().key))
        items.back().key.fingerprint.insert(0, kDeferred);
      total_bytes_ += bytes;
    }
    std::ranges::stable_sort(items, std::greater(), &Item::bytes);  // so that no large one is left to the end
    std::vector<Outcome> outcomes(items.size());
    job_.workers.for_each(items.size(), [&](std::size_t i) {
      outcomes[items[i].files - entries.data()] = import_one(items[i]);
    });
    return outcomes;
  }

 private:
  Outcome import_one(const Item& item) {
    std::uint64_t rest = item.bytes;
    const auto advance = [&](std::uint64_t bytes) {
      bytes = std::min(bytes, rest);
      rest -= bytes;
      if (job_.progress) job_.progress(done_bytes_ += bytes, total_bytes_);
    };
    Outcome outcome = kept(item).value_or(Outcome());
    if (!outcome.is_unchanged) {
      // Sorting takes time too, so the bar is held back a little.
      const auto advance_in_trace = [&](std::size_t bytes) { advance(bytes - bytes / 8); };
      const bool defers_bulk = is_deferred(item.key.fingerprint);
      ReadEntry read = read_entry(*item.files, {request_.preferred,
                                                {store_.folder().rank_folder(), request_.most_sorted_records},
                                                {job_.workers, advance_in_trace, request_.chunk_bytes},
                                                defers_bulk});
      outcome.has_data = read.has_data() || defers_bulk;
      if (outcome.has_data) store_.put(item.key, read.entry, read.calls, read.file.get());
      outcome.entry = std::move(read.entry);
    }
    outcome.id = item.key.id;
    advance(rest);
    return outcome;
  }

  /// What was unreadable may have been so for a reason that no fingerprint shows, such as a permission.
  std::optional<Outcome> kept(const Item& item) {
    std::optional<Entry> entry = store_.unchanged(item.key);
    if (!entry || std::ranges::count(entry->warnings, WarningCode::kUnreadable, &Warning::code) > 0)
      return std::nullopt;
    move_to(item.files->path, *entry);
    return Outcome{.entry = std::move(*entry), .has_data = true, .is_unchanged = true};
  }

  const ImportRequest& request_;
  StoreWriter& store_;
  Job& job_;
  std::uint64_t total_bytes_ = 0;
  std::atomic<std::uint64_t> done_bytes_ = 0;
};

/// Returns the entries' numbers in the store.
std::vector<std::int64_t> list_entries(std::vector<Outcome> outcomes, Import& import) {
  Profile& profile = import.profile;
  for (const Outcome& outcome : outcomes) {
    profile.warnings.insert(profile.warnings.end(), outcome.entry.warnings.begin(),
                            outcome.entry.warnings.end());
    if (!outcome.has_data && outcome.entry.warnings.empty())
      profile.warnings.push_back(
          {WarningCode::kNoData, outcome.entry.path, "has no profile data; did the profiler's export end?"});
    import.unchanged_entries += outcome.is_unchanged ? 1 : 0;
  }
  std::erase_if(outcomes, [](const Outcome& outcome) { return !outcome.has_data; });
  std::vector<Entry*> entries;
  entries.reserve(outcomes.size());
  for (Outcome& outcome : outcomes) entries.push_back(&outcome.entry);
  number_captures(entries);
  std::ranges::sort(outcomes, is_listed_before, &Outcome::entry);
  std::vector<std::int64_t> ids;
  for (Outcome& outcome : outcomes) {
    ids.push_back(outcome.id);
    profile.entries.push_back(std::move(outcome.entry));
  }
  return ids;
}

[[noreturn]] void fail_empty(const Paths& paths, const std::vector<Warning>& warnings) {
  std::vector<FileError> causes;
  causes.reserve(warnings.size());
  for (const Warning& warning : warnings) causes.emplace_back(warning.path, warning.message);
  for (const std::string& path : causes.empty() ? paths : Paths()) {
    causes.emplace_back(
        path, is_store(path) ? "is a store already; `ascendtool profile-view` and `profile-query` read it"
                             : "holds no profile: no *_ascend_pt, *_ascend_ms or PROF_* "
                               "folder, trace, profiler database or cluster_analysis_output");
  }
  fail_with_causes("there is nothing to import:", causes);
}

}  // namespace

Import import_profiles(const ImportRequest& request, Job& job) {
  const Discovery found = discover(request.paths);
  if (found.entries.empty() && found.cluster_outputs.empty()) fail_empty(request.paths, found.warnings);
  job.explain(fmt::format("found {} entries and {} cluster outputs", found.entries.size(),
                          found.cluster_outputs.size()));
  StoreWriter store(request.store_path);
  Import import{{.cluster_outputs = found.cluster_outputs, .warnings = found.warnings}};
  const std::vector<std::int64_t> ids =
      list_entries(Importer(request, store, job).import_all(found.entries), import);
  add_clusters(found.cluster_outputs, request.preferred, import.profile);
  if (import.profile.entries.empty() && import.profile.clusters.empty()) {
    store.folder().remove_if_new();
    fail_empty(request.paths, import.profile.warnings);
  }
  import.dropped_entries = store.finish(import.profile, ids);
  return import;
}

}  // namespace ascendtool::profile
