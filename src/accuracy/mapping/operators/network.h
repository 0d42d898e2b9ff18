#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/parallel/workers.h"
#include "model/model.h"
#include "tensor/align.h"

// A Network relates the operators of a compiled network to the model that it was compiled from.

namespace ascendtool::mapping {

/// Names an output of an operator on the golden side.
struct GoldenName {
  std::string name;  ///< empty if there is none
  std::int64_t output = 0;

  bool operator==(const GoldenName&) const = default;
};

struct Output {
  GoldenName golden;
  Origin origin;
  std::string data_type;
};

struct Input {
  std::string producer_name;
  std::int64_t output = 0;
  std::optional<std::size_t> producer;  ///< none if the network has no such operator
};

struct Operator {
  std::string name;
  std::string type;
  std::int64_t sequence = 0;
  std::size_t graph = 0;      ///< the position of its graph in the file; the root graph is 0
  bool has_no_task = false;   ///< the compiler has marked it as launching no task
  std::vector<Input> inputs;  ///< in the order of a dump's inputs
  std::vector<Output> outputs;

  /// These are the golden operators that it replaces. There are none if the compiler inserted it.
  std::vector<std::string> origins;
  bool states_origins = false;  ///< If this is false, the operator is its own origin.
  bool inserted = false;
  /// It is one part of an original operator, and the original model does not have its outputs.
  bool inner = false;
  /// It works on quantised values, which the golden side does not have.
  bool filtered = false;
  std::string l1_group;
  std::string default_golden;  ///< the golden name for an output that states none
  std::size_t group = 0;
};

/// The operators of a group together replace the same origins, or were fused in the L1 buffer.
struct Group {
  std::vector<std::size_t> members;  ///< in file order
  bool is_l1 = false;
};

class Network {
 public:
  /// Unless `keep_slices` is set, the shards of a manually sharded operator become one operator.
  Network(const model::Model& model, bool keep_slices);

  /// Returns the operators in the order of the file.
  const std::vector<Operator>& operators() const { return operators_; }
  const std::vector<Group>& groups() const { return groups_; }
  /// Returns positions in `operators()`, ordered by their sequence numbers.
  const std::vector<std::size_t>& execution_order() const { return execution_order_; }
  std::optional<std::size_t> find(std::string_view name) const;

  /// Returns any output, even one that the file does not describe.
  Output output(std::size_t op, std::int64_t index) const;

  /// Renames the origins, for golden data that does not come from the model that the network was compiled
  /// from.
  void rename_origins(const std::function<std::vector<std::string>(const std::vector<std::string>&)>& origins,
                      std::function<GoldenName(const GoldenName&)> outputs);
  /// Forms the groups again, using only the origins.
  void regroup_without_l1();

 private:
  void link_inputs();
  void form_groups();
  void set_default_goldens();

  std::vector<Operator> operators_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<Group> groups_;
  std::vector<std::size_t> execution_order_;
  std::function<GoldenName(const GoldenName&)> rename_output_;
};

/// Throws a FileError.
Network read_network(const std::string& path, bool keep_slices, Workers& workers);

/// Finds the golden tensor for an output. It skips the casts and layout changes that have no golden of their
/// own. Returns nothing if the golden side has no such tensor.
std::optional<Output> find_golden(const Network& network, std::size_t op, std::int64_t output,
                                  const std::function<bool(std::string_view name)>& has_golden_file);

}  // namespace ascendtool::mapping
