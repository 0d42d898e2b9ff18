#include "base/io/mapped_range.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace ascendtool {

/// This is what the signal handler knows about one live map.
struct MappedRange::Guard {
  std::atomic<bool> taken;
  std::atomic<bool> faulted;
  std::atomic<std::byte*> begin;
  std::atomic<std::byte*> end;
};

namespace {

constexpr std::size_t kMaxLiveMaps = 1024;
/// The kernel maps whole huge pages around a fault, so a release must cover the same range.
constexpr std::uint64_t kReleaseGranule = std::uint64_t{2} << 20;

// A signal handler has no context argument, so this state has to be global.
std::array<MappedRange::Guard, kMaxLiveMaps> guards;
struct sigaction previous_action;
std::size_t page_size;

void on_bus_error(int signal_number, siginfo_t* info, void* context) {
  auto* const address = static_cast<std::byte*>(info->si_addr);
  for (MappedRange::Guard& guard : guards) {
    std::byte* const begin = guard.begin;
    if (begin == nullptr || address < begin || address >= guard.end) continue;
    std::byte* const page = address - (static_cast<std::size_t>(address - begin) % page_size);
    const auto rest =
        (static_cast<std::size_t>(guard.end.load() - page) + page_size - 1) / page_size * page_size;
    guard.faulted = true;
    if (::mmap(page, rest, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) return;
  }
  if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal_number, info, context);
  } else {
    // The access is then retried, and the earlier handler receives the signal.
    ::sigaction(SIGBUS, &previous_action, nullptr);
  }
}

void install_handler() {
  page_size = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, &previous_action);
}

MappedRange::Guard* take_guard() {
  static std::once_flag installed;
  std::call_once(installed, install_handler);
  for (MappedRange::Guard& guard : guards) {
    if (!guard.taken.exchange(true)) return &guard;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<MappedRange> MappedRange::map(std::shared_ptr<const File> file, std::uint64_t offset,
                                              std::uint64_t size) {
  std::unique_ptr<MappedRange> range(new MappedRange);
  range->guard_ = take_guard();
  if (range->guard_ == nullptr) return nullptr;
  range->lead_ = offset % page_size;
  range->length_ = range->lead_ + size;
  void* const start = ::mmap(nullptr, range->length_, PROT_READ, MAP_SHARED, file->descriptor(),
                             static_cast<off_t>(offset - range->lead_));
  if (start == MAP_FAILED) return nullptr;
  range->file_ = std::move(file);
  range->start_ = static_cast<std::byte*>(start);
  range->guard_->faulted = false;
  range->guard_->end = range->start_ + range->length_;
  range->guard_->begin = range->start_;
  return range;
}

MappedRange::~MappedRange() {
  if (guard_ == nullptr) return;
  guard_->begin = nullptr;
  if (start_ != nullptr) ::munmap(start_, length_);
  guard_->taken = false;
}

void MappedRange::release(std::uint64_t offset, std::uint64_t size) const {
  const auto start = reinterpret_cast<std::uintptr_t>(start_);
  const std::uintptr_t first = std::max(start, (start + lead_ + offset) / kReleaseGranule * kReleaseGranule);
  const std::uintptr_t wanted_end = start + lead_ + offset + size + kReleaseGranule - 1;
  const std::uintptr_t end = std::min(start + length_, wanted_end / kReleaseGranule * kReleaseGranule);
  ::madvise(start_ + (first - start), end - first, MADV_DONTNEED);
}

// Truncation inside the last page raises no signal, so the size is checked as well.
void MappedRange::check() const {
  struct stat status{};
  const bool shorter =
      ::fstat(file_->descriptor(), &status) == 0 && std::cmp_less(status.st_size, file_->size());
  if (guard_->faulted || shorter) file_->fail_shrunk();
}

}  // namespace ascendtool
