#include "accuracy/dump/formats/pickled_array.h"

#include <optional>
#include <span>

#include "accuracy/dump/formats/format_table.h"
#include "accuracy/dump/formats/npy.h"

namespace ascendtool::dump {
namespace {

/// Returns the tuple that an object was given after its call. It is empty if there is none.
std::span<const PickleValue* const> state_of(const PickleValue& object) {
  if (object.kind != PickleValue::Kind::kCall || object.items.back()->kind != PickleValue::Kind::kState)
    return {};
  return object.items.back()->items[0]->items;
}

/// Protocol 2 has no bytes, so it writes each as the character of that number, in UTF-8.
std::string latin1_of(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool has_two_bytes = static_cast<unsigned char>(text[i]) >= 0x80 && i + 1 < text.size();
    const auto first = static_cast<unsigned char>(text[i]);
    bytes += has_two_bytes ? static_cast<char>(first << 6 | (text[++i] & 0x3F)) : text[i];
  }
  return bytes;
}

}  // namespace

bool PickledArrays::is_array(const PickleValue& value) {
  return value.kind == PickleValue::Kind::kCall &&
         (value.items[0]->is_global("numpy.core.multiarray", "_reconstruct") ||
          value.items[0]->is_global("numpy._core.multiarray", "_reconstruct"));
}

// An array's state is (version, shape, dtype, is in Fortran order, bytes). A dtype is called with its code,
// and has its byte order as the second part of its state.
StoredTensor PickledArrays::read(const PickleValue& array) {
  const std::span<const PickleValue* const> state = state_of(array);
  if (state.size() != 5 || state[1]->items.size() > kMaxRank) fail_unsupported();
  const PickleValue& dtype = *state[2];
  if (state_of(dtype).size() < 2 || dtype.items[1]->items.empty()) fail_unsupported();
  const std::optional<ElementType> type = element_type_by_npy_code(dtype.items[1]->items[0]->text);
  Shape shape;
  for (const PickleValue* extent : state[1]->items) shape.push_back(extent->integer);
  const std::optional<std::int64_t> count = checked_element_count(shape);
  if (!type || !count) fail_unsupported();
  if (*count == 0)
    return {.path = path_, .view = {.type = *type, .shape = shape}, .skip_reason = kEmptyTensor};
  const Storage& bytes = bytes_of(*state[4]);
  if (static_cast<std::uint64_t>(*count) > bytes.size() / traits(*type).bytes())
    fail_file(path_, "has {} bytes for a {} array of shape {}", bytes.size(), traits(*type).name,
              shape_text(shape));
  return {path_, array_view(*type, bytes, shape, {state[3]->integer != 0, state_of(dtype)[1]->text == ">"})};
}

const Storage& PickledArrays::bytes_of(const PickleValue& data) {
  const bool is_encoded = data.kind == PickleValue::Kind::kCall &&
                          data.items[0]->is_global("_codecs", "encode") && !data.items[1]->items.empty();
  if (!is_encoded && data.kind != PickleValue::Kind::kBytes) fail_unsupported();
  const PickleValue* const source = is_encoded ? data.items[1]->items[0] : &data;
  const auto [known, is_new] = bytes_.try_emplace(source);
  if (is_new) known->second = Storage(is_encoded ? latin1_of(source->text) : std::string(source->text));
  return known->second;
}

void PickledArrays::fail_unsupported() const {
  throw UnsupportedError(path_, "holds a NumPy array of something other than numbers");
}

}  // namespace ascendtool::dump
