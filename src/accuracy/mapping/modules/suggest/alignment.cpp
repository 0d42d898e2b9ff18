// The alignment works from the top down. Inside a pair of parents, the modules at any depth are candidates
// for each other, so a level that one side lacks is skipped. The outermost matches are kept, and become
// parents in turn.

#include "accuracy/mapping/modules/suggest/alignment.h"

#include <algorithm>
#include <set>

#include "accuracy/mapping/modules/suggest/assignment.h"
#include "accuracy/mapping/modules/suggest/evidence.h"
#include "accuracy/mapping/modules/suggest/revision.h"
#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

using Positions = std::vector<std::size_t>;

/// The time of an assignment is the product of its two sizes, so inside large parents we start with the
/// larger modules.
constexpr std::size_t kUsualCandidates = 400;
constexpr std::size_t kMaxCandidates = 1500;
/// A module is a candidate once for each pair of parents around it, so we first look only this many levels
/// deep.
constexpr std::size_t kNearLevels = 16;

/// A pair needs these scores if it keeps the order of execution, and if it does not.
struct MinScores {
  double in_order;
  double out_of_order;
};
constexpr MinScores kInsideParents{0, 6};
/// These apply to a module whose partner is nested elsewhere, such as a final norm that is inside the decoder
/// on only one side.
constexpr MinScores kAcrossParents{7, 11};
/// A pair is doubtful if the score of an alternative is within this margin.
constexpr double kClearMargin = 1.5;

class Side {
 public:
  explicit Side(const Outline& outline) : outline_(outline), paired_(outline.size()) {}

  const Module& operator[](std::size_t position) const { return outline_[position]; }
  std::size_t model() const { return outline_.size() - 1; }
  std::size_t first_inside(std::size_t position) const { return position + 1 - outline_[position].size; }

  /// Returns the unpaired modules inside `parent`, down to `levels` below it. Unless `deep` is set, it leaves
  /// out those that contain a paired module or are inside one.
  Positions unpaired_inside(std::size_t parent, std::size_t levels, bool deep) const {
    Positions found;
    for (std::size_t i = parent; i-- > first_inside(parent);) {
      if (!paired_[i] && (deep || !encloses_pair(i))) found.push_back(i);
      if ((paired_[i] && !deep) || outline_[i].depth - outline_[parent].depth >= levels) i = first_inside(i);
    }
    std::ranges::reverse(found);
    return found;
  }

  bool has_unpaired_below(std::size_t parent, std::size_t levels) const {
    return std::ranges::any_of(unpaired_inside(parent, SIZE_MAX, false), [&](std::size_t i) {
      return outline_[i].depth - outline_[parent].depth > levels;
    });
  }

  bool encloses_pair(std::size_t position) const {
    const auto next = paired_set_.lower_bound(first_inside(position));
    return next != paired_set_.end() && *next < position;
  }

  bool is_inside_any(std::size_t position, const std::set<std::size_t>& disjoint) const {
    const auto next = disjoint.upper_bound(position);
    return next != disjoint.end() && first_inside(*next) <= position;
  }

  void pair(std::size_t position) {
    paired_[position] = true;
    paired_set_.insert(position);
  }

 private:
  const Outline& outline_;
  std::vector<bool> paired_;
  std::set<std::size_t> paired_set_;
};

/// Returns the minimum size of a candidate, chosen to keep the number of candidates near the usual limit.
std::size_t min_candidate_size(const Side& side, const Positions& positions) {
  if (positions.size() <= kUsualCandidates) return 1;
  Positions sizes;
  for (const std::size_t position : positions) sizes.push_back(side[position].size);
  std::ranges::sort(sizes, std::greater());
  // Modules of one size are taken together, so either all layers are candidates or none is.
  const std::size_t first_left_out = sizes[kUsualCandidates];
  return sizes.front() > first_left_out ? first_left_out + 1 : first_left_out;
}

class Aligner {
 public:
  Aligner(const Outline& target, const Outline& golden, const UsableEvidence& usable)
      : target_(target), golden_(golden), usable_(usable) {}

  std::vector<ModulePair> align() && {
    const ModulePair models{target_.model(), golden_.model()};
    pair_inside(models);
    for (std::size_t i = 0; i < pairs_.size(); ++i) pair_inside(ModulePair(pairs_[i]));
    // Inner parents go first, so that a remaining module is matched nearby if possible.
    const std::size_t nested_count = pairs_.size();
    for (std::size_t i = nested_count; i-- > 0;) pair_remaining(ModulePair(pairs_[i]), kNearLevels);
    pair_remaining(models, SIZE_MAX);
    return std::move(pairs_);
  }

 private:
  void pair_inside(const ModulePair& parents) {
    pair_inside(parents, kNearLevels);
    if (target_.has_unpaired_below(parents.target, kNearLevels) ||
        golden_.has_unpaired_below(parents.golden, kNearLevels))
      pair_inside(parents, SIZE_MAX);
  }

