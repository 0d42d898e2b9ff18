#include "accuracy/dump/dump_file.h"

#include <protozero/pbf_reader.hpp>

#include "accuracy/dump/npy.h"
#include "base/error.h"
#include "base/io/mapped_range.h"

namespace ascendtool::dump {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::uint64_t kLengthBytes = 8;
constexpr std::string_view kNanoMark = "\x5A\x5A\x5A\x5A";

/// Two bytes of a header make a record, which takes a hundred times that in memory.
constexpr std::size_t kMaxRecords = 1 << 16;
constexpr std::uint64_t kMaxHeaderBytes = 16 << 20;

// Fields of the message DumpData, and of its parts.
constexpr std::uint32_t kOutputField = 3;
constexpr std::uint32_t kInputField = 4;
constexpr std::uint32_t kBufferField = 5;
constexpr std::uint32_t kNameField = 6;
constexpr std::uint32_t kAttributeField = 7;
constexpr std::uint32_t kWorkspaceField = 8;
constexpr std::uint32_t kAttributeValueField = 2;
constexpr std::uint32_t kDimensionField = 1;

/// Inputs, outputs and buffers say the same things under different field numbers. 0: no such field.
struct RecordFields {
  std::uint32_t type, format, shape, data, size, original_shape, groups, address;
};
constexpr RecordFields kOutputFields{1, 2, 3, 5, 6, 7, 8, 9};
constexpr RecordFields kInputFields{1, 2, 3, 4, 5, 6, 7, 8};
constexpr RecordFields kBlockFields{.data = 2, .size = 3};

struct SizedRecord {
  TensorRecord record;  ///< with the bytes of its `data` field, as version 1 has them
  std::uint64_t size = 0;
};

/// The protobuf message in a range of a file. In version 1 that is the whole file, so it is mapped.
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

  /// With `data_follows`, the records' bytes are those behind the message.
  DumpFile read(bool data_follows) {
    try {
      read_fields();
    } catch (const protozero::exception&) {
      throw FileError(file_->path(), "is not a device dump: its header is not protobuf");
    }
    if (map_) map_->check();
    if (data_follows) place_behind_header();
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

  void place_behind_header() {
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

}  // namespace

DumpFile read_dump_file(const std::string& path, DumpVersion version) {
  const std::shared_ptr<const File> file = File::open(path);
  if (file->size() <= kLengthBytes) fail_file(path, "is too short for a device dump: {} bytes", file->size());
  if (file->head().starts_with(kNpyMagic)) throw FileError(path, "is an npy file, not a device dump");
  const auto header_size = load_unaligned<std::uint64_t>(file->head().data());
  const bool header_fits = header_size <= file->size() - kLengthBytes;
  if (!header_fits && version == DumpVersion::kOneOrTwo)
    return HeaderReader(file, 0, file->size()).read(false);
  if (file->head().substr(kLengthBytes).starts_with(kNanoMark)) {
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

}  // namespace ascendtool::dump
