// This file finds the tensors that the model was fed, by the user or by its own sampling.

#include <algorithm>
#include <cmath>

#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/tensor_files.h"
#include "accuracy/compare/modules/tensor_sources.h"
#include "base/text/text.h"
#include "tensor/range_reader.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Comparison;
using diagnosis::Pair;
using diagnosis::Role;
using diagnosis::Step;
using diagnosis::StepIndex;
using dump::Item;

/// Flat token ids do not show their sequences, but positions that do not start at 0 show that those go on.
std::optional<bool> has_later_positions(const Node& call, const Item& tokens) {
  for (const Item& item : call.items) {
    const dump::ItemForm& form = *item.form;
    if (&item != &tokens && form.group == dump::ItemGroup::kInput && form.is_tensor() && !form.is_float &&
        form.shape == tokens.form->shape)
      return item[dump::Statistic::kMin] > 0;
  }
  return std::nullopt;
}

/// With a cache, a step of generation gets one token for each sequence. Without, it gets one more in each
/// call. `number` counts the calls since the prompt, if they are all in one dump.
bool continues_generation(const Node& call, const Item& tokens, std::int64_t prompt_length,
                          std::optional<std::int64_t> number) {
  const std::int64_t length = tokens.form->width();
  if (length == 1 || length - prompt_length == number) return true;
  return tokens.form->extents.size() == 1 && length < prompt_length &&
         has_later_positions(call, tokens).value_or(number.has_value());
}

std::vector<double> read_values(const TensorView& view, std::int64_t first, std::int64_t count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  RangeReader(view).read(first, values);
  return values;
}

/// Returns whether chance would hardly ever draw a token that scores so low.
bool is_unlikely_token(std::span<const double> scores, double token) {
  constexpr double kUnlikely = 1e-3;
  if (!(token >= 0 && token < static_cast<double>(scores.size()))) return false;
  const double best = std::ranges::max(scores);
  double total = 0;
  double tail = 0;
  for (const double score : scores) {
    total += std::exp(score - best);
    tail += score <= scores[static_cast<std::size_t>(token)] ? std::exp(score - best) : 0;
  }
  return tail < kUnlikely * total;
}

/// `scores` has the shape [batch, sequence, vocabulary], and `tokens` one token for each sequence.
bool has_unlikely_token(const TensorView& scores, const TensorView& tokens) {
  if (scores.shape.size() != 3 || scores.shape[0] != tokens.count() || scores.count() == 0) return false;
  const std::vector<double> chosen = read_values(tokens, 0, tokens.count());
  const std::int64_t width = scores.shape[2];
  for (std::int64_t i = 0; i < tokens.count(); ++i) {
    if (is_unlikely_token(read_values(scores, ((i + 1) * scores.shape[1] - 1) * width, width),
                          chosen[static_cast<std::size_t>(i)]))
      return true;
  }
  return false;
}

/// Returns whether one side has a mask that hides something, and the other side has None for it.
bool is_mask_against_none(const ItemPair& items) {
  if (items.golden == nullptr || !contains(items.target->form->suffix, "mask")) return false;
  const auto hides = [](const Item* item) {
    return !item->form->is_float && (*item)[dump::Statistic::kMin] == 0;
  };
  const auto is_none = [](const Item* item) { return item->form->kind == dump::ItemKind::kNull; };
  return (hides(items.target) && is_none(items.golden)) || (hides(items.golden) && is_none(items.target));
}

/// Rounding hardly moves the mean of many values.
bool has_other_mean(const ItemPair& items) {
  constexpr double kRounding = 0x1p-7;
  const auto of_golden = [&](dump::Statistic statistic) { return (*items.golden)[statistic].value_or(NAN); };
  const double count = items.golden->form->count;
  const double usual = of_golden(dump::Statistic::kNorm) / std::sqrt(count);
  const double mean = of_golden(dump::Statistic::kMean);
  return std::fabs((*items.target)[dump::Statistic::kMean].value_or(NAN) - mean) >
         kRounding * (std::fabs(mean) + usual * (0.125 + 4 / std::sqrt(count)));
}

class InputFinder {
 public:
  InputFinder(const Result& result, Comparison& comparison)
      : result_(result), comparison_(comparison), has_modules_(result.target.has_modules()) {}

