#include "accuracy/dump/formats/npy.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "tensor/range_reader.h"
#include "tensor/tile_kernels.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kLengthOffset = 8;  // The magic string and the version come first.
constexpr std::size_t kMaxNpyHeaderBytes = 1 << 20;
constexpr std::size_t kMaxShownType = 40;
constexpr std::size_t kNpyDataAlignment = 64;
constexpr std::int64_t kPieceValues = 1 << 18;

/// The header is a Python dict that describes the array.
class Header {
 public:
  explicit Header(const PackedBytes& bytes) : path_(bytes.file->path()) {
    const std::string head = bytes.read(0, std::min<std::uint64_t>(bytes.size, kLengthOffset + 4));
    if (head.size() < kLengthOffset + 4 || !head.starts_with(kNpyMagic)) {
      throw FileError(path_,
                      head.starts_with("PK") ? "is a zip archive, not an npy file" : "is not an npy file");
    }
    const int major = static_cast<unsigned char>(head[kNpyMagic.size()]);
    if (major < 1 || major > 3) fail_file(path_, "is of npy version {}, which is unknown", major);
    const std::size_t length = major == 1 ? load_unaligned<std::uint16_t>(&head[kLengthOffset])
                                          : load_unaligned<std::uint32_t>(&head[kLengthOffset]);
    if (length > kMaxNpyHeaderBytes) throw FileError(path_, "has an npy header beyond the limit of 1 MiB");
    const std::size_t start = kLengthOffset + (major == 1 ? 2 : 4);
    if (start + length > bytes.size) fail_file(path_, "is cut short at {} bytes", bytes.size);
    text_ = bytes.read(start, length);
    end_ = start + length;
  }

  std::uint64_t end() const { return end_; }

  bool fortran_order() const {
    const std::string_view value = after("fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) fail_damaged("fortran_order");
    return value.starts_with("True");
  }

  /// Returns the type with its byte order, such as "<f4".
  std::string_view type() const {
    const std::string_view value = after("descr");
    if (value.starts_with('[')) throw UnsupportedError(path_, "holds records with named fields, not numbers");
    const std::size_t close = value.empty() ? std::string_view::npos : value.find(value.front(), 1);
    if (close == std::string_view::npos || close == 1) fail_damaged("descr");
    return value.substr(1, close - 1);
  }

  Shape shape() const {
    const std::string_view value = after("shape");
    const std::size_t close = value.find_first_of(")]");
    if (close == std::string_view::npos || value.find_first_of("([") != 0) fail_damaged("shape");
    Shape shape;
    for (std::string_view part : split(value.substr(1, close - 1), ',')) {
      part = trim(part);
      if (part.empty()) continue;
      if (part.ends_with('L')) part.remove_suffix(1);  // Python 2 writes an L after a long integer.
      const std::optional<std::int64_t> extent = parse_integer(part);
      if (!extent || *extent < 0) fail_damaged("shape");
      shape.push_back(*extent);
    }
    if (shape.size() > kMaxRank) fail_file(path_, "has a shape beyond the limit of {} dimensions", kMaxRank);
    return shape;
  }

 private:
  std::string_view after(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(key));
    if (colon == std::string::npos) fail_damaged(key);
    return trim(std::string_view(text_).substr(colon + 1));
  }

  [[noreturn]] void fail_damaged(std::string_view key) const {
    fail_file(path_, "has a damaged npy header: no valid '{}'", key);
  }

  const std::string& path_;
  std::string text_;
  std::uint64_t end_ = 0;
};

/// Returns an array without a shape. NumPy saves the types that other packages add, such as bfloat16, as so
/// many bytes.
StoredTensor array_of_type(std::string_view description, const std::string& path) {
  const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
  if (const auto type = element_type_by_npy_code(code)) return {.path = path, .view = {.type = *type}};
  if (code != "V2" && code != "V1" && code != "f1") {
    throw UnsupportedError(
        path,
        fmt::format("holds values of type '{}', which is no number that npy defines; save it as float32",
                    printable(description.substr(0, kMaxShownType))));
  }
  const bool is_wide = code == "V2";
  return {.path = path,
          .view = {.type = is_wide ? ElementType::kUInt16 : ElementType::kUInt8},
          .skip_reason = fmt::format("its values are of type '{}', which is no number that npy defines; name "
                                     "their type, as in --dtype {}",
                                     description, is_wide ? "bfloat16" : "float8_e4m3fn"),
          .is_untyped = true};
}

