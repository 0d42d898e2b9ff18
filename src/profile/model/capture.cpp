#include "profile/model/capture.h"

#include <algorithm>

#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr auto kKindWords =
    std::to_array<std::string_view>({"pytorch", "mindspore", "msprof", "msmonitor", "file", "kineto"});
constexpr auto kWarningWords = std::to_array<std::string_view>(
    {"unreadable", "truncated", "unparsed", "unterminated", "bad_events", "precision_lost",
     "memory_incomplete", "partial_cluster", "stale_cluster_output", "damaged_extra", "no_data", "bad_cells",
     "incomplete", "levels_differ", "bad_cells", "unsupported"});

/// Returns the last yyyymmddHHMMSS in the name, with milliseconds. A name without one gives the empty string,
/// which sorts as the oldest.
std::string capture_time(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kToSeconds = 14;
  constexpr std::size_t kToMilliseconds = 17;
  std::string time;
  for (std::size_t start = name.find_first_of(kDigits); start != std::string_view::npos;) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, start), name.size());
    if (end - start >= kToSeconds) time = name.substr(start, end - start);
    start = name.find_first_of(kDigits, end);
  }
  if (!time.empty() && time.size() < kToMilliseconds) time.resize(kToMilliseconds, '0');
  return time;
}

/// Returns nothing unless the capture has one device, and that communicates.
std::optional<std::int64_t> communicating_device_of(const RankCapture& capture) {
  const bool communicates = capture.communication || std::ranges::any_of(capture.steps, [](const Step& step) {
                              return step.ns(Step::kCommunication) > 0 || step.measures.exchange_ns > 0;
                            });
  if (!communicates || capture.devices.size() > 1) return std::nullopt;
  if (!capture.devices.empty()) return capture.devices.front();
  return capture.steps.empty() ? std::nullopt : capture.steps.front().device;
}

}  // namespace

std::string_view word_for(CaptureKind kind) { return kKindWords.at(static_cast<std::size_t>(kind)); }
std::string_view word_for(Source source) { return source == Source::kText ? "text" : "db"; }
std::string_view word_for(WarningCode code) { return kWarningWords.at(static_cast<std::size_t>(code)); }

WarningCode warning_code_of(std::string_view word) {
  const auto* const known = std::ranges::find(kWarningWords, word);
  return known == kWarningWords.end() ? WarningCode::kDamagedExtra
                                      : static_cast<WarningCode>(known - kWarningWords.begin());
}

bool is_from_filter_db(std::string_view capture_path) {
  return capture_path.starts_with("filter_db/") || contains(capture_path, "/filter_db/");
}

void warn_once(std::vector<Warning>& warnings, Warning warning) {
  const auto is_same = [&](const Warning& other) {
    return other.code == warning.code && other.path == warning.path;
  };
  if (std::ranges::none_of(warnings, is_same)) warnings.push_back(std::move(warning));
}

std::size_t number_ranks(const std::vector<RankCapture*>& captures) {
  std::map<CaptureKind, std::map<std::pair<std::string, std::int64_t>, std::vector<RankCapture*>>> by_kind;
  for (RankCapture* const capture : captures) {
    if (const std::optional<std::int64_t> device = communicating_device_of(*capture))
      by_kind[capture->kind][{capture->host_uid, *device}].push_back(capture);
  }
  for (const RankCapture* const capture : captures) {
    if (capture->rank) by_kind.erase(capture->kind);
  }
  std::size_t count = 0;
  for (const auto& [kind, devices] : by_kind) {
    if (devices.size() < 2) continue;
    for (Rank rank = 0; const auto& [device, own] : devices) {
      for (RankCapture* const capture : own) capture->rank = rank;
      count += own.size();
      ++rank;
    }
  }
  return count;
}

void number_captures(const std::vector<RankCapture*>& captures) {
  std::multimap<std::pair<std::string, std::string>, RankCapture*> by_time;
  for (RankCapture* const capture : captures)
    by_time.emplace(std::pair(capture_time(file_name_of(absolute_path(capture->path))), capture->path),
                    capture);
  std::map<std::pair<CaptureKind, Rank>, std::int64_t> counts;
  for (const auto& [time, capture] : by_time)
    capture->capture_number = capture->rank ? counts[{capture->kind, *capture->rank}]++ : 0;
}

bool is_listed_before(const RankCapture& a, const RankCapture& b) {
  const auto sort_key = [](const RankCapture& capture) {
    return std::tuple(!capture.rank, capture.rank, capture.capture_number, std::string_view(capture.path));
  };
  return sort_key(a) < sort_key(b);
}

bool has_warning(std::span<const Warning> warnings, WarningCode code) {
  return std::ranges::count(warnings, code, &Warning::code) > 0;
}

}  // namespace ascendtool::profile
