#include "accuracy/dump/formats/pickle.h"

#include <map>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

using Kind = PickleValue::Kind;

constexpr std::uint64_t kNewestProtocol = 5;
constexpr std::size_t kMaxShownName = 80;

/// The names are those of Python's pickletools.
enum class Opcode : std::uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kPop = '0',
  kPopMark = '1',
  kBinBytes = 'B',
  kShortBinBytes = 'C',
  kBinFloat = 'G',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kBinInt2 = 'M',
  kNone = 'N',
  kBinPersId = 'Q',
  kReduce = 'R',
  kBinString = 'T',
  kShortBinString = 'U',
  kBinUnicode = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kBinGet = 'h',
  kLongBinGet = 'j',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProto = 0x80,
  kNewObj = 0x81,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kNewTrue = 0x88,
  kNewFalse = 0x89,
  kLong1 = 0x8A,
  kLong4 = 0x8B,
  kShortBinUnicode = 0x8C,
  kBinUnicode8 = 0x8D,
  kBinBytes8 = 0x8E,
  kEmptySet = 0x8F,
  kAddItems = 0x90,
  kFrozenSet = 0x91,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
  kByteArray8 = 0x96,
};

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<std::uint8_t>(bytes[i]);
  return value;
}

/// Decodes a little-endian two's complement number of any length.
PickleValue signed_integer(std::string_view bytes) {
  if (bytes.size() > sizeof(std::int64_t)) return {.kind = Kind::kOpaque};
  if (bytes.empty()) return {.kind = Kind::kInteger};
  const std::size_t unused_bits = 64 - 8 * bytes.size();
  return {.kind = Kind::kInteger,
          .integer = static_cast<std::int64_t>(little_endian(bytes) << unused_bits) >> unused_bits};
}

class StackMachine {
 public:
  StackMachine(std::string_view bytes, const std::string& path, std::deque<PickleValue>& values)
      : rest_(bytes), path_(path), values_(values) {}

  const PickleValue* run() {
    if (next_opcode() != Opcode::kProto || take_unsigned(1) > kNewestProtocol) {
      fail_file(path_, "holds no pickle of protocol 2 to {}", kNewestProtocol);
    }
    for (Opcode opcode = next_opcode(); opcode != Opcode::kStop; opcode = next_opcode()) {
      if (!make_scalar(opcode) && !make_compound(opcode) && !fill_compound(opcode) && !rearrange(opcode)) {
        fail_damaged(fmt::format("the opcode 0x{:02x} is unknown", static_cast<int>(opcode)));
      }
    }
    return &top();
  }

  std::size_t bytes_left() const { return rest_.size(); }

 private:
  using Items = std::vector<const PickleValue*>;

  // Each of these four runs one family of opcodes, and returns false for the others.

  bool make_scalar(Opcode opcode) {
    switch (opcode) {
      case Opcode::kNone: push({}); break;
      case Opcode::kNewFalse: push({.kind = Kind::kBool, .integer = 0}); break;
      case Opcode::kNewTrue: push({.kind = Kind::kBool, .integer = 1}); break;
      case Opcode::kBinInt1: push_unsigned(1); break;
      case Opcode::kBinInt2: push_unsigned(2); break;
      case Opcode::kBinInt: push(signed_integer(take(4))); break;
      case Opcode::kLong1: push(signed_integer(take_counted(1))); break;
      case Opcode::kLong4: push(signed_integer(take_counted(4))); break;
      case Opcode::kShortBinString:
      case Opcode::kShortBinUnicode: push_text(take_counted(1)); break;
      case Opcode::kBinString:
      case Opcode::kBinUnicode: push_text(take_counted(4)); break;
      case Opcode::kBinUnicode8: push_text(take_counted(8)); break;
      case Opcode::kBinFloat: push_opaque(8); break;
      case Opcode::kShortBinBytes: push_bytes(take_counted(1)); break;
      case Opcode::kBinBytes: push_bytes(take_counted(4)); break;
      case Opcode::kBinBytes8:
      case Opcode::kByteArray8: push_bytes(take_counted(8)); break;
      default: return false;
    }
    return true;
  }

  bool make_compound(Opcode opcode) {
    switch (opcode) {
      case Opcode::kEmptyTuple: push({.kind = Kind::kTuple}); break;
      case Opcode::kTuple1: push({.kind = Kind::kTuple, .items = pop(1)}); break;
      case Opcode::kTuple2: push({.kind = Kind::kTuple, .items = pop(2)}); break;
      case Opcode::kTuple3: push({.kind = Kind::kTuple, .items = pop(3)}); break;
      case Opcode::kTuple: push({.kind = Kind::kTuple, .items = pop_to_mark()}); break;
      case Opcode::kEmptyList:
      case Opcode::kEmptySet: push({.kind = Kind::kList}); break;
      case Opcode::kFrozenSet: push({.kind = Kind::kList, .items = pop_to_mark()}); break;
      case Opcode::kEmptyDict: push({.kind = Kind::kDict}); break;
      case Opcode::kGlobal:
        push_text(take_line());
        push_text(take_line());
        [[fallthrough]];
      case Opcode::kStackGlobal: push_global(); break;
      case Opcode::kReduce:
      case Opcode::kNewObj: push_call(); break;
      case Opcode::kBinPersId: push({.kind = Kind::kPersistentId, .items = pop(1)}); break;
      default: return false;
    }
    return true;
  }

