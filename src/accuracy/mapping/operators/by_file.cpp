#include "accuracy/mapping/operators/pairings.h"

#include <algorithm>
#include <string>

#include "accuracy/dump/file_sets.h"
#include "accuracy/mapping/operators/file_groups.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/plain_pair.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

std::string label_of(const std::optional<PlainTensor>& tensor) {
  if (!tensor) return "";
  return tensor->is_named() ? fmt::format("{}:{}", tensor->file_name, tensor->name) : tensor->file_name;
}

class FilePairing : public Pairing {
 public:
  FilePairing(Subject described, std::vector<PlainPair> pairs, const PairingRequest& request)
      : pairs_(std::move(pairs)),
        options_{request.reading.type, request.golden_reading().type, request.plain.raw_shape,
                 described.is_checkpoint} {
    subject = std::move(described);
    subject.target_path = request.target_path;
    subject.golden_path = request.golden_path;
    for (const PlainPair& pair : pairs_) subject.operators.push_back({pair.key});
    if (request.single) keep_only(request.single->operator_name);
  }

  std::size_t size() const override { return pairs_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    const PlainPair& pair = pairs_[item];
    if (!pair.target || !pair.golden) return {};
    return {pair.target->path, pair.golden->path};
  }

  void visit(std::size_t item, const Visitor& visitor) const override {
    const PlainPair& plain = pairs_[item];
    TensorPair pair{{.index = item,
                     .operator_name = plain.key,
                     .target_label = label_of(plain.target),
                     .golden_label = label_of(plain.golden),
                     .owner = item}};
    if (plain.target && plain.golden) {
      open_plain_pair(*plain.target, *plain.golden, options_, pair);
      pair.row.add_note(plain.note);
    } else {
      fail_unpaired(plain, pair.row);
    }
    visitor(pair);
  }

  std::optional<ViewPair> open_as_stored(std::size_t item) const override {
    const PlainPair& pair = pairs_[item];
    if (!pair.target || !pair.golden) return std::nullopt;
    return open_plain_views(*pair.target, *pair.golden, options_);
  }

  SideNames target_names() const override { return names(&PlainPair::target, &PlainPair::golden); }
  SideNames golden_names() const override { return names(&PlainPair::golden, &PlainPair::target); }

 private:
  void fail_unpaired(const PlainPair& plain, Row& row) const {
    const std::optional<PlainTensor>& present = plain.target ? plain.target : plain.golden;
    if (present && present->listed && present->listed->damage) return row.fail(*present->listed->damage);
    row.fail(plain.target ? Cause::kNoGolden : Cause::kNoDump,
             fmt::format("no {} {} in {}", present && present->is_named() ? "tensor" : "file for", plain.key,
                         plain.target ? subject.golden_path : subject.target_path));
  }

  SideNames names(std::optional<PlainTensor> PlainPair::* side,
                  std::optional<PlainTensor> PlainPair::* other) const {
    SideNames names;
    for (const PlainPair& pair : pairs_) {
      if (pair.*other) names.expected.push_back(pair.key);
      if (pair.*side) names.found.push_back(label_of(pair.*side));
    }
    return names;
  }

  void keep_only(const std::string& key) {
    const auto found = std::ranges::find(pairs_, key, &PlainPair::key);
    if (found == pairs_.end()) fail_unknown_operator(key, subject.target_path, subject.operators);
    pairs_ = {PlainPair(*found)};
    subject.operators = {{key}};
  }

  std::vector<PlainPair> pairs_;
  RawOptions options_;
};

/// A file that only one side has is not opened, and gets one row.
NamePairs pair_group(const FileGroup& group) {
  if (!group.target.empty() && !group.golden.empty())
    return pair_by_name(list_plain_tensors(group.target), list_plain_tensors(group.golden));
  const PlainPath& file = group.target.empty() ? group.golden.front() : group.target.front();
  PlainPair pair{std::string(kFirstTensor)};
  (group.target.empty() ? pair.golden : pair.target) = {pair.key, file.file_name, file.path};
  return {{pair}};
}

/// Puts the key of its files before each name. Names alone are clear for the only files, and for the model.
void qualify_keys(const FileGroup& group, bool is_alone, std::vector<PlainPair>& pairs) {
  const bool needs_no_key = is_alone || group.key == dump::kModelKey;
  for (PlainPair& pair : pairs) {
    if (pair.key == kFirstTensor) {
      pair.key = group.key;
    } else if (!needs_no_key) {
      pair.key = fmt::format("{}/{}", group.key, pair.key);
    }
  }
}

/// A position in a tuple is no name that the user chose.
bool has_own_name(const PlainPair& pair) {
  const std::optional<PlainTensor>& tensor = pair.target ? pair.target : pair.golden;
  return tensor && tensor->is_named() && !is_digits(pair.key.substr(0, pair.key.find('.')));
}

/// Gathers the pairs of all groups, and what their names say about the kind of tensors.
class PairList {
 public:
  void add(const FileGroup& group, bool is_alone, NamePairs paired) {
    if (paired.pairs.empty()) without_tensors_.push_back(group.target.front().file_name);
    add_rivals(group.rivals);
    for (const PlainPair& pair : paired.pairs) {
      const bool is_named = has_own_name(pair);
      subject_.has_containers = subject_.has_containers || is_named;
      lacks_order_ = lacks_order_ || (pair.target && !pair.target->has_order);
      has_model_ = has_model_ || (group.is_model && is_named);
      has_outputs_ = has_outputs_ || (pair.key == kFirstTensor && pair.target && pair.golden &&
                                      !group.is_model && !pair.target->is_unreadable_file &&
                                      !pair.golden->is_unreadable_file && !is_weight_name(group.key));
      weights_ += is_weight_name(pair.key) ? 1 : 0;
    }
    qualify_keys(group, is_alone, paired.pairs);
    std::ranges::move(paired.pairs, std::back_inserter(pairs_));
    for (std::string& note : paired.notes) {
      if (subject_.notes.size() < kMaxNotes && std::ranges::count(subject_.notes, note) == 0)
        subject_.notes.push_back(std::move(note));
    }
  }

