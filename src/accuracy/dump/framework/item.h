#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tensor/element_type.h"

// One argument, parameter, result or gradient in a framework's dump.

namespace ascendtool::dump {

enum class ItemKind : std::uint8_t { kNull, kTensor, kScalar, kOther };

/// In the order in which a node lists them.
enum class ItemGroup : std::uint8_t { kInput, kParameter, kOutput, kGradient };

/// What many items have in common. A dump has few forms, so each is stored once.
struct ItemForm {
  ItemKind kind = ItemKind::kNull;
  ItemGroup group = ItemGroup::kInput;
  std::string suffix;   ///< behind the node's name: ".input.0"
  bool nested = false;  ///< inside a list or dict that is itself the argument or result
  std::string type;     ///< "torch.Tensor", "int"
  std::string dtype;    ///< as written; for a scalar, the kind of its value
  std::string shape;    ///< as in "[2, 6, 16]"
  std::optional<bool> requires_grad;

  // These follow from the above.
  std::string plain_dtype;                  ///< the same for every framework: "bfloat16"
  std::optional<ElementType> element_type;  ///< if the dtype is one of ours
  bool is_float = false;
  double count = 0;  ///< of elements

  bool is_tensor() const { return kind == ItemKind::kTensor; }
  bool is_result() const { return group == ItemGroup::kOutput || group == ItemGroup::kGradient; }
};

/// Without `torch.` or `mindspore.`, in lower case.
std::string plain_dtype_of(std::string_view dtype);

enum class Statistic : std::uint8_t { kMax, kMin, kMean, kNorm };
inline constexpr std::array kAllStatistics{Statistic::kMax, Statistic::kMin, Statistic::kMean,
                                           Statistic::kNorm};

/// "Max", as in the dump.
std::string_view statistic_name(Statistic statistic);

class Item {
 public:
  const ItemForm* form = nullptr;
  /// A tensor's checksum or the name of its file, whichever the dump has; anything else's value.
  std::string text;
  /// One rank's share of a sum, which equals nothing in a run that is split otherwise.
  bool is_partial_sum = false;

  /// A scalar that is a number is its own every statistic.
  std::optional<double> operator[](Statistic statistic) const {
    const auto i = static_cast<std::size_t>(statistic);
    return known_[i] ? std::optional(values_[i]) : std::nullopt;
  }
  void set(Statistic statistic, double value) {
    known_[static_cast<std::size_t>(statistic)] = true;
    values_[static_cast<std::size_t>(statistic)] = value;
  }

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
