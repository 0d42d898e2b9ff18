#pragma once

#include <functional>
#include <string>

#include "accuracy/convert/convert.h"
#include "accuracy/convert/destination.h"

// Dumps and containers are converted by these same steps.

namespace ascendtool::convert {

struct ConvertContext {
  const ConvertRequest& request;
  const plugin::Plugins* plugins;  ///< null without -c
  Destination& destination;
  Workers& workers;
};

void copy_bytes(const Storage& bytes, OutputFile& out);
void write_values(TensorView view, FileType type, OutputFile& out);

/// Returns a view to write for a tensor without values, whose file may give it a non-empty or invalid shape.
TensorView empty_view(const StoredTensor& tensor);

/// Calls `convert` for each of the tensors, side by side. An error of the source costs only its own tensor.
void convert_each(const std::vector<std::string>& labels, Workers& workers,
                  const std::function<void(std::size_t tensor, ConvertedFile& part)>& convert,
                  ConvertedFile& result);

}  // namespace ascendtool::convert
