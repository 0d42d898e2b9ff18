#include "profile/read/database/main_database.h"

#include "profile/read/metadata.h"

namespace ascendtool::profile {

void load_identity(InputDatabase& database, RankCapture& entry) {
  using Row = InputDatabase::Row;
  database.for_each_row("HOST_INFO", {"hostUid", "hostName"}, [&](const Row& row) {
    if (!entry.host && !row.is_null(1)) entry.host = {std::string(row.text(0)), std::string(row.text(1))};
  });
  database.for_each_row("RANK_DEVICE_MAP", {"rankId", "deviceId"}, [&](const Row& row) {
    entry.rank_devices.push_back({row.integer(0).value_or(-1), row.integer(1).value_or(-1)});
  });
  database.for_each_row("META_DATA", {"name", "value"},
                        [&](const Row& row) { set_metadata(row.text(0), row.text(1), entry.metadata); });
}

void load_main_database(InputDatabase& database, TimelineWriter& timeline, TableWriter* tables,
                        RankCapture& entry) {
  SliceWriter slices(timeline);
  const DeviceWork work = load_device_work(database, slices, tables);
  load_host_calls(database, work, slices);
  load_counters(database, slices);
  if (tables != nullptr) load_memory(database, *tables);

  entry.devices.assign(work.devices.begin(), work.devices.end());
  load_identity(database, entry);
}

}  // namespace ascendtool::profile
