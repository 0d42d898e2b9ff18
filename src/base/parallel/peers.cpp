#include "base/parallel/peers.h"

#include <deque>
#include <mutex>
#include <new>

#include "base/parallel/work_scheduler.h"

namespace ascendtool {
namespace {

/// This holds the requests that no thread has taken yet.
class Inbox {
 public:
  explicit Inbox(Workers& workers) : workers_(workers) {}

  void put(WorkRequest request) {
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(std::move(request));
    }
    workers_.wake();
  }

  /// While it waits, the thread helps with the large items of other threads. The request to stop stays in the
  /// queue, so that every thread finds it.
  WorkRequest take() {
    WorkRequest request;
    workers_.help_until([&] {
      const std::scoped_lock lock(mutex_);
      if (requests_.empty()) return false;
      std::swap(request, requests_.front());
      if (!request.items.empty()) requests_.pop_front();
      return true;
    });
    return request;
  }

 private:
  Workers& workers_;
  std::mutex mutex_;
  std::deque<WorkRequest> requests_;
};

void receive_requests(Transport& transport, Inbox& inbox) {
  for (bool is_dismissed = false; !is_dismissed;) {
    auto request = decode_message<WorkRequest>(transport.receive().bytes);
    is_dismissed = request.items.empty();
    inbox.put(std::move(request));
  }
}

void reply_to(const WorkRequest& request, const RequestHandler& answer, Transport& transport) {
  const auto send_failure = [&](const char* cause) {
    transport.send(0, encode_record(Reply{.bundle = request.bundle, .failure = cause}));
  };
  try {
    Reply reply{request.bundle};
    for (const std::string& item : request.items) reply.results.push_back(answer(item));
    transport.send(0, encode_record(reply));
  } catch (const std::bad_alloc&) {
    send_failure("out of memory");
  } catch (const std::exception& error) {
    send_failure(error.what());
  }
}

}  // namespace

Peers::Peers(std::unique_ptr<Transport> transport, Identity identity)
    : transport_(std::move(transport)),
      is_coordinator_(transport_->own_number() == 0),
      identity_(std::move(identity)) {}

// However a process ends, the others must not be left waiting for it.
Peers::~Peers() {
  try {
    if (is_coordinator_) {
      dismiss();
    } else {
      decline("it was started with another command");
    }
  } catch (...) {
    std::terminate();  // The launcher then ends the other processes.
  }
}

void Peers::share(const SharedItems& items, Job& job) {
  require_message_thread();
  if (greetings_.empty()) {
    await_greetings();
    greetings_.front() = {identity_, job.workers.jobs()};
    check_greetings(job);
  }
  run_on_all_processes(items, greetings_, *transport_, message_thread_, job);
}

void Peers::dismiss() {
  if (!transport_) return;
  if (greetings_.empty()) await_greetings();
  for (int worker = 1; worker < transport_->process_count(); ++worker)
    transport_->send(worker, encode_record(WorkRequest()));
  transport_.reset();
}

void Peers::serve(const RequestHandler& answer, Workers& workers) {
  require_message_thread();
  const std::unique_ptr<Transport> transport = std::move(transport_);
  transport->send(0, encode_record(Greeting{identity_, workers.jobs()}));
  Inbox inbox(workers);
  const auto answer_requests = [&](std::size_t) {
    for (WorkRequest request = inbox.take(); !request.items.empty(); request = inbox.take())
      reply_to(request, answer, *transport);
  };
  message_thread_.run_together([&] { workers.for_each(workers.jobs(), answer_requests); },
                               [&] { receive_requests(*transport, inbox); });
}

void Peers::decline(const std::string& cause) {
  if (!transport_) return;
  const std::unique_ptr<Transport> transport = std::move(transport_);
  transport->send(0, encode_record(Greeting{identity_, 0, cause}));
  transport->receive();  // This waits for the request to stop.
}

void Peers::require_message_thread() const {
  if (!message_thread_.exists())
    fail("--mpi needs a second thread, which a limit on threads or memory forbids");
}

void Peers::await_greetings() {
  greetings_.resize(static_cast<std::size_t>(transport_->process_count()));
  for (std::size_t count = 1; count < greetings_.size(); ++count) {
    const Transport::Message message = transport_->receive();
    greetings_[message.sender] = decode_message<Greeting>(message.bytes);
  }
}

void Peers::check_greetings(Job& job) const {
  bool has_warned = false;
  for (std::size_t number = 1; number < greetings_.size(); ++number) {
    const Greeting& worker = greetings_[number];
    const std::string name = process_name(number, worker);
    if (worker.identity.version != identity_.version) {
      fail("{} runs ascendtool {}, but rank 0 runs {}; install the same on every node", name,
           worker.identity.version, identity_.version);
    }
    if (worker.failure) fail("{} cannot take part: {}", name, *worker.failure);
    if (worker.identity.simd_target != identity_.simd_target && !std::exchange(has_warned, true)) {
      job.warn(fmt::format("{} computes with {}, and rank 0 with {}, so a metric's last digit may vary", name,
                           worker.identity.simd_target, identity_.simd_target));
    }
  }
}

std::string process_name(std::size_t number, const Greeting& greeting) {
  return fmt::format("MPI rank {} on {}", number, greeting.identity.host);
}

}  // namespace ascendtool
