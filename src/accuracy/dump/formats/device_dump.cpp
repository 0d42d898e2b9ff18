#include "accuracy/dump/formats/device_dump.h"

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>

#include "accuracy/dump/formats/npy.h"
#include "base/error.h"
#include "base/io/mapped_range.h"

namespace ascendtool::dump {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::uint64_t kLengthBytes = 8;
constexpr std::string_view kNanoSignature = "\x5A\x5A\x5A\x5A";

/// A record can take two bytes in the header but a hundred times as much in memory, so we limit their number.
constexpr std::size_t kMaxRecords = 1 << 16;
constexpr std::uint64_t kMaxHeaderBytes = 16 << 20;

// These are the field numbers of the protobuf message DumpData and of its nested messages.
constexpr std::uint32_t kOutputField = 3;
constexpr std::uint32_t kInputField = 4;
constexpr std::uint32_t kBufferField = 5;
constexpr std::uint32_t kNameField = 6;
constexpr std::uint32_t kAttributeField = 7;
constexpr std::uint32_t kWorkspaceField = 8;
constexpr std::uint32_t kAttributeValueField = 2;
constexpr std::uint32_t kDimensionField = 1;

/// Inputs, outputs and buffers have the same fields under different numbers. The number 0 marks a missing
/// field.
struct RecordFields {
  std::uint32_t type, format, shape, data, size, original_shape, groups, address;
};
constexpr RecordFields kOutputFields{1, 2, 3, 5, 6, 7, 8, 9};
constexpr RecordFields kInputFields{1, 2, 3, 4, 5, 6, 7, 8};
constexpr RecordFields kBlockFields{.data = 2, .size = 3};

struct SizedRecord {
  TensorRecord record;  ///< Its bytes are those of the `data` field, where version 1 keeps them.
  std::uint64_t size = 0;
};

/// Reads the protobuf message in a range of a file. In version 1 that range is the whole file, so it is
/// mapped.
class HeaderReader {
 public:
  HeaderReader(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset) {
    if (offset + size <= file_->head().size()) {
      message_ = file_->head().substr(offset, size);
    } else if (map_ = MappedRange::map(file_, offset, size); map_) {
      message_ = {reinterpret_cast<const char*>(map_->data()), size};
    } else {
      copy_ = file_->read(offset, size);
      message_ = copy_;
    }
  }

  /// If `data_follows` is set, the bytes of the records come after the message and not inside it.
  DumpFile read(bool data_follows) {
    try {
      read_fields();
    } catch (const protozero::exception&) {
      throw FileError(file_->path(), "is not a device dump: its header is not protobuf");
    }
    if (map_) map_->check();
    if (data_follows) locate_data_after_header();
    DumpFile dump{file_->path(), std::move(name_), std::move(attribute_).value_or("")};
    for (SizedRecord& input : inputs_) dump.inputs.push_back(std::move(input.record));
    for (SizedRecord& output : outputs_) dump.outputs.push_back(std::move(output.record));
    for (const SizedRecord& buffer : buffers_) dump.buffers.push_back(buffer.record.bytes);
    for (const SizedRecord& workspace : workspaces_) dump.workspaces.push_back(workspace.record.bytes);
    return dump;
  }

 private:
  void read_fields() {
    for (pbf_reader message(message_.data(), message_.size()); message.next();) {
      switch (message.wire_type() == pbf_wire_type::length_delimited ? message.tag() : 0) {
        case kOutputField: outputs_.push_back(read_record(message.get_message(), kOutputFields)); break;
        case kInputField: inputs_.push_back(read_record(message.get_message(), kInputFields)); break;
        case kBufferField: buffers_.push_back(read_record(message.get_message(), kBlockFields)); break;
        case kWorkspaceField: workspaces_.push_back(read_record(message.get_message(), kBlockFields)); break;
        case kNameField: name_ = message.get_string(); break;
        case kAttributeField: read_attribute(message.get_message()); break;
        default: message.skip();
      }
      if (inputs_.size() + outputs_.size() + buffers_.size() + workspaces_.size() > kMaxRecords)
        fail_file(file_->path(), "lists more tensors than the limit of {}", kMaxRecords);
    }
  }

  void read_attribute(pbf_reader message) {
    if (attribute_) return;
    attribute_ =
        message.next(kAttributeValueField, pbf_wire_type::length_delimited) ? message.get_string() : "";
  }

