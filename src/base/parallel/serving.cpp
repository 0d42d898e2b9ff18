#include "base/parallel/serving.h"

#include <deque>
#include <mutex>
#include <new>

namespace ascendtool {
namespace {

/// The orders that no thread has taken yet.
class Inbox {
 public:
  explicit Inbox(Workers& workers) : workers_(workers) {}

  void put(Order order) {
    {
      const std::scoped_lock lock(mutex_);
      orders_.push_back(std::move(order));
    }
    workers_.wake();
  }

  /// Meanwhile the thread joins in on the large items of others. A dismissal stays, for every thread to find.
  Order take() {
    Order order;
    workers_.help_until([&] {
      const std::scoped_lock lock(mutex_);
      if (orders_.empty()) return false;
      std::swap(order, orders_.front());
      if (!order.items.empty()) orders_.pop_front();
      return true;
    });
    return order;
  }

 private:
  Workers& workers_;
  std::mutex mutex_;
  std::deque<Order> orders_;
};

void receive_orders(Transport& transport, Inbox& inbox) {
  for (bool is_dismissed = false; !is_dismissed;) {
    auto order = decode_message<Order>(transport.receive().bytes);
    is_dismissed = order.items.empty();
    inbox.put(std::move(order));
  }
}

void reply_to(const Order& order, const Answerer& answer, Transport& transport) {
  const auto send_failure = [&](const char* cause) {
    transport.send(0, encode_record(Reply{.bundle = order.bundle, .failure = cause}));
  };
  try {
    Reply reply{order.bundle};
    for (const std::string& item : order.items) reply.results.push_back(answer(item));
    transport.send(0, encode_record(reply));
  } catch (const std::bad_alloc&) {
    send_failure("out of memory");
  } catch (const std::exception& error) {
    send_failure(error.what());
  }
}

}  // namespace

void answer_orders(const Answerer& answer, Transport& transport, MessageThread& correspondent,
                   Workers& workers) {
  Inbox inbox(workers);
  const auto work_off_orders = [&](std::size_t) {
    for (Order order = inbox.take(); !order.items.empty(); order = inbox.take())
      reply_to(order, answer, transport);
  };
  correspondent.beside([&] { workers.for_each(workers.jobs(), work_off_orders); },
                       [&] { receive_orders(transport, inbox); });
}

}  // namespace ascendtool
