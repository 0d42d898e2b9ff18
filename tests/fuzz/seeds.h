#pragma once

#include <string>
#include <vector>

// These functions return valid inputs for each fuzz target.

namespace ascendtool::test {

using Seeds = std::vector<std::string>;

Seeds dump_seeds();
Seeds npy_seeds();
Seeds pickle_seeds();
Seeds safetensors_seeds();
Seeds npz_seeds();
Seeds shard_index_seeds();
Seeds dump_json_seeds();
Seeds om_seeds();
Seeds text_protobuf_seeds();
Seeds onnx_seeds();
Seeds network_json_seeds();
Seeds pass_record_seeds();
Seeds trace_seeds();
Seeds csv_seeds();
Seeds communication_seeds();
Seeds store_block_seeds();
Seeds yaml_seeds();

}  // namespace ascendtool::test
