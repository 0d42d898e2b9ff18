#include <algorithm>
#include <cmath>

#include "base/text/text.h"
#include "profile/read/database/main_database.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;

/// Every column is a counter, except for the time, the device and the two keys.
struct CounterTable {
  std::string_view table;
  std::string_view process;
  std::string_view name_key;  ///< a column with ids of STRING_IDS
  std::string_view unit_key;  ///< a column with numbers
};

constexpr auto kCounterTables = std::to_array<CounterTable>({
    {"AICORE_FREQ", "AI Core Freq"},
    {"ACC_PMU", "Acc PMU", "", "accId"},
    {"SOC_BANDWIDTH_LEVEL", "Stars Soc Info"},
    {"NPU_MEM", "NPU MEM", "type"},
    {"HBM", "HBM", "type", "hbmId"},
    {"DDR", "DDR"},
    {"LLC", "LLC", "mode", "llcId"},
    {"QOS", "QoS", "eventName"},
    {"SAMPLE_PMU_TIMELINE", "AI Core Utilization", "coreType", "coreId"},
    {"NIC", "NIC", "", "funcId"},
    {"ROCE", "RoCE", "", "funcId"},
    {"NETDEV_STATS", "NetDev Stats"},
    {"PCIE", "PCIe"},
    {"HCCS", "HCCS"},
    {"CPU_USAGE", "CPU Usage", "", "cpuId"},
    {"HOST_MEM_USAGE", "Memory Usage"},
    {"HOST_DISK_USAGE", "Disk Usage"},
    {"HOST_NETWORK_USAGE", "Network Usage"},
});

class CounterLoader {
 public:
  CounterLoader(InputDatabase& database, const CounterTable& table, SliceWriter& slices)
      : database_(database), table_(table), slices_(slices), members_(database.columns_of(table.table)) {}

  void load() {
    // The time is selected twice, so that `span_at` reads it as a span without length.
    std::vector<std::string_view> columns{"timestampNs", "timestampNs", "deviceId", table_.name_key,
                                          table_.unit_key};
    std::erase_if(members_, [&](const std::string& member) {
      return std::ranges::any_of(columns,
                                 [&](std::string_view other) { return equal_ignoring_case(member, other); });
    });
    columns.insert(columns.end(), members_.begin(), members_.end());
    database_.for_each_row(table_.table, columns, [&](const Row& row) {
      if (const std::optional<Span> instant = span_at(row)) add_samples(row, instant->start_ns);
    });
  }

 private:
  static constexpr int kFirstMember = 5;
  using Key = std::array<std::optional<std::int64_t>, 3>;

  void add_samples(const Row& row, std::int64_t ts_ns) {
    const std::vector<std::uint32_t>& counters =
        counters_of({row.integer(2), row.integer(3), row.integer(4)});
    for (int i = 0; i < std::ssize(counters); ++i) {
      const std::optional<double> value = row.real(kFirstMember + i);
      if (value && std::isfinite(*value)) slices_.timeline().add_sample(counters[i], ts_ns, *value);
    }
  }

  const std::vector<std::uint32_t>& counters_of(const Key& key) {
    const auto [known, is_new] = counters_.try_emplace(key);
    if (!is_new) return known->second;
    const auto& [device, name_id, unit] = key;
    std::string name(name_id ? database_.text(name_id) : table_.process);
    if (name == "N/A") name = std::to_string(*name_id);
    for (const std::string& member : members_) {
      known->second.push_back(slices_.timeline().counter_id(slices_.process(table_.process, device), name,
                                                            unit ? std::to_string(*unit) : "", member));
    }
    return known->second;
  }

  InputDatabase& database_;
  const CounterTable& table_;
  SliceWriter& slices_;
  std::vector<std::string> members_;
  std::map<Key, std::vector<std::uint32_t>> counters_;  // one counter for each member
};

}  // namespace

void load_counters(InputDatabase& database, SliceWriter& slices) {
  for (const CounterTable& table : kCounterTables) CounterLoader(database, table, slices).load();
}

}  // namespace ascendtool::profile
