#include "accuracy/compare/modules/status.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

using dump::DumpMode;
using dump::Item;
using dump::ItemGroup;
using dump::ItemKind;

/// If most pairs of floats have the same two different dtypes, the run is in another precision on purpose.
std::optional<Dtypes> intended_difference(const Result& result) {
  std::map<Dtypes, std::size_t> differing;
  std::size_t floats = 0;
  for (const NodeId id : result.target.dump_order) {
    for (const ItemPair& pair : result[id].pairs) {
      if (pair.is_ignored || !pair.is_of_floats()) continue;
      ++floats;
      const Dtypes dtypes{pair.target->form->plain_dtype, pair.golden->form->plain_dtype};
      if (dtypes.first != dtypes.second) ++differing[dtypes];
    }
  }
  const auto most =
      std::ranges::find_if(differing, [&](const auto& count) { return 2 * count.second > floats; });
  return most == differing.end() ? std::nullopt : std::optional(most->first);
}

/// Holds one value for a node's inputs and parameters, and one for its outputs.
struct InAndOut {
  double in;
  double out;

  double& of(const ItemPair& pair) { return pair.target->form->group == ItemGroup::kOutput ? out : in; }
};

void judge_norms(std::span<ItemPair* const> paired, ItemPair& first_output) {
  InAndOut largest{0, 0};
  for (const ItemPair* pair : paired) largest.of(*pair) = std::max(largest.of(*pair), norm_error(*pair));
  for (ItemPair* pair : paired) {
    if (pair->target->form->group == ItemGroup::kOutput && largest.in < kNormLimits.good_input &&
        norm_error(*pair) > kNormLimits.bad_output)
      pair->mark(Reason::kNormJumps);
  }
  if (largest.in == 0 ? largest.out > kNormLimits.after_exact
                      : largest.out > kNormLimits.growth * largest.in && largest.out > kNormLimits.noise)
    first_output.mark(Reason::kNormGrows);
}

void judge_tensors(std::span<ItemPair* const> paired, ItemPair& first_output) {
  InAndOut ratio{1, 1};
  InAndOut cosine{1, 1};
  for (const ItemPair* pair : paired) {
    if (!pair->tensors || pair->tensors->is_single) continue;
    const std::optional<metrics::Closeness>& closeness = pair->tensors->closeness;
    if (!closeness || closeness->non_finite_differ) continue;
    ratio.of(*pair) = std::min(ratio.of(*pair), closeness->within_one_thousandth);
    cosine.of(*pair) = std::fmin(cosine.of(*pair), closeness->cosine);
  }
  if (ratio.in > 0.9 && ratio.out < 0.6) first_output.mark(Reason::kRatioFalls);
  if (cosine.in > 0.9 && cosine.in - cosine.out > 0.1) first_output.mark(Reason::kCosineFalls);
}

class StatusJudge {
 public:
  explicit StatusJudge(const Result& result)
      : mode_(result.mode()),
        view_(result.view),
        judges_shapes_(!result.target.source.is_merged),
        is_port_(result.conventions.is_port),
        has_other_layouts_(result.conventions.has_other_layouts),
        intended_(result.intended_dtypes) {}

  void judge(const Node& node, NodeResult& outcome) const {
    for (ItemPair& pair : outcome.pairs) {
      if (pair.status == Status::kUnmatched) continue;
      if (pair.is_ignored) {
        pair.status = Status::kPass;
        if (!pair.has(Reason::kComparedTogether)) pair.reasons = 0;
      } else {
        judge_item(pair);
      }
    }
    // In another precision, rounding alone would break the rules for outputs, so they apply only at a jump.
    if (!is_api_among(node, kBufferApis) && (!intended_ || outcome.jumps())) judge_outputs(outcome.pairs);
    outcome.status = Status::kPass;
    for (ItemPair& pair : outcome.pairs) {
      if (has_other_layouts_ && outcome.is_shifted && pair.status == Status::kError &&
          !pair.has(Reason::kNotFinite)) {
        pair.status = Status::kPass;
        pair.mark(Reason::kOtherCall);
      }
      if (pair.status != Status::kUnmatched) outcome.status = std::max(outcome.status, pair.status);
    }
  }

