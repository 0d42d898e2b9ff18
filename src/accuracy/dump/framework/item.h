#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/element_type.h"
#include "tensor/shape.h"

// An item is one argument, parameter, result or gradient in a framework dump.

namespace ascendtool::dump {

enum class ItemKind : std::uint8_t { kNull, kTensor, kScalar, kOther };

/// A node lists its items in this order.
enum class ItemGroup : std::uint8_t { kInput, kParameter, kOutput, kGradient };

/// Says how an item that the dump lacks is computed from some that it has.
enum class Derivation : std::uint8_t { kNone, kSum, kJoined };

/// Holds what many items have in common. A dump has few distinct forms, so each is stored once.
struct ItemForm {
  ItemKind kind = ItemKind::kNull;
  ItemGroup group = ItemGroup::kInput;
  std::string suffix;   ///< the text after the node's name, such as ".input.0"
  bool nested = false;  ///< The item is inside a list or dict that is the argument or result.
  std::string type;     ///< "torch.Tensor", "int"
  std::string dtype;    ///< the dtype as the dump writes it; for a scalar, the kind of its value
  std::string shape;    ///< as in "[2, 6, 16]"
  std::optional<bool> requires_grad;

  // The remaining fields are derived from those above.
  std::string plain_dtype;                  ///< a name that is the same for every framework: "bfloat16"
  std::optional<ElementType> element_type;  ///< empty if we do not know the dtype
  bool is_float = false;
  double count = 0;  ///< the number of elements
  Shape extents;     ///< an extent that is no number is -1

  // A derived item has a form of its own.
  Derivation derivation = Derivation::kNone;
  std::vector<std::string> part_files;
  std::size_t joined_axis = 0;
  Shape part_lengths;  ///< along that axis

  /// Returns the extent of the last axis.
  std::int64_t width() const { return extents.empty() ? 1 : extents.back(); }

  bool is_tensor() const { return kind == ItemKind::kTensor; }
  bool is_result() const { return group == ItemGroup::kOutput || group == ItemGroup::kGradient; }
};

/// Returns the dtype in lower case, without a prefix such as `torch.` or `mindspore.`.
std::string plain_dtype_of(std::string_view dtype);

enum class Statistic : std::uint8_t { kMax, kMin, kMean, kNorm };
inline constexpr std::array kAllStatistics{Statistic::kMax, Statistic::kMin, Statistic::kMean,
                                           Statistic::kNorm};

/// Returns the name that the dump uses, such as "Max".
std::string_view statistic_name(Statistic statistic);

class Item {
 public:
  const ItemForm* form = nullptr;
  /// For a tensor, this is its checksum in a dump of checksums, and else the name of its file. For any other
  /// item, it is the value.
  std::string text;
  /// The item is one rank's part of a sum. A run that is split differently has no tensor that equals it.
  bool is_partial_sum = false;
  bool is_term = false;             ///< a derived item has its sum with another, and is compared in its place
  bool is_checked_for_nan = false;  ///< by the task `nan_check`, which writes no statistics

  /// For a numeric scalar, every statistic is the number itself.
  std::optional<double> operator[](Statistic statistic) const {
    const auto i = static_cast<std::size_t>(statistic);
    return known_[i] ? std::optional(values_[i]) : std::nullopt;
  }
  void set(Statistic statistic, double value) {
    known_[static_cast<std::size_t>(statistic)] = true;
    values_[static_cast<std::size_t>(statistic)] = value;
  }

  /// Old dumpers write -1 for a tensor that they did not save.
  bool has_file() const { return !text.empty() && text != "-1"; }

  bool is_non_finite(Statistic statistic) const;
  bool has_non_finite_extreme() const {
    return is_non_finite(Statistic::kMax) || is_non_finite(Statistic::kMin);
  }
  bool has_same_statistics(const Item& other) const {
    return known_ == other.known_ && values_ == other.values_;
  }

 private:
  std::array<bool, kAllStatistics.size()> known_{};
  std::array<double, kAllStatistics.size()> values_{};
};

}  // namespace ascendtool::dump
