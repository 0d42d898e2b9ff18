#pragma once

#include "model/encoding/message_reader.h"
#include "model/reading.h"

namespace ascendtool::model::onnx {

/// Reads a ModelProto, which holds an ONNX model or a GE graph that was dumped as ONNX. Throws a FileError.
Model read_model(MessageReader& reader, AttributeKeys keys);

}  // namespace ascendtool::model::onnx
