#pragma once

#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "server/viewer.h"

namespace httplib {
class Server;
}

namespace ascendtool::server {

/// Serves the page and a viewer's routes on 127.0.0.1 as long as it lives, to those who have its token.
class HttpServer {
 public:
  /// Port 0 is any free one. Without a port it takes the usual one, or the next that is free. Throws an
  /// Error.
  HttpServer(Viewer& viewer, std::optional<int> port);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Waits for the answers that are on their way.
  ~HttpServer();

  int port() const { return port_; }
  /// With the token.
  std::string url() const;

 private:
  void add_handlers();
  void bind(std::optional<int> port);

  Viewer& viewer_;
  std::string token_;
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  int socket_ = -1;  // which `server_` owns
  std::thread listener_;
};

}  // namespace ascendtool::server