  void add_rivals(const std::vector<std::string>& rivals) {
    for (const std::string& names : rivals)
      subject_.left_out.push_back(
          {GapKind::kUncompared, fmt::format("only one of {} was read, so move the other away", names)});
  }

  std::unique_ptr<Pairing> finish(const PairingRequest& request, bool ordered_by_name) && {
    if (pairs_.empty()) fail("{} and {} hold no tensor", request.target_path, request.golden_path);
    // A script may save its model beside the outputs that it is there to check.
    const bool is_model_alone = has_model_ && !has_outputs_;
    const bool seems_checkpoint = has_model_ ? is_model_alone : 2 * weights_ > pairs_.size();
    subject_.is_checkpoint =
        request.plain.kind ? request.plain.kind == TensorKind::kWeights : seems_checkpoint;
    subject_.is_kind_guessed = !request.plain.kind && !is_model_alone;
    subject_.ordered_by_name = ordered_by_name && !subject_.is_checkpoint;
    if (lacks_order_ && !subject_.is_checkpoint && !subject_.ordered_by_name) {
      subject_.notes.emplace_back(
          "safetensors keeps no order, so the names gave it, and the first divergence may only have "
          "inherited the error.");
    }
    add_files_without_rows(request);
    return std::make_unique<FilePairing>(std::move(subject_), std::move(pairs_), request);
  }

 private:
  /// A checkpoint has files without tensors, such as the state of its scheduler. Among outputs they are a
  /// gap.
  void add_files_without_rows(const PairingRequest& request) {
    if (!without_tensors_.empty() && !subject_.is_checkpoint)
      subject_.left_out.push_back(
          {GapKind::kUncompared, "there is no tensor in " + list_first(without_tensors_, 2)});
    if (!subject_.is_checkpoint || !is_folder(request.target_path) || !is_folder(request.golden_path)) return;
    std::vector<std::string> folders = dump::folders_with_tensors(request.target_path);
    std::erase_if(folders,
                  [&](const std::string& name) { return !is_folder(join_path(request.golden_path, name)); });
    if (!folders.empty())
      subject_.left_out.push_back(
          {GapKind::kMissing,
           "the tensors in the sub-folder " + list_first(folders, 2) + " need a comparison of their own"});
  }

  static constexpr std::size_t kMaxNotes = 4;

  Subject subject_{.paired_by = PairedBy::kFileKey};
  std::vector<PlainPair> pairs_;
  std::size_t weights_ = 0;
  std::vector<std::string> without_tensors_;
  bool has_model_ = false;
  bool has_outputs_ = false;
  bool lacks_order_ = false;
};

/// Two files of one tensor each are compared whatever their names. If the name is the same, they are
/// containers like any others.
bool are_single_tensors(const std::vector<PlainTensor>& target, const std::vector<PlainTensor>& golden) {
  return target.size() == 1 && golden.size() == 1 &&
         (target.front().name != golden.front().name || target.front().name == kFirstTensor);
}

void require_tensors(const std::vector<PlainTensor>& tensors, const std::string& path) {
  if (tensors.empty()) throw FileError(path, "holds no tensor");
  const PlainTensor& first = tensors.front();
  if (tensors.size() == 1 && first.is_unreadable_file) first.listed->open();
}

}  // namespace

std::unique_ptr<Pairing> pair_plain_folders(const PairingRequest& request, Job& job) {
  const FileGroups files = group_folders(request, job);
  const std::vector<FileGroup>& groups = files.groups;
  std::vector<NamePairs> paired =
      job.workers.map(groups.size(), [&](std::size_t i) { return pair_group(groups[i]); });
  PairList list;
  list.add_rivals(files.rivals);
  for (std::size_t i = 0; i < groups.size(); ++i)
    list.add(groups[i], groups.size() == 1, std::move(paired[i]));
  return std::move(list).finish(request, files.ordered_by_name);
}

std::unique_ptr<Pairing> pair_with_file(const PairingRequest& request, Job& job) {
  const FileGroup group = group_with_file(request, job);
  const std::vector<PlainTensor> target = list_plain_tensors(group.target);
  const std::vector<PlainTensor> golden = list_plain_tensors(group.golden);
  require_tensors(target, request.target_path);
  require_tensors(golden, request.golden_path);
  const bool has_folder = is_folder(request.target_path) || is_folder(request.golden_path);
  if (has_folder && !(target.front().is_named() || golden.front().is_named()))
    fail_file_against_folder(request);
  if (are_single_tensors(target, golden) && !request.plain.kind) {
    return std::make_unique<FilePairing>(Subject{.paired_by = PairedBy::kTwoFiles},
                                         std::vector<PlainPair>{{group.key, target.front(), golden.front()}},
                                         request);
  }
  PairList list;
  list.add(group, true, pair_by_name(target, golden));
  return std::move(list).finish(request, false);
}

}  // namespace ascendtool::mapping
