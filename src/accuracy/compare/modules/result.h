#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accuracy/compare/modules/request.h"
#include "accuracy/mapping/modules/mapping_use.h"
#include "accuracy/mapping/modules/matching.h"
#include "accuracy/metrics/closeness.h"
#include "ascendtool/compare.h"
#include "base/error.h"

namespace ascendtool::compare::modules {

using mapping::kNoNode;
using mapping::ModuleTree;
using mapping::Node;
using mapping::NodeId;
using mapping::NodeValues;

/// The first three in order of gravity.
enum class Status : std::uint8_t { kPass, kWarning, kError, kUnmatched };
std::string_view status_name(Status status);

/// Why an item does not pass.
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
};

struct ReasonTraits {
  Status status;
  std::string_view text;
};
/// By Reason.
std::span<const ReasonTraits> reason_table();

/// What came of reading a pair's two files.
struct TensorComparison {
  bool shapes_differ = false;
  bool is_single = false;                       ///< one element, which has no direction and no ratios
  std::optional<metrics::Closeness> closeness;  ///< none if the shapes differ or the target is empty
};

/// A target item with its partner.
struct ItemPair {
  const dump::Item* target = nullptr;
  const dump::Item* golden = nullptr;  ///< null if it has none
  NodeId golden_node = kNoNode;
  Status status = Status::kPass;
  std::uint16_t reasons = 0;                  ///< a bit for each Reason
  std::unique_ptr<TensorComparison> tensors;  ///< null unless both files were read

  void mark(Reason reason);
  bool has(Reason reason) const { return (reasons >> static_cast<unsigned>(reason) & 1U) != 0; }
  std::vector<std::string> reason_texts() const;
  bool is_of_tensors() const {
    return golden != nullptr && target->form->is_tensor() && golden->form->is_tensor();
  }
  bool is_of_floats() const { return is_of_tensors() && target->form->is_float && golden->form->is_float; }
};

struct NodeResult {
  /// One for each of the node's items. In the graph, none if the node is unmatched.
  std::vector<ItemPair> pairs;
  Status status = Status::kUnmatched;
  /// As the first divergence sees it; none if the node has no part in that.
  std::optional<double> error;
  bool jumps = false;
};

enum class OverflowLevel : std::uint8_t { kNone, kMedium, kHigh, kCritical };

/// A node at which the error rises.
struct Jump {
  NodeId node = kNoNode;
  std::string name;
  double error = 0;
  double earlier = 0;  ///< the largest before it
  std::string module;  ///< the name of the call that an API is inside, if any
  // The same two names for its partner.
  std::string golden_name;
  std::string golden_module;
};

/// What is kept of a result once its trees are gone.
struct Summary {
  std::optional<std::uint64_t> step;
  std::optional<std::uint64_t> rank;
  std::string rank_folder;
  std::string target_path;
  bool has_golden = false;

  std::array<std::size_t, 4> counts{};  ///< by Status: of nodes, or in the table of rows
  std::size_t compared = 0;
  std::size_t not_compared = 0;
  std::size_t unreadable_files = 0;
  // The first few layers without a partner, if there are any: "dense in ParallelAttention".
  std::string target_only;
  std::string golden_only;

  Verdict verdict = Verdict::kNone;
  double floor = 0;
  bool has_values = false;  ///< some node has an error, be it 0
  double largest_error = 0;
  std::optional<Jump> first_divergence;
  std::vector<Jump> suspects;
  std::optional<Jump> last_forward;
  /// The first target node to turn normal inputs into NaN or Inf, if that was looked for.
  std::optional<std::string> first_overflow;

  std::size_t count(Status status) const { return counts[static_cast<std::size_t>(status)]; }
  bool has_too_few_matches() const { return compared == 0 || compared < not_compared; }
  /// "step 2, rank 1"; empty if no folder names either.
  std::string label() const;
};

/// One dump against its golden.
struct Result {
  View view = View::kGraph;
  Summary summary;
  ModuleTree target;
  ModuleTree golden;  ///< empty if there is none
  mapping::Partners partners;
  std::vector<NodeResult> nodes;  ///< by target node
  NodeValues<OverflowLevel> target_overflow;
  NodeValues<OverflowLevel> golden_overflow;
  mapping::MappingUse mapping_use;  ///< if the user wrote a layer mapping
  std::vector<std::string> warnings;
  std::vector<FileError> unreadable;

  dump::DumpMode mode() const { return target.source.mode; }
  NodeResult& operator[](NodeId id) { return nodes[static_cast<std::size_t>(id)]; }
  const NodeResult& operator[](NodeId id) const { return nodes[static_cast<std::size_t>(id)]; }
};

/// The APIs whose results are arbitrary, or mere copies: they pass whatever they hold.
bool always_passes(const Node& node);

}  // namespace ascendtool::compare::modules
