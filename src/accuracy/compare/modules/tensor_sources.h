#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "tensor/align.h"

// This turns the two items of a pair into views whose elements correspond.

namespace ascendtool::compare::modules {

/// Says how to get the values of an item.
struct TensorSource {
  std::vector<std::string> paths;  ///< one file, or those of a derived item's parts in the order to join them
  dump::Derivation derivation = dump::Derivation::kNone;
  std::size_t joined_axis = 0;
  Shape lengths;            ///< of the parts along that axis
  std::int64_t groups = 1;  ///< as in PartLayout
};

/// Returns an empty text if the dumper did not save the tensor, or if the item is derived.
std::string tensor_path(const ModuleTree& tree, const dump::Item& item);

/// The item must have a file. `layout` is that of its node, and matters only if it is joined.
TensorSource source_of(const ModuleTree& tree, const dump::Item& item, const PartLayout* layout);

/// Throws a FileError.
StoredTensor open_source(const TensorSource& source);

/// Returns the piece of a pair that belongs to each part of its joined side. The parts lie along `axis` of
/// the aligned views. It is empty if they do not.
std::vector<AlignedPair> split_into_parts(const AlignedPair& pair, const TensorSource& joined,
                                          std::size_t axis);

/// Crops and permutes the views. Where the shapes allow several layouts, it takes the one in which the values
/// agree best. Returns nothing if they allow none. Throws a FileError if a file is cut short.
std::optional<AlignedPair> align_views(TensorView target, TensorView golden,
                                       const mapping::ShapeRules& rules);

}  // namespace ascendtool::compare::modules
