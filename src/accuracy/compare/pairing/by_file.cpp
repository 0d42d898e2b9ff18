#include "accuracy/compare/pairing/by_file.h"

#include <algorithm>
#include <array>
#include <map>

#include "accuracy/compare/pairing/folders.h"
#include "accuracy/compare/pairing/plain_pair.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"

namespace ascendtool::compare {
namespace {

struct FilePair {
  std::string key;
  // Relative to the side's folder; empty for a side that lacks the key.
  std::string target;
  std::string golden;
};

class FilePairing : public Pairing {
 public:
  FilePairing(PairedBy paired_by, std::vector<FilePair> pairs, const Request& request)
      : pairs_(std::move(pairs)), options_(request.plain) {
    subject = {
        .paired_by = paired_by, .target_path = request.target_path, .golden_path = request.golden_path};
    for (const FilePair& pair : pairs_) subject.operators.push_back({pair.key});
    if (request.single) keep_only(request.single->operator_name);
  }

  std::size_t size() const override { return pairs_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    const FilePair& files = pairs_[item];
    if (files.target.empty() || files.golden.empty()) return {};
    return {join_path(subject.target_path, files.target), join_path(subject.golden_path, files.golden)};
  }

  void visit(std::size_t item, const Visitor& visitor) const override {
    const FilePair& files = pairs_[item];
    TensorPair pair{{.index = item,
                     .operator_name = files.key,
                     .target_label = files.target,
                     .golden_label = files.golden,
                     .owner = item}};
    if (files.target.empty()) {
      pair.row.fail(Cause::kNoDump, fmt::format("no file for {} in {}", files.key, subject.target_path));
    } else if (files.golden.empty()) {
      pair.row.fail(Cause::kNoGolden, fmt::format("no file for {} in {}", files.key, subject.golden_path));
    } else if (subject.paired_by == PairedBy::kTwoFiles) {
      open_plain_pair(subject.target_path, subject.golden_path, options_, pair);
    } else {
      open_plain_pair(join_path(subject.target_path, files.target),
                      join_path(subject.golden_path, files.golden), options_, pair);
    }
    visitor(pair);
  }

  SideNames target_names() const override { return names(&FilePair::target, &FilePair::golden); }
  SideNames golden_names() const override { return names(&FilePair::golden, &FilePair::target); }

 private:
  SideNames names(std::string FilePair::* side, std::string FilePair::* other) const {
    SideNames names;
    for (const FilePair& pair : pairs_) {
      if (!(pair.*other).empty()) names.expected.push_back(pair.key);
      if (!(pair.*side).empty()) names.found.push_back(pair.*side);
    }
    return names;
  }

  void keep_only(const std::string& key) {
    const auto found = std::ranges::find(pairs_, key, &FilePair::key);
    if (found == pairs_.end()) fail_unknown_operator(key, subject.target_path, subject.operators);
    pairs_ = {FilePair(*found)};
    subject.operators = {{key}};
  }

  std::vector<FilePair> pairs_;
  PlainRequest options_;
};

dump::PlainListing list_side(std::string_view option, const std::string& folder) {
  dump::PlainListing listing = dump::list_plain_files(list_folder(folder).files);
  if (listing.files.empty()) {
    fail_file(folder, "holds no .npy, .pt or .bin file{}",
              dump::suggest_folder(option, folder, is_plain_name));
  }
  return listing;
}

std::vector<FilePair> pair_by_key(const dump::PlainListing& target, const dump::PlainListing& golden) {
  std::vector<FilePair> pairs;
  std::map<std::string_view, std::size_t> by_key;
  for (const dump::PlainFile& file : target.files) {
    by_key[file.key] = pairs.size();
    pairs.push_back({file.key, file.name});
  }
  for (const dump::PlainFile& file : golden.files) {
    if (const auto known = by_key.find(file.key); known != by_key.end()) {
      pairs[known->second].golden = file.name;
    } else {
      pairs.push_back({file.key, "", file.name});
    }
  }
  return pairs;
}

bool may_name_a_file(const std::string& cell, const std::string& folder) {
  const auto exists_with = [&](const char* ending) {
    const std::string path = join_path(folder, cell + ending);
    return path_exists(path) && !is_folder(path);
  };
  return is_plain_name(cell) || std::ranges::any_of(std::array{"", ".npy", ".pt", ".bin"}, exists_with);
}

/// Titles of one cell, and then one header. A mistyped pair must not pass for either, or a gate would miss
/// it.
std::size_t count_lines_above_pairs(const std::vector<CsvRecord>& records, const std::string& target_folder) {
  for (std::size_t above = 0; above < records.size(); ++above) {
    std::vector<std::string> cells = records[above].cells;
    std::erase(cells, "");
    if (std::ranges::any_of(cells,
                            [&](const std::string& cell) { return may_name_a_file(cell, target_folder); }))
      return above;
    if (cells.size() > 1) return cells[0] == cells[1] ? above : above + 1;
  }
  return records.size();
}

std::vector<FilePair> read_pairs(const std::string& path, const std::string& target_folder) {
  const std::vector<CsvRecord> records = read_csv(path).records;
  std::vector<FilePair> pairs;
  for (auto [line, cells] : std::span(records).subspan(count_lines_above_pairs(records, target_folder))) {
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() != 2 || cells[0].empty()) {
      fail_file(path, "line {} needs two cells: my file, and the golden file", line);
    }
    pairs.push_back({dump::describe_plain_file(cells[0]).key, cells[0], cells[1]});
  }
  if (pairs.empty()) throw FileError(path, "lists no pair of .npy, .pt or .bin files");
  return pairs;
}

/// A missing file costs its row; but if all are missing, the folder is the wrong one.
void require_some_file(std::string_view option, const std::string& folder, const std::vector<FilePair>& pairs,
                       std::string FilePair::* side) {
  const auto exists = [&](const FilePair& pair) { return path_exists(join_path(folder, pair.*side)); };
  if (std::ranges::any_of(pairs, exists)) return;
  const std::string& first = pairs.front().*side;
  fail_file(folder, "holds none of the files that --pairs lists for it, such as {}{}", first,
            dump::suggest_folder(option, folder, [&](const std::string& name) { return name == first; }));
}

std::unique_ptr<Pairing> pair_as_listed(const Request& request) {
  std::vector<FilePair> pairs = read_pairs(request.plain.pairs_path, request.target_path);
  require_some_file("-m", request.target_path, pairs, &FilePair::target);
  require_some_file("-g", request.golden_path, pairs, &FilePair::golden);
  return std::make_unique<FilePairing>(PairedBy::kFileKey, std::move(pairs), request);
}

}  // namespace

std::unique_ptr<Pairing> pair_plain_folders(const Request& request) {
  if (!request.plain.pairs_path.empty()) return pair_as_listed(request);
  const dump::PlainListing target = list_side("-m", request.target_path);
  const dump::PlainListing golden = list_side("-g", request.golden_path);
  auto pairing = std::make_unique<FilePairing>(PairedBy::kFileKey, pair_by_key(target, golden), request);
  pairing->subject.ordered_by_name = !target.ordered_by_time && target.files.size() > 1;
  return pairing;
}

std::unique_ptr<Pairing> pair_two_files(const Request& request) {
  const FilePair pair{dump::describe_plain_file(request.target_path).key,
                      std::string(file_name_of(request.target_path)),
                      std::string(file_name_of(request.golden_path))};
  return std::make_unique<FilePairing>(PairedBy::kTwoFiles, std::vector{pair}, request);
}

}  // namespace ascendtool::compare
