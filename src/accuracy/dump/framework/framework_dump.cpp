#include "accuracy/dump/framework/framework_dump.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "accuracy/dump/framework/entry_reader.h"
#include "accuracy/dump/framework/node_name.h"
#include "base/error.h"
#include "base/formats/json.h"
#include "base/io/folder.h"

namespace ascendtool::dump {
namespace {

struct ModuleId {
  Pass pass = Pass::kNone;
  std::string_view path;  ///< empty for the root model

  auto operator<=>(const ModuleId&) const = default;
  bool is_module() const { return pass == Pass::kForward || pass == Pass::kBackward; }
  bool is_inside(const ModuleId& outer) const {
    return pass == outer.pass && path != outer.path && starts_with_fields(path, outer.path);
  }
};

ModuleId module_id_of(std::string_view full_name) {
  const NodeName name = parse_node_name(full_name);
  return name.is_api ? ModuleId{} : ModuleId{name.pass, name.path == "__root__" ? "" : name.path};
}

/// Maps each module to the positions of its entries, in ascending order.
using Calls = std::map<ModuleId, std::vector<std::size_t>>;

/// Tries the enclosing modules from the innermost outward, and returns the first entry that `choose` picks.
template <class Choose>
std::optional<std::size_t> find_enclosing(ModuleId id, const Calls& calls, const Choose& choose) {
  while (id.is_module() && !id.path.empty()) {
    id.path = without_last_fields(id.path, 1);
    const auto outer = calls.find(id);
    if (outer == calls.end()) continue;
    if (const std::optional<std::size_t> entry = choose(outer->second)) return entry;
  }
  return std::nullopt;
}

bool is_in_order_of_start(const std::vector<ModuleId>& ids, const Calls& calls) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto first =
        find_enclosing(ids[i], calls, [](const auto& entries) { return std::optional(entries.front()); });
    if (first) return *first < i;
  }
  return false;
}

std::vector<std::size_t> completion_order_of(const std::vector<ModuleId>& ids) {
  std::vector<std::size_t> order;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (; ids[i].is_module() && !open.empty() && !ids[i].is_inside(ids[open.back()]); open.pop_back()) {
      order.push_back(open.back());
    }
    (ids[i].is_module() ? open : order).push_back(i);
  }
  order.insert(order.end(), open.rbegin(), open.rend());
  return order;
}

/// Derives `links` from the module paths, for a dump without construct.json. Graph-mode dumps list a module
/// before its contents, and other dumps list it after them. This function detects the order and sets
/// `completion_order` accordingly.
void imply_links(FrameworkDump& dump) {
  std::vector<ModuleId> ids;
  Calls calls;
  for (const Entry& entry : dump.entries) {
    const ModuleId id = ids.emplace_back(module_id_of(dump.names[entry.name]));
    if (id.is_module()) calls[id].push_back(ids.size() - 1);
  }
  const bool by_start = is_in_order_of_start(ids, calls);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].pass == Pass::kGradients) continue;
    const auto nearest = [&](const std::vector<std::size_t>& entries) -> std::optional<std::size_t> {
      const auto next = std::ranges::upper_bound(entries, i);
      if (next == (by_start ? entries.begin() : entries.end())) return std::nullopt;
      return by_start ? next[-1] : *next;
    };
    const std::optional<std::size_t> parent = find_enclosing(ids[i], calls, nearest);
    dump.links.push_back(
        {dump.entries[i].name, parent ? std::optional(dump.entries[*parent].name) : std::nullopt});
  }
  if (by_start) dump.completion_order = completion_order_of(ids);
}

constexpr std::int64_t kMaxMicroSteps = 1'000'000'000;

/// Each level of a name is looked up by the whole path before it, so the time grows with the square of a
/// name's length.
constexpr std::size_t kMaxNameBytes = 32 << 10;

NameId add_name(std::string_view name, const std::string& path, StringPool& names) {
  constexpr std::size_t kBytesShown = 40;
  if (name.size() > kMaxNameBytes)
    fail_file(path, "the name {}... is longer than the limit of 32 KiB", name.substr(0, kBytesShown));
  return names.add(name);
}

DumpMode mode_of(const JsonValue& top, bool saw_checksum, const std::string& path) {
  if (top["level"].text() == "debug")
    throw FileError(path, "is a debug.json of `debugger.save`, which is not supported");
  if (top["npu_path"]) throw FileError(path, "is a compare.json; pass it with -i, in place of -tp and -gp");
  if (!top["data"].is_object())
    throw FileError(path, "has no \"data\" object, so it is not the dump.json of msprobe");
  const std::string_view task = top["task"].text().value_or("");
  if (task == "statistics") return saw_checksum ? DumpMode::kChecksum : DumpMode::kStatistics;
  if (task == "tensor") return DumpMode::kTensor;
  if (task == "structure") return DumpMode::kStructure;
  if (task == "nan_check") return DumpMode::kNanCheck;
  fail_file(path, "is of the task '{}'; only statistics, tensor, structure and nan_check dumps can be read",
            task);
}

std::string framework_of(const JsonValue& top, const ItemForms& forms) {
  if (const auto name = top["framework"].text()) return std::string(*name);
  const bool has_mindspore_types =
      std::ranges::any_of(forms, [](const ItemForm& form) { return form.type.starts_with("mindspore"); });
  return has_mindspore_types ? "mindspore" : "pytorch";
}

