#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/parallel/workers.h"
#include "model/model.h"

namespace ascendtool::model {

/// The attributes to keep, since an operator has hundreds. The model refers to these strings.
using AttributeKeys = std::span<const std::string_view>;

/// Reads a model in any FileFormat, which is told by content. Weights are never loaded. Throws a FileError.
Model read_model(const std::string& path, AttributeKeys keys, Workers& workers);
/// On the calling thread alone.
Model read_model(const std::string& path, AttributeKeys keys);

/// Whether a file that starts so is a model, or one of the look-alikes that `read_model` refuses by name.
bool starts_like_model(std::string_view head);

}  // namespace ascendtool::model
