#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "accuracy/compare/modules/request.h"
#include "accuracy/diagnosis/diagnosis.h"
#include "accuracy/mapping/modules/matcher.h"
#include "accuracy/metrics/closeness.h"
#include "base/error.h"

namespace ascendtool::compare::modules {

using mapping::kNoNode;
using mapping::ModuleTree;
using mapping::Node;
using mapping::NodeId;
using mapping::NodeValues;

/// The first three are in order of severity.
enum class Status : std::uint8_t { kPass, kWarning, kError, kUnmatched };
std::string_view status_name(Status status);

/// Says why an item does not pass.
enum class Reason : std::uint8_t {
  kNoPartner,
  kOneIsNull,
  kChecksum,
  kNotFinite,
  kDtype,
  kShape,
  kRequiresGrad,
  kValue,
  kNormJumps,
  kNormGrows,
  kRatioFalls,
  kCosineFalls,
  kUnreadable,
  kNoValues,
  kFailsReplay,
  kMayFailReplay,
  kStartsHere,
  kOtherLayout,
  kPadded,
  kComparedTogether,
  kOtherCall,
};

struct ReasonTraits {
  std::string_view name;  ///< by which the graph page refers to it
  Status status;
  std::string_view text;
};
/// Returns a row for each Reason, in the same order.
std::span<const ReasonTraits> reason_table();

/// Holds what was measured in a pair's two files.
struct TensorComparison {
  bool shapes_differ = false;
  bool is_single = false;                       ///< one element has no cosine and no ratios
  std::optional<metrics::Closeness> closeness;  ///< empty if the shapes differ or the target is empty
  std::optional<replay::QuantisedWeightError> dequantised;
};

/// A matched item, with what was found about it.
struct ItemPair : mapping::ItemMatch {
  Status status = Status::kPass;
  bool is_ignored = false;                    ///< it may hold anything, so nothing judges it
  std::uint32_t reasons = 0;                  ///< a bit for each Reason
  std::unique_ptr<TensorComparison> tensors;  ///< null unless both files were read

  void mark(Reason reason);
  /// Adds a reason, and leaves the status as msprobe's rules have it.
  void note(Reason reason) { reasons |= 1U << static_cast<unsigned>(reason); }
  bool has(Reason reason) const { return (reasons >> static_cast<unsigned>(reason) & 1U) != 0; }
  std::vector<std::string> reason_texts() const;
  /// msprobe's rules may pass the very tensor at which the error starts. No page or workbook shows it so.
  Status shown_status() const {
    return has(Reason::kStartsHere) || has(Reason::kFailsReplay) ? Status::kError : status;
  }
  bool is_of_tensors() const {
    return golden != nullptr && target->form->is_tensor() && golden->form->is_tensor();
  }
  bool is_tensor_result() const { return is_of_tensors() && target->form->is_result(); }
  bool is_of_floats() const { return is_of_tensors() && target->form->is_float && golden->form->is_float; }
};

struct NodeResult {
  /// There is one for each of the node's items, except that an unmatched node of the graph has none.
  std::vector<ItemPair> pairs;
  Status status = Status::kUnmatched;
  std::optional<double> error;  ///< as the locator sees it; empty if the node has no tensor to judge
  double jump_limit = 0;        ///< in another precision, the rules for outputs apply only above this error

  bool is_shifted = false;  ///< as in diagnosis::Step
  bool is_accused = false;  ///< it is the first divergence, or fails its replay

  bool jumps() const { return error > jump_limit; }
  Status shown_status() const { return is_accused ? Status::kError : status; }
};

enum class OverflowLevel : std::uint8_t { kNone, kMedium, kHigh, kCritical };

/// The target's dtype and the golden's, in their plain spelling.
using Dtypes = std::pair<std::string_view, std::string_view>;

/// Says which dump of a run is meant. A number is empty if no folder names it.
struct DumpNumbers {
  std::optional<std::uint64_t> step;
  std::optional<std::uint64_t> rank;

