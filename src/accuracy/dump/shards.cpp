#include "accuracy/dump/shards.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/json.h"

namespace ascendtool::dump {
namespace {

/// How an operator was cut, as the first attribute of its dump says.
struct Cut {
  bool automatic = false;
  std::int64_t shard_count = 0;
  std::vector<std::optional<std::size_t>> axes;  ///< by output; none where every shard has the whole
  std::vector<std::vector<Shape>> extents;       ///< by shard and output
};

std::optional<std::size_t> first_cut_axis(const JsonValue& parts_per_axis) {
  const std::vector<JsonValue> parts = parts_per_axis.items();
  const auto cut =
      std::ranges::find_if(parts, [](const JsonValue& n) { return n.integer().value_or(1) != 1; });
  if (cut == parts.end()) return std::nullopt;
  return cut - parts.begin();
}

Shape extent_of(const JsonValue& ranges) {
  Shape extent;
  for (const JsonValue& range : ranges.items()) {
    const std::int64_t lower = range["lower"].integer().value_or(0);
    const std::int64_t higher = range["higher"].integer().value_or(0);
    if (lower < 0 || higher < lower || extent.size() == kMaxRank) return {};
    extent.push_back(higher - lower);
  }
  return extent;
}

std::optional<Cut> read_cut(const DumpFile& file) {
  if (file.first_attribute.find("slice_instance_num") == std::string::npos) return std::nullopt;
  const JsonDocument document(file.first_attribute, file.path);
  const JsonValue root = document.root();
  Cut cut{root["threadMode"].integer().value_or(0) != 0, root["slice_instance_num"].integer().value_or(0)};
  for (const JsonValue& output : root["outputCutList"].items()) cut.axes.push_back(first_cut_axis(output));
  for (const JsonValue& shard : root["output_tensor_slice"].items()) {
    std::vector<Shape>& extents = cut.extents.emplace_back();
    for (const JsonValue& output : shard.items()) extents.push_back(extent_of(output));
  }
  return cut;
}

StoredTensor unusable(const TensorRecord& record, const std::string& path, std::string obstacle) {
  TensorRecord described = record;
  described.bytes = {};
  StoredTensor tensor = tensor_of(described, path);
  tensor.obstacle = std::move(obstacle);
  return tensor;
}

StoredTensor shard_output(const DumpFile& file, const Cut& cut, std::size_t shard, std::size_t output) {
  if (output >= file.outputs.size())
    fail_file(file.path, "lacks output {}, which the first shard has", output);
  TensorRecord record = file.outputs[output];
  if (cut.automatic && shard < cut.extents.size() && output < cut.extents[shard].size()) {
    if (const Shape& extent = cut.extents[shard][output]; !extent.empty()) record.shape = extent;
  }
  return tensor_of(record, file.path);
}

bool fits_beside(const TensorView& first, const TensorView& other, std::size_t axis) {
  Shape shape = other.shape;
  if (other.type != first.type || shape.size() != first.shape.size()) return false;
  shape[axis] = first.shape[axis];
  return shape == first.shape;
}

StoredTensor concatenate(std::span<const StoredTensor> parts, std::size_t axis) {
  StoredTensor whole = parts.front();
  if (!whole.obstacle.empty()) return whole;
  const auto refuse = [&](const StoredTensor& part) {
    whole.obstacle = fmt::format("the shard in {} cannot be joined along axis {}", part.path, axis);
    return whole;
  };
  Shape shape = whole.view.shape;
  if (axis >= shape.size()) return refuse(whole);
  const std::int64_t turns = element_count(Shape(shape.begin(), shape.begin() + static_cast<long>(axis)));
  shape[axis] = 0;
  std::vector<Storage> storages;
  for (const StoredTensor& part : parts) {
    if (!fits_beside(whole.view, part.view, axis)) return refuse(part);
    if (part.view.shape[axis] == 0) continue;
    const bool whole_bytes =
        part.obstacle.empty() && part.view.count() / turns * traits(part.view.type).bits % 8 == 0;
    if (!whole_bytes) return refuse(part);
    shape[axis] += part.view.shape[axis];
    storages.push_back(part.view.storage);
  }
  whole.view = dense_view(whole.view.type,
                          Storage::joined(std::move(storages), static_cast<std::uint64_t>(turns)), shape);
  return whole;
}

StoredTensor join_output(std::span<const DumpFile> shards, const std::optional<Cut>& cut,
                         std::size_t output) {
  const DumpFile& first = shards.front();
  if (!cut) return unusable(first.outputs[output], first.path, "its shards do not say how it was cut");
  if (cut->shard_count != std::ssize(shards)) {
    return unusable(first.outputs[output], first.path,
                    fmt::format("{} of its {} shards were dumped", shards.size(), cut->shard_count));
  }
  const std::optional<std::size_t> axis = output < cut->axes.size() ? cut->axes[output] : std::nullopt;
  if (!axis) return shard_output(first, *cut, 0, output);
  std::vector<StoredTensor> parts;
  parts.reserve(shards.size());
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    parts.push_back(shard_output(shards[shard], *cut, shard, output));
  }
  return concatenate(parts, *axis);
}

void apply_extents(const JsonValue& by_thread, std::uint64_t thread, std::vector<TensorRecord>& records) {
  const std::vector<JsonValue> threads = by_thread.items();
  if (thread >= threads.size()) return;
  const std::vector<JsonValue> tensors = threads[thread].items();
  for (std::size_t i = 0; i < std::min(tensors.size(), records.size()); ++i) {
    if (Shape extent = extent_of(tensors[i]); !extent.empty()) records[i].shape = std::move(extent);
  }
}

}  // namespace

DumpFile with_shard_shapes(DumpFile shard, std::uint64_t thread) {
  if (const std::optional<Cut> cut = read_cut(shard); !cut || !cut->automatic) return shard;
  const JsonDocument document(shard.first_attribute, shard.path);
  apply_extents(document.root()["input_tensor_slice"], thread, shard.inputs);
  apply_extents(document.root()["output_tensor_slice"], thread, shard.outputs);
  return shard;
}

OperatorDump join_shards(std::span<const DumpFile> shards) {
  const DumpFile& first = shards.front();
  const std::optional<Cut> cut = read_cut(first);
  // FFTS+ also runs operators whole.
  if (shards.size() == 1 && (!cut || cut->shard_count <= 1)) return tensors_of(first);
  OperatorDump dump;
  for (const TensorRecord& input : first.inputs) {
    dump.inputs.push_back(unusable(input, first.path, "the inputs of a sharded operator are not joined"));
  }
  for (std::size_t output = 0; output < first.outputs.size(); ++output) {
    dump.outputs.push_back(join_output(shards, cut, output));
  }
  return dump;
}

}  // namespace ascendtool::dump
