#include "accuracy/mapping/operators/pairings.h"

#include <algorithm>
#include <map>
#include <string>

#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/pairing.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"

namespace ascendtool::mapping {
namespace {

/// A raw file is only bytes until its partner or the options give it a type.
struct PlainSide {
  std::string path;
  std::shared_ptr<const File> raw;
  std::optional<StoredTensor> tensor;
};

PlainSide open_side(const std::string& path, Row& row) {
  try {
    if (dump::plain_kind(path) == dump::PlainKind::kRaw) return {path, File::open(path)};
    return {path, nullptr, dump::read_plain_tensor(path)};
  } catch (const FileError& error) {
    row.fail(error);
    return {path};
  }
}

/// Returns nothing unless the file's size fits the type and the shape exactly.
std::optional<StoredTensor> interpret_raw(const PlainSide& side, ElementType type,
                                          const std::optional<Shape>& given) {
  const std::uint64_t size = side.raw->size();
  const auto count = static_cast<std::int64_t>(size / traits(type).bytes());
  const Shape shape = given.value_or(Shape{count});
  if (size % traits(type).bytes() != 0 || checked_element_count(shape) != count) return std::nullopt;
  if (count == 0)
    return StoredTensor{
        .path = side.path, .view = {.type = type, .shape = shape}, .skip_reason = kEmptyTensor};
  return StoredTensor{side.path, dense_view(type, Storage(side.raw, 0, size), shape)};
}

bool shapes_match(const TensorView& target, const TensorView& golden) {
  if (traits(target.type).is_complex() != traits(golden.type).is_complex()) return false;
  const Shape a = without_ones(target.shape);
  const Shape b = without_ones(golden.shape);
  return a == b || ((a.size() <= 1 || b.size() <= 1) && checked_element_count(a) == checked_element_count(b));
}

std::string describe_side(const PlainSide& side, ElementType raw_type, const PlainRequest& request) {
  if (side.raw) {
    return fmt::format("{} ({} bytes, read as {}{})", side.path, side.raw->size(), traits(raw_type).name,
                       request.raw_shape ? " " + shape_text(*request.raw_shape) : "");
  }
  if (!side.tensor) return side.path;
  const TensorView& view = side.tensor->view;
  return fmt::format("{} ({} {}, {} bytes)", side.path, traits(view.type).name, shape_text(view.shape),
                     checked_element_count(view.shape).value_or(0) * traits(view.type).bits / 8);
}

void give_one_shape(StoredTensor& target, StoredTensor& golden) {
  const Shape shape =
      target.view.shape.size() > golden.view.shape.size() ? target.view.shape : golden.view.shape;
  for (StoredTensor* tensor : {&target, &golden}) {
    if (tensor->skip_reason.empty()) tensor->view = reshaped(std::move(tensor->view), shape);
  }
}

/// Opens two plain files as output 0 of the pair's row, and gives them one shape. If one is unreadable or
/// they do not match, the row stays bare and says why.
void open_plain_pair(const std::string& target_path, const std::string& golden_path,
                     const PlainRequest& request, TensorPair& pair) {
  PlainSide target = open_side(target_path, pair.row);
  PlainSide golden = open_side(golden_path, pair.row);
  if (pair.row.cause == Cause::kUnreadable) return;

  std::optional<ElementType> raw_type = request.raw_type;
  for (const PlainSide* side : {&target, &golden}) {
    if (!raw_type && side->tensor) raw_type = side->tensor->view.type;
  }
  if (!raw_type) {
    return pair.row.fail(Cause::kShapesDiffer,
                         fmt::format("{} and {} are both raw: give their type with `compare --dtype`",
                                     target_path, golden_path));
  }
  for (PlainSide* side : {&target, &golden}) {
    if (side->raw) side->tensor = interpret_raw(*side, *raw_type, request.raw_shape);
  }
  if (!target.tensor || !golden.tensor || !shapes_match(target.tensor->view, golden.tensor->view)) {
    return pair.row.fail(
        Cause::kShapesDiffer,
        fmt::format("{} does not match {}{}", describe_side(target, *raw_type, request),
                    describe_side(golden, *raw_type, request),
                    target.raw || golden.raw ? "; --dtype and --shape describe a .bin" : ""));
  }
  give_one_shape(*target.tensor, *golden.tensor);
  pair.row.port = Port{};
  pair.set_target(std::move(*target.tensor));
  pair.set_golden(std::move(*golden.tensor));
}

struct FilePair {
  std::string key;
  // These paths start at the side's folder. One is empty if its side lacks the key.
  std::string target;
  std::string golden;
};

class FilePairing : public Pairing {
 public:
  FilePairing(PairedBy paired_by, std::vector<FilePair> pairs, const PairingRequest& request)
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
    fail_file(folder, "holds no {} file{}", dump::plain_extensions_text(),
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
    pairs.push_back({dump::describe_plain_file(cells[0]).key, cells[0], cells[1]});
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

std::unique_ptr<Pairing> pair_as_listed(const PairingRequest& request) {
  std::vector<FilePair> pairs = read_pairs(request.plain.pairs_path, request.target_path);
  require_some_file("-m", request.target_path, pairs, &FilePair::target);
  require_some_file("-g", request.golden_path, pairs, &FilePair::golden);
  return std::make_unique<FilePairing>(PairedBy::kFileKey, std::move(pairs), request);
}

}  // namespace

std::unique_ptr<Pairing> pair_plain_folders(const PairingRequest& request) {
  if (!request.plain.pairs_path.empty()) return pair_as_listed(request);
  const dump::PlainListing target = list_side("-m", request.target_path);
  const dump::PlainListing golden = list_side("-g", request.golden_path);
  auto pairing = std::make_unique<FilePairing>(PairedBy::kFileKey, pair_by_key(target, golden), request);
  pairing->subject.ordered_by_name = !target.ordered_by_time && target.files.size() > 1;
  return pairing;
}

std::unique_ptr<Pairing> pair_two_files(const PairingRequest& request) {
  const FilePair pair{dump::describe_plain_file(request.target_path).key,
                      std::string(file_name_of(request.target_path)),
                      std::string(file_name_of(request.golden_path))};
  return std::make_unique<FilePairing>(PairedBy::kTwoFiles, std::vector{pair}, request);
}

}  // namespace ascendtool::mapping
