#include "profile/viewer/server/http_server.h"

#include <httplib.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::embedded {
std::string_view viewer_html();
}

namespace ascendtool::profile::viewer {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kPortsTried = 50;
constexpr std::string_view kApi = "/api/v1/";
constexpr std::size_t kLargestRequestMib = 16;
constexpr std::size_t kLargestRequest = kLargestRequestMib << 20;
/// Each open connection uses one thread, and a browser opens six connections.
constexpr std::size_t kThreads = 32;
/// Stopping may also take this long, because httplib waits for idle connections to time out.
constexpr int kKeepAliveSeconds = 1;
constexpr int kSlowestTransferSeconds = 60;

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

/// Detects that the client of a request has closed its connection, which httplib does not report.
class ClientWatch {
 public:
  ClientWatch(int own_port, int client_port) : own_port_(own_port), client_port_(client_port) {}

  /// This is cheap, because it checks only twice a second. Returns false if it cannot check.
  bool has_gone() {
    if (const Clock::time_point now = Clock::now(); !has_gone_ && now >= next_check_) {
      has_gone_ = is_closed(own_port_, client_port_);
      next_check_ = now + kPause;
    }
    return has_gone_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kPause = std::chrono::milliseconds(500);

  int own_port_;
  int client_port_;
  Clock::time_point next_check_ = Clock::now() + kPause;
  bool has_gone_ = false;
};

std::string random_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// The comparison takes the same time wherever the two differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), secret.size()); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return difference == 0;
}

/// After a failure the final empty chunk is not sent, so the client knows that the body is incomplete.
bool write_piece(Answer& answer, httplib::DataSink& sink) {
  try {
    const std::string piece = answer.body.empty() ? answer.next_piece() : std::exchange(answer.body, {});
    if (piece.empty()) sink.done();
    return piece.empty() || sink.write(piece.data(), piece.size());
  } catch (const std::bad_alloc&) {
    return false;
  }
}

/// With a content provider, httplib does not copy the body.
void send(Answer answer, httplib::Response& response) {
  response.status = answer.status;
  const std::string type(answer.type);
  if (answer.next_piece) {
    response.set_chunked_content_provider(
        type.c_str(), [answer = std::move(answer)](std::size_t, httplib::DataSink& sink) mutable {
          return write_piece(answer, sink);
        });
    return;
  }
  const auto body = std::make_shared<const std::string>(std::move(answer.body));
  response.set_content_provider(body->size(), type.c_str(),
                                [body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  return offset <= body->size() && length <= body->size() - offset &&
                                         sink.write(body->data() + offset, length);
                                });
}

Answer answer_for(const httplib::Request& request, std::string_view body, const std::string& token, int port,
                  Viewer& viewer) {
  if (!is_same_secret(request.get_param_value("token"), token))
    return error_answer(403,
                        "this address lacks the server's token; use the whole one that profile-view printed");
  if (request.has_header("Range")) return error_answer(400, "no answer comes in ranges");
  const bool is_post = request.method == "POST";
  if (!is_post && request.method != "GET" && request.method != "HEAD")
    return error_answer(405, "only GET and POST are taken");
  if (request.path == "/")
    return {.body = std::string(embedded::viewer_html()), .type = "text/html; charset=utf-8"};
  if (!request.path.starts_with(kApi)) return error_answer(404, "there is no such page");
  const std::string query = request.get_param_value("q");
  ClientWatch client(port, request.remote_port);
  return viewer.answer(std::string_view(request.path).substr(kApi.size()),
                       is_post ? body : std::string_view(query), is_post, [&] { return client.has_gone(); });
}

/// Returns an error unless the whole body was read. httplib's own limit applies only to a declared length.
std::optional<Answer> read_body(const httplib::ContentReader& read, const httplib::Response& response,
                                std::string& body) {
  bool fits = true;
  const bool is_whole = read([&](const char* bytes, std::size_t count) {
    fits = count <= kLargestRequest - body.size();
    if (fits) body.append(bytes, count);
    return fits;
  });
  if (is_whole) return std::nullopt;
  if (fits && response.status != 413)
    return error_answer(400, "the request's body is cut short or malformed");
  return error_answer(413, fmt::format("a request may have at most {} MiB", kLargestRequestMib));
}

/// Removes the headers that would make httplib do something harmful.
void strip_headers(const httplib::Request& request) {
  auto& changed = const_cast<httplib::Request&>(request);
  changed.headers.erase("Content-Type");     // curl and Python declare every body to be a form.
  changed.headers.erase("Accept-Encoding");  // Its brotli takes a second for each megabyte.
  changed.ranges.clear();                    // It would apply the ranges even to our error message.
}

/// Adds a body to the errors that httplib sends by itself.
void add_error_body(const httplib::Request& request, httplib::Response& response) {
  if (response.has_header("Content-Type")) return;
  strip_headers(request);
  const char* const cause = response.status == 414
                                ? "the address is too long; send the request as the body of a POST"
                                : "the request is not well-formed HTTP";
  response.set_content(error_answer(response.status, cause).body, "application/json");
}

}  // namespace