  auto operator<=>(const DumpNumbers&) const = default;
  /// Returns a text such as "step 2, rank 1", which may be empty.
  std::string label() const;
};

/// Says where a run first shows an error or a NaN.
struct Onset {
  std::string node;
  std::size_t position = 0;    ///< in the order in which the calls ended
  bool is_received = false;    ///< it came in from outside the rank, or may have
  bool hides_calls = false;    ///< it is a module whose own code may have communicated, unseen
  bool has_own_cause = false;  ///< the rank's own weights or arguments explain it
};

/// Counts the pairs of tensors whose shapes differ.
struct ShapeCounts {
  std::size_t other_layout = 0;
  std::vector<mapping::Padding> paddings;
  /// These are the results in a tensor dump that were compared by their statistics alone.
  std::size_t estimated = 0;
  std::string first_estimated;
};

/// The summary is what is kept of a result once its trees are gone.
struct Summary : DumpNumbers {
  std::string rank_folder;
  std::string target_path;
  bool has_golden = false;

  std::array<std::size_t, 4> counts{};          ///< by Status; of nodes, or in the table of rows
  std::map<Reason, std::size_t> error_reasons;  ///< counts the items that have each
  bool named_node_passes = false;               ///< the first divergence has the status `pass`
  std::size_t unreadable_files = 0;
  // These name the first few layers without a partner, such as "dense in ParallelAttention".
  std::string target_only;
  std::string golden_only;

  /// Its lists by step are empty, since the nodes hold those values. A Finding's `id` is a target node.
  diagnosis::Diagnosis diagnosis;
  std::string diverging_path;    ///< of the diverging module, or of the one that called the diverging API
  std::string diverging_module;  ///< "path (Class)" of the module that called the diverging API
  diagnosis::StepLabel diverging_partner;    ///< the golden of the first divergence
  std::vector<std::string> suspect_modules;  ///< for each suspect, the module to dump as tensors
  ShapeCounts shapes;
  std::optional<Onset> error_onset;
  bool is_overflow_checked = false;
  std::optional<Onset> overflow_onset;  ///< the first target node to turn normal inputs into NaN or Inf

  std::size_t count(Status status) const { return counts[static_cast<std::size_t>(status)]; }
  std::size_t compared() const { return diagnosis.coverage.checked; }
  std::size_t not_compared() const { return diagnosis.coverage.total - compared(); }
  /// Returns whether there is a verdict, which takes a golden or a replay.
  bool is_judged() const { return has_golden || diagnosis.replays; }
  bool has_too_few_matches() const { return diagnosis.coverage.is_thin(); }
};

/// A fused layer has `groups` equal groups of features, each with a piece of every part in this order.
struct PartLayout {
  std::vector<std::size_t> order;
  std::int64_t groups = 1;
  std::optional<std::size_t> worst_part;  ///< set if one differs far more than the others
};

/// Holds what the step before, on the same rank, says about a dump. That step had no divergence.
struct EarlierStep {
  std::uint64_t number = 0;
  double largest_error = 0;
  std::optional<double> gradient_error;  ///< the largest, if it has gradients
  // These describe the generation that it began or went on with.
  std::int64_t prompt_length = 0;
  std::size_t decode_steps = 0;
  bool have_tokens_parted = false;
};

/// One dump against its golden.
struct Result : mapping::TreePair {
  View view = View::kGraph;
  Summary summary;

  std::vector<NodeResult> nodes;  ///< by target node
  NodeValues<OverflowLevel> target_overflow;
  NodeValues<OverflowLevel> golden_overflow;
  /// It is set if most floats differ in their dtype, which is then taken to be on purpose.
  std::optional<Dtypes> intended_dtypes;
  std::vector<FileError> unreadable;
  std::map<std::string_view, PartLayout> part_layouts;  ///< by the path of the joined node
  std::unordered_set<const dump::Item*> masked;         ///< the target's masks, if overflows are looked for
  std::optional<EarlierStep> earlier_step;
  std::optional<EarlierStep> for_next_step;
  std::optional<diagnosis::ReplayCoverage> replay_coverage;
  std::unordered_map<const dump::Item*, replay::Judgement> replays;  ///< by the target's tensor

  /// Returns null unless the call that made this tensor was replayed.
  const replay::Judgement* replay_of(const dump::Item& item) const {
    const auto found = replays.find(&item);
    return found == replays.end() ? nullptr : &found->second;
  }
  /// Returns the worst replay of a node's results, and of those of the APIs that it calls. It may be null.
  const replay::Judgement* replay_inside(NodeId id) const;
  NodeResult& operator[](NodeId id) { return nodes[static_cast<std::size_t>(id)]; }
  const NodeResult& operator[](NodeId id) const { return nodes[static_cast<std::size_t>(id)]; }
};

/// Returns the module that called an API. It is null for any other node, and for an API outside all modules.
const Node* module_around(const ModuleTree& tree, NodeId id);

}  // namespace ascendtool::compare::modules
