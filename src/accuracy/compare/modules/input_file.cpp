#include <algorithm>
#include <map>

#include "accuracy/compare/modules/request.h"
#include "accuracy/dump/framework/run_folder.h"
#include "base/error.h"
#include "base/formats/json.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using Fields = std::map<std::string, JsonValue>;

class InputFile {
 public:
  InputFile(const std::string& path, std::vector<std::string>& warnings) : path_(path), warnings_(warnings) {}

  void read(const JsonValue& root, Request& request) {
    Fields fields =
        fields_of(root, {"npu_path", "bench_path", "stack_path", "is_print_compare_log", "parallel_merge"});
    request.target_path = path_at(fields, "npu_path");
    request.golden_path = path_at(fields, "bench_path");
    request.stack_path = path_at(fields, "stack_path");
    if (request.target_path.empty())
      throw FileError(path_, "has no npu_path, so it is not the compare.json of msprobe");
    request.logs_tensors = flag_at(fields, "is_print_compare_log") || request.logs_tensors;
    const JsonValue merge = fields["parallel_merge"];
    if (merge.is_null() || merge.compact() == "{}") return;
    Fields sides = fields_of(merge, {"npu", "bench"});
    request.parallelism = {parallelism_at(sides, "npu")};
    if (request.has_golden()) request.parallelism.push_back(parallelism_at(sides, "bench"));
  }

 private:
  /// Returns the members under their names in `known`. Any other key is only a warning, because msprobe's
  /// other modes have more keys.
  Fields fields_of(const JsonValue& object, const std::vector<std::string>& known) {
    Fields fields;
    object.for_each_member([&](std::string_view key, const JsonValue& value) {
      const auto name = std::ranges::find_if(
          known, [&](const std::string& other) { return equal_ignoring_case(trim(key), other); });
      if (name == known.end()) {
        warnings_.push_back(
            fmt::format("{}: the key {} is unknown, and ignored{}", path_, key, suggest_nearest(key, known)));
      } else if (!fields.emplace(*name, value).second) {
        fail_file(path_, "the key {} is given twice", *name);
      }
    });
    return fields;
  }

  std::string path_at(Fields& fields, const std::string& key) const {
    const JsonValue value = fields[key];
    if (!value.is_null() && !value.text()) fail_file(path_, "{} must be a path in quotes", key);
    std::string path(value.text().value_or(""));
    const std::string beside = join_path(parent_of(path_), path);
    if (!path.empty() && !path_exists(path) && path_exists(beside)) {
      fail_file(path_, "{} {} does not exist, as relative paths start at the working folder; write {}", key,
                path, beside);
    }
    return path;
  }

  bool flag_at(Fields& fields, const std::string& key) const {
    const JsonValue value = fields[key];
    const std::string_view word = value.text().value_or("");
    if (equal_ignoring_case(word, "true")) return true;
    if (!value.is_null() && !value.integer() && !equal_ignoring_case(word, "false"))
      fail_file(path_, "{} must be true or false", key);
    return value.integer().value_or(0) != 0;
  }

  mapping::Parallelism parallelism_at(Fields& sides, const std::string& side) {
    Fields fields = fields_of(sides[side], {"rank_size", "tp", "pp", "vpp", "order"});
    const auto size = [&](const std::string& key, std::int64_t usual) {
      const std::int64_t number = fields[key].is_null() ? usual : fields[key].integer().value_or(0);
      if (number < 1 || number > kMaxRanks)
        fail_file(path_, "parallel_merge needs a whole number from 1 to {} for {} of {}", kMaxRanks, key,
                  side);
      return static_cast<std::size_t>(number);
    };
    mapping::Parallelism parallelism{size("rank_size", 0), size("tp", 0), size("pp", 0), size("vpp", 1)};
    const JsonValue order = fields["order"];
    if (!order.is_null()) parallelism.order = order.text() ? std::string(*order.text()) : order.compact();
    return parallelism;
  }

  const std::string& path_;
  std::vector<std::string>& warnings_;
};

}  // namespace

void read_input_file(const std::string& path, Request& request, std::vector<std::string>& warnings) {
  constexpr std::uint64_t kMaxBytes = 1 << 20;
  if (file_name_of(path) == "dump.json") throw FileError(path, "is a dump.json; pass it with -tp or -gp");
  if (size_of_file(path) > kMaxBytes)
    throw FileError(path,
                    "is larger than the limit of 1 MiB for a compare.json; pass a dump with -tp or -gp");
  const JsonDocument document(read_text_file(path), path);
  InputFile(path, warnings).read(document.root(), request);
}

}  // namespace ascendtool::compare::modules