HttpServer::HttpServer(PortChoice choice)
    : token_(random_token()), server_(std::make_unique<httplib::Server>()) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server_->set_tcp_nodelay(true);
  server_->set_keep_alive_timeout(kKeepAliveSeconds);
  server_->set_keep_alive_max_count(INT32_MAX);
  server_->set_write_timeout(kSlowestTransferSeconds);
  server_->set_payload_max_length(kLargestRequest);
  // httplib's own options would let a second server share the port, and get every other request.
  server_->set_socket_options([this](socket_t socket) {
    const int yes = 1;
    socket_ = socket;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server_->set_default_headers({{"Cache-Control", "no-store"},
                                {"Referrer-Policy", "no-referrer"},
                                {"X-Content-Type-Options", "nosniff"}});
  add_handlers();
  bind(choice);
}

HttpServer::~HttpServer() {
  if (!listener_.joinable()) {
    ::close(socket_);
    return;
  }
  viewer_->cancel_queries();
  server_->stop();
  listener_.join();
}

void HttpServer::serve(std::unique_ptr<Viewer> viewer) {
  viewer_ = std::move(viewer);
  listener_ = std::thread([this] { server_->listen_after_bind(); });
  // Until the server runs, `stop` would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
}

void HttpServer::add_handlers() {
  server_->set_error_handler(add_error_body);
  // httplib routes with regular expressions, which can overflow the stack on a long path. So we answer before
  // routing, except for a POST to a short path, whose body httplib must read first.
  server_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    constexpr std::size_t kLongestPath = 100;
    strip_headers(request);
    const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    if (request.method == "POST" && has_body && request.path.size() <= kLongestPath &&
        is_same_secret(request.get_param_value("token"), token_))
      return httplib::Server::HandlerResponse::Unhandled;
    if (has_body) response.set_header("Connection", "close");
    send(answer_for(request, "", token_, port_, *viewer_), response);
    return httplib::Server::HandlerResponse::Handled;
  });
  server_->Post(".*", [this](const httplib::Request& request, httplib::Response& response,
                             const httplib::ContentReader& read) {
    std::string body;
    std::optional<Answer> refused = read_body(read, response, body);
    if (refused) response.set_header("Connection", "close");
    send(refused ? std::move(*refused) : answer_for(request, body, token_, port_, *viewer_), response);
  });
}

void HttpServer::bind(PortChoice choice) {
  for (port_ = choice.port; port_ != 0 && !server_->bind_to_port(kLoopback, port_);) {
    if (!choice.may_move)
      fail("cannot listen on port {}: {}; choose another with --port, or 0 for any", port_,
           system_message(errno));
    server_->stop();  // Without this, newer versions of httplib refuse every further port.
    port_ = port_ < choice.port + kPortsTried ? port_ + 1 : 0;
  }
  if (port_ == 0) port_ = server_->bind_to_any_port(kLoopback);
  if (port_ < 0) fail("cannot listen on {}: {}", kLoopback, system_message(errno));
  // httplib queues only five connections, and any further one would have to retry after a second.
  ::listen(socket_, SOMAXCONN);
}

std::string HttpServer::url() const {
  return fmt::format("http://{}:{}/?token={}", kLoopback, port_, token_);
}

}  // namespace ascendtool::profile::viewer
