#include "accuracy/dump/output_folder.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/stable_hash.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::size_t kFileNameLimit = 255;

}  // namespace

OutputFolder::OutputFolder(std::string path, std::string list_name)
    : path_(std::move(path)), list_name_(std::move(list_name)) {
  const std::string list_path = join_path(path_, list_name_);
  if (!path_exists(list_path)) return;
  const CsvFile table = read_csv(list_path);
  for (const CsvRecord& record : table.records) {
    const std::string long_name = join(std::span(record.cells).subspan(1), {&table.separator, 1});
    long_names_[record.cells.front()] = unguard_text_cell(long_name);
  }
}

std::string OutputFolder::fitting_name(const std::string& name) {
  if (name.size() < kFileNameLimit) return name;
  std::string short_name =
      std::to_string(stable_hash(name)) + name.substr(std::min(name.rfind('.'), name.size()));
  const std::scoped_lock lock(mutex_);
  const auto is_short_name = [](const auto& entry) {
    return is_digits(entry.first.substr(0, entry.first.find('.')));
  };
  if (!shortened_ && !std::ranges::all_of(long_names_, is_short_name)) {
    throw FileError(join_path(path_, list_name_),
                    "is no list of long file names, and one has to go here; choose another folder");
  }
  long_names_[short_name] = name;
  shortened_ = true;
  return short_name;
}

void OutputFolder::remove_files(const std::function<bool(std::string_view)>& is_stale) {
  if (!is_folder(path_)) return;
  for (const std::string& name : list_folder(path_).files) {
    const auto listed = long_names_.find(name);
    if (!is_stale(listed == long_names_.end() ? name : listed->second)) continue;
    const std::string path = join_path(path_, name);
    if (::unlink(path.c_str()) != 0)
      fail_file(path, "cannot remove this earlier result: {}", system_message(errno));
    long_names_.erase(name);
  }
}

std::optional<std::string> OutputFolder::write_list(const Audience& audience) const {
  if (!shortened_) return std::nullopt;
  CsvWriter csv("\n");
  for (const auto& [short_name, long_name] : long_names_) {
    csv.cell(short_name);
    csv.text_cell(long_name);
    csv.end_row();
  }
  return write_file(join_path(path_, list_name_), csv.text(), audience);
}

}  // namespace ascendtool
