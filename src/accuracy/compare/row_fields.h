#pragma once

#include "accuracy/compare/row.h"
#include "accuracy/metrics/result_fields.h"

// A row, as it is sent to another process.

namespace ascendtool::compare {

ASCENDTOOL_ALL_FIELDS(Port, direction, index)
ASCENDTOOL_ALL_FIELDS(Source, op, output)
ASCENDTOOL_ALL_FIELDS(Row, index, sequence, op_type, operator_name, target_label, golden_label, port, owner,
                      source, counts_for, target_path, golden_path, target_type, golden_type, target_address,
                      golden_address, shape, measurement, plugin_cells, overflow, cause, note, warnings,
                      unreadable)

}  // namespace ascendtool::compare
