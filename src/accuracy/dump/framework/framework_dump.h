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

// This is what msprobe's dumper writes for one step of one rank of a PyTorch or MindSpore model.

namespace ascendtool::dump {

enum class DumpMode : std::uint8_t { kStatistics, kChecksum, kTensor, kStructure, kNanCheck };

/// Returns "statistics", "md5", "tensor", "structure" or "nan_check".
std::string_view mode_name(DumpMode mode);

/// A transfer is one message in a batch of point-to-point operations.
struct Transfer {
  bool sends = false;
  std::int64_t peer = 0;
};

/// A NameId is a position in a dump's `names`.
using NameId = StringPool::Id;

/// An entry is one member of `data` in dump.json.
struct Entry {
  NameId name = 0;
  std::vector<Item> items;  ///< ordered by group
  std::vector<Transfer> transfers;
};

/// A link is one member of construct.json.
struct Link {
  NameId name = 0;
  std::optional<NameId> parent;
  std::optional<int> micro_step;
};

/// A stack lists its frames, with the innermost first.
using Stack = std::vector<std::string>;

struct Stacks {
  bool is_present = false;
  /// The old form has a list of frames for each name, and includes the dumper's own frames.
  bool is_old_form = false;
  std::vector<Stack> all;
  std::vector<std::pair<NameId, std::size_t>> by_name;  ///< positions in `all`
};

/// This is a deque because items keep pointers to its elements.
using ItemForms = std::deque<ItemForm>;

struct FrameworkDump {
  std::string path;  ///< the path of dump.json
  std::string tensor_folder;
  DumpMode mode = DumpMode::kStatistics;
  std::string framework;  ///< "pytorch", "mindspore" or "mindtorch"
  std::string level;
  StringPool names{0};  ///< the names of the calls, which all three files repeat
  std::shared_ptr<const ItemForms> forms;
  std::vector<Entry> entries;                 ///< in the order of the file
  std::vector<std::size_t> completion_order;  ///< positions in `entries`
  bool has_lost_order = false;                ///< true if a program has saved the file again in another order

  /// This is empty if there is no construct.json. The links are then derived from the names.
  std::string construct_path;
  std::vector<Link> links;
  bool numbers_micro_steps = false;  ///< true if the links have micro-step numbers, as in Megatron
  Stacks stacks;
};

/// Reads the dump.json at `path` and the files beside it. If `stack_path` is not empty, it is read in place
/// of stack.json. Throws a FileError.
FrameworkDump read_framework_dump(const std::string& path, const std::string& stack_path);

/// Returns whether the dumper opened this step, and recorded no call in it.
bool is_empty_dump(const std::string& path);

}  // namespace ascendtool::dump
