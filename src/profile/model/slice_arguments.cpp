#include "profile/model/slice_arguments.h"

#include <algorithm>

#include "base/formats/json_cursor.h"
#include "base/text/text.h"

namespace ascendtool::profile {

void SliceArguments::parse(std::string_view json) {
  members_.clear();
  if (json.empty()) return;
  try {
    JsonCursor cursor(json);
    cursor.for_each_member([&](std::string_view key) { members_.push_back({key, cursor.raw()}); });
  } catch (const JsonCursor::Broken&) {
    return;
  }
}

std::string_view SliceArguments::json(std::string_view key) const {
  const auto member = std::ranges::find(members_, key, &Member::key);
  return member == members_.end() ? "" : member->json;
}

std::string_view SliceArguments::text(std::string_view key) const { return JsonCursor::unquoted(json(key)); }

std::optional<std::int64_t> SliceArguments::integer(std::string_view key) const {
  return parse_integer(text(key));
}

}  // namespace ascendtool::profile