  SizedRecord read_record(pbf_reader message, const RecordFields& fields) const {
    SizedRecord sized;
    while (message.next()) {
      const std::uint32_t field = message.tag();
      if (message.wire_type() == pbf_wire_type::varint) {
        set_number(field, message.get_uint64(), fields, sized);
      } else if (message.wire_type() == pbf_wire_type::length_delimited) {
        set_nested(field, message.get_view(), fields, sized.record);
      } else {
        message.skip();
      }
    }
    return sized;
  }

  static void set_number(std::uint32_t field, std::uint64_t value, const RecordFields& fields,
                         SizedRecord& sized) {
    const auto narrow = static_cast<std::int32_t>(value);
    if (field == fields.type) sized.record.type_code = narrow;
    if (field == fields.format) sized.record.format = static_cast<Format>(narrow);
    if (field == fields.groups) sized.record.groups = std::max(narrow, 1);
    if (field == fields.address) sized.record.address = value;
    if (field == fields.size) sized.size = value;
  }

  void set_nested(std::uint32_t field, protozero::data_view value, const RecordFields& fields,
                  TensorRecord& record) const {
    if (field == fields.shape) record.shape = read_shape(pbf_reader(value));
    if (field == fields.original_shape) record.original_shape = read_shape(pbf_reader(value));
    if (field == fields.data) {
      const auto place = static_cast<std::uint64_t>(value.data() - message_.data());
      record.bytes = Storage(file_, offset_ + place, value.size());
    }
  }

  Shape read_shape(pbf_reader message) const {
    Shape shape;
    const auto add = [&](std::int64_t extent) {
      if (shape.size() == kMaxRank)
        fail_file(file_->path(), "has a shape beyond the limit of {} dimensions", kMaxRank);
      shape.push_back(extent);
    };
    while (message.next(kDimensionField)) {
      if (message.wire_type() == pbf_wire_type::varint) {
        add(message.get_int64());
      } else if (message.wire_type() == pbf_wire_type::length_delimited) {
        for (const std::int64_t extent : message.get_packed_int64()) add(extent);
      } else {
        message.skip();
      }
    }
    return shape;
  }

  void locate_data_after_header() {
    std::uint64_t offset = offset_ + message_.size();
    for (std::vector<SizedRecord>* records : {&inputs_, &outputs_, &buffers_, &workspaces_}) {
      for (auto& [record, size] : *records) {
        if (size > file_->size() - offset) {
          fail_file(file_->path(),
                    "is cut short: a tensor of {} bytes starts at byte {}, but the file has {}", size, offset,
                    file_->size());
        }
        record.bytes = Storage(file_, offset, size);
        offset += size;
      }
    }
  }

  std::shared_ptr<const File> file_;
  std::uint64_t offset_;
  std::unique_ptr<MappedRange> map_;
  std::string copy_;
  std::string_view message_;

  std::string name_;
  std::optional<std::string> attribute_;
  std::vector<SizedRecord> inputs_, outputs_, buffers_, workspaces_;
};

constexpr std::int64_t kUndefinedCode = 0;
constexpr std::int64_t kResourceCode = 23;

struct OpaqueType {
  std::int64_t code;
  std::string_view name;
};

constexpr auto kOpaqueTypes = std::to_array<OpaqueType>({
    {13, "STRING"},
    {14, "DUAL_SUB_INT8"},
    {15, "DUAL_SUB_UINT8"},
    {18, "QINT8"},
    {19, "QINT16"},
    {20, "QINT32"},
    {21, "QUINT8"},
    {22, "QUINT16"},
    {24, "STRING_REF"},
    {25, "DUAL"},
    {26, "VARIANT"},
    {30, "INT2"},
    {31, "UINT2"},
    {32, "COMPLEX32"},
    {37, "FLOAT6_E3M2"},
    {38, "FLOAT6_E2M3"},
    {39, "FLOAT4_E2M1"},
    {40, "FLOAT4_E1M2"},
});

std::optional<ElementType> element_type_of(const TensorRecord& record) {
  if (record.type_code == kUndefinedCode) return ElementType::kInt8;
  if (record.type_code == kResourceCode) return ElementType::kInt64;
  return element_type_by_dump_code(record.type_code);
}

Shape shape_of(const TensorRecord& record, int bits) {
  if (record.shape && record.type_code != kUndefinedCode) return *record.shape;
  return {static_cast<std::int64_t>(record.bytes.size() * 8 / static_cast<std::uint64_t>(bits))};
}

void give_record_type(TensorRecord& record, const ElementTraits& type) {
  if (record.type_code != kUndefinedCode || record.bytes.size() % type.bytes() != 0) return;
  record.type_code = type.dump_code;
  const auto count = static_cast<std::int64_t>(record.bytes.size() / type.bytes());
  if (record.shape && checked_element_count(*record.shape) == count) return;
  record.shape = {count};
  record.format = Format::kND;
}

}  // namespace