  void visit(StepIndex index) {
    const Step& step = comparison_.steps[index];
    const Node& node = result_.target[node_id(step)];
    has_sampled_ =
        has_sampled_ || node.parts.class_name == "argmax" || node.parts.class_name == "multinomial";
    if (!node.has_entry || step.is_gradient) return;
    if (comparison_.from_statistics && !lookup_ && mapping::looks_up_rows(node)) lookup_ = index;
    if (node.parent != kNoNode && result_.target[node.parent].has_entry) return;

    const std::vector<ItemPair>& items = result_[node_id(step)].pairs;
    const Item* const main = node.first_tensor(dump::ItemGroup::kInput);
    for (std::size_t i = 0; i < items.size(); ++i) {
      Pair& pair = comparison_.pairs[step.first_pair + i];
      if (pair.role != Role::kInput || items[i].is_ignored) continue;
      if (may_be_first_call(node)) add_plain_difference(items[i], items[i].target == main, pair);
      if (!pair.error) continue;
      mark(node, items[i], pair);
      if (items[i].target == main && pair.is_discrete && pair.is_fed()) follow_tokens(pair);
    }
    start_of_call_ = index + 1;
    if (node.is_forward_module()) last_module_ = &node;
    lookup_.reset();
  }

 private:
  /// In a dump with modules, the APIs before the model only prepare its data, and each side may do that in
  /// its own way.
  bool may_be_first_call(const Node& node) const {
    if (node.parts.is_api) return !has_modules_ && (model_ == nullptr || model_ == &node);
    return model_ == nullptr || model_ == &node || model_->parts.is_api;
  }

  /// Data of another length, or a missing mask, leaves nothing to measure.
  void add_plain_difference(const ItemPair& items, bool is_main, Pair& pair) const {
    const bool is_port = result_.conventions.is_port;
    const bool has_other_size = items.is_of_tensors() && items.shapes == mapping::ShapeRelation::kDifferent &&
                                items.target->form->is_float == items.golden->form->is_float &&
                                items.target->form->count != items.golden->form->count;
    if (result_.target.source.is_merged ||
        !(has_other_size ? is_main : !is_port && is_mask_against_none(items)))
      return;
    pair.error = 1;
    pair.is_discrete = !items.is_of_floats();
    pair.has_other_size = has_other_size;
  }

  /// The model is the first call with inputs that no module encloses. Its later calls get other micro
  /// batches, or in generation the tokens that were sampled since.
  void mark(const Node& node, const ItemPair& items, Pair& pair) {
    if (has_sampled_ && node.parts.class_name == "embedding") pair.is_sampled_token = pair.is_discrete;
    if (node.parts.is_api && model_ != nullptr && model_ != &node) return;
    if (model_ == nullptr ||
        (model_->parts.is_api && !node.parts.is_api && (!node.children.empty() || pair.is_discrete)))
      model_ = &node;
    if (node.parts.stem != model_->parts.stem) return;
    pair.is_sampled_token = pair.is_discrete && items.target == node.first_tensor(dump::ItemGroup::kInput) &&
                            is_decode_step(node, *items.target) &&
                            !(pair.error > 0 && was_sampled_wrongly(items));
    pair.is_model_input = !pair.is_sampled_token && (&node == model_ || pair.is_discrete);
  }

  bool is_decode_step(const Node& call, const Item& tokens) const {
    // A server dumps each step of generation as a step of its own.
    if (const std::optional<EarlierStep>& earlier = result_.earlier_step; &call == model_)
      return earlier && earlier->prompt_length > 1 &&
             continues_generation(call, tokens, earlier->prompt_length, std::nullopt);
    const Item* const prompt = mapping::ItemFinder(*model_).find(tokens.form->suffix);
    return prompt == nullptr ||
           continues_generation(call, tokens, prompt->form->width(), parse_integer(call.parts.call));
  }

