#include "accuracy/report/modules/dump_files.h"

#include "accuracy/dump/framework/run_folder.h"
#include "base/io/folder.h"
#include "base/report/json_text.h"
#include "base/text/text.h"

namespace ascendtool::report::modules {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::ItemKind;
using mapping::ModuleTree;
using mapping::Node;
using mapping::NodeId;

Json parsed_or_text(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() ? Json(text) : value;
}

Json item_json(const Item& item) {
  const dump::ItemForm& form = *item.form;
  if (form.kind == ItemKind::kNull) return nullptr;
  Json json{{"type", form.type}};
  if (form.kind == ItemKind::kScalar)
    json["value"] = form.dtype == "str" ? Json(item.text) : parsed_or_text(item.text);
  if (form.kind == ItemKind::kOther && !item.text.empty()) json["group_ranks"] = parsed_or_text(item.text);
  if (!form.is_tensor()) return json;
  json["dtype"] = form.dtype;
  json["shape"] = parsed_or_text(form.shape);
  for (const dump::Statistic statistic : dump::kAllStatistics) {
    const std::optional<double> value = item[statistic];
    // msprobe does not know the mark of a partial sum, so the values are left out to keep it from judging
    // them.
    json[std::string(dump::statistic_name(statistic))] =
        value && !item.is_partial_sum ? json_real(*value) : Json();
  }
  if (item.is_partial_sum) json["is_partial_sum"] = true;
  if (form.requires_grad) json["requires_grad"] = *form.requires_grad;
  return json;
}

/// Finds the place of a flattened item. Each field of `path` is an index or a key. A number is taken as a key
/// if far too many indices before it are missing.
Json& place_at(Json& container, std::string_view path) {
  constexpr std::int64_t kMaxEmptyLists = 64;
  Json* place = &container;
  for (const std::string_view field : split(path, '.')) {
    const std::int64_t index = is_digits(field) ? parse_integer(field).value_or(-1) : -1;
    if ((place->is_null() || place->is_array()) && index >= 0 &&
        index <= std::ssize(*place) + kMaxEmptyLists) {
      while (std::ssize(*place) < index) place->push_back(Json::array());
      place = &(*place)[static_cast<std::size_t>(index)];
      continue;
    }
    if (place->is_array()) {
      Json members = Json::object();
      for (const auto& element : place->items()) members[element.key()] = element.value();
      *place = std::move(members);
    }
    if (!place->is_object()) *place = Json::object();
    place = &(*place)[std::string(field)];
  }
  return *place;
}

Json entry_json(const Node& node) {
  Json entry = Json::object();
  if (node.parts.pass == dump::Pass::kBackward) entry = {{"input", Json::array()}, {"output", Json::array()}};
  if (node.parts.pass == dump::Pass::kForward)
    entry = {{"input_args", Json::array()}, {"input_kwargs", Json::object()}, {"output", Json::array()}};
  for (const Item& item : node.items) {
    const std::string& suffix = item.form->suffix;
    const std::string path =
        suffix.substr(item.form->group == ItemGroup::kGradient ? 1 : suffix.find('.', 1) + 1);
    const char* const inputs = node.parts.pass == dump::Pass::kBackward ? "input"
                               : is_digits(split(path, '.').front())    ? "input_args"
                                                                        : "input_kwargs";
    switch (item.form->group) {
      case ItemGroup::kInput: place_at(entry[inputs], path) = item_json(item); break;
      case ItemGroup::kParameter: entry["parameters"][path] = item_json(item); break;
      case ItemGroup::kOutput: place_at(entry["output"], path) = item_json(item); break;
      case ItemGroup::kGradient: entry[path] = Json::array({item_json(item)}); break;
    }
  }
  return entry;
}

/// Writes an object one member at a time, because an ordered Json of this size would be slow to build.
class ObjectWriter {
 public:
  explicit ObjectWriter(OutputFile& file) : file_(file) {}

