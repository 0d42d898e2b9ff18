#pragma once

#include "compare/row.h"
#include "metrics/result_fields.h"

// A row, as it is sent to another process.

namespace ascendtool::compare {

ASCENDTOOL_ALL_FIELDS(Port, direction, index)
ASCENDTOOL_ALL_FIELDS(Source, op, output)
ASCENDTOOL_ALL_FIELDS(Row, index, sequence, op_type, operator_name, my_label, golden_label, port, owner,
                      source, counts_for, my_path, golden_path, my_type, golden_type, my_address,
                      golden_address, shape, measurement, plugin_cells, overflow, cause, note, warnings,
                      unreadable)

}  // namespace ascendtool::compare
