#include "profile/import/opened_profile.h"

#include "base/error.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/import/import.h"
#include "profile/read/cluster_files.h"
#include "profile/read/discovery.h"

namespace ascendtool::profile {

OpenedProfile::OpenedProfile(const std::vector<std::string>& paths, Source preferred, Job& job)
    : path_(paths.front()) {
  for (const std::string& path : paths) {
    if (!is_store(path)) continue;
    if (paths.size() > 1) throw FileError(path, "is a store, and so is read alone");
    stored_.emplace(path, job);
    return;
  }
  import_profiles({.paths = paths,
                   .store_path = temporary_.emplace().path(),
                   .preferred = preferred,
                   .reads_only_times = true},
                  job);
}

std::vector<Warning> OpenedProfile::warnings() const {
  Store store(store_path());
  std::vector<Warning> warnings;
  if (!store.is_complete())
    warnings.push_back({WarningCode::kTruncated, path_, std::string(kUnfinishedStore)});
  add_warnings_of(path_, store.warnings(), store.deferred_captures(), warnings);
  return warnings;
}

void add_warnings_of(const std::string& path, std::vector<Warning> stored, std::size_t deferred_captures,
                     std::vector<Warning>& warnings) {
  if (deferred_captures > 0)
    stored.push_back({WarningCode::kUnparsed, "", unparsed_caveat(deferred_captures)});
  for (Warning& warning : stored) {
    if (warning.path.empty()) warning.path = path;
    warn_once(warnings, std::move(warning));
  }
}

bool looks_like_profile(const std::string& path) {
  if (is_folder(path)) return true;
  if (!path_exists(path)) return false;
  const std::string name = lower_case(file_name_of(path));
  if (name.ends_with(".csv") || name.ends_with(".db") || name.ends_with(".json.gz")) return true;
  if (!name.ends_with(".json")) return false;
  // A model may be JSON too, under any name, but it never has the keys of a trace.
  const File file(path);
  const auto has_key = [&](std::string_view key) {
    return contains(file.head(), fmt::format("\"{}\"", key));
  };
  return has_key("traceEvents") || has_key("ph") || has_key("deviceProperties") ||
         has_key("distributedInfo") || cluster_files_of(path).has_results();
}

bool holds_profile(const std::string& folder) {
  const Discovery found = discover({folder});
  return is_store(folder) || !found.captures.empty() || !found.cluster_outputs.empty() ||
         !found.warnings.empty();
}

}  // namespace ascendtool::profile
