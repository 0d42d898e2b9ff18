#include "support/small_transformer.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace ascendtool::test {
namespace {

constexpr std::int64_t kHidden = 16;
constexpr std::int64_t kVocabulary = 64;
constexpr ElementType kFloat = ElementType::kFloat32;
using Parts = std::array<Array, 3>;

std::size_t part_named(char letter) { return std::string_view("qkv").find(letter); }

/// Returns the part and the row of it that a row of a fused weight holds.
std::pair<std::size_t, std::int64_t> source_of_row(const FusedOrder& order, std::int64_t row) {
  const std::int64_t piece = kHidden / order.groups;
  return {part_named(order.parts[static_cast<std::size_t>(row / piece % 3)]),
          row / (3 * piece) * piece + row % piece};
}

Array fused_weight(const Parts& parts, const FusedOrder& order) {
  const auto element = [&](std::int64_t i) {
    const auto [part, row] = source_of_row(order, i / kHidden);
    return parts.at(part)[row * kHidden + i % kHidden];
  };
  return array_of({3 * kHidden, kHidden}, element, kFloat);
}

Parts split_output(const Array& fused, const FusedOrder& order, const Array& like) {
  Parts parts{like, like, like};
  for (std::int64_t i = 0; i < std::ssize(fused.values); ++i) {
    const auto [part, row] = source_of_row(order, i % (3 * kHidden));
    parts.at(part).values[static_cast<std::size_t>(i / (3 * kHidden) * kHidden + row)] = fused[i];
  }
  return parts;
}

Array sum_of(const Array& first, const Array& second) {
  return first.changed([&](std::int64_t i, double value) { return value + second[i]; });
}

/// Computes with the batch first, and changes the layout only in what it dumps.
class TransformerRun {
 public:
  explicit TransformerRun(const TransformerStyle& style) : style_(style) {}

  std::vector<TensorCall> run() && {
    const Array table = padded(random_weight(kVocabulary, 1));
    const Array ids = array_of(
        {style_.batch, style_.length},
        [](std::int64_t i) { return static_cast<double>(i * 7 % kVocabulary); }, ElementType::kInt64);
    Array hidden = array_of(
        {style_.batch, style_.length, kHidden},
        [&](std::int64_t i) {
          return table[static_cast<std::int64_t>(ids[i / kHidden]) * kHidden + i % kHidden];
        },
        kFloat);
    Array given_ids = ids;
    if (style_.layout == TokenLayout::kFlat) given_ids.shape = {style_.batch * style_.length};
    calls_.push_back(
        {"Module.embed.Table.forward.0", "", {given_ids}, {laid_out(hidden)}, {{"weight", table}}});
    std::vector<Array> terms{hidden};
    for (const char* path : {"layers.0", "layers.1"}) terms = layer(path, terms);
    const Array normed = norm("last_norm", "", terms);
    const Array head = padded(random_weight(kVocabulary, 0.25));
    linear("head", "", normed, style_.has_tied_head ? table : head);
    return std::move(calls_);
  }

 private:
  Array random_weight(std::int64_t rows, double size) {
    return random_array(dice_, {rows, kHidden}, kFloat).changed([&](std::int64_t, double value) {
      return size * value;
    });
  }

  Array padded(const Array& weight) const {
    return array_of(
        {style_.vocabulary, kHidden},
        [&](std::int64_t i) { return i < kVocabulary * kHidden ? weight[i] : 0; }, kFloat);
  }

  Array laid_out(const Array& tensor) const {
    const std::int64_t width = tensor.shape.back();
    const auto swapped = [&](std::int64_t i) {
      const std::int64_t token = i / width;
      return tensor[(token % style_.batch * style_.length + token / style_.batch) * width + i % width];
    };
    const bool is_swapped =
        style_.layout == TokenLayout::kSequenceFirst || style_.layout == TokenLayout::kFlatSequenceFirst;
    Array result = is_swapped ? array_of({style_.length, style_.batch, width}, swapped, kFloat) : tensor;
    if (style_.layout >= TokenLayout::kFlat) result.shape = {style_.batch * style_.length, width};
    return result;
  }

