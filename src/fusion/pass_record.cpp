#include "fusion/pass_record.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

PassCount read_pass(JsonCursor& json, std::string_view name, const std::string& path) {
  PassCount pass{.name = std::string(name)};
  json.for_each_member([&](std::string_view key) {
    const std::string value = json.text();
    if (key != "match_times" && key != "effect_times") return;
    const std::optional<std::int64_t> count = parse_integer(value);
    if (!count || *count < 0) fail_file(path, "{} of {} is '{}', which is no count", key, name, value);
    (key == "match_times" ? pass.matched : pass.applied) = *count;
  });
  return pass;
}

/// CANN writes a list of graphs that name themselves, or an object whose keys name them.
void read_graph(JsonCursor& json, std::string graph, bool is_top, PassRecord& record) {
  constexpr std::string_view kGraphKey = "session_and_graph_id";
  std::vector<PassCount> passes;
  bool is_graph = false;
  json.for_each_member([&](std::string_view key) {
    if (key == "graph_fusion" || key == "ub_fusion") {
      is_graph = true;
      json.for_each_member([&](std::string_view name) {
        passes.emplace_back(read_pass(json, name, record.path)).is_buffer_fusion = key == "ub_fusion";
      });
    } else if (is_top && json.is_at('{')) {
      read_graph(json, replace_all(key, fmt::format("{}_", kGraphKey), ""), false, record);
    } else if (std::string value = json.text(); key == kGraphKey || key == "graphId") {
      graph = std::move(value);
    }
  });
  record.graphs += is_graph ? 1 : 0;
  for (PassCount& pass : passes) record.passes.emplace_back(std::move(pass)).graph = graph;
}

}  // namespace

bool is_pass_record(const std::string& path) {
  const std::string name = lower_case(file_name_of(path));
  if (!name.ends_with(".json") || !path_exists(path) || is_folder(path)) return false;
  return name.starts_with("fusion_result") || contains(File(path).head(), "\"effect_times\"");
}

PassRecord read_pass_record(const std::string& path) {
  PassRecord record{path};
  const std::string text = read_text_file(path);
  try {
    // Older versions append one document for each graph.
    for (JsonCursor json(text); json.has_more(); json.take(',')) {
      if (json.is_at('[')) {
        json.for_each_element([&] { read_graph(json, "", true, record); });
      } else {
        read_graph(json, "", true, record);
      }
    }
  } catch (const JsonCursor::Broken& broken) {
    if (trim(text) != "null")
      fail_file(path, "is not valid JSON at line {}; was it cut short?",
                1 + std::ranges::count(std::string_view(text).substr(0, broken.offset), '\n'));
  }
  if (record.graphs == 0) throw FileError(path, "lists no graph_fusion or ub_fusion; pass the model itself");
  sort_stably(record.passes, std::less(), [](const PassCount& pass) {
    return std::tuple(-pass.missed(), std::string_view(pass.name), std::string_view(pass.graph));
  });
  return record;
}

}  // namespace ascendtool::fusion
