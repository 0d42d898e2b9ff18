#include "profile/viewer/cluster/summary.h"

#include <filesystem>

#include "profile/store/catalogue_tables.h"

namespace ascendtool::profile::view {

Cluster read_summary(const std::string& store_path, const ListedCluster& listed) {
  Store store(store_path);
  sql::Database& catalogue = store.catalogue();
  const sql::Snapshot one_state(catalogue);
  Cluster cluster{.imported_from = listed.imported_from,
                  .ranks = listed.ranks,
                  .rank_steps = select_rank_steps(catalogue, listed.id)};
  select_slowness(catalogue, listed.id, cluster);
  std::map<std::int64_t, Ranks> stages;
  sql::Statement row = catalogue.prepare(
      "SELECT stage, rank FROM cluster_rank WHERE cluster = ? AND stage IS NOT NULL ORDER BY rank");
  for (row.bind(listed.id); row.next();)
    stages[row.integer(0).value_or(0)].push_back(row.integer(1).value_or(0));
  for (auto& [number, ranks] : stages) cluster.stages.push_back(std::move(ranks));
  return cluster;
}

std::uintmax_t store_bytes(const std::string& store_path) {
  namespace fs = std::filesystem;
  std::uintmax_t bytes = 0;
  std::error_code error;  // An import may remove files meanwhile.
  for (fs::recursive_directory_iterator file(store_path, error), end; !error && file != end;
       file.increment(error)) {
    std::error_code is_no_file;
    const std::uintmax_t size = file->file_size(is_no_file);
    if (!is_no_file) bytes += size;
  }
  return bytes;
}

}  // namespace ascendtool::profile::view
