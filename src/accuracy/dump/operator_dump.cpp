#include "accuracy/dump/operator_dump.h"

#include <algorithm>
#include <span>

#include "accuracy/dump/converted_dump.h"
#include "accuracy/dump/plain_files.h"
#include "base/error.h"
#include "base/formats/json.h"

namespace ascendtool::dump {
namespace {

/// The first attribute of a dump says how the operator was sharded.
struct Sharding {
  bool automatic = false;
  std::int64_t shard_count = 0;
  /// Each output has the axis along which it was sharded, or none if every shard holds all of it.
  std::vector<std::optional<std::size_t>> axes;
  std::vector<std::vector<Shape>> extents;  ///< indexed by shard, then by output
};

std::optional<std::size_t> first_sharded_axis(const JsonValue& parts_per_axis) {
  const std::vector<JsonValue> parts = parts_per_axis.items();
  const auto axis =
      std::ranges::find_if(parts, [](const JsonValue& n) { return n.integer().value_or(1) != 1; });
  if (axis == parts.end()) return std::nullopt;
  return axis - parts.begin();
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

std::optional<Sharding> read_sharding(const DumpFile& file) {
  if (file.first_attribute.find("slice_instance_num") == std::string::npos) return std::nullopt;
  const JsonDocument document(file.first_attribute, file.path);
  const JsonValue root = document.root();
  Sharding sharding{root["threadMode"].integer().value_or(0) != 0,
                    root["slice_instance_num"].integer().value_or(0)};
  for (const JsonValue& output : root["outputCutList"].items())
    sharding.axes.push_back(first_sharded_axis(output));
  for (const JsonValue& shard : root["output_tensor_slice"].items()) {
    std::vector<Shape>& extents = sharding.extents.emplace_back();
    for (const JsonValue& output : shard.items()) extents.push_back(extent_of(output));
  }
  return sharding;
}

StoredTensor with_obstacle(const TensorRecord& record, const std::string& path, std::string skip_reason) {
  TensorRecord described = record;
  described.bytes = {};
  StoredTensor tensor = tensor_of(described, path);
  tensor.skip_reason = std::move(skip_reason);
  return tensor;
}

StoredTensor shard_output(const DumpFile& file, const Sharding& sharding, std::size_t shard,
                          std::size_t output) {
  if (output >= file.outputs.size())
    fail_file(file.path, "lacks output {}, which the first shard has", output);
  TensorRecord record = file.outputs[output];
  if (sharding.automatic && shard < sharding.extents.size() && output < sharding.extents[shard].size()) {
    if (const Shape& extent = sharding.extents[shard][output]; !extent.empty()) record.shape = extent;
  }
  return tensor_of(record, file.path);
}

bool can_concatenate(const TensorView& first, const TensorView& other, std::size_t axis) {
  Shape shape = other.shape;
  if (other.type != first.type || shape.size() != first.shape.size()) return false;
  shape[axis] = first.shape[axis];
  return shape == first.shape;
}

StoredTensor concatenate(std::span<const StoredTensor> parts, std::size_t axis) {
  StoredTensor whole = parts.front();
  if (!whole.skip_reason.empty()) return whole;
  const auto refuse = [&](const StoredTensor& part) {
    whole.skip_reason = fmt::format("the shard in {} cannot be joined along axis {}", part.path, axis);
    return whole;
  };
  Shape shape = whole.view.shape;
  if (axis >= shape.size()) return refuse(whole);
  const std::int64_t outer_count =
      element_count(Shape(shape.begin(), shape.begin() + static_cast<long>(axis)));
  shape[axis] = 0;
  std::vector<Storage> storages;
  for (const StoredTensor& part : parts) {
    if (!can_concatenate(whole.view, part.view, axis)) return refuse(part);
    if (part.view.shape[axis] == 0) continue;
    const bool whole_bytes =
        part.skip_reason.empty() && part.view.count() / outer_count * traits(part.view.type).bits % 8 == 0;
    if (!whole_bytes) return refuse(part);
    shape[axis] += part.view.shape[axis];
    storages.push_back(part.view.storage);
  }
  whole.view = dense_view(
      whole.view.type, Storage::joined(std::move(storages), static_cast<std::uint64_t>(outer_count)), shape);
  return whole;
}

StoredTensor join_output(std::span<const DumpFile> shards, const std::optional<Sharding>& sharding,
                         std::size_t output) {
  const DumpFile& first = shards.front();
  if (!sharding)
    return with_obstacle(first.outputs[output], first.path, "its shards do not say how it was cut");
  if (sharding->shard_count != std::ssize(shards)) {
    return with_obstacle(
        first.outputs[output], first.path,
        fmt::format("{} of its {} shards were dumped", shards.size(), sharding->shard_count));
  }
  const std::optional<std::size_t> axis =
      output < sharding->axes.size() ? sharding->axes[output] : std::nullopt;
  if (!axis) return shard_output(first, *sharding, 0, output);
  std::vector<StoredTensor> parts;
  parts.reserve(shards.size());
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    parts.push_back(shard_output(shards[shard], *sharding, shard, output));
  }
  return concatenate(parts, *axis);
}

/// Joins the shards, which must be in order, without moving any data.
OperatorDump join_shards(std::span<const DumpFile> shards) {
  const DumpFile& first = shards.front();
  const std::optional<Sharding> sharding = read_sharding(first);
  // FFTS+ also runs operators whole.
  if (shards.size() == 1 && (!sharding || sharding->shard_count <= 1)) return tensors_of(first);
  OperatorDump dump;
  for (const TensorRecord& input : first.inputs) {
    dump.inputs.push_back(
        with_obstacle(input, first.path, "the inputs of a sharded operator are not joined"));
  }
  for (std::size_t output = 0; output < first.outputs.size(); ++output) {
    dump.outputs.push_back(join_output(shards, sharding, output));
  }
  return dump;
}

void apply_extents(const JsonValue& by_thread, std::uint64_t thread, std::vector<TensorRecord>& records) {
  const std::vector<JsonValue> threads = by_thread.items();
  if (thread >= threads.size()) return;
  const std::vector<JsonValue> tensors = threads[thread].items();
  for (std::size_t i = 0; i < std::min(tensors.size(), records.size()); ++i) {
    if (Shape extent = extent_of(tensors[i]); !extent.empty()) records[i].shape = std::move(extent);
  }
}

OperatorDump read_one_dump(const DumpEntry& entry, const std::string& path, const ReadOptions& options) {
  if (!entry.converted.empty()) return read_converted_dump(entry.converted, path);
  return tensors_of(with_type(read_dump_file(path, options.version), options.type));
}

/// Completes a dump of only inputs or only outputs, if the file before it has just the other kind.
void add_other_half(const DumpEntry& entry, const ReadOptions& options, OperatorDump& dump) {
  if (dump.inputs.empty() == dump.outputs.empty()) return;
  try {
    OperatorDump other = read_one_dump(entry, entry.earlier_paths.back(), options);
    if (dump.inputs.empty() && other.outputs.empty()) {
      dump.inputs = std::move(other.inputs);
    } else if (dump.outputs.empty() && other.inputs.empty()) {
      dump.outputs = std::move(other.outputs);
    }
    dump.has_two_files = !dump.inputs.empty() && !dump.outputs.empty();
    if (dump.has_two_files) std::ranges::copy(other.damage, std::back_inserter(dump.damage));
  } catch (const FileError&) {
    // Most dumps hold only outputs. Then the other file is of an earlier run, and its damage does no harm.
    if (dump.outputs.empty()) throw;
  }
}

}  // namespace

OperatorDump tensors_of(const DumpFile& file) {
  OperatorDump dump;
  dump.inputs.reserve(file.inputs.size());
  dump.outputs.reserve(file.outputs.size());
  for (const TensorRecord& record : file.inputs) dump.inputs.push_back(tensor_of(record, file.path));
  for (const TensorRecord& record : file.outputs) dump.outputs.push_back(tensor_of(record, file.path));
  return dump;
}

OperatorDump read_operator_dump(const DumpEntry& entry, const ReadOptions& options) {
  if (!entry.may_be_sharded) {
    OperatorDump dump = read_one_dump(entry, entry.paths.front(), options);
    // With an odd number of files, the one before the last would belong to an earlier run.
    if (entry.earlier_paths.size() % 2 == 1) add_other_half(entry, options, dump);
    return dump;
  }
  std::vector<DumpFile> shards;
  shards.reserve(entry.paths.size());
  for (const std::string& path : entry.paths)
    shards.push_back(with_type(read_dump_file(path, options.version), options.type));
  return join_shards(shards);
}

bool drop_latest_run(DumpEntry& entry, const OperatorDump& run) {
  std::vector<std::string>& earlier = entry.earlier_paths;
  if (run.has_two_files && !earlier.empty()) earlier.pop_back();
  if (earlier.empty()) return false;
  entry.paths = {earlier.back()};
  earlier.pop_back();
  return true;
}

StoredTensor read_array(const ArrayEntry& entry, std::optional<ElementType> type) {
  for (NamedTensor& named : entry.format->read(entry.path)) {
    if (!named.name.empty() && named.name != "output:0") continue;
    if (named.damage) throw FileError(*named.damage);
    // Only the network knows the order of a host array's axes.
    if (named.tensor.format && is_plain(*named.tensor.format)) named.tensor.format.reset();
    return with_required_type(std::move(named.tensor), type);
  }
  throw FileError(entry.path, "holds no output");
}

DumpFile with_shard_shapes(DumpFile shard, std::uint64_t thread) {
  if (const std::optional<Sharding> sharding = read_sharding(shard); !sharding || !sharding->automatic)
    return shard;
  const JsonDocument document(shard.first_attribute, shard.path);
  apply_extents(document.root()["input_tensor_slice"], thread, shard.inputs);
  apply_extents(document.root()["output_tensor_slice"], thread, shard.outputs);
  return shard;
}

}  // namespace ascendtool::dump
