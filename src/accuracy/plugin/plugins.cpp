#include "accuracy/plugin/plugins.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/path_hints.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "tensor/range_reader.h"

namespace ascendtool::embedded {
std::string_view plugin_host();
}

namespace ascendtool::plugin {
namespace {

/// Importing numpy from a network file system can take far longer than any call.
constexpr std::chrono::duration<double> kStartTimeout{120};
/// A plug-in that always hangs would otherwise cost the timeout for every row.
constexpr int kMaxConsecutiveHangs = 3;

struct HostArray {
  std::string dtype;
  std::string bytes;
};

TensorView array_of(const nlohmann::json& description, std::string bytes) {
  const auto dtype = description.at("dtype").get<std::string>();
  const auto shape = description.at("shape").get<Shape>();
  const std::optional<ElementType> type = element_type_by_name(dtype);
  if (!type) throw PluginFailure("it returned values of type " + dtype + ", which cannot be compared");
  const auto count = static_cast<std::size_t>(checked_element_count(shape).value_or(0));
  if (count == 0 || count * traits(*type).bytes() != bytes.size())
    throw PluginFailure("it returned an empty array");
  return dense_view(*type, Storage(std::move(bytes)), shape);
}

/// The path of a script is `FOLDER/PREFIX<name>.py`.
struct ScriptKind {
  std::string_view folder;
  std::string_view prefix;

  bool matches(std::string_view file) const {
    return file.starts_with(prefix) && (file.ends_with(".py") || file.ends_with(".pyc"));
  }
};
constexpr ScriptKind kAlgorithms{"algorithm", "alg_"};
constexpr ScriptKind kConverters{"format_convert", "convert_"};

/// Returns the scripts by name. A `.py` file wins over a `.pyc` file, because it sorts first.
std::map<std::string, std::string> find_scripts(const std::string& top, const ScriptKind& kind) {
  const std::string folder = join_path(top, kind.folder);
  std::map<std::string, std::string> scripts;
  if (!is_folder(folder)) return scripts;
  for (const std::string& file : list_folder(folder).files) {
    if (!kind.matches(file)) continue;
    const std::string name = file.substr(kind.prefix.size(), file.rfind('.') - kind.prefix.size());
    if (!name.empty()) scripts.try_emplace(name, absolute_path(join_path(folder, file)));
  }
  return scripts;
}

/// Throws if there are plug-ins near `path`, which has none itself. Running without them would mislead the
/// user.
void refuse_wrong_level(const std::string& path, const ScriptKind& kind) {
  const std::string start = is_folder(path) ? path : parent_of(path);
  const auto is_script = [&](const std::string& name) { return kind.matches(name); };
  for (const std::string& script : files_near(start, is_script)) {
    const std::string folder = parent_of(script);
    if (file_name_of(absolute_path(folder)) != kind.folder) continue;
    fail_file(path, "-c takes the folder that holds {}/; did you mean -c {}?", kind.folder,
              parent_of(folder));
  }
}

std::string converter_name(Format from, Format to) { return format_name(from) + "_to_" + format_name(to); }

HostArray as_float32(const TensorView& view, std::int64_t elements) {
  constexpr std::int64_t kPieceValues = 1 << 18;
  const RangeReader reader(view);
  const std::int64_t count = elements * (reader.count() / view.count());
  HostArray array{"float32"};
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

HostArray in_own_type(const TensorView& view) {
  HostArray array{std::string(traits(dump::numpy_type(view.type)).name)};
  dump::write_numpy_values(view, [&](std::string_view piece) { array.bytes += piece; });
  return array;
}

}  // namespace

/// Exchanges messages with host.py, whose first lines describe them.
class Host {
 public:
  struct Reply {
    nlohmann::json head;
    std::vector<TensorView> arrays;
  };

  /// Starts the child process, so that a missing python3 or numpy is reported at once. Throws a
  /// PluginFailure.
  explicit Host(double timeout_seconds) : timeout_(timeout_seconds) { start(); }

  /// Throws a PluginFailure.
  Reply call(const std::string& script, nlohmann::json head, std::span<const HostArray> arrays) {
    int& hangs = consecutive_hangs_[script];
    if (hangs == kMaxConsecutiveHangs)
      throw PluginFailure(fmt::format("not called again after it hung {} times in a row", hangs));
    const int earlier_hangs = std::exchange(hangs, 0);
    try {
      if (!child_) start();
      head["script"] = script;
      send(std::move(head), arrays);
      return receive();
    } catch (const ChildLost& lost) {
      child_.reset();
      if (lost.hung()) hangs = earlier_hangs + 1;
      throw;
    } catch (const nlohmann::json::exception&) {
      child_.reset();
      throw PluginFailure("it wrote to the channel that its results travel on");
    }
  }

  /// Hold this lock while making the arrays and during `call`, so that only one set of arrays is in memory.
  std::mutex& mutex() { return mutex_; }

 private:
  void start() {
    child_ = std::make_unique<PythonChild>(embedded::plugin_host(), std::max(kStartTimeout, timeout_));
    receive();
    child_->set_timeout(timeout_);
  }

  void send(nlohmann::json head, std::span<const HostArray> arrays) {
    for (const HostArray& array : arrays)
      head["arrays"].push_back({{"dtype", array.dtype}, {"bytes", array.bytes.size()}});
    const std::string text = head.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    const std::uint64_t length = text.size();
    child_->send(std::string(reinterpret_cast<const char*>(&length), sizeof length) + text);
    for (const HostArray& array : arrays) child_->send(array.bytes);
  }

  Reply receive() {
    const auto length = load_unaligned<std::uint64_t>(child_->receive(sizeof(std::uint64_t)).data());
    Reply reply{nlohmann::json::parse(child_->receive(length))};
    for (const nlohmann::json& array : reply.head.at("arrays")) {
      reply.arrays.push_back(array_of(array, child_->receive(array.at("bytes").get<std::size_t>())));
    }
    if (reply.head.contains("error")) throw PluginFailure(reply.head["error"].get<std::string>());
    return reply;
  }

  std::chrono::duration<double> timeout_;
  std::mutex mutex_;
  std::unique_ptr<PythonChild> child_;
  std::map<std::string, int> consecutive_hangs_;  // by script
};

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
  const std::scoped_lock lock(host_->mutex());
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
  const std::scoped_lock lock(host_->mutex());
  const std::array arrays{in_own_type(tensor.view)};
  const nlohmann::json head{{"call", "convert"},
                            {"shape_from", tensor.view.shape},
                            {"shape_to", logical_shape},
                            {"groups", tensor.groups}};
  const std::string& script = converters_.at(converter_name(tensor.format.value_or(Format::kND), to));
  return host_->call(script, head, arrays).arrays.at(0);
}

}  // namespace ascendtool::plugin
