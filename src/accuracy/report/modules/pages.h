#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "accuracy/report/modules/documents.h"
#include "accuracy/report/modules/payload.h"

namespace ascendtool::report::modules {

/// Writes the page of a run. That index holds as many results as a browser opens with ease, and prefers those
/// that diverge. Each of the others gets a page of its own beside it.
class Pages {
 public:
  static constexpr std::size_t kUsualBytes = 29'000'000;

  explicit Pages(const std::string& index_path, std::size_t max_bytes = kUsualBytes);

  void add(const Result& result, Workers& workers);
  /// Adds each path to `files` once it is written, starting with the index.
  void publish(const Run& run, const compare::modules::Request& request,
               const std::vector<std::string>& warnings, std::vector<std::string>& files);

 private:
  /// A smaller priority has a better claim to a place in the index.
  struct Priority {
    int claim;  ///< 0 if an error or a NaN began in it, 1 if it only received one, and else 2
    std::size_t position;

    auto operator<=>(const Priority&) const = default;
  };

  using Payloads = std::map<Priority, Payload>;

  void give_own_page(Priority priority, Payload payload);
  std::unique_ptr<OutputFile> start_page(const Payloads& payloads) const;
  std::string name_of(const Summary& summary, std::size_t position) const;

  std::string folder_;
  std::string index_name_;
  std::size_t max_bytes_;
  Payloads held_;  // for the index
  std::size_t held_bytes_ = 0;
  std::map<std::size_t, std::unique_ptr<OutputFile>> own_pages_;  // by position; not finished yet
  std::vector<Summary> summaries_;                                // with the page's node numbers
};

}  // namespace ascendtool::report::modules
