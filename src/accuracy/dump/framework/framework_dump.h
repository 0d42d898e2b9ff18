#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accuracy/dump/framework/item.h"
#include "base/string_pool.h"

// What msprobe's dumper writes for one step of one rank of a PyTorch or MindSpore model.

namespace ascendtool::dump {

enum class DumpMode : std::uint8_t { kStatistics, kChecksum, kTensor, kStructure };

/// "statistics", "md5", "tensor" or "structure".
std::string_view mode_name(DumpMode mode);

/// One message of a batch of point-to-point operations.
struct Transfer {
  bool sends = false;
  std::int64_t peer = 0;
};

/// A position in a dump's `names`.
using NameId = StringPool::Id;

/// A member of `data` in dump.json.
struct Entry {
  NameId name = 0;
  std::vector<Item> items;  ///< by group
  std::vector<Transfer> transfers;
};

/// A member of construct.json.
struct Link {
  NameId name = 0;
  std::optional<NameId> parent;
  std::optional<int> micro_step;
};

/// Its frames, innermost first.
using Stack = std::vector<std::string>;

struct Stacks {
  bool is_present = false;
  bool is_old_form = false;  ///< a list of frames for each name, with the dumper's own frames in it
  std::vector<Stack> all;
  std::vector<std::pair<NameId, std::size_t>> by_name;  ///< positions in `all`
};

/// Items point into it.
using ItemForms = std::deque<ItemForm>;

struct FrameworkDump {
  std::string path;  ///< of dump.json
  std::string tensor_folder;
  DumpMode mode = DumpMode::kStatistics;
  std::string framework;  ///< "pytorch", "mindspore" or "mindtorch"
  std::string level;
  StringPool names{0};  ///< of the calls, which each of the three files repeats
  std::shared_ptr<const ItemForms> forms;
  std::vector<Entry> entries;                 ///< in the order of the file
  std::vector<std::size_t> completion_order;  ///< positions in `entries`
  bool has_lost_order = false;                ///< a program has saved it again in another order

  /// Empty if there is none, and the links were made from the names.
  std::string construct_path;
  std::vector<Link> links;
  bool numbers_micro_steps = false;  ///< as Megatron does
  Stacks stacks;
};

/// Reads the dump.json at `path` and the files beside it. `stack_path`, unless empty, replaces stack.json.
/// Throws a FileError.
FrameworkDump read_framework_dump(const std::string& path, const std::string& stack_path);

}  // namespace ascendtool::dump
