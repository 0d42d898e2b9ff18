#include "accuracy/convert/destination.h"

#include <filesystem>

#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::convert {
namespace {

constexpr const char* kLongNames = "mapping.csv";
constexpr const char* kFailureList = "convert_failed_file_list.txt";

/// Returns an empty path if there is no such file.
std::string resolved(const std::string& path) {
  std::error_code missing;
  return std::filesystem::canonical(path, missing).string();
}

}  // namespace

Destination::Destination(const std::string& folder, std::span<const Source> inputs)
    : folder_(folder, kLongNames) {
  AudienceFinder finder(folder);
  for (const Source& input : inputs) {
    audience_of_all_ &= audiences_[input.path] = finder.of(input.path);
    inputs_.insert(resolved(input.path));
    if (input.is_renamed()) inputs_.insert(resolved(join_path(input.folder(), kLongNames)));
  }
  inputs_.erase("");
  for (const char* const list : {kLongNames, kFailureList}) {
    if (holds_input(list))
      fail_file(folder, "its {} is an input of this run; choose another folder with -out", list);
  }
}

bool Destination::holds_input(std::string_view name) const {
  return inputs_.contains(resolved(join_path(folder_.path(), name)));
}

void Destination::claim_name(const Source& source, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (names_written_.empty() && !folder_.path().empty()) audience_of_all_.create_folder(folder_.path());
  if (!names_written_.insert(name).second) {
    fail_file(source.path, "its result {} has the name of another dump's; convert it into another folder",
              name);
  }
}

std::string Destination::write(const Source& source, const std::string& name,
                               const std::function<void(OutputFile&)>& fill) {
  const std::string fitting = folder_.fitting_name(name);
  if (holds_input(fitting))
    fail_file(source.path, "its result would replace the input {}; choose another -out", fitting);
  claim_name(source, name);
  OutputFile file(folder_.path(), audiences_.at(source.path));
  fill(file);
  return file.publish(fitting);
}

void Destination::remove_earlier_failure_list() {
  folder_.remove_files([](std::string_view name) { return name == kFailureList; });
}

std::vector<std::string> Destination::write_lists(std::span<const std::string> failure_lines) {
  std::vector<std::string> paths;
  if (!failure_lines.empty()) {
    paths.push_back(write_file(join_path(folder_.path(), kFailureList), join(failure_lines, "\n") + '\n',
                               audience_of_all_));
  }
  if (std::optional<std::string> list = folder_.write_list(audience_of_all_))
    paths.push_back(*std::move(list));
  return paths;
}

}  // namespace ascendtool::convert
