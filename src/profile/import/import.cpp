#include "profile/import/import.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "base/error.h"
#include "base/io/audience.h"
#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "base/stable_sort.h"
#include "base/text/text.h"
#include "profile/import/capture_reader.h"
#include "profile/import/clusters.h"
#include "profile/import/import_items.h"
#include "profile/import/inputs.h"
#include "profile/import/path_hints.h"
#include "profile/import/replacing.h"
#include "profile/import/upgrade.h"
#include "profile/read/discovery.h"
#include "profile/read/fingerprint.h"
#include "profile/store/format.h"
#include "profile/store/store_writer.h"

namespace ascendtool::profile {
namespace {

struct ImportOutcome {
  RankCapture capture;
  std::int64_t id = 0;
  bool has_data = false;
  bool is_unchanged = false;
  bool is_kept = false;  ///< The store keeps its earlier import, instead of what the files hold now.
};

/// The key is the location of the found input.
using MatchesByLocation = std::map<std::string, InputMatch>;

constexpr std::string_view kHowToReplace = "choose another folder with -o, or pass --replace to drop that";

bool has_unreadable_file(const RankCapture& capture) {
  return has_warning(capture.warnings, WarningCode::kUnreadable);
}

/// The same folder may be reached by another path than in the last import.
void set_path(const std::string& path, RankCapture& capture) {
  for (Warning& warning : capture.warnings) {
    const std::string_view rest =
        std::string_view(warning.path).substr(std::min(capture.path.size(), warning.path.size()));
    warning.path = rest.empty() ? path : join_path(path, rest.substr(rest.starts_with('/') ? 1 : 0));
  }
  capture.path = path;
}

std::vector<ImportItem> items_of(std::vector<CaptureFiles> captures, Source preferred, Workers& workers) {
  return workers.map(captures.size(), [&](std::size_t i) {
    auto [fingerprint, bytes] = fingerprint_of(captures[i], preferred);
    CaptureKey key{.location = location_of(captures[i].path), .fingerprint = std::move(fingerprint)};
    return ImportItem{i, std::move(captures[i]), std::move(key), bytes};
  });
}

/// The largest items go first, so that no worker starts a large one at the end.
void sort_largest_first(std::vector<ImportItem>& items) {
  sort_stably(items, std::greater(), &ImportItem::bytes);
}

void assign_keys(std::vector<ImportItem>& items, const ImportRequest& request, StoreWriter& store) {
  const auto timelines =
      static_cast<std::size_t>(std::ranges::count_if(items, &CaptureFiles::has_timeline, &ImportItem::files));
  for (ImportItem& item : items) {
    item.key = store.key_for(std::move(item.key.location), std::move(item.key.fingerprint));
    if (timelines > request.max_timelines && !store.has(item.key) && can_defer(item.files))
      item.key.fingerprint.insert(0, kDeferred);
  }
}

/// A capture with an unreadable file is read again. The cause may be one that no fingerprint shows, such as a
/// permission.
ImportOutcome reuse_if_unchanged(const ImportItem& item, StoreWriter& store) {
  std::optional<RankCapture> capture = store.unchanged(item.key);
  if (!capture || has_unreadable_file(*capture)) return {};
  set_path(item.files.path, *capture);
  return {.capture = std::move(*capture), .id = item.key.id, .has_data = true, .is_unchanged = true};
}

/// The same files may give fewer rows under another --prefer or in another release. That loses nothing.
std::optional<std::string> reason_to_keep_earlier(const ImportItem& item, const ImportedCapture& imported,
                                                  const MatchesByLocation& matches, StoreWriter& store) {
  const auto match = matches.find(item.key.location);
  if (match == matches.end()) return std::nullopt;
  if (!imported.prepared) return "has no usable data now";
  if (match->second.fate != InputMatch::kChanged && !has_unreadable_file(imported.capture))
    return std::nullopt;
  const std::optional<std::string> file = store.earlier_file(item.key);
  const std::optional<RankCapture> capture = store.earlier(item.key);
  if (!file || !capture) return std::nullopt;
  return reason_to_keep({*capture, *file},
                        {imported.capture, store.store().path_of_rank_file(imported.prepared->file_name)});
}

/// The warning counts as a loss, so that nobody takes the old figures for new ones.
void keep_earlier_capture(const ImportItem& item, const std::string& reason, StoreWriter& store,
                          ImportOutcome& outcome) {
  std::optional<RankCapture> capture = store.earlier(item.key);
  if (!capture) return;
  set_path(item.files.path, *capture);
  for (Warning& warning : outcome.capture.warnings) warn_once(capture->warnings, std::move(warning));
  capture->warnings.push_back(
      {WarningCode::kUnreadable, item.files.path,
       fmt::format("{}, so the store keeps its earlier import; {}", reason, kHowToReplace)});
  outcome = {.capture = std::move(*capture), .id = item.key.id, .has_data = true, .is_kept = true};
}

/// Returns the outcomes in the order of `items`.
std::vector<ImportOutcome> import_all(std::vector<ImportItem> items, const MatchesByLocation& matches,
                                      bool has_cluster_output, const ImportRequest& request,
                                      StoreWriter& store, Job& job) {
  assign_keys(items, request, store);
  std::vector<ImportOutcome> outcomes =
      job.workers.map(items.size(), [&](std::size_t i) { return reuse_if_unchanged(items[i], store); });
  std::erase_if(items, [&](const ImportItem& item) { return outcomes[item.position].is_unchanged; });
  sort_largest_first(items);
  std::vector<std::optional<std::string>> reasons_to_keep(outcomes.size());
  import_items(items, request, job, [&](const ImportItem& item, ImportedCapture imported) {
    std::optional<std::string>& reason = reasons_to_keep[item.position];
    if (!request.may_drop) reason = reason_to_keep_earlier(item, imported, matches, store);
    if (imported.prepared && !reason) store.put(item.key, imported.capture, *imported.prepared);
    outcomes[item.position] = {std::move(imported.capture), item.key.id, imported.prepared.has_value()};
  });
  // If nothing at all is usable, the import is about to fail, and the store stays as it is.
  if (!has_cluster_output && std::ranges::none_of(outcomes, &ImportOutcome::has_data)) return outcomes;
  for (const ImportItem& item : items) {
    if (const std::optional<std::string>& reason = reasons_to_keep[item.position])
      keep_earlier_capture(item, *reason, store, outcomes[item.position]);
  }
  return outcomes;
}

/// Adds the captures to the profile in their listed order, and returns their ids in the store.
std::vector<std::int64_t> list_captures(std::vector<ImportOutcome> outcomes, Import& import, Job& job) {
  Profile& profile = import.profile;
  for (const ImportOutcome& outcome : outcomes) {
    profile.warnings.insert(profile.warnings.end(), outcome.capture.warnings.begin(),
                            outcome.capture.warnings.end());
    if (!outcome.has_data && outcome.capture.warnings.empty())
      profile.warnings.push_back({WarningCode::kNoData, outcome.capture.path,
                                  "has no profile data; did the profiler's export end?"});
    import.unchanged_captures += outcome.is_unchanged ? 1 : 0;
    import.kept_captures += outcome.is_kept ? 1 : 0;
  }
  std::erase_if(outcomes, [](const ImportOutcome& outcome) { return !outcome.has_data; });
  std::vector<RankCapture*> captures;
  captures.reserve(outcomes.size());
  for (ImportOutcome& outcome : outcomes) captures.push_back(&outcome.capture);
  if (const std::size_t count = number_ranks(captures); count > 0)
    job.inform(
        fmt::format("{} name no rank, and were numbered by host and device", count_of(count, "profile")));
  number_captures(captures);
  std::ranges::sort(outcomes, is_listed_before, &ImportOutcome::capture);
  std::vector<std::int64_t> ids;
  for (ImportOutcome& outcome : outcomes) {
    ids.push_back(outcome.id);
    profile.captures.push_back(std::move(outcome.capture));
  }
  return ids;
}

Discovery discover_or_fail(const Paths& paths, Job& job) {
  Discovery found = discover(paths);
  if (found.captures.empty() && found.cluster_outputs.empty()) fail_without_profiles(paths, found.warnings);
  job.explain(fmt::format("found {} entries and {} cluster outputs", found.captures.size(),
                          found.cluster_outputs.size()));
  return found;
}

bool is_empty(const Profile& profile) { return profile.captures.empty() && profile.clusters.empty(); }

/// Holds what must be known about the input before the store is touched.
struct InputSurvey {
  std::vector<ProfileInput> inputs;  ///< those of the items in their order, and then the cluster outputs
  Paths files;
  Audience audience;
};

InputSurvey survey_inputs(const std::vector<ImportItem>& items, const Paths& cluster_outputs,
                          const ImportRequest& request, Workers& workers) {
  AudienceFinder finder(request.store_path);
  std::vector<InputSurvey> parts = workers.map(items.size(), [&](std::size_t i) {
    const ImportItem& item = items[i];
    const Paths files = item.files.all();
    const ProfileInput input = input_of_capture(item.files, item.key.location);
    return InputSurvey{{input}, files, finder.of_all(files)};
  });
  for (const std::string& output : cluster_outputs) {
    const Paths files = cluster_files_of(output).all();
    parts.push_back({{input_of_cluster_output(output)}, files, finder.of_all(files)});
  }
  InputSurvey all;
  for (InputSurvey& part : parts) {
    std::ranges::move(part.inputs, std::back_inserter(all.inputs));
    std::ranges::move(part.files, std::back_inserter(all.files));
    all.audience &= part.audience;
  }
  return all;
}

void refuse_to_drop(const std::string& store_path, const std::vector<InputMatch>& matches) {
  constexpr std::size_t kPathsListed = 3;
  Paths paths;
  for (const InputMatch& match : matches) {
    if (match.fate == InputMatch::kMissing) paths.push_back(match.stored.path);
  }
  if (paths.empty()) return;
  fail_file(
      store_path,
      "has {} that this import would drop ({}); choose another folder with -o, name those paths too, or "
      "pass --replace to drop them",
      count_of(paths.size(), "profile"), list_first(paths, kPathsListed));
}

/// Every import writes all clusters anew, so an earlier one stays only if the whole import is refused.
void refuse_to_overwrite_clusters(const std::vector<InputMatch>& matches, Source preferred, Store& store) {
  for (const auto& [stored, fate, found] : matches) {
    if (!stored.is_cluster || fate != InputMatch::kChanged) continue;
    Profile now;
    add_clusters({found->path}, preferred, now);
    if (now.clusters.empty()) now.clusters.emplace_back();
    if (const std::optional<std::string> reason =
            reason_to_keep_cluster(store, stored.path, now.clusters.front()))
      fail_file(found->path, "{}, and the store has its earlier import; {}", *reason, kHowToReplace);
  }
}

void refuse_losses(const std::vector<InputMatch>& matches, const ImportRequest& request, Store& store) {
  if (request.may_drop) return;
  refuse_to_drop(request.store_path, matches);
  refuse_to_overwrite_clusters(matches, request.preferred, store);
}

/// An import that is refused must leave an older store as it was.
void upgrade_unless_refused(const InputSurvey& survey, const ImportRequest& request, Job& job) {
  if (!is_store(request.store_path)) return;
  Store store(request.store_path);
  if (store.version() == kStoreVersion) return;
  refuse_losses(match_inputs(store.inputs(), survey.inputs, Copies::kMoves), request, store);
  upgrade_store(request.store_path, job);
}

/// Nothing in the store has changed yet if this refuses the import.
MatchesByLocation prepare_store(const InputSurvey& survey, const ImportRequest& request, StoreWriter& store) {
  const std::vector<InputMatch> matches = match_inputs(store.store().inputs(), survey.inputs, Copies::kMoves);
  refuse_losses(matches, request, store.store());
  MatchesByLocation by_location;
  for (const InputMatch& match : matches) {
    if (match.fate == InputMatch::kMoved) store.note_move(match.stored.location, match.found->location);
    if (match.found != nullptr) by_location.emplace(match.found->location, match);
  }
  store.folder().narrow(survey.audience);
  return by_location;
}

/// A capture that was kept still comes from its earlier files, and the next import must know that.
std::vector<ProfileInput> inputs_of(const std::vector<ImportOutcome>& outcomes,
                                    std::vector<ProfileInput> found, const MatchesByLocation& matches) {
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].is_kept) found[i] = matches.at(found[i].location).stored;
  }
  return found;
}

}  // namespace