  void pair_inside(const ModulePair& parents, std::size_t levels) {
    for (std::size_t max_size = SIZE_MAX; max_size > 0;) {
      Positions targets = target_.unpaired_inside(parents.target, levels, false);
      Positions goldens = golden_.unpaired_inside(parents.golden, levels, false);
      std::erase_if(targets, [&](std::size_t i) { return target_[i].size > max_size; });
      std::erase_if(goldens, [&](std::size_t i) { return golden_[i].size > max_size; });
      const std::size_t min_size =
          std::min(min_candidate_size(target_, targets), min_candidate_size(golden_, goldens));
      std::erase_if(targets, [&](std::size_t i) { return target_[i].size < min_size; });
      std::erase_if(goldens, [&](std::size_t i) { return golden_[i].size < min_size; });
      if (!keep_outermost(assign_in_parts(parents, targets, goldens, kInsideParents)))
        max_size = min_size - 1;
    }
  }

  void pair_remaining(const ModulePair& parents, std::size_t levels) {
    const Positions targets = target_.unpaired_inside(parents.target, levels, true);
    const Positions goldens = golden_.unpaired_inside(parents.golden, levels, true);
    for (ModulePair& pair : assign_in_parts(parents, targets, goldens, kAcrossParents)) keep(std::move(pair));
  }

  /// Very long lists come from flat models. They are split into parts, and corresponding parts are matched.
  std::vector<ModulePair> assign_in_parts(const ModulePair& parents, const Positions& targets,
                                          const Positions& goldens, MinScores min_scores) const {
    if (targets.empty() || goldens.empty()) return {};
    const std::size_t parts =
        (std::min(targets.size(), goldens.size()) + kMaxCandidates - 1) / kMaxCandidates;
    const auto part_of = [&](const Positions& all, std::size_t part) {
      return std::span(all).first((part + 1) * all.size() / parts).subspan(part * all.size() / parts);
    };
    std::vector<ModulePair> chosen_pairs;
    for (std::size_t part = 0; part < parts; ++part)
      assign(parents, part_of(targets, part), part_of(goldens, part), min_scores, chosen_pairs);
    return chosen_pairs;
  }

  void assign(const ModulePair& parents, std::span<const std::size_t> targets,
              std::span<const std::size_t> goldens, MinScores min_scores,
              std::vector<ModulePair>& chosen_pairs) const {
    const Parents around{target_[parents.target], golden_[parents.golden]};
    Assignment assignment(targets.size(), goldens.size());
    assignment.fill([&](std::size_t row, std::size_t column) {
      return score_pair(target_[targets[row]], golden_[goldens[column]], around, usable_).total();
    });
    for (const Assignment::Match& match : assignment.matches(min_scores.in_order, min_scores.out_of_order)) {
      const Module& golden = golden_[goldens[match.column]];
      const Module* alternative = nullptr;
      for (std::size_t column = 0; column < goldens.size() && alternative == nullptr; ++column) {
        const bool is_close =
            assignment.at(match.row, column) > assignment.at(match.row, match.column) - kClearMargin;
        if (is_close && are_alternatives(golden, golden_[goldens[column]]))
          alternative = &golden_[goldens[column]];
      }
      chosen_pairs.push_back({targets[match.row], goldens[match.column],
                              doubt_of(target_[targets[match.row]], golden, alternative, around)});
    }
  }

  /// A wrapper is not an alternative to the module that it wraps. Order reliably distinguishes numbered
  /// layers. It also distinguishes two modules with different inputs, because one usually needs the other's
  /// output.
  static bool are_alternatives(const Module& chosen, const Module& other) {
    if (!shares_tensor(chosen.inputs, other.inputs).value_or(true)) return false;
    if (dump::starts_with_fields(chosen.path, other.path) ||
        dump::starts_with_fields(other.path, chosen.path))
      return false;
    return dump::without_last_fields(chosen.path, 1) == dump::without_last_fields(other.path, 1) &&
           !(chosen.class_name == other.class_name && !chosen.is_leaf());
  }

  std::string doubt_of(const Module& target, const Module& golden, const Module* alternative,
                       const Parents& around) const {
    if (alternative != nullptr)
      return "doubtful: by order alone; " + std::string(dump::last_field(alternative->path)) +
             " fits about as well";
    const bool weights_differ = usable_.parameter_values && target.is_leaf() &&
                                parameter_distance(target, golden).value_or(0) > 3 * kRoundingDistance;
    if (weights_differ) return "doubtful: place and shapes fit, but the weights differ";
    return score_pair(target, golden, around, usable_).total() < kConfidentScore
               ? "doubtful: little but its place speaks for it"
               : "";
  }

  /// The contents of a kept pair are paired later. Returns whether any pair was kept.
  bool keep_outermost(std::vector<ModulePair> chosen_pairs) {
    sort_stably(chosen_pairs, std::greater(), [&](const ModulePair& pair) {
      return target_[pair.target].size + golden_[pair.golden].size;
    });
    std::set<std::size_t> kept_targets;
    std::set<std::size_t> kept_goldens;
    for (ModulePair& pair : chosen_pairs) {
      if (target_.is_inside_any(pair.target, kept_targets) || target_.encloses_pair(pair.target)) continue;
      if (golden_.is_inside_any(pair.golden, kept_goldens) || golden_.encloses_pair(pair.golden)) continue;
      kept_targets.insert(pair.target);
      kept_goldens.insert(pair.golden);
      keep(std::move(pair));
    }
    return !kept_targets.empty();
  }

