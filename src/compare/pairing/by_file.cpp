#include "compare/pairing/by_file.h"

#include <algorithm>
#include <map>

#include "base/csv.h"
#include "base/folder.h"
#include "compare/pairing/plain_pair.h"
#include "dump/plain_files.h"

namespace ascendtool::compare {
namespace {

struct FilePair {
  std::string key;
  // Relative to the side's folder; empty for a side that lacks the key.
  std::string mine;
  std::string golden;
};

class FilePairing : public Pairing {
 public:
  FilePairing(PairedBy paired_by, std::vector<FilePair> pairs, const Request& request)
      : pairs_(std::move(pairs)), options_(request.plain) {
    subject = {.paired_by = paired_by, .my_path = request.my_path, .golden_path = request.golden_path};
    for (const FilePair& pair : pairs_) subject.operators.push_back({pair.key});
    if (request.single) keep_only(request.single->operator_name);
  }

  std::size_t size() const override { return pairs_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    const FilePair& files = pairs_[item];
    if (files.mine.empty() || files.golden.empty()) return {};
    return {join_path(subject.my_path, files.mine), join_path(subject.golden_path, files.golden)};
  }

  void visit(std::size_t item, const Visitor& visitor) const override {
    const FilePair& files = pairs_[item];
    TensorPair pair{{.index = item,
                     .operator_name = files.key,
                     .my_label = files.mine,
                     .golden_label = files.golden,
                     .owner = item}};
    if (files.mine.empty()) {
      pair.row.fail(Cause::kNoDump, fmt::format("no file for {} in {}", files.key, subject.my_path));
    } else if (files.golden.empty()) {
      pair.row.fail(Cause::kNoGolden, fmt::format("no file for {} in {}", files.key, subject.golden_path));
    } else if (subject.paired_by == PairedBy::kTwoFiles) {
      open_plain_pair(subject.my_path, subject.golden_path, options_, pair);
    } else {
      open_plain_pair(join_path(subject.my_path, files.mine), join_path(subject.golden_path, files.golden),
                      options_, pair);
    }
    visitor(pair);
  }

  SideNames my_names() const override { return names(&FilePair::mine, &FilePair::golden); }
  SideNames golden_names() const override { return names(&FilePair::golden, &FilePair::mine); }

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
    if (found == pairs_.end()) fail_unknown_operator(key, subject.my_path, subject.operators);
    pairs_ = {FilePair(*found)};
    subject.operators = {{key}};
  }

  std::vector<FilePair> pairs_;
  PlainRequest options_;
};

dump::PlainListing list_side(const std::string& folder) {
  dump::PlainListing listing = dump::list_plain_files(list_folder(folder).files);
  if (listing.files.empty()) throw FileError(folder, "holds no .npy, .pt or .bin file");
  return listing;
}

std::vector<FilePair> pair_by_key(const dump::PlainListing& mine, const dump::PlainListing& golden) {
  std::vector<FilePair> pairs;
  std::map<std::string_view, std::size_t> by_key;
  for (const dump::PlainFile& file : mine.files) {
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

std::vector<FilePair> read_pairs(const std::string& path) {
  std::vector<FilePair> pairs;
  for (auto [line, cells] : read_csv(path).records) {
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() != 2 || cells[0].empty()) {
      fail_file(path, "line {} needs two cells: my file, and the golden file", line);
    }
    pairs.push_back({dump::describe_plain_file(cells[0]).key, cells[0], cells[1]});
  }
  if (pairs.empty()) throw FileError(path, "lists no pair of files");
  return pairs;
}

}  // namespace

std::unique_ptr<Pairing> pair_plain_folders(const Request& request) {
  if (!request.plain.pairs_path.empty()) {
    return std::make_unique<FilePairing>(PairedBy::kFileKey, read_pairs(request.plain.pairs_path), request);
  }
  const dump::PlainListing mine = list_side(request.my_path);
  const dump::PlainListing golden = list_side(request.golden_path);
  auto pairing = std::make_unique<FilePairing>(PairedBy::kFileKey, pair_by_key(mine, golden), request);
  pairing->subject.ordered_by_name = !mine.ordered_by_time && mine.files.size() > 1;
  return pairing;
}

std::unique_ptr<Pairing> pair_two_files(const Request& request) {
  const FilePair pair{dump::describe_plain_file(request.my_path).key,
                      std::string(file_name_of(request.my_path)),
                      std::string(file_name_of(request.golden_path))};
  return std::make_unique<FilePairing>(PairedBy::kTwoFiles, std::vector{pair}, request);
}

}  // namespace ascendtool::compare