 private:
  void judge_item(ItemPair& pair) const {
    const bool target_is_null = pair.target->form->kind == ItemKind::kNull;
    if (pair.golden == nullptr) {
      if (!target_is_null && !pair.is_extra && view_ == View::kGraph) pair.mark(Reason::kNoPartner);
    } else if (target_is_null != (pair.golden->form->kind == ItemKind::kNull)) {
      pair.mark(Reason::kOneIsNull);
    } else if (is_comparable(*pair.target->form, *pair.golden->form)) {
      if (lacks_values(pair, mode_) && !pair.has(Reason::kUnreadable)) pair.mark(Reason::kNoValues);
      if (mode_ == DumpMode::kChecksum) return judge_checksums(pair);
      judge_descriptions(pair);
    }
  }

  static bool is_comparable(const dump::ItemForm& target, const dump::ItemForm& golden) {
    if (target.kind == golden.kind && target.kind == ItemKind::kOther) return false;
    return target.type != "torch.device" || golden.type != "torch.device";
  }

  void judge_checksums(ItemPair& pair) const {
    if (pair.target->form->is_tensor() ? pair.target->text != pair.golden->text : !same_value(pair)) {
      pair.mark(pair.target->form->is_tensor() ? Reason::kChecksum : Reason::kValue);
    }
  }

  void judge_descriptions(ItemPair& pair) const {
    const dump::ItemForm& target = *pair.target->form;
    const dump::ItemForm& golden = *pair.golden->form;
    if (pair.target->has_non_finite_extreme() && !pair.golden->has_non_finite_extreme())
      pair.mark(Reason::kNotFinite);
    if (target.kind != golden.kind || !same_dtype({target.plain_dtype, golden.plain_dtype}))
      pair.mark(Reason::kDtype);
    if (judges_shapes_ && pair.shapes != mapping::ShapeRelation::kSame) pair.mark(reason_of(pair.shapes));
    if (target.requires_grad && golden.requires_grad && target.requires_grad != golden.requires_grad)
      pair.mark(Reason::kRequiresGrad);
    const bool is_argument = target.kind == ItemKind::kScalar && golden.kind == ItemKind::kScalar &&
                             target.group == ItemGroup::kInput;
    // In a split model, the sizes that are passed to view() and its like differ as the shapes do.
    const bool is_size = !judges_shapes_ && (target.dtype == "int" || target.dtype == "list");
    if (is_argument && !is_size && target.type != "slice" && !same_value(pair)) pair.mark(Reason::kValue);
  }

  /// Between runs of one model, another layout is an error as in msprobe, although the values are compared.
  Reason reason_of(mapping::ShapeRelation shapes) const {
    if (shapes == mapping::ShapeRelation::kPadded) return Reason::kPadded;
    return shapes == mapping::ShapeRelation::kOtherLayout && is_port_ ? Reason::kOtherLayout : Reason::kShape;
  }

  bool same_dtype(const Dtypes& dtypes) const { return dtypes.first == dtypes.second || dtypes == intended_; }

  bool same_value(const ItemPair& pair) const {
    const Item& target = *pair.target;
    const Item& golden = *pair.golden;
    if (target.text == golden.text) return true;
    // Two integers are compared as text, since a double cannot hold large ones. But 1 equals 1.0.
    if (target[dump::Statistic::kMax] && (target.form->dtype != "int" || golden.form->dtype != "int"))
      return target.has_same_statistics(golden);
    return target.form->type.ends_with(".dtype") &&
           same_dtype({dump::plain_dtype_of(target.text), dump::plain_dtype_of(golden.text)});
  }

  void judge_outputs(std::vector<ItemPair>& pairs) const {
    std::vector<ItemPair*> paired;
    for (ItemPair& pair : pairs) {
      if (pair.golden != nullptr) paired.push_back(&pair);
    }
    const auto first = std::ranges::find(paired, ItemGroup::kOutput,
                                         [](const ItemPair* pair) { return pair->target->form->group; });
    if (first == paired.end() || (*first)->is_ignored) return;
    if (mode_ == DumpMode::kStatistics) judge_norms(paired, **first);
    if (mode_ == DumpMode::kTensor) judge_tensors(paired, **first);
  }

