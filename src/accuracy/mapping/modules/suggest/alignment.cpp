// From the top down: inside two modules that are the same, everything at any depth competes for a partner,
// which is how a level that one side lacks gets skipped. The outermost winners are kept, and become frames in
// their turn.

#include "accuracy/mapping/modules/suggest/alignment.h"

#include <algorithm>
#include <set>

#include "accuracy/mapping/modules/suggest/contest.h"
#include "accuracy/mapping/modules/suggest/evidence.h"
#include "accuracy/mapping/modules/suggest/habits.h"
#include "accuracy/mapping/modules/suggest/revision.h"
#include "base/stable_sort.h"

namespace ascendtool::mapping {
namespace {

using Positions = std::vector<std::size_t>;

/// A contest takes time by the product of its sides, so a large frame starts with its larger modules.
constexpr std::size_t kUsualContestants = 400;
constexpr std::size_t kMostContestants = 1500;
/// A module takes part in a contest for each frame around it, so a frame starts with this many levels.
constexpr std::size_t kNearLevels = 16;

/// The points that a pair needs, in order and out of it.
struct Bar {
  double in_order;
  double out_of_order;
};
constexpr Bar kInsideFrame{0, 6};
/// For a module whose partner is nested elsewhere, such as a final norm inside the decoder on one side only.
constexpr Bar kAcrossFrames{7, 11};
/// A rival within this many points makes a pair doubtful.
constexpr double kClearLead = 1.5;

class Side {
 public:
  explicit Side(const Outline& outline) : outline_(outline), paired_(outline.size()) {}

  const Module& operator[](std::size_t position) const { return outline_[position]; }
  std::size_t model() const { return outline_.size() - 1; }
  std::size_t first_inside(std::size_t position) const { return position + 1 - outline_[position].size; }

  /// The unpaired modules inside `frame`, down to `levels` below it; unless `deep`, only those that no paired
  /// one encloses or is inside of.
  Positions unpaired_inside(std::size_t frame, std::size_t levels, bool deep) const {
    Positions found;
    for (std::size_t i = frame; i-- > first_inside(frame);) {
      if (!paired_[i] && (deep || !encloses_pair(i))) found.push_back(i);
      if ((paired_[i] && !deep) || outline_[i].depth - outline_[frame].depth >= levels) i = first_inside(i);
    }
    std::ranges::reverse(found);
    return found;
  }

