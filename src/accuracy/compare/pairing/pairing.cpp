#include "accuracy/compare/pairing/pairing.h"

#include "base/text/text.h"

namespace ascendtool::compare {

void TensorPair::set_target(StoredTensor tensor) {
  row.target_path = tensor.path;
  row.target_type = tensor.view.type;
  row.target_address = tensor.address;
  row.shape = tensor.view.shape;
  if (tensor.obstacle.empty()) {
    target = std::move(tensor);
  } else {
    row.fail(Cause::kNoValues, tensor.obstacle);
  }
}

void TensorPair::set_golden(StoredTensor tensor) {
  row.golden_path = tensor.path;
  row.golden_type = tensor.view.type;
  if (tensor.obstacle.empty()) {
    golden = std::move(tensor);
  } else if (target && checked_element_count(tensor.view.shape) == 0) {
    row.fail(Cause::kShapesDiffer, fmt::format("shapes differ: {} from {} against the empty {}",
                                               shape_text(row.shape), row.target_path, tensor.path));
  } else if (target) {
    row.fail(Cause::kNoValues, fmt::format("{}: {}", tensor.path, tensor.obstacle));
  }
}

void fail_unknown_operator(const std::string& name, const std::string& place,
                           const std::vector<OperatorInfo>& known) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const OperatorInfo& op : known) {
    // Users know an operator by its name in their model, which fusion has made part of a longer one.
    for (const std::string_view origin : split(op.origins, ',')) {
      if (origin == name) fail("-op: {} has no operator {}; it became part of {}", place, name, op.name);
    }
    names.push_back(op.name);
  }
  fail("-op: {} has no operator {}{}", place, name, suggest_nearest(name, names));
}

}  // namespace ascendtool::compare