/// The dumper writes "task" before "data". A program that sorts or reverses keys does not.
bool has_reordered_keys(const JsonValue& top) {
  JsonMembers remaining = top.members();
  while (!remaining.empty() && remaining.front_key() != "task" && remaining.front_key() != "data")
    remaining.pop_front();
  return !remaining.empty() && remaining.front_key() == "data";
}

void read_entries(FrameworkDump& dump) {
  EntryReader reader(dump.path, dump.construct_path.empty());
  const std::string rest =
      read_json_members(dump.path, "data", [&](std::string_view name, const JsonValue& value) {
        dump.entries.push_back(reader.read(add_name(name, dump.path, dump.names), name, value));
      });
  const JsonDocument document(rest, dump.path);
  dump.forms = reader.forms();
  dump.mode = mode_of(document.root(), reader.saw_checksum(), dump.path);
  reader.keep_checksums_or_files(dump.mode, dump.entries);
  dump.framework = framework_of(document.root(), *dump.forms);
  dump.level = document.root()["level"].text().value_or("");
  dump.has_lost_order = dump.entries.size() > 1 && has_reordered_keys(document.root());
  dump.completion_order.resize(dump.entries.size());
  std::iota(dump.completion_order.begin(), dump.completion_order.end(), 0);
}

void read_object(const std::string& path, const MemberVisitor& visit) {
  const JsonDocument rest(read_json_members(path, "", visit), path);
  if (!rest.root().is_object()) throw FileError(path, "is not a JSON object");
}

/// Megatron writes `[parent, micro_step]` in place of the parent.
Link read_link(std::string_view name, const JsonValue& value, FrameworkDump& dump) {
  const std::string& path = dump.construct_path;
  JsonElements parts = value.elements();
  const JsonValue parent = !value.is_array() ? value : parts.empty() ? JsonValue() : parts.pop_front();
  if (!parent.is_null() && !parent.text())
    fail_file(path, "the parent of {} is neither a name nor null", name);
  Link link{add_name(name, path, dump.names)};
  if (const std::string_view text = parent.text().value_or(""); !text.empty())
    link.parent = add_name(text, path, dump.names);
  if (const auto number = parts.empty() ? std::nullopt : parts.pop_front().integer())
    link.micro_step = static_cast<int>(std::clamp<std::int64_t>(*number, 0, kMaxMicroSteps));
  return link;
}

void read_links(FrameworkDump& dump) {
  dump.links.reserve(dump.entries.size());
  read_object(dump.construct_path, [&](std::string_view name, const JsonValue& value) {
    if (name == "megatron_micro_step_number" ||
        dump.links.emplace_back(read_link(name, value, dump)).micro_step)
      dump.numbers_micro_steps = true;
  });
}

Stack frames_of(const JsonValue& list) {
  Stack frames;
  for (JsonElements remaining = list.elements(); !remaining.empty();) {
    if (const std::optional<std::string_view> frame = remaining.pop_front().text())
      frames.emplace_back(*frame);
  }
  return frames;
}

/// Keeps only the stacks of the calls in `names`, because no other call gets a node.
Stacks read_stacks(const std::string& path, const StringPool& names) {
  Stacks stacks{.is_present = true};
  std::map<Stack, std::size_t> known;  // The old form repeats a stack for every call.
  read_object(path, [&](std::string_view key, const JsonValue& value) {
    if (!value.is_array() && !value.is_null())
      fail_file(path, "{} has no list of frames, so this is not the stack.json of msprobe", key);
    JsonElements parts = value.elements();
    if (parts.empty()) return;
    const JsonValue callers = parts.pop_front();
    const bool lists_names = callers.is_array() && !parts.empty();
    const auto [stack, is_new] =
        known.try_emplace(frames_of(lists_names ? parts.pop_front() : value), stacks.all.size());
    if (is_new) stacks.all.push_back(stack->first);
    const auto assign = [&, position = stack->second](std::string_view name) {
      if (const std::optional<NameId> id = names.find(name)) stacks.by_name.emplace_back(*id, position);
    };
    stacks.is_old_form = stacks.is_old_form || !lists_names;
    if (!lists_names) assign(key);
    for (JsonElements remaining = callers.elements(); !remaining.empty();)
      assign(remaining.pop_front().text().value_or(""));
  });
  return stacks;
}

}  // namespace

std::string_view mode_name(DumpMode mode) {
  constexpr std::array<std::string_view, 5> kNames{"statistics", "md5", "tensor", "structure", "nan_check"};
  return kNames[static_cast<std::size_t>(mode)];
}

bool is_empty_dump(const std::string& path) {
  constexpr std::uint64_t kMaxBytes = 4096;  // An empty dump holds only a few settings and a path.
  try {
    if (size_of_file(path) > kMaxBytes) return false;
    const FrameworkDump dump = read_framework_dump(path, "");
    return dump.entries.empty() && dump.links.empty();
  } catch (const FileError&) {
    return false;  // Whoever needs the dump reads it again, and reports the error.
  }
}

FrameworkDump read_framework_dump(const std::string& path, const std::string& stack_path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  FrameworkDump dump{.path = path, .tensor_folder = join_path(folder, "dump_tensor_data")};
  if (const std::string beside = join_path(folder, "construct.json"); path_exists(beside))
    dump.construct_path = beside;
  read_entries(dump);
  if (dump.construct_path.empty()) {
    imply_links(dump);
  } else {
    read_links(dump);
  }
  const std::string stacks = stack_path.empty() ? join_path(folder, "stack.json") : stack_path;
  if (!stack_path.empty() || path_exists(stacks)) dump.stacks = read_stacks(stacks, dump.names);
  return dump;
}

}  // namespace ascendtool::dump