  bool has_unpaired_below(std::size_t frame, std::size_t levels) const {
    return std::ranges::any_of(unpaired_inside(frame, SIZE_MAX, false), [&](std::size_t i) {
      return outline_[i].depth - outline_[frame].depth > levels;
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

/// The least size of a module that takes part, so that a usual number of them do.
std::size_t least_size(const Side& side, const Positions& positions) {
  if (positions.size() <= kUsualContestants) return 1;
  Positions sizes;
  for (const std::size_t position : positions) sizes.push_back(side[position].size);
  std::ranges::sort(sizes, std::greater());
  // Modules of one size come as a whole kind: all the layers, or none of them.
  const std::size_t first_left_out = sizes[kUsualContestants];
  return sizes.front() > first_left_out ? first_left_out + 1 : first_left_out;
}

class Aligner {
 public:
  Aligner(const Outline& target, const Outline& golden, const Comparable& comparable)
      : target_(target), golden_(golden), comparable_(comparable) {}

  std::vector<ModulePair> align() && {
    const ModulePair models{target_.model(), golden_.model()};
    pair_inside(models);
    for (std::size_t i = 0; i < pairs_.size(); ++i) pair_inside(ModulePair(pairs_[i]));
    // Inner frames first, so that a stray module looks nearby before it looks further.
    const std::size_t framed = pairs_.size();
    for (std::size_t i = framed; i-- > 0;) pair_strays(ModulePair(pairs_[i]), kNearLevels);
    pair_strays(models, SIZE_MAX);
    return std::move(pairs_);
  }

 private:
  void pair_inside(const ModulePair& frame) {
    pair_inside(frame, kNearLevels);
    if (target_.has_unpaired_below(frame.target, kNearLevels) ||
        golden_.has_unpaired_below(frame.golden, kNearLevels))
      pair_inside(frame, SIZE_MAX);
  }

  void pair_inside(const ModulePair& frame, std::size_t levels) {
    for (std::size_t most_size = SIZE_MAX; most_size > 0;) {
      Positions targets = target_.unpaired_inside(frame.target, levels, false);
      Positions goldens = golden_.unpaired_inside(frame.golden, levels, false);
      std::erase_if(targets, [&](std::size_t i) { return target_[i].size > most_size; });
      std::erase_if(goldens, [&](std::size_t i) { return golden_[i].size > most_size; });
      const std::size_t least = std::min(least_size(target_, targets), least_size(golden_, goldens));
      std::erase_if(targets, [&](std::size_t i) { return target_[i].size < least; });
      std::erase_if(goldens, [&](std::size_t i) { return golden_[i].size < least; });
      if (!keep_outermost(hold_contests(frame, targets, goldens, kInsideFrame))) most_size = least - 1;
    }
  }

  void pair_strays(const ModulePair& frame, std::size_t levels) {
    const Positions targets = target_.unpaired_inside(frame.target, levels, true);
    const Positions goldens = golden_.unpaired_inside(frame.golden, levels, true);
    for (ModulePair& pair : hold_contests(frame, targets, goldens, kAcrossFrames)) keep(std::move(pair));
  }

  /// Very long lists, which are flat ones, are cut into parts that lie side by side.
  std::vector<ModulePair> hold_contests(const ModulePair& frame, const Positions& targets,
                                        const Positions& goldens, Bar bar) const {
    if (targets.empty() || goldens.empty()) return {};
    const std::size_t parts =
        (std::min(targets.size(), goldens.size()) + kMostContestants - 1) / kMostContestants;
    const auto part_of = [&](const Positions& all, std::size_t part) {
      return std::span(all).first((part + 1) * all.size() / parts).subspan(part * all.size() / parts);
    };
    std::vector<ModulePair> won;
    for (std::size_t part = 0; part < parts; ++part)
      hold_contest(frame, part_of(targets, part), part_of(goldens, part), bar, won);
    return won;
  }

  void hold_contest(const ModulePair& frame, std::span<const std::size_t> targets,
                    std::span<const std::size_t> goldens, Bar bar, std::vector<ModulePair>& won) const {
    const Frame around{target_[frame.target], golden_[frame.golden]};
    Contest contest(targets.size(), goldens.size());
    contest.fill([&](std::size_t row, std::size_t column) {
      return weigh(target_[targets[row]], golden_[goldens[column]], around, comparable_).total();
    });
    for (const Contest::Winner& winner : contest.winners(bar.in_order, bar.out_of_order)) {
      const Module& golden = golden_[goldens[winner.column]];
      const Module* rival = nullptr;
      for (std::size_t column = 0; column < goldens.size() && rival == nullptr; ++column) {
        const bool is_close =
            contest.at(winner.row, column) > contest.at(winner.row, winner.column) - kClearLead;
        if (is_close && are_rivals(golden, golden_[goldens[column]])) rival = &golden_[goldens[column]];
      }
      won.push_back({targets[winner.row], goldens[winner.column],
                     doubt_of(target_[targets[winner.row]], golden, rival, around)});
    }
  }

  /// A wrapper is no rival of what it wraps. Order rightly tells numbered layers apart, and any two modules
  /// with different inputs, as one of them usually needs what the other gives.
  static bool are_rivals(const Module& chosen, const Module& other) {
    if (!shares_tensor(chosen.inputs, other.inputs).value_or(true)) return false;
    if (dump::starts_with_fields(chosen.path, other.path) ||
        dump::starts_with_fields(other.path, chosen.path))
      return false;
    return dump::without_last_fields(chosen.path, 1) == dump::without_last_fields(other.path, 1) &&
           !(chosen.class_name == other.class_name && !chosen.is_leaf());
  }

  std::string doubt_of(const Module& target, const Module& golden, const Module* rival,
                       const Frame& around) const {
    if (rival != nullptr)
      return "doubtful: by order alone; " + std::string(dump::last_field(rival->path)) +
             " fits about as well";
    const bool weights_differ = comparable_.parameter_values && target.is_leaf() &&
                                parameter_distance(target, golden).value_or(0) > 3 * kRoundingDistance;
    if (weights_differ) return "doubtful: place and shapes fit, but the weights differ";
    return weigh(target, golden, around, comparable_).total() < kFirmPoints
               ? "doubtful: little but its place speaks for it"
               : "";
  }

  /// What is inside a kept pair is paired later, within it. Returns whether any was kept.
  bool keep_outermost(std::vector<ModulePair> won) {
    sort_stably(won, std::greater(), [&](const ModulePair& pair) {
      return target_[pair.target].size + golden_[pair.golden].size;
    });
    std::set<std::size_t> kept_targets;
    std::set<std::size_t> kept_goldens;
    for (ModulePair& pair : won) {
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
  Comparable comparable_;
  std::vector<ModulePair> pairs_;
};

/// The share of the smaller model's leaves for which the other has one with a result of the same size.
double share_of_common_sizes(const Outline& target, const Outline& golden) {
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

/// Sizes are products of a few small factors, so many recur in a run with another batch. If the first inputs
/// differ, it takes nearly all to show that the batch is the same.
bool have_same_sizes(const Outline& target, const Outline& golden) {
  const std::vector<TensorFacts>& a = target.front().inputs;
  const std::vector<TensorFacts>& b = golden.front().inputs;
  const bool start_alike = !a.empty() && !b.empty() && a.front().count == b.front().count;
  return share_of_common_sizes(target, golden) > (start_alike ? 0.4 : 0.8);
}

using Distance = std::optional<double> (*)(const Module&, const Module&);

/// Whether many of the leaves that shapes and order alone have paired agree in value too.
bool agree_when_paired(const Outline& target, const Outline& golden, const std::vector<ModulePair>& pairs,
                       Distance distance) {
  std::size_t known = 0;
  std::size_t agreeing = 0;
  for (const ModulePair& pair : pairs) {
    const std::optional<double> apart =
        target[pair.target].is_leaf() ? distance(target[pair.target], golden[pair.golden]) : std::nullopt;
    known += apart ? 1 : 0;
    agreeing += apart && *apart <= kRoundingDistance ? 1 : 0;
  }
  return 4 * agreeing > known;
}

/// Whether most leaves of the smaller model have one partner that is far nearer than any other, as chance
/// would not give them. This holds where order misleads, as when one side has only some of the layers.
bool stand_out(const Outline& smaller, const Outline& larger, Distance distance) {
  constexpr std::size_t kSample = 100;
  std::ptrdiff_t clear_less_unclear = 0;
  for (std::size_t i = 0; i < smaller.size(); i += 1 + smaller.size() / kSample) {
    std::vector<double> distances;
    for (const Module& other : larger) {
      const std::optional<double> apart =
          smaller[i].is_leaf() && other.is_leaf() ? distance(smaller[i], other) : std::nullopt;
      if (apart) distances.push_back(*apart);
    }
    if (distances.size() < 2) continue;
    std::ranges::partial_sort(distances, distances.begin() + 2);
    clear_less_unclear += distances[0] <= kRoundingDistance && 5 * distances[0] < distances[1] ? 1 : -1;
  }
  return clear_less_unclear > 0;
}

}  // namespace

std::vector<ModulePair> align_outlines(const Outline& target, const Outline& golden) {
  Comparable comparable{
      .parameter_shapes = target.back().parameter_count > 0 && golden.back().parameter_count > 0,
      .tensor_sizes = have_same_sizes(target, golden)};
  // Statistics of unrelated weights agree now and then by chance, so they count only once they are seen to be
  // related.
  const std::vector<ModulePair> by_structure = Aligner(target, golden, comparable).align();
  const auto are_related = [&](Distance distance) {
    return agree_when_paired(target, golden, by_structure, distance) ||
           (target.size() <= golden.size() ? stand_out(target, golden, distance)
                                           : stand_out(golden, target, distance));
  };
  comparable.parameter_values = are_related(parameter_distance);
  comparable.activation_values =
      (comparable.parameter_values || !comparable.parameter_shapes) && are_related(output_distance);
  if (!comparable.parameter_values && !comparable.activation_values)
    return revise(target, golden, by_structure, comparable);
  std::vector<ModulePair> by_values = Aligner(target, golden, comparable).align();
  follow_habits(target, golden, comparable, by_values);
  return revise(target, golden, by_values, comparable);
}

}  // namespace ascendtool::mapping
