#include "accuracy/mapping/operators/pairs_file.h"

#include <algorithm>

#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "accuracy/mapping/operators/folders.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"

namespace ascendtool::mapping {
namespace {

bool may_name_a_file(const std::string& cell, const std::string& folder) {
  const auto exists_with = [&](std::string_view ending) {
    const std::string path = join_path(folder, cell + std::string(ending));
    return path_exists(path) && !is_folder(path);
  };
  return is_plain_name(cell) || exists_with("") || std::ranges::any_of(dump::plain_extensions(), exists_with);
}

/// Counts the title lines, which have one cell, and one header after them. A mistyped pair must not be taken
/// for either, because a gate would then miss it.
std::size_t count_lines_above_pairs(const std::vector<CsvRecord>& records, const std::string& path,
                                    const std::string& target_folder) {
  for (std::size_t above = 0; above < records.size(); ++above) {
    std::vector<std::string> cells = records[above].cells;
    std::erase(cells, "");
    if (std::ranges::any_of(cells,
                            [&](const std::string& cell) { return may_name_a_file(cell, target_folder); }))
      return above;
    if (cells.size() <= 1) continue;
    require_utf8(records[above], path);  // Otherwise it cannot be told from a pair.
    return cells[0] == cells[1] ? above : above + 1;
  }
  return records.size();
}

std::vector<FilePair> read_pairs(const std::string& path, const std::string& target_folder) {
  const std::vector<CsvRecord> records = read_csv(path).records;
  std::vector<FilePair> pairs;
  for (const CsvRecord& record :
       std::span(records).subspan(count_lines_above_pairs(records, path, target_folder))) {
    require_utf8(record, path);
    auto [line, cells] = record;
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() != 2 || cells[0].empty()) {
      fail_file(path, "line {} needs two cells: the target file, and the golden file", line);
    }
    pairs.push_back({cells[0], cells[1]});
  }
  if (pairs.empty()) fail_file(path, "lists no pair of {} files", dump::plain_extensions_text());
  return pairs;
}

/// One missing file only costs its row. If all are missing, the user gave the wrong folder.
void require_some_file(std::string_view option, const std::string& folder, const std::vector<FilePair>& pairs,
                       std::string FilePair::* side) {
  const auto exists = [&](const FilePair& pair) { return path_exists(join_path(folder, pair.*side)); };
  if (std::ranges::any_of(pairs, exists)) return;
  const std::string& first = pairs.front().*side;
  fail_file(folder, "holds none of the files that --pairs lists for it, such as {}{}", first,
            dump::suggest_folder(option, folder, [&](const std::string& name) { return name == first; }));
}

}  // namespace

std::vector<FilePair> read_listed_pairs(const PairingRequest& request) {
  std::vector<FilePair> pairs = read_pairs(request.plain.pairs_path, request.target_path);
  require_some_file("-m", request.target_path, pairs, &FilePair::target);
  require_some_file("-g", request.golden_path, pairs, &FilePair::golden);
  return pairs;
}

}  // namespace ascendtool::mapping
