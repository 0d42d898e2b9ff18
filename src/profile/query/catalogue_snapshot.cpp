#include "profile/query/catalogue_snapshot.h"

#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "base/io/folder.h"
#include "profile/store/sorter.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile {
namespace {

constexpr auto kPauseBetweenChecks = std::chrono::milliseconds(100);
/// A catalogue up to this size is copied before any writer comes, because a process that was stopped with
/// Ctrl-Z can no longer make way.
constexpr sqlite3_int64 kBytesCopiedInAdvance = 64 << 20;
constexpr sqlite3_int64 kBytesPerCopyStep = 64 << 10;

}  // namespace

/// Takes the place of the methods of SQLite's open file, which must be inside a read transaction.
class CatalogueSnapshot::RedirectedFile : sqlite3_io_methods {
 public:
  explicit RedirectedFile(sqlite3_file* file)
      : sqlite3_io_methods(*file->pMethods), file_(file), original_(file->pMethods) {
    xRead = [](sqlite3_file* own, void* out, int bytes, sqlite3_int64 offset) {
      return owner_of(own).read({static_cast<std::byte*>(out), static_cast<std::size_t>(bytes)}, offset);
    };
    xUnlock = [](sqlite3_file* own, int level) { return owner_of(own).unlock(level); };
    original_->xFileSize(file_, &size_);
    thread_ = std::thread([this] { copy_when_needed(); });
    file_->pMethods = this;
  }
  RedirectedFile(const RedirectedFile&) = delete;
  RedirectedFile& operator=(const RedirectedFile&) = delete;

  ~RedirectedFile() {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    ending_.notify_all();
    thread_.join();
    file_->pMethods = original_;
  }

 private:
  static const RedirectedFile& owner_of(sqlite3_file* file) {
    return *static_cast<const RedirectedFile*>(file->pMethods);
  }

  int read(std::span<std::byte> out, sqlite3_int64 offset) const {
    const std::scoped_lock lock(mutex_);
    if (!copy_) return original_->xRead(file_, out.data(), static_cast<int>(out.size()), offset);
    try {
      copy_->read(offset, out);
      return SQLITE_OK;
    } catch (const std::exception&) {
      return SQLITE_IOERR_READ;
    }
  }

  int unlock(int level) const {
    const std::scoped_lock lock(mutex_);
    return original_->xUnlock(file_, level);
  }

  /// Returns false if the query ended first.
  bool wait_until_needed() {
    std::unique_lock lock(mutex_);
    while (!ending_.wait_for(lock, kPauseBetweenChecks, [&] { return is_ending_; })) {
      int is_writer_waiting = 0;
      original_->xCheckReservedLock(file_, &is_writer_waiting);
      if (is_writer_waiting != 0 || size_ <= kBytesCopiedInAdvance) return true;
    }
    return false;
  }

  /// Returns null if the query ended first, or if the copy failed. The query then keeps its lock.
  std::unique_ptr<SpillFile> try_copy() const {
    try {
      auto copy = std::make_unique<SpillFile>(temporary_folder());
      std::vector<std::byte> buffer;
      for (sqlite3_int64 offset = 0; offset < size_; offset += kBytesPerCopyStep) {
        buffer.resize(std::min(kBytesPerCopyStep, size_ - offset));
        if (read(buffer, offset) != SQLITE_OK) return nullptr;
        copy->append(buffer);
        if (const std::scoped_lock lock(mutex_); is_ending_) return nullptr;
      }
      return copy;
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  void copy_when_needed() {
    std::unique_ptr<SpillFile> copy = wait_until_needed() ? try_copy() : nullptr;
    if (!copy) return;
    const std::scoped_lock lock(mutex_);
    copy_ = std::move(copy);
    original_->xUnlock(file_, SQLITE_LOCK_NONE);
  }

  sqlite3_file* file_;
  const sqlite3_io_methods* original_;
  sqlite3_int64 size_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  std::unique_ptr<SpillFile> copy_;
  std::thread thread_;
};

CatalogueSnapshot::CatalogueSnapshot(Store& store) : rank_files_lock_(keep_rank_files(store.folder())) {
  // The first read takes the lock. Mapped pages would bypass our methods.
  store.catalogue().execute("PRAGMA mmap_size = 0; BEGIN; SELECT count(*) FROM sqlite_master");
  sqlite3_file* file = nullptr;
  sqlite3_file_control(store.catalogue().handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  file_ = std::make_unique<RedirectedFile>(file);
}

CatalogueSnapshot::~CatalogueSnapshot() = default;

}  // namespace ascendtool::profile
