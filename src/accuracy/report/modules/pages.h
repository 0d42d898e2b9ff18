#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "accuracy/report/modules/documents.h"
#include "accuracy/report/modules/payload.h"

namespace ascendtool::report::modules {

/// The page of a run. It holds as many results as a browser opens with ease, the diverging ones first; each
/// of the others gets a page of its own beside it.
class Pages {
 public:
  static constexpr std::size_t kUsualBytes = 29'000'000;

  explicit Pages(const std::string& index_path, std::size_t most_bytes = kUsualBytes);

  void add(const Result& result, Workers& workers);
  /// Adds to `files` as it goes, the index first.
  void publish(const Run& run, const compare::modules::Request& request,
               const std::vector<std::string>& warnings, std::vector<std::string>& files);

 private:
  /// Sorts as the results deserve a place in the index.
  struct Rank {
    bool is_healthy;
    std::size_t position;

    auto operator<=>(const Rank&) const = default;
  };

  using Payloads = std::map<Rank, Payload>;

  void give_own_page(Rank rank, Payload payload);
  std::unique_ptr<OutputFile> start_page(const Payloads& payloads) const;
  std::string name_of(const Summary& summary, std::size_t position) const;

  std::string folder_;
  std::string index_name_;
  std::size_t most_bytes_;
  Payloads held_;  // for the index
  std::size_t held_bytes_ = 0;
  std::map<std::size_t, std::unique_ptr<OutputFile>> own_pages_;  // by position; they lack their ends
  std::vector<Summary> summaries_;                                // with nodes as the page counts them
};

}  // namespace ascendtool::report::modules
