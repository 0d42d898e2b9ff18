#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "accuracy/mapping/modules/port/shape_fit.h"
#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// Says how the shapes of two paired tensors relate.
enum class ShapeRelation : std::uint8_t { kSame, kOtherLayout, kPadded, kDifferent };

/// Holds the ways in which two models store the same values differently. They are read from the shapes of
/// the whole run, so that one tensor of a wrong shape is not taken for a convention.
struct Conventions {
  bool is_port = false;            ///< the models are written differently, and only their values must agree
  bool has_other_layouts = false;  ///< most outputs have, or one side passes its residuals on
  std::vector<Padding> paddings;
  Shape swapped_extents;  ///< as in ShapeRules
  /// These are the target's class and the golden's.
  std::set<std::pair<std::string_view, std::string_view>> transposed_classes;

  ShapeRules rules_for(const Node& target, const Node& golden, const dump::ItemForm& form) const;
  ShapeRelation relate(const Node& target, const Node& golden, const dump::ItemForm& own,
                       const dump::ItemForm& other) const;
};

/// `is_mapped` says that the user asked for a mapping between the models.
Conventions find_conventions(const ModuleTree& target, const ModuleTree& golden, const Partners& partners,
                             bool is_mapped);

/// Returns whether the larger of two sizes can be the other, padded for parallelism or for a kernel.
bool is_padded_size(std::int64_t first, std::int64_t second);

}  // namespace ascendtool::mapping
