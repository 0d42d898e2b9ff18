#pragma once

#include "accuracy/convert/convert.h"
#include "accuracy/convert/destination.h"

namespace ascendtool::convert {

struct ConvertContext {
  const ConvertRequest& request;
  const plugin::Plugins* plugins;  ///< null without -c
  Destination& destination;
  Workers& workers;
};

/// Writes the files of one dump under msaccucmp's names. Errors of the dump are returned in the result. Only
/// errors of the destination are thrown.
ConvertedFile convert_dump(const Source& source, const ConvertContext& context);

}  // namespace ascendtool::convert