  DumpMode mode_;
  View view_;
  bool judges_shapes_;
  bool is_port_;
  bool has_other_layouts_;
  std::optional<Dtypes> intended_;
};

void pass_up_to_collections(Result& result) {
  const std::vector<NodeId> order = result.target.depth_first();
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const NodeId parent = result.target[*id].parent;
    const Status status = result[*id].status;
    if (parent == kNoNode || result.target[parent].kind != mapping::NodeKind::kCollection ||
        status == Status::kUnmatched)
      continue;
    result[parent].status = std::max(result[parent].status, status);
  }
}

void pass_on_to_members(Result& result) {
  for (NodeId id = 0; id < result.target.size(); ++id) {
    for (const NodeId member : result.target[id].members) result[member].status = result[id].status;
  }
}

void count_error_reasons(const ItemPair& pair, Summary& summary) {
  for (std::size_t i = 0; pair.status == Status::kError && i < reason_table().size(); ++i) {
    const auto reason = static_cast<Reason>(i);
    if (pair.has(reason) && reason_table()[i].status == Status::kError) ++summary.error_reasons[reason];
  }
}

void count_statuses(Result& result) {
  Summary& summary = result.summary;
  for (NodeId id = 0; id < result.target.size(); ++id) {
    const NodeResult& node = result[id];
    for (const ItemPair& pair : node.pairs) count_error_reasons(pair, summary);
    if (result.view == View::kGraph) {
      summary.counts[static_cast<std::size_t>(node.status)] += result.target[id].is_joined() ? 0 : 1;
    } else {
      for (const ItemPair& pair : node.pairs) ++summary.counts[static_cast<std::size_t>(pair.status)];
    }
  }
}

}  // namespace

void judge_statuses(Result& result) {
  if (result.mode() != DumpMode::kChecksum) result.intended_dtypes = intended_difference(result);
  const StatusJudge judge(result);
  if (const std::optional<Dtypes>& dtypes = result.intended_dtypes) {
    result.warnings.push_back(
        fmt::format("the target runs in {} and the golden in {}; that is taken to be intended, and only the "
                    "values are judged",
                    dtypes->first, dtypes->second));
  }
  for (NodeId id = 0; id < result.target.size(); ++id) {
    if (result.partners[id] != kNoNode) judge.judge(result.target[id], result[id]);
  }
  pass_on_to_members(result);
  pass_up_to_collections(result);
  count_statuses(result);
}

double status_jump_limit(const diagnosis::Diagnosis& diagnosis, double earlier_error) {
  constexpr double kLeastLimit = 0x1p-4;
  return std::max({kLeastLimit, diagnosis.floor, (diagnosis.from_statistics ? 3 : 2) * earlier_error});
}

void note_failed_replays(Result& result, std::optional<double> tolerance) {
  if (result.replays.empty()) return;
  for (NodeResult& node : result.nodes) {
    for (ItemPair& pair : node.pairs) {
      const replay::Judgement* const judged =
          pair.target->form->is_result() ? result.replay_of(*pair.target) : nullptr;
      if (judged == nullptr || judged->outcome != replay::Outcome::kFails ||
          judged->residual <= tolerance.value_or(0))
        continue;
      pair.note(Reason::kFailsReplay);
      node.is_accused = true;
    }
  }
}

void judge_replay_statuses(Result& result, std::optional<double> tolerance) {
  for (NodeResult& node : result.nodes) {
    for (ItemPair& pair : node.pairs) {
      const replay::Judgement* const judged = result.replay_of(*pair.target);
      if (judged == nullptr) continue;
      pair.status = Status::kPass;
      if (judged->outcome >= replay::Outcome::kSuspect && judged->residual > tolerance.value_or(0))
        pair.mark(judged->outcome == replay::Outcome::kFails ? Reason::kFailsReplay : Reason::kMayFailReplay);
      node.status = node.status == Status::kUnmatched ? pair.status : std::max(node.status, pair.status);
      ++result.summary.counts[static_cast<std::size_t>(pair.status)];
    }
  }
}

}  // namespace ascendtool::compare::modules
