#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/operators/row.h"
#include "base/parallel/job.h"
#include "base/report/completeness.h"
#include "tensor/align.h"

namespace ascendtool::mapping {

enum class PairedBy : std::uint8_t { kNetwork, kStem, kFileKey, kTwoFiles };

/// Says what one result is about.
struct Subject {
  PairedBy paired_by = PairedBy::kNetwork;
  std::string name;  ///< "device_model_step" in a batch, else empty
  std::string target_path;
  std::string golden_path;
  std::string network_path;
  std::vector<OperatorInfo> operators;  ///< in execution order

  bool target_is_device = false;
  bool golden_is_device = false;
  bool is_selection = false;  ///< -r or -s chose some operators only
  bool quantised = false;
  bool ordered_by_name = false;    ///< nothing told the execution order
  bool has_containers = false;     ///< the tensors have names inside their files
  bool is_checkpoint = false;      ///< the tensors are weights, so each is judged by itself
  bool is_kind_guessed = false;    ///< only the names of the tensors decided `is_checkpoint`
  std::vector<std::string> notes;  ///< sentences that say how the sides were paired

  /// Holds what the plan passed over, and so has no row. The first subject of a batch has that of all.
  std::vector<Gap> gaps;

  /// Holds the plain files that got no row, although they may hold a difference.
  std::vector<Gap> left_out;

  bool can_overflow() const { return target_is_device || paired_by != PairedBy::kNetwork; }
};

/// A row, and the tensors to measure for it. Where one is missing, the row says why.
struct TensorPair {
  Row row;
  std::optional<StoredTensor> target;
  std::optional<StoredTensor> golden;
  Origin origin;

  /// Each of these also copies the tensor's path and type into the row.
  void set_target(StoredTensor tensor);
  void set_golden(StoredTensor tensor);
  /// Fails the row if the file of its target or its golden is among these.
  void add_damage(const std::vector<FileError>& damage);
};

struct ViewPair {
  TensorView target;
  TensorView golden;
};

/// The message that nothing was compared lists these names for each side.
struct SideNames {
  std::vector<std::string> expected;
  std::vector<std::string> found;
};

/// Says which tensor goes with which. Its items are independent, and in the order of the result's rows.
class Pairing {
 public:
  using Visitor = std::function<void(TensorPair&)>;

  Pairing() = default;
  Pairing(const Pairing&) = delete;
  Pairing& operator=(const Pairing&) = delete;
  virtual ~Pairing() = default;

  virtual std::size_t size() const = 0;
  /// Returns those of an item's files that are known without opening any.
  virtual std::vector<std::string> main_files(std::size_t item) const = 0;
  /// Opens the files of one item and hands over its rows in order. It is safe on any thread.
  virtual void visit(std::size_t item, const Visitor& visitor) const = 0;

  /// Opens an item of plain files, whatever the shapes of its sides. Returns nothing if a side has no values.
  virtual std::optional<ViewPair> open_as_stored(std::size_t /*item*/) const { return std::nullopt; }

  virtual SideNames target_names() const = 0;
  virtual SideNames golden_names() const = 0;

  Subject subject;
};

using Pairings = std::vector<std::unique_ptr<Pairing>>;

/// Tells the kind of comparison from the options and from what the paths hold. Returns one pairing, or in
/// batch mode one for each model and device. Throws an Error.
Pairings plan_pairings(const PairingRequest& request, Job& job);

/// Throws the Error for -op with a name that is none of `known`.
[[noreturn]] void fail_unknown_operator(const std::string& name, const std::string& place,
                                        const std::vector<OperatorInfo>& known);

}  // namespace ascendtool::mapping
