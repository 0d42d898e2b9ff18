#include "reading_options.h"

#include "base/text/text.h"

namespace ascendtool::cli {

ElementType element_type_of(const Value& value) {
  const std::optional<ElementType> type = element_type_by_name(value.text);
  if (type && traits(*type).bits >= 8) return *type;
  std::vector<std::string> names;
  for (const ElementTraits& known : element_types()) {
    if (known.bits >= 8) names.emplace_back(known.name);
  }
  value.reject("one of " + join(names, ", "));
}

void declare_reading(CommandLine& line, dump::ReadOptions& options) {
  line.option("-v,--version", "1|2", "the format of the dump files (default: 2)",
              [&options](const Value& value) {
                options.version = static_cast<dump::DumpVersion>(value.integer(1, 2));
              });
  line.option("--dtype", "TYPE",
              "the type of values whose file gives none, such as a .bin or an exception dump",
              [&options](const Value& value) { options.type = element_type_of(value); });
}

}  // namespace ascendtool::cli
