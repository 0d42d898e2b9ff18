#include "profile/read/metadata.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/model/json_builder.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

std::vector<ProcessGroup> read_groups(JsonCursor& json) {
  std::vector<ProcessGroup> groups;
  std::string buffer;
  json.for_each_member([&](std::string_view id) {
    ProcessGroup group{.id = std::string(unescaped(id, buffer))};
    json.for_each_member([&](std::string_view key) {
      if (key == "group_name") {
        group.name = json.text();
      } else if (const std::string_view value = json.raw(); key == "global_ranks") {
        group.ranks = parse_ranks(value);
      }
    });
    groups.push_back(std::move(group));
  });
  return groups;
}

/// Leaves out `rank`, so that the arguments are the same on all ranks.
std::string read_arguments(JsonCursor& json) {
  JsonBuilder arguments;
  std::string buffer;
  json.for_each_member([&](std::string_view key) {
    if (const std::string_view value = json.raw(); key != "rank")
      arguments.add_json(unescaped(key, buffer), value);
  });
  return arguments.empty() ? "" : arguments.finish();
}

std::map<std::string, std::string> read_environment(JsonCursor& json) {
  std::map<std::string, std::string> variables;
  json.for_each_member([&](std::string_view name) { variables[std::string(name)] = json.text(); });
  return variables;
}

Chip read_chip(JsonCursor& json) {
  constexpr std::int64_t kLargestFigure = 1 << 20;
  Chip chip;
  json.for_each_member([&](std::string_view key) {
    const auto number =
        std::clamp<std::int64_t>(scaled_decimal(trim(json.text()), 0).value_or(0), 0, kLargestFigure);
    if (key == "ai_core_num") chip.cube_cores = number;
    if (key == "aiv_num") chip.vector_cores = number;
    if (key == "aic_frequency") chip.rated_mhz = number;
  });
  return chip;
}

void find_level(JsonCursor& json, std::size_t depth, std::string& level) {
  constexpr auto kKeys =
      std::to_array<std::string_view>({"config", "experimental_config", "_profiler_level"});
  json.for_each_member([&](std::string_view key) {
    if (key != kKeys.at(depth)) {
      json.raw();
    } else if (depth + 1 < kKeys.size()) {
      find_level(json, depth + 1, level);
    } else {
      level = json.text();
    }
  });
}

}  // namespace

void set_metadata(std::string_view key, std::string_view text, Metadata& metadata) {
  try {
    JsonCursor json(text);
    if (key == "parallel_group_info") metadata.groups = read_groups(json);
    if (key == "distributed_args") metadata.distributed_args = read_arguments(json);
    if (key == "ENV_VARIABLES") metadata.environment = read_environment(json);
  } catch (const JsonCursor::Broken&) {
    return;
  }
}

Metadata read_metadata(const std::string& path) {
  Metadata metadata;
  read_json_file(path, [&](JsonCursor& json) {
    json.for_each_member([&](std::string_view key) { set_metadata(key, json.raw(), metadata); });
  });
  return metadata;
}

DeviceInfo read_device_info(const std::string& path) {
  DeviceInfo info;
  read_json_file(path, [&](JsonCursor& json) {
    json.for_each_member([&](std::string_view key) {
      if (key == "DeviceInfo" && json.is_at('['))
        return json.for_each_element([&] { info.chip = read_chip(json); });
      const std::string value = json.text();
      if (key == "rank_id") info.rank = scaled_decimal(trim(value), 0);
      if (key == "hostUid") info.host_uid = value;
    });
  });
  return info;
}

std::optional<Chip> read_chip_of_framework(const std::string& folder) {
  constexpr std::string_view kDevicePrefix = "device_";
  try {
    for (const std::string& inner : list_folder(folder).folders) {
      if (!inner.starts_with("PROF_")) continue;
      for (const std::string& device : list_folder(join_path(folder, inner)).folders) {
        if (device.starts_with(kDevicePrefix))
          return read_device_info(fmt::format("{}/{}/{}/info.json.{}", folder, inner, device,
                                              device.substr(kDevicePrefix.size())))
              .chip;
      }
    }
  } catch (const FileError&) {
    // The advice then infers the chip from the kernels.
    return std::nullopt;
  }
  return std::nullopt;
}

std::string read_profiler_level(const std::string& folder) {
  std::string level;
  try {
    for (const std::string& name : list_folder(folder).files) {
      if (!name.starts_with("profiler_info") || !name.ends_with(".json")) continue;
      read_json_file(join_path(folder, name), [&](JsonCursor& json) { find_level(json, 0, level); });
    }
  } catch (const FileError&) {
    // No figure depends on the level.
    return "";
  }
  return level;
}

ParallelSizes parallel_sizes_of(const std::string& distributed_args) {
  constexpr std::int64_t kLargestSize = 1 << 20;
  ParallelSizes sizes;
  if (distributed_args.empty()) return sizes;
  JsonCursor json(distributed_args);
  json.for_each_member([&](std::string_view key) {
    const std::int64_t number = scaled_decimal(trim(json.text()), 0).value_or(0);
    const std::int64_t size = number > 0 && number <= kLargestSize ? number : 0;
    if (key == "tensor_model_parallel_size") sizes.tensor = size;
    if (key == "data_parallel_size") sizes.data = size;
    if (key == "pipeline_model_parallel_size") sizes.pipeline = size;
    if (key == "world_size") sizes.world = size;
  });
  return sizes;
}

}  // namespace ascendtool::profile
