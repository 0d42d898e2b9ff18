#include "accuracy/convert/dump_converter.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/op_debug.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::convert {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kIndent = 4;
constexpr auto kAddressFields =
    std::to_array<std::string_view>({"pc_start", "para_base", "kernel_code", "src_addr", "dst_addr"});

std::string hexadecimal(std::uint64_t value) { return fmt::format("{:#x}", value); }

Json value_of(const dump::DebugField& field) {
  if (field.words.size() > 1) return field.words;
  if (std::ranges::count(kAddressFields, field.name) > 0) return hexadecimal(field.words.front());
  return field.words.front();
}

Json fields_of(const dump::UnitReport& report) {
  Json fields;
  for (const dump::DebugField& field : report.fields) fields[std::string(field.name)] = value_of(field);
  return fields;
}

Json in_new_layout(const dump::OpDebugHeader& header, const dump::UnitReport& report) {
  return {{"magic", hexadecimal(header.magic)},
          {"version", header.version},
          {"acc_list",
           {{"valid", header.valid},
            {"acc_type", report.unit},
            {"rsv", header.reserved},
            {"data_len", header.data_length},
            {"data", fields_of(report)}}}};
}

/// The keys, their order and the indentation are those of msaccucmp's file.
std::string op_debug_json(const dump::OpDebugRecord& record) {
  if (record.header) return in_new_layout(*record.header, record.units.front()).dump(kIndent);
  Json units;
  for (const dump::UnitReport& report : record.units) units[std::string(report.unit)] = fields_of(report);
  return units.dump(kIndent);
}

bool is_empty(const dump::TensorRecord& record, const StoredTensor& tensor) {
  return record.bytes.size() == 0 || std::ranges::count(tensor.view.shape, 0) > 0;
}

/// Replaces the stem in `type.stem.task.stream.timestamp` by the last part of the operator's name.
std::string with_short_stem(std::string_view file_name, std::string_view operator_name) {
  const std::vector<std::string_view> views = split(file_name, '.');
  if (views.size() != 5 || operator_name.empty()) return std::string(file_name);
  std::vector<std::string> parts(views.begin(), views.end());
  parts[1] = printable(split(operator_name, '/').back());
  return join(parts, ".");
}

struct TensorItem {
  std::string_view role;
  std::size_t index;
  const dump::TensorRecord& record;

  std::string label() const { return fmt::format("{}:{}", role, index); }
};

class DumpConverter {
 public:
  DumpConverter(const Source& source, const ConvertContext& context)
      : source_(source), context_(context), file_(read_source(source, context.request.reading)) {}

  void convert(ConvertedFile& result) const {
    if (dump::is_op_debug_name(source_.real_name)) return write_overflow_records(result);
    convert_tensors(result);
    if (!request_.layout) {
      write_blocks("l1buffer", file_.buffers, result);
      write_blocks("space", file_.workspaces, result);
    }
    if (result.written.empty() && result.errors.empty()) throw FileError(source_.path, "holds no tensor");
  }

 private:
  void write_overflow_records(ConvertedFile& result) const {
    const std::vector<dump::OpDebugRecord> records = dump::op_debug_records(file_);
    for (std::size_t i = 0; i < records.size(); ++i) {
      write(
          fmt::format("{}.output.{}.json", file_name_, i),
          [&](OutputFile& out) { out.write(op_debug_json(records[i])); }, result);
    }
  }

