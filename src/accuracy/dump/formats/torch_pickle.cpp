#include "accuracy/dump/formats/torch_pickle.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"

namespace ascendtool::dump {
namespace {

using Kind = PickleValue::Kind;
using Arguments = std::span<const PickleValue* const>;

constexpr std::array<TorchType, 17> kTorchTypes{{
    {ElementType::kFloat16, "float16", "HalfStorage"},
    {ElementType::kFloat32, "float32", "FloatStorage"},
    {ElementType::kFloat64, "float64", "DoubleStorage"},
    {ElementType::kBFloat16, "bfloat16", "BFloat16Storage"},
    {ElementType::kFloat8E4M3, "float8_e4m3fn", ""},
    {ElementType::kFloat8E5M2, "float8_e5m2", ""},
    {ElementType::kInt8, "int8", "CharStorage"},
    {ElementType::kInt16, "int16", "ShortStorage"},
    {ElementType::kInt32, "int32", "IntStorage"},
    {ElementType::kInt64, "int64", "LongStorage"},
    {ElementType::kUInt8, "uint8", "ByteStorage"},
    {ElementType::kUInt16, "uint16", ""},
    {ElementType::kUInt32, "uint32", ""},
    {ElementType::kUInt64, "uint64", ""},
    {ElementType::kBool, "bool", "BoolStorage"},
    {ElementType::kComplex64, "complex64", "ComplexFloatStorage"},
    {ElementType::kComplex128, "complex128", "ComplexDoubleStorage"},
}};

enum class Role : std::uint8_t {
  kTypedTensor,    // (storage, offset, size, stride, requires_grad, hooks[, metadata])
  kUntypedTensor,  // (storage, offset, size, stride, requires_grad, hooks, dtype[, metadata])
  kWrapper,        // (tensor, ...)
  kIndirectCall,   // (function, class, arguments, attributes), for a tensor with Python attributes
  kUntypedStorage,
  kOrderedDict,
  kIgnored,  // This appears only in arguments that do not change the values.
};

struct KnownGlobal {
  std::string_view module;
  std::string_view name;
  Role role;
};

constexpr std::array<KnownGlobal, 11> kKnownGlobals{{
    {"torch._utils", "_rebuild_tensor_v2", Role::kTypedTensor},
    {"torch._utils", "_rebuild_tensor_v3", Role::kUntypedTensor},
    // torch_npu saves a CPU copy in plain layout; its last argument is the format to restore on loading.
    {"torch_npu.utils.storage", "_rebuild_npu_tensor", Role::kTypedTensor},
    {"torch._utils", "_rebuild_parameter", Role::kWrapper},
    {"torch._utils", "_rebuild_parameter_with_state", Role::kWrapper},
    {"torch._utils", "_rebuild_device_tensor_from_cpu_tensor", Role::kWrapper},
    {"torch._tensor", "_rebuild_from_type_v2", Role::kIndirectCall},
    {"torch.storage", "UntypedStorage", Role::kUntypedStorage},
    {"collections", "OrderedDict", Role::kOrderedDict},
    {"torch", "Tensor", Role::kIgnored},
    {"torch_npu.npu._format", "Format", Role::kIgnored},
}};

/// PyTorch nests at most two wrappers. This limit ends the loop if a pickle has a cycle.
constexpr int kMaxWrappers = 8;
constexpr std::size_t kCommonArguments = 6;

std::optional<Role> role_of(const PickleValue& value) {
  for (const KnownGlobal& known : kKnownGlobals) {
    if (value.is_global(known.module, known.name)) return known.role;
  }
  return std::nullopt;
}

std::optional<ElementType> type_named(const PickleValue& value, std::string_view TorchType::* column) {
  for (const TorchType& row : kTorchTypes) {
    if (!(row.*column).empty() && value.is_global("torch", row.*column)) return row.type;
  }
  return std::nullopt;
}

bool is_known(const PickleValue& global) {
  return role_of(global) || type_named(global, &TorchType::dtype) ||
         type_named(global, &TorchType::storage_class);
}

bool is_dictionary(const PickleValue& value) {
  return value.kind == Kind::kDict ||
         (value.kind == Kind::kCall && role_of(*value.items[0]) == Role::kOrderedDict);
}

/// PyTorch conjugates and negates lazily. It saves the unchanged values, and sets a flag in the metadata.
bool has_pending_sign_change(const PickleValue* metadata) {
  if (metadata->kind != Kind::kDict) return false;
  for (std::size_t i = 0; i < metadata->items.size(); i += 2) {
    const std::string_view key = metadata->items[i]->text;
    if ((key == "conj" || key == "neg") && metadata->items[i + 1]->integer != 0) return true;
  }
  return false;
}

struct Call {
  std::optional<Role> role;
  Arguments arguments;
};

Call as_call(const PickleValue& value) {
  if (value.kind != Kind::kCall) return {};
  return {role_of(*value.items[0]), value.items[1]->items};
}

class TensorPickleReader {
 public:
  explicit TensorPickleReader(const std::string& path) : path_(path) {}