  /// The scores are what the last module before this call returned.
  bool was_sampled_wrongly(const ItemPair& tokens) const {
    const Item* const scores =
        last_module_ == nullptr ? nullptr : last_module_->first_tensor(dump::ItemGroup::kOutput);
    if (scores == nullptr || !scores->form->is_float || !tokens.tensors) return false;
    try {
      const auto view_of = [&](const Item& item) {
        return open_source(source_of(result_.target, item, nullptr)).view;
      };
      return has_unlikely_token(view_of(*scores), view_of(*tokens.target));
    } catch (const FileError&) {
      return false;  // Measuring the pair has reported the file.
    }
  }

  void follow_tokens(Pair& tokens) {
    if (tokens.is_sampled_token) comparison_.decode_starts.push_back(start_of_call_);
    if (lookup_ && tokens.error == 0) infer_other_tokens(comparison_.steps[*lookup_], tokens);
  }

  /// Other token ids often have the same extremes, which is all that statistics keep of integers. But an
  /// equal table gives equal rows for equal ids. A table that is scaled gives a gain.
  void infer_other_tokens(const Step& lookup, Pair& tokens) {
    constexpr double kLeastError = 0.01;
    const std::span<const Pair> pairs = comparison_.pairs_of(lookup);
    const auto with_role = [&](Role role) { return std::ranges::find(pairs, role, &Pair::role); };
    const auto table = with_role(Role::kParameter);
    const auto rows = with_role(Role::kOutput);
    if (rows == pairs.end() || with_role(Role::kInput)->error > 0 || !table->error ||
        table->error > table->weight_limit || !std::isfinite(rows->error.value_or(NAN)) ||
        rows->has_other_size)
      return;
    const ItemPair& items = result_[node_id(lookup)].pairs[static_cast<std::size_t>(rows - pairs.begin())];
    const bool is_gain = rows->shape.extremes_drift < rows->shape.norm_change / 4;
    if (is_gain || (rows->error <= std::max(kLeastError, 2 * *table->error) && !has_other_mean(items)))
      return;
    tokens.error = std::max(kLeastError, rows->error.value_or(0));
    tokens.is_inferred = true;
  }

  const Result& result_;
  Comparison& comparison_;
  bool has_modules_;
  const Node* model_ = nullptr;
  const Node* last_module_ = nullptr;
  bool has_sampled_ = false;  // whether a call so far could have chosen a token
  // These belong to the outermost call that is running.
  StepIndex start_of_call_ = 0;
  std::optional<StepIndex> lookup_;
};

std::string first_differing_element(const diagnosis::OpenPair& open) {
  constexpr std::int64_t kMaxSearched = 1 << 22;
  const std::int64_t count = std::min(open.elements, kMaxSearched);
  const std::vector<double> own = read_values(open.tensors.target.view, 0, count);
  const std::vector<double> other = read_values(open.tensors.golden.view, 0, count);
  const auto [value, golden_value] = std::ranges::mismatch(own, other);
  if (value == own.end()) return "";
  const std::string place = own.size() == 1 ? "" : fmt::format("element {} is ", value - own.begin());
  return fmt::format("{}{} in the target and {} in the golden", place, *value, *golden_value);
}

}  // namespace

void mark_model_inputs(const Result& result, Comparison& comparison) {
  InputFinder finder(result, comparison);
  for (StepIndex step = 0; step < comparison.steps.size(); ++step) finder.visit(step);
}

std::string describe_differing_input(const Result& result, NodeId id, const ItemPair& items,
                                     const Pair& pair) {
  if (pair.is_inferred)
    return "the statistics of the token ids agree, but an equal embedding table gives other rows for them";
  if (pair.has_other_size || !items.is_of_tensors())
    return fmt::format("it is {} in the target and {} in the golden", describe_item(items.target),
                       describe_item(items.golden));
  if (!pair.is_discrete) return "";
  if (items.target->form->count == 1 && (*items.target)[dump::Statistic::kMax]) {
    return fmt::format("{} in the target and {} in the golden",
                       (*items.target)[dump::Statistic::kMax].value_or(0),
                       (*items.golden)[dump::Statistic::kMax].value_or(0));
  }
  try {
    const std::optional<diagnosis::OpenPair> open = open_tensor_files(result, id, items);
    return open ? first_differing_element(*open) : "";
  } catch (const FileError&) {
    return "";  // The verdict stands without this detail.
  }
}

}  // namespace ascendtool::compare::modules