  void write_blocks(std::string_view kind, const std::vector<Storage>& blocks, ConvertedFile& result) const {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      write(
          fmt::format("{}.{}.{}.bin", file_name_, kind, i),
          [&](OutputFile& out) { copy_bytes(blocks[i], out); }, result);
    }
  }

  std::vector<TensorItem> chosen_tensors() const {
    std::vector<TensorItem> items;
    for (const auto& [role, records] : {std::pair{"input", &file_.inputs}, {"output", &file_.outputs}}) {
      for (std::size_t i = 0; i < records->size(); ++i) {
        if (!request_.only || (request_.only->role == role && request_.only->index == i))
          items.push_back({role, i, (*records)[i]});
      }
    }
    if (request_.only && items.empty()) {
      fail_file(source_.path, "has no {} {}: it holds {} and {}", request_.only->role, request_.only->index,
                count_of(file_.inputs.size(), "input"), count_of(file_.outputs.size(), "output"));
    }
    return items;
  }

  void convert_tensors(ConvertedFile& result) const {
    const std::vector<TensorItem> items = chosen_tensors();
    std::vector<std::string> labels;
    std::ranges::transform(items, std::back_inserter(labels), &TensorItem::label);
    convert_each(
        labels, context_.workers, [&](std::size_t i, ConvertedFile& part) { convert_tensor(items[i], part); },
        result);
  }

  void convert_tensor(const TensorItem& item, ConvertedFile& result) const {
    const StoredTensor tensor = dump::tensor_of(item.record, source_.path);
    const LogicalTensor stored{tensor.view, item.record.format};
    if (is_empty(item.record, tensor)) return write_tensor(item, {empty_view(tensor), stored.layout}, result);
    if (!tensor.skip_reason.empty()) return write_opaque(item, tensor, result);
    if (tensor.is_untyped) {
      result.warnings.push_back(fmt::format(
          "{}: {}: the header gives no type, so its bytes were written as int8; name one with --dtype",
          source_.path, item.label()));
    }
    if (!request_.layout) return write_tensor(item, stored, result);
    try {
      write_tensor(item, change_layout(tensor, *request_.layout, context_.plugins), result);
      if (keeps_padding(tensor, *request_.layout, context_.plugins)) {
        result.warnings.push_back(fmt::format(
            "{}: {}: its header has no original shape that fits, so any padding stays in; -s gives one",
            source_.path, item.label()));
      }
    } catch (const FileError&) {
      // These file names state the layout, so nobody can mistake the stored tensor for a converted one.
      if (request_.type == FileType::kNpyNamedByLayout) write_tensor(item, stored, result);
      throw;
    }
  }

  void write_opaque(const TensorItem& item, const StoredTensor& tensor, ConvertedFile& result) const {
    if (request_.layout) throw FileError(source_.path, tensor.skip_reason);
    write(
        raw_name(item, tensor.view.shape, dump::type_name(item.record), item.record.format),
        [&](OutputFile& out) { copy_bytes(item.record.bytes, out); }, result);
    if (request_.type == FileType::kRaw) return;
    result.warnings.push_back(fmt::format("{}: {}: {}, so its bytes were written as .bin", source_.path,
                                          item.label(), tensor.skip_reason));
  }

  void write_tensor(const TensorItem& item, const LogicalTensor& tensor, ConvertedFile& result) const {
    write(
        tensor_name(item, tensor), [&](OutputFile& out) { write_values(tensor.view, request_.type, out); },
        result);
  }

  std::string raw_name(const TensorItem& item, const Shape& shape, std::string_view type,
                       Format layout) const {
    return fmt::format("{}.{}.{}.{}.{}.{}.bin", file_name_, item.role, item.index, fmt::join(shape, "_"),
                       type, format_name(layout));
  }

  std::string tensor_name(const TensorItem& item, const LogicalTensor& tensor) const {
    const Shape shape = tensor.view.shape.empty() ? Shape{1} : tensor.view.shape;
    if (request_.type == FileType::kRaw) {
      // With -f, msaccucmp puts the shape into this name. Otherwise it puts the element count there.
      return raw_name(item, request_.layout ? shape : Shape{element_count(shape)},
                      traits(dump::numpy_type(tensor.view.type)).name, tensor.layout);
    }
    if (request_.type == FileType::kNpyNamedByLayout) {
      return fmt::format("{}.{}.{}.{}.npy", with_short_stem(file_name_, file_.operator_name), item.role,
                         item.index, format_name(tensor.layout));
    }
    const std::string extents = request_.layout ? fmt::format(".{}", fmt::join(shape, "x")) : "";
    return fmt::format("{}.{}.{}{}.{}", file_name_, item.role, item.index, extents,
                       request_.type == FileType::kTorch ? "pt" : "npy");
  }

  void write(const std::string& name, const std::function<void(OutputFile&)>& fill,
             ConvertedFile& result) const {
    result.written.push_back(context_.destination.write(source_, name, fill));
  }

  const Source& source_;
  const ConvertContext& context_;
  const ConvertRequest& request_ = context_.request;
  std::string_view file_name_ = file_name_of(source_.path);
  dump::DumpFile file_;
};

}  // namespace

void convert_dump(const Source& source, const ConvertContext& context, ConvertedFile& result) {
  DumpConverter(source, context).convert(result);
}

}  // namespace ascendtool::convert