Shape column_major_strides(const Shape& shape) {
  Shape strides = row_major_strides(Shape(shape.rbegin(), shape.rend()));
  std::ranges::reverse(strides);
  return strides;
}

std::string header_bytes(ElementType type, const Shape& shape) {
  std::string dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 traits(type).bytes() == 1 ? '|' : '<', traits(type).npy_code,
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t unpadded = kLengthOffset + 2 + dict.size() + 1;
  dict.append((kNpyDataAlignment - unpadded % kNpyDataAlignment) % kNpyDataAlignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(dict.size() % 256),
                                       static_cast<char>(dict.size() / 256)};
  return std::string(kNpyMagic) + version_and_length + dict;
}

}  // namespace

bool is_npy_file(const File& file) { return file.head().starts_with(kNpyMagic); }

TensorView array_view(ElementType type, Storage storage, const Shape& shape, ArrayOrder order) {
  const Shape strides = order.is_fortran ? column_major_strides(shape) : row_major_strides(shape);
  TensorView view = strided_view(type, std::move(storage), shape, strides);
  view.big_endian = order.is_big_endian && traits(type).bytes() > 1;
  return view;
}

NamedTensor read_packed_array(const PackedBytes& bytes) {
  const std::string& path = bytes.file->path();
  const Header header(bytes);
  NamedTensor named{.tensor = array_of_type(header.type(), path)};
  named.type_name = named.tensor.is_untyped ? kNoType : traits(named.tensor.view.type).name;
  TensorView& view = named.tensor.view;
  const ElementTraits& type = traits(view.type);
  const Shape shape = view.shape = header.shape();
  if (std::ranges::count(shape, 0) > 0) {
    named.tensor = {.path = path, .view = view, .skip_reason = kEmptyTensor};
    return named;
  }
  const std::optional<std::int64_t> count = checked_element_count(shape);
  const std::uint64_t available = bytes.size - header.end();
  if (!count || static_cast<std::uint64_t>(*count) > available / type.bytes()) {
    fail_file(path, "is cut short: {} bytes of data are too few for {} {}", available, named.type_name,
              shape_text(shape));
  }
  view = array_view(type.type, {}, shape, {header.fortran_order(), header.type().starts_with('>')});
  bytes.attach(header.end(), static_cast<std::uint64_t>(*count) * type.bytes(), named);
  return named;
}

NamedTensor read_npy_file(const std::string& path) {
  const std::shared_ptr<const File> file = File::open(path);
  return read_packed_array({.file = file, .size = file->size()});
}

StoredTensor read_npy(const std::string& path) { return read_npy_file(path).tensor; }

void give_type(StoredTensor& array, ElementType type) {
  if (!array.is_untyped || array.skip_reason.empty() || traits(type).bits != traits(array.view.type).bits)
    return;
  array.view.type = type;
  array.is_untyped = false;
  array.skip_reason.clear();
}

ElementType numpy_type(ElementType type) {
  if (!traits(type).npy_code.empty()) return type;
  return traits(type).bits < 8 ? traits(type).read_as : ElementType::kFloat32;
}

void write_numpy_values(const TensorView& view, const std::function<void(std::string_view)>& write) {
  const RangeReader reader(view);
  const bool widens = numpy_type(reader.value_type()) != reader.value_type();
  std::vector<std::byte> raw;
  std::vector<float> widened;
  for (std::int64_t first = 0; first < reader.count(); first += kPieceValues) {
    const std::int64_t count = std::min(kPieceValues, reader.count() - first);
    raw.resize(static_cast<std::size_t>(count) * traits(reader.value_type()).bytes());
    reader.read_raw(first, count, raw.data());
    std::span<const std::byte> piece = raw;
    if (widens) {
      widened.resize(static_cast<std::size_t>(count));
      decode(reader.value_type(), raw.data(), widened.size(), widened.data());
      piece = std::as_bytes(std::span(widened));
    }
    write({reinterpret_cast<const char*>(piece.data()), piece.size()});
  }
}

void write_npy(const TensorView& view, OutputFile& out) {
  out.write(header_bytes(numpy_type(view.type), view.shape));
  if (std::ranges::count(view.shape, 0) > 0) return;
  write_numpy_values(view, [&](std::string_view piece) { out.write(piece); });
}

}  // namespace ascendtool::dump