Import import_profiles(const ImportRequest& request, Job& job) {
  Discovery found = discover_or_fail(request.paths, job);
  std::vector<ImportItem> items = items_of(std::move(found.captures), request.preferred, job.workers);
  InputSurvey survey = survey_inputs(items, found.cluster_outputs, request, job.workers);
  if (request.before_opening) request.before_opening(survey.inputs);
  upgrade_unless_refused(survey, request, job);
  StoreWriter store(request.store_path, survey.audience);
  const MatchesByLocation matches = prepare_store(survey, request, store);
  Import import{.profile = {.cluster_outputs = found.cluster_outputs, .warnings = found.warnings},
                .input_files = std::move(survey.files)};
  std::vector<ImportOutcome> outcomes =
      import_all(std::move(items), matches, !found.cluster_outputs.empty(), request, store, job);
  const std::vector<ProfileInput> inputs = inputs_of(outcomes, survey.inputs, matches);
  const std::vector<std::int64_t> ids = list_captures(std::move(outcomes), import, job);
  stop_worker_processes(job);
  add_clusters(found.cluster_outputs, request.preferred, import.profile);
  if (is_empty(import.profile)) {
    store.folder().remove_if_new();
    fail_without_profiles(request.paths, import.profile.warnings);
  }
  store.note_inputs(inputs);
  import.dropped_captures = store.finish(import.profile, ids);
  std::ranges::for_each(notes_on_paths(request.paths, import.profile.captures), job.inform);
  return import;
}

Profile read_profiles(const Paths& paths, Source preferred, const CaptureVisitor& visit, Job& job) {
  Discovery found = discover_or_fail(paths, job);
  std::vector<ImportItem> items = items_of(std::move(found.captures), preferred, job.workers);
  sort_largest_first(items);
  std::vector<ImportOutcome> outcomes(items.size());
  import_items(items, {.preferred = preferred, .visit = visit}, job,
               [&](const ImportItem& item, ImportedCapture imported) {
                 outcomes[item.position] = {.capture = std::move(imported.capture),
                                            .has_data = imported.prepared.has_value()};
               });
  Import import{{.cluster_outputs = found.cluster_outputs, .warnings = found.warnings}};
  list_captures(std::move(outcomes), import, job);
  add_clusters(found.cluster_outputs, preferred, import.profile);
  if (is_empty(import.profile)) fail_without_profiles(paths, import.profile.warnings);
  std::ranges::for_each(notes_on_paths(paths, import.profile.captures), job.inform);
  return std::move(import.profile);
}

}  // namespace ascendtool::profile
