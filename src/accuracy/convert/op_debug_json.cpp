#include "accuracy/convert/op_debug_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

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

}  // namespace

std::string op_debug_json(const dump::OpDebugRecord& record) {
  if (record.header) return in_new_layout(*record.header, record.units.front()).dump(kIndent);
  Json units;
  for (const dump::UnitReport& report : record.units) units[std::string(report.unit)] = fields_of(report);
  return units.dump(kIndent);
}

}  // namespace ascendtool::convert