  std::vector<Given> laid_out(const std::vector<Array>& tensors) const {
    std::vector<Given> given;
    given.reserve(tensors.size());
    for (const Array& tensor : tensors) given.emplace_back(laid_out(tensor));
    return given;
  }

  static std::string name_of(const std::string& path, const char* class_name) {
    return fmt::format("Module.{}.{}.forward.0", path, class_name);
  }

  Array linear(const std::string& path, const std::string& parent, const Array& input, const Array& weight) {
    Array output = linear_of(input, weight);
    calls_.push_back(
        {name_of(path, "Linear"), parent, {laid_out(input)}, {laid_out(output)}, {{"weight", weight}}});
    return output;
  }

  Array norm(const std::string& path, const std::string& parent, const std::vector<Array>& terms) {
    const Array input = terms.size() == 1 ? terms[0] : sum_of(terms[0], terms[1]);
    const Array weight = array_of({kHidden}, [&](std::int64_t) { return 1 + dice_.bell() / 8; }, kFloat);
    Array output = input.changed([&](std::int64_t i, double value) {
      double squares = 0;
      for (std::int64_t k = 0; k < kHidden; ++k) squares += std::pow(input[i - i % kHidden + k], 2);
      return value / std::sqrt(squares / kHidden + 1e-6) * weight[i % kHidden];
    });
    const std::vector<Array> outputs = terms.size() == 1 ? std::vector{output} : std::vector{output, input};
    calls_.push_back(
        {name_of(path, "RMSNorm"), parent, laid_out(terms), laid_out(outputs), {{"weight", weight}}});
    return output;
  }

  Parts project(const std::string& path, const std::string& parent, const Array& input) {
    const Parts weights{random_weight(kHidden, 0.5), random_weight(kHidden, 0.3 * style_.key_gain),
                        random_weight(kHidden, 0.15)};
    if (style_.is_fused)
      return split_output(linear(path + ".qkv", parent, input, fused_weight(weights, style_.stored)),
                          style_.read, input);
    Parts parts;
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts.at(i) = linear(fmt::format("{}.{}", path, "qkv"[i]), parent, input,
                           weights.at(part_named(style_.stored.parts[i])));
    return parts;
  }

  /// As in a real attention, the first token of a sequence gets its own values, and a rotation keeps the
  /// norm.
  Array mix(const std::string& path, const std::string& parent, const Array& input) {
    const std::string name = name_of(path, "Mixer");
    const Parts parts = project(path, name, input);
    const Array queries = parts[0].changed(
        [&](std::int64_t i, double value) { return style_.rotates_wrongly && i % 2 == 0 ? -value : value; });
    const Array mixed = parts[2].changed([&](std::int64_t i, double value) {
      return i / kHidden % style_.length == 0 ? value : value * (1 + std::tanh(queries[i] * parts[1][i]));
    });
    if (style_.has_core)
      calls_.push_back({name_of(path + ".core", "Core"),
                        name,
                        laid_out({queries, parts[1], parts[2]}),
                        {laid_out(mixed)}});
    Array output = linear(path + ".out", name, mixed, random_weight(kHidden, 0.4));
    calls_.push_back({name, parent, {laid_out(input)}, {laid_out(output)}});
    return output;
  }

  std::vector<Array> layer(const std::string& path, const std::vector<Array>& terms) {
    const std::string name = name_of(path, "Layer");
    const Array residual = terms.size() == 1 ? terms[0] : sum_of(terms[0], terms[1]);
    const Array change = mix(path + ".attn", name, norm(path + ".norm", name, terms));
    std::vector<Array> outputs =
        style_.passes_residual ? std::vector{change, residual} : std::vector{sum_of(change, residual)};
    calls_.push_back({name, "", laid_out(terms), laid_out(outputs)});
    return outputs;
  }

  const TransformerStyle& style_;
  Dice dice_{3};
  std::vector<TensorCall> calls_;
};

}  // namespace

std::vector<TensorCall> small_transformer(const TransformerStyle& style) {
  return TransformerRun(style).run();
}

}  // namespace ascendtool::test
