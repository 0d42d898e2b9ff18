#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/formats/json.h"

namespace ascendtool {

using MemberVisitor = std::function<void(std::string_view key, const JsonValue& value)>;

/// Reads a JSON file of any size whose bulk is one object: the one under the top-level key `bulk_key`, or, if
/// that is empty, the whole file. Its members are visited in order, few of them in memory at a time.
///
/// Returns the rest of the file as JSON text, in which that object is empty. The bare words `NaN`, `Infinity`
/// and `-Infinity`, which Python writes, read as the strings "nan", "inf" and "-inf". Throws a FileError.
std::string read_json_members(const std::string& path, std::string_view bulk_key, const MemberVisitor& visit);

}  // namespace ascendtool
