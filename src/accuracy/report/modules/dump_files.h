#pragma once

#include <deque>
#include <string>
#include <vector>

#include "accuracy/report/modules/documents.h"

namespace ascendtool::report::modules {

/// Writes each target tree back as a dump, in FOLDER/stepN/rankN/, so that a merged model can be passed on as
/// if it had run on one rank.
class DumpFiles {
 public:
  explicit DumpFiles(std::string folder) : folder_(std::move(folder)) {}

  /// Throws a FileError rather than replace a dump of either side.
  void add(const Result& result);
  /// Adds each path to `files` once it is written.
  void publish(std::vector<std::string>& files);

 private:
  struct Pending {
    Pending(const std::string& folder, std::string its_name, const Audience& audience)
        : file(folder, audience), name(std::move(its_name)) {}

    OutputFile file;
    std::string name;
  };

  std::string folder_;
  std::deque<Pending> pending_;
};

}  // namespace ascendtool::report::modules