  bool fill_compound(Opcode opcode) {
    switch (opcode) {
      case Opcode::kAppend: add_to_top(Kind::kList, pop(1)); break;
      case Opcode::kAppends:
      case Opcode::kAddItems: add_to_top(Kind::kList, pop_to_mark()); break;
      case Opcode::kSetItem: add_to_top(Kind::kDict, pop(2)); break;
      case Opcode::kSetItems: add_to_top(Kind::kDict, pop_to_mark()); break;
      case Opcode::kBuild: add_to_top(Kind::kState, pop(1)); break;
      default: return false;
    }
    return true;
  }

  bool rearrange(Opcode opcode) {
    switch (opcode) {
      case Opcode::kMark: marks_.push_back(stack_.size()); break;
      case Opcode::kPop: pop(1); break;
      case Opcode::kPopMark: pop_to_mark(); break;
      case Opcode::kBinPut: remember(take_unsigned(1)); break;
      case Opcode::kLongBinPut: remember(take_unsigned(4)); break;
      case Opcode::kMemoize: remember(memo_.size()); break;
      case Opcode::kBinGet: recall(take_unsigned(1)); break;
      case Opcode::kLongBinGet: recall(take_unsigned(4)); break;
      case Opcode::kFrame: take(8); break;  // A frame is only a hint for buffering.
      default: return false;
    }
    return true;
  }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) fail_damaged("it ends early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t take_unsigned(std::size_t bytes) { return little_endian(take(bytes)); }
  std::string_view take_counted(std::size_t count_bytes) { return take(take_unsigned(count_bytes)); }
  Opcode next_opcode() { return static_cast<Opcode>(take_unsigned(1)); }

  std::string_view take_line() {
    const std::string_view line = take(rest_.find('\n'));
    take(1);
    return line;
  }

  void push(PickleValue value) { stack_.push_back(&values_.emplace_back(std::move(value))); }
  void push_text(std::string_view text) { push({.kind = Kind::kText, .text = text}); }
  void push_bytes(std::string_view bytes) { push({.kind = Kind::kBytes, .text = bytes}); }

  void push_unsigned(std::size_t bytes) {
    push({.kind = Kind::kInteger, .integer = static_cast<std::int64_t>(take_unsigned(bytes))});
  }

  void push_opaque(std::uint64_t bytes) {
    take(bytes);
    push({.kind = Kind::kOpaque});
  }

  void push_global() {
    Items parts = pop(2);
    if (parts[0]->kind != Kind::kText || parts[1]->kind != Kind::kText) fail_damaged("a global has no name");
    push({.kind = Kind::kGlobal, .items = std::move(parts)});
  }

  void push_call() {
    Items parts = pop(2);
    if (parts[1]->kind != Kind::kTuple) fail_damaged("the arguments of a call are no tuple");
    push({.kind = Kind::kCall, .items = std::move(parts)});
  }

  /// Values below the latest mark cannot be used until that mark is popped.
  void require_on_stack(std::size_t count) const {
    if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) fail_damaged("its stack runs empty");
  }

  PickleValue& top() {
    require_on_stack(1);
    return *stack_.back();
  }

  Items pop(std::size_t count) {
    require_on_stack(count);
    Items items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Items pop_to_mark() {
    if (marks_.empty()) fail_damaged("a mark is missing");
    Items items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  void add_to_top(Kind kind, const Items& items) {
    PickleValue& target = top();
    if (kind == Kind::kDict && items.size() % 2 != 0) fail_damaged("a key has no value");
    if (target.kind == Kind::kCall) {
      target.items.push_back(&values_.emplace_back(PickleValue{.kind = kind, .items = items}));
      return;
    }
    if (target.kind != kind) fail_damaged("items are added to something that cannot hold them");
    target.items.insert(target.items.end(), items.begin(), items.end());
  }

  void remember(std::uint64_t key) { memo_[key] = &top(); }

  void recall(std::uint64_t key) {
    const auto entry = memo_.find(key);
    if (entry == memo_.end()) fail_damaged("it refers to an object that it has not made");
    stack_.push_back(entry->second);
  }

  [[noreturn]] void fail_damaged(std::string_view detail) const {
    fail_file(path_, "holds a damaged pickle: {}", detail);
  }

  std::string_view rest_;
  const std::string& path_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, PickleValue*> memo_;
};

}  // namespace

bool PickleValue::is_global(std::string_view module, std::string_view name) const {
  return kind == Kind::kGlobal && items[0]->text == module && items[1]->text == name;
}

std::string PickleValue::global_name() const {
  return printable(items[0]->text.substr(0, kMaxShownName)) + '.' +
         printable(items[1]->text.substr(0, kMaxShownName));
}

Pickle::Pickle(std::string bytes, const std::string& path) : bytes_(std::move(bytes)) {
  StackMachine machine(bytes_, path, values_);
  root_ = machine.run();
  length_ = bytes_.size() - machine.bytes_left();
}

}  // namespace ascendtool::dump
