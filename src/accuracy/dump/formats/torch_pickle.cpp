#include "accuracy/dump/formats/torch_pickle.h"

#include <algorithm>
#include <array>
#include <span>

#include "accuracy/dump/formats/format_table.h"
#include "base/error.h"

namespace ascendtool::dump {
namespace {

using Kind = PickleValue::Kind;
using Arguments = std::span<const PickleValue* const>;

constexpr std::array<TorchType, 18> kTorchTypes{{
    {ElementType::kFloat16, "float16", "HalfStorage"},
    {ElementType::kFloat32, "float32", "FloatStorage"},
    {ElementType::kFloat64, "float64", "DoubleStorage"},
    {ElementType::kBFloat16, "bfloat16", "BFloat16Storage"},
    {ElementType::kFloat8E4M3, "float8_e4m3fn", ""},
    {ElementType::kFloat8E5M2, "float8_e5m2", ""},
    {ElementType::kFloat8E8M0, "float8_e8m0fnu", ""},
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

/// We cannot decode these types. Each row has an integer of the same size.
constexpr auto kOpaqueTorchTypes = std::to_array<TorchType>({
    {ElementType::kUInt8, "float4_e2m1fn_x2"},
    {ElementType::kUInt8, "float8_e4m3fnuz"},
    {ElementType::kUInt8, "float8_e5m2fnuz"},
    {ElementType::kUInt8, "bits8"},
    {ElementType::kUInt16, "bits16"},
    {ElementType::kUInt32, "complex32"},
});

enum class Role : std::uint8_t {
  kTypedTensor,    // (storage, offset, size, stride, requires_grad, hooks[, metadata])
  kUntypedTensor,  // (storage, offset, size, stride, requires_grad, hooks, dtype[, metadata])
  kWrapper,        // (tensor, ...)
  kIndirectCall,   // (function, class, arguments, attributes), for a tensor with Python attributes
  kUntypedStorage,
};

struct KnownGlobal {
  std::string_view module;
  std::string_view name;
  Role role;
};

/// Any other global may appear in the arguments that do not change the values, as Python versions pickle
/// those differently.
constexpr std::array<KnownGlobal, 8> kKnownGlobals{{
    {"torch._utils", "_rebuild_tensor_v2", Role::kTypedTensor},
    {"torch._utils", "_rebuild_tensor_v3", Role::kUntypedTensor},
    // torch_npu saves a CPU copy in plain layout; its last argument is the format to restore on loading.
    {"torch_npu.utils.storage", "_rebuild_npu_tensor", Role::kTypedTensor},
    {"torch._utils", "_rebuild_parameter", Role::kWrapper},
    {"torch._utils", "_rebuild_parameter_with_state", Role::kWrapper},
    {"torch._utils", "_rebuild_device_tensor_from_cpu_tensor", Role::kWrapper},
    {"torch._tensor", "_rebuild_from_type_v2", Role::kIndirectCall},
    {"torch.storage", "UntypedStorage", Role::kUntypedStorage},
}};

/// PyTorch nests at most two wrappers. This limit ends the loop if a pickle has a cycle.
constexpr int kMaxWrappers = 8;
constexpr std::size_t kCommonArguments = 6;
constexpr std::size_t kMaxArguments = 16;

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

/// PyTorch conjugates and negates lazily. It saves the unchanged values, and sets a flag in the metadata.
bool has_pending_sign_change(const PickleValue* metadata) {
  constexpr std::size_t kMostFlags = 16;
  if (metadata->kind != Kind::kDict) return false;
  for (std::size_t i = 0; i < std::min(metadata->items.size(), 2 * kMostFlags); i += 2) {
    const std::string_view key = metadata->items[i]->text;
    if ((key == "conj" || key == "neg") && metadata->items[i + 1]->integer != 0) return true;
  }
  return false;
}

struct Call {
  const PickleValue* callable = nullptr;
  Arguments arguments;

  std::optional<Role> role() const { return callable == nullptr ? std::nullopt : role_of(*callable); }
};

Call as_call(const PickleValue& value) {
  if (value.kind != Kind::kCall) return {};
  return {value.items[0], value.items[1]->items};
}

class TensorPickleReader {
 public:
  explicit TensorPickleReader(const std::string& path) : path_(path) {}

  TorchTensorRecord describe(const PickleValue& value) const {
    const Call call = unwrapped(as_call(value));
    if (call.arguments.size() < kCommonArguments) fail_damaged("arguments are missing");
    if (call.arguments.size() > kMaxArguments) fail_damaged("it has too many arguments");
    const Arguments extras = call.arguments.subspan(kCommonArguments);
    if (std::ranges::any_of(extras, has_pending_sign_change)) {
      throw UnsupportedError(
          path_, "holds a lazily conjugated or negated view; save tensor.resolve_conj().resolve_neg()");
    }
    TorchTensorRecord record = describe_storage(*call.arguments[0]);
    if (call.role() == Role::kUntypedTensor) set_dtype(argument(extras, 0), record);
    record.offset = count(*call.arguments[1]);
    record.shape = counts(*call.arguments[2]);
    record.strides = counts(*call.arguments[3]);
    if (record.shape.size() != record.strides.size()) fail_damaged("shape and strides differ in length");
    return record;
  }

  /// Reads the persistent id ("storage", class, key, device, element count).
  TorchTensorRecord describe_storage(const PickleValue& storage) const {
    constexpr std::size_t kViewArgument = 5;
    if (storage.kind != Kind::kPersistentId) fail_damaged("it has no storage");
    const Arguments id = tuple(*storage.items[0]);
    if (argument(id, 0).text != "storage" || argument(id, 2).kind != Kind::kText) {
      fail_damaged("it has no storage");
    }
    if (id.size() > kViewArgument && id[kViewArgument]->kind != Kind::kNone)
      throw UnsupportedError(path_, "holds a view of a storage, as PyTorch wrote before 1.0");
    check_tensor_name(id[2]->text, path_);
    const ElementType stored_type = role_of(*id[1]) == Role::kUntypedStorage
                                        ? ElementType::kUInt8
                                        : type(*id[1], &TorchType::storage_class);
    const std::optional<std::int64_t> elements = checked_element_count({count(argument(id, 4))});
    if (!elements) fail_damaged("its storage is larger than any file");
    return {.type = stored_type,
            .storage_key = std::string(id[2]->text),
            .storage_bytes = static_cast<std::uint64_t>(*elements) * traits(stored_type).bytes()};
  }

 private:
  Call unwrapped(Call call) const {
    for (int depth = 0; depth <= kMaxWrappers; ++depth) {
      const std::optional<Role> role = call.role();
      if (role == Role::kTypedTensor || role == Role::kUntypedTensor) return call;
      if (role == Role::kWrapper) {
        call = as_call(argument(call.arguments, 0));
      } else if (role == Role::kIndirectCall) {
        call = {&argument(call.arguments, 0), tuple(argument(call.arguments, 2))};
      } else {
        break;
      }
    }
    if (call.callable != nullptr && call.callable->kind == Kind::kGlobal) fail_unknown(*call.callable);
    throw UnsupportedError(path_, "holds something other than a tensor");
  }

  void set_dtype(const PickleValue& dtype, TorchTensorRecord& record) const {
    const auto* const opaque = std::ranges::find_if(
        kOpaqueTorchTypes, [&](const TorchType& row) { return dtype.is_global("torch", row.dtype); });
    const bool is_opaque = opaque != kOpaqueTorchTypes.end();
    record.type = is_opaque ? opaque->type : type(dtype, &TorchType::dtype);
    if (is_opaque) record.opaque_type = opaque->dtype;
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
    if (!named && value.kind == Kind::kGlobal) fail_unknown(value);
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
    throw UnsupportedError(
        path_, fmt::format("needs {}, which is not supported; save dense tensors of an ordinary type",
                           global.global_name()));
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

bool is_pickled_tensor(const PickleValue& value) {
  if (value.kind == Kind::kPersistentId) return true;
  if (value.kind != Kind::kCall || value.items[0]->kind != Kind::kGlobal) return false;
  // Another backend may rebuild its tensors from a storage with a function of any name.
  const Arguments arguments = value.items[1]->items;
  if (!arguments.empty() && arguments.front()->kind == Kind::kPersistentId) return true;
  const std::string_view module = value.items[0]->items[0]->text;
  const std::string_view name = value.items[0]->items[1]->text;
  if (module.starts_with("numpy")) return name == "_reconstruct" || name == "_frombuffer";
  return module.starts_with("torch") && name.starts_with("_rebuild");
}

TorchTensorRecord describe_torch_tensor(const PickleValue& value, const std::string& path) {
  return TensorPickleReader(path).describe(value);
}

TorchTensorRecord describe_torch_storage(const PickleValue& id, const std::string& path) {
  return TensorPickleReader(path).describe_storage(id);
}

}  // namespace ascendtool::dump