  TorchTensorRecord describe(const Pickle& pickle) const {
    refuse_containers(pickle.root());
    for (const PickleValue& value : pickle.values()) {
      if (value.kind == Kind::kGlobal && !is_known(value)) fail_unknown(value);
    }
    return describe_tensor(unwrapped(as_call(pickle.root())));
  }

 private:
  void refuse_containers(const PickleValue& root) const {
    if (is_dictionary(root)) {
      fail_file(path_, "holds a dictionary, such as a state_dict, not one tensor; save each to its own file");
    }
    if (root.kind == Kind::kList || root.kind == Kind::kTuple) {
      fail_file(path_, "holds a list or tuple, not one tensor; save each to its own file");
    }
  }

  Call unwrapped(Call call) const {
    for (int depth = 0; depth <= kMaxWrappers; ++depth) {
      if (call.role == Role::kTypedTensor || call.role == Role::kUntypedTensor) return call;
      if (call.role == Role::kWrapper) {
        call = as_call(argument(call.arguments, 0));
      } else if (call.role == Role::kIndirectCall) {
        call = {role_of(argument(call.arguments, 0)), tuple(argument(call.arguments, 2))};
      } else {
        break;
      }
    }
    fail_file(path_, "holds something other than a tensor");
  }

  TorchTensorRecord describe_tensor(const Call& call) const {
    if (call.arguments.size() < kCommonArguments) fail_damaged("arguments are missing");
    const Arguments extras = call.arguments.subspan(kCommonArguments);
    if (std::ranges::any_of(extras, has_pending_sign_change)) {
      fail_file(path_, "holds a lazily conjugated or negated view; save tensor.resolve_conj().resolve_neg()");
    }
    TorchTensorRecord record = describe_storage(*call.arguments[0]);
    if (call.role == Role::kUntypedTensor) record.type = type(argument(extras, 0), &TorchType::dtype);
    record.offset = count(*call.arguments[1]);
    record.shape = counts(*call.arguments[2]);
    record.strides = counts(*call.arguments[3]);
    if (record.shape.size() != record.strides.size()) fail_damaged("shape and strides differ in length");
    return record;
  }

  /// Reads the persistent id ("storage", class, key, device, element count).
  TorchTensorRecord describe_storage(const PickleValue& storage) const {
    if (storage.kind != Kind::kPersistentId) fail_damaged("it has no storage");
    const Arguments id = tuple(*storage.items[0]);
    if (argument(id, 0).text != "storage" || argument(id, 2).kind != Kind::kText) {
      fail_damaged("it has no storage");
    }
    const ElementType stored_type = role_of(*id[1]) == Role::kUntypedStorage
                                        ? ElementType::kUInt8
                                        : type(*id[1], &TorchType::storage_class);
    const std::optional<std::int64_t> elements = checked_element_count({count(argument(id, 4))});
    if (!elements) fail_damaged("its storage is larger than any file");
    return {.type = stored_type,
            .storage_key = std::string(id[2]->text),
            .storage_bytes = static_cast<std::uint64_t>(*elements) * traits(stored_type).bytes()};
  }

  const PickleValue& argument(Arguments arguments, std::size_t index) const {
    if (index >= arguments.size()) fail_damaged("arguments are missing");
    return *arguments[index];
  }

  Arguments tuple(const PickleValue& value) const {
    if (value.kind != Kind::kTuple) fail_damaged("a tuple was expected");
    return value.items;
  }

  ElementType type(const PickleValue& value, std::string_view TorchType::* column) const {
    const std::optional<ElementType> named = type_named(value, column);
    if (!named) fail_damaged("it has no element type");
    return *named;
  }

  std::int64_t count(const PickleValue& value) const {
    if (value.kind != Kind::kInteger || value.integer < 0) {
      fail_damaged("a size, stride or offset is negative or no integer");
    }
    return value.integer;
  }

  Shape counts(const PickleValue& value) const {
    const Arguments items = tuple(value);
    if (items.size() > kMaxRank) {
      fail_file(path_, "has {} dimensions; the limit is {}", items.size(), kMaxRank);
    }
    Shape result;
    for (const PickleValue* item : items) result.push_back(count(*item));
    return result;
  }

  [[noreturn]] void fail_unknown(const PickleValue& global) const {
    fail_file(path_, "needs {}, which is not supported; save one dense tensor of an ordinary type",
              global.global_name());
  }

  [[noreturn]] void fail_damaged(std::string_view detail) const {
    fail_file(path_, "holds a damaged tensor: {}", detail);
  }

  const std::string& path_;
};

}  // namespace

const TorchType* torch_type_of(ElementType type) {
  const auto* const found = std::ranges::find(kTorchTypes, type, &TorchType::type);
  return found == kTorchTypes.end() ? nullptr : found;
}

TorchTensorRecord describe_torch_tensor(const Pickle& pickle, const std::string& path) {
  return TensorPickleReader(path).describe(pickle);
}

}  // namespace ascendtool::dump
