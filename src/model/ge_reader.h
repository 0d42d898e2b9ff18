#pragma once

#include "model/encoding/message_reader.h"
#include "model/reading.h"

namespace ascendtool::model {

/// Reads the `ModelDef` of Huawei's graph engine, GE. That message is the content of an `.om` file, of ATC's
/// JSON and of a `ge_proto` dump. The caller sets the model's format. Throws a FileError.
Model read_ge_model(MessageReader& reader, AttributeKeys keys, Workers& workers);

}  // namespace ascendtool::model
