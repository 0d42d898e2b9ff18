#include "accuracy/mapping/operators/pairing.h"

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

constexpr std::string_view kUntypedWarning =
    "some dumps give no type, so their bytes were compared as int8; name their type with --dtype";

}  // namespace

bool OperatorInfo::is_model_input() const {
  return type == "Data" || type == "AippData" || type == "RefData" || type == "Input";
}

std::string Row::tensor_name() const { return port ? port->name_in(operator_name) : operator_name; }

void Row::add_note(std::string_view text) {
  if (!note.empty() && !text.empty()) note += ',';
  note += text;
}

void Row::fail(Cause why, std::string_view text) {
  cause = why;
  measurement.reset();
  add_note(text);
}

void Row::fail(const FileError& error) {
  fail(Cause::kUnreadable, error.what());
  unreadable.push_back(error);
}

void TensorPair::set_target(StoredTensor tensor) {
  row.target_path = tensor.path;
  row.target_type = tensor.view.type;
  row.target_address = tensor.address;
  row.shape = tensor.view.shape;
  row.is_untyped = tensor.is_untyped;
  if (tensor.is_untyped) row.warnings.emplace_back(kUntypedWarning);
  if (tensor.skip_reason.empty()) {
    target = std::move(tensor);
  } else {
    row.fail(tensor.is_empty() ? Cause::kEmpty : Cause::kNoValues, tensor.skip_reason);
  }
}

void TensorPair::set_golden(StoredTensor tensor) {
  row.golden_path = tensor.path;
  row.golden_type = tensor.view.type;
  row.is_untyped = row.is_untyped || tensor.is_untyped;
  if (tensor.is_untyped) row.warnings.emplace_back(kUntypedWarning);
  row.lacks_output = row.lacks_output || (row.is_empty_output() && !tensor.is_empty());
  if (tensor.skip_reason.empty()) {
    golden = std::move(tensor);
  } else if (target && checked_element_count(tensor.view.shape) == 0) {
    row.fail(Cause::kShapesDiffer, fmt::format("shapes differ: {} from {} against the empty {}",
                                               shape_text(row.shape), row.target_path, tensor.path));
  } else if (target) {
    row.fail(Cause::kNoValues, fmt::format("{}: {}", tensor.path, tensor.skip_reason));
  }
}

void TensorPair::add_damage(const std::vector<FileError>& damage) {
  for (const FileError& error : damage) {
    if (error.path() != row.target_path && error.path() != row.golden_path) continue;
    if (row.cause != Cause::kUnreadable) row.note.clear();
    row.fail(error);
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

}  // namespace ascendtool::mapping
