#include "accuracy/plugin/plugins.h"

#include <algorithm>
#include <array>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/plugin/host.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "tensor/range_reader.h"

namespace ascendtool::plugin {
namespace {

/// Scripts are `FOLDER/PREFIX<name>.py`.
struct ScriptKind {
  std::string_view folder;
  std::string_view prefix;

  bool names(std::string_view file) const {
    return file.starts_with(prefix) && (file.ends_with(".py") || file.ends_with(".pyc"));
  }
};
constexpr ScriptKind kAlgorithms{"algorithm", "alg_"};
constexpr ScriptKind kConverters{"format_convert", "convert_"};

/// By name. Source is preferred to `.pyc`, which sorts behind it.
std::map<std::string, std::string> find_scripts(const std::string& top, const ScriptKind& kind) {
  const std::string folder = join_path(top, kind.folder);
  std::map<std::string, std::string> scripts;
  if (!is_folder(folder)) return scripts;
  for (const std::string& file : list_folder(folder).files) {
    if (!kind.names(file)) continue;
    const std::string name = file.substr(kind.prefix.size(), file.rfind('.') - kind.prefix.size());
    if (!name.empty()) scripts.try_emplace(name, absolute_path(join_path(folder, file)));
  }
  return scripts;
}

/// For a `path` that gave no plug-in. A run that went on without those that lie near it would mislead.
void refuse_wrong_level(const std::string& path, const ScriptKind& kind) {
  const std::string start = is_folder(path) ? path : parent_of(path);
  const auto is_script = [&](const std::string& name) { return kind.names(name); };
  for (const std::string& script : dump::files_near(start, is_script)) {
    const std::string folder = parent_of(script);
    if (file_name_of(absolute_path(folder)) != kind.folder) continue;
    fail_file(path, "-c takes the folder that holds {}/; did you mean -c {}?", kind.folder,
              parent_of(folder));
  }
}

std::string converter_name(Format from, Format to) { return format_name(from) + "_to_" + format_name(to); }

Host::Array as_float32(const TensorView& view, std::int64_t elements) {
  constexpr std::int64_t kPieceValues = 1 << 18;
  const RangeReader reader(view);
  const std::int64_t count = elements * (reader.count() / view.count());
  Host::Array array{"float32"};
  array.bytes.reserve(static_cast<std::size_t>(count) * sizeof(float));
  std::vector<double> wide;
  std::vector<float> narrow;
  for (std::int64_t first = 0; first < count; first += kPieceValues) {
    wide.resize(static_cast<std::size_t>(std::min(kPieceValues, count - first)));
    reader.read(first, wide);
    narrow.assign(wide.begin(), wide.end());
    array.bytes.append(reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(float));
  }
  return array;
}

Host::Array in_own_type(const TensorView& view) {
  Host::Array array{std::string(traits(dump::numpy_type(view.type)).name)};
  dump::write_numpy_values(view, [&](std::string_view piece) { array.bytes += piece; });
  return array;
}

}  // namespace

Plugins::Plugins(const std::string& folder, double timeout_seconds)
    : algorithms_(find_scripts(folder, kAlgorithms)), converters_(find_scripts(folder, kConverters)) {
  if (!path_exists(folder)) throw FileError(folder, "no such folder (-c)");
  if (empty()) {
    for (const ScriptKind& kind : {kAlgorithms, kConverters}) refuse_wrong_level(folder, kind);
    if (is_folder(folder)) return;
    throw FileError(folder, "is a file; -c takes a folder that holds algorithm/ or format_convert/");
  }
  try {
    host_ = std::make_unique<Host>(timeout_seconds);
  } catch (const PluginFailure& failure) {
    fail("-c needs a python3 with numpy first on PATH: {}", failure.what());
  }
}

Plugins::~Plugins() = default;

std::vector<std::string> Plugins::algorithm_names() const {
  std::vector<std::string> names;
  names.reserve(algorithms_.size());
  for (const auto& [name, script] : algorithms_) names.push_back(name);
  return names;
}

AlgorithmResult Plugins::run_algorithm(const std::string& name, const AlgorithmCall& call) const {
  const std::scoped_lock turn(host_->turn());
  const std::array arrays{as_float32(call.target, call.elements), as_float32(call.golden, call.elements)};
  const nlohmann::json head{{"call", "compare"},
                            {"my_file", call.target_path},
                            {"golden_file", call.golden_path},
                            {"scalar", call.golden.count() == 1},
                            {"options", call.options}};
  const Host::Reply reply = host_->call(algorithms_.at(name), head, arrays);
  return {reply.head.value("cell", ""), reply.head.value("note", "")};
}

bool Plugins::has_converter(Format from, Format to) const {
  return converters_.contains(converter_name(from, to));
}

TensorView Plugins::convert(const StoredTensor& tensor, Format to, const Shape& logical_shape) const {
  const std::scoped_lock turn(host_->turn());
  const std::array arrays{in_own_type(tensor.view)};
  const nlohmann::json head{{"call", "convert"},
                            {"shape_from", tensor.view.shape},
                            {"shape_to", logical_shape},
                            {"groups", tensor.groups}};
  const std::string& script = converters_.at(converter_name(tensor.format.value_or(Format::kND), to));
  return host_->call(script, head, arrays).arrays.at(0);
}

}  // namespace ascendtool::plugin
