#include "accuracy/compare/operators/omissions.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace ascendtool::compare::operators {
namespace {

using diagnosis::Omission;
using diagnosis::OmissionCause;
using mapping::Source;

constexpr OmissionCause kLayoutUnknown{GapKind::kUncompared, "the layout of {} cannot be converted"};
constexpr OmissionCause kUndecoded{GapKind::kUncompared, "the values of {} cannot be decoded or joined"};
constexpr OmissionCause kUntyped{GapKind::kUncompared, "the dump gives no type for {}"};

bool is_input_row(const Row& row) { return row.port && row.port->is_input(); }
bool is_compared(const Row& row) {
  return row.measurement && !row.measurement->is_all_nan && !row.is_untyped;
}

/// Says why a row that is not compared should have been, if it should.
std::optional<OmissionCause> cause_of(const Row& row) {
  switch (row.cause) {
    case Cause::kNone: return row.is_untyped ? kUntyped : diagnosis::kOnlyNan;
    case Cause::kNoDump: return diagnosis::kNotInTarget;
    case Cause::kNoGolden: return diagnosis::kNotInGolden;
    case Cause::kShapesDiffer: return diagnosis::kShapesDiffer;
    case Cause::kLayoutUnknown: return kLayoutUnknown;
    case Cause::kNoValues: return row.port ? std::optional(kUndecoded) : std::nullopt;
    case Cause::kEmpty: return row.lacks_output ? std::optional(diagnosis::kNoOutputInTarget) : std::nullopt;
    case Cause::kNeverDumped:
    case Cause::kNoOrigin:
    case Cause::kUnreadable: break;
  }
  return std::nullopt;
}

void add_row(const Row& row, std::vector<Omission>& omissions) {
  const std::optional<OmissionCause> cause = cause_of(row);
  if (!cause) return;
  const bool may_be_excused = cause->kind == GapKind::kUncompared;
  omissions.push_back({*cause, row.tensor_name(),
                       may_be_excused ? static_cast<diagnosis::StepIndex>(row.owner) : diagnosis::kNoStep});
}

/// Without a network, whatever one side has is expected of the other.
void add_unpaired(const Result& result, std::vector<Omission>& omissions) {
  bool has_output = false;
  std::optional<std::size_t> previous;
  for (const Row& row : result.rows) {
    has_output = has_output || row.is_output();
    const bool is_new_operator = std::exchange(previous, row.owner) != row.owner;
    if (row.lacks_output && is_new_operator) {
      omissions.push_back({diagnosis::kNoOutputInTarget, row.operator_name});
    } else if (!is_input_row(row) && !is_compared(row)) {
      add_row(row, omissions);
    }
  }
  if (!has_output && omissions.empty()) omissions.push_back({diagnosis::kNoOutputInTarget, "any operator"});
}

/// A network says which operators ran, and which of their outputs matter. An output counts as compared if the
/// same tensor was compared as another operator's input.
class NetworkOmissions {
 public:
  NetworkOmissions(const Result& result, std::vector<Omission>& omissions)
      : result_(result), operators_(result.subject.operators), omissions_(omissions) {
    for (const OperatorInfo& op : operators_)
      used_.insert(used_.end(), op.producers.begin(), op.producers.end());
    for (const Row& row : result.rows) {
      const std::optional<Source> tensor = is_input_row(row) ? row.source : output_of(row);
      if (tensor && is_compared(row)) compared_.push_back(*tensor);
      if (tensor && !is_input_row(row)) dumped_.push_back(*tensor);
    }
    for (std::vector<Source>* list : {&used_, &compared_, &dumped_}) std::ranges::sort(*list);
  }

  void add_all() {
    for (const OperatorInfo& op : operators_) {
      if (op.selected && op.lacks_dump) omissions_.push_back({diagnosis::kNotInTarget, op.name});
    }
    std::vector<bool> was_read(operators_.size());
    for (const Row& row : result_.rows) {
      if (row.port || row.cause == Cause::kNoValues) was_read[row.owner] = true;
      if (const std::optional<Source> output = output_of(row)) add_dumped_output(row, *output);
    }
    // A host array is only the first output of its operator.
    if (result_.subject.target_is_device) add_undumped_outputs(was_read);
  }

 private:
  static std::optional<Source> output_of(const Row& row) {
    if (!row.is_output()) return std::nullopt;
    return Source{row.owner, row.port->index};
  }

  static bool has(const std::vector<Source>& sorted, const Source& output) {
    return std::ranges::binary_search(sorted, output);
  }

  void add_dumped_output(const Row& row, const Source& output) {
    const OperatorInfo& op = operators_[output.op];
    // Kernels have further outputs that only training uses, and the original model has none of those.
    const bool matters = output.output == 0 || has(used_, output);
    if (has(compared_, output) || !matters || (op.inserted && !op.is_final)) return;
    if (row.cause == Cause::kEmpty && !op.has_golden_outputs) return;
    if (row.cause == Cause::kNoOrigin && op.is_final)
      omissions_.push_back({diagnosis::kFinalOutputAlone, op.name});
    add_row(row, omissions_);
  }

  void add_undumped_outputs(const std::vector<bool>& was_read) {
    std::optional<std::size_t> last_named;
    for (const Source& output : used_) {
      const OperatorInfo& op = operators_[output.op];
      const bool is_expected = was_read[output.op] && op.has_golden_outputs && (!op.inserted || op.is_final);
      if (!is_expected || has(dumped_, output) || has(compared_, output) || last_named == output.op) continue;
      omissions_.push_back({diagnosis::kNoOutputInTarget, op.name});
      last_named = output.op;
    }
  }

  const Result& result_;
  const std::vector<OperatorInfo>& operators_;
  std::vector<Omission>& omissions_;
  // These three are sorted lists of outputs.
  std::vector<Source> used_;
  std::vector<Source> compared_;
  std::vector<Source> dumped_;
};

}  // namespace

std::vector<Omission> find_omissions(const Result& result) {
  std::vector<FileError> unreadable;
  for (const Row& row : result.rows)
    unreadable.insert(unreadable.end(), row.unreadable.begin(), row.unreadable.end());
  std::vector<Omission> omissions;
  diagnosis::add_unreadable(unreadable, omissions);
  if (result.subject.paired_by == PairedBy::kNetwork) {
    NetworkOmissions(result, omissions).add_all();
  } else {
    add_unpaired(result, omissions);
  }
  for (const Gap& gap : result.subject.left_out) omissions.push_back({{gap.kind, "{}"}, gap.cause});
  return omissions;
}

}  // namespace ascendtool::compare::operators
