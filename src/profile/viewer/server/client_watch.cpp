#include "profile/viewer/server/client_watch.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <filesystem>

#include "base/text/text.h"

namespace ascendtool::server {
namespace {

/// `name_of` is getsockname or getpeername. Returns 0 for anything but a connected socket.
int port_of(int descriptor, int (*name_of)(int, sockaddr*, socklen_t*)) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  const bool has_name = name_of(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  return has_name && address.sin_family == AF_INET ? ntohs(address.sin_port) : 0;
}

/// httplib does not give a handler its socket, so this searches all descriptors of the process.
bool is_closed(int own_port, int client_port) {
  std::error_code error;
  for (std::filesystem::directory_iterator open("/proc/self/fd", error), end; !error && open != end;
       open.increment(error)) {
    const auto descriptor = static_cast<int>(parse_integer(open->path().filename().native()).value_or(-1));
    if (port_of(descriptor, ::getpeername) != client_port || port_of(descriptor, ::getsockname) != own_port)
      continue;
    pollfd events{descriptor, POLLRDHUP, 0};
    return ::poll(&events, 1, 0) > 0;
  }
  return !error;  // A connection that was reset has no peer.
}

}  // namespace

bool ClientWatch::has_gone() {
  if (const Clock::time_point now = Clock::now(); !has_gone_ && now >= next_look_) {
    has_gone_ = is_closed(own_port_, client_port_);
    next_look_ = now + kPause;
  }
  return has_gone_;
}

}  // namespace ascendtool::server
