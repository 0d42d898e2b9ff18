#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/parallel/workers.h"
#include "model/model.h"

namespace ascendtool::model {

/// These are the attributes to keep, because an operator has hundreds. The model refers to these strings.
using AttributeKeys = std::span<const std::string_view>;

/// Reads a model in any FileFormat, which is detected from the content. Weights are never loaded. Throws a
/// FileError.
Model read_model(const std::string& path, AttributeKeys keys, Workers& workers);
/// Does the same on the calling thread only.
Model read_model(const std::string& path, AttributeKeys keys);

/// Returns whether a file with this start is a model, or is in a similar format for which `read_model` has
/// its own error.
bool starts_like_model(std::string_view head);

}  // namespace ascendtool::model