  void keep(ModulePair pair) {
    target_.pair(pair.target);
    golden_.pair(pair.golden);
    pairs_.push_back(std::move(pair));
  }

  Side target_;
  Side golden_;
  UsableEvidence usable_;
  std::vector<ModulePair> pairs_;
};

/// Returns the fraction of the smaller model's leaves for which the other model has a leaf with an output of
/// the same size.
double fraction_of_common_sizes(const Outline& target, const Outline& golden) {
  const auto sizes_of = [](const Outline& outline) {
    std::vector<double> sizes;
    for (const Module& module : outline) {
      if (module.is_leaf() && !module.is_routed() && !module.outputs.empty())
        sizes.push_back(module.outputs.front().count);
    }
    std::ranges::sort(sizes);
    return sizes;
  };
  const std::vector<double> target_sizes = sizes_of(target);
  const std::vector<double> golden_sizes = sizes_of(golden);
  std::vector<double> common;
  std::ranges::set_intersection(target_sizes, golden_sizes, std::back_inserter(common));
  const std::size_t fewer = std::min(target_sizes.size(), golden_sizes.size());
  return fewer == 0 ? 1 : static_cast<double>(common.size()) / static_cast<double>(fewer);
}

/// Sizes are products of a few small factors, so many also occur in a run with another batch. If the first
/// inputs differ, nearly all sizes must agree to show that the batch is the same.
bool have_same_sizes(const Outline& target, const Outline& golden) {
  const std::vector<TensorFacts>& a = target.front().inputs;
  const std::vector<TensorFacts>& b = golden.front().inputs;
  const bool start_alike = !a.empty() && !b.empty() && a.front().count == b.front().count;
  return fraction_of_common_sizes(target, golden) > (start_alike ? 0.4 : 0.8);
}

using Distance = std::optional<double> (*)(const Module&, const Module&);

/// Returns whether many of the leaves that were paired only by shapes and order also agree in their values.
bool agree_when_paired(const Outline& target, const Outline& golden, const std::vector<ModulePair>& pairs,
                       Distance distance) {
  std::size_t known = 0;
  std::size_t agreeing = 0;
  for (const ModulePair& pair : pairs) {
    const std::optional<double> difference =
        target[pair.target].is_leaf() ? distance(target[pair.target], golden[pair.golden]) : std::nullopt;
    known += difference ? 1 : 0;
    agreeing += difference && *difference <= kRoundingDistance ? 1 : 0;
  }
  return 4 * agreeing > known;
}

/// Returns whether most leaves of the smaller model have one partner that is much nearer than any other,
/// which is unlikely by chance. This works even where order misleads, as when one side has only some of the
/// layers.
bool have_clear_partners(const Outline& smaller, const Outline& larger, Distance distance) {
  constexpr std::size_t kSample = 100;
  std::ptrdiff_t clear_minus_unclear = 0;
  for (std::size_t i = 0; i < smaller.size(); i += 1 + smaller.size() / kSample) {
    std::vector<double> distances;
    for (const Module& other : larger) {
      const std::optional<double> difference =
          smaller[i].is_leaf() && other.is_leaf() ? distance(smaller[i], other) : std::nullopt;
      if (difference) distances.push_back(*difference);
    }
    if (distances.size() < 2) continue;
    std::ranges::partial_sort(distances, distances.begin() + 2);
    clear_minus_unclear += distances[0] <= kRoundingDistance && 5 * distances[0] < distances[1] ? 1 : -1;
  }
  return clear_minus_unclear > 0;
}

}  // namespace

std::vector<ModulePair> align_outlines(const Outline& target, const Outline& golden) {
  UsableEvidence usable{
      .parameter_shapes = target.back().parameter_count > 0 && golden.back().parameter_count > 0,
      .tensor_sizes = have_same_sizes(target, golden),
      .embeddings = target.back().has_embedding && golden.back().has_embedding};
  // The statistics of unrelated weights sometimes agree by chance, so values count only after we have seen
  // that the two runs are related.
  const std::vector<ModulePair> by_structure = Aligner(target, golden, usable).align();
  const auto are_related = [&](Distance distance) {
    return agree_when_paired(target, golden, by_structure, distance) ||
           (target.size() <= golden.size() ? have_clear_partners(target, golden, distance)
                                           : have_clear_partners(golden, target, distance));
  };
  usable.parameter_values = are_related(parameter_distance);
  usable.activation_values =
      (usable.parameter_values || !usable.parameter_shapes) && are_related(output_distance);
  if (!usable.parameter_values && !usable.activation_values)
    return revise(target, golden, by_structure, usable);
  std::vector<ModulePair> by_values = Aligner(target, golden, usable).align();
  apply_majority_vote(target, golden, usable, by_values);
  return revise(target, golden, by_values, usable);
}

}  // namespace ascendtool::mapping
