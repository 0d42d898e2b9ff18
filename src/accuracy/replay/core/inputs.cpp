#include "accuracy/replay/core/inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "accuracy/dump/plain_files.h"
#include "base/text/text.h"

namespace ascendtool::replay {
namespace {

/// MindSpore, torch_npu and some of PyTorch's own calls have other names for the same arguments.
constexpr auto kOtherNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"x", "input"},
    {"input_x", "input"},
    {"self", "input"},
    {"hidden_states", "input"},
    {"batch1", "mat1"},
    {"batch2", "mat2"},
    {"axis", "dim"},
    {"keepdims", "keepdim"},
    {"keep_dims", "keepdim"},
    {"epsilon", "eps"},
    {"gamma", "weight"},
    {"embedding_table", "weight"},
});

std::optional<double> number_in(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  return parse_real(text);
}

std::int64_t integer_in(std::string_view text) {
  // No extent, stride or axis is larger, and the products of two such numbers cannot overflow.
  constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
  const std::optional<std::int64_t> integer = parse_integer(trim(text));
  if (!integer || *integer < -kLargest || *integer > kLargest) throw Misfit();
  return *integer;
}

}  // namespace

std::size_t Choices::pick(std::size_t count) {
  if (position_ == picks_.size()) picks_.push_back({0, count});
  const Pick& current = picks_[position_++];
  require_fit(current.taken < count);
  return current.taken;
}

bool Choices::advance() {
  position_ = 0;
  while (!picks_.empty() && ++picks_.back().taken >= picks_.back().count) picks_.pop_back();
  return !picks_.empty();
}

std::string argument_name(std::string_view key, std::string_view signature) {
  std::string_view name = key.substr(0, key.find('.'));
  const std::string_view rest = key.substr(name.size());
  if (const std::optional<std::int64_t> position = is_digits(name) ? parse_integer(name) : std::nullopt) {
    const std::vector<std::string_view> names = split(signature, ' ');
    if (*position >= std::ssize(names) || names[static_cast<std::size_t>(*position)] == "*") return "";
    name = names[static_cast<std::size_t>(*position)];
  }
  const auto* const other = std::ranges::find(kOtherNames, name, [](const auto& row) { return row.first; });
  return std::string(other == kOtherNames.end() ? name : other->second).append(rest);
}

Inputs::Inputs(const Call& call, std::string_view signature, Workers& its_workers)
    : workers(its_workers), hides_settings(call.hides_settings()) {
  const std::vector<std::string_view> names = split(signature, ' ');
  for (const Argument& argument : call.arguments) {
    std::string name = argument_name(argument.key, signature);
    // MindSpore's norms call their bias so, while addmm has a number of that name.
    if (name == "beta" && argument.is_tensor) name = "bias";
    if (std::ranges::count(names, std::string_view(name).substr(0, name.find('.'))) == 0) {
      require_fit(names.back() == "*" || name == "out");
    } else if (argument.is_tensor) {
      tensors_.emplace(std::move(name), open(argument.text));
    } else {
      texts_.emplace(std::move(name), argument.text);
    }
  }
  if (!call.gradient_path.empty()) gradient = open(call.gradient_path);
  output = open(call.output_path);
  if (!is_contiguous(output) || offset_at(output, 0) != 0) {
    require_fit(output.count() <= kMaxValuesHeld);
    output = dense_view(output.type, Storage(read_whole(output)), output.shape);
  }
}

TensorView Inputs::open(const std::string& path) {
  require_fit(!path.empty());
  StoredTensor stored = dump::read_plain_tensor(path);
  const ElementTraits& type = traits(stored.view.type);
  require_fit(stored.skip_reason.empty() && type.read_as == type.type);
  // An NPU may multiply float32 as HF32, which is as coarse as float16.
  rounding_ = std::max({rounding_, rounding_of(type.type), rounding_of(ElementType::kFloat16)});
  return std::move(stored.view);
}

bool Inputs::has(std::string_view name) const {
  return tensors_.contains(name) || texts_.contains(name) || texts_.contains(std::string(name) + ".0");
}

const TensorView* Inputs::find_tensor(std::string_view name) const {
  const auto found = tensors_.find(name);
  return found == tensors_.end() ? nullptr : &found->second;
}

const TensorView& Inputs::tensor(std::string_view name) const {
  const TensorView* const found = find_tensor(name);
  if (found == nullptr) throw Misfit();
  return *found;
}

TensorView Inputs::operand(std::string_view name) const {
  require_fit(has(name));
  return operand(name, 0);
}

TensorView Inputs::operand(std::string_view name, float otherwise) const {
  if (const TensorView* found = find_tensor(name)) return *found;
  return view_of_values(Values::Constant(1, static_cast<float>(number(name, otherwise))), {});
}

double Inputs::number(std::string_view name, double otherwise) const {
  if (!has(name)) return otherwise;
  const std::optional<double> value = number_in(word(name, ""));
  if (!value) throw Misfit();
  return *value;
}

std::string_view Inputs::word(std::string_view name, std::string_view otherwise) const {
  const auto found = texts_.find(name);
  return found == texts_.end() ? otherwise : found->second;
}

std::vector<std::int64_t> Inputs::integers(std::string_view name) const {
  require_fit(!tensors_.contains(name));
  std::vector<std::int64_t> list;
  // A torch.Size is one value, such as "[2,8]", while a tuple has an item for each element.
  std::string_view text = word(name, "");
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!text.empty()) std::ranges::transform(split(text, ','), std::back_inserter(list), integer_in);
  while (!(text = word(std::string(name) + "." + std::to_string(list.size()), "")).empty())
    list.push_back(integer_in(text));
  return list;
}

std::int64_t Inputs::integer(std::string_view name, std::int64_t otherwise) const {
  const std::vector<std::int64_t> list = integers(name);
  require_fit(list.size() <= 1);
  return list.empty() ? otherwise : list.front();
}

double Inputs::setting(std::string_view name, std::initializer_list<double> usual) const {
  if (has(name) || !hides_settings) return number(name, *usual.begin());
  return std::data(usual)[pick_setting(usual.size())];
}

}  // namespace ascendtool::replay
