#include "server/http_server.h"

#include <httplib.h>

#include <random>

#include "base/error.h"

namespace ascendtool::embedded {
std::string_view viewer_html();
}

namespace ascendtool::server {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kUsualPort = 9310;
constexpr int kPortsTried = 50;
constexpr std::string_view kApi = "/api/v1/";
constexpr std::size_t kLargestRequest = 16 << 20;
/// Each open connection holds one, and a browser opens six.
constexpr std::size_t kThreads = 32;
/// Also how long stopping may take, since httplib waits for idle connections to time out.
constexpr int kKeepAliveSeconds = 1;
constexpr int kSlowestTransferSeconds = 60;

std::string random_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// Takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), secret.size()); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return difference == 0;
}

/// httplib would compress a plain body with brotli, which takes a second for each megabyte. It leaves alone
/// what a provider of known length gives.
void send(Answer answer, httplib::Response& response) {
  response.status = answer.status;
  const auto body = std::make_shared<const std::string>(std::move(answer.body));
  response.set_content_provider(body->size(), std::string(answer.type).c_str(),
                                [body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  return offset <= body->size() && length <= body->size() - offset &&
                                         sink.write(body->data() + offset, length);
                                });
}

Answer answer_for(const httplib::Request& request, const std::string& token, Viewer& viewer) {
  if (!is_same_secret(request.get_param_value("token"), token))
    return refusal(403, "this address lacks the server's token; use the whole one that profile-view printed");
  if (request.has_header("Range")) return refusal(400, "no answer comes in ranges");
  const bool is_post = request.method == "POST";
  if (!is_post && request.method != "GET" && request.method != "HEAD")
    return refusal(405, "only GET and POST are taken");
  if (request.path == "/")
    return {.body = std::string(embedded::viewer_html()), .type = "text/html; charset=utf-8"};
  if (!request.path.starts_with(kApi)) return refusal(404, "there is no such page");
  return viewer.answer(std::string_view(request.path).substr(kApi.size()),
                       is_post ? request.body : request.get_param_value("q"), is_post);
}

}  // namespace

HttpServer::HttpServer(Viewer& viewer, std::optional<int> port)
    : viewer_(viewer), token_(random_token()), server_(std::make_unique<httplib::Server>()) {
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
  bind(port);
  listener_ = std::thread([this] { server_->listen_after_bind(); });
  // Until then, `stop` would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  viewer_.cancel_queries();
  server_->stop();
  listener_.join();
}

void HttpServer::add_handlers() {
  const auto handle = [this](const httplib::Request& request, httplib::Response& response) {
    Answer answer = answer_for(request, token_, viewer_);
    const_cast<httplib::Request&>(request).ranges.clear();  // or httplib would cut the refusal to them
    send(std::move(answer), response);
  };
  // Routing by httplib's regular expressions can overflow the stack on a long path, and no answer needs it.
  // Only the body of a POST to a short path has to be read first.
  server_->set_pre_routing_handler(
      [this, handle](const httplib::Request& request, httplib::Response& response) {
        constexpr std::size_t kLongestPath = 100;
        // curl and Python call any body a form, and httplib refuses one of more than 8 KB.
        const_cast<httplib::Request&>(request).headers.erase("Content-Type");
        const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
        if (request.method == "POST" && has_body && request.path.size() <= kLongestPath &&
            is_same_secret(request.get_param_value("token"), token_))
          return httplib::Server::HandlerResponse::Unhandled;
        if (has_body) response.set_header("Connection", "close");
        handle(request, response);
        return httplib::Server::HandlerResponse::Handled;
      });
  server_->Post(".*", handle);
}

void HttpServer::bind(std::optional<int> port) {
  port_ = port.value_or(kUsualPort);
  for (; port != 0 && !server_->bind_to_port(kLoopback, port_); ++port_) {
    if (port)
      fail("cannot listen on port {}: {}; choose another with --port, or 0 for any", *port,
           system_message(errno));
    if (port_ == kUsualPort + kPortsTried) port = 0;
  }
  if (port == 0) port_ = server_->bind_to_any_port(kLoopback);
  if (port_ < 0) fail("cannot listen on {}: {}", kLoopback, system_message(errno));
  // httplib lets five connections wait, and any more would have to try again after a second.
  ::listen(socket_, SOMAXCONN);
}

std::string HttpServer::url() const {
  return fmt::format("http://{}:{}/?token={}", kLoopback, port_, token_);
}

}  // namespace ascendtool::server