DumpFile read_dump_file(const std::string& path, DumpVersion version) {
  const std::shared_ptr<const File> file = File::open(path);
  if (file->size() <= kLengthBytes) fail_file(path, "is too short for a device dump: {} bytes", file->size());
  if (is_npy_file(*file)) throw FileError(path, "is an npy file, not a device dump");
  const auto header_size = load_unaligned<std::uint64_t>(file->head().data());
  const bool header_fits = header_size <= file->size() - kLengthBytes;
  if (!header_fits && version == DumpVersion::kOneOrTwo)
    return HeaderReader(file, 0, file->size()).read(false);
  if (file->head().substr(kLengthBytes).starts_with(kNanoSignature)) {
    throw FileError(path, "is in the dump format of the nano chips, which is not supported");
  }
  if (!header_fits) {
    fail_file(path,
              "claims a header of {} bytes but has only {}: it is cut short, or of version 1 (try -v 1)",
              header_size, file->size());
  }
  if (header_size == 0)
    throw FileError(path, "starts with zeros, not with a header; is it still being written?");
  if (header_size > kMaxHeaderBytes)
    fail_file(path, "has a header beyond the limit of {} MiB", kMaxHeaderBytes >> 20);
  return HeaderReader(file, kLengthBytes, header_size).read(true);
}

DumpFile with_type(DumpFile file, std::optional<ElementType> type) {
  if (!type) return file;
  for (std::vector<TensorRecord>* records : {&file.inputs, &file.outputs}) {
    for (TensorRecord& record : *records) give_record_type(record, traits(*type));
  }
  return file;
}

std::string type_name(const TensorRecord& record) {
  if (record.type_code == kUndefinedCode) return std::string(kNoType);
  if (const auto type = element_type_of(record)) return std::string(traits(*type).name);
  const auto* const opaque = std::ranges::find(kOpaqueTypes, record.type_code, &OpaqueType::code);
  return opaque == kOpaqueTypes.end() ? fmt::format("type_{}", record.type_code) : std::string(opaque->name);
}

StoredTensor tensor_of(const TensorRecord& record, const std::string& path) {
  const std::optional<ElementType> type = element_type_of(record);
  StoredTensor tensor{path, {}, record.format, record.original_shape, record.groups, record.address};
  tensor.view.type = type.value_or(ElementType::kUInt8);
  const int bits = traits(tensor.view.type).bits;
  const Shape shape = tensor.view.shape = shape_of(record, bits);
  if (record.bytes.size() == 0 || std::ranges::count(shape, 0) > 0) {
    tensor.skip_reason = kEmptyTensor;
    return tensor;
  }
  if (!type) {
    tensor.skip_reason = undecoded_type_reason(type_name(record));
    tensor.is_opaque = true;
    return tensor;
  }
  const std::optional<std::int64_t> count = checked_element_count(shape);
  if (!count ||
      static_cast<std::uint64_t>(*count) > record.bytes.size() * 8 / static_cast<std::uint64_t>(bits)) {
    fail_file(path, "holds {} bytes for a {} tensor of shape {}, which is too few", record.bytes.size(),
              type_name(record), shape_text(shape));
  }
  const auto used = static_cast<std::uint64_t>(ceil_div(*count * bits, 8));
  tensor.view = dense_view(*type, record.bytes.first(used), shape);
  tensor.is_untyped = record.type_code == kUndefinedCode;
  return tensor;
}

std::vector<NamedTensor> named_tensors(const DumpFile& file) {
  std::vector<NamedTensor> tensors;
  for (const auto& [role, records] : {std::pair{"input", &file.inputs}, {"output", &file.outputs}}) {
    for (std::size_t i = 0; i < records->size(); ++i) {
      const TensorRecord& record = (*records)[i];
      NamedTensor named{fmt::format("{}:{}", role, i), type_name(record)};
      try {
        named.tensor = tensor_of(record, file.path);
        // The header has no layout either, and leaving it out would mean NCHW.
        if (record.type_code == kUndefinedCode && !record.shape) named.tensor.format.reset();
      } catch (const FileError& error) {
        named.tensor = {.path = file.path,
                        .view = {.shape = record.shape.value_or(Shape())},
                        .format = record.format,
                        .original_shape = record.original_shape,
                        .skip_reason = "the tensor is damaged"};
        named.damage = error;
      }
      tensors.push_back(std::move(named));
    }
  }
  return tensors;
}

}  // namespace ascendtool::dump