  void add(std::string_view key, const Json& value) {
    constexpr std::size_t kFlushBytes = 1 << 20;
    append_json_string(key, text_ += std::exchange(is_empty_, false) ? "\n" : ",\n");
    text_.append(": ").append(page_json(value));
    if (text_.size() > kFlushBytes) file_.write(std::exchange(text_, {}));
  }
  void finish() { file_.write(text_ + "\n}\n"); }

 private:
  OutputFile& file_;
  std::string text_ = "{";
  bool is_empty_ = true;
};

void write_dump(const ModuleTree& tree, OutputFile& file) {
  file.write(
      fmt::format(R"({{"task": "statistics", "level": {}, "framework": {}, "dump_data_dir": null, "data": )",
                  page_json(tree.source.level), page_json(tree.source.framework)));
  ObjectWriter data(file);
  for (const NodeId id : tree.dump_order) data.add(tree[id].name, entry_json(tree[id]));
  data.finish();
  file.write("}\n");
}

void write_construct(const ModuleTree& tree, OutputFile& file) {
  int last_micro_step = 0;
  for (const NodeId id : tree.roots) last_micro_step = std::max(last_micro_step, tree[id].micro_step);
  ObjectWriter links(file);
  for (const NodeId id : tree.depth_first()) {
    const Node& node = tree[id];
    if (node.kind == mapping::NodeKind::kCollection || node.parts.pass == dump::Pass::kGradients) continue;
    const Json parent =
        node.written_parent == mapping::kNoNode ? Json() : Json(tree[node.written_parent].name);
    links.add(node.name, last_micro_step == 0 ? parent : Json::array({parent, node.micro_step}));
  }
  if (last_micro_step > 0) links.add("megatron_micro_step_number", last_micro_step);
  links.finish();
}

void write_stacks(const ModuleTree& tree, OutputFile& file) {
  std::vector<const dump::Stack*> stacks;
  std::unordered_map<const dump::Stack*, std::vector<std::string>> names;
  for (const NodeId id : tree.depth_first()) {
    const dump::Stack* const stack = tree[id].stack.get();
    if (stack == nullptr || tree[id].parts.pass != dump::Pass::kForward) continue;
    if (!names.contains(stack)) stacks.push_back(stack);
    names[stack].push_back(tree[id].name);
  }
  ObjectWriter numbered(file);
  for (std::size_t i = 0; i < stacks.size(); ++i)
    numbered.add(std::to_string(i), Json::array({names[stacks[i]], *stacks[i]}));
  numbered.finish();
}

/// Returns whether writing `folder`, in `root`, could replace a dump of the run that the tree was read from.
bool is_among_inputs(const std::string& root, const std::string& folder, const ModuleTree& tree) {
  if (tree.source.path.empty() || !path_exists(join_path(folder, "dump.json"))) return false;
  const std::string rank = parent_of(absolute_path(tree.source.path));
  return is_same_file(folder, rank) || is_same_file(root, parent_of(parent_of(rank)));
}

}  // namespace

void DumpFiles::add(const Result& result) {
  const std::string folder = join_path(folder_, fmt::format("step{}/rank{}", result.summary.step.value_or(0),
                                                            result.summary.rank.value_or(0)));
  if (is_among_inputs(folder_, folder, result.target) || is_among_inputs(folder_, folder, result.golden)) {
    throw FileError(folder,
                    "belongs to an input of this run, and will not be overwritten; choose another -o");
  }
  const Audience audience = AudienceFinder(folder_).of(result.summary.target_path);
  write_dump(result.target, pending_.emplace_back(folder, "dump.json", audience).file);
  write_construct(result.target, pending_.emplace_back(folder, "construct.json", audience).file);
  write_stacks(result.target, pending_.emplace_back(folder, "stack.json", audience).file);
}

void DumpFiles::publish(std::vector<std::string>& files) {
  for (Pending& pending : pending_) files.push_back(pending.file.publish(pending.name));
}

}  // namespace ascendtool::report::modules
