#include "base/parallel/peers.h"

#include "base/parallel/serving.h"
#include "base/parallel/work_scheduler.h"

namespace ascendtool {

Peers::Peers(std::unique_ptr<Transport> transport, Identity identity)
    : transport_(std::move(transport)),
      is_leader_(transport_->own_number() == 0),
      identity_(std::move(identity)) {}

// Whatever way a process ends, the others must not be left waiting for it.
Peers::~Peers() {
  try {
    if (is_leader_) {
      dismiss();
    } else {
      decline("it was started with another command");
    }
  } catch (...) {
    std::terminate();  // at which the launcher ends the others
  }
}

void Peers::share(const SharedItems& items, Job& job) {
  require_correspondent();
  if (greetings_.empty()) {
    await_greetings();
    greetings_.front() = {identity_, job.workers.jobs()};
    check_greetings(job);
  }
  deal(items, greetings_, *transport_, correspondent_, job);
}

void Peers::dismiss() {
  if (!transport_) return;
  if (greetings_.empty()) await_greetings();
  for (int helper = 1; helper < transport_->process_count(); ++helper)
    transport_->send(helper, encode_record(Order()));
  transport_.reset();
}

void Peers::serve(const Answerer& answer, Workers& workers) {
  require_correspondent();
  const std::unique_ptr<Transport> transport = std::move(transport_);
  transport->send(0, encode_record(Greeting{identity_, workers.jobs()}));
  answer_orders(answer, *transport, correspondent_, workers);
}

void Peers::decline(const std::string& cause) {
  if (!transport_) return;
  const std::unique_ptr<Transport> transport = std::move(transport_);
  transport->send(0, encode_record(Greeting{identity_, 0, cause}));
  transport->receive();  // its dismissal
}

void Peers::require_correspondent() const {
  if (!correspondent_.exists())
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
    const Greeting& helper = greetings_[number];
    const std::string name = process_name(number, helper);
    if (helper.identity.version != identity_.version) {
      fail("{} runs ascendtool {}, but rank 0 runs {}; install the same on every node", name,
           helper.identity.version, identity_.version);
    }
    if (helper.failure) fail("{} cannot take part: {}", name, *helper.failure);
    if (helper.identity.simd_target != identity_.simd_target && !std::exchange(has_warned, true)) {
      job.warn(fmt::format("{} computes with {}, and rank 0 with {}, so a metric's last digit may vary", name,
                           helper.identity.simd_target, identity_.simd_target));
    }
  }
}

std::string process_name(std::size_t number, const Greeting& greeting) {
  return fmt::format("MPI rank {} on {}", number, greeting.identity.host);
}

}  // namespace ascendtool
