#include "accuracy/replay/formulas/attention.h"

#include <algorithm>
#include <vector>

#include "accuracy/replay/core/matrix.h"
#include "accuracy/replay/formulas/row_functions.h"

namespace ascendtool::replay {
namespace {

enum AttentionAxis : std::uint8_t { kBatch, kHead, kPosition, kFeature };

/// The sample of one head costs about this many multiplications.
constexpr std::int64_t kWorkForHead = 1 << 21;
constexpr std::int64_t kMinQueriesSampled = 16;

std::int64_t sample_size(const Attention& attention) {
  const Shape& keys = attention.key.shape;
  return std::min(attention.query.shape[kPosition],
                  std::max(kMinQueriesSampled, kWorkForHead / (keys[kPosition] * keys[kFeature])));
}

/// Each head has other positions between the first and the last, so that together they cover more.
std::vector<std::int64_t> sample_of(const Attention& attention, std::int64_t head) {
  const std::int64_t length = attention.query.shape[kPosition];
  const std::int64_t count = sample_size(attention);
  std::vector<std::int64_t> positions{0};
  for (std::int64_t i = 1; i < count - 1; ++i)
    positions.push_back(i * length / count + head % (length / count));
  if (count > 1) positions.push_back(length - 1);
  return positions;
}

/// Checks the heads of queries that share one head of keys.
class HeadGroup {
 public:
  HeadGroup(const Inputs& inputs, const Attention& attention, std::int64_t key_head)
      : inputs_(inputs),
        attention_(attention),
        batch_(key_head / attention.key.shape[kHead]),
        key_count_(attention.key.shape[kPosition]),
        keys_(prepared(matrix_at(attention.key, key_head))),
        values_(read_all(matrix_at(attention.value, key_head))) {
    const Shape& shape = attention.query.shape;
    if (attention.mask)
      mask_.emplace(broadcast(*attention.mask, {shape[kBatch], shape[kHead], shape[kPosition], key_count_}));
  }

  void check(std::int64_t head, Residual& residual) {
    Values queries = prepared(matrix_at(attention_.query, head));
    if (attention_.rounding == ScoreRounding::kScaledQueriesAndProduct) queries = rounded(queries * scale());
    const std::vector<std::int64_t> sample = sample_of(attention_, head);
    const TensorView output = matrix_at(attention_.output, head);
    const std::int64_t width = output.shape[1];
    const Values actual = read_all(output);
    // The elements that are not sampled stay NaN, and so are not judged.
    Values expected = Values::Constant(actual.size(), std::numeric_limits<float>::quiet_NaN());
    for (std::size_t first = 0; first < sample.size(); first += kVectors) {
      const auto positions = std::span(sample).subspan(first, std::min(kVectors, sample.size() - first));
      const Vectors results = attend(head, queries, positions);
      for (std::size_t i = 0; i < positions.size(); ++i)
        expected.segment(positions[i] * width, width) = results.col(static_cast<Eigen::Index>(i));
    }
    residual.add(inputs_, output, 0, actual, expected);
  }

 private:
  float scale() const { return static_cast<float>(attention_.scale); }
  Values rounded(const Values& values) const { return rounded_to(attention_.output.type, values); }

  void scale_scores(Eigen::Ref<Values> scores) const {
    if (attention_.rounding == ScoreRounding::kProductAndScaling) scores = rounded(scores);
    if (attention_.rounding != ScoreRounding::kScaledQueriesAndProduct) scores *= scale();
    if (attention_.rounding != ScoreRounding::kNone) scores = rounded(scores);
  }

  Values prepared(const TensorView& head) const {
    Values values = read_all(head);
    if (attention_.prepare) attention_.prepare(batch_, values);
    return values;
  }

  BlockProduct product_with(const Values& matrix, const Vectors& vectors, Vectors& results) const {
    const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
    return {matrix.data(),       size(key_count_),     size(matrix.size() / key_count_),
            vectors.data(),      size(vectors.rows()), results.data(),
            size(results.rows())};
  }

  Vectors attend(std::int64_t head, const Values& queries, std::span<const std::int64_t> positions) {
    const std::int64_t width = attention_.query.shape[kFeature];
    Vectors chosen = Vectors::Zero(width, kVectors);
    for (std::size_t i = 0; i < positions.size(); ++i)
      chosen.col(static_cast<Eigen::Index>(i)) = queries.segment(positions[i] * width, width);
    Vectors scores = Vectors::Zero(key_count_, kVectors + 1);
    multiply_rows(product_with(keys_, chosen, scores));
    for (std::size_t i = 0; i < positions.size(); ++i)
      weigh_keys(head, positions[i], scores.col(static_cast<Eigen::Index>(i)));
    Vectors results = Vectors::Zero(attention_.value.shape[kFeature], kVectors + 1);
    multiply_columns(product_with(values_, scores, results));
    return results;
  }

  void weigh_keys(std::int64_t head, std::int64_t position, Eigen::Ref<Values> scores) {
    constexpr float kHidden = -std::numeric_limits<float>::infinity();
    scale_scores(scores);
    if (mask_) {
      const std::int64_t row = head * attention_.query.shape[kPosition] + position;
      const Values mask = mask_->read(row * key_count_, key_count_);
      if (rounding_of(attention_.mask->type) > 0) {
        scores += mask;
      } else {
        scores = ((mask != 0) == attention_.mask_hides).select(kHidden, scores);
      }
    }
    scores.head(std::clamp<std::int64_t>(position - attention_.keys_before, 0, key_count_)) = kHidden;
    scores.tail(std::clamp<std::int64_t>(key_count_ - 1 - position - attention_.keys_after, 0, key_count_)) =
        kHidden;
    apply_softmax(scores);
  }

  const Inputs& inputs_;
  const Attention& attention_;
  std::int64_t batch_;
  std::int64_t key_count_;
  Values keys_;
  Values values_;
  std::optional<FloatReader> mask_;
};

void require_matching_shapes(const Attention& attention) {
  const Shape& query = attention.query.shape;
  const Shape& key = attention.key.shape;
  const Shape& value = attention.value.shape;
  require_fit(query.size() == 4 && key.size() == 4 && value.size() == 4);
  require_fit(key[kBatch] == query[kBatch] && query[kHead] % key[kHead] == 0 &&
              key[kFeature] == query[kFeature]);
  require_fit(value == Shape{key[kBatch], key[kHead], key[kPosition], value[kFeature]});
  require_fit(attention.output.shape ==
              Shape{query[kBatch], query[kHead], query[kPosition], value[kFeature]});
}

}  // namespace

Residual check_attention(const Inputs& inputs, const Attention& attention) {
  require_matching_shapes(attention);
  const Shape& keys = attention.key.shape;
  const std::int64_t group_size = attention.query.shape[kHead] / keys[kHead];
  Residual residual =
      check_parts(inputs, keys[kBatch] * keys[kHead], [&](std::int64_t key_head, Residual& part) {
        HeadGroup group(inputs, attention, key_head);
        for (std::int64_t i = 0; i < group_size; ++i) group.check(key_head * group_size + i, part);
      });
  residual.is_sampled = sample_size(attention) < attention.query.shape[kPosition];
  return residual;
}

}  // namespace ascendtool::replay
