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

// How the operators of a compiled network relate to the model that it was compiled from.

namespace ascendtool::mapping {

/// An output of an operator on the golden side.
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
  std::vector<Input> inputs;  ///< in the order of a dump's inputs
  std::vector<Output> outputs;

  /// The operators of the golden side that it stands for. Empty if the compiler inserted it.
  std::vector<std::string> origins;
  bool states_origins = false;  ///< otherwise it is its own origin
  bool inserted = false;
  /// A part of one original operator whose outputs that model does not have.
  bool inner = false;
  /// It works on quantised values, which the golden side does not have.
  bool filtered = false;
  std::string l1_group;
  std::string default_golden;  ///< the name for an output that gives none
  std::size_t group = 0;
};

/// Operators that together stand for the same origins, or that were fused in the L1 buffer.
struct Group {
  std::vector<std::size_t> members;  ///< in file order
  bool is_l1 = false;
};

class Network {
 public:
  /// Unless `keep_slices`, the shards of an operator that was cut by hand become that operator.
  Network(const model::Model& model, bool keep_slices);

  /// In file order.
  const std::vector<Operator>& operators() const { return operators_; }
  const std::vector<Group>& groups() const { return groups_; }
  /// Positions in `operators()`, by sequence.
  const std::vector<std::size_t>& execution_order() const { return execution_order_; }
  std::optional<std::size_t> find(std::string_view name) const;

  /// Any output, also one that the file does not describe.
  Output output(std::size_t op, std::int64_t index) const;

  /// Points the network at another golden side than the model that it was compiled from.
  void rename_origins(const std::function<std::vector<std::string>(const std::vector<std::string>&)>& origins,
                      std::function<GoldenName(const GoldenName&)> outputs);
  /// Forms the groups anew, from the origins alone.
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
/// On the calling thread alone.
Network read_network(const std::string& path, bool keep_slices);

/// The golden tensor for an output, looking through the casts and layout changes that have none of their own.
/// Nothing if the golden side has no such tensor.
std::optional<Output> find_golden(const Network& network, std::size_t op, std::int64_t output,
                                  const std::function<bool(std::string_view name)>& has_golden_file);

}  // namespace ascendtool::mapping
