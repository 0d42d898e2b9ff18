#include "profile/import/import_items.h"

#include <algorithm>
#include <atomic>

#include "base/io/folder.h"
#include "base/parallel/shared_map.h"
#include "profile/import/capture_reader.h"
#include "profile/store/capture_record.h"
#include "profile/store/format.h"

namespace ascendtool::profile {

ASCENDTOOL_ALL_FIELDS(CaptureFiles, path, kind, named_rank, is_timeline_only, main_database,
                      analysis_database, trace, marks, frequency_trace, tables, iterations, steps, calls,
                      matrix, metadata, device_info)
ASCENDTOOL_ALL_FIELDS(CaptureKey, id, location, fingerprint)
ASCENDTOOL_ALL_FIELDS(ImportItem, position, files, key, bytes)
ASCENDTOOL_ALL_FIELDS(CallRow, key, start, elapsed, transit, wait, sync, idle, bytes, transports)
ASCENDTOOL_ALL_FIELDS(PreparedCapture, file_name, file_bytes, record, calls)
ASCENDTOOL_ALL_FIELDS(ImportedCapture, capture, prepared)
Paths input_files(const ImportItem& item) { return item.files.all(); }

namespace {

SortOptions sort_options_for(const ImportRequest& request) {
  return {request.store_path.empty() ? temporary_folder() : rank_folder_of(request.store_path),
          request.max_sorted_records};
}

/// Counts the bytes of all items that are done.
class ProgressCounter {
 public:
  ProgressCounter(const std::vector<ImportItem>& items, const Progress& progress) : progress_(progress) {
    for (const ImportItem& item : items) {
      left_.resize(std::max(left_.size(), item.position + 1));
      total_ += left_[item.position] = item.bytes;
    }
  }

  /// Only one thread at a time may call this for the same item.
  void advance(const ImportItem& item, std::uint64_t bytes) {
    bytes = std::min(bytes, left_[item.position]);
    left_[item.position] -= bytes;
    if (progress_) progress_(done_ += bytes, total_);
  }

 private:
  const Progress& progress_;
  std::vector<std::uint64_t> left_;
  std::uint64_t total_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace

ImportedCapture import_item(const ImportItem& item, const ImportRequest& request, Workers& workers,
                            const std::function<void(std::size_t bytes)>& advance) {
  const bool defers_parsing = is_deferred(item.key.fingerprint);
  const bool has_store = !request.store_path.empty();
  const SortOptions sorting = sort_options_for(request);
  CaptureReadResult read =
      read_capture(item.files, {.preferred = request.preferred,
                                .sorting = sorting,
                                .traces = {workers, advance, request.chunk_bytes, sorting.folder},
                                .defers_parsing = defers_parsing,
                                .writes_file = has_store,
                                .reads_only_times = request.reads_only_times});
  std::optional<PreparedCapture> prepared;
  if (read.has_data() || defers_parsing)
    prepared =
        has_store ? prepare_capture(item.key, read.capture, read.calls, read.file.get()) : PreparedCapture();
  if (prepared && request.visit) {
    std::optional<RankReader> file;
    request.visit(read.capture, read.calls, read.file ? &file.emplace(read.file->finish()) : nullptr);
  }
  return {std::move(read.capture), std::move(prepared)};
}

void import_items(const std::vector<ImportItem>& items, const ImportRequest& request, Job& job,
                  const std::function<void(const ImportItem&, ImportedCapture)>& take) {
  ProgressCounter counter(items, job.progress);
  const auto work = [&](const ImportItem& item) {
    // Sorting follows the reading, so the progress bar stays a little behind.
    return import_item(item, request, job.workers,
                       [&](std::size_t bytes) { counter.advance(item, bytes - bytes / 8); });
  };
  for_each_shared(job, items, work, [&](std::size_t i, ImportedCapture imported) {
    take(items[i], std::move(imported));
    counter.advance(items[i], items[i].bytes);
  });
}

void help_import(const ImportRequest& request, Job& job) {
  serve_shared<ImportItem>(job, [&](const ImportItem& item) {
    if (!is_store(request.store_path))
      throw FileError(request.store_path,
                      "is not the store that MPI process 0 made; it must be on a shared file system");
    return import_item(item, request, job.workers, [](std::size_t) {});
  });
}

}  // namespace ascendtool::profile
